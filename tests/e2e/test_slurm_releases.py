"""A working cluster goes from the oldest release of Slurm to the newest by a change of images, and works on there."""

import asyncio
import base64
import os
import re
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from moorage.errors import MoorageError
from moorage.host import apt
from moorage.images import recipes
from moorage.slurm.api import Controller
from moorage.slurm.build import assembly, conf
from moorage.slurm.build.controller import config_check
from moorage.slurm.control.rest import Rejected, Slurm
from moorage.slurm.plan.versions import Version
from tests.support import documents
from tests.support.agent import needs_loop_devices
from tests.support.sandbox import equal, new_cluster, until
from tests.support.slurm import resource

pytestmark = needs_loop_devices

OLD, NEW = recipes.DEFAULT_SLURM, documents.NEWEST_SLURM
OTHERS = ("slurmdbd", "slurmctld", "slurmrestd", "login")
SCRATCH = "#DW jobdw type=xfs capacity=10MiB name=scratch"
CORDON = "nodeset.slinky.slurm.net/pod-cordon"


@pytest.fixture(scope="module")
def site(box):
    box.up("--slurm", NEW)
    with new_cluster(box, documents.with_storage_and_accounting(OLD)) as cluster:
        asyncio.run(cluster.settles())
        yield cluster


@pytest.fixture(scope="module")
def work(site):
    """A directory of the researcher's. Its `there` is the path in the pods."""
    here = site.box.state.shared / site.namespace
    here.mkdir()
    os.chown(here, 1000, 1000)
    return SimpleNamespace(here=here, there=f"/shared/{site.namespace}")


@pytest.fixture(scope="module")
def upgrade(site, work):
    """Upgrades the cluster under its jobs. Returns them, and what was seen while the workers were still the old."""

    def sbatch(*lines, options=""):
        script = "\n".join(("#!/bin/bash -e", *lines, ""))
        return site.shell(f"sbatch --parsable --chdir={work.there} {options}", user="researcher", input=script)

    async def carry_out():
        wait = "until [ -e finish ]; do sleep 0.2; done"
        copy_out = f"#DW copy_out source=$DW_JOB_scratch/result destination={work.there}/"
        jobs = {"ended": sbatch("true")}
        await site.job_reaches(jobs["ended"], "COMPLETED")
        jobs["steps"] = sbatch(f"srun bash -c 'echo before; {wait}'", "srun echo after", options="--exclusive")
        jobs["scratch"] = sbatch(
            SCRATCH, copy_out, "echo 42 >$DW_JOB_scratch/result", "touch written", wait, options="--exclusive"
        )
        jobs["dependant"] = sbatch("cat */result", options=f"--dependency=afterok:{jobs['scratch']}")
        jobs["queued"] = sbatch("srun true", options="--nodes=2")
        await until((work.here / "written").exists)
        await until(lambda: equal(output(work, jobs["steps"]), "before\n"))
        workers = uids(site)

        site.apply(documents.with_storage_and_accounting(NEW))

        await site.reaches("nodeset/worker", "Draining")
        await until(lambda: equal(releases(site), {"slurmd": OLD, **dict.fromkeys(OTHERS, NEW)}))
        for each in ("accounting/slurm", "controller/slurm", "restapi/slurm", "loginset/login"):
            await site.reaches(each)
        meanwhile = {
            "states": {name: site.job_state(job) for name, job in jobs.items()},
            "same workers": uids(site) == workers,
            "logs": site.box.moorage("logs", "-n", site.namespace, f"job/{jobs['steps']}"),
        }
        (work.here / "finish").touch()
        await until(lambda: equal(releases(site), dict.fromkeys(("slurmd", *OTHERS), NEW)))
        await site.settles()
        return SimpleNamespace(jobs=jobs, meanwhile=meanwhile)

    return asyncio.run(carry_out())


def daemons(site):
    return site.get("pods", "-l", f"app.kubernetes.io/name in (slurmd,{','.join(OTHERS)})")


def releases(site):
    """Of each daemon's pods."""
    found = {}
    for pod in daemons(site):
        release = re.search(r":([0-9.]+)", pod["spec"]["containers"][0]["image"])[1]
        found.setdefault(pod["metadata"]["labels"]["app.kubernetes.io/name"], set()).add(release)
    return {name: " and ".join(sorted(each)) for name, each in found.items()}


def uids(site):
    return {pod["metadata"]["uid"] for pod in site.workers().values()}


def output(work, job):
    file = work.here / f"slurm-{job}.out"
    return file.read_text() if file.exists() else ""


def run(site, tmp_path, *lines):
    (tmp_path / "job.sbatch").write_text("\n".join(("#!/bin/bash", *lines, "")))
    return site.box.moorage("run", "-n", site.namespace, tmp_path / "job.sbatch", check=False)


def test_jobs_run_on_and_keep_their_workers_while_the_other_daemons_are_upgraded(upgrade):
    states = {
        "ended": "COMPLETED",
        "steps": "RUNNING",
        "scratch": "RUNNING",
        "dependant": "PENDING",
        "queued": "PENDING",
    }

    assert upgrade.meanwhile["states"] == states
    assert upgrade.meanwhile["same workers"]
    assert (upgrade.meanwhile["logs"].stdout, upgrade.meanwhile["logs"].stderr) == ("before\n", "")


def test_each_daemon_starts_once_the_one_that_it_follows_has(site, upgrade):
    pods = {pod["metadata"]["labels"]["app.kubernetes.io/name"]: pod for pod in daemons(site)}

    for leader, followers in {"slurmdbd": ["slurmctld"], "slurmctld": ["slurmrestd", "login", "slurmd"]}.items():
        started = pods[leader]["status"]["containerStatuses"][0]["state"]["running"]["startedAt"]
        assert all(pods[each]["metadata"]["creationTimestamp"] >= started for each in followers), leader
    assert site.shell("scontrol show nodes | grep -oP ' Version=\\K[0-9]+\\.[0-9]+'").split() == [NEW, NEW]


async def test_every_job_completes_at_its_first_run_with_its_results_and_its_record(site, work, upgrade):
    jobs = upgrade.jobs
    records = f"sacct -XnP --duplicates -o JobID,State,ExitCode -j {','.join(jobs.values())}"

    await until(lambda: equal(site.shell(records).split(), [f"{job}|COMPLETED|0:0" for job in jobs.values()]))

    assert output(work, jobs["steps"]) == "before\nafter\n"
    assert output(work, jobs["dependant"]) == "42\n"
    await until(lambda: equal(site.get("workflows"), []))


def test_the_examples_database_is_one_that_slurmdbd_can_rely_on(site, upgrade):
    log = site.kubectl("logs", "slurm-accounting-0").stdout

    assert f"slurmdbd version {NEW}" in log
    assert "innodb_snapshot_isolation" not in log


def test_a_job_with_scratch_space_runs_and_nothing_but_its_output_is_shown(site, work, upgrade, tmp_path):
    (work.here / "input").write_text("42\n")
    copy_in = f"#DW copy_in source={work.there}/input destination=$DW_JOB_scratch/input"

    finished = run(site, tmp_path, SCRATCH, copy_in, "srun cat $DW_JOB_scratch/input")

    assert (finished.returncode, finished.stdout) == (0, "42\n")
    assert [line for line in finished.stderr.splitlines() if not re.search(r"submitted job|waits: ", line)] == []


def test_the_ranks_of_an_mpi_program_find_each_other(site, upgrade):
    program = "from mpi4py import MPI; print(MPI.COMM_WORLD.allreduce(1))"

    assert site.shell(f"srun --nodes=2 python3 -c '{program}'", user="researcher").split() == ["2", "2"]


@contextmanager
def rest_client(site):
    key = base64.b64decode(site.get("secret/slurm-jwt")["data"]["jwt_hs256.key"])
    forward = [site.box.state.bin / "kubectl", "-n", site.namespace, "port-forward", "service/slurm-restapi", ":6820"]
    with subprocess.Popen(forward, env=site.box.env, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Slurm("http://" + re.search(r"127\.0\.0\.1:[0-9]+", process.stdout.readline())[0], key, deadline=60)
        finally:
            process.kill()


async def test_a_refusal_comes_in_slurms_words_and_keeps_no_reserved_worker_from_being_replaced(site, upgrade):
    """Slurm will not delete a reserved node's record, which the operator asks for when its attributes change."""
    site.shell("scontrol create reservation Reservation=kept Users=root Nodes=worker-0 Start=now Duration=60")
    await until(lambda: equal(site.slurm_nodes()["worker-0"][0], "reserved"))
    with rest_client(site) as slurm, pytest.raises(Rejected, match=r"Slurm answered: .*nodes are busy"):
        await slurm.delete_node("worker-0")
    before = uids(site)

    site.patch("nodeset/worker", extraConf="Weight=7")

    await until(lambda: len(uids(site) - before) == 2)
    site.shell("scontrol delete Reservation=kept")
    await site.settles()


async def test_one_request_changes_several_nodes(site, upgrade):
    with rest_client(site) as slurm:
        await slurm.update_nodes([*site.workers()], {"state": ["DRAIN"], "reason": "both"})
        assert [*site.slurm_nodes().values()] == [("drained", "both")] * 2
        await slurm.update_nodes([*site.workers()], {"state": ["UNDRAIN"], "reason": "none"})
    await site.settles()


async def test_a_cordoned_worker_is_drained_and_comes_back(site, upgrade):
    site.kubectl("annotate", "pod", "worker-0", f"{CORDON}=true")
    await until(lambda: equal(site.slurm_nodes()["worker-0"], ("drained", "slurm-operator: pod worker-0 is cordoned")))

    site.kubectl("annotate", "pod", "worker-0", f"{CORDON}-")

    await until(lambda: equal(site.slurm_nodes()["worker-0"][0], "idle"))


@pytest.mark.parametrize("release", [OLD, NEW])
@pytest.mark.parametrize("flags", ["Alloc", "NoHold"])
async def test_slurmctld_starts_with_the_users_prolog_flags(site, release, flags):
    controller = resource(
        Controller, slurmctld={"image": documents.slurm_image(release)}, extraConf=f"PrologFlags={flags}"
    )
    files = assembly.configuration(controller, conf.Inputs(Version.find(release)), {}, None)
    config_map, pod = config_check(controller, files)

    site.apply([config_map, pod])

    def ending():
        return site.get(f"pod/{pod['metadata']['name']}")["status"]["containerStatuses"][0]["state"]["terminated"]

    ended = await until(ending)
    assert ended["exitCode"] == 0, ended.get("message")


async def test_a_suite_that_has_moved_on_is_named_with_its_release(monkeypatch):
    monkeypatch.setitem(recipes.SLURM_SUITES, "23.11", apt.SUITE)

    with pytest.raises(MoorageError, match=rf"Debian's {apt.SUITE} now has Slurm {OLD}\.[0-9]+, so an image of 23\.11"):
        await recipes.slurm("23.11")
    with pytest.raises(MoorageError, match=rf"no image of Slurm '9'; the releases are: {OLD}, {NEW}"):
        await recipes.slurm("9")
