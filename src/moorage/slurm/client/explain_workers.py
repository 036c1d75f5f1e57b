"""Why a Slurm worker whose pod runs takes no jobs."""

from collections.abc import Iterable

from moorage.capacity.api import quarantine
from moorage.errors import MoorageError
from moorage.framework.explanation import Cause, Link
from moorage.framework.inquiry import Inquiry
from moorage.framework.summary import Verdict
from moorage.kube.model import Key
from moorage.kube.model.builtin import Node, Pod
from moorage.slurm.api import Controller, names
from moorage.slurm.api.names import slurm_name
from moorage.slurm.api.reasons import DRAIN_PREFIX, Reason
from moorage.slurm.client.queue import Entry, Queue
from moorage.slurm.plan.worker import out_of_service
from moorage.text import hostlist
from moorage.text.wording import some


def listed(jobs: Iterable[Entry]) -> str:
    return some(f"job {each.id} of {each.user} ({each.time} of {each.limit})" for each in jobs)


async def queue_of(controller: Controller | None, inquiry: Inquiry) -> list[Entry]:
    try:
        return await (await Queue.open(inquiry.client, controller)).entries() if controller else []
    except MoorageError as error:
        inquiry.notes.append(f"Slurm's queue was not read: {error}")
        return []


async def explain_pod(pod: Pod, link: Link, inquiry: Inquiry) -> Link:
    is_terminating = pod.deleting and not (pod.finished or link.deeper)
    if is_terminating and names.WAITS_FOR_JOBS in pod.metadata.annotations:
        remedy = f"wait, or end the jobs that `squeue --nodelist={pod.spec.hostname}` lists"
        return Link.about(pod, Cause.DRAINING, "it is being deleted, and waits for its Slurm jobs").cured_by(remedy)
    if link.verdict is not Verdict.FINE or (drained := await _drain(pod, inquiry)) is None:
        return link
    host = await inquiry.get(Node, Key("", pod.spec.node_name)) if pod.spec.node_name else None
    return drained.because(await inquiry.trouble_in([host])) if quarantine.of(host) else drained


async def explain_node(node: Node, link: Link, inquiry: Inquiry) -> Link:
    """Why `kubectl drain` does not end."""
    if not (node.ready and node.spec.unschedulable):
        return link
    protected = await inquiry.list(Pod, labels={names.POD_PROTECT: "true"}, fields={"spec.nodeName": node.name})
    return link.because(await inquiry.trouble_in(protected))


async def _drain(pod: Pod, inquiry: Inquiry) -> Link | None:
    if (reason := out_of_service(pod)) is None:
        return None
    name, key = slurm_name(pod), Key(pod.namespace, pod.metadata.labels.get(names.CLUSTER, ""))
    queue = await queue_of(await inquiry.get(Controller, key), inquiry)
    running = [entry for entry in queue if name in hostlist.expand(entry.nodes)]
    undo = await _undo(pod, reason, inquiry)
    words = f"Slurm gives {name} no new jobs ({reason.removeprefix(DRAIN_PREFIX)})"
    if not (running or names.POD_DEADLINE in pod.metadata.annotations):
        return Link.about(pod, Reason.DRAINED, words).cured_by("wait for the pod to go" if pod.deleting else undo)
    cancel = f"`scancel {' '.join(each.id for each in running[:10])}`" if running else "scancel"
    way_back = "a deletion cannot be called off" if pod.deleting else f"to call the drain off, {undo}"
    remedy = f"wait, or end that work with {cancel}; {way_back}"
    words += f", and it is busy with {listed(running) or 'its jobs'}"
    return Link.about(pod, Cause.DRAINING, words).cured_by(remedy)


async def _undo(pod: Pod, reason: str, inquiry: Inquiry) -> str:
    """A drain can have several causes at once."""
    annotations, steps = pod.metadata.annotations, []
    host = await inquiry.get(Node, Key("", pod.spec.node_name))
    if names.POD_CORDON in annotations and names.CORDONED_BY_US not in annotations:
        steps.append(f"remove the pod's annotation {names.POD_CORDON}")
    if host and host.spec.unschedulable:
        steps.append(f"run `kubectl uncordon {host.name}`")
    if not reason.startswith(DRAIN_PREFIX):
        steps.append(f"run `scontrol update NodeName={slurm_name(pod)} State=RESUME`")
    return ", and ".join(steps) or "undo the change that began it"
