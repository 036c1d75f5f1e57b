"""Which workers a set should have, in each of its three modes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count, islice

from moorage.capacity import predicates
from moorage.kube.model import Manifest
from moorage.kube.model.builtin import Node
from moorage.slurm.api import NodeSet
from moorage.slurm.plan.worker import Worker
from moorage.text import hostlist


@dataclass(frozen=True)
class Members:
    slots: Sequence[str]
    """Each should have a pod. A worker in any other slot is surplus."""
    review_at: datetime | None = None
    """When the answer will change by the passing of time alone."""


def remembered(node_set: NodeSet, ranges: str) -> list[str]:
    return [node_set.slot(ordinal) for ordinal in hostlist.numbers(ranges)]


def counted(node_set: NodeSet, workers: Sequence[Worker]) -> Members:
    """A slot keeps its place while its pod is replaced. New ones take the lowest free numbers; gaps stay."""
    by_rank = [worker.slot for worker in sorted(_numbered(workers), key=Worker.removal_rank, reverse=True)]
    vacant = _vacant(node_set, workers)
    # A worker that is being replaced must not lose its place, and its claims, to one that was already leaving.
    leaving = set(remembered(node_set, node_set.status.moorage.leaving))
    if not vacant:
        leaving &= {worker.slot for worker in workers if worker.revision != node_set.status.node_set_hash}
    slots = sorted([*by_rank, *vacant], key=leaving.__contains__)[: node_set.spec.replicas]
    taken = set(map(int, (*by_rank, *vacant)))
    fresh = (node_set.slot(ordinal) for ordinal in count() if ordinal not in taken)
    return Members([*slots, *islice(fresh, node_set.spec.replicas - len(slots))])


def on_nodes(pod_spec: Manifest, hosts: Sequence[Node], workers: Sequence[Worker]) -> Members:
    """A cordoned node keeps the worker it has, and gets no new one: `kubectl drain` could never end otherwise."""
    occupied = {worker.slot for worker in workers if not worker.gone}
    slots = [host.name for host in hosts if predicates.fits(pod_spec, host, already_there=host.name in occupied)]
    return Members(slots)


def startable(node_set: NodeSet) -> set[str]:
    """The names of the Slurm nodes that autoscaling may start."""
    scaling = node_set.spec.moorage.autoscaling
    ordinals = range(scaling.max_replicas if scaling else 0)
    return {node_set.hostname_prefix + node_set.slot(ordinal) for ordinal in ordinals}


def startable_range(node_set: NodeSet) -> str:
    """The same, as a host list."""
    scaling = node_set.spec.moorage.autoscaling
    assert scaling
    return f"{node_set.hostname_prefix}[{node_set.slot(0)}-{node_set.slot(scaling.max_replicas - 1)}]"


def on_demand(
    node_set: NodeSet,
    workers: Sequence[Worker],
    needed: Collection[str] | None,
    idle_timeout: timedelta,
    now: datetime,
    at_least: int = 0,
    released: Collection[str] = (),
) -> Members:
    """`needed` names the Slurm nodes that waiting jobs would use. None means unknown, and then nobody leaves.

    `at_least` raises the set's own minimum. `released` names the nodes that were scaled in, which the status may
    not show yet.
    """
    scaling = node_set.spec.moorage.autoscaling
    assert scaling
    allowed = [node_set.slot(ordinal) for ordinal in range(scaling.max_replicas)]
    slots = [slot for slot in allowed if node_set.hostname_prefix + slot in (needed or ())]
    lost = (slot for slot in _vacant(node_set, workers) if node_set.hostname_prefix + slot not in released)
    slots += [slot for slot in lost if int(slot) < scaling.max_replicas]
    idle, timeouts = [], []
    for worker in sorted(_numbered(workers), key=Worker.removal_rank, reverse=True):
        if int(worker.slot) >= scaling.max_replicas:
            continue
        timeout = _idle_since(worker, now) + idle_timeout
        if needed is None or worker.busy:
            slots.append(worker.slot)
        elif worker.retired(now):  # or each replacement would begin the idle timeout anew
            continue
        elif now < timeout:
            slots.append(worker.slot)
            timeouts.append(timeout)
        else:
            idle.append(worker.slot)
    kept = dict.fromkeys(slots)
    spare = (slot for slot in dict.fromkeys((*idle, *allowed)) if slot not in kept)
    least = max(scaling.min_replicas, at_least)
    return Members([*kept, *islice(spare, max(0, least - len(kept)))], min(timeouts, default=None))


def to_create(node_set: NodeSet, slots: Sequence[str], workers: Sequence[Worker]) -> list[str]:
    """The vacant slots, lowest first, as far as pacing allows. A slot is vacant once its last pod has quite gone."""
    occupied = {worker.slot for worker in workers}
    vacant = sorted((slot for slot in slots if slot not in occupied), key=lambda slot: (len(slot), slot))
    if pace := node_set.spec.moorage.max_starting:
        starting = sum(1 for worker in workers if not (worker.gone or worker.serving))
        return vacant[: max(0, pace - starting)]
    return vacant


def _vacant(node_set: NodeSet, workers: Sequence[Worker]) -> list[str]:
    """The slots that were wanted and have lost their pod."""
    present = {int(worker.slot) for worker in _numbered(workers)}
    return [slot for slot in remembered(node_set, node_set.status.moorage.ordinals) if int(slot) not in present]


def _numbered(workers: Sequence[Worker]) -> list[Worker]:
    return [worker for worker in workers if not worker.gone and worker.slot.isdecimal()]


def _idle_since(worker: Worker, now: datetime) -> datetime:
    since = worker.ready_since() or worker.pod.metadata.creation_timestamp or now
    return max(since, datetime.fromtimestamp(worker.node.last_busy.number, now.tzinfo)) if worker.node else since
