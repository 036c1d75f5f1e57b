"""Fills a Servers, for those who leave the placing to Moorage, and makes an NnfStorage from a filled one."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from moorage.kube.cache.store import by_namespace
from moorage.kube.model import Key, Resource
from moorage.kube.runtime import Context
from moorage.storage.api import NnfStorage, NnfStorageProfile, Servers, State, Storage, Workflow, names
from moorage.storage.api.allocation import NnfStorageSpec, StorageExtensions
from moorage.storage.api.common import FileSystemType, Severity
from moorage.storage.api.errors import StorageError
from moorage.storage.api.placement import NeededSet, PlacedSet
from moorage.storage.api.reasons import Reason
from moorage.storage.api.system import Health
from moorage.storage.build import storage as build
from moorage.storage.control import children, lustre, nodes, profiles
from moorage.storage.plan import needs, pool_usage


def _by_storage_node(servers: Servers) -> Iterable[str]:
    return servers.storage_nodes


def _uses_pools(ctx: Context, servers: Servers) -> bool:
    """Whether its Lustre sets, if it has any, come out of the pools."""
    profile = ctx.get(NnfStorageProfile, servers.key)
    try:
        return profile is None or not lustre.shared_directory(ctx, profile.data.lustre_storage)
    except StorageError:
        return False


def _cost(ctx: Context, servers: Servers, sets: Sequence[PlacedSet]) -> Counter[str]:
    is_lustre = any(not pool_usage.is_local(placed.label) for placed in sets)
    return pool_usage.cost(sets, lustre_is_real=is_lustre and _uses_pools(ctx, servers))


async def fill(ctx: Context, wanted: Sequence[tuple[Servers, Sequence[NeededSet]]], computes: Sequence[str]) -> None:
    """Place all of one job's storage or none, so that two jobs never hold half of what each needs."""
    empty = [(servers, sets) for servers, sets in wanted if not servers.spec.allocation_sets]
    if not empty:
        return
    linked = nodes.links(ctx, computes)
    local = any(pool_usage.is_local(need.label) for _, sets in empty for need in sets)
    if local and not computes:
        raise StorageError.waiting(
            Reason.WAITING_FOR_COMPUTES, "waiting for the job's nodes to be listed in its Computes"
        )
    if local and (without := next((compute for compute in computes if linked[compute] is None), None)):
        raise StorageError.wlm(f"compute {without} has no pool: annotate the node with {names.POOL}")
    own = [node for compute in computes if (node := linked[compute])]
    known = {each.name: each for each in ctx.find(Storage, by_namespace, names.SYSTEM.namespace)}
    plans = [
        (servers, [pool_usage.place(need, own, _candidates(ctx, servers, need, known)) for need in sets])
        for servers, sets in empty
    ]
    asked: Counter[str] = sum((_cost(ctx, servers, sets) for servers, sets in plans), Counter())
    for node in asked:
        if (state := known[node].status).status is not Health.READY:
            message = f"storage node {node} is {state.status}: {state.message}"
            raise nodes.waiting_for(node, node, Severity.MAJOR, message)
    # Our own writes show in the cache at once, so a lock is enough to promise no byte twice.
    async with ctx.lock("pools"):
        capacity = {node: known[node].status.capacity for node in asked}
        pool_usage.check_space(asked, capacity, {node: _taken(ctx, node) for node in asked})
        for servers, sets in plans:
            await children.set_list(ctx, servers, "allocationSets", sets)


def _taken(ctx: Context, node: str) -> int:
    promised = (each for each in ctx.find(Servers, _by_storage_node, node) if _is_promised(ctx, each))
    agent = nodes.agent(ctx, node)
    placed = sum(_cost(ctx, each, each.spec.allocation_sets)[node] for each in promised)
    # The agent knows also of what no Servers accounts for.
    return max(placed, agent.status.capacity_allocated if agent else 0)


def _is_promised(ctx: Context, servers: Servers) -> bool:
    """A job that was cancelled before its storage was made leaves a Servers with no status."""
    workflow = ctx.get(Workflow, Key(servers.namespace, servers.metadata.labels.get(f"{names.WORKFLOW}.name", "")))
    is_over = workflow is not None and workflow.spec.desired_state is State.TEARDOWN
    return not (pool_usage.is_released(servers) or (is_over and ctx.get(NnfStorage, servers.key) is None))


def _candidates(ctx: Context, servers: Servers, need: NeededSet, known: Mapping[str, Storage]) -> list[str]:
    labels = {tuple(label.split("=", 1)) for label in need.constraints.labels}
    fitting = [name for name, each in known.items() if labels <= set(each.metadata.labels.items())]
    if pool_usage.is_local(need.label):
        return fitting
    ready = [name for name in fitting if known[name].status.status is Health.READY]
    if not _uses_pools(ctx, servers):  # a shared directory needs an agent, and no pool
        return ready or [name for name in fitting if known[name].status.status is Health.FAILED]
    if any(rule.key for rule in need.constraints.colocation):
        return [name for name in ready if not _has_mgt(ctx, name)]
    return ready


def _has_mgt(ctx: Context, node: str) -> bool:
    return any(
        "mgt" in placed.label and any(share.name == node for share in placed.storage) and _uses_pools(ctx, servers)
        for servers in ctx.find(Servers, _by_storage_node, node)
        if not pool_usage.is_released(servers)
        for placed in servers.spec.allocation_sets
    )


async def allocate(
    ctx: Context,
    owner: Resource,
    servers: Servers,
    needed: Sequence[NeededSet],
    type: FileSystemType,
    user: tuple[int, int],
    labels: Mapping[str, str | None],
) -> NnfStorage:
    """The NnfStorage of the same name as `servers`. Once it exists, edits of the Servers do not move it."""
    key = servers.key
    spec = None if ctx.get(NnfStorage, key) else _storage_spec(ctx, servers, needed, type, *user)
    return await children.ensure(ctx, NnfStorage, owner, key, spec, labels={**labels, **profiles.labels(key)})


def _storage_spec(
    ctx: Context, servers: Servers, needed: Sequence[NeededSet], type: FileSystemType, uid: int, gid: int
) -> NnfStorageSpec:
    placed, profile = servers.spec.allocation_sets, profiles.pinned(ctx, NnfStorageProfile, servers.key).data
    needs.check(placed, needed)
    for node in _by_storage_node(servers):
        if nodes.storage(ctx, node) is None:
            raise StorageError.wlm(f"Servers names the storage node {node}, and there is no such Storage")
    if type != "lustre":
        return build.storage(placed, type, uid, gid, shared=profile.of_volume(type).commandlines.shared_vg)
    spec = build.storage(placed, type, uid, gid)
    if directory := lustre.shared_directory(ctx, profile.lustre_storage):
        return replace(spec, moorage=StorageExtensions(shared_directory=f"{directory}/{servers.metadata.uid}"))
    return build.as_lustre(spec, *lustre.external_mgs(ctx, profile.lustre_storage.external_mgs))
