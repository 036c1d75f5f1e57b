"""Workers that follow the queue, from zero."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from moorage.slurm.api import names
from moorage.slurm.api.reasons import DrainReason
from tests.support import documents
from tests.support.sandbox import equal, new_cluster, until

ASLEEP = {f"burst-{number}" for number in range(4)}


def autoscaled():
    objects = [each for each in documents.example("slurm.yaml") if each["kind"] != "NodeSet"]
    objects += documents.example("slurm-autoscaling.yaml")
    documents.spec_of(objects, "NodeSet")["moorage"]["autoscaling"]["idleTimeout"] = "4s"
    return objects


@pytest.fixture(scope="module")
def cluster(box):
    with new_cluster(box, autoscaled()) as cluster:
        asyncio.run(cluster.settles())
        yield cluster


async def at_zero(cluster):
    await until(lambda: equal(set(cluster.workers("burst")), set()))
    await until(lambda: equal(set(cluster.slurm_nodes()), ASLEEP))
    await until(lambda: equal(set(cluster.shell("sinfo --noheader --Node --format=%o").split()), {"224.0.0.0"}))


async def test_a_job_for_two_nodes_starts_just_two_which_go_again_when_idle(cluster):
    await at_zero(cluster)
    assert "spec.replicas is ignored" in cluster.condition("nodeset/burst", "Autoscaled")["message"]
    held = cluster.submit("--nodes=4 --hold")
    cluster.submit(f"--nodes=4 --dependency=afterok:{held}")
    cluster.submit("--nodes=4 --begin=tomorrow")

    for _ in range(2):  # first from placeholders, then from the records of workers that have been
        job, finish = await cluster.start_job("--nodes=2")
        assert set(cluster.workers("burst")) == {"burst-0", "burst-1"}
        finish()
        await cluster.job_reaches(job, "COMPLETED")
        await at_zero(cluster)
    cluster.shell("scancel --user=researcher")


@pytest.mark.campaign
async def test_a_job_that_comes_right_after_a_scale_in_needs_no_periodic_pass_of_the_scheduler(start):
    objects = autoscaled()
    documents.spec_of(objects, "Controller")["extraConf"] += (
        "SchedulerParameters=sched_interval=9999,bf_interval=9999\n"
    )
    cluster = start(objects)
    await cluster.settles()

    for _ in range(6):
        await at_zero(cluster)
        await cluster.job_reaches(cluster.submit("--nodes=2"), "COMPLETED")


@pytest.mark.campaign
async def test_a_worker_that_registered_as_its_placeholder_was_made_runs_jobs(start):
    objects = autoscaled()
    documents.spec_of(objects, "NodeSet")["moorage"]["autoscaling"] |= {"minReplicas": 1, "maxReplicas": 1}
    cluster = start(objects)
    await cluster.settles()

    # What the sidecar sends, if it has seen the record just before slurmd registered.
    update = f"scontrol update NodeName=burst-0 Reason='{DrainReason.SCALED_TO_ZERO.in_slurm}'"
    cluster.shell(f"{update} State=DRAIN; {update} State=DOWN NodeAddr=224.0.0.0")

    await cluster.job_reaches(cluster.submit("--nodes=1"), "COMPLETED")


@pytest.mark.campaign
async def test_sleeping_workers_follow_a_new_weight(cluster):
    await at_zero(cluster)

    cluster.kubectl("patch", "nodeset/burst", "--type=merge", '--patch={"spec": {"extraConf": "Weight=7"}}')

    await until(
        lambda: equal(cluster.shell("sinfo --noheader --Node --partition=burst --format=%w").split(), ["7"] * 4)
    )


@pytest.mark.campaign
async def test_a_woken_worker_that_is_deleted_under_a_job_outlasts_a_reconfiguration(cluster):
    await at_zero(cluster)
    job, finish = await cluster.start_job("--nodes=1")
    cluster.kubectl("delete", "pod", "burst-0", "--wait=false")
    await until(lambda: equal(cluster.slurm_nodes()["burst-0"][0], "draining"))

    cluster.shell("scontrol reconfigure")

    await until(lambda: cluster.kubectl("logs", "burst-0", "-c", "logfile").stdout.count("slurmd started on") == 2)
    finish()
    await cluster.job_reaches(job, "COMPLETED")
    await at_zero(cluster)


@pytest.mark.campaign
async def test_slurms_own_reservations_decide_which_workers_start_and_why_says_so(cluster):
    await at_zero(cluster)
    for name, nodes, start in (("now", "burst-[0,2]", "now"), ("later", "burst-1", "now+1hour")):
        options = f"Reservation={name} Nodes={nodes} StartTime={start} Duration=60 Users=researcher"
        cluster.shell(f"scontrol create reservation {options}")
    early, wide = cluster.submit("--reservation=later"), cluster.submit("--nodes=3 --time=10")

    _, finish_inside = await cluster.start_job("--reservation=now --exclude=burst-0 --time=10")
    _, finish_outside = await cluster.start_job("--time=120")

    assert set(cluster.workers("burst")) == {"burst-2", "burst-3"}
    await cluster.blames(f"job/{early}", "NotStarted", words="in reservation later, which starts at")
    await cluster.blames(f"job/{wide}", "Reserved", words="reservation now has burst-0, burst-2 from")
    cluster.shell(f"scancel {early} {wide}")
    finish_inside(), finish_outside()
    await until(lambda: not cluster.shell("squeue --noheader"))
    cluster.shell("scontrol delete Reservation=now; scontrol delete Reservation=later")


@pytest.mark.campaign
async def test_the_size_follows_what_jobs_ask_for_and_nodes_follow_their_limits(cluster):
    limits = {"cpu": 2, "memory": "1536Mi"}
    cluster.patch("nodeset/burst", slurmd={"resources": {"limits": limits}})
    await until(
        lambda: equal(cluster.shell("sinfo --noheader --exact --partition=burst --format='%D %c %m'"), "4 2 1440")
    )

    job, finish = await cluster.start_job("--ntasks=5")

    assert len(cluster.workers("burst")) == 3
    finish()
    await cluster.job_reaches(job, "COMPLETED")
    await at_zero(cluster)


@pytest.mark.campaign
async def test_a_borrowed_worker_takes_jobs_that_fit_or_have_no_limit_and_requeues_at_its_contracts_end(start):
    """There is no seller. The test lets the worker's pod run at home, and gives it a contract's times."""
    objects = documents.example("slurm-overflow.yaml")
    documents.spec_of(objects, "NodeSet")["moorage"]["autoscaling"]["idleTimeout"] = "10m"
    documents.spec_of(objects, "NodeSet")["moorage"]["overflow"]["maxSize"] = 1
    slurm, worker = start(objects), "burst-borrowed-0"
    await slurm.reaches("nodeset/burst", "Enabled", "Overflow")
    await slurm.settles()
    await until(lambda: "burst-overflow" in slurm.shell(f"sinfo --noheader --nodes={worker}"))

    def away(options, command="true"):
        return slurm.submit(f"--partition=burst-overflow --constraint=burst-borrowed -o /dev/null {options}", command)

    def ends_in(hours):
        retire, end = (datetime.now(UTC) + timedelta(hours=each) for each in (hours / 2, hours))
        words = f"{names.RETIRE_AT}={retire:%FT%TZ}", f"{names.CONTRACT_END}={end:%FT%TZ}"
        slurm.kubectl("annotate", "--overwrite", f"pod/{worker}", *words)

    def is_reserved():
        return f"Nodes={worker}" in slurm.shell("scontrol show reservations")

    too_long, unlimited, fitting = away("--time=180"), away("--requeue", "sleep 600"), away("--time=90")
    await until(lambda: slurm.patch(f"pod/{worker}", schedulingGates=[]) is None)
    await until(lambda: "SlurmdStartTime=2" in slurm.shell(f"scontrol show node {worker}"))
    assert slurm.slurm_nodes()[worker] == ("drained", f"slurm-operator: {DrainReason.NOT_RESERVED}")

    ends_in(2)

    await slurm.job_reaches(fitting, "COMPLETED")
    assert slurm.job_state(too_long) == "PENDING"
    slurm.shell(f"scancel {too_long}")
    await slurm.job_reaches(unlimited, "RUNNING")
    await until(is_reserved)
    assert slurm.get("nodeset/burst-borrowed")["status"]["moorage"]["contractSeconds"] == 7200

    ends_in(0)

    await until(lambda: equal(slurm.shell(f"squeue --noheader --jobs={unlimited} --Format=RestartCnt"), "1"))
    await until(lambda: not is_reserved())
    await until(lambda: equal(slurm.get(f"pod/{worker}"), None))
    slurm.shell(f"scontrol update JobId={unlimited} StartTime=now")
    await until(lambda: slurm.get(f"pod/{worker}"))
