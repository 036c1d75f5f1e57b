"""Tells Slurm of the pools, lets jobs that wait for results go, and finds Workflows that have lost their job."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from moorage.bridges.slurm_storage import bad_constraints, hooks_secret, job_updates, jobs, kept_results, node_extra
from moorage.bridges.slurm_storage.jobs import EventReason
from moorage.bridges.slurm_storage.node_extra import NodeStorage
from moorage.kube.cache.store import by_namespace
from moorage.kube.errors import Waiting
from moorage.kube.model import Key, R
from moorage.kube.model.builtin import Namespace, Node, Pod, Secret
from moorage.kube.runtime import Context, Grant
from moorage.slurm import HostExtension, Job, Rejected, Slurm, SlurmNode, StorageExtension, cluster
from moorage.slurm.api import Controller
from moorage.slurm.api.names import by_cluster, slurm_name
from moorage.storage import kept
from moorage.storage.api import (
    Computes,
    DWDirectiveRule,
    NnfNode,
    PersistentStorageInstance,
    Servers,
    Storage,
    SystemConfiguration,
    Workflow,
    names,
    topology,
)
from moorage.storage.api.system import Health

_OLDER_THAN_ANY_POLL = timedelta(minutes=5)
_BETWEEN_LOOKS = timedelta(minutes=1)
"""Workflows in use change all the time. If each pass read them, each change would bring a pass of the Controller."""


class JobStorage(StorageExtension):
    reads = (
        *(Workflow, DWDirectiveRule, Namespace, Node, Computes),
        *(SystemConfiguration, Storage, NnfNode, PersistentStorageInstance, Servers),
    )
    also = (
        Grant(Secret, ["create", "patch"]),
        Grant(Controller, ["patch"]),
        Grant(Workflow, ["create", "patch", "delete"]),
        Grant(Computes, ["get", "patch"]),
    )

    async def provide_secret(self, controller: Controller, ctx: Context) -> None:
        await hooks_secret.provide(controller, ctx)

    async def update_slurm(self, controller: Controller, connection: cluster.Connection, ctx: Context) -> None:
        if (slurm := connection.slurm) and (snapshot := connection.snapshot):
            await _advertise(controller, slurm, snapshot.nodes, ctx)
            await _abandon_jobless(controller, snapshot.jobs, ctx)
            ended = {job.job_id for job in snapshot.jobs if "COMPLETED" in job.job_state}
            await job_updates.note_saved_later(controller, job_updates.saved_later(controller) & ended, ctx)
            updater = job_updates.JobUpdater(controller, slurm, ctx, ctx.execute)
            await updater.update(snapshot.jobs)
            await bad_constraints.release(snapshot, updater, ctx)


class PersistentHosts(HostExtension):
    reads = (SystemConfiguration, PersistentStorageInstance, Servers)

    def hosts(self, extras: Collection[str], controller: Controller, ctx: Context) -> Mapping[str, frozenset[str]]:
        found = {}
        for extra in extras:
            keys = (Key(controller.namespace, name) for name in node_extra.instances(extra))
            if local := [hosts for key in keys if (hosts := _computes_of(key, ctx)) is not None]:
                found[extra] = frozenset.intersection(*local)
        return found


def _computes_of(key: Key, ctx: Context) -> frozenset[str] | None:
    """Those that can mount this persistent storage. None if all can."""
    instance, system = _readable(PersistentStorageInstance, key, ctx), _readable(SystemConfiguration, names.SYSTEM, ctx)
    if instance and instance.spec.fs_type == "lustre":
        return None
    return topology.computes_of(system.spec, _storage_nodes(_readable(Servers, key, ctx))) if system else frozenset()


async def _advertise(controller: Controller, slurm: Slurm, nodes: Mapping[str, SlurmNode], ctx: Context) -> None:
    by_host = _storage_by_compute(controller, ctx)
    anywhere = node_extra.best(by_host.values())
    hosts = {slurm_name(pod): pod.spec.node_name for pod in ctx.find(Pod, by_cluster, controller.key)}
    for name, node in nodes.items():
        storage = by_host.get(hosts.get(name, "")) if hosts.get(name) or node.in_service else anywhere
        if (extra := node_extra.extra(node.extra, storage)) != node.extra:
            try:
                await slurm.update_node(name, {"extra": extra})
                ctx.poll_now(slurm)
            except Rejected as error:  # the other nodes are told regardless
                message = f"Slurm node {name} cannot be told of its storage: {error}"
                await ctx.event(EventReason.OFFER_REFUSED, message, warning=True)


def _storage_by_compute(controller: Controller, ctx: Context) -> dict[str, NodeStorage]:
    """A compute that has no pool in working order can still mount what is shared."""
    system = ctx.get(SystemConfiguration, names.SYSTEM)
    instances = ctx.find(PersistentStorageInstance, by_namespace, controller.namespace)
    everywhere = frozenset(each.name for each in instances if each.spec.fs_type == "lustre")
    homes = {each.name: _storage_nodes(_readable(Servers, each.key, ctx)) for each in instances}
    found = {}
    for compute, node in topology.storage_of_computes(system.spec).items() if system else ():
        free = _free_space(node, ctx) if node else None
        local = {name for name, nodes in homes.items() if node in nodes and free is not None}
        found[compute] = NodeStorage(free or 0, everywhere | local)
    return found


def _readable(kind: type[R], key: Key, ctx: Context) -> R | None:
    """One that cannot be read offers nothing, and its own status says why."""
    with suppress(Waiting):
        return ctx.get(kind, key)
    return None


def _storage_nodes(servers: Servers | None) -> set[str]:
    return servers.storage_nodes if servers else set()


def _free_space(node: str, ctx: Context) -> int | None:
    storage = _readable(Storage, Key(names.SYSTEM.namespace, node), ctx)
    pool = _readable(NnfNode, Key(names.namespace_of(node), names.NODE), ctx)
    if storage is None or pool is None or storage.status.status is not Health.READY:
        return None
    return max(0, pool.status.capacity - pool.status.capacity_allocated)


class _NextLook:
    at = datetime.min.replace(tzinfo=UTC)


async def _abandon_jobless(controller: Controller, known_jobs: Sequence[Job], ctx: Context) -> None:
    """A slurmctld that has lost its state never asks for a stage-out or a teardown."""
    look = ctx.state(_NextLook, of=controller)
    if ctx.now >= look.at and (workflows := ctx.find(Workflow, jobs.in_use_by, controller.metadata.uid)):
        known = {job.job_id for job in known_jobs}
        for workflow in (each for each in workflows if each.spec.job_id not in known):
            age = ctx.now - (workflow.metadata.creation_timestamp or ctx.now)
            if age >= _OLDER_THAN_ANY_POLL and not (workflow.deleting or kept.is_format_1(workflow)):
                is_kept = await kept_results.abandon(workflow, ctx, controller)
                fate = "is kept until its results are saved" if is_kept else "is deleted, since it has nothing to save"
                message = f"Slurm no longer knows job {workflow.spec.job_id}; Workflow {workflow.name} {fate}"
                await ctx.event(EventReason.JOB_LOST, message, warning=True)
        look.at = ctx.now + _BETWEEN_LOOKS
    ctx.wake_at(look.at)
