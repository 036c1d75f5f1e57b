"""Why a Slurm job's partition has no nodes for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from moorage import hostlist
from moorage.bridges.slurm_storage import offers
from moorage.insight.why import pools, workers
from moorage.insight.why.inquiry import Inquiry
from moorage.insight.why.link import Cause, Link
from moorage.kube.builtin import Pod
from moorage.slurm import members, names
from moorage.slurm.api import Controller, LoginSet, NodeSet
from moorage.slurm.plan.worker import slurm_name
from moorage.slurm.queue import Queue, Record
from moorage.slurm.snapshot import SlurmNode
from moorage.storage import sizes


async def trouble_in_cluster(controller: Controller, inquiry: Inquiry) -> Link | None:
    """What keeps Slurm from being asked at all."""
    logins = [
        each for each in await inquiry.list(LoginSet, controller.namespace) if members.belongs(each, controller.key)
    ]
    return await inquiry.trouble_in([controller, *(logins or await _node_sets(controller, inquiry))])


async def awaited_nodes(queue: Queue, job: Record, link: Link, inquiry: Inquiry) -> Link:
    need = await _Need.of(queue, job, link)
    return await _shortage(need, inquiry) or await _behind_others(need, inquiry)


async def foreseen_shortage(queue: Queue, job: Record, link: Link, inquiry: Inquiry) -> Link | None:
    """For a job that Slurm has yet to look for nodes for."""
    return await _shortage(await _Need.of(queue, job, link), inquiry)


@dataclass(frozen=True)
class _Need:
    controller: Controller
    job: Record
    link: Link
    count: int
    required: set[str]
    nodes: list[SlurmNode]
    """Those that it may use. The ones that it requires come first."""

    @classmethod
    async def of(cls, queue: Queue, job: Record, link: Link) -> Self:
        required, excluded = set(hostlist.expand(job.required_nodes)), set(hostlist.expand(job.excluded_nodes))
        count = max(job.node_count.number, len(required), 1)
        nodes = [
            node
            for node in await queue.nodes()
            if not set(job.partition.split(",")).isdisjoint(node.partitions) and node.name not in excluded
            if node.name in required or count > len(required)
        ]
        return cls(
            queue.controller, job, link, count, required, sorted(nodes, key=lambda node: node.name not in required)
        )

    def is_met_by(self, nodes: Sequence[SlurmNode]) -> bool:
        return len(nodes) >= self.count and self.required <= {node.name for node in nodes}

    def says(self, reason: str, rest: str, remedy: str) -> Link:
        nodes = f"{self.count} {'node' if self.count == 1 else 'nodes'} of partition {self.job.partition}"
        return replace(self.link, reason=reason, message=f"{self.link.message} needs {nodes}{rest}", remedy=remedy)


async def _shortage(need: _Need, inquiry: Inquiry) -> Link | None:
    """Of nodes in service, or else of room in their pools."""
    serving, size = [node for node in need.nodes if node.in_service], offers.asked(need.job.extra)
    roomy = [node for node in serving if offers.offered(node.extra) >= size]
    if need.is_met_by(roomy):
        return None
    labels = {names.CLUSTER: need.controller.name}
    pods = {slurm_name(pod): pod for pod in await inquiry.list(Pod, need.link.namespace, labels=labels)}
    if not need.is_met_by(serving):
        absent = [pods.get(node.name) for node in need.nodes if not node.in_service]
        remedy = "ask for fewer nodes, or raise the NodeSet's replicas (or its maxReplicas)"
        short = need.says(Cause.NO_ROOM, f", which has {len(serving)} in service for it", remedy)
        return short.because(await inquiry.trouble_in([*absent, *await _node_sets(need.controller, inquiry)]))
    lacking = (node for node in serving if offers.offered(node.extra) < size)
    nearest = pods.get(max(lacking, key=lambda node: (node.name in need.required, offers.offered(node.extra))).name)
    rest = f" with {sizes.show(size)} of free storage, and finds {len(roomy) or 'none'}"
    full = need.says(Cause.POOL_FULL, rest, "wait, or ask for less capacity")
    return full.because(await pools.of_compute(nearest.spec.node_name, size, inquiry) if nearest else None)


async def _behind_others(need: _Need, inquiry: Inquiry) -> Link:
    job, reason = need.job, need.job.state_reason
    if reason.endswith("Constraints"):
        asked = " and ".join(filter(None, (job.features, job.extra)))
        return need.says(reason, f" with {asked}", "compare that with the Features and Extra in `scontrol show nodes`")
    if reason.startswith("Partition"):
        return need.says(
            reason, ", whose limits or nodes do not fit it", "ask for less: `sinfo --Node --long` shows what there is"
        )
    usable = {node.name for node in need.nodes}
    running = [
        each for each in await inquiry.queue_of(need.controller) if not usable.isdisjoint(hostlist.expand(each.nodes))
    ]
    rest = f", which is busy with {workers.listed(running)}" if running else ", which has none free for it"
    ahead = "; jobs of higher priority come first" if reason == "Priority" else ""
    remedy = "wait; a shorter --time lets it slip in between other jobs, and `squeue --start` has Slurm's estimate"
    growing = (
        each for each in await _node_sets(need.controller, inquiry) if each.status.ready_replicas < each.status.desired
    )
    return need.says(Cause.NO_ROOM, rest + ahead, remedy).because(await inquiry.trouble_in(growing))


async def _node_sets(controller: Controller, inquiry: Inquiry) -> list[NodeSet]:
    return [each for each in await inquiry.list(NodeSet, controller.namespace) if members.belongs(each, controller.key)]
