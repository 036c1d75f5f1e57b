"""Why a Slurm job's partition has no nodes for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Self, TypeVar

from moorage.framework.explanation import Cause, Link
from moorage.framework.inquiry import Inquiry
from moorage.kube.model.builtin import Pod
from moorage.slurm.api import Controller, LoginSet, NodeSet, members, names
from moorage.slurm.api.names import slurm_name
from moorage.slurm.api.reasons import Reason
from moorage.slurm.client import explain_workers
from moorage.slurm.client.extension import StorageExplainer
from moorage.slurm.client.queue import Queue, Record
from moorage.slurm.plan import demand, lifetimes, reserved, resume
from moorage.slurm.plan.members import startable
from moorage.slurm.plan.snapshot import Reservation, SlurmNode, time_stamp
from moorage.text import hostlist
from moorage.text.wording import some

_Member = TypeVar("_Member", LoginSet, NodeSet)


async def trouble_in_cluster(controller: Controller, inquiry: Inquiry) -> Link | None:
    """What keeps Slurm from being asked at all."""
    logins = await _members(LoginSet, controller, inquiry)
    node_sets = [] if logins else await _members(NodeSet, controller, inquiry)
    return await inquiry.trouble_in([controller, *logins, *node_sets])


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
    candidates: list[SlurmNode]
    """Those that it might use if Slurm had no reservations. The ones that it requires come first."""
    known: list[SlurmNode]
    """All of the cluster's."""
    reservations: list[Reservation]
    now: datetime

    @classmethod
    async def of(cls, queue: Queue, job: Record, link: Link) -> Self:
        required, excluded = set(hostlist.expand(job.required_nodes)), set(hostlist.expand(job.excluded_nodes))
        count = max(job.node_count.number, len(required), 1)
        known, reservations = await queue.nodes(), await queue.reservations()
        reservations = [each for each in reservations if each.name != f"{resume.RESERVATION}{job.job_id}"]
        nodes = [
            node
            for node in known
            if not set(job.partition.split(",")).isdisjoint(node.partitions) and node.name not in excluded
            if node.name in required or count > len(required)
        ]
        nodes.sort(key=lambda node: node.name not in required)
        return cls(queue.controller, job, link, count, required, nodes, known, reservations, datetime.now(UTC))

    @property
    def access(self) -> reserved.Access:
        return reserved.Access.of(self.job, self.reservations, self.now)

    @property
    def nodes(self) -> list[SlurmNode]:
        """Those that it may use."""
        return list(filter(self.access.cpus, self.candidates))

    def is_met_by(self, nodes: Sequence[SlurmNode]) -> bool:
        return len(nodes) >= self.count and self.required <= {node.name for node in nodes}

    def draws_on(self, node_set: NodeSet) -> bool:
        """A set that has no node in Slurm yet may turn out to be in the job's partition."""
        theirs = {node.name for node in self.known if node_set.set_name in node.features}
        return not theirs or any(node.name in theirs for node in self.nodes)

    def says(self, reason: str, rest: str, remedy: str) -> Link:
        nodes = f"{self.count} {'node' if self.count == 1 else 'nodes'} of partition {self.job.partition}"
        nodes += f" in reservation {self.job.resv_name}" if self.job.resv_name else ""
        return replace(self.link, reason=reason, message=f"{self.link.message} needs {nodes}{rest}", remedy=remedy)


async def _shortage(need: _Need, inquiry: Inquiry) -> Link | None:
    """Of nodes that Slurm's reservations leave to it, of nodes in service, or else of space in their pools."""
    if not need.is_met_by(need.nodes) and (barred := _not_in_reservation(need) or _reserved_for_others(need)):
        return barred
    serving, storage = [node for node in need.nodes if node.in_service], inquiry.provided(StorageExplainer)
    lacks = {node.name: storage.lack(need.job, node) for node in serving}
    with_space = [node for node in serving if not lacks[node.name]]
    far = await storage.out_of_reach(need.job, need.count, serving, need.link, inquiry)
    if need.is_met_by(with_space) and not far:
        return None
    labels = {names.CLUSTER: need.controller.name}
    pods = {slurm_name(pod): pod for pod in await inquiry.list(Pod, need.link.namespace, labels=labels)}
    absent = [pods.get(node.name) for node in need.nodes if not node.in_service]
    if far and need.is_met_by(need.nodes):
        return far.because(far.deeper or await inquiry.trouble_in(absent))
    if not need.is_met_by(serving):
        node_sets = await _members(NodeSet, need.controller, inquiry)
        scaled_to_zero = {name for each in node_sets for name in startable(each)}
        remedy = (
            "wait: autoscaling starts workers for the jobs that fit them, in the order of their priority"
            if need.is_met_by([node for node in need.nodes if demand.can_serve(node, scaled_to_zero)])
            else "ask for fewer nodes, or raise the NodeSet's replicas (or its maxReplicas)"
        )
        short = need.says(Cause.NO_ROOM, f", which has {len(serving)} in service for it", remedy)
        theirs = list(filter(need.draws_on, node_sets))
        return short.because(await inquiry.trouble_in([*absent, *theirs]))
    nearest = min(filter(lacks.get, lacks), key=lambda name: (name not in need.required, lacks[name]))
    asked, cause = await storage.shortage(need.job, pods.get(nearest), inquiry)
    rest = f" with {asked}, and finds {len(with_space) or 'none'}"
    return need.says(Cause.POOL_FULL, rest, "wait, or ask for less capacity").because(cause)


def _not_in_reservation(need: _Need) -> Link | None:
    """For a job whose own reservation has yet to start, or is too small."""
    if not (own := reserved.named_by(need.job, need.reservations)):
        return None
    leave = f"`scontrol update job {need.link.subject.removeprefix('job/')} Reservation=` takes the job out of it"
    if not need.access.usable:
        start = time_stamp(min(each.start for each in own))
        return need.says(Cause.NOT_STARTED, f", which starts at {start}", f"wait; {leave}")
    unhindered = replace(need.access, in_the_way=())
    if not need.is_met_by(within := list(filter(unhindered.cpus, need.candidates))):
        return need.says(Cause.NO_ROOM, f", which has {len(within)} for it", f"ask for no more than it has; {leave}")
    return None


def _reserved_for_others(need: _Need) -> Link | None:
    if not need.is_met_by(need.candidates):
        return None
    barred = [node for node in need.candidates if not need.access.cpus(node)]
    in_the_way = [each for each in need.access.in_the_way if any(map(each.cpus_of, barred))]
    if not in_the_way:
        return None
    first = min(in_the_way, key=lambda each: each.start)
    nodes = some(node.name for node in barred if first.cpus_of(node))
    if first.name.startswith(lifetimes.RESERVATION):
        rest = f", but the jobs on {nodes} must end by {time_stamp(first.start)}, since that worker then has to go"
        return need.says(Reason.RESERVED, rest, "give it a --time that ends before then, or wait for another worker")
    if first.name.startswith(resume.RESERVATION):
        rest = (
            f", but {nodes} must stay free for job {first.name.removeprefix(resume.RESERVATION)}, whose host has failed"
        )
        return need.says(Reason.RESERVED, rest, f"wait: that ends by {time_stamp(first.end)}")
    period = f"from {time_stamp(first.start)} until {time_stamp(first.end)}"
    rest = f", but Slurm's reservation {first.name} has {nodes} {period}"
    if first.start > need.now.timestamp():
        return need.says(Reason.RESERVED, rest, "give it a --time that ends before then, or wait until afterwards")
    return need.says(Reason.RESERVED, rest, f"wait, or submit it with --reservation={first.name} if that admits you")


async def _behind_others(need: _Need, inquiry: Inquiry) -> Link:
    job, reason = need.job, need.job.state_reason
    if reason.endswith("Constraints"):
        asked = " and ".join(filter(None, (job.features, job.extra)))
        return need.says(reason, f" with {asked}", "compare that with the Features and Extra in `scontrol show nodes`")
    if reason.startswith("Partition"):
        remedy = "ask for less: `sinfo --Node --long` shows what there is"
        return need.says(reason, ", whose limits or nodes do not fit it", remedy)
    usable = {node.name for node in need.nodes}
    queue = await explain_workers.queue_of(need.controller, inquiry)
    running = [each for each in queue if not usable.isdisjoint(hostlist.expand(each.nodes))]
    rest = f", which is busy with {explain_workers.listed(running)}" if running else ", which has none free for it"
    ahead = "; jobs of higher priority come first" if reason == "Priority" else ""
    remedy = "wait; a shorter --time lets it slip in between other jobs, and `squeue --start` has Slurm's estimate"
    if job.required_switches and need.count > 1:
        rest = f" with --switches={job.required_switches}" + (rest if running else ", and finds none so close together")
        remedy = f"wait, or lift that with `scontrol update job {job.job_id} Switches=0`"
    node_sets = await _members(NodeSet, need.controller, inquiry)
    growing = [each for each in node_sets if each.status.ready_replicas < each.status.desired and need.draws_on(each)]
    return need.says(Cause.NO_ROOM, rest + ahead, remedy).because(await inquiry.trouble_in(growing))


async def _members(kind: type[_Member], controller: Controller, inquiry: Inquiry) -> list[_Member]:
    return [each for each in await inquiry.list(kind, controller.namespace) if members.belongs(each, controller.key)]
