"""Tells Slurm when workers must go, and tells the ledger for how long backfill workers are needed."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress

from moorage.capacity import BackfillExemption
from moorage.errors import MoorageError
from moorage.kube.errors import Conflict, NotFound
from moorage.kube.model.builtin import Pod
from moorage.kube.runtime import Context
from moorage.slurm import scripts
from moorage.slurm.api import Controller, NodeSet
from moorage.slurm.api.names import ROLES, SLURMD, slurm_name
from moorage.slurm.build.state import RECEIVER
from moorage.slurm.control import cluster
from moorage.slurm.control.cluster import Connection
from moorage.slurm.control.planning import plan
from moorage.slurm.plan import backfill, demand, lifetimes, members
from moorage.slurm.plan.lifetimes import Lifetime
from moorage.slurm.plan.worker import Worker

log = logging.getLogger(__name__)


class DaemonsExempt(BackfillExemption):
    """An eviction without notice would cost jobs or sessions."""

    def exempts(self, pod: Pod) -> bool:
        return any(role.labels_pod(pod) for role in (*ROLES, RECEIVER))


async def reserve_ends(
    node_set: NodeSet, controller: Controller, workers: Sequence[Worker], connection: Connection, ctx: Context
) -> set[str]:
    """Returns the slots of the workers that must take no job yet. Not every release's REST API can reserve."""
    unreserved = set(lifetimes.unknown_ends(node_set, workers))
    if connection.slurm is None or connection.snapshot is None:
        return unreserved
    prefix = lifetimes.prefix(node_set)
    present = {each.name for each in connection.snapshot.reservations if each.name.startswith(prefix)}
    if not present and not await plan(workers, lambda: any(each.end for each in workers)):
        return unreserved
    limits = lifetimes.TimeLimits(demand.waiting_jobs(connection.snapshot, ctx.now))
    wanted = lifetimes.reservations(node_set, workers, limits, ctx.now)
    for name, worker in wanted.items():
        assert worker.jobs_end
        words = name, slurm_name(worker.pod), f"{max(worker.jobs_end, ctx.now).timestamp():.0f}"
        command = [*scripts.command("reserve-from.sh"), *words]
        if name not in present and not (worker.node and await _run(controller, command, ctx)):
            unreserved.add(worker.slot)
    # A worker whose end has moved keeps its old reservation until it has the new one, or has been drained.
    exposed = tuple(f"{prefix}{w.slot}_" for w in workers if w.slot in unreserved and w.node and w.node.in_service)
    for name in present - wanted.keys():
        if not name.startswith(exposed):
            await _run(controller, ["scontrol", "delete", f"ReservationName={name}"], ctx)
    if present != wanted.keys():
        ctx.poll_now(connection.slurm)
    return unreserved


def by_node(node_sets: Sequence[NodeSet], ctx: Context) -> dict[str, Lifetime]:
    """For the Slurm nodes whose workers have an end, or would have one if they were started."""
    found: dict[str, Lifetime] = {}
    for node_set in node_sets:
        ours = node_set.spec.moorage
        if not (node_set.borrowed or ours.backfill or ours.reservation):
            continue
        workers = [Worker(pod) for pod in cluster.pods_of(ctx, node_set, SLURMD)]
        if expected := lifetimes.of_the_next(node_set, workers, ctx.now):
            found |= dict.fromkeys(members.startable(node_set), expected)
        found |= {slurm_name(each.pod): left for each in workers if (left := lifetimes.of(each, ctx.now))}
    return found


async def update_requests(workers: Sequence[Worker], time_limits: Mapping[str, float], ctx: Context) -> None:
    for worker in workers:
        if patch := backfill.new_request(worker, time_limits):
            with suppress(Conflict, NotFound):  # the ledger may just have let it in
                await ctx.patch(worker.pod, patch)


async def _run(controller: Controller, command: Sequence[str], ctx: Context) -> bool:
    try:
        return await cluster.run(ctx, ctx.execute, controller, command)
    except MoorageError as error:
        log.warning("scontrol not run", extra={"object": controller.key, "error": error})
        return False
