"""Moves the Job to the wanted size. Pods leave only once Flux has confirmed that they have no jobs."""

from functools import partial

from moorage.errors import MoorageError
from moorage.flux.api import MiniCluster, Mode, Reason, names
from moorage.flux.build import entrypoints
from moorage.flux.plan import edits, size
from moorage.flux.plan.job_pods import JobPods, index_of
from moorage.kube.errors import NotLeader
from moorage.kube.model import CommonReason, Condition
from moorage.kube.model.builtin import Pod
from moorage.kube.runtime import Context

DRAINING, IN_BOUNDS = "Draining", "SizeInBounds"
_draining = partial(Condition.of, DRAINING, True)


async def keep_in_bounds(cluster: MiniCluster, launched: MiniCluster, ctx: Context) -> Condition | None:
    """One pass records the objection and the next writes the size back. The condition stays until the next edit."""
    recorded, generation = cluster.status.condition(IN_BOUNDS), cluster.metadata.generation
    age = generation - (recorded.observed_generation or 0) if recorded else None
    if objection := size.objection(launched.spec, cluster.spec.size):
        if age != 0:
            return Condition.of(IN_BOUNDS, False, CommonReason.INVALID_SPEC, objection)
        await ctx.patch(cluster, {"spec": {"size": size.allowed(launched.spec, cluster.spec.size)}})
        return recorded
    return recorded if age == 1 else None


async def follow(cluster: MiniCluster, launched: MiniCluster, pods: JobPods, ctx: Context) -> Condition | None:
    """The condition that this returns is also the record that ranks may be drained, so it is stored first."""
    wanted, recorded = size.allowed(launched.spec, cluster.spec.size), cluster.status.condition(DRAINING)
    leaving = [pod for pod in pods.pods if index_of(pod) >= wanted and pods.may_have_jobs(pod)]
    broker, deadline = _broker_to_ask(launched, pods), edits.deadline(launched.spec, cluster.spec)
    await _scale_job(pods, deadline, max(wanted, pods.size) if broker and leaving else wanted, ctx)
    if broker is None or not (leaving or recorded):
        return None
    if recorded is None:
        return _draining(Reason.DRAIN_REQUESTED, f"asking Flux to drain the pods from index {wanted} on")
    waited = (ctx.now - (recorded.last_transition_time or ctx.now)).total_seconds()
    ctx.wake_in(min(max(waited / 10, 1), 15))
    hosts = sorted({names.host(launched, index_of(pod)) for pod in leaving})
    try:
        busy = await _drain(launched, pods, broker, hosts, ctx)
        message = f"waiting for the jobs on {', '.join(busy[:8])} to end"
        obstacle = _draining(Reason.JOBS_RUNNING, message) if busy else None
    except NotLeader:
        raise
    except MoorageError as error:
        obstacle = _draining(Reason.FLUX_UNREACHABLE, f"no pod is removed until Flux answers: {error}")
    timeout = cluster.spec.moorage.drain_timeout_seconds
    if leaving and (obstacle is None or (timeout is not None and waited >= timeout)):
        await _scale_job(pods, deadline, wanted, ctx)
        return _draining(Reason.LEAVING, f"the pods from index {wanted} on are being removed")
    return obstacle


def _broker_to_ask(launched: MiniCluster, pods: JobPods) -> Pod | None:
    """None while there is no instance, and so no job to wait for. A lead's runner counts even if its probe has not."""
    if launched.spec.mode is Mode.MEMBER:
        return min(pods.joined, key=index_of, default=None)
    lead = pods.lead
    return lead if lead and pods.joined and pods.runner(lead).state.running else None


async def _scale_job(pods: JobPods, deadline: int, wanted: int, ctx: Context) -> None:
    job = pods.job
    if (job.spec.parallelism, job.spec.active_deadline_seconds) != (wanted, deadline):
        change = {"parallelism": wanted, "completions": wanted, "activeDeadlineSeconds": deadline}
        await ctx.patch(job, {"spec": change}, unchanged=False)


async def _drain(launched: MiniCluster, pods: JobPods, broker: Pod, leaving: list[str], ctx: Context) -> list[str]:
    """Make `leaving` the hosts that we have drained, and return those of them that are busy."""
    program = entrypoints.flux_command(launched.spec, adopted=edits.is_adopted(pods.job))

    async def flux(*arguments: str) -> str:
        finished = await ctx.execute(broker, launched.name, [*program, *arguments])
        if finished.code:
            stderr = finished.stderr.decode(errors="replace").strip()[-300:]
            raise MoorageError(f"`flux resource {arguments[1]}` failed in pod {broker.name}: {stderr}")
        return finished.stdout.decode(errors="replace")

    async def plan() -> size.DrainPlan:
        own = {names.host(launched, index) for index in range(launched.spec.ceiling)}
        try:
            return size.plan_drain(size.read_drained(await flux(*size.LISTING)), own, leaving)
        except ValueError as error:
            raise MoorageError(f"pod {broker.name} gave an unreadable list of drained hosts") from error

    todo = await plan()
    if todo.undrain:
        await flux("resource", "undrain", ",".join(todo.undrain))
    if todo.drain:
        await flux("resource", "drain", ",".join(todo.drain), size.DRAIN_REASON)
        todo = await plan()
    return todo.busy
