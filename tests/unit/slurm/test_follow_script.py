"""follow.sh, on the records that different releases of scontrol print."""

import os
import subprocess

import pytest

from moorage.slurm import scripts

RECORD = """\
JobId=7 {array}JobName=job.sh
   JobState=COMPLETED Reason=None Dependency=(null)
   Requeue=1 Restarts=0 BatchFlag=1 Reboot=0 ExitCode=0:0
   BatchHost=worker-0
   WorkDir={here}
"""
REQUEUED = "   SystemComment=01/01/27 12:00:00 burst_buffer/lua: pre_run: any words\n"
NOT_SAVED = "01/01/27 12:05:00 burst_buffer/lua: data_out: no room\n"


def follow(tmp_path, record):
    (tmp_path / "record").write_text(record)
    (tmp_path / "scontrol").write_text(f"#!/bin/sh\ncat {tmp_path}/record")
    (tmp_path / "scontrol").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    return subprocess.run([*scripts.command("follow.sh"), "7", "0.0"], env=env, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("array", "streams", "file"),
    [
        pytest.param("", ["StdErr={here}/out", "StdOut={here}/out"], "out", id="24.11"),
        pytest.param("", ["StdErr=", "StdOut={here}/out"], "out", id="26.05"),
        pytest.param("", ["StdErr=", "StdOut="], "slurm-7.out", id="submitted before an upgrade"),
        pytest.param("ArrayJobId=5 ArrayTaskId=2 ", ["StdErr=", "StdOut="], "slurm-5_2.out", id="a task of one"),
        pytest.param("", [], None, id="an allocation of salloc"),
    ],
)
def test_the_output_is_found_and_shown_once_with_no_complaint(tmp_path, array, streams, file):
    here = tmp_path / "my work"
    here.mkdir()
    record = RECORD + "".join(f"   {each}\n" for each in streams)
    if file:
        (here / file).write_text("hello\n")

    finished = follow(tmp_path, record.format(array=array, here=here))

    assert (finished.returncode, finished.stdout, finished.stderr) == (0, "hello\n" if file else "", "")


@pytest.mark.parametrize(
    ("comment", "has_failed"),
    [(REQUEUED, False), (REQUEUED + NOT_SAVED, True), (f"   SystemComment={NOT_SAVED}", True)],
)
def test_a_hook_that_has_failed_fails_the_job_unless_it_has_only_requeued_it(tmp_path, comment, has_failed):
    finished = follow(tmp_path, RECORD.format(array="", here=tmp_path) + comment)

    assert (finished.returncode, finished.stderr) == (has_failed, "moorage: job 7: #DW failed: no room\n" * has_failed)
