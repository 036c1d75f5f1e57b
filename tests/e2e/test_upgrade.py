"""A sandbox that the last release made and filled is upgraded to this code. The tests here run in order."""

import asyncio
import os
import re
import secrets
from types import SimpleNamespace

import pytest

from tests.support import documents, platforms
from tests.support.agent import needs_loop_devices
from tests.support.release import Release
from tests.support.sandbox import Box, Cluster, equal, until

pytestmark = [needs_loop_devices, pytest.mark.own_sandbox]

SCRATCH = "#DW jobdw type=xfs capacity=16MiB name=scratch"
SLURMCTLD = "slurm-controller-0"
PERSISTENT = "#DW persistentdw name=data"


def sbatch(cluster, options, *lines):
    script = "\n".join(("#!/bin/bash", *lines, ""))
    options += " --no-requeue --output=/shared/%j.log"
    return cluster.shell(f"sbatch --parsable {options}", user="researcher", input=script)


def staging_out(directory):
    return SCRATCH, f"#DW copy_out source=$DW_JOB_scratch/result destination=/shared/{directory}/"


def results(box, directory):
    return [each.read_text() for each in (box.state.shared / directory).rglob("result")]


def queue(cluster):
    lines = cluster.shell("squeue --noheader --format='%i %T %u %V'").splitlines()
    return {job: rest for job, *rest in map(str.split, lines)}


def operator_image(box):
    template = Cluster(box, "moorage-system").get("deployment/moorage-operator")["spec"]["template"]
    return template["spec"]["containers"][0]["image"]


def slurmctld(cluster):
    return (cluster.get(f"pod/{SLURMCTLD}") or {"metadata": {}})["metadata"]["uid"]


def without_persistence(objects):
    objects = [each for each in objects if each["kind"] not in ("NodeSet", "LoginSet")]
    del documents.spec_of(objects, "Controller")["persistence"]
    return objects


async def fill(box, release):
    hpc, plain = Cluster(box, "hpc"), Cluster(box, "plain", submit_host="slurm-controller-0")
    reservation, claimant = release.example("reservation.yaml")
    box.kubectl("apply", "-f", release.path / "examples/slurm.yaml")
    box.kubectl("create", "namespace", plain.namespace)
    plain.apply(without_persistence(release.example("slurm.yaml")))
    Cluster(box, "default").apply([reservation])
    (box.state.shared / "shut").mkdir()
    await hpc.settles()

    made = sbatch(hpc, "--nodelist=worker-1", "#DW create_persistent type=xfs capacity=16MiB name=data", "true")
    stored = sbatch(hpc, f"--dependency=afterok:{made}", PERSISTENT, "echo stored >$DW_PERSISTENT_data/file")
    failed = sbatch(hpc, "--nodelist=worker-1", *staging_out("shut"), "echo unsaved >$DW_JOB_scratch/result")
    running = sbatch(
        hpc,
        "--nodelist=worker-0 --mem=10M",
        *staging_out("running"),
        "printf -v beyond_its_limit %30000000s",  # which the release allowed
        "exec 3>$DW_JOB_scratch/result; echo before >&3; touch /shared/started",
        "until [ -e /shared/finish ]; do sleep 0.2; done",
        "echo after >&3; srun sh -c 'echo step >>$DW_JOB_scratch/result'",
    )
    await until((box.state.shared / "started").exists)
    await hpc.job_reaches(stored, "COMPLETED")
    held = sbatch(hpc, "--hold --nodelist=worker-1", "true")
    waiting = [
        sbatch(hpc, f"--dependency=afterok:{running}", "cat /shared/running/*/result"),
        sbatch(hpc, "--nodelist=worker-0 --exclusive", *staging_out("queued"), "echo queued >$DW_JOB_scratch/result"),
    ]
    await plain.settles()
    plain.submit("--hold", user=None)
    await until(lambda: equal(set(queue(hpc)), {running, held, *waiting}))
    (event,) = await until(lambda: hpc.get("events", "--field-selector=reason=StorageFailed"))
    await Cluster(box, "default").reaches("cres/paper", "Active")
    return SimpleNamespace(
        box=box,
        hpc=hpc,
        plain=plain,
        claimant=claimant,
        failed=failed,
        running=running,
        held=held,
        waiting=waiting,
        kept=re.search(r"Workflow \w+/(?P<name>\w+) keeps .* in (?P<path>\S+) on (?P<worker>\S+)", event["message"]),
        queues=[queue(hpc), queue(plain)],
        slurmctld=slurmctld(hpc),
        reservation=hpc.get("cres/paper"),
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """What the release left, just after the upgrade."""
    release, box = Release.extracted_to(tmp_path_factory.mktemp("release")), Box(f"test-{secrets.token_hex(3)}")
    try:
        release.up(box, "--nodes", "2")
        filled, released = asyncio.run(fill(box, release)), operator_image(box)
        with platforms.no_gap_in_admission(box):
            box.up()
        assert operator_image(box) != released
        yield filled
    finally:
        box.moorage("sandbox", "down", "--name", box.name)


async def settles(cluster):
    await cluster.reaches("controller/slurm")
    cluster.kubectl("rollout", "status", "statefulset/slurm-controller", "--timeout=120s")
    await cluster.reaches("controller/slurm")


async def completes(cluster, job):
    def has_ended():
        # When slurmctld restarts, it puts off for a minute the jobs that had begun to stage in.
        cluster.shell(f"scontrol update job={job} starttime=now", check=False)
        return job not in queue(cluster)

    try:
        await until(has_ended)
    except AssertionError:
        print(cluster.shell(f"scontrol show job {job}; scontrol show burst; sinfo --Node --format='%N %T %E'"))
        print(cluster.kubectl("logs", SLURMCTLD, "-c", "logfile", "--tail=60").stdout)
        raise
    assert cluster.job_state(job) == "COMPLETED"


async def test_persistent_storage_has_its_data(site):
    await until(lambda: slurmctld(site.hpc) != site.slurmctld)
    await settles(site.hpc)
    job = await until(lambda: sbatch(site.hpc, "", PERSISTENT, "cat $DW_PERSISTENT_data/file"))

    await completes(site.hpc, job)

    assert (site.box.state.shared / f"{job}.log").read_text() == "stored\n"


async def test_the_queues_are_as_they_were_also_without_persistence(site):
    for cluster, before in zip((site.hpc, site.plain), site.queues, strict=True):
        await settles(cluster)
        await until(lambda cluster=cluster, before=before: equal(queue(cluster), before))


async def test_the_reservation_holds_its_room_and_can_be_claimed(site):
    default = Cluster(site.box, "default")
    now = default.get("cres/paper")
    assert now["status"]["moorage"].pop("overrun"), "as under the release that stored it, its claimants may run on"
    assert (now["metadata"]["uid"], now["status"]) == (site.reservation["metadata"]["uid"], site.reservation["status"])

    default.apply([site.claimant])

    await until(lambda: equal(default.get("job/figures")["status"]["succeeded"], 2))


async def test_unsaved_results_are_still_kept_and_can_be_saved(site):
    hpc, kept = site.hpc, site.kept

    def on_the_worker():
        return hpc.shell(f"cat {kept['path']}/*/result", user="researcher", on=kept["worker"])

    await until(lambda: equal(on_the_worker(), "unsaved"))
    assert "expiresAt" not in hpc.get(f"workflow/{kept['name']}")["spec"]["moorage"]
    assert site.failed in site.box.moorage("scratch", "list", "-n", hpc.namespace).stdout.split()
    os.chown(site.box.state.shared / "shut", 1000, 1000)

    site.box.moorage("scratch", "retry", site.failed, "-n", hpc.namespace, check=False)  # it may have retried by itself

    await until(lambda: hpc.get(f"workflow/{kept['name']}") is None)
    assert results(site.box, "shut") == ["unsaved\n"]


async def test_the_running_job_ends_with_its_results_and_the_queue_runs(site):
    hpc, shared = site.hpc, site.box.state.shared

    (shared / "finish").touch()

    for job in (site.running, *site.waiting):
        await completes(hpc, job)
    hpc.shell(f"scontrol release {site.held}", user="researcher")
    await completes(hpc, site.held)
    await until(lambda: equal(results(site.box, "running"), ["before\nafter\nstep\n"]))
    await until(lambda: equal(results(site.box, "queued"), ["queued\n"]))
    await hpc.settles()
    assert {*hpc.starts().values(), *site.plain.starts().values()} == {0}, "a container has restarted"


@pytest.mark.campaign
async def test_a_job_whose_record_was_lost_before_any_hook_had_noted_it_runs(site):
    """As for one that the release's slurmctld was staging in when it stopped."""
    hpc, operator, state = site.hpc, Cluster(site.box, "moorage-system"), "/var/spool/slurmctld/*"
    await until(lambda: slurmctld(hpc) != site.slurmctld)
    await settles(hpc)
    (site.box.state.shared / "finish").touch()  # or, run alone, it would find the workers draining
    for earlier in {site.running, *site.waiting} & queue(hpc).keys():
        await completes(hpc, earlier)
    await hpc.settles()
    job = await until(lambda: sbatch(hpc, "--hold", SCRATCH, "true"))
    hpc.shell(f"cp {state}/burst_buffer_lua_state /run/slurmctld/earlier", on=SLURMCTLD)
    operator.kubectl("scale", "deployment/moorage-operator", "--replicas=0")
    await until(lambda: equal(operator.get("pods", "-l", "app.kubernetes.io/name=moorage-operator"), []))
    hpc.shell(f"scontrol release {job}", user="researcher")
    save = f"scontrol update JobId={job} Comment=saved"  # a stage-in alone does not make slurmctld save its jobs
    await until(lambda: hpc.shell(f"{save}; grep -c staging-in {state}/job_state", on=SLURMCTLD))

    forget = f"rm {state}/hash.*/job.{job}/script.dw-owner; cp /run/slurmctld/earlier {state}/burst_buffer_lua_state"
    hpc.shell(f"pkill -STOP ^slurmctld; {forget}; pkill -KILL ^slurmctld", on=SLURMCTLD, check=False)
    operator.kubectl("scale", "deployment/moorage-operator", "--replicas=1")
    await until(lambda: "is UP" in hpc.shell("timeout 2 scontrol ping", check=False))
    assert f"JobID={job} " not in hpc.shell("scontrol show burst")
    assert "BurstBufferState=staging-in" in hpc.shell(f"scontrol show job {job}")

    await completes(hpc, job)
