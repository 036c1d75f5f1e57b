"""The search for teardowns without a hook in `beside-slurmctld.sh`, on a Slurm that is only text."""

import fcntl
import subprocess

import pytest

from moorage.slurm import scripts

FUNCTIONS = scripts.text("beside-slurmctld.sh").partition("\nuntil [[ -S")[0]
# Each line of `queue` is one look. At `down`, squeue fails.
SLURM = """
HOSTNAME=ours
sleep() { read -r look; }
squeue() { [[ $look != down ]] && tr , '\\n' <<<"$look"; }
scontrol() { printf 'Slurmctld(%s) at %s is %s\\n' primary other "$PRIMARY" backup ours UP; }
announce_and_reconfigure() { ((++reconfigurations > REFUSALS)); }
reconfigurations=0
resume_killed_teardowns <queue
"""
STUCK = "1 teardown"


@pytest.fixture
def resumed(tmp_path):
    """Gives the jobs of each reconfiguration."""
    (tmp_path / "dw-records.lua").touch()
    functions = FUNCTIONS.replace("/etc/slurm/", "./").replace("/run/slurmctld/", "./")

    def run(looks, primary="DOWN", refusals=0):
        (tmp_path / "queue").write_text("\n".join([*looks, ""]))
        words = ["bash", "-c", f"PRIMARY={primary} REFUSALS={refusals}\n{functions}{SLURM}"]
        finished = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert finished.stderr == ""
        return [line.partition(" of job ")[2] for line in finished.stdout.splitlines()]

    return run


@pytest.mark.parametrize(
    ("looks", "jobs"),
    [
        pytest.param(["1 staging-out,2 complete,3 (null)"] * 4, [], id="none is in its teardown"),
        pytest.param([STUCK] * 3 + ["1 complete"], [], id="Slurm was pausing between its tries"),
        pytest.param([STUCK] * 3 + ["1 pending"] + [STUCK] * 3, [], id="it has two teardowns"),
        pytest.param([f"{STUCK},11 teardown"] * 4, ["1 11"], id="two at once"),
        pytest.param([STUCK] * 4 + ["down"] + [STUCK] * 9, ["1"], id="a reconfiguration does not help"),
    ],
)
def test_slurmctld_is_reconfigured_once_for_a_teardown_that_stays_without_a_hook(resumed, looks, jobs):
    assert resumed(looks) == jobs


def test_a_reconfiguration_that_fails_is_tried_again(resumed):
    assert resumed([STUCK] * 16, refusals=1) == ["1", "1"]


def test_a_hook_that_is_at_work_is_left_alone(resumed, tmp_path):
    with (tmp_path / "teardown.1").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        assert resumed([STUCK] * 4) == []

    assert resumed([STUCK] * 4) == ["1"]


def test_a_backup_leaves_it_to_the_primary(resumed):
    assert resumed([STUCK] * 4, primary="UP") == []
