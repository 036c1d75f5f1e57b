"""The real FLUIDOS v0.0.5 buys from us and sells to us. The tests play Liqo."""

import asyncio
from types import SimpleNamespace

import aiohttp
import pytest
import yaml
from msgspec.structs import replace

from moorage.federation.api import Allocation, Contract, Flavour, PeeringCandidate, Reservation, Solver, names
from moorage.federation.build import liqo
from moorage.federation.build.liqo import ForeignCluster
from moorage.kube.model import Key
from moorage.kube.model.builtin import ConfigMap, Secret
from tests.support import fluidos
from tests.support.market import Side, selector, words
from tests.support.scheduled import scheduled_cluster
from tests.support.waiting import eventually

FIND, BUY = {"findCandidate": True}, {"findCandidate": True, "reserveAndBuy": True}
PEERED = [
    {"type": type, "status": "Established"}
    for type in ("AuthenticationStatus", "NetworkStatus", "OutgoingPeering", "IncomingPeering")
]


@pytest.fixture(scope="module")
def clusters(tmp_path_factory):
    async def open_up(server, theirs):
        async with server.connect() as client:
            await fluidos.imitate_liqo(client, "near")
            side = Side(client)
            await side.configure(open=True, liqoAuthURL="https://near.example")
            await side.add_node("a", pods="250")
            await side.create(ConfigMap, ConfigMap.manifest(names.PROVIDERS, data={"local": theirs.address}))

        async def has_seen_liqo():
            async with aiohttp.request("GET", f"http://{theirs.address}/api/listflavours") as reply:
                return reply.status != 503

        await eventually(lambda: "Starting HTTP" in (theirs.directory / "rear-controller.log").read_text(), timeout=60)
        await eventually(has_seen_liqo, timeout=60, interval=0.5)

    fluidos.programs()
    with (
        scheduled_cluster(tmp_path_factory.mktemp("moorage"), "reservations,federation") as (server, operator),
        fluidos.running(tmp_path_factory.mktemp("fluidos"), operator.options["ports"][3]) as theirs,
    ):
        asyncio.run(open_up(server, theirs))
        yield SimpleNamespace(ours=server, theirs=theirs.server)
        assert "Traceback" not in operator.log.read_text()


@pytest.fixture
async def we(clusters):
    async with clusters.ours.connect() as client:
        yield Side(client)


@pytest.fixture
async def they(clusters):
    async with clusters.theirs.connect() as client:
        yield Side(client)


def sample():
    """Their own, which asks for 1 CPU, 1 GiB and 50 pods, and for all three stages."""
    return yaml.safe_load((fluidos.programs()[0].source / "deployments/node/samples/solver.yaml").read_bytes())["spec"]


async def ended(side, name):
    async def is_over():
        solver = await side.get(Solver, name)
        assert solver.status.solver_phase.over, solver.status
        return solver

    return await eventually(is_over, timeout=30)


async def solved(side, name, **spec):
    await side.create(Solver, Solver.manifest(name, spec={"intentID": "test", **spec}))
    solver = await ended(side, name)
    assert solver.status.solver_phase.phase == "Solved", solver.status
    return solver


async def play_liqo(buyer, seller, buyers_name, sellers_name):
    """Checks what the buyer has asked of Liqo, and reports the peering on both sides."""
    asking, asked = Side(buyer.client, ""), Side(seller.client, "")
    await eventually(lambda: asking.get(ForeignCluster, sellers_name))
    spec = (await asking.whole(ForeignCluster, sellers_name))["spec"]
    token = await buyer.client.get(Secret, Key(liqo.NAMESPACE, f"remote-token-{sellers_name}-id"))
    assert token.data == {"token": f"{sellers_name}-token".encode()}
    assert {key: value for key, value in spec.items() if value} == {
        "clusterIdentity": {"clusterID": f"{sellers_name}-id", "clusterName": sellers_name},
        "foreignAuthUrl": f"https://{sellers_name}.example",
        "peeringType": "OutOfBand",
        "outgoingPeeringEnabled": "Yes",
        "incomingPeeringEnabled": "Auto",
        "insecureSkipTLSVerify": True,
    }
    labels = {"labels": {"discovery.liqo.io/cluster-id": f"{buyers_name}-id"}}
    incoming = ForeignCluster.manifest(
        buyers_name, labels, spec={"clusterIdentity": {"clusterID": f"{buyers_name}-id"}}
    )
    await seller.client.apply(incoming)
    for side, name in ((asking, sellers_name), (asked, buyers_name)):
        await side.patch(ForeignCluster, name, {"status": {"peeringConditions": PEERED}})


async def forget_liqo(*sides):
    for side in sides:
        for foreign in await side.client.list(ForeignCluster):
            await side.client.delete(foreign.api, foreign.key)


async def test_their_sample_buys_from_us_and_peers(we, they):
    await they.create(Solver, Solver.manifest("sample", spec=sample()))

    await play_liqo(they, we, "far", "near")

    status = (await ended(they, "sample")).status
    assert status.solver_phase.message == "Solver has enstablished a peering"
    theirs, ours = [(await side.get(Contract, status.contract.name)).spec for side in (they, we)]
    assert (theirs.partition, theirs.expiration_time) == (ours.partition, ours.expiration_time)
    assert (ours.buyer.node_id, ours.buyer_cluster_id) == ("far", "far-id")
    await we.has(Allocation, names.allocation(status.contract.name), lambda each: each.status.status == "Active")
    await we.flavour("a", cpu=7, memory="31Gi", pods=200)
    await we.delete(Contract, status.contract.name)
    await we.has_sold_nothing()
    await forget_liqo(we, they)
    # A peering wakes only one of their Allocations for a cluster, so this one would at times keep the next waiting.
    await they.delete(Solver, "sample")
    for bought in await they.client.list(Allocation):
        await they.delete(Allocation, bought.name)


async def test_they_buy_twice_from_the_same_node(we, they):
    """They name a candidate and an Allocation after the flavour, and cannot replace either."""
    bought = [await solved(they, name, selector=selector(cpu=2, pods=10), **BUY) for name in ("first", "second")]

    contracts = [await they.get(Contract, each.status.contract.name) for each in bought]
    assert len({each.spec.flavour.name for each in contracts}) == 2
    await we.flavour("a", cpu=4, pods=230)


async def test_they_are_told_when_we_have_too_little(we, they):
    await they.create(Solver, Solver.manifest("huge", spec={"intentID": "test", "selector": selector(cpu=99), **BUY}))

    assert (await ended(they, "huge")).status.solver_phase.message == "Solver has not found any candidate"


async def test_we_find_their_flavours_with_each_kind_of_selector_and_with_none(we, they):
    """Their own listing shows only what is sold out, and their `matchSelector` compares what was not given."""
    small = next(each for each in await they.client.list(Flavour) if each.node == "small")
    exact = {"type": "k8s-fluidos", "architecture": "amd64", "matchSelector": {"cpu": small.spec.characteristics.cpu}}
    found = {}

    for name, wanted in (("range", selector(cpu=5)), ("exact", exact), ("any", None)):
        await we.create(Solver, Solver.manifest(name, spec={"intentID": "test", "selector": wanted, **FIND}))
        await ended(we, name)
        candidates = await we.client.list(PeeringCandidate)
        found[name] = [each.spec.flavour.spec.optional_fields.worker_id for each in candidates]
        for each in candidates:
            await we.delete(PeeringCandidate, each.name)

    assert found == {"range": ["big"], "exact": ["small"], "any": ["big"]}


async def test_their_sample_buys_from_them_and_peers(we, they):
    await we.create(Solver, Solver.manifest("sample", spec=sample()))

    await play_liqo(we, they, "near", "far")

    name = (await we.ends("sample", message="Solver has enstablished a peering")).status.contract.name
    theirs, ours = [(await side.get(Contract, name)).spec for side in (they, we)]
    sent = replace(theirs.partition, architecture="")  # their gateway leaves that out
    assert (sent, theirs.expiration_time) == (ours.partition, ours.expiration_time)
    assert (theirs.buyer_cluster_id, ours.seller_credentials.token) == ("near-id", "")
    await they.lists(Allocation, lambda found: [a.status.status for a in found if not a.bought] == ["Active"])

    await we.delete(Solver, "sample")

    await Side(we.client, "").has(ForeignCluster, "far", lambda each: each.spec.outgoing_peering_enabled == "No")
    await we.lists(Contract, lambda found: name not in [each.name for each in found])
    assert await they.get(Contract, name)
    await forget_liqo(we, they)


async def test_a_flavour_that_they_have_sold_fails_at_once_and_its_remainder_is_bought(we, they):
    """They reserve a flavour that is sold, and then answer every purchase of it with a 500."""
    before = await solved(we, "before", selector=selector(cpu=5), **BUY)
    sold = (await we.get(Contract, before.status.contract.name)).spec.flavour.name
    await they.has(Flavour, sold, lambda each: not each.spec.optional_fields.availability)

    again = (await we.whole(Reservation, "reservation-before"))["spec"]
    await we.create(Reservation, Reservation.manifest("stale", spec=again))

    async def has_failed():
        stale = await we.get(Reservation, "stale")
        assert stale.status.phase.phase == "Failed", stale.status
        return stale

    assert "already exists" in words(await eventually(has_failed))
    await they.lists(Flavour, lambda found: sum(each.spec.optional_fields.availability for each in found) == 2)
    await solved(we, "after", selector=selector(cpu=5), **BUY)
