"""Reads the ledger from the operator's cache, as snapshots of nodes and slots."""

import asyncio
import time
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from moorage.capacity.api import Hold, Purpose, Slot, names
from moorage.capacity.api.window import FOREVER, moment, seconds
from moorage.capacity.plan import admissions, gangs, pods, pools
from moorage.capacity.plan.admissions import Admitted
from moorage.capacity.plan.node_info import NodeInfo
from moorage.capacity.plan.pools import Claimant, SlotInfo
from moorage.kube.cache.store import by_owner
from moorage.kube.model import Key
from moorage.kube.model.builtin import Node, Pod
from moorage.kube.runtime import Context, isolation

_TIME_SLICE = 0.002
"""Seconds after which other work gets its turn, when many nodes have changed and must be read again."""
KINDS = (Hold, Pod, Node)


def is_live(hold: Hold) -> bool:
    return hold.namespace == names.HOME and not hold.deleting


def scale_up_pods(ctx: Context, hold_uid: str) -> list[Pod]:
    return ctx.find(Pod, _by_scale_up, hold_uid)


def is_served(ctx: Context, pod: Pod) -> bool:
    """Whether a waiting pod has a claim, or has been given a node to backfill."""
    return bool(ctx.find(Hold, _by_claimant, pod.metadata.uid) or is_admitted(ctx, pod))


def is_admitted(ctx: Context, pod: Pod) -> bool:
    return bool(ctx.find(Node, _by_admitted, pod.metadata.uid))


def destination(ctx: Context, pod: Pod) -> str:
    """The node that a pod has, or is being let onto. Empty while it waits for one."""
    if pod.spec.node_name:
        return pod.spec.node_name
    uid = pod.metadata.uid
    slots = (slot for hold in ctx.find(Hold, _by_claimant, uid) for slot in hold.status.slots)
    claimed = (slot.node for slot in slots if any(claim.uid == uid for claim in slot.claims))
    return next(claimed, "") or next((node.name for node in ctx.find(Node, _by_admitted, uid)), "")


def any_nominated(ctx: Context) -> bool:
    return bool(ctx.find(Pod, _by_nominated_node, True))


def after_a_pause(worked: float) -> float:
    """When a pass that has looked at every node may be followed by the next, so that they take a tenth of the time."""
    return time.monotonic() + 9 * worked


class AllNodes(NamedTuple):
    infos: list[NodeInfo]
    unreadable: dict[str, str]
    """Those whose capacity is not known, each with the cause."""
    seconds: float
    """What it took to read them."""


class LedgerCache:
    """For one pass."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._now = seconds(ctx.now)
        self._wakes_at = FOREVER
        self._infos: dict[str, NodeInfo | None] = {}
        self._named: set[str] = set()

    async def all_nodes(self) -> AllNodes:
        """Other passes run in between."""
        infos, unreadable, worked, resumed = [], {}, 0.0, time.monotonic()
        for node in self._ctx.find(Node):
            try:
                if info := self.node_info(node.name):
                    _ = info.free  # added up here, where a failure harms only this node
                    infos.append(info)
            except Exception as error:
                unreadable[node.name] = str(isolation.failure_of(node, error))
            if (spent := time.monotonic() - resumed) > _TIME_SLICE:
                await asyncio.sleep(0)
                worked, resumed = worked + spent, time.monotonic()
        return AllNodes(infos, unreadable, worked + time.monotonic() - resumed)

    def placeholder_name(self, owner: str, id: str) -> str:
        """A pass whose cache lacks the last placeholder chooses the same name again, and so makes no duplicate."""
        stem = f"{owner[:44].rstrip('.-')}-{id[-12:]}"
        unused = (name for number in count() if (name := f"{stem}-{number}") not in self._named)
        name = next(name for name in unused if not self._ctx.get(Pod, Key(names.HOME, name)))
        self._named.add(name)
        return name

    def is_in_ledger(self, node: Node) -> bool:
        """Cheaper than `node_info`, which any pod of the node changes."""
        ctx, name = self._ctx, node.name
        is_closed = names.ADMITTING in node.metadata.annotations or any(
            each.key == names.HAND_OVER for each in node.spec.taints
        )
        return is_closed or bool(
            ctx.find(Hold, _by_slot_node, name)
            or ctx.find(Pod, _by_slot, pools.shared_id(name))
            or ctx.find(Pod, _by_nominated_node, name)
        )

    def slot_info(self, hold: Hold, slot: Slot) -> SlotInfo:
        placeholders = [pod for pod in self._ctx.find(Pod, _by_slot, slot.id) if pod.is_child_of(hold)]
        claimants = [
            Claimant(pods.shrunk(claim, pod), pod)
            for claim in slot.claims
            if (pod := self._ctx.get(Pod, claim.key)) and pod.metadata.uid == claim.uid and not pod.finished
            if _still_claims(pod, slot)
        ]
        return SlotInfo(hold, slot, placeholders, claimants).at(self._now)

    def slots_on(self, node: str) -> list[SlotInfo]:
        holds = self._ctx.find(Hold, _by_slot_node, node)
        return [self.slot_info(hold, slot) for hold in holds for slot in hold.status.slots if slot.node == node]

    def node_info(self, name: str) -> NodeInfo | None:
        if name not in self._infos:
            self._infos[name] = self._node_info(name)
        return self._infos[name]

    def _node_info(self, name: str) -> NodeInfo | None:
        node = self._ctx.get(Node, Key("", name)) if name else None
        if not (node and (latest := self._ctx.memoize(_read_node_info, name))):
            return None
        if latest.info.node is not node:  # after a heartbeat, a patch of the earlier version would be refused
            latest.info = replace(latest.info, node=node)
        if self._now >= latest.info.changes_at:
            latest.info = latest.info.at(self._now)
        if latest.info.changes_at < self._wakes_at:
            self._wakes_at = latest.info.changes_at
            self._ctx.wake_at(moment(self._wakes_at))
        return latest.info


@dataclass
class _Latest:
    """What was read of a node is kept until one of its objects changes, and brought forward as time passes."""

    info: NodeInfo


def _still_claims(pod: Pod, slot: Slot) -> bool:
    if pods.is_gated(pod):
        return not pods.ungate_error(pod)  # or its node would stay tainted for it
    # Whoever lifts the gate by hand gives the claim up.
    return pods.slot_of(pod) == slot.id and pod.spec.node_name in ("", slot.node)


def _read_node_info(ctx: Context, name: str) -> _Latest | None:
    if (node := ctx.get(Node, Key("", name))) is None:
        return None
    admitted = [
        Admitted(each, pod, _gang_is_admitted(ctx, pod))
        for each in admissions.recorded(node)
        if (pod := ctx.get(Pod, each.key)) and pod.metadata.uid == each.uid
        if not (pod.spec.node_name or pod.deleting or pod.finished or ctx.find(Hold, _by_claimant, each.uid))
    ]
    info = NodeInfo(
        node,
        ctx.find(Pod, _by_occupied_node, name),
        LedgerCache(ctx).slots_on(name),
        seconds(ctx.now),
        shared=ctx.find(Pod, _by_slot, pools.shared_id(name)),
        nominated=ctx.find(Pod, _by_nominated_node, name),
        admitted=admitted,
    )
    return _Latest(info)


def _gang_is_admitted(ctx: Context, pod: Pod) -> bool:
    return not pods.is_gated(pod) or ctx.memoize(_job_is_admitted, gangs.job_of(pod))


def _job_is_admitted(ctx: Context, job: str) -> bool:
    waiting = (pod for pod in ctx.find(Pod, by_owner, job) if pods.is_gated(pod) and not pod.deleting)
    return all(is_admitted(ctx, pod) for pod in waiting)


def by_access(hold: Hold) -> Iterable[Hashable]:
    access = hold.spec.access
    if not is_live(hold):
        return ()
    if not hold.spec.lasting:
        return "gangs", ("gang", access.name)
    if hold.spec.purpose is Purpose.SALE:
        return [("sale", access.name)] if access.name else []
    by_flavor = [("flavor", access.project, access.flavor)] if access.project and access.flavor else []
    return [("name", access.name), *by_flavor, *(["spares"] if access.spares else [])]


def _by_claimant(hold: Hold) -> Iterable[str]:
    return [claim.uid for slot in hold.status.slots for claim in slot.claims] if is_live(hold) else ()


def _by_admitted(node: Node) -> Iterable[str]:
    return [each.uid for each in admissions.recorded(node)]


def _by_nominated_node(pod: Pod) -> Iterable[Hashable]:
    node = pod.metadata.annotations.get(names.NOMINATED)
    return (node, True) if node and pods.is_placeholder(pod) else ()


def _by_slot(pod: Pod) -> Iterable[str]:
    return (pods.slot_of(pod),) if pods.is_placeholder(pod) else ()


def _by_scale_up(pod: Pod) -> Iterable[str]:
    uid = pod.metadata.labels.get(names.SCALE_UP)
    return (uid,) if uid and pod.namespace == names.HOME and not pod.deleting else ()


def _by_occupied_node(pod: Pod) -> Iterable[str]:
    return (pod.spec.node_name,) if pod.spec.node_name and not pod.finished else ()


def _by_slot_node(hold: Hold) -> Iterable[str]:
    return [slot.node for slot in hold.status.slots] if is_live(hold) else ()
