"""Pods that claim reserved capacity, and what becomes of it afterwards."""

from datetime import UTC, datetime, timedelta

import pytest

from moorage.capacity.api import names
from moorage.kube.errors import ApiError, Refused
from moorage.kube.model import Key
from moorage.kube.model.builtin import Event, Namespace, Node, Pod
from moorage.reservations import PART as RESERVATIONS
from tests.support import installation, kubelets, slurm
from tests.support.ledger_walk import Walk
from tests.support.yard import DEVICE, on, soon


@pytest.fixture
async def reserved(yard):
    """Reservation r has 3 of node a's devices, and a bystander the fourth."""
    await yard.reserve("r", 3, **on("a"))
    await yard.shows("r", "Active")
    await yard.start("bystander", 1, **on("a"))
    await yard.runs("bystander")
    return yard


async def finish(yard, name):
    await yard.client.patch(Pod, Key(yard.namespace, name), {"status": {"phase": "Succeeded"}}, subresource="status")


async def test_fault_8_only_the_unused_share_is_held_and_each_claimant_is_recorded(reserved):
    yard = reserved
    for name, count in (("one", 1), ("two", 2), ("three", 1)):
        await yard.start(name, count, claims="r")
        if name == "one":
            await yard.runs("one")
            await yard.settles(held={"a": 2})

    await yard.runs("two")
    await yard.waits("three", "too little of reservation r is unclaimed")
    await yard.shows(
        "r", "Active", check=lambda status: (status.moorage.claimants, status.moorage.claimed) == (2, {DEVICE: "3"})
    )
    await yard.settles(held={})
    await finish(yard, "two")
    await yard.runs("three")
    await yard.settles(held={"a": 1})
    await yard.delete("one")
    await yard.delete("three")
    await yard.settles(held={"a": 3})


@pytest.mark.parametrize("writes", range(1, 9))
async def test_a_hand_over_resumes_after_a_crash_at_any_write(reserved, operator, priority, writes):
    yard = reserved
    await yard.start("rival", 1, **on("a"), **priority["rival"])
    await yard.is_unschedulable("rival")
    operator.doom(writes)

    await yard.start("claimant", 2, claims="r", **priority["claimant"])
    await soon(lambda: operator.dead)
    operator.stop()
    operator.start()

    await yard.runs("claimant")
    await yard.settles(held={"a": 1})
    assert not (await yard.pod("rival")).spec.node_name
    assert not (await yard.pod("bystander")).deleting
    await installation.admits(yard.client, RESERVATIONS, operator.log)


async def test_capacity_that_is_taken_is_reported_lost_and_placed_again(yard):
    await yard.reserve("r", 4)
    host = (await yard.shows("r", "Active")).host
    await yard.start("claimant", 4, claims="r", annotations={kubelets.LINGERS: ""})
    await yard.runs("claimant")
    await yard.settles(held={})
    silent = {"metadata": {"annotations": {kubelets.MOOD: "silent"}}}
    await yard.client.patch(Node, Key("", host), silent)
    await yard.start("intruder", 1, nodeName=host)  # which no scheduler and no taint can stop

    await yard.delete("claimant", grace=0)

    status = await yard.shows("r", "Active", check=lambda status: status.host != host)
    assert status.moorage.loss.message == f"other pods have taken 4 {DEVICE} on {host}"
    await yard.settles(held={status.host: 4})


async def test_what_is_left_of_capacity_that_was_taken_goes_to_no_younger_reservation(yard):
    await yard.reserve("r", 3, **on("a"))
    await yard.start("claimant", 3, claims="r")
    await yard.runs("claimant")
    await yard.client.patch(Node, Key("", "a"), {"metadata": {"annotations": {kubelets.MOOD: "silent"}}})
    await yard.start("intruder", 2, nodeName="a")
    await yard.delete("claimant", grace=0)
    await yard.shows("r", "NoRoom", "other pods have taken")
    await kubelets.set_ready(yard.client, "a", True)

    await yard.reserve("younger", 2, **on("a"))

    await yard.shows("younger", "NoRoom", f"is short of {DEVICE}")
    await yard.delete("intruder", grace=0)
    await yard.shows("r", "Active")


async def test_a_claimant_that_stops_slowly_keeps_its_share_and_does_not_keep_its_node_closed(reserved):
    yard = reserved
    await yard.start("slow", 3, claims="r", annotations={kubelets.LINGERS: ""})
    await yard.runs("slow")
    await yard.settles(held={})

    await yard.delete("slow", grace=600)

    async def opens_despite_heartbeats():
        await kubelets.send_heartbeat(yard.client, "a")
        return not await yard.closed()

    await soon(yard.closed)
    await soon(opens_despite_heartbeats)
    assert (await yard.settles(held={}))["r"].status.moorage.claimants == 1
    await yard.delete("slow", grace=0)
    await yard.settles(held={"a": 3})


async def test_a_claimant_that_is_never_bound_is_deleted_and_the_hold_restored(reserved):
    yard = reserved

    await yard.start("stranded", 3, claims="r", schedulerName="none")

    await yard.is_gone("stranded")
    assert (await yard.settles(held={"a": 3}))["r"].status.moorage.loss is None

    async def told():
        return [each.message for each in await yard.client.list(Event, yard.namespace) if each.reason == "NotBound"]

    assert "no scheduler has looked at pod stranded" in (await soon(told))[0]


async def test_releasing_a_reservation_in_a_hand_over_leaves_no_taint(reserved):
    await reserved.start("stranded", 3, claims="r", schedulerName="none")
    await soon(reserved.closed)

    await reserved.release("r")

    await reserved.settles(held={})


@pytest.mark.parametrize(
    ("pod", "words"),
    [
        ({"count": 4}, "more than reservation r holds on one node"),
        ({"count": 0, "requests": {"cpu": "1"}}, f"requests none of what reservation r holds (3 {DEVICE})"),
        ({"requests": {"cpu": "1e99"}}, "it holds no cpu, and a is short of that"),
        (on("b"), "node selector, affinity or tolerations rule out a"),
        ({"schedulingGates": [{"name": "example.com/queue"}]}, "gate example.com/queue"),
        ({"claims": "other"}, "reservation other does not exist"),
    ],
)
async def test_a_pod_that_cannot_claim_stays_gated_and_says_why(reserved, pod, words):
    await reserved.start("claimant", **{"claims": "r", **pod})

    await reserved.waits("claimant", words)

    await reserved.settles(held={"a": 3})


async def test_claims_wait_for_the_start_and_outlive_the_end(yard):
    await yard.reserve("r", 2, startTime="2999-01-01T00:00:00Z")
    await yard.shows("r", "Active", "claims start at 2999")
    await yard.start("early", 1, claims="r")
    await yard.waits("early", "starts at 2999")

    start = (datetime.now(UTC) + timedelta(seconds=2)).replace(microsecond=0)
    await yard.change("r", moorage={"startTime": f"{start:%FT%TZ}"})

    assert (await yard.runs("early")).condition("PodScheduled").last_transition_time >= start
    await yard.change("r", moorage={"startTime": None, "endTime": f"{start:%FT%TZ}"})
    await yard.settles(held={})
    assert not (await yard.pod("early")).deleting


async def test_a_claim_without_the_right_is_refused_and_a_right_can_be_withdrawn(yard):
    await yard.reserve("theirs", namespaces=["other"])
    await yard.reserve("ours", startTime="2999-01-01T00:00:00Z")
    await yard.start("waiting", claims="ours")

    with pytest.raises(Refused, match=f"namespace {yard.namespace} has no right to reservation theirs"):
        await yard.start("claimant", claims="theirs", labels={names.PROJECT: "any"})
    node_set = slurm.manifest(slurm.NodeSet, namespace=yard.namespace, moorage={"reservation": "theirs"})
    with pytest.raises(Refused, match=r"spec.moorage.reservation: needs spec.slurmd.resources"):
        await yard.client.apply(node_set)
    node_set["spec"]["slurmd"] = {**slurm.IMAGE, "resources": {"limits": {"cpu": 1}}}
    with pytest.raises(Refused, match=r"spec.moorage.reservation: namespace \w+ has no right"):
        await yard.client.apply(node_set)
    await yard.waits("waiting", "starts at")
    await yard.change("ours", moorage={"namespaces": ["other"], "startTime": None})
    await yard.waits("waiting", "has no right to reservation ours")


async def test_a_pod_claims_by_flavor_within_the_project_of_its_namespace(yard):
    for name, project, flavor in (("1", "p", "large"), ("2", "p", "large"), ("3", "q", "large"), ("4", "p", "small")):
        await yard.reserve(name, 2, nova={"projectID": project, "flavorName": flavor}, namespaces=[])
    large = {"labels": {names.FLAVOR: "large", names.PROJECT: "q"}}
    with pytest.raises(Refused, match="belongs to no project"):
        await yard.start("claimant", 2, **large)
    await yard.client.patch(Namespace, Key("", yard.namespace), {"metadata": {"labels": {names.PROJECT: "p"}}})

    for name in ("x", "y"):
        await yard.start(name, 2, **large)
        await yard.runs(name)
    await yard.start("z", 2, **large)

    await yard.waits("z", "too little of the reserved flavor large is unclaimed")
    await yard.shows("2", "Active", check=lambda status: status.moorage.claimants)
    assert [each.status.moorage.claimants for each in (await yard.settles()).values()] == [1, 1, 0, 0]


async def test_claimants_that_must_be_apart_are(yard):
    await yard.reserve("r", 2, times=2)
    term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"app": "x"}}}
    apart = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}

    for name in "xyz":
        await yard.start(name, claims="r", labels={"app": "x"}, affinity=apart)

    assert (await yard.runs("x")).spec.node_name != (await yard.runs("y")).spec.node_name
    await yard.waits("z", "anti-affinity")


async def test_with_the_operator_down_holds_stay_and_other_pods_run(reserved, operator):
    yard = reserved
    operator.stop()
    try:
        await yard.start("unrelated", 4)
        await yard.start("rival", 1, **on("a"))

        await yard.runs("unrelated")
        await yard.is_unschedulable("rival")
        with pytest.raises(ApiError, match="failed calling webhook"):
            await yard.start("claimant", claims="r")
    finally:
        operator.start()
        await installation.admits(yard.client, RESERVATIONS, operator.log)


@pytest.mark.campaign
@pytest.mark.parametrize("seed", range(1, 22))
async def test_the_ledger_balances_after_any_sequence(yard, seed):
    walk = Walk(yard, seed, lambda node, alive: kubelets.set_ready(yard.client, node, alive), yard.nodes)

    await walk.run(bursts=30)

    assert sum(walk.taken.values()) > 30
