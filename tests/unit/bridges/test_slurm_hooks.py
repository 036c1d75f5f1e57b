"""The Lua and shell that slurmctld runs, against a stand-in for the operator."""

import shutil
import socketserver
import subprocess
import threading
from urllib.parse import parse_qsl

import pytest

from moorage.slurm.api import Controller
from moorage.slurm.build import assembly
from moorage.slurm.build.files import Files
from tests.support.hooks import secured
from tests.support.slurm import resource

pytestmark = pytest.mark.skipif(not shutil.which("lua"), reason="needs Lua")

LINE = "#DW jobdw type=xfs capacity=1GiB name=scratch"
SLURM = """
    slurm = {SUCCESS = 0, ESLURM_INVALID_BURST_BUFFER_REQUEST = -1, ERROR = -2, NO_VAL = 9}
    slurm.jobs = {["1"] = {burst_buffer = "#BB_LUA moorage"}, ["2"] = {}, ["3"] = {burst_buffer = "#BB_LUA moorage"}}
    function os.time() return 5 end
    function slurm.log_user(_, words) print(words) end
"""
SUBMIT = """
    dofile(os.getenv("ETC") .. "/job_submit.lua")
    local job = {script = io.read("*a"), user_id = 1000, user_name = "ada", group_id = 1000, het_job_offset = 9}
    job.extra = os.getenv("EXTRA")
    print(slurm_job_submit(job), job.burst_buffer, job.extra)
"""


def reply(status, body="", length=None):
    return f"HTTP/1.0 {status} X\r\nContent-Length: {length or len(body)}\r\n\r\n{body}".encode()


class Operator(socketserver.StreamRequestHandler):
    def handle(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")).decode().split()
        form = self.rfile.read(int(head[head.index("Content-Length:") + 1])).decode()
        self.server.calls.append((head[1], head[head.index("Bearer") + 1], dict(parse_qsl(form))))
        self.wfile.write(self.server.replies.pop(0))


@pytest.fixture
def lua(tmp_path):
    """Runs Lua beside the hooks. Returns what it has printed, and the calls that it has made."""
    with socketserver.TCPServer(("127.0.0.1", 0), Operator) as server:
        secret = secured(server)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        files = assembly.with_scripts(resource(Controller, moorage={"storage": {}}), Files({})).plus(secret)
        for name, text in files.text.items():
            (tmp_path / name).write_text(text)

        def run(code, script, *replies, **env):
            server.calls, server.replies = [], list(replies)
            env |= {"ETC": str(tmp_path), "PATH": "/usr/bin:/bin"}
            command = [shutil.which("lua"), "-e", SLURM, "-e", code]
            ended = subprocess.run(
                command, input=script, env=env, capture_output=True, text=True, timeout=20, check=True
            )
            return ended.stdout.strip(), server.calls

        yield run
        server.shutdown()


@pytest.mark.parametrize("body", ["true", f"#{LINE}", "#DWARF", f"cat <<-'END' >job\n{LINE}\n\tEND", f"echo '{LINE}'"])
def test_a_job_without_directives_makes_no_call(lua, body):
    assert lua(SUBMIT, f"#!/bin/sh\n{body}\n") == ("0\tnil\tnil", [])


@pytest.mark.parametrize(
    ("body", "number"), [(f"true\n{LINE}", 3), (f"  {LINE}", 2), (f"cat <<A\nA\n{LINE}", 4), (f"cat <<<A\n{LINE}", 3)]
)
def test_a_directive_out_of_place_is_refused(lua, body, number):
    printed, calls = lua(SUBMIT, f"#!/bin/sh\n{body}\n")

    assert printed.startswith(f"line {number}: #DW counts only")
    assert (printed.splitlines()[-1], calls) == ("-1\tnil\tnil", [])


def test_lines_reach_the_operator_as_written_and_the_job_gets_its_constraint(lua):
    odd = "#DW copy_in source=/a'b\"$(c)`d`&e=%41+é\\"

    printed, calls = lua(SUBMIT, f"#!/bin/sh\n{LINE}\n\n# why\n{odd}\ntrue", reply(200, "room>=1"), EXTRA="a=1|b=2")

    assert calls == [("/c/check", "secret", {"uid": "1000", "gid": "1000", "lines": f"{LINE}\n{odd}"})]
    assert printed == "0\t#BB_LUA moorage user=ada submitted=5\t(a=1|b=2)&room>=1"


@pytest.mark.parametrize(
    ("given", "gated"),
    [
        ("afterok:2,afterany:1,afternotok:3", None),
        ("afterok:7", None),
        ("afterok:1(unfulfilled)", "after:1+10000000(unfulfilled),afterok:1(unfulfilled)"),
        ("AfterOK:1:2,singleton", "after:1+10000000,afterok:1,afterok:2,singleton"),
        ("afterok:1?afterok:2?aftercorr:3", "after:1+10000000?after:3+10000001?afterok:2"),
        (
            "afterok:1_[0,2-3]",
            "after:1_0+10000000,after:1_2+10000000,after:1_3+10000000,afterok:1_0,afterok:1_2,afterok:1_3",
        ),
        ("after:1_*+10000001(unfulfilled),aftercorr:1_*(unfulfilled)", None),
    ],
)
@pytest.mark.parametrize("hook", ["slurm_job_submit", "slurm_job_modify"])
def test_a_dependant_of_a_job_with_storage_gets_a_gate(lua, hook, given, gated):
    code = f"""
        dofile(os.getenv("ETC") .. "/job_submit.lua")
        local job = {{dependency = io.read("*a")}}
        print({hook}(job), job.dependency)
    """

    assert lua(code, given) == (f"0\t{gated or given}", [])


def test_a_hook_tries_again_until_it_has_a_whole_answer(lua, tmp_path):
    (tmp_path / "script").write_text(f"#!/bin/sh\n{LINE}\n")
    hooks = """
        local etc = os.getenv("ETC")
        dofile(etc .. "/burst_buffer.lua")
        local info = {submit_time = 1, restart_cnt = 0, array_job_id = 0, user_id = 1000, group_id = 1000}
        slurm_bb_setup("7", "1000", "1000", "", "0", etc .. "/script", info)
        slurm_bb_paths("7", etc .. "/script", etc .. "/path")
    """

    _, calls = lua(hooks, "", reply(202), reply(200, "A=/mn", length=7), reply(200, "A=/mnt\n"))

    assert [path for path, _, _ in calls] == ["/c/setup"] * 3
    assert (tmp_path / "path").read_text() == "A=/mnt\n"


def test_a_hook_asks_ever_less_often_while_the_operator_does_not_answer(lua):
    code = """
        os.execute = function(command) io.write(command:match("sleep (%d+)"), " ") end
        loadfile(os.getenv("ETC") .. "/dw.lua")(os.getenv("ETC")).complete("setup", {})
    """

    pauses, _ = lua(code, "", *[reply(503)] * 10, reply(202), reply(503), reply(200))

    assert pauses == "1 2 3 4 5 6 7 8 8 8 1"


JOB = """
    local etc = os.getenv("ETC")
    local script, info = etc .. "/hash.7/job.7/script", {submit_time = 1, restart_cnt = 0, array_job_id = 0}
    info.user_id, info.group_id = 1000, 1000
    dofile(etc .. "/burst_buffer.lua")
"""
SETUP = 'slurm_bb_setup("7", "1000", "1000", "", "0", script, info)'
PRE_RUN = 'slurm_bb_pre_run("7", script, "1000", "1000", info)'
AGAIN = f"assert({PRE_RUN} == slurm.ERROR)"
NO_REQUEUE = "info.requeue = 0 "
HURRY, TEARDOWN = (f'slurm_bb_job_teardown("7", "", "{hurry}", "1", "1")' for hurry in ("true", "false"))


@pytest.fixture
def saved_job(lua, tmp_path):
    (tmp_path / "hash.7/job.7").mkdir(parents=True)
    (tmp_path / "hash.7/job.7/script").write_text(f"#!/bin/sh\n{LINE}\n")
    (tmp_path / "hash.7/job.7/script.dw").touch()
    (tmp_path / "slurm.conf").write_text(f"StateSaveLocation={tmp_path}\n")


@pytest.mark.usefixtures("saved_job")
@pytest.mark.parametrize(
    ("hooks", "hurry"),
    [
        pytest.param(SETUP, "true", id="not launched"),
        pytest.param(SETUP + PRE_RUN, "false", id="launched"),
        pytest.param("", "false", id="launched by a release that noted nothing"),
    ],
)
def test_the_teardown_of_a_job_that_never_ran_is_a_hurry_whatever_slurm_says(lua, hooks, hurry):
    _, calls = lua(JOB + hooks + TEARDOWN, "", *[reply(200)] * 3)

    assert (calls[-1][0], calls[-1][2]["hurry"]) == ("/c/teardown", hurry)


@pytest.mark.usefixtures("saved_job")
@pytest.mark.parametrize(
    ("hooks", "state", "ending", "action"),
    [
        (AGAIN + HURRY, "PENDING", "Requeued", "requeue"),
        pytest.param(AGAIN + TEARDOWN, "PENDING", "Requeued", "requeue", id="its teardown is resumed"),
        pytest.param(AGAIN + HURRY, "", "Requeued", "requeue", id="its worker does not answer"),
        (AGAIN + HURRY, "CANCELLED", "Failed", None),
        (NO_REQUEUE + AGAIN + HURRY, "PENDING", "Failed", "cancel"),
        (NO_REQUEUE + AGAIN + HURRY, "", "Failed", "cancel"),
        (HURRY, "COMPLETED", "Succeeded", None),
        (HURRY, "CANCELLED", None, None),
    ],
)
def test_a_run_that_slurmctld_has_forgotten_is_stopped_and_stages_out(lua, tmp_path, hooks, state, ending, action):
    (tmp_path / "dw-state.sh").write_text(f"printf '{state}'")
    for each in ("requeue", "cancel"):
        (tmp_path / f"dw-{each}.sh").write_text(f"touch {tmp_path}/{each}.done")

    _, calls = lua(JOB + PRE_RUN + hooks, "", *[reply(200)] * 4)

    steps = [(path.removeprefix("/c/"), form.get("ending"), form.get("hurry")) for path, _, form in calls[1:]]
    staged_out = [(step, ending, None) for step in ("post-run", "data-out", "teardown")]
    assert steps == (staged_out if ending else [("teardown", None, "true")])
    assert [each.stem for each in tmp_path.glob("*.done")] == ([action] if action else [])
    assert not ending or calls[2][2]["lines"] == LINE


@pytest.mark.usefixtures("saved_job")
def test_a_forgotten_run_keeps_its_storage_for_as_long_as_slurm_lets_it_stop(lua, tmp_path):
    (tmp_path / "slurm.conf").write_text(f"StateSaveLocation={tmp_path}\nKillWait=300\n")
    (tmp_path / "dw-state.sh").write_text(f"cp /proc/$PPID/cmdline {tmp_path}/timeout; printf CANCELLED")

    lua(JOB + PRE_RUN + AGAIN + HURRY, "", *[reply(200)] * 4)

    assert "330" in (tmp_path / "timeout").read_text().split("\0")


@pytest.mark.usefixtures("saved_job")
@pytest.mark.parametrize(("hooks", "variables"), [("", ""), (AGAIN, "SLURM_RESTART_COUNT=1\n")])
def test_the_run_after_a_forgotten_one_knows_that_it_is_not_the_first(lua, tmp_path, hooks, variables):
    lua(JOB + PRE_RUN + hooks + 'slurm_bb_paths("7", script, etc .. "/path")', "", reply(200))

    assert (tmp_path / "path").read_text() == variables
