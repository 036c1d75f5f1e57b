"""What is said of a batch script."""

import pytest

from moorage.validate import check_paths, check_text

SCRATCH = "#DW jobdw type=xfs capacity=1GiB name=scratch"


def said(*lines):
    script = "\n".join(["#!/bin/bash", *lines]).encode(errors="surrogateescape")
    return [f"{each.line} {each.severity}: {each.message}" for each in check_text(script).findings]


def test_every_slip_of_every_line_is_listed():
    assert said(
        "#SBATCH --nodes=2",
        "#DW jobdw typ=xfs capacity=10G name=scratch",
        "#DW copy_in source=/a destination=$DW_JOB_scrach",
        "#DW copy_out source=$DW_JOB_scratch",
    ) == [
        "3 error: jobdw has no key typ (did you mean type?)",
        "3 error: capacity=10G is not allowed (did you mean 10GiB?)",
        "4 error: $DW_JOB_scrach names no jobdw or persistentdw directive of this job; it has $DW_JOB_scratch",
        "5 error: copy_out needs the key destination",
    ]


def test_a_line_is_not_blamed_for_using_storage_whose_own_line_is_misspelt():
    found = said(SCRATCH.replace("jobdw", "jobwd"), "#DW copy_in source=/a destination=$DW_JOB_scratch")

    assert found == ["2 error: unknown command jobwd (did you mean jobdw?)"]


def test_each_line_out_of_place_is_named_and_a_here_document_is_left_alone():
    found = said(SCRATCH, f"  {SCRATCH}", "cat <<END", SCRATCH, "END", SCRATCH, f"#{SCRATCH}")

    assert [each[:22] for each in found] == ["3 error: #DW counts on", "7 error: #DW counts on"]


@pytest.mark.parametrize("start", ["# DW ", "#dw ", "#DW", "#DW: ", "#DW\N{NO-BREAK SPACE}"])
def test_a_line_that_slurm_takes_for_a_comment_gets_a_warning(start):
    assert said(SCRATCH.replace("#DW ", start)) == [
        "2 warning: this is only a comment: a directive starts with #DW and a space"
    ]


def test_only_the_directives_need_be_utf_8():
    assert said("# caf\udce9", SCRATCH, "#DW copy_in source=/caf\udce9 destination=$DW_JOB_scratch") == [
        "4 error: #DW lines must be UTF-8"
    ]


def test_too_many_lines_are_one_error():
    assert said(*[SCRATCH] * 5000) == ["66 error: a job may have at most 64 #DW lines"]


def test_a_sites_own_rules_count_when_their_file_comes_first(tmp_path):
    rules, script = tmp_path / "rules.yaml", tmp_path / "job"
    rules.write_text("""
        apiVersion: dataworkflowservices.github.io/v1alpha2
        kind: DWDirectiveRule
        metadata: {name: site, namespace: dws-system}
        spec: [{command: licence, ruleDefs: [{key: ^seats$, type: integer, max: 4}]}]
    """)
    script.write_text("#!/bin/sh\n#DW licence seats=4\n#DW licence seats=5\n")

    assert [each.line for each in check_paths([script]).errors] == [2, 3]
    assert [each.line for each in check_paths([rules, script]).errors] == [3]
