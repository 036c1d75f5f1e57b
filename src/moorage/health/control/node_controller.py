"""Follows the checks of one node to their end, and keeps its record.

A result is stored, and acted on, before the pods that show it are deleted.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from moorage.capacity.api import quarantine
from moorage.health import build
from moorage.health.api import HealthCheck, NodeHealthStatus, Trigger, names
from moorage.health.control import cache, gauges
from moorage.health.control.extension import WorkerExtension
from moorage.health.plan import quarantines, records, room, triggers
from moorage.health.plan.runs import Run
from moorage.kube.errors import Refused
from moorage.kube.model import Key
from moorage.kube.model.builtin import Node, Pod
from moorage.kube.runtime import Context, Grant, Reconciler, together

_RETRY_SECONDS = 10


async def reconcile(node: Node, ctx: Context) -> None:
    checks, runs = cache.checks_of(ctx, node), cache.runs_on(ctx, node.name)
    await _record(node, checks, runs, ctx)
    if records.is_released_by_hand(node):
        await ctx.patch(node, quarantine.patch(node, None))
        return
    if (found := quarantine.of(node)) and quarantine.KEY not in node.metadata.labels:  # it was tainted by hand
        await ctx.patch(node, quarantine.patch(node, found))
        return
    await together(_advance(run, ctx) for run in runs if run.spec.subject == node.name or not _exists(run, ctx))
    if any(each.spec.when.after_failure for each in checks):
        failed_at = room.last_failure(ctx.find(Pod, _by_failed_on, node.name))
        if failed_at:
            await cache.note_failure(ctx, node, failed_at)
    await _lift_startup_taint(node, checks, ctx)


async def _record(node: Node, checks: Sequence[HealthCheck], runs: Sequence[Run], ctx: Context) -> None:
    record = cache.record_of(ctx, node)
    old = record.status if record else NodeHealthStatus()
    recorder = records.Recorder(node, old, checks, ctx.now)
    recorder.follow_quarantine()
    if not records.is_released_by_hand(node):
        for moment in recorder.follow_conditions():
            ctx.wake_at(moment)
        recorder.take_reports(record.spec.reports if record else {})
        for run in (each for each in runs if not (each.is_called_off or _is_recorded(each, node.name, ctx))):
            if finding := run.finding(ctx.now):
                recorder.take_run(run, finding)
            ctx.wake_at(run.deadline)
    if recorder.status != old:
        await cache.write_record(ctx, node, status=recorder.status.to_manifest())
        gauges.count(recorder.outcomes, ctx)


def _exists(run: Run, ctx: Context) -> bool:
    """Whether the node is still there whose pass would advance the run."""
    return ctx.get(Node, Key("", run.spec.subject)) is not None


def _is_recorded(run: Run, name: str, ctx: Context) -> bool:
    """A node that has gone, or that the check no longer applies to, records nothing."""
    node = ctx.get(Node, Key("", name))
    if node is None or not run.check.applies_to(node):
        return True
    record = cache.record_of(ctx, node)
    result = record.status.results.get(run.check.name) if record else None
    return result is not None and result.run == run.spec.id


async def _advance(run: Run, ctx: Context) -> None:
    subject = ctx.get(Node, Key("", run.spec.subject))
    recorded = [_is_recorded(run, name, ctx) for name in run.spec.nodes]
    if all(recorded) and subject and quarantines.is_undecided(subject, cache.record_of(ctx, subject)):
        return  # or a displaced worker would return to a bad node
    if subject is None or all(recorded) or run.is_called_off or _is_too_late(run, ctx):
        await together(map(ctx.delete, run.pods.values()))
    elif run.server and not any(recorded):
        ctx.wake_in(_RETRY_SECONDS)
        with suppress(Refused):  # the run then ends without a verdict
            await ctx.create(Pod, build.pod(run.check, run.spec, 1, subject, run.server), owned=False)


def _is_too_late(run: Run, ctx: Context) -> bool:
    """A worker that was to make way has got a job."""
    use = ctx.provided(WorkerExtension).use
    workers = (ctx.get(Pod, Key(*key.split("/", 1))) for key in run.spec.displaces)
    is_waiting = len(run.pods) < len(run.spec.nodes) or not all(pod.spec.node_name for pod in run.pods.values())
    return is_waiting and any(pod and not pod.deleting and use(pod) is room.Use.JOB for pod in workers)


async def _lift_startup_taint(node: Node, checks: Sequence[HealthCheck], ctx: Context) -> None:
    """Whatever the outcome: a node that has failed is quarantined by now, and a broken check holds up nothing."""
    if not (node.ready and any(taint.key == names.UNCHECKED for taint in node.spec.taints)):
        return
    if not all(each.observed for each in checks):  # one that is new or edited is not ready yet, but not broken either
        return
    record, awaited = cache.record_of(ctx, node), []
    for check in (each for each in checks if each.spec.container and each.ready):
        if any(due.trigger in (Trigger.JOIN, Trigger.SUSPICION) for due in triggers.of(check, node, record)):
            awaited.append((2 * check.spec.start_limit + check.spec.time_limit).total_seconds())
    if (awaited and not ctx.has_lasted(names.UNCHECKED, sum(awaited))) or quarantines.is_undecided(node, record):
        return
    others = [taint.to_manifest() for taint in node.spec.taints if taint.key != names.UNCHECKED]
    await ctx.patch(node, {"spec": {"taints": others}})


def _by_failed_on(pod: Pod) -> Iterable[str]:
    return (pod.spec.node_name,) if pod.status.phase == "Failed" else ()


RECONCILER = Reconciler(
    Node,
    reconcile,
    name="node-health",
    reads=cache.KINDS,
    also=[cache.WRITE_RECORD, Grant(Node, ["patch"]), Grant(Pod, ["create", "delete"])],
    extension_points=[WorkerExtension],
)
