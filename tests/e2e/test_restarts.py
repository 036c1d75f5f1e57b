"""slurmctld restarts, reconfigures, crashes and hangs while `#DW` jobs are in every one of their hooks."""

import asyncio
import os
import re
import secrets
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pytest

from tests.support import documents
from tests.support.agent import needs_loop_devices
from tests.support.sandbox import Cluster, equal, new_cluster, until
from tests.support.waiting import eventually

pytestmark = needs_loop_devices

POD = "slurm-controller-0"
EXTRA_CONF = documents.spec_of(documents.example("slurm.yaml"), "Controller")["extraConf"] + "MinJobAge=3600\n"
SCRIPT = """#!/bin/bash
#SBATCH --output=/dev/null --mem=20
#DW jobdw type={type} capacity=16MiB name=scratch
#DW copy_out source=$DW_JOB_scratch/out destination=/shared/{directory}/
mkdir -p "${{DW_JOB_scratch:?}}/out" && echo result >"$DW_JOB_scratch/out/job-$SLURM_JOB_ID"
"""
SAVE_WHEN_STOPPED = "trap 'sleep 3; touch $DW_JOB_scratch/out/checkpoint; exit 1' TERM; touch began-$SLURM_JOB_ID"
STATE = "/var/spool/slurmctld/*/job_state"
ENDED = {"COMPLETED", "CANCELLED", "FAILED"}


@pytest.fixture(scope="module")
def site(box):
    objects = documents.example("slurm.yaml")
    documents.spec_of(objects, "Controller")["extraConf"] = EXTRA_CONF
    with new_cluster(box, objects) as cluster:
        asyncio.run(cluster.settles())
        yield cluster


@dataclass
class Load:
    """Keeps so many jobs in flight: tasks of arrays on XFS, and single jobs whose storage is made while they wait."""

    site: Cluster
    size: int
    directory: str = field(default_factory=lambda: f"restarts-{secrets.token_hex(4)}")
    submitted: set = field(default_factory=set)

    def __post_init__(self):
        self.results.mkdir()
        os.chown(self.results, 1000, 1000)

    @property
    def results(self) -> Path:
        return self.site.box.state.shared / self.directory

    def jobs(self):
        lines = self.site.shell(
            f"squeue --noheader --array --states=all --name={self.directory} --format='%i %T %Q %r'"
        )
        return {job: rest for job, *rest in (line.split(" ", 3) for line in lines.splitlines())}

    async def listed(self):
        (jobs,) = await until(lambda: [self.jobs()])
        return jobs

    def hurry(self):
        """After a start, Slurm defers by a minute each job that was staging in."""
        pending = f"squeue --noheader --states=pending --name={self.directory} --format=%F | sort -u"
        self.site.shell(f"{pending} | xargs -r -I JOB scontrol update job JOB StartTime=now", check=False)

    async def top_up(self):
        """A submission can fail while slurmctld or the operator is catching up, and is then made again."""
        self.hurry()
        finished = sum(state in ENDED for state, *_ in (await self.listed()).values())

        def is_full():
            self.submitted |= self.jobs().keys()
            missing = finished + self.size - len(self.submitted)
            self._submit("xfs", [f"--array=1-{missing - missing // 2}"] if missing > 0 else [])
            self._submit("lustre", [""] * (missing // 2))
            return missing <= 0

        await until(is_full)

    def _submit(self, type, each_options):
        if commands := "; ".join(f"sbatch --job-name={self.directory} {options} $script" for options in each_options):
            script = SCRIPT.format(type=type, directory=self.directory)
            self.site.shell(f"script=$(mktemp); cat >$script; {commands}", user="researcher", input=script, check=False)

    async def none_is_held(self):
        assert not {job: rest for job, rest in (await self.listed()).items() if rest[:2] == ["PENDING", "0"]}

    async def all_complete(self):
        def check():
            self.hurry()
            return equal({job: rest for job, rest in self.jobs().items() if rest[0] not in ENDED}, {})

        await eventually(check, timeout=60 + 6 * self.size, interval=2)
        assert {job: state for job, (state, *_) in self.jobs().items()} == dict.fromkeys(self.submitted, "COMPLETED")
        await until(lambda: equal([each["metadata"]["name"] for each in self.site.get("workflows")], []))
        failed_hooks = re.findall(r"burst_buffer/lua: (.*)", self.site.shell("scontrol show jobs"))
        assert {each.strip() for each in failed_hooks} <= {"pre_run: slurmctld restarted as the job was launched"}
        assert len({path.name for path in self.results.rglob("job-*")}) == len(self.submitted)


def slurmctld(site):
    """The pod's uid, and how often the daemon has been restarted in it."""
    pod = site.get(f"pod/{POD}")
    assert pod
    return pod["metadata"]["uid"], pod["status"]["containerStatuses"][0]["restartCount"]


async def answers(site):
    await until(lambda: "is UP" in site.shell("timeout 2 scontrol ping", check=False))


def reconfigurations(site):
    return site.kubectl("logs", POD, "-c", "logfile").stdout.count("Processing Reconfiguration Request")


async def restart(site):
    site.kubectl("delete", "pod", POD)
    await until(lambda: "has its configuration" in site.kubectl("logs", POD, "-c", "reconfigure", check=False).stdout)
    await answers(site)


async def reconfigure(site):
    seconds = 100 + secrets.randbelow(10_000)
    site.patch("controller/slurm", extraConf=f"{EXTRA_CONF}WaitTime={seconds}\n")
    shown = "timeout 2 scontrol show config | grep ^WaitTime; grep ^WaitTime /run/slurm/conf/slurm.conf"
    await until(lambda: equal(site.shell(shown, on="worker-0", check=False).count(str(seconds)), 2))


async def crash(site):
    uid, restarts = slurmctld(site)
    site.shell("pkill -KILL ^slurmctld", on=POD, check=False)
    await until(lambda: equal(slurmctld(site), (uid, restarts + 1)))
    await answers(site)


async def earlier_runs_end(site):
    """Slurm's pause after a start outlasts an earlier run's slurmstepd, and `all_complete` cuts that pause short."""
    for worker in site.workers():
        await until(lambda worker=worker: not site.shell("pgrep -f '^slurmstepd.*batch'", on=worker, check=False))


@pytest.mark.campaign
async def test_jobs_pass_through_a_restart_which_reconfigures_nothing_and_through_a_reconfiguration(site):
    load = Load(site, 6)

    await load.top_up()
    await restart(site)
    assert reconfigurations(site) == 0
    await load.top_up()
    await reconfigure(site)

    await load.all_complete()
    assert slurmctld(site)[1] == 0


@pytest.mark.campaign
async def test_jobs_whose_storage_slurmctld_had_yet_to_record_go_on_after_a_crash(site):
    await restart(site)  # it records them every half minute from its start
    load = Load(site, 6)
    await load.top_up()
    known = f"scontrol --oneliner show jobs | grep -c {load.directory}"
    saved = f"grep -ao name={load.directory} /var/spool/slurmctld/*/job_state | wc -l"
    await until(lambda: equal(site.shell(saved, on=POD), site.shell(known)))

    await crash(site)
    await earlier_runs_end(site)

    await load.all_complete()


async def launch_unrecorded(load, *scripts, options=""):
    """Starts a job for each, and keeps the state that slurmctld has saved just before their launch."""
    site = load.site
    await restart(site)
    head = SCRIPT.format(type="xfs", directory=load.directory).replace("mkdir", "cd /shared/$SLURM_JOB_NAME\nmkdir")
    sbatch = partial(site.shell, f"sbatch --parsable -H -J {load.directory} {options}", user="researcher")
    for each in scripts:  # it is refused while the operator is slow to answer
        load.submitted.add(await until(partial(sbatch, input=f"{head}{SAVE_WHEN_STOPPED}\n{each}\n")))
    site.shell("touch /run/slurmctld/stopping", on=POD)  # which keeps them in pre_run
    site.shell(f"scontrol release {','.join(load.submitted)}")
    await until(lambda: equal([state for state, *_ in load.jobs().values()], ["CONFIGURING"] * len(scripts)))
    site.shell(f"scontrol update JobId={min(load.submitted)} Comment=saved-{load.directory}")
    await until(lambda: site.shell(f"grep -c saved-{load.directory} {STATE}", on=POD))
    site.shell(f"cp {STATE} /run/slurmctld/earlier; rm /run/slurmctld/stopping", on=POD)
    await until(lambda: equal(len(list(load.results.glob("began-*"))), len(scripts)))


async def crash_and_forget(load):
    load.site.shell(f"pkill -STOP ^slurmctld; cp /run/slurmctld/earlier {STATE}", on=POD)
    (load.results / "down").touch()
    await crash(load.site)


@pytest.mark.campaign
async def test_jobs_whose_launch_slurmctld_had_yet_to_record_run_once_at_a_time_and_lose_nothing(site):
    load = Load(site, 3)
    ends_while_down = "until [ -e down ]; do sleep 0.1; done"
    await launch_unrecorded(load, "true", ends_while_down, '[ -n "$SLURM_RESTART_COUNT" ] || { sleep 600 & wait; }')
    await until(lambda: equal(len(list(load.results.rglob("job-*"))), 1))

    await crash_and_forget(load)

    # They must get this far by themselves, since `hurry` would clear any other reason too.
    await until(lambda: equal({why for state, _, why in load.jobs().values() if state != "COMPLETED"}, {"BeginTime"}))
    await load.all_complete()
    assert {state for state, _ in site.slurm_nodes().values()} == {"idle"}
    assert len(list(load.results.rglob("checkpoint"))) == 1


@pytest.mark.campaign
async def test_such_a_job_that_may_not_be_requeued_is_stopped_and_staged_out(site):
    load = Load(site, 1)
    await launch_unrecorded(load, "sleep 600 & wait", options="--no-requeue")
    (job,) = load.submitted

    await crash_and_forget(load)

    await until(lambda: "BurstBufferState=complete" in site.shell(f"scontrol show job {job}"))
    assert load.jobs()[job][0] == "CANCELLED"
    assert not any(site.shell("pgrep -fx 'sleep 600'", on=worker, check=False) for worker in site.workers())
    assert len(list(load.results.rglob("checkpoint"))) == 1
    assert "may not be requeued" in site.shell(f"squeue --noheader --states=all --jobs={job} --format=%k")
    await until(lambda: not site.get("workflows"))


@pytest.mark.campaign
async def test_a_job_that_runs_with_no_process_is_requeued_after_a_start_of_slurmctld(site):
    await restart(site)
    await until(lambda: equal([state for state, _ in site.slurm_nodes().values()], ["idle"] * 2))
    jobs = {node: site.submit(f"--requeue --nodelist={node}", "exec sleep 600") for node in ("worker-0", "worker-1")}
    for node, job in jobs.items():
        task = await until(partial(site.shell, f"scontrol listpids {job} >/dev/null && pgrep -fx 'sleep 600'", on=node))
        site.shell(f"kill -KILL $(ps -o ppid= {task}) {task}", on=node)  # with its slurmstepd, so Slurm is not told
    site.shell("scontrol update NodeName=worker-1 State=DRAIN Reason='new fans'")

    site.shell("scontrol reconfigure")

    restarts = f"squeue --noheader --jobs={','.join(jobs.values())} --Format=RestartCnt"
    try:
        await eventually(lambda: equal(site.shell(restarts).split(), ["1", "1"]), timeout=75, interval=2)
        await until(lambda: equal(site.slurm_nodes()["worker-1"], ("drained", "new fans")))
    finally:
        site.shell("scancel --user=researcher; scontrol update NodeName=worker-1 State=UNDRAIN")


@pytest.mark.campaign
async def test_a_slurmctld_that_hangs_in_a_reconfiguration_is_restarted_and_the_workers_get_the_change(site):
    await restart(site)
    await reconfigure(site)  # which renames the process
    uid, _ = slurmctld(site)
    site.shell("pkill -STOP -x slurmscriptd", on=POD)

    await reconfigure(site)

    assert slurmctld(site) == (uid, 1)


@pytest.mark.campaign
@pytest.mark.timeout(900)
@pytest.mark.parametrize("batch", range(6))
async def test_thirty_restarts_under_thirty_jobs_hang_none_and_hold_none(site, batch):
    """Each batch has five of them, and a reconfiguration."""
    load = Load(site, 30)

    for upset in (restart, restart, reconfigure, restart, restart, restart):
        await load.top_up()
        await upset(site)
        assert slurmctld(site)[1] == 0, "slurmctld has hung or crashed"
        await load.none_is_held()

    await load.all_complete()
