"""Solvers, and the steps that they take, against a real seller."""

import asyncio
import json

import pytest

from moorage.capacity.api import Hold
from moorage.federation.api import (
    Allocation,
    Contract,
    Discovery,
    PeeringCandidate,
    Reservation,
    Solver,
    Transaction,
    names,
)
from moorage.federation.plan.config import identity_in
from moorage.kube.errors import Refused
from moorage.kube.model import Key
from moorage.kube.model.builtin import ConfigMap, Namespace, Node
from tests.support import documents, kubelets
from tests.support.asking import blames
from tests.support.market import selector, words
from tests.support.yard import soon

FIND = {"findCandidate": True}
LONG_AGO = "2020-01-01T00:00:00Z"


async def agree_that_it_is_over(buyer, seller, node="a"):
    await seller.has_sold_nothing()
    await buyer.has_sold_nothing()
    await buyer.has_no(Transaction)
    await seller.flavour(node, cpu=8, memory="32Gi", pods=110)
    await seller.lists(
        Namespace, lambda found: not [n for n in found if n.name.startswith("tenant-") and not n.deleting]
    )


def reservation(candidate, identity, **spec):
    parties = {"buyer": identity.to_manifest(), "seller": candidate.spec.flavour.spec.owner.to_manifest()}
    partition = {"architecture": "amd64", "cpu": "1", "memory": "1Gi", "pods": "50"}
    body = {"solverID": "none", "peeringCandidate": {"name": candidate.name}, "partition": partition, **parties}
    return Reservation.manifest("r", spec={**body, "reserve": True, **spec})


async def identity_of(side):
    return identity_in(await side.get(ConfigMap, names.IDENTITY))


async def found(buyer):
    await buyer.solve("look", stages=FIND)
    await buyer.ends("look", "Solved", "No need to reserve and buy the resources")
    return (await buyer.client.list(PeeringCandidate))[0]


async def test_upstreams_sample_is_solved_and_active_on_both_sides_and_can_buy_from_a_node_twice(buyer, seller):
    await seller.add_node("a")
    (sample,) = documents.read(documents.upstream("federation/samples/solver.yaml"))

    await buyer.create(Solver, sample)

    status = (await buyer.ends("solver-sample", "Solved", "Solver has enstablished a peering")).status
    phases = status.find_candidate, status.reserve_and_buy, status.peering, status.discovery_phase
    assert {*phases, status.reservation_phase} == {"Solved"}
    assert (status.consume_phase, status.credentials.token, bool(status.solver_phase.start_time)) == (
        "Active",
        "",
        True,
    )
    ours = await buyer.get(Allocation, status.allocation.name)
    theirs = await seller.has(Allocation, ours.name, lambda each: each.status.status == "Active")
    assert (ours.spec.type, ours.spec.destination, ours.spec.intent_id) == ("VirtualNode", "Local", "solver-sample")
    assert (theirs.spec.type, theirs.spec.destination, theirs.spec.node_name) == ("Node", "Remote", "a")
    assert ours.status.message == "Outgoing peering ready, Allocation is Active"
    contracts = [await side.has(Contract, status.contract.name, lambda each: each.ready) for side in (buyer, seller)]
    assert contracts[0].spec.partition == contracts[1].spec.partition
    await seller.flavour("a", cpu=7, memory="31Gi", pods=60)

    await buyer.create(Solver, {**sample, "metadata": {"name": "again"}})
    await buyer.ends("again")
    await seller.flavour("a", cpu=6, memory="30Gi", pods=10)
    await buyer.has_no(Transaction)


async def test_the_cheapest_is_tried_first_and_the_next_when_that_cannot_be_had(home, seller):
    for node, price in (("a", "3"), ("b", "1"), ("c", "2")):
        await seller.add_node(node)
        await seller.client.patch(Node, Key("", node), {"metadata": {"annotations": {names.PRICE: price}}})
    await seller.lists(type(await seller.flavour("a")), lambda found: all(each.spec.price.amount for each in found))
    await home.solve("s", stages=FIND)
    await home.ends("s")
    await seller.client.patch(Node, Key("", "b"), {"spec": {"unschedulable": True}})
    cheapest = await seller.flavour("b", available=False)

    await home.patch(Solver, "s", {"spec": {"reserveAndBuy": True}})

    status = (await home.ends("s", "Solved", "No need to enstablish a peering")).status
    assert status.moorage.tried == [f"peeringcandidate-{cheapest.name}"]
    assert (await home.get(Contract, status.contract.name)).spec.flavour.spec.price.amount == "2"
    await home.patch(Solver, "s", {"spec": {"enstablishPeering": True}})
    await home.ends("s", "Solved", "Solver has enstablished a peering")
    await home.solve("mean", maxPrice={"amount": "24", "period": "daily"})
    assert "the cheapest match costs 2 hourly" in words(await home.ends("mean", "Failed"))
    await blames(home.client, "solver/mean", home.namespace, "Failed", words="raise spec.moorage.maxPrice")


async def test_several_nodes_are_bought_together_or_not_at_all(buyer, seller):
    for node in "abc":
        await seller.add_node(node)

    await buyer.solve("four", count=4)
    await buyer.buy("three", selector(cpu=6), count=3)

    await buyer.ends("four", "Failed", "Solver has not found any candidate")
    await blames(buyer.client, "solver/four", None, "NoRoom", "Discovery/", words="ask for less")
    for node in "abc":
        await seller.flavour(node, cpu=2, memory="8Gi")
    await buyer.buy("packed", selector(cpu=1, memory="1Gi", pods=1), count=6, shareNodes=True)
    await seller.flavour("c", available=False, cpu=0)


@pytest.mark.parametrize(
    "wanted", [None, {"type": "k8s-fluidos", "architecture": "amd64", "matchSelector": {"cpu": "8000m"}}]
)
async def test_without_a_range_the_whole_flavour_is_bought(buyer, seller, wanted):
    await seller.add_node("a")
    spec = {"intentID": "", "selector": wanted, "findCandidate": True, "reserveAndBuy": True}

    await buyer.create(Solver, Solver.manifest("s", spec=spec))

    await buyer.ends("s")
    await seller.flavour("a", available=False, cpu=0, memory=0, pods=0)


async def test_known_candidates_are_used_refreshed_in_place_and_forgotten(buyer, seller):
    await seller.add_node("a")
    candidate = await found(buyer)

    await buyer.solve("idle", stages={})
    await buyer.solve("known", stages=FIND)
    await buyer.ends("idle", "Solved", "No need to find a candidate")
    await buyer.ends("known")
    await buyer.solve("blind", stages={"reserveAndBuy": True})
    await buyer.ends("blind")

    assert [each.name for each in await buyer.client.list(Discovery)] == ["discovery-look"]
    await seller.flavour("a", cpu=6)
    await buyer.create(Discovery, Discovery.manifest("d", spec={"solverID": "x", "subscribe": True}))
    again = await buyer.has(Discovery, "d", lambda each: each.ready)
    assert "spec.subscribe" in again.status.condition("Supported").message
    fresh = await buyer.get(PeeringCandidate, candidate.name)
    assert (fresh.metadata.uid, fresh.spec.flavour.spec.characteristics.cpu) == (candidate.metadata.uid, "6")
    await buyer.patch(PeeringCandidate, candidate.name, {"metadata": {"annotations": {names.SEEN: LONG_AGO}}})
    await buyer.has_no(PeeringCandidate)


async def test_the_manual_path_renews_its_hold_until_the_purchase(buyer, seller):
    await seller.add_node("a")
    candidate, identity = await found(buyer), await identity_of(buyer)

    await buyer.create(Reservation, reservation(candidate, identity))

    waiting = await buyer.has(Reservation, "r", lambda each: each.status.reserve_phase == "Solved")
    assert (waiting.status.phase.phase, waiting.status.purchase_phase) == ("Running", "Idle")
    first = await seller.get(Transaction, waiting.status.transaction_id)
    await seller.has(Transaction, first.name, lambda each: each.spec.start_time > first.spec.start_time)
    await buyer.create(Reservation, reservation(candidate, identity, solverID="other") | {"metadata": {"name": "late"}})
    late = await buyer.has(Reservation, "late", lambda each: each.status.phase.over)
    assert late.status.phase.message == "Reservation failed: PeeringCandidate not available"

    await buyer.patch(Reservation, "r", {"spec": {"purchase": True}})
    solved = await buyer.has(Reservation, "r", lambda each: each.status.phase.message == "Reservation solved")
    await buyer.delete(Reservation, "r")
    spec = {"intentID": "", "nodeName": "x", "type": "VirtualNode", "destination": "Local", "forwarding": True}
    await buyer.create(
        Allocation, Allocation.manifest("mine", spec={**spec, "contract": solved.status.contract.to_manifest()})
    )
    active = await buyer.has(Allocation, "mine", lambda each: each.status.status == "Active")
    assert "spec.forwarding" in active.status.condition("Supported").message


async def test_a_reservation_that_cannot_work_says_why_and_calls_no_stranger(buyer, seller, world):
    await seller.add_node("a")
    candidate, identity = await found(buyer), await identity_of(buyer)
    stranger = {"domain": "x", "nodeID": "stranger", "ip": f"127.0.0.1:{world.wire.gateway_port}"}
    huge = {"architecture": "amd64", "cpu": "9", "memory": "1Gi", "pods": "1"}

    for spec, message, detail in (
        ({"peeringCandidate": {"name": "none"}}, "error when getting PeeringCandidate", "fluidos/none"),
        ({"reserve": False, "purchase": True}, "TransactionID not set", "needs spec.reserve"),
        ({"seller": stranger}, "error when reserving flavour", "neither a Peer nor a configured provider"),
        ({"partition": huge}, "error when reserving flavour", "400: the flavour never has 9 cpu"),
    ):
        await buyer.create(Reservation, reservation(candidate, identity, **spec))
        failed = await buyer.has(Reservation, "r", lambda each: each.status.phase.over)
        assert (failed.status.phase.message, detail in words(failed)) == (f"Reservation failed: {message}", True)
        await buyer.delete(Reservation, "r")

    given_back = (await buyer.get(PeeringCandidate, candidate.name)).spec
    assert (given_back.available, given_back.solver_id) == (True, "")
    await buyer.create(
        Allocation,
        Allocation.manifest("a", spec={"intentID": "", "nodeName": "", "type": "VirtualNode", "destination": "Local"}),
    )
    await buyer.has(Allocation, "a", lambda each: each.status.message == "Error when getting Contract")


async def test_a_lost_purchase_reply_gives_both_sides_the_one_contract(buyer, seller, world):
    await seller.add_node("a")
    world.wire.losing = {"/api/reserveflavour": 1, "/api/purchaseflavour": 2}

    await buyer.buy()

    assert set(world.wire.losing.values()) == {0}
    ours, theirs = [[each.name for each in await side.client.list(Contract)] for side in (buyer, seller)]
    assert (ours, len(await seller.client.list(Hold))) == (theirs, 1)


async def test_a_purchase_that_is_never_answered_times_out_and_is_undone(buyer, seller, world):
    await seller.add_node("a")
    world.wire.losing = {"/api/purchaseflavour": 10**6}
    await buyer.solve("s")
    await seller.lists(Contract, bool)

    await buyer.patch(Solver, "s", {"status": {"solverPhase": {"lastChangeTime": LONG_AGO}}}, subresource="status")

    await buyer.ends("s", "Timed Out", "Solver has expired before reserving the resources")
    await agree_that_it_is_over(buyer, seller)
    world.wire.losing = {}


@pytest.mark.parametrize(
    ("who", "kind"),
    [("buyer", Solver), ("buyer", Allocation), ("buyer", Contract), ("seller", Allocation), ("seller", Contract)],
    ids=lambda each: getattr(each, "__name__", each),
)
async def test_a_deletion_on_either_side_ends_it_on_both(buyer, seller, who, kind):
    await seller.add_node("a")
    allocation = await buyer.buy()
    name = {Solver: "s", Allocation: allocation.name, Contract: allocation.contract.name}[kind]

    await (buyer if who == "buyer" else seller).delete(kind, name)

    await agree_that_it_is_over(buyer, seller)
    for side in (buyer, seller):
        await side.lists(Allocation, lambda left: all(each.status.status == "Released" for each in left))
    await buyer.lists(Solver, lambda left: all(each.status.consume_phase == "Inactive" for each in left))


async def test_expiry_ends_it_on_both_sides(buyer, seller):
    await seller.add_node("a")

    await buyer.solve("s", seconds=4)

    for side in (buyer, seller):
        await side.lists(Contract, lambda all: [each.status.phase.message for each in all] == ["Contract expired"])
    await agree_that_it_is_over(buyer, seller)


async def test_over_a_cut_link_nothing_is_known_and_a_release_waits_for_it(buyer, seller, world):
    await seller.add_node("a")
    allocation = await buyer.buy()

    with world.wire.cut():
        unknown = await buyer.has(Allocation, allocation.name, lambda each: not each.ready)
        assert (unknown.status.status, unknown.status.condition("Ready").status) == ("Active", "Unknown")
        await blames(buyer.client, f"allocation/{allocation.name}", None, "PeerUnreachable", "Contract/", "Peer/seller")
        await buyer.solve("second")
        await blames(buyer.client, "solver/second", None, "PeerUnreachable", "Discovery/", "Peer/seller")
        await buyer.delete(Solver, "second")
        await buyer.delete(Solver, "s")
        await buyer.has(Contract, allocation.contract.name, lambda each: "has yet to be told" in words(each))
        await seller.flavour("a", cpu=6)

    await agree_that_it_is_over(buyer, seller)


async def test_capacity_on_a_lost_node_is_held_again_elsewhere_and_the_buyer_is_told_meanwhile(buyer, seller):
    await seller.add_node("a")
    allocation = await buyer.buy()

    await kubelets.set_ready(seller.client, "a", False)

    await buyer.has(Allocation, allocation.name, lambda each: "a is not ready" in words(each))
    await seller.add_node("b")
    await seller.flavour("b", cpu=6)
    await buyer.has(Allocation, allocation.name, lambda each: each.ready)


@pytest.mark.parametrize("victim", ["buying", "selling"])
@pytest.mark.parametrize(
    "crashes", [pytest.param([7], id="once"), pytest.param(range(1, 32), id="always", marks=pytest.mark.campaign)]
)
async def test_a_crash_after_any_write_ends_in_one_contract_and_then_in_none(buyer, seller, world, victim, crashes):
    await seller.add_node("a")
    operator = getattr(world, victim).operator

    async def revive():
        await soon(lambda: operator.dead)
        operator.stop()
        operator.start()

    for writes in crashes:
        operator.doom(writes)
        reviving = asyncio.create_task(revive())
        await buyer.buy()
        assert [len([c for c in await side.client.list(Contract) if not c.closed]) for side in (buyer, seller)] == [
            1,
            1,
        ]
        await seller.flavour("a", cpu=6)
        await buyer.delete(Solver, "s")
        await agree_that_it_is_over(buyer, seller)
        reviving.cancel()
        assert operator.spare()
        await soon(lambda: admits(buyer))


async def admits(buyer):
    try:
        return await buyer.create(Solver, Solver.manifest("probe", spec={"intentID": ""}), dry_run=True)
    except Exception as error:
        raise AssertionError(error) from error


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ({"selector": selector(cpu="-1")}, "cpu cannot be negative"),
        ({"selector": selector(memory="lots")}, "memory must be a quantity"),
        ({"selector": selector() | {"matchSelector": {}}}, "but not both"),
        ({"selector": selector() | {"rangeSelector": {"minCpu": 4, "MaxCpu": 2}}}, "the least cpu is more than"),
        ({"moorage": {"maxPrice": {"amount": "cheap"}}}, "spec.moorage.maxPrice.amount"),
        ({"moorage": {"count": 0}}, "spec.moorage.count"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
async def test_a_solver_that_cannot_work_is_refused_by_field(buyer, spec, problem):
    with pytest.raises(Refused, match=problem):
        await buyer.create(Solver, Solver.manifest("s", spec={"intentID": "", **spec}))


async def test_no_custom_resource_holds_a_token(buyer, seller, peer):
    await seller.add_node("a")
    await buyer.buy()
    token = (await buyer.provider(peer)).token

    kinds = (Solver, Discovery, Reservation, Transaction, Contract, Allocation, type(peer))
    stored = b"".join([await side.client.request("GET", kind.api.path()) for side in (buyer, seller) for kind in kinds])

    assert json.dumps(peer.spec.seller.node_id).encode() in stored
    assert (token.encode() in stored, b"eyJ" in stored) == (False, False)
