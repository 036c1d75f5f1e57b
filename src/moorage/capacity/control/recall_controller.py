"""Evicts the pods that are in an owner's way on one node, or gangs from a faulty one. Warns claimants beforehand."""

from contextlib import suppress

from moorage.capacity import build
from moorage.capacity.api import names, quarantine
from moorage.capacity.api.reasons import Reason
from moorage.capacity.api.window import moment, seconds
from moorage.capacity.control import ledger, ledger_cache
from moorage.capacity.plan import evictable, gangs, recall
from moorage.capacity.plan.node_info import NodeInfo
from moorage.capacity.plan.recall import DISRUPTION, Eviction
from moorage.kube.cache.store import by_owner
from moorage.kube.client import STRATEGIC_PATCH
from moorage.kube.errors import Conflict, NotFound
from moorage.kube.model import rfc3339
from moorage.kube.model.builtin import Node, Pod
from moorage.kube.runtime import Context, Grant, Reconciler, together


async def reconcile(node: Node, ctx: Context) -> None:
    cache, now = ledger_cache.LedgerCache(ctx), seconds(ctx.now)
    if node.ready and quarantine.is_fatal(node) and (faulty := cache.node_info(node.name)):
        await together(_evict_from_faulty(pod, node, ctx) for pod in faulty.pods if gangs.job_of(pod))
    # One more pass after the last slot has gone takes back the warnings.
    is_watched = cache.is_in_ledger(node) or ctx.find(Pod, _by_warned_on, node.name)
    if not (is_watched and (info := cache.node_info(node.name))):
        return
    plan = recall.plan(info, now)
    for time in plan.wake_at:
        ctx.wake_at(moment(time))
    marks = [(pod, end) for each in info.slots for pod in each.unmarked(now) if (end := each.closes_at(now))]
    await together(
        [*(_evict(each, node, ctx) for each in plan.evict), _warn(info, ctx), *(_mark(*each, ctx) for each in marks)]
    )


async def _evict(eviction: Eviction, node: Node, ctx: Context) -> None:
    """All pods of a gang have the condition before any stops, or the rest would count as having failed.

    The others are deleted first, so that a crash cannot leave them without this one.
    """
    pod, backfills = eviction.pod, evictable.terms_of(eviction.pod) is not None
    job = gangs.job_of(pod) if backfills and not pod.deleting else ""
    async with ctx.lock(job or pod.metadata.uid):  # each node of a gang may be evicting all of it
        members = (each for each in ctx.find(Pod, by_owner, job) if each.namespace == pod.namespace)
        running = (each for each in members if each.spec.node_name and not (each.deleting or each.finished))
        others = [Eviction(each, eviction.grace) for each in running if each.key != pod.key]
        cause = "it runs as backfill" if backfills else "its reservation's window has ended"
        await _announce(eviction, f"{cause}, and its capacity on {node.name} is promised to another", ctx)
        await together(
            _announce(each, f"pod {pod.name} of its gang must give way on {node.name}", ctx) for each in others
        )
        await together(_delete(each, ctx) for each in others)
        await _delete(eviction, ctx)


async def _evict_from_faulty(pod: Pod, node: Node, ctx: Context) -> None:
    """Its Job replaces it, with a spare if need be."""
    if not pod.deleting:
        eviction = Eviction(pod, max(1, pod.spec.termination_grace_period_seconds), Reason.NODE_FAILED)
        await _announce(eviction, f"{node.name} is quarantined for a fatal fault", ctx)
        await _delete(eviction, ctx)


async def _announce(eviction: Eviction, why: str, ctx: Context) -> None:
    """The condition tells a Job that the pod is not at fault."""
    pod = ctx.get(Pod, eviction.pod.key)
    if pod is None or pod.metadata.uid != eviction.pod.metadata.uid:
        return
    if (told := pod.condition(DISRUPTION)) is None or told.reason not in (eviction.reason, Reason.GRACE_CUT_SHORT):
        patch = build.disruption_patch(eviction.reason, why, ctx.now)
        with suppress(NotFound, Conflict):
            await ctx.patch(pod, patch, subresource="status", content_type=STRATEGIC_PATCH, unchanged=False)
            await ctx.event(Reason.EVICTED, f"evicted, with {eviction.grace} s to stop: {why}", about=pod)


async def _delete(eviction: Eviction, ctx: Context) -> None:
    """As the scheduler preempts: no disruption budget is asked."""
    pod, grace, _ = eviction
    with suppress(NotFound, Conflict):
        await ctx.delete_within(pod, grace)
        if pod.metadata.finalizers and not grace:  # while it exists, its kubelet would reject the owner's pod
            await ctx.patch(pod, {"metadata": {"finalizers": None}}, unchanged=False)


async def _warn(node: NodeInfo, ctx: Context) -> None:
    displaced = recall.to_be_displaced(node)
    leaving = {each.pod.metadata.uid for each in node.evictable if each.overruns}
    for pod in (*node.pods, *(pod for info in node.slots for pod in info.arriving)):
        end, old = displaced.get(pod.metadata.uid), pod.metadata.annotations.get(names.EVICT_AT)
        new = rfc3339.stamp(moment(end)) if end else None
        if new == old or pod.deleting or pod.metadata.uid in leaving or evictable.terms_of(pod):
            continue
        with suppress(NotFound, Conflict):
            await ctx.patch(pod, {"metadata": {"annotations": {names.EVICT_AT: new}}}, unchanged=False)
            if new:
                message = f"it will be evicted when its window ends at {new}, since a later booking needs its place"
                await ctx.event(
                    Reason.EVICTION_DUE,
                    f"{message}, unless {node.node.name} then has room for both",
                    warning=True,
                    about=pod,
                )


async def _mark(pod: Pod, window_end: int, ctx: Context) -> None:
    with suppress(NotFound, Conflict):
        await ctx.json_patch(pod, build.mark_patch(window_end))


def _by_warned_on(pod: Pod) -> list[str]:
    is_warned = names.EVICT_AT in pod.metadata.annotations and not (pod.finished or evictable.terms_of(pod))
    return [pod.spec.node_name] if is_warned else []


RECONCILER = Reconciler(
    Node,
    reconcile,
    name="recall",
    reads=ledger_cache.KINDS,
    also=[Grant(Pod, ["patch", "delete"]), ledger.WRITE_POD_STATUS],
)
