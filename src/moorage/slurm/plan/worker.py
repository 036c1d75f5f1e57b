"""One worker, as Kubernetes and Slurm each see it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from moorage.capacity.api import names as capacity
from moorage.capacity.api import quarantine
from moorage.kube.model import Reference
from moorage.kube.model.builtin import Node, Pod
from moorage.slurm.api import names
from moorage.slurm.api.names import SLURMD
from moorage.slurm.api.reasons import DrainReason
from moorage.slurm.plan.snapshot import SlurmNode

STATE_CONDITION = "SlurmNodeState"
STOP_TIME = timedelta(seconds=60)
"""Slurm notices a job's time limit within 30 s, and gives it 30 s more to stop."""

_PLACEHOLDER = DrainReason.SCALED_TO_ZERO.in_slurm
_DISPLACED = tuple(
    each.in_slurm for each in (DrainReason.HOST_LOST, DrainReason.QUARANTINED, DrainReason.BEING_CHECKED)
)
_REGISTRATION = timedelta(seconds=30)
_SHORTEST_JOB = timedelta(minutes=1)
_EPOCH = datetime.fromtimestamp(0, UTC)
_CLOCK_SKEW = 10
_PHASES = {"Pending": 0, "Unknown": 1, "Running": 2}


def slot_of(pod: Pod) -> str:
    """Slinky's pods lack our annotation."""
    if stated := pod.metadata.annotations.get(names.SLOT):
        return stated
    per_node = pod.metadata.labels.get(names.SCALING_MODE) == "DaemonSet"
    return pod.spec.node_name if per_node else pod.name.rpartition("-")[2]


def out_of_service(pod: Pod) -> str | None:
    """Slurm's reason, if it gives this worker no jobs."""
    states = (pod.condition(STATE_CONDITION + state) for state in ("Drain", "Down", "Fail"))
    return next((each.message for each in states if each), None)


def is_idle(pod: Pod) -> bool:
    """As far as the pod shows. Unknown is not idle."""
    states = (pod.condition(STATE_CONDITION + state) for state in ("Idle", "Down"))
    is_busy = names.POD_DEADLINE in pod.metadata.annotations or pod.condition(STATE_CONDITION + "Completing")
    return any(states) and not is_busy


def being_drained(pods: Iterable[Pod]) -> list[Reference]:
    """The first few workers that get no new jobs, and still have some."""
    busy = (pod for pod in pods if out_of_service(pod) is not None and names.POD_DEADLINE in pod.metadata.annotations)
    return [pod.reference for pod in sorted(busy, key=lambda pod: pod.name)[:5]]


@dataclass(frozen=True)
class Worker:
    pod: Pod
    host: Node | None = None
    slurm_answers: bool = False
    node: SlurmNode | None = None
    """None if Slurm has no such node, or does not answer."""
    deadline: int | None = None
    """When its jobs must have ended. None if it has none."""

    @cached_property
    def slot(self) -> str:
        return slot_of(self.pod)

    @property
    def gone(self) -> bool:
        return self.pod.deleting or self.pod.finished

    @property
    def revision(self) -> str:
        return self.pod.metadata.labels.get(names.REVISION_HASH, "")

    @property
    def cordoned(self) -> bool:
        return self.pod.metadata.annotations.get(names.POD_CORDON, "").lower() == "true"

    @property
    def cordoned_by_hand(self) -> bool:
        return self.cordoned and names.CORDONED_BY_US not in self.pod.metadata.annotations

    @property
    def serving(self) -> bool:
        """Whether slurmd has come up in the present container. Jobs do not outlive a container."""
        slurmd = self.pod.container(SLURMD.name)
        return (
            self.pod.status.phase in ("Running", "Unknown")
            and not (slurmd.state.waiting or slurmd.state.terminated)
            and (slurmd.started or not slurmd.state.running)
        )

    @property
    def registered(self) -> bool:
        """Whether the node's record is from this very slurmd, and not left by an earlier one."""
        running = self.pod.container(SLURMD.name).state.running
        if not (self.node and running and running.started_at) or "INVALID_REG" in self.node.state:
            return False
        return self.node.slurmd_start_time.number >= running.started_at.timestamp()

    @property
    def accepted_after_refusal(self) -> bool:
        """Slurm leaves its drain in place. One that the pod had before the refusal is somebody else's."""
        drain = self.pod.condition(STATE_CONDITION + "Drain")
        if not (self.node and self.node.blames_registration and drain and drain.last_transition_time):
            return False
        is_slurms = drain.last_transition_time.timestamp() + _CLOCK_SKEW >= self.node.reason_changed_at.number
        return is_slurms and self.registered and "DRAIN" in self.node.state

    @property
    def once_known(self) -> bool:
        """Its pod shows that Slurm has had a record of it."""
        return any(each.type.startswith(STATE_CONDITION) for each in self.pod.status.conditions)

    @property
    def forgotten(self) -> bool:
        """Slurm once had this node and has it no more, so its record was deleted, which Slurm refuses under a job."""
        return self.slurm_answers and self.node is None and self.once_known

    @property
    def unregistered_at(self) -> datetime | None:
        """When to give up on it. A placeholder that is made just as slurmd registers takes its record's place."""
        since, node = self.ready_since(), self.node
        is_placeholder = node and node.reason == _PLACEHOLDER and not node.slurmd_start_time.number
        return since + _REGISTRATION if since and is_placeholder else None

    @property
    def busy(self) -> bool:
        return self.deadline is not None or (self.node is not None and self.node.busy)

    @property
    def empty(self) -> bool:
        """Certain to hold no job and to get none. Unknown is not empty."""
        if self.node:
            return self.node.drained and not self.busy
        if self.slurm_answers:
            return self.forgotten or not self.serving
        return not (self.serving or self.pod.container(SLURMD.name).state.running)

    @property
    def dead(self) -> bool:
        """Its jobs have no process. Kubernetes and Slurm must both have lost it, since either alone can be cut off."""
        return self._is_silent and not self.serving

    @property
    def host_lost(self) -> bool:
        """Kubernetes and Slurm have both lost the machine, or it has been declared to be off."""
        if self.host is None:
            return bool(self.pod.spec.node_name) and self.serving and self._is_silent
        has_never_run = self.slurm_answers and self.node is None and not self.serving
        return quarantine.is_out_of_service(self.host) or (not self.host.ready and (self._is_silent or has_never_run))

    @property
    def is_replacement(self) -> bool:
        """Its predecessor had to leave its host, and Slurm has yet to take it into service."""
        return self.node is not None and self.node.held_by_us and self.node.reason.startswith(_DISPLACED)

    @property
    def _is_silent(self) -> bool:
        return self.node is not None and "NOT_RESPONDING" in self.node.state

    @property
    def backfills(self) -> bool:
        """It asks for held capacity. It has an `evict_at` only if it gets that, and not free capacity."""
        return capacity.BACKFILL_SECONDS in self.pod.metadata.annotations

    @property
    def has_contract(self) -> bool:
        return names.CONTRACT_END in self.pod.metadata.annotations

    @property
    def contract_end(self) -> datetime | None:
        return self._moment(names.CONTRACT_END)

    @property
    def evict_at(self) -> datetime | None:
        return self._moment(capacity.EVICT_AT)

    @property
    def end(self) -> datetime | None:
        """When it loses its capacity."""
        return self.contract_end or self.evict_at

    @property
    def jobs_end(self) -> datetime | None:
        """When its jobs must have reached their time limits."""
        return self.contract_end or (self.evict_at and self.evict_at - STOP_TIME)

    @property
    def retires_at(self) -> datetime | None:
        """A reservation's worker stays to its end, since its successor would have the same."""
        if self.backfills and self.jobs_end:
            return self.jobs_end - _SHORTEST_JOB
        return self._moment(names.RETIRE_AT) or self.evict_at

    def _moment(self, annotation: str) -> datetime | None:
        if text := self.pod.metadata.annotations.get(annotation):
            with suppress(ValueError, OverflowError):
                return max(datetime.fromisoformat(text).astimezone(UTC), _EPOCH)
        return None

    def retired(self, now: datetime) -> bool:
        return self.retires_at is not None and now >= self.retires_at

    def ready_since(self) -> datetime | None:
        ready = self.pod.condition("Ready")
        return ready.last_transition_time if ready and self.pod.ready and not self.gone else None

    def available(self, now: datetime, min_ready: int) -> bool:
        since = self.ready_since()
        is_too_new = min_ready and since and now < since + timedelta(seconds=min_ready)
        return self.pod.ready and not (self.gone or is_too_new)

    def removal_rank(self) -> tuple[object, ...]:
        """The worker with the lowest rank goes first."""
        cost = self.pod.metadata.annotations.get(names.POD_DELETION_COST, "")
        return (
            bool(self.pod.spec.node_name),
            _PHASES.get(self.pod.status.phase, 0),
            self.pod.ready,
            int(cost) if cost.removeprefix("-").isdecimal() else 0,
            self.deadline or 0,
            not self.cordoned,
            -int(self.slot) if self.slot.isdecimal() else 0,
        )
