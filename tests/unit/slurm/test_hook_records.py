"""The jobs that a starting slurmctld finds in its file of burst buffers."""

import shutil
import struct
import subprocess

import pytest

from moorage.slurm import scripts

pytestmark = pytest.mark.skipif(not shutil.which("lua"), reason="needs Lua")

VERSION = struct.pack(">H", 0x2A00)
PRELUDE = """
    slurm = {SUCCESS = 0, log_error = function(_, words) print(words) end}
    local here = os.getenv("PWD")
    local records = loadfile("dw-records.lua")(here, loadfile("dw.lua")(here))
    local function script(id) return ("%s/it's/hash.%d/job.%d/script"):format(here, id % 10, id) end
"""


def text(value):
    return struct.pack(">I", len(value) + 1) + value.encode() + b"\0" if value else bytes(4)


def record(job, uid, gid, time=7, account="", partition=""):
    names = text(str(job)) + text(partition) + text("") + text("")
    return text(account) + struct.pack(">QI", time, 0) + names + struct.pack(">IIQ", uid, gid, 0)


def listing(*records):
    return VERSION + struct.pack(">I", len(records)) + b"".join(records)


@pytest.fixture
def saved(tmp_path):
    (tmp_path / "it's").mkdir()
    (tmp_path / "slurm.conf").write_text(f"StateSaveLocation=/overridden\n statesavelocation = {tmp_path}/it's # x\n")
    return tmp_path / "it's/burst_buffer_lua_state"


@pytest.fixture
def lua(tmp_path):
    for name in ("dw.lua", "dw-records.lua"):
        (tmp_path / name).write_text(scripts.text(name))

    def run(code):
        command = ["bash", "-c", 'exec lua -e "$0"', f"os.time = function() return 7 end {PRELUDE} {code}"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    return run


def test_a_job_that_the_file_lacks_is_added_once_and_the_others_stay_as_they_are(lua, saved):
    theirs = [record(11, 1000, 1000, 5, "physics", "all"), record(9, 1000, 1000)]
    saved.write_bytes(listing(*theirs))
    lua("records.note('11', '1000', '1000', script(11)) records.note('1', '70000', '1001', script(1))")

    assert lua("print(records.restore()) print(records.restore())") == "0\n0\n"

    assert saved.read_bytes() == listing(*theirs, record(1, 70000, 1001))


@pytest.mark.parametrize("content", [b"", listing(record(9, 1, 1))[:-3], listing(record(9, 1, 1)) + b"more"])
def test_a_file_of_another_layout_is_left_alone_and_slurmctld_starts(lua, saved, content):
    saved.write_bytes(content)

    said = lua("records.note('1', '1000', '1000', script(1)) print(records.restore())")

    assert said.startswith("jobs with #DW lines may not resume")
    assert said.endswith("\n0\n")
    assert saved.read_bytes() == content


def test_a_finished_stage_out_is_remembered_until_the_job_runs_again(lua, saved):
    steps = (f"records.note_staged_out(script(1), {done})" for done in ("false", "true", "false"))

    said = lua(
        "records.note('1', '1', '1', script(1))"
        + "".join(f"{each} print(records.is_staged_out(script(1)))" for each in steps)
    )

    assert said.split() == ["false", "true", "false"]


def test_a_teardown_holds_its_lock_until_it_returns(lua, tmp_path, monkeypatch):
    monkeypatch.setenv("MOORAGE_FLAGS", str(tmp_path))
    await_lock = "until test -e teardown.7 && ! flock --nonblock teardown.7 true; do sleep 0.01; done; echo locked"
    teardown = f"""function() return 0, io.popen("timeout 60 sh -c '{await_lock}'"):read("*a") end"""

    assert lua(f'print(records.with_teardown_lock("7", {teardown}))').split() == ["0", "locked"]

    assert not (tmp_path / "teardown.7").exists()


def test_a_job_is_not_launched_while_a_stop_is_announced_which_the_next_start_forgets(
    lua, saved, tmp_path, monkeypatch
):
    monkeypatch.setenv("MOORAGE_FLAGS", str(tmp_path))
    (tmp_path / "stopping").touch()
    start_after_two_pauses = (
        "pauses = 0 os.execute = function() pauses = pauses + 1 return pauses == 2 and records.restore() end"
    )

    assert lua(f"{start_after_two_pauses} records.await_launch() print(pauses)") == "2\n"
