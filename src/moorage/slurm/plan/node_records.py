"""Slurm's records of a set's nodes that have no pod."""

from collections.abc import Collection, Iterator, Mapping

import msgspec

from moorage.slurm.api import NodeSet
from moorage.slurm.api.reasons import DrainReason
from moorage.slurm.build import attributes
from moorage.slurm.plan.snapshot import SlurmNode, Snapshot, gpu_types, gpus


class _Comment(msgspec.Struct, rename="camel"):
    namespace: str
    pod_name: str
    node: str = ""


def podless(node_set: NodeSet, snapshot: Snapshot, with_pods: Collection[str]) -> Iterator[tuple[str, SlurmNode]]:
    """Each such record, after its slot. A node that merely shares the set's feature is not ours."""
    for node in snapshot.by_feature.get(node_set.set_name, ()):
        if node.name not in with_pods and (slot := _slot(node_set, node)):
            yield slot, node


def obsolete(node_set: NodeSet, slot: str, node: SlurmNode, wanted: Collection[str], hosts: Collection[str]) -> bool:
    """Whether to delete a podless record, given the wanted slots and the names of the Kubernetes nodes."""
    spec, scaling = node_set.spec, node_set.spec.moorage.autoscaling
    if node.busy or (node.held_by_others and not node_set.deleting):
        return False  # an administrator's drain waits for the worker's return
    if node_set.deleting or node.refused:
        return True
    if spec.per_node:
        return spec.prune_slurm_node_records == "NodeNotFound" and slot not in hosts
    if scaling and slot.isdecimal() and int(slot) < scaling.max_replicas:
        # The sidecar then makes a right one.
        declared = attributes.declared(node_set)
        return node.lost or not describes(node, declared) or gpu_types(node.gres) != gpu_types(declared.get("Gres", ""))
    # With the host's network the next pod may get another name.
    return slot not in wanted or bool(spec.template.spec.get("hostNetwork"))


def scaled_in(node_set: NodeSet, node: SlurmNode) -> bool:
    """Whether a podless record is to become a placeholder again."""
    is_ours = _is_released(node) and "FUTURE" not in node.state
    return node_set.spec.moorage.autoscaling is not None and is_ours and not node.is_placeholder


def released(node_set: NodeSet, snapshot: Snapshot) -> set[str]:
    """The nodes whose workers were scaled in."""
    return {node.name for node in snapshot.by_feature.get(node_set.set_name, ()) if _is_released(node)}


def abandoned(node: SlurmNode) -> bool:
    """Whether a podless record still has jobs, though nothing answers for it."""
    return node.busy and "NOT_RESPONDING" in node.state and "DOWN" not in node.state


def last_host(node: SlurmNode) -> str:
    """The Kubernetes node on which a worker was last given this record. Empty if none has been."""
    comment = _comment(node)
    return comment.node if comment else ""


def _is_released(node: SlurmNode) -> bool:
    reasons = DrainReason.SCALED_IN.in_slurm, DrainReason.SCALED_TO_ZERO.in_slurm
    return node.drained and node.reason.startswith(reasons)


def _comment(node: SlurmNode) -> _Comment | None:
    try:
        return msgspec.json.decode(node.comment, type=_Comment)
    except msgspec.DecodeError:
        return None


def _slot(node_set: NodeSet, node: SlurmNode) -> str:
    if (comment := _comment(node)) is None:
        number = node.name.removeprefix(node_set.hostname_prefix)
        return number if number.isdecimal() and "DYNAMIC_NORM" in node.state else ""
    prefix = f"{node_set.name}-"
    slot = comment.pod_name.removeprefix(prefix)
    ours = comment.namespace == node_set.namespace and comment.pod_name.startswith(prefix)
    return slot if ours and (node_set.spec.per_node or slot.isdecimal()) else ""


def describes(node: SlurmNode, wanted: Mapping[str, str]) -> bool:
    """Whether a record has the size, the weight and the features that a worker with these attributes would give it."""
    return (
        wanted.get("Cpus", str(node.cpus)) == str(node.cpus)
        and wanted.get("Realmemory", str(node.real_memory)) == str(node.real_memory)
        and (not (weight := wanted.get("Weight", "")).isdecimal() or int(weight) == node.weight)
        and gpus(wanted.get("Gres", "")) == gpus(node.gres)
        and set(wanted["Features"].split(",")) <= set(node.features)
    )
