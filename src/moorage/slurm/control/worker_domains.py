"""Sends a NodeSet's new workers to domains of the network, in a cluster whose topology comes from node labels."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache

from moorage.capacity import pods
from moorage.capacity.api import names as capacity
from moorage.capacity.api.amounts import A_POD, Amounts
from moorage.capacity.api.topology import Path
from moorage.kube.errors import Conflict, NotFound
from moorage.kube.model import Key, Manifest
from moorage.kube.model.builtin import Node, Pod
from moorage.kube.runtime import Context, isolation
from moorage.slurm.api import NodeSet, names
from moorage.slurm.api.names import SLURMD, slurm_name
from moorage.slurm.api.reasons import Reason
from moorage.slurm.build import worker as build
from moorage.slurm.build.cluster_info import ClusterInfo
from moorage.slurm.build.topology import Shape
from moorage.slurm.plan import members, versions
from moorage.slurm.plan import worker_domains as plan
from moorage.slurm.plan.worker import Worker
from moorage.slurm.plan.worker_domains import Domains, Host, Room

_STUCK_SECONDS = 5
"""Longer than a hand-over closes a node."""


class _Unconfined(set[str]):
    """The slots whose last pod found no host in its domain."""


class Steering:
    """For one pass."""

    def __init__(
        self, node_set: NodeSet, siblings: Sequence[NodeSet], info: ClusterInfo, shape: Shape, ctx: Context
    ) -> None:
        self._node_set, self._info, self._shape, self._ctx = node_set, info, shape, ctx
        self._sets = {each.name: each for each in siblings}
        self._pods = ctx.find(Pod, names.by_cluster, info.controller.key)
        self._unconfined = ctx.state(_Unconfined, of=node_set)
        last = {each.hostname_prefix + slot: path for each in siblings for slot, path in plan.remembered(each).items()}
        pinned = (each for each in siblings if each.spec.pin_to_node)
        located = {name: last[name] for each in pinned for name in members.startable(each) if name in last}
        set_of = {
            name: each.name
            for each in filter(plan.can_be_sent, siblings)
            for name in members.startable(each).union(each.hostname_prefix + slot for slot in plan.remembered(each))
        }
        located |= {slurm_name(pod): self._path_of(pod) for pod in self._pods}
        self.domains = Domains(shape, located, last, set_of, cache(self._room))

    def steered(self, slot: str, pod: Manifest) -> Manifest:
        if not plan.can_be_sent(self._node_set):
            return pod
        name = self._node_set.hostname_prefix + slot
        if capacity.RESERVATION in pod["metadata"]["labels"]:  # it takes a spare, wherever that is
            return pod
        path = self.domains.choose(name, packs=self._node_set.spec.moorage.autoscaling is not None)
        if path and slot not in self._unconfined:
            return plan.sent_to(pod, self._shape, path, strictly=True)
        return plan.sent_to(pod, self._shape, path or self.domains.last.get(name, ()), strictly=False)

    async def free_stuck(self, slots: Collection[str], workers: Iterable[Worker]) -> None:
        """The next pod may go anywhere."""
        self._unconfined.intersection_update(slots)
        for worker in workers:
            domain = worker.pod.metadata.annotations.get(names.DOMAIN)
            if worker.pod.spec.node_name:
                self._unconfined.discard(worker.slot)
            elif domain and await delete_if_stuck(worker.pod, f"no host in {domain} takes it", self._ctx):
                self._unconfined.add(worker.slot)

    def to_remember(self, slots: Collection[str], workers: Iterable[Worker]) -> dict[str, str] | None:
        return plan.to_remember(self._node_set, self._shape, slots, workers) or None

    def _path_of(self, pod: Pod) -> Path:
        host = self._ctx.get(Node, Key("", pod.spec.node_name)) if pod.spec.node_name else None
        return self._shape.path_of(host) if host else plan.path_in(pod.metadata.annotations.get(names.DOMAIN, ""))

    def _room(self, name: str) -> Room:
        """It follows every pod of the cluster, so it is worked out only for a worker that is about to start."""
        hosts = (Host(node, *self._ctx.memoize(free_on, node.name)) for node in self._ctx.find(Node))
        try:
            room = Room.of(build.pod_template(self._sets[name], self._info, versions.OLDEST), self._shape, hosts)
        except Exception as error:  # that set's own status says what is wrong with it
            isolation.failure_of(self._sets[name], error)
            return Room()
        for pod in self._pods:
            if not pod.spec.node_name:
                room.take(self._path_of(pod))
        return room


async def delete_if_stuck(pod: Pod, cause: str, ctx: Context) -> bool:
    """For a pod that was sent somewhere. The scheduler knows of more than was checked for that, such as volumes."""
    is_stuck = pod.unschedulable and not (pod.spec.node_name or pod.deleting)
    if is_stuck and ctx.has_lasted(pod.metadata.uid, _STUCK_SECONDS):
        with suppress(Conflict, NotFound):
            await ctx.delete(pod, unchanged=True)
            await ctx.event(Reason.WORKER_REMOVED, f"deleted pod {pod.name}: {cause}")
            return True
    return False


def free_on(ctx: Context, name: str) -> tuple[Amounts, bool]:
    """And whether it has a worker."""
    node, present = ctx.get(Node, Key("", name)), ctx.find(Pod, _by_host, name)
    taken = Amounts.total((A_POD * len(present), *map(pods.demand, present)))
    return Amounts.of(node.status.allocatable if node else None) - taken, any(map(SLURMD.labels_pod, present))


def _by_host(pod: Pod) -> Iterable[str]:
    return (pod.spec.node_name,) if pod.spec.node_name and not pod.finished else ()
