"""Finds the workers of a NodeSet, and adopts the pods that should be among them."""

from moorage.framework import adoption
from moorage.kube.model import Key, Manifest
from moorage.kube.model.builtin import Node, Pod
from moorage.kube.runtime import Context
from moorage.slurm.api import NodeSet, names
from moorage.slurm.api.names import SLURMD, slurm_name
from moorage.slurm.control.cluster import Connection
from moorage.slurm.control.planning import with_pauses
from moorage.slurm.plan.worker import Worker, slot_of


async def observe(connection: Connection, ctx: Context) -> list[Worker]:
    snapshot, found = connection.snapshot, []
    async for pod in with_pauses(ctx.children(Pod)):
        host = ctx.get(Node, Key("", pod.spec.node_name)) if pod.spec.node_name else None
        name = slurm_name(pod)
        in_slurm = (True, snapshot.nodes.get(name), snapshot.deadlines.get(name)) if snapshot else ()
        found.append(Worker(pod, host, *in_slurm))
    return found


async def adopt(node_set: NodeSet, revision: str, ctx: Context) -> None:
    """Take in matching orphans. One that Moorage did not make counts as current, so that it is not replaced."""
    key = node_set.namespace, SLURMD.name, node_set.name
    for pod in ctx.find(Pod, _unadopted_by_role, key):
        metadata: Manifest = {}
        if pod.controller is None and pod.name.startswith(f"{node_set.name}-"):
            owners = [owner.to_manifest() for owner in pod.metadata.owner_references]
            metadata["ownerReferences"] = [*owners, node_set.as_owner()]
        ours = metadata or (pod.controller and pod.controller.uid == node_set.metadata.uid)
        if ours and names.SLOT not in pod.metadata.annotations:
            metadata["annotations"] = _adoption_annotations(node_set, pod, ctx)
            metadata["labels"] = {names.REVISION_HASH: revision}
        if metadata and not pod.deleting:
            await ctx.patch(pod, {"metadata": metadata})
    if kept := len(ctx.find(Pod, _inherited_by_owner, node_set.metadata.uid)):
        note = f"Slinky made {kept} of the workers, which an edit of their fields will update"
        adoption.note_spared(ctx, note)


def has_pod(node_set: NodeSet, node: str, ctx: Context) -> bool:
    """Whether this Slurm node has one, of any set of the cluster or of none."""
    return bool(ctx.find(Pod, _by_slurm_node, (node_set.namespace, node_set.spec.controller_ref.name, node)))


def _adoption_annotations(node_set: NodeSet, pod: Pod, ctx: Context) -> dict[str, str]:
    host = ctx.get(Node, Key("", pod.spec.node_name))
    annotations = {names.SLOT: slot_of(pod), names.EARLIER_HASH: pod.metadata.labels.get(names.REVISION_HASH, "")}
    if host and host.spec.unschedulable:  # Slinky has cordoned the worker, and that must end with the node's cordon
        annotations[names.CORDONED_BY_US] = "true"
    if node_set.spec.per_node and pod.spec.host_network and pod.spec.hostname:
        annotations[names.SLURM_NODE] = pod.spec.hostname
    return annotations


def _by_slurm_node(pod: Pod) -> list[tuple[str, str, str]]:
    return [(*key, slurm_name(pod)) for key in names.by_cluster(pod)]


def _unadopted_by_role(pod: Pod) -> list[tuple[str, str, str]]:
    return [] if names.SLOT in pod.metadata.annotations and pod.controller else names.by_role(pod)


def _inherited_by_owner(pod: Pod) -> list[str]:
    return [pod.controller.uid] if names.EARLIER_HASH in pod.metadata.annotations and pod.controller else []
