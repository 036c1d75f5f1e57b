"""Brings a worker to a host that a waiting job is tied to, as by its persistent storage."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from moorage.capacity import predicates
from moorage.kube.model import Key, Manifest
from moorage.kube.model.builtin import Node, Pod
from moorage.kube.runtime import Context
from moorage.slurm.api import Controller, NodeSet, names
from moorage.slurm.control.extension import HostExtension
from moorage.slurm.control.worker_domains import delete_if_stuck, free_on
from moorage.slurm.plan import demand, worker_domains
from moorage.slurm.plan.snapshot import Job, Snapshot
from moorage.slurm.plan.worker import Worker
from moorage.slurm.plan.worker_domains import Host, Needs

_RETRY_SECONDS = 300


class _Move(NamedTuple):
    node_set: str
    slot: str


class _Moves(dict[str, _Move]):
    """By host, for all sets of a cluster, until the new pod is made. If that is forgotten, the choice is made again."""


class _NotBefore(dict[str, float]):
    """By host, for one that the scheduler has refused."""


class Relocation:
    """For one pass."""

    def __init__(self, node_set: NodeSet, controller: Controller, ctx: Context) -> None:
        self._node_set, self._controller, self._ctx = node_set, controller, ctx
        self._moves, self._not_before = ctx.state(_Moves, of=controller), ctx.state(_NotBefore, of=node_set)

    @property
    def destinations(self) -> dict[str, str]:
        """By slot. A worker that has one is to be replaced there, once its jobs have ended."""
        return {move.slot: host for host, move in self._moves.items() if move.node_set == self._node_set.name}

    def choose(
        self, snapshot: Snapshot | None, template: Manifest, slots: Sequence[str], workers: Sequence[Worker]
    ) -> None:
        tied = self._tied_jobs(snapshot) if snapshot and worker_domains.can_be_sent(self._node_set) else []
        if not (tied or self._moves):
            return
        wanted = {host for _, hosts in tied for host in hosts}
        served = set(map(_host_of, self._ctx.find(Pod, names.by_cluster, self._controller.key)))
        open_to_us = {host for host in wanted - served if self._takes(host, template)}
        for host, move in [*self._moves.items()]:
            is_void = host not in open_to_us or move.slot not in slots
            if is_void if move.node_set == self._node_set.name else not self._ctx.get(NodeSet, move.node_set):
                del self._moves[host]
        ranked = _movable(slots, workers, wanted)
        for job, hosts in tied:
            missing = max(1, job.node_count.number) - len(hosts & (served | self._moves.keys()))
            choices = sorted(hosts & open_to_us - self._moves.keys())
            moving = self.destinations
            movable = [slot for slot in ranked if slot not in moving]
            if 0 < missing <= min(len(choices), len(movable)):
                self._moves |= {choices[n]: _Move(self._node_set.name, movable[n]) for n in range(missing)}

    def sent(self, slot: str, pod: Manifest) -> Manifest | None:
        """A new pod as it is to be, if it has a destination."""
        if (host := self.destinations.get(slot)) is None:
            return None
        metadata = {**pod["metadata"], "annotations": {**pod["metadata"]["annotations"], names.DESTINATION: host}}
        return {**pod, "metadata": metadata, "spec": predicates.pinned(pod["spec"], host)}

    async def free_stuck(self, workers: Iterable[Worker]) -> None:
        """The next pod may go anywhere."""
        for pod in (each.pod for each in workers):
            host = pod.metadata.annotations.get(names.DESTINATION)
            if host and await delete_if_stuck(pod, f"{host} does not take it", self._ctx):
                self._not_before[host] = time.monotonic() + _RETRY_SECONDS

    def _tied_jobs(self, snapshot: Snapshot) -> list[tuple[Job, frozenset[str]]]:
        """Those that a worker of this set could run, each with its hosts."""
        ours, ctx = snapshot.by_feature.get(self._node_set.set_name), self._ctx
        jobs = [job for job in demand.with_extra(snapshot, ctx.now) if ours and demand.suits(job, ours[0], ctx.now)]
        by_extra = ctx.provided(HostExtension).hosts({job.extra for job in jobs}, self._controller, ctx)
        return [(job, by_extra[job.extra]) for job in jobs if job.extra in by_extra]

    def _takes(self, host: str, template: Manifest) -> bool:
        if (left := self._not_before.get(host, 0) - time.monotonic()) > 0:
            self._ctx.wake_in(left)
            return False
        node = self._ctx.get(Node, Key("", host))
        return bool(node and Needs.of(template).fitting(Host(node, *self._ctx.memoize(free_on, host))).in_all)


def _host_of(pod: Pod) -> str:
    """Where it is, or is sent to."""
    if pod.deleting or pod.finished:
        return ""
    return pod.spec.node_name or pod.metadata.annotations.get(names.DESTINATION, "")


def _movable(slots: Sequence[str], workers: Sequence[Worker], wanted: Collection[str]) -> list[str]:
    """Those without a pod first, and then the idle ones. None leaves a host that a job waits for."""
    present = {each.slot: each for each in workers if not each.gone}
    free = (each for each in present.values() if _host_of(each.pod) not in wanted and not each.cordoned)
    ranked, ours = sorted(free, key=lambda each: (each.busy, each.removal_rank())), set(slots)
    return [*(slot for slot in slots if slot not in present), *(each.slot for each in ranked if each.slot in ours)]
