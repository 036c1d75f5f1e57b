"""Brings a worker to a host that a waiting job is tied to, as by its persistent storage."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from moorage.capacity import predicates
from moorage.kube.model import Key, Manifest
from moorage.kube.model.builtin import Node
from moorage.kube.runtime import Context
from moorage.slurm.api import Controller, NodeSet, names
from moorage.slurm.control import cluster
from moorage.slurm.control.extension import HostExtension
from moorage.slurm.control.worker_domains import delete_if_stuck, free_on
from moorage.slurm.plan import demand, relocation, worker_domains
from moorage.slurm.plan.relocation import Tie
from moorage.slurm.plan.snapshot import Job, Snapshot
from moorage.slurm.plan.worker import Worker
from moorage.slurm.plan.worker_domains import Host, Needs

_RETRY_SECONDS = 300


class _Destinations(dict[str, dict[str, str]]):
    """By set and slot, until the new pod is made. If they are forgotten, the choice is made again."""


class _NotBefore(dict[str, float]):
    """By host, for one that the scheduler has refused."""


class Relocation:
    """For one pass. Without a `snapshot`, no worker moves."""

    def __init__(
        self, node_set: NodeSet, controller: Controller, template: Manifest, snapshot: Snapshot | None, ctx: Context
    ) -> None:
        self._node_set, self._controller, self._template, self._ctx = node_set, controller, template, ctx
        self._by_set, self._not_before = ctx.state(_Destinations, of=controller), ctx.state(_NotBefore, of=node_set)
        self._ties = self._tied_jobs(snapshot) if snapshot and worker_domains.can_be_sent(node_set) else {}

    def without_stranded_jobs(self, snapshot: Snapshot) -> Snapshot:
        """A sleeping worker seems to suit any job. None is to be woken for one whose hosts cannot be had."""
        if not (stranded := {demand.placing(job) for job, tie in self._ties.items() if not tie.can_be_met}):
            return snapshot
        left_out = {job.job_id for job in snapshot.pending_with_extra if demand.placing(job) in stranded}
        return replace(snapshot, jobs=[job for job in snapshot.jobs if job.job_id not in left_out])

    def choose(self, slots: Sequence[str], workers: Sequence[Worker]) -> dict[str, str]:
        """Destinations, by slot. A worker that has one is to be replaced there, once its jobs have ended."""
        name, ties = self._node_set.name, [*self._ties.values()]
        self._by_set[name] = relocation.destinations(ties, slots, workers, self._by_set.get(name, {})) if ties else {}
        return self._by_set[name]

    def sent(self, slot: str, pod: Manifest) -> Manifest | None:
        """A new pod as it is to be, if it has a destination."""
        if (host := self._by_set[self._node_set.name].get(slot)) is None:
            return None
        metadata = {**pod["metadata"], "annotations": {**pod["metadata"]["annotations"], names.DESTINATION: host}}
        return {**pod, "metadata": metadata, "spec": predicates.pinned(pod["spec"], host)}

    async def free_stuck(self, workers: Iterable[Worker]) -> None:
        """The next pod may go anywhere."""
        for pod in (each.pod for each in workers):
            host = pod.metadata.annotations.get(names.DESTINATION)
            if host and await delete_if_stuck(pod, f"{host} does not take it", self._ctx):
                self._not_before[host] = time.monotonic() + _RETRY_SECONDS

    def _tied_jobs(self, snapshot: Snapshot) -> dict[Job, Tie]:
        """Those that a worker of this set could run."""
        ctx, ties = self._ctx, {}

        def suits(job: Job, node_set: NodeSet) -> bool:
            return any(demand.suits(job, node, ctx.now) for node in snapshot.by_feature.get(node_set.set_name, [])[:1])

        jobs = [job for job in demand.with_extra(snapshot, ctx.now) if suits(job, self._node_set)]
        by_extra = ctx.provided(HostExtension).hosts({job.extra for job in jobs}, self._controller, ctx)
        jobs = [job for job in jobs if job.extra in by_extra]
        sets = [(each, self._hosts_of(each)) for each in cluster.node_sets(ctx, self._controller) if jobs]
        for job in jobs:
            hosts = by_extra[job.extra]
            served = frozenset(host for each, theirs in sets if suits(job, each) for host in hosts & theirs)
            ties[job] = Tie(max(1, job.node_count.number), served, frozenset(filter(self._takes, hosts - served)))
        return ties

    def _hosts_of(self, node_set: NodeSet) -> set[str]:
        planned = {} if node_set.name == self._node_set.name else self._by_set.get(node_set.name, {})
        return {*map(relocation.host_of, cluster.pods_of(self._ctx, node_set, names.SLURMD)), *planned.values()}

    def _takes(self, host: str) -> bool:
        if (left := self._not_before.get(host, 0) - time.monotonic()) > 0:
            self._ctx.wake_in(left)
            return False
        node = self._ctx.get(Node, Key("", host))
        return bool(node and Needs.of(self._template).fitting(Host(node, *self._ctx.memoize(free_on, host))).in_all)
