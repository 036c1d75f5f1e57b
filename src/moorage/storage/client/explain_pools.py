"""What fills a node's pool."""

from collections import Counter

from moorage.framework.explanation import Cause, Link
from moorage.framework.inquiry import Inquiry
from moorage.kube.model import Key
from moorage.storage.api import (
    NnfNode,
    PersistentStorageInstance,
    Servers,
    Storage,
    SystemConfiguration,
    names,
    sizes,
    topology,
)
from moorage.storage.api.reasons import Reason
from moorage.storage.plan import pool_usage
from moorage.text.wording import some

ASK_FOR_LESS = (
    "ask for less capacity; or an administrator can enlarge the pool "
    f"(the node's annotations {names.POOL} and {names.POOL_SIZE})"
)


async def storage_of(node: str, inquiry: Inquiry) -> Storage | None:
    """`node` is a compute, or a storage node."""
    system = await inquiry.get(SystemConfiguration, names.SYSTEM)
    linked = topology.storage_of_computes(system.spec).get(node) if system else None
    return await inquiry.get(Storage, Key(names.SYSTEM.namespace, linked or node))


async def computes_of(persistent: Key, inquiry: Inquiry) -> frozenset[str] | None:
    """Those that can mount it, as far as the caller may know. None if it is not tied to any."""
    instance = await inquiry.get(PersistentStorageInstance, persistent)
    if instance is None or instance.spec.fs_type == "lustre":
        return None
    servers, system = await inquiry.get(Servers, persistent), await inquiry.get(SystemConfiguration, names.SYSTEM)
    return topology.computes_of(system.spec, servers.storage_nodes) if servers and system else frozenset()


async def of_compute(compute: str, need: int, inquiry: Inquiry) -> Link | None:
    if (storage := await storage_of(compute, inquiry)) is None:
        return None
    if trouble := await inquiry.trouble_in([storage]):
        return trouble
    if need > storage.status.capacity:
        words = f"its whole pool has {sizes.show(storage.status.capacity)}, and {sizes.show(need)} are needed"
        return Link.about(storage, Reason.POOL_TOO_SMALL, words).cured_by(ASK_FOR_LESS)
    agent = await inquiry.get(NnfNode, Key(names.namespace_of(storage.name), names.NODE))
    free = max(0, storage.status.capacity - agent.status.capacity_allocated) if agent else 0
    return await full(storage, need, free, inquiry)


async def full(storage: Storage, need: int, free: int, inquiry: Inquiry) -> Link:
    agent = await inquiry.get(NnfNode, Key(names.namespace_of(storage.name), names.NODE))
    held: Counter[str] = Counter()
    for servers in await inquiry.list(Servers):
        if not pool_usage.is_released(servers):
            cost = pool_usage.cost(servers.spec.allocation_sets, lustre_is_real=bool(agent and agent.status.lnet_nid))
            held[_holder(servers)] += cost[storage.name]
    holders = some(f"{holder} has {sizes.show(size)}" for holder, size in (+held).most_common())
    words = f"its pool has {sizes.show(free)} of the {sizes.show(need)} needed"
    link = Link.about(storage, Cause.POOL_FULL, f"{words}; {holders}" if holders else words)
    return link.cured_by(f"wait for that storage to be freed, or {ASK_FOR_LESS}")


def _holder(servers: Servers) -> str:
    labels = servers.metadata.labels
    if labels.get(f"{names.OWNER}.kind") == "PersistentStorageInstance":
        return f"persistent storage {servers.namespace}/{labels[f'{names.OWNER}.name']}"
    workflow = labels.get(f"{names.WORKFLOW}.name")
    return f"Workflow {servers.namespace}/{workflow}" if workflow else f"Servers {servers.key}"
