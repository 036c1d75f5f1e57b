"""No worker goes while it has a job, whoever asks."""

import json
import subprocess

import pytest

from tests.support.sandbox import equal, until

CORDON = "nodeset.slinky.slurm.net/pod-cordon"


def evict(slurm, pod):
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    path = f"/api/v1/namespaces/{slurm.namespace}/pods/{pod}/eviction"
    return slurm.kubectl("create", "--raw", path, "-f", "-", input=json.dumps(eviction), check=False)


def uids(slurm):
    return {name: pod["metadata"]["uid"] for name, pod in slurm.workers().items()}


async def scale(slurm, replicas, reason="Ready"):
    slurm.kubectl("scale", "nodeset", "worker", f"--replicas={replicas}")
    return await slurm.reaches("nodeset/worker", reason)


async def test_scaling_out_adds_a_node_that_takes_jobs_and_scaling_in_lets_them_finish(slurm):
    await scale(slurm, 3)
    job, finish = await slurm.start_job("--nodes=3")

    waiting = await scale(slurm, 2, "Draining")

    assert waiting["message"] == "waiting for the jobs on worker-2 to end"
    await until(lambda: equal(slurm.slurm_nodes()["worker-2"], ("draining", "slurm-operator: scaled in")))
    await slurm.blames(
        "nodeset/worker", "Draining", "Pod/worker-2", words=f"(scaled in), and it is busy with job {job}"
    )
    for pod in ("worker-0", "worker-2"):  # a budget counted from `replicas` would now let one go
        assert "disruption budget" in evict(slurm, pod).stderr
    finish()
    await slurm.job_reaches(job, "COMPLETED")
    await until(lambda: equal((set(slurm.workers()), set(slurm.slurm_nodes())), ({"worker-0", "worker-1"},) * 2))


@pytest.mark.parametrize("left", [0, 1])
async def test_raising_replicas_again_cancels_the_drain(slurm, left):
    """Where both workers drain, they get each change in one request."""
    _, finish = await slurm.start_job("--nodes=2")
    before = uids(slurm)
    await scale(slurm, left, "Draining")
    await until(
        lambda: equal([*slurm.slurm_nodes().values()].count(("draining", "slurm-operator: scaled in")), 2 - left)
    )

    await scale(slurm, 2)

    finish()
    await until(lambda: equal({state for state, _ in slurm.slurm_nodes().values()}, {"idle"}))
    assert uids(slurm) == before


async def test_even_an_idle_worker_is_evicted_only_once_drained_and_a_cordon_by_hand_stays(slurm):
    assert "disruption budget" in evict(slurm, "worker-0").stderr

    slurm.kubectl("annotate", "pod", "worker-0", f"{CORDON}=true")

    await until(lambda: "nodeset.slinky.slurm.net/pod-protect" not in slurm.workers()["worker-0"]["metadata"]["labels"])
    assert slurm.slurm_nodes()["worker-0"] == ("drained", "slurm-operator: pod worker-0 is cordoned")
    assert slurm.workers()["worker-0"]["metadata"]["annotations"][CORDON] == "true"
    wide = slurm.submit("--nodes=2")
    await slurm.blames(f"job/{wide}", "Drained", "Pod/worker-0", words=f"remove the pod's annotation {CORDON}")
    slurm.shell(f"scancel {wide}")
    slurm.kubectl("annotate", "pod", "worker-0", f"{CORDON}-")
    await until(lambda: equal(slurm.slurm_nodes()["worker-0"][0], "idle"))
    assert "disruption budget" in evict(slurm, "worker-0").stderr


async def test_kubectl_drain_waits_for_the_job(slurm):
    job, finish = await slurm.start_job("--nodelist=worker-1")
    host = slurm.workers()["worker-1"]["spec"]["nodeName"]
    slurm.kubectl(
        "annotate", "node", host, "--overwrite", "nodeset.slinky.slurm.net/node-cordon-reason=new \x1b[1mfans"
    )
    options = ["--delete-emptydir-data", "--pod-selector=nodeset.slinky.slurm.net/pod-name=worker-1"]

    with subprocess.Popen([slurm.box.state.bin / "kubectl", "drain", host, *options], env=slurm.box.env) as drain:
        try:
            await until(lambda: equal(slurm.slurm_nodes()["worker-1"], ("draining", "slurm-operator: new [1mfans")))
            assert drain.poll() is None
            await slurm.blames(f"node/{host}", "Draining", "Pod/worker-", words=f"kubectl uncordon {host}")
            finish()
            assert drain.wait(120) == 0
            await until(lambda: slurm.workers().get("worker-1", {}).get("spec", {}).get("nodeName") not in (None, host))
        finally:
            drain.kill()
            slurm.kubectl("uncordon", host)

    assert slurm.job_state(job) == "COMPLETED"
    await until(lambda: equal(slurm.slurm_nodes()["worker-1"][0], "idle"))


async def test_a_deleted_worker_finishes_its_job_with_no_help_from_the_operator(slurm):
    job, finish = await slurm.start_job("--nodelist=worker-1")
    slurm.patch("restapi/slurm", replicas=0)  # cuts the operator off from Slurm
    await slurm.reaches("nodeset/worker", "NoAnswer", "SlurmReachable")
    before = uids(slurm)

    slurm.kubectl("delete", "pods", *before, "--wait=false")

    await until(lambda: uids(slurm).get("worker-0") not in (None, before["worker-0"]))
    await until(lambda: equal(slurm.slurm_nodes()["worker-1"], ("draining", "slurm-operator: its pod was deleted")))
    await slurm.blames("pod/worker-1", "Draining", words="waits for its Slurm jobs")
    finish()
    await slurm.job_reaches(job, "COMPLETED")
    await until(lambda: uids(slurm).get("worker-1") not in (None, before["worker-1"]))
    await until(lambda: equal([state for state, _ in slurm.slurm_nodes().values()], ["idle"] * 2))
    slurm.patch("restapi/slurm", replicas=1)
    await slurm.settles()


@pytest.mark.campaign
async def test_force_ends_the_wait_of_a_deleted_worker(slurm):
    job, _ = await slurm.start_job("--nodelist=worker-1")
    slurm.kubectl("delete", "pod", "worker-1", "--wait=false")
    await slurm.reaches("nodeset/worker", "Draining")

    slurm.kubectl("delete", "pod", "worker-1", "--force")

    await until(lambda: slurm.job_state(job) in ("NODE_FAIL", "CANCELLED"))
    await until(lambda: equal(slurm.slurm_nodes()["worker-1"][0], "idle"))
    await slurm.settles()


@pytest.mark.campaign
async def test_the_workers_of_a_node_that_karpenter_is_removing_drain_until_it_relents(slurm):
    host = slurm.workers()["worker-1"]["spec"]["nodeName"]
    drained = ("drained", f"slurm-operator: Karpenter is removing Kubernetes node {host}")

    slurm.kubectl("taint", "node", host, "karpenter.sh/disrupted:NoSchedule")
    try:
        await until(lambda: equal(slurm.slurm_nodes()["worker-1"], drained))
    finally:
        slurm.kubectl("taint", "node", host, "karpenter.sh/disrupted-")

    await until(lambda: equal(slurm.slurm_nodes()["worker-1"][0], "idle"))


async def test_without_slurmrestd_nothing_counts_as_drained(slurm):
    slurm.patch("restapi/slurm", replicas=0)
    await slurm.reaches("nodeset/worker", "NoAnswer", "SlurmReachable")
    before = uids(slurm)

    waiting = await scale(slurm, 1, "SlurmUnreachable")

    assert "worker-1 cannot go until Slurm confirms a drain" in waiting["message"]
    assert uids(slurm) == before
    slurm.patch("restapi/slurm", replicas=1)
    await until(lambda: equal(set(slurm.workers()), {"worker-0"}))
    await scale(slurm, 2)


async def test_a_suspended_job_holds_its_worker(slurm):
    job, finish = await slurm.start_job("--nodes=2")
    slurm.shell(f"scontrol suspend {job}")
    await slurm.job_reaches(job, "SUSPENDED")

    await scale(slurm, 1, "Draining")

    await scale(slurm, 2)
    slurm.shell(f"scontrol resume {job}")
    finish()
    await slurm.job_reaches(job, "COMPLETED")


@pytest.mark.campaign
async def test_an_administrators_drain_survives_a_cordon_an_update_and_scaling(slurm):
    theirs = ("drained", "bad DIMM")
    slurm.shell("scontrol update NodeName=worker-1 State=DRAIN Reason='bad DIMM'")
    before = uids(slurm)

    slurm.kubectl("annotate", "pod", "worker-1", f"{CORDON}=true")
    await until(lambda: "nodeset.slinky.slurm.net/pod-protect" not in slurm.workers()["worker-1"]["metadata"]["labels"])
    slurm.kubectl("annotate", "pod", "worker-1", f"{CORDON}-")
    slurm.patch("nodeset/worker", extraConf="Features=updated")
    await slurm.reaches("nodeset/worker")
    assert set(uids(slurm).values()).isdisjoint(before.values())
    assert slurm.slurm_nodes()["worker-1"] == theirs
    assert "updated" in slurm.shell("sinfo --noheader --nodes=worker-0 --format=%f")

    await scale(slurm, 0)
    await until(lambda: equal(slurm.slurm_nodes(), {"worker-1": theirs}))
    await scale(slurm, 2)
    assert slurm.slurm_nodes() == {"worker-0": ("idle", "none"), "worker-1": theirs}
    slurm.shell("scontrol update NodeName=worker-1 State=RESUME Reason=none")


@pytest.mark.campaign
async def test_a_worker_whose_record_was_deleted_registers_again(slurm):
    await until(lambda: "SlurmNodeStateIdle" in json.dumps(slurm.workers()["worker-0"]["status"]))

    slurm.shell("scontrol delete NodeName=worker-0")

    await until(lambda: equal(slurm.slurm_nodes().get("worker-0"), ("idle", "none")))


@pytest.mark.campaign
async def test_an_orphaning_deletion_leaves_the_workers_to_their_successor(slurm):
    await slurm.settles()
    starts, saved = slurm.starts(), [slurm.get(what) for what in ("controller/slurm", "nodeset/worker")]

    for what in ("nodeset/worker", "controller/slurm"):
        slurm.kubectl("delete", what, "--cascade=orphan")
    assert {state for state, _ in slurm.slurm_nodes().values()} == {"idle"}
    slurm.apply([{**each, "metadata": {"name": each["metadata"]["name"]}, "status": None} for each in saved])

    await slurm.settles()
    assert slurm.starts() == starts


async def test_deleting_everything_at_once_still_lets_the_job_finish(slurm):
    await slurm.settles()
    done = slurm.box.state.shared / f"{slurm.namespace}-done"
    job = slurm.submit(
        "--nodelist=worker-1", f"until [ -e /shared/{done.name}.go ]; do sleep 0.2; done; touch /shared/{done.name}"
    )
    await slurm.job_reaches(job, "RUNNING")

    slurm.kubectl("delete", "secret/slurm-jwt", "controller/slurm", "restapi/slurm", "nodeset/worker", "--wait=false")

    await until(lambda: equal(set(slurm.workers()), {"worker-1"}))
    done.with_suffix(".go").touch()
    await until(lambda: equal([each["kind"] for each in slurm.get("controllers,restapis,nodesets")], []))
    assert done.exists()
