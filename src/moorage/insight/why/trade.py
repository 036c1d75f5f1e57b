"""Why room is not bought from a peer, or why bought room is of no use."""

from collections.abc import Iterable
from dataclasses import replace

from moorage.federation.api import Allocation, Contract, Discovery, Dispatch, Peer, Reservation, Solver
from moorage.federation.dispatch import parcel, sending
from moorage.insight.why import resources
from moorage.insight.why.inquiry import Inquiry
from moorage.insight.why.link import Cause, Link
from moorage.kube.model import Key, Resource


async def abroad(workload: Resource, inquiry: Inquiry) -> Link | None:
    """What holds up a workload that is to run at a peer."""
    own = Key(workload.namespace, parcel.name_of(workload))
    named = sending.allocation_of(workload)
    allocation = await inquiry.get(Allocation, named) if named else None
    return await inquiry.trouble_in([await inquiry.get(Dispatch, own), await inquiry.get(Solver, own), allocation])


async def explain_peer(peer: Peer, _: Inquiry) -> Link:
    link = resources.plainly(peer)
    if link.reason != "NoContact" or peer.spec.seller is None:
        return link
    remedy = (
        f"check that {peer.spec.seller.address} can be reached from the operator's pods, and that the peer's operator"
        " runs; if its certificate or our token has changed, it must invite us again"
    )
    return replace(link, reason=Cause.PEER_UNREACHABLE, remedy=remedy)


async def explain_solver(solver: Solver, inquiry: Inquiry) -> Link:
    link, status = resources.plainly(solver), solver.status
    if not link.verdict.troubled:
        return link
    stages = [
        await inquiry.get(Allocation, status.allocation.key(solver.namespace)) if status.allocation else None,
        await inquiry.get(Reservation, Key(solver.namespace, f"reservation-{solver.name}")),
        await inquiry.get(Discovery, Key(solver.namespace, f"discovery-{solver.name}")),
    ]
    remedy = "raise spec.moorage.maxPrice" if "the cap for all is" in link.message else link.remedy
    return link.cured_by(remedy).because(await inquiry.trouble_in(stages))


async def explain_discovery(discovery: Discovery, inquiry: Inquiry) -> Link:
    link, only = resources.plainly(discovery), discovery.spec.moorage.peers
    if not link.verdict.troubled:
        return link
    asked = [peer for peer in await inquiry.list(Peer) if peer.spec.seller and (not only or peer.name in only)]
    if "no seller has" in link.message:
        return replace(
            link, reason=Cause.NO_ROOM, remedy="ask for less or later, or add a seller with `moorage peer add`"
        )
    return link.because(await inquiry.trouble_in(asked))


async def explain_deal(deal: Reservation | Contract, inquiry: Inquiry) -> Link:
    link = resources.plainly(deal)
    return await _and_its_seller(link, deal.spec.seller.node_id, inquiry) if link.verdict.troubled else link


async def explain_allocation(allocation: Allocation, inquiry: Inquiry) -> Link:
    link = resources.plainly(allocation)
    if not link.verdict.troubled:
        return link
    return link.because(await inquiry.trouble_at(Contract, allocation.contract.key(allocation.namespace)))


async def explain_dispatch(dispatch: Dispatch, inquiry: Inquiry) -> Link:
    link, target = resources.plainly(dispatch), dispatch.status.target
    if not link.verdict.troubled or link.deeper:
        return link
    if dispatch.out_of_touch and target:
        return await _and_its_seller(link, target.seller, inquiry)
    return link.because(await inquiry.trouble_at(Allocation, dispatch.spec.allocation.key(dispatch.namespace)))


async def _and_its_seller(link: Link, node_id: str, inquiry: Inquiry) -> Link:
    return link.because(await inquiry.trouble_in(_selling_as(node_id, await inquiry.list(Peer))))


def _selling_as(node_id: str, peers: Iterable[Peer]) -> list[Peer]:
    return [peer for peer in peers if peer.sells_as(node_id)]
