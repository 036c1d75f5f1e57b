"""Which workers of a set go to which hosts, for the waiting jobs that only those hosts can run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from moorage.kube.model.builtin import Pod
from moorage.slurm.api import names
from moorage.slurm.plan.worker import Worker


class Tie(NamedTuple):
    """Of one job to its hosts."""

    needed: int
    """How many it needs."""
    served: frozenset[str]
    """Those that have a worker for it, or are being sent one by another set."""
    open: frozenset[str]
    """The others, if they would take a worker of this set."""

    @property
    def can_be_met(self) -> bool:
        return len(self.served) + len(self.open) >= self.needed


def destinations(
    ties: Sequence[Tie], slots: Sequence[str], workers: Sequence[Worker], earlier: Mapping[str, str]
) -> dict[str, str]:
    """By slot. `ties` are in the order of priority, and a job may take the workers of those after it."""
    ties = [each for each in ties if each.can_be_met]
    wanted = {host for tie in ties for host in tie.open}
    found = {slot: host for slot, host in earlier.items() if host in wanted and slot in slots}
    ranked, kept = _movable(slots, workers), set[str]()
    for tie in ties:
        coming = tie.open.intersection(found.values())
        missing = max(0, tie.needed - len(tie.served) - len(coming))
        stay = kept | tie.served
        movable = [slot for slot, host in ranked.items() if slot not in found and host not in stay] if missing else []
        if missing <= len(movable):
            found |= zip(movable[:missing], sorted(tie.open - coming), strict=False)
            kept = stay
    return found


def host_of(pod: Pod) -> str:
    """Where it is, or is sent to."""
    if pod.deleting or pod.finished:
        return ""
    return pod.spec.node_name or pod.metadata.annotations.get(names.DESTINATION, "")


def _movable(slots: Sequence[str], workers: Sequence[Worker]) -> dict[str, str]:
    """Each with its host. Those without a pod come first, and then the idle ones."""
    present, ours = {each.slot: each for each in workers if not each.gone}, set(slots)
    free = (each for each in present.values() if each.slot in ours and not each.cordoned)
    ranked = sorted(free, key=lambda each: (each.busy, each.removal_rank()))
    return {slot: "" for slot in slots if slot not in present} | {each.slot: host_of(each.pod) for each in ranked}
