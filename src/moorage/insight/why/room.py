"""Why the scheduler finds no node for a pod."""

import re

from moorage.capacity import pods, usage
from moorage.insight.why.inquiry import Inquiry
from moorage.insight.why.link import Cause, Link, kubectl
from moorage.kube.builtin import Node, Pod

_FIND_ROOM = "ask for less, wait for other work to end, or add nodes"


async def unschedulable(pod: Pod, inquiry: Inquiry) -> Link:
    scheduled = pod.condition("PodScheduled")
    words = re.split(r"\.? (?:no new claims|preemption:)", scheduled.message if scheduled else "")[0]
    if lacking := re.findall(r"Insufficient ([^\s,]+?)\.?(?=,|\s|$)", words):
        link = Link.about(pod, Cause.NO_ROOM, f"it requests {pods.demand(pod).only(lacking)}, and {words}")
        return link.cured_by(_FIND_ROOM).because(await _roomiest(lacking[0], inquiry))
    if "Too many pods" in words:
        return Link.about(pod, Cause.NO_ROOM, words).cured_by(_FIND_ROOM)
    link = Link.about(pod, "Unschedulable", words)
    if "persistentvolumeclaim" in words.lower():
        return link.cured_by(f"give its claim a StorageClass that serves it: {kubectl(pod.namespace, 'describe pvc')}")
    if "anti-affinity" in words:
        return link.cured_by("it must have a node without its fellows: add nodes, or ask for fewer pods")
    return link.cured_by("loosen its node selector, affinity or tolerations, or give it a node that suits them")


async def _roomiest(resource: str, inquiry: Inquiry) -> Link | None:
    """The scheduler cannot say how much is missing, or that idle nodes are full of promises."""
    nodes = {node.name: node for node in await inquiry.list(Node) if node.schedulable}
    if not (nodes and (everything := await inquiry.list(Pod))):
        return None
    best = max(usage.of(nodes.values(), everything), key=lambda each: (each.free[resource], each.held[resource]))
    if not best.allocatable[resource]:
        link = Link.about(nodes[best.node], Cause.NO_ROOM, f"neither this node nor another has any {resource} free")
        return link.cured_by(_FIND_ROOM)

    def amount(column: str) -> str:
        return str(getattr(best, column).only([resource])) if getattr(best, column)[resource] > 0 else ""

    taken = [f"{amount(column)} {column}" for column in ("used", "held", "sold") if amount(column)]
    words = f"it has the most free, {amount('free') or f'no {resource}'}" + (
        f", with {', '.join(taken)}" if taken else ""
    )
    claim = "; or claim the held room, which `moorage reserve list` shows" if amount("held") else ""
    return Link.about(nodes[best.node], Cause.NO_ROOM, words).cured_by(_FIND_ROOM + claim)
