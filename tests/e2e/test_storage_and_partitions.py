"""Storage that lies on one host, in a cluster with a partition of fixed workers and one that sleeps."""

import asyncio
import secrets

import pytest

from tests.support import documents
from tests.support.agent import needs_loop_devices
from tests.support.sandbox import equal, new_cluster, sbatch, until

pytestmark = [pytest.mark.campaign, needs_loop_devices]


@pytest.fixture(scope="module")
def site(box):
    objects, burst = documents.example("slurm.yaml"), documents.example("slurm-autoscaling.yaml")
    documents.spec_of(objects, "NodeSet").update(replicas=1, partition={"enabled": True})
    documents.spec_of(burst, "NodeSet")["moorage"]["autoscaling"]["idleTimeout"] = "3s"
    with new_cluster(box, objects + burst) as cluster:
        asyncio.run(cluster.settles())
        yield cluster


def hosts(site, node_set):
    return [pod["spec"].get("nodeName") for pod in site.workers(node_set).values()]


@pytest.fixture
async def use(site):
    """The line that asks for new storage on the fixed worker's host."""
    name = f"data-{secrets.token_hex(2)}"
    made = sbatch(site, f"#DW create_persistent type=xfs capacity=64MiB name={name}", "true", options="-p worker")
    await site.job_reaches(made, "COMPLETED")
    await until(lambda: equal(hosts(site, "burst"), []))
    yield f"#DW persistentdw name={name}"
    site.shell("scancel --user=researcher")
    sbatch(site, f"#DW destroy_persistent name={name}", "true", options="-p worker")
    await until(lambda: not site.get("persistentstorageinstances"))


async def test_a_worker_wakes_at_the_storage_though_another_partition_has_one_there(site, use):
    await site.job_reaches(sbatch(site, use, "true", options="-p burst"), "COMPLETED")


async def test_a_job_that_slurm_has_held_runs_once_its_partition_has_a_worker_at_the_storage(site, use):
    (home,) = hosts(site, "worker")
    site.kubectl("cordon", home)
    try:
        site.kubectl("delete", "pod/worker-0")
        await until(lambda: set(hosts(site, "worker")) - {home, None})
        await until(lambda: equal(site.shell("sinfo --noheader -p worker --format=%T"), "idle"))
        job, held = (sbatch(site, use, "true", options="-p worker") for _ in range(2))
        await until(lambda: equal(site.shell("squeue --noheader --format=%r").split(), ["BadConstraints"] * 2))
        site.shell(f"scontrol hold {held}")
    finally:
        site.kubectl("uncordon", home)

    await site.job_reaches(job, "COMPLETED")
    assert site.shell(f"squeue --noheader --jobs={held} --format=%r") == "JobHeldAdmin"


async def test_no_worker_wakes_for_storage_that_is_out_of_reach_and_why_says_so(site, use):
    (home,) = hosts(site, "worker")
    too_wide = sbatch(site, use, "true", options="-p burst --nodes=2")
    await site.blames(f"job/{too_wide}", "Constraints", words=f"on 2 nodes, but that is only on {home}")
    site.kubectl("cordon", home)
    try:
        job = sbatch(site, use, "true", options="-p burst")
        await site.blames(f"job/{job}", "Cordoned", f"Node/{home}")
        await site.job_reaches(sbatch(site, "true", options="-p burst --nodelist=burst-3"), "COMPLETED")
        assert list(site.workers("burst")) in (["burst-3"], [])
    finally:
        site.kubectl("uncordon", home)

    await site.job_reaches(job, "COMPLETED")
