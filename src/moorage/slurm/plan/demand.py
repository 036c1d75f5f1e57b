"""Which nodes the waiting jobs need, found by packing them onto the cluster's nodes, running or not.

This only decides which pods to start. Slurm places the jobs, and the next poll corrects a wrong guess.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from datetime import datetime

from msgspec.structs import replace

from moorage.slurm.api.reasons import DrainReason
from moorage.slurm.plan import lifetimes, resume
from moorage.slurm.plan.lifetimes import Lifetime
from moorage.slurm.plan.reserved import Access
from moorage.slurm.plan.snapshot import Job, Number, SlurmNode, Snapshot, gpu_types, gpus
from moorage.slurm.plan.worker_domains import Domains, Option
from moorage.text import hostlist

MAX_JOBS = 2000
"""So many jobs of each partition or reservation are considered at a time, by priority. The rest come up as these start.

A job that asks for the same as one that could not be placed does not count.
"""
_CLOCK_SKEW = 10
_OUR_RESERVATIONS = lifetimes.RESERVATION, resume.RESERVATION
# A node that we hold for any other reason, such as ill health or a cordon, would stay out of service.
_LIFTED_BY_A_NEW_POD = {reason.in_slurm for reason in DrainReason}
_NOT_RESPONDING = " : Not responding"
"""Slurm adds this to the reason of a drained node, once it has not heard from it for SlurmdTimeout."""

# For any other reason (a hold, a dependency, a begin time, a limit, a licence) more nodes would not help.
_WANTS_NODES = {
    *("None", "Resources", "Priority", "ReqNodeNotAvail", "NodeDown", "Reservation"),
    *("PartitionNodeLimit", "PartitionConfig"),
    "BurstBufferResources",  # a #DW job behind another that waits: Slurm stages it in only once it has nodes in sight
}
_WANTS_NODES_WITH_EXTRA = {*_WANTS_NODES, "Constraints", "BadConstraints"}


class _FreeCapacity:
    def __init__(self, node: SlurmNode, longest_run: float) -> None:
        self.node = node
        self.cpus = node.usable_cpus - node.alloc_cpus
        self.memory = node.real_memory - node.specialized_memory - node.alloc_memory
        self.gpus = gpus(node.gres) - gpus(node.gres_used)
        self.unused = not node.busy
        self.longest_run = longest_run


_Taken = list[tuple[_FreeCapacity, int, int]]
"""A job's nodes, each with its share of CPUs and GPUs."""


def can_serve(node: SlurmNode, startable: Collection[str]) -> bool:
    """Whether the node is in service, or would be if autoscaling started its pod."""
    reason = node.reason.removesuffix(_NOT_RESPONDING)
    return node.in_service or (node.name in startable and reason in _LIFTED_BY_A_NEW_POD)


def waiting_jobs(snapshot: Snapshot, now: datetime) -> list[Job]:
    return [job for job in snapshot.jobs if _waits_for_nodes(job, now)]


def is_any_waiting(snapshot: Snapshot, now: datetime) -> bool:
    return any(_waits_for_nodes(job, now, _WANTS_NODES_WITH_EXTRA) for job in snapshot.jobs)


def with_extra(snapshot: Snapshot, now: datetime) -> list[Job]:
    """The first for each `placing`, by priority, among the jobs that have `--extra` and that lack only nodes."""
    waiting = (job for job in snapshot.pending_with_extra if _waits_for_nodes(job, now, _WANTS_NODES_WITH_EXTRA))
    return _by_priority({placing(job): job for job in reversed(_by_priority(waiting))}.values())


def placing(job: Job) -> Hashable:
    """Is the same for jobs that ask for as many nodes, of the same kind."""
    return job.extra, job.partition, job.features, job.gpu_requests, job.excluded_nodes, job.node_count


def suits(job: Job, node: SlurmNode, now: datetime) -> bool:
    """By its partitions, features and type of GPU."""
    return any(_suitable(job, Access.of(job, [], now), [_FreeCapacity(replace(node, state=frozenset()), math.inf)]))


def needed_nodes(
    snapshot: Snapshot,
    startable: Collection[str],
    now: datetime,
    left: Mapping[str, Lifetime],
    domains: Domains | None = None,
) -> dict[str, float]:
    """Each with the shortest time limit among the jobs that need it.

    `startable` names the nodes whose pods autoscaling may start or stop. `left` has those that have an end.
    `domains` is told where those must start that a job needs close together.
    """
    usable = [node for node in snapshot.nodes.values() if can_serve(node, startable)]
    return _pack(snapshot, _by_priority(waiting_jobs(snapshot, now)), usable, now, left, domains)


def shortest_first(
    snapshot: Snapshot, needed: Mapping[str, float], now: datetime, left: Mapping[str, Lifetime]
) -> dict[str, float]:
    """The same nodes, with the time limits that they would have if short jobs went first, as they do in a short gap."""
    usable = [node for node in snapshot.nodes.values() if node.in_service or node.name in needed]
    waiting = sorted(_by_priority(waiting_jobs(snapshot, now)), key=lifetimes.time_limit_seconds)
    found = _pack(snapshot, waiting, usable, now, left)
    return {name: found.get(name, limit) for name, limit in needed.items()}


def _by_priority(jobs: Iterable[Job]) -> list[Job]:
    return sorted(jobs, key=lambda job: (-job.priority.number, job.job_id))


def _pack(
    snapshot: Snapshot,
    waiting: list[Job],
    usable: list[SlurmNode],
    now: datetime,
    left: Mapping[str, Lifetime],
    domains: Domains | None = None,
) -> dict[str, float]:
    limits = lifetimes.TimeLimits(waiting if left else ())
    candidates = [
        _FreeCapacity(node, limits.longest_run(node, left.get(node.name, Lifetime())))
        for node in sorted(usable, key=lambda node: (not node.in_service, node.weight, len(node.name), node.name))
    ]
    reservations = [each for each in snapshot.reservations if not each.name.startswith(_OUR_RESERVATIONS)]
    needed: dict[str, float] = {}
    considered = Counter[tuple[str, str]]()
    unplaceable: set[Job] = set()
    for job in waiting:
        queue = job.partition, job.resv_name
        if considered[queue] >= MAX_JOBS or (request := _request(job)) in unplaceable:
            continue
        considered[queue] += 1
        access = Access.of(job, reservations, now)
        for _ in range(_copies(job, snapshot)):
            placed = _place(job, access, candidates, domains)
            if not placed:
                unplaceable.add(request)
                break
            for name in placed:
                needed[name] = min(needed.get(name, math.inf), lifetimes.time_limit_seconds(job))
            candidates = [target for target in candidates if target.cpus > 0]
    return needed


def _waits_for_nodes(job: Job, now: datetime, reasons: Collection[str] = _WANTS_NODES) -> bool:
    """A job with a begin time or a dependency has no reason, or that of its nodes, until the scheduler looks at it."""
    due = job.eligible_time.number <= now.timestamp() + _CLOCK_SKEW
    depends = "(unfulfilled)" in job.dependency or "(failed)" in job.dependency
    return "PENDING" in job.job_state and job.state_reason in reasons and due and not depends


def _request(job: Job) -> Job:
    """The job without what tells it from others that ask for the same."""
    times = "submit_time", "eligible_time", "start_time", "end_time"
    unset = dict.fromkeys(("priority", *times, "array_job_id", "array_task_id", "het_job_id"), Number())
    blank = dict.fromkeys(("name", "state_reason", "array_task_string", "admin_comment", "burst_buffer", "extra"), "")
    return replace(job, job_id=0, **unset, **blank)


def _copies(job: Job, snapshot: Snapshot) -> int:
    count = sum(map(len, job.waiting_tasks)) or 1
    if limit := job.array_max_tasks.number:
        running = sum(each.array_job_id == job.array_job_id and "RUNNING" in each.job_state for each in snapshot.jobs)
        return min(count, limit - running)
    return count


def _place(job: Job, access: Access, candidates: list[_FreeCapacity], domains: Domains | None) -> list[str]:
    """Take capacity for the whole job and return the nodes' names, or take none."""
    taken = _fit(job, access, candidates)
    if domains and len(taken) > 1:
        taken = _in_one_domain(job, access, candidates, taken, domains) or taken
    for target, share_cpus, share_gpus in taken:
        target.memory -= _memory(job, target, share_cpus)
        target.cpus = 0 if "none" in job.shared else target.cpus - share_cpus
        target.gpus -= share_gpus
        target.unused = False
    return [target.node.name for target, _, _ in taken]


def _in_one_domain(
    job: Job, access: Access, candidates: list[_FreeCapacity], anywhere: _Taken, domains: Domains
) -> _Taken:
    """The domain that needs fewest workers woken, then fewest moved from where they last were, then the smallest."""
    insists = job.required_switches or domains.shape.block_sizes
    if not insists and all(target.node.in_service for target, _, _ in anywhere):
        return []  # Slurm is about to start it
    suitable = {target.node.name: target for target in _suitable(job, access, candidates)}
    required = set(hostlist.expand(job.required_nodes))
    # The sets that it would have had anyway are those with the lowest weight.
    usual, others = (target.node.name for target, _, _ in anywhere), suitable.keys() - domains.located.keys()
    sets = {*filter(None, map(domains.set_of.get, usual))} or {*filter(None, map(domains.set_of.get, others))}

    for options in domains.options([*suitable], required, sets):
        if found := _cheapest(job, access, options, suitable, required):
            best, taken = found
            for name in best.woken.keys() & {target.node.name for target, _, _ in taken}:
                domains.send(name, best.woken[name])
            return taken
    return []


def _cheapest(
    job: Job, access: Access, options: list[Option], suitable: Mapping[str, _FreeCapacity], required: set[str]
) -> tuple[Option, _Taken] | None:
    best, lowest, count = None, None, job.node_count.number
    for option in sorted(options, key=lambda each: each.least_cost(count)):
        if lowest and option.least_cost(count) >= lowest:
            break
        names = [*option.present, *option.woken]
        taken = _fit(job, access, [suitable[name] for name in names]) if required.issubset(names) else []
        cost = option.cost(target.node.name for target, _, _ in taken)
        if taken and not (lowest and lowest <= cost):
            best, lowest = (option, taken), cost
    return best


def _fit(job: Job, access: Access, candidates: list[_FreeCapacity]) -> _Taken:
    """The first nodes that hold the whole job, or none."""
    required = set(hostlist.expand(job.required_nodes))
    nodes = max(job.node_count.number, len(required), 1)
    each_cpus = max(job.minimum_cpus_per_node.number, 1)
    cpus, all_gpus = max(job.cpus.number, nodes * each_cpus), gpus(job.tres_req_str) or gpus(job.tres_per_job)
    each_gpus = max(min(all_gpus, 1), *map(gpus, (job.tres_per_node, job.tres_per_socket, job.tres_per_task)))
    taken: _Taken = []
    for target in sorted(_suitable(job, access, candidates), key=lambda target: target.node.name not in required):
        later = max(0, nodes - len(taken) - 1)
        # Slurm does not say which CPUs are in use, so they are taken to be among those that the job may have.
        reserved = target.node.usable_cpus - access.cpus(target.node)
        free = 0 if reserved and "none" in job.shared and not access.confined else target.cpus - reserved
        fit = min(free, target.memory // job.memory_per_cpu.number if job.memory_per_cpu.number else free)
        if fit < each_cpus or target.memory < _memory(job, target, each_cpus) or target.gpus < each_gpus:
            continue
        share = min(fit, max(each_cpus, cpus - later * each_cpus)), min(target.gpus, max(each_gpus, all_gpus))
        taken.append((target, *share))
        cpus, all_gpus = cpus - share[0], all_gpus - share[1]
        if len(taken) >= nodes and cpus <= 0 and all_gpus <= 0:
            break
    else:
        return []
    if len(taken) > (job.max_nodes.number or math.inf):
        # The first nodes were too full to hold it within its count. Whole ones may.
        whole = [target for target in candidates if target.unused]
        return _fit(job, access, whole) if len(whole) < len(candidates) else []
    return taken


def _suitable(job: Job, access: Access, candidates: list[_FreeCapacity]) -> Iterator[_FreeCapacity]:
    partitions, excluded = set(job.partition.split(",")), set(hostlist.expand(job.excluded_nodes))
    # `a&b|c` and its plainer forms. Counts and brackets are dropped, which can only widen the choice.
    choices = [set(re.findall(r"[^&,()\[\]]+", each)) for each in re.sub(r"\*[0-9]+", "", job.features).split("|")]
    seconds, types = lifetimes.time_limit_seconds(job), gpu_types(job.gpu_requests)
    for target in candidates:
        node = target.node
        if (
            partitions.intersection(node.partitions)
            and node.name not in excluded
            and (seconds <= target.longest_run or (access.overlaps and target.longest_run))
            and any(choice.issubset(node.features) for choice in choices)
            and (not types or types <= gpu_types(node.gres))
            and (target.unused or "none" not in job.shared)
        ):
            yield target


def _memory(job: Job, target: _FreeCapacity, cpus: int) -> int:
    """A job that states no memory, where the site has no default, gets all that the node has."""
    everything = target.node.real_memory - target.node.specialized_memory
    return job.memory_per_cpu.number * cpus or job.memory_per_node.number or everything
