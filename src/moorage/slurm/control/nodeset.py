"""Reconciles a NodeSet: looks at Kubernetes and Slurm once, lets `plan` decide, and writes what follows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace

from moorage.kube.cache.store import by_namespace
from moorage.kube.errors import NotFound, Refused, Waiting
from moorage.kube.model import Key, Manifest
from moorage.kube.model.builtin import (
    ConfigMap,
    ControllerRevision,
    Namespace,
    Node,
    PersistentVolumeClaim,
    Pod,
    PodDisruptionBudget,
    Secret,
    Service,
)
from moorage.kube.model.ownership import digest
from moorage.kube.runtime import Context, Grant, Reconciler
from moorage.slurm.api import Controller, NodeSet, names
from moorage.slurm.api.names import SLURMD
from moorage.slurm.api.nodeset import NodeSetStatus
from moorage.slurm.api.reasons import Reason, not_ready
from moorage.slurm.build import attributes, gpus, mounts
from moorage.slurm.build import worker as build
from moorage.slurm.control import borrowing, claims, cluster, lifetimes, scheduling, spares, ssh, topology, windows
from moorage.slurm.control.extension import HealthExtension, HostExtension, SpareExtension, WindowExtension
from moorage.slurm.control.hardware import measure
from moorage.slurm.control.planning import plan
from moorage.slurm.control.relocation import Relocation
from moorage.slurm.control.worker_creation import Creation
from moorage.slurm.control.worker_domains import Steering
from moorage.slurm.control.worker_sync import WorkerSync
from moorage.slurm.control.workers import adopt, observe
from moorage.slurm.plan import containers, demand, drain, hardware, members, node_records, report, validation, versions
from moorage.slurm.plan.drain import Policy
from moorage.slurm.plan.members import Members
from moorage.slurm.plan.snapshot import Snapshot
from moorage.slurm.plan.windows import Window
from moorage.slurm.plan.worker import Worker


async def reconcile(node_set: NodeSet, ctx: Context) -> NodeSetStatus:
    await claims.assign_owners(node_set, ctx)
    info, files = await cluster.of_member(ctx, node_set)
    await _release_deleted_workers(info.controller, ctx)
    if cluster.is_being_deleted(ctx, info.controller):
        return await _remove_workers(node_set, info.controller, ctx)
    siblings = cluster.node_sets(ctx, info.controller)
    validation.node_set(node_set, siblings)
    if info.controller.spec.external:
        validation.needs_no_sidecar(node_set)
    await ctx.apply(*build.cluster_objects(info), shared_by=siblings)
    overflow = await borrowing.provide(node_set, info, files, ctx)

    hold, version = None, versions.OLDEST
    try:
        version = versions.following(info.controller, SLURMD, node_set.spec.slurmd, node_set.spec.moorage)
    except Waiting as wait:  # no pod is made or updated, but drains and scale-in go on
        hold = wait.condition()
    template = build.pod_template(node_set, info, version)
    try:
        mounts.check(info.controller, SLURMD, node_set.spec.slurmd, node_set.spec.template, template)
    except Waiting as wait:
        hold = wait.condition()
    inputs = build.revision(node_set, info, await _provide_ssh(node_set, ctx))
    revision = digest(inputs)

    connection = await cluster.connect(ctx, info.controller)
    await adopt(node_set, revision, ctx)
    workers = await observe(connection, ctx)
    unmeasured = hardware.is_due(node_set, info.gres_conf)
    window = ctx.provided(WindowExtension).window(node_set, ctx) if node_set.spec.moorage.reservation else None
    in_slurm = await windows.sync(node_set, info.controller, window, connection, ctx)
    steering = Steering(node_set, siblings, info, info.shape, ctx) if info.shape else None
    relocation = Relocation(node_set, info.controller, template, None if hold else connection.snapshot, ctx)
    needed = _needed_nodes(node_set, siblings, connection.snapshot, relocation, steering, ctx)
    wanted = await _members(node_set, template, workers, connection.snapshot, needed, window, unmeasured, ctx)
    unreserved = await lifetimes.reserve_ends(node_set, info.controller, workers, connection, ctx)
    displaced = ctx.provided(HealthExtension).displaced(node_set, ctx)
    update_to = None if hold else revision
    moving = relocation.choose(wanted.slots, workers)
    intents = await plan(
        workers, drain.intents, node_set, wanted.slots, workers, update_to, ctx.now, unreserved, displaced, moving
    )
    control = WorkerSync(node_set, connection, ctx)
    await control.sync(workers, intents, _policy(node_set, template, version, placed_by_labels=bool(steering)))
    await control.sync_podless_nodes(wanted.slots, workers)
    await scheduling.prompt(node_set, connection, ctx)
    await spares.assign(node_set, workers, ctx)
    await relocation.free_stuck(workers)
    if steering:
        await steering.free_stuck(wanted.slots, workers)
    await claims.release(node_set, wanted.slots, workers, ctx)
    if node_set.spec.moorage.backfill and needed is not None:
        await lifetimes.update_requests(workers, needed, ctx)
    if node_set.spec.moorage.reservation and connection.rest_apis:
        template = build.starting_drained(template)
    creation = Creation(node_set, partial(_steered, relocation, steering), ctx)
    # While Slurm does not answer, it could not be told when a backfill worker must go.
    if not (hold or (node_set.spec.moorage.backfill and needed is None)):
        allowed = [slot for slot in wanted.slots if not displaced or build.pod_name(node_set, slot) not in displaced]
        vacant = await plan(workers, members.to_create, node_set, allowed, workers)
        possible = vacant if info.controller.spec.external else gpus.configured(node_set, vacant, info.gres_conf)
        await creation.create(possible, template, revision, needed or {})
        hold = report.without_gres_conf(info.controller) if possible != vacant else None
    await _record_revision(node_set, revision, inputs, workers, ctx)
    measured = await measure(node_set, info.gres_conf, [each for each in workers if each.revision == revision], ctx)

    if moment := await plan(workers, _next_review, node_set, wanted, workers, ctx.now):
        ctx.wake_at(moment)
    status = await plan(workers, report.status, node_set, wanted.slots, workers, revision, ctx.now, measured)
    rolling = node_set.spec.update_strategy.type == "RollingUpdate"
    unlisted = report.unmeasured(workers) if unmeasured else report.without_placeholders(node_set, connection.snapshot)
    ready = (
        hold
        or control.failure
        or creation.failure
        or unlisted
        or await plan(workers, report.readiness, status, workers, intents, connection, rolling)
    )
    if ready.holds:
        ready = report.unconfigured(node_set, info.controller, files.slurm_conf) or ready
    if steering and (ready.holds or ready.reason in (Reason.PROGRESSING, Reason.REGISTERING)) and not unlisted:
        ready = topology.awaited(node_set, info.controller, [each.pod for each in workers], ctx) or ready
    stale = await plan(workers, report.stale_records, workers, revision, build.node_attributes(node_set, info))
    notes = report.notes(node_set, workers, connection.problem, version)
    notes += containers.conditions(info.controller, template["spec"])
    notes += [*stale, *report.unenforced(files.slurm_conf), *overflow, *in_slurm.conditions]
    domains = steering.to_remember(wanted.slots, workers) if steering else None
    progress = replace(status.moorage, slurm_reservation=in_slurm.owned, domains=domains)
    return replace(status, conditions=[ready, *notes], moorage=progress)


async def finalize(node_set: NodeSet, ctx: Context) -> NodeSetStatus | None:
    await claims.assign_owners(node_set, ctx)
    controller = ctx.get(Controller, node_set.spec.controller_ref.name)
    if node_set.orphaning or controller is None:  # without its Controller a worker has no job to finish
        return None
    await _release_deleted_workers(controller, ctx)
    status = await _remove_workers(node_set, controller, ctx)
    is_releasing = any(each.reason == Reason.RELEASING for each in status.conditions)
    return status if ctx.children(Pod) or (is_releasing and not controller.deleting) else None


async def _remove_workers(node_set: NodeSet, controller: Controller, ctx: Context) -> NodeSetStatus:
    """Drain and remove every worker. Their claims, and their numbers, are left as they are."""
    for config_map in ctx.children(ConfigMap):
        ctx.keep(ConfigMap, config_map.name)
    with suppress(Refused):  # as in a namespace that is being deleted, where the drain must go on
        await borrowing.follow(node_set, controller, ctx)
    connection = await cluster.connect(ctx, controller)
    control, workers = WorkerSync(node_set, connection, ctx), await observe(connection, ctx)
    intents = drain.intents(node_set, (), workers, None, ctx.now)
    await control.sync(workers, intents, Policy(node_set.spec.workload_disruption_protection))
    await lifetimes.reserve_ends(node_set, controller, [each for each in workers if each.evict_at], connection, ctx)
    in_slurm = await windows.sync(node_set, controller, None, connection, ctx)
    if node_set.deleting:
        await control.sync_podless_nodes((), workers)
    status = report.status(node_set, (), workers, node_set.status.node_set_hash, ctx.now)
    ready = report.readiness(status, workers, intents, connection, rolling=False)
    if ready.holds:
        ready = not_ready(Reason.CONTROLLER_DELETED, f"Controller {controller.name} is being deleted")
    return replace(status, conditions=[ready, *in_slurm.conditions], moorage=node_set.status.moorage)


async def _release_deleted_workers(controller: Controller, ctx: Context) -> None:
    """A deleted worker waits for its jobs until slurmctld's name is gone, and Kubernetes 1.33 and later leave a
    deleted namespace's Services until its pods have gone."""
    namespace = ctx.get(Namespace, Key("", controller.namespace))
    if namespace and namespace.deleting and (service := ctx.get(Service, controller.workload_name)):
        with suppress(NotFound):
            await ctx.delete(service)


async def _provide_ssh(node_set: NodeSet, ctx: Context) -> str:
    spec = node_set.spec.ssh
    if not spec.enabled:
        return ""
    config = build.ssh_config(node_set)
    return digest(await ssh.provide(ctx, node_set, config, spec.sssd_conf_ref, "spec.ssh.sssdConfRef"))


def _steered(relocation: Relocation, steering: Steering | None, slot: str, pod: Manifest) -> Manifest:
    return relocation.sent(slot, pod) or (steering.steered(slot, pod) if steering else pod)


def _policy(node_set: NodeSet, template: Manifest, version: versions.Version, *, placed_by_labels: bool) -> Policy:
    return Policy(
        protect=node_set.spec.workload_disruption_protection,
        node_attributes=template["metadata"]["annotations"][names.NODE_ATTRIBUTES],
        topology=version.has_topology,
        usual_place=attributes.extra(node_set).get("Topology", ""),
        placed_by_labels=placed_by_labels,
    )


def _needed_nodes(
    node_set: NodeSet,
    siblings: Sequence[NodeSet],
    snapshot: Snapshot | None,
    relocation: Relocation,
    steering: Steering | None,
    ctx: Context,
) -> Mapping[str, float] | None:
    """With the time limit of the shortest job for each. None if that is unknown, or the set is not autoscaled."""
    if node_set.spec.moorage.autoscaling is None or snapshot is None:
        return None
    snapshot = relocation.without_stranded_jobs(snapshot)
    startable = {name for each in siblings if not each.deleting for name in members.startable(each)}
    left = lifetimes.by_node(siblings, ctx)
    needed = demand.needed_nodes(snapshot, startable, ctx.now, left, steering.domains if steering else None)
    return demand.shortest_first(snapshot, needed, ctx.now, left) if node_set.spec.moorage.backfill else needed


async def _members(
    node_set: NodeSet,
    template: Manifest,
    workers: Sequence[Worker],
    snapshot: Snapshot | None,
    needed: Mapping[str, float] | None,
    window: Window | None,
    unmeasured: bool,
    ctx: Context,
) -> Members:
    if node_set.spec.per_node:
        return await plan(workers, members.on_nodes, template["spec"], ctx.find(Node, by_namespace, ""), workers)
    if (scaling := node_set.spec.moorage.autoscaling) is None:
        return await plan(workers, members.counted, node_set, workers)
    idle_timeout = validation.idle_timeout(node_set)
    at_least = scaling.max_replicas if windows.needs_all_workers(window, idle_timeout, ctx) else int(unmeasured)
    released = node_records.released(node_set, snapshot) if snapshot else set()
    return await plan(workers, members.on_demand, node_set, workers, needed, idle_timeout, ctx.now, at_least, released)


async def _record_revision(
    node_set: NodeSet, revision: str, inputs: Manifest, workers: Sequence[Worker], ctx: Context
) -> None:
    """Keeps the history of the pods' inputs, as ControllerRevisions."""
    name = f"{node_set.name}-{revision}"
    others = [each for each in ctx.children(ControllerRevision) if each.name != name]
    others.sort(key=lambda each: each.revision, reverse=True)
    current = ctx.get(ControllerRevision, name)
    number = max(current.revision if current else 1, others[0].revision + 1 if others else 1)
    labels = {**SLURMD.selector(node_set.name), names.REVISION_HASH: revision}
    # Applied, not created: the server compares `data` byte by byte, so it must be the one to have encoded it.
    await ctx.apply(ControllerRevision.manifest(name, {"labels": labels}, data=inputs, revision=number))
    in_use = {f"{node_set.name}-{worker.revision}" for worker in workers}
    spare = [each.name for each in others if each.name not in in_use]
    for kept in (*in_use, *spare[: node_set.spec.revision_history_limit]):
        ctx.keep(ControllerRevision, kept)


def _next_review(node_set: NodeSet, wanted: Members, workers: Sequence[Worker], now: datetime) -> datetime | None:
    min_ready = timedelta(seconds=node_set.spec.min_ready_seconds)
    available_at = (since + min_ready for worker in workers if (since := worker.ready_since()))
    leaving = (at for worker in workers for at in (worker.retires_at, worker.end, worker.unregistered_at))
    moments = (*available_at, *leaving, wanted.review_at, *(node_set.update_window() or ()))
    return min((moment for moment in moments if moment and moment > now), default=None)


RECONCILER = Reconciler(
    NodeSet,
    reconcile,
    finalize=finalize,
    owns=[Pod, Service, PodDisruptionBudget, ConfigMap, Secret, PersistentVolumeClaim, ControllerRevision, NodeSet],
    reads=[*cluster.KINDS, Namespace, Node],
    also=[Grant(Pod, ["patch"], "status"), Grant(Pod, ["get", "create"], "exec"), Grant(Pod, ["get"], "log")],
    extension_points=[WindowExtension, SpareExtension, HealthExtension, HostExtension],
)
