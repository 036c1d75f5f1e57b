"""Takes a cluster's pods off failed nodes, so that the Job replaces them without counting a failure."""

from contextlib import suppress

from moorage.capacity import disruption_patch
from moorage.capacity.api import quarantine
from moorage.errors import MoorageError
from moorage.flux.api import MiniCluster, Reason, names
from moorage.flux.build import entrypoints
from moorage.flux.plan import edits, faults
from moorage.flux.plan.job_pods import JobPods, index_of
from moorage.kube.client import STRATEGIC_PATCH
from moorage.kube.errors import NotFound, NotLeader
from moorage.kube.model import Manifest
from moorage.kube.model.builtin import Node, Pod
from moorage.kube.runtime import Context

_ASK_AGAIN_SECONDS = 5
_NO_ANSWER = 113
_PING = f'timeout 5 "$@" >/dev/null 2>&1 || exit {_NO_ANSWER}'


async def follow(launched: MiniCluster, pods: JobPods, ctx: Context) -> None:
    troubled = {host.name: host for host in ctx.find(Node, quarantine.by_trouble, True)}
    for pod in faults.to_excuse(launched.spec, pods, troubled):
        await _set_status(pod, {"conditions": [{"type": names.EXCUSED, "status": "True"}]}, ctx)
    if (
        launched.spec.backoff_limit
        and (limit := faults.backoff_limit(launched.spec, pods)) > pods.job.spec.backoff_limit
    ):
        await ctx.patch(pods.job, {"spec": {"backoffLimit": limit}}, unchanged=False)
    for pod in faults.on_faulty_nodes(pods, troubled):
        found = quarantine.of(troubled[pod.spec.node_name])
        await _stop(pod, f"{pod.spec.node_name} is quarantined: {found and found.cause}", ctx)
    for pod in faults.never_to_start(pods):
        await _stop(pod, f"its start on {pod.spec.node_name} was cut short, and Kubernetes will not resume it", ctx)
    for pod in faults.on_silent_nodes(launched.spec, pods, troubled):
        if quarantine.is_out_of_service(troubled[pod.spec.node_name]) or await _is_cut_off(
            pod, launched, pods, troubled, ctx
        ):
            # No kubelet will report its end, for which the Job waits.
            await _announce(pod, f"{pod.spec.node_name} is lost", {"phase": "Failed"}, ctx)
            await ctx.delete_within(pod, 0)
        else:
            ctx.wake_in(_ASK_AGAIN_SECONDS)


async def _is_cut_off(pod: Pod, launched: MiniCluster, pods: JobPods, troubled: dict[str, Node], ctx: Context) -> bool:
    """Whether Flux has lost it too. Only a pod that is known to run can say so."""
    sound = (each for each in pods.active if each.spec.node_name not in troubled or troubled[each.spec.node_name].ready)
    if (
        witness := min((each for each in sound if pods.runner(each).state.running), key=index_of, default=None)
    ) is None:
        return False
    flux = entrypoints.flux_command(launched.spec, adopted=edits.is_adopted(pods.job))
    ping = ["/bin/bash", "-c", _PING, "ping", *flux, "ping", "--count=1", str(index_of(pod))]
    try:
        return (await ctx.execute(witness, launched.name, ping)).code == _NO_ANSWER
    except NotLeader:
        raise
    except MoorageError:
        return False


async def _stop(pod: Pod, message: str, ctx: Context) -> None:
    await _announce(pod, message, {}, ctx)
    await ctx.delete(pod)


async def _announce(pod: Pod, message: str, more: Manifest, ctx: Context) -> None:
    await _set_status(pod, disruption_patch(Reason.NODE_FAILED, message, ctx.now)["status"] | more, ctx)
    await ctx.event(Reason.NODE_FAILED, f"pod {pod.name} is stopped, since {message}", warning=True)


async def _set_status(pod: Pod, status: Manifest, ctx: Context) -> None:
    with suppress(NotFound):
        await ctx.patch(pod, {"status": status}, subresource="status", content_type=STRATEGIC_PATCH, unchanged=False)
