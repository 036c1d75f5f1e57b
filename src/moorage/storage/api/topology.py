"""Which Kubernetes node is which storage node or compute."""

from collections.abc import Callable, Collection

from moorage.storage.api import names
from moorage.storage.api.system import StorageNode, SystemSpec


def host_of(node: StorageNode, is_kubernetes_node: Callable[[str], bool]) -> str:
    """The Kubernetes node whose agent serves this storage: one of its name, or else the compute that it is part of."""
    computes = [link.name for link in node.computes_access]
    if is_kubernetes_node(node.name) or not computes:
        return node.name
    named_after = next((compute for compute in computes if names.storage_on(compute) == node.name), None)
    return named_after or (computes[0] if len(computes) == 1 else node.name)


def storage_of_computes(system: SystemSpec) -> dict[str, str | None]:
    """For every compute, the storage node that it reaches directly, if any."""
    linked = {link.name: node.name for node in system.storage_nodes for link in node.computes_access}
    return {**dict.fromkeys(compute.name for compute in system.external_compute_nodes), **linked}


def computes_of(system: SystemSpec, storage_nodes: Collection[str]) -> frozenset[str]:
    return frozenset(compute for compute, node in storage_of_computes(system).items() if node in storage_nodes)
