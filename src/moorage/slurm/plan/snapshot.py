"""What Slurm says of its nodes, jobs, partitions and reservations, in the fields that REST v0.0.42 to v0.0.45 share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache

import msgspec

from moorage.kube.model import rfc3339
from moorage.slurm.api.reasons import DRAIN_PREFIX, DrainReason
from moorage.text import hostlist

NO_REASON = "none"
"""Without accounting Slurm never clears a reason, and would show ours for a later fault. This reads as no reason."""
NOWHERE = {False: "224.0.0.0", True: "ff05::"}
"""The address of a node without a pod, in IPv4 and IPv6. `scripts/beside-slurmctld.sh` gives the reason."""

_UNFINISHED = ("PENDING", "RUNNING", "SUSPENDED")
_ENDED = ("FAILED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED", "CANCELLED")
STATES = (*_UNFINISHED, *_ENDED, "COMPLETED")
"""Of a job. Among an array's tasks, one in the earliest of these stands for all."""

_BUSY = frozenset({"ALLOCATED", "MIXED", "COMPLETING"})
_OUT_OF_SERVICE = frozenset({"DRAIN", "DOWN", "FAIL"})
_LOST = ("Not responding", "Node unexpectedly rebooted")
# Slurm keeps no other note of who has drained a node.
_REFUSAL = re.compile(
    r"Low (CPUs|RealMemory|TmpDisk|socket)|gres/\S+ (count|type|GRES) |(Core|Mem)Spec |Could not unpack gres"
    r"|Failed to (parse dynamic_conf|set topology)|Reported active features|RestrictedCoresPerGPU"
)
_UNLIMITED_SECONDS = 2**63 // 10**9  # Slinky's deadline for a job without a time limit: some 292 years
_GPUS = re.compile(r"(?:^|,)(?:gres[/:])?gpu(:[A-Za-z][^:=,(]*)?(?:[:=]([0-9]+))?(?=$|[,(])")


def gpus(gres: str) -> int:
    """The GPUs in a list such as `gpu:h100:8(S:0-1)` or `cpu=2,gres/gpu=4`. An entry without a type is the total."""
    entries = [(model, int(count or 1)) for model, count in _GPUS.findall(gres)]
    return sum(count for model, count in entries if not model) or sum(count for _, count in entries)


def gpu_types(gres: str) -> set[str]:
    return {model[1:] for model, _ in _GPUS.findall(gres) if model}


def time_stamp(seconds: int) -> str:
    return rfc3339.stamp(datetime.fromtimestamp(seconds, UTC))


class Reply(msgspec.Struct, frozen=True, gc=False):
    """Any part of a reply of slurmrestd."""


class Number(Reply, frozen=True):
    set: bool = False
    infinite: bool = False
    number: int = 0

    @property
    def value(self) -> int | None:
        return self.number if self.set and not self.infinite else None


class SlurmNode(Reply, frozen=True):
    name: str
    state: frozenset[str] = frozenset()
    reason: str = ""
    reason_changed_at: Number = Number()
    address: str = ""
    comment: str = ""
    extra: str = ""
    features: tuple[str, ...] = ()
    topology: str = ""
    partitions: tuple[str, ...] = ()
    weight: int = 1
    cpus: int = 0
    effective_cpus: int = 0
    threads: int = 1
    alloc_cpus: int = 0
    real_memory: int = 0
    specialized_memory: int = 0
    alloc_memory: int = 0
    gres: str = ""
    gres_used: str = ""
    last_busy: Number = Number()
    slurmd_start_time: Number = Number()

    @property
    def usable_cpus(self) -> int:
        return self.effective_cpus or self.cpus

    @property
    def busy(self) -> bool:
        return bool(self.state & _BUSY)

    @property
    def in_service(self) -> bool:
        return not self.state & _OUT_OF_SERVICE

    @property
    def drained(self) -> bool:
        """No job runs here, and Slurm will start none. A node that is merely down may come back by itself."""
        return bool(self.state & {"DRAIN", "FAIL"}) and not (self.busy or "UNDRAIN" in self.state)

    @property
    def held_by_us(self) -> bool:
        return not self.in_service and self.reason.startswith(DRAIN_PREFIX)

    @property
    def is_placeholder(self) -> bool:
        """It stands for a worker that autoscaling may start, and nothing can answer for it until one registers."""
        is_down = "DOWN" in self.state and self.address in NOWHERE.values()
        return is_down and self.reason.startswith(DrainReason.SCALED_TO_ZERO.in_slurm)

    @property
    def lost(self) -> bool:
        """Slurm itself has set the node down, and will bring it back when it hears from it."""
        return self.state & _OUT_OF_SERVICE == {"DOWN"} and (self.reason == NO_REASON or self.reason.startswith(_LOST))

    @property
    def refused(self) -> bool:
        """What slurmd reports does not fit the record. Slurm may give no reason for that, or leave the one it finds."""
        return "INVALID_REG" in self.state and (self.lacks_reason or self.held_by_us or self.blames_registration)

    @property
    def lacks_reason(self) -> bool:
        return self.reason in ("", NO_REASON)

    @property
    def blames_registration(self) -> bool:
        return bool(_REFUSAL.match(self.reason))

    @property
    def held_by_others(self) -> bool:
        """An administrator, or a script of theirs, has taken the node out of service."""
        return not (self.in_service or self.held_by_us or self.lost or self.refused)


class Job(Reply, frozen=True):
    job_id: int
    user_id: int = 0
    name: str = ""
    user_name: str = ""
    account: str = ""
    job_state: frozenset[str] = frozenset()
    state_reason: str = ""
    admin_comment: str = ""
    burst_buffer: str = ""
    burst_buffer_state: str = ""
    dependency: str = ""
    partition: str = ""
    resv_name: str = ""
    priority: Number = Number()
    nodes: str = ""
    eligible_time: Number = Number()
    start_time: Number = Number()
    submit_time: Number = Number()
    end_time: Number = Number()
    batch_flag: bool = False
    requeue: bool = False
    het_job_id: Number = Number()
    time_limit: Number = Number()
    node_count: Number = Number()
    cpus: Number = Number()
    minimum_cpus_per_node: Number = Number()
    memory_per_node: Number = Number()
    memory_per_cpu: Number = Number()
    tres_req_str: str = ""
    tres_per_job: str = ""
    tres_per_node: str = ""
    tres_per_socket: str = ""
    tres_per_task: str = ""
    shared: tuple[str, ...] = ()
    features: str = ""
    extra: str = ""
    required_nodes: str = ""
    excluded_nodes: str = ""
    max_nodes: Number = Number()
    required_switches: int = 0
    array_job_id: Number = Number()
    array_task_id: Number = Number()
    array_task_string: str = ""
    array_max_tasks: Number = Number()

    @property
    def state(self) -> str:
        """Without flags such as COMPLETING."""
        return next((each for each in STATES if each in self.job_state), "PENDING")

    @property
    def has_nodes(self) -> bool:
        return "RUNNING" in self.job_state or "SUSPENDED" in self.job_state

    @property
    def has_ended(self) -> bool:
        return self.state not in _UNFINISHED

    @property
    def may_requeue(self) -> bool:
        return self.batch_flag and self.requeue

    @property
    def gpu_requests(self) -> str:
        """Without accounting, `tres_req_str` has no GPUs."""
        return ",".join((self.tres_per_job, self.tres_per_node, self.tres_per_socket, self.tres_per_task))

    @property
    def address(self) -> str:
        """For scontrol. An array's id alone would stand for all of its tasks."""
        if not self.array_job_id.number:
            return str(self.job_id)
        tasks = self.waiting_tasks
        spans = (f"{each[0]}-{each[-1]}" if each.step == 1 else ",".join(map(str, each)) for each in tasks)
        return f"{self.array_job_id.number}_[{','.join(spans) or self.array_task_id.number}]"

    @property
    def whole(self) -> str:
        """Like `address`, with all components of a heterogeneous job."""
        return str(self.het_job_id.number or self.address)

    @property
    def waiting_tasks(self) -> list[range]:
        """The tasks of an array that have yet to start are one record."""
        spans = re.findall(r"([0-9]+)(?:-([0-9]+))?(?::([0-9]+))?", self.array_task_string.partition("%")[0])
        return [range(int(first), int(last or first) + 1, int(step or 1)) for first, last, step in spans]


class _Cores(Reply, frozen=True):
    node: str = ""
    core: str = ""


class Reservation(Reply, frozen=True):
    """One of Slurm's own, as `scontrol create reservation` makes them."""

    name: str
    node_list: str = ""
    core_specializations: tuple[_Cores, ...] = ()
    """Empty if it has whole nodes."""
    flags: frozenset[str] = frozenset()
    users: str = ""
    accounts: str = ""
    start_time: Number = Number()
    end_time: Number = Number()

    @property
    def start(self) -> int:
        return self.start_time.number

    @property
    def end(self) -> int:
        return self.start + _UNLIMITED_SECONDS if self.end_time.infinite else self.end_time.number

    def cpus_of(self, node: SlurmNode) -> int:
        if not self.core_specializations:
            return node.usable_cpus if node.name in _names(self.node_list) else 0
        cores = ",".join(each.core for each in self.core_specializations if each.node == node.name)
        return len(hostlist.numbers(cores)) * node.threads


@lru_cache(maxsize=256)
def _names(nodes: str) -> frozenset[str]:
    return frozenset(hostlist.expand(nodes))


@dataclass(frozen=True)
class Snapshot:
    nodes: Mapping[str, SlurmNode]
    jobs: Sequence[Job]
    partitions: Mapping[str, Sequence[str]]
    """The state of each."""
    in_control: str = ""
    """With backup controllers, the host name of the first that answers."""
    release: str = ""
    reservations: Sequence[Reservation] = ()

    @cached_property
    def by_feature(self) -> dict[str, list[SlurmNode]]:
        found: dict[str, list[SlurmNode]] = {}
        for node in self.nodes.values():
            for feature in set(node.features):
                found.setdefault(feature, []).append(node)
        return found

    @cached_property
    def pending_with_extra(self) -> list[Job]:
        return [job for job in self.jobs if job.extra and "PENDING" in job.job_state]

    @cached_property
    def named_by_jobs(self) -> set[str]:
        """Slurm fails a job, at its next reconfiguration, if a node that the job names has no record."""
        unfinished = (job for job in self.jobs if not job.has_ended)
        return {name for job in unfinished for name in hostlist.expand(f"{job.required_nodes},{job.excluded_nodes}")}

    @cached_property
    def deadlines(self) -> dict[str, int]:
        """When the last job on each node must end. Suspended jobs count, though their node calls itself idle."""
        latest: dict[str, int] = {}
        for job in self.jobs:
            if job.has_nodes:
                minutes = job.time_limit.value
                end = job.start_time.number + (_UNLIMITED_SECONDS if minutes is None else 60 * minutes)
                for name in hostlist.expand(job.nodes):
                    latest[name] = max(end, latest.get(name, 0))
        return latest
