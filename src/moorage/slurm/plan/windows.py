"""The Slurm reservation that stands for the window of a NodeSet's Reservation, and the scontrol commands that keep it.

Slurm holds the queued jobs of a reservation that ends, and cannot move one that has started. So one that is to open
again has the flag WEEKLY: Slurm then advances it at its end, with its jobs, and it can be given its real times.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moorage.slurm.plan.snapshot import Job, Reservation
from moorage.text import hostlist

_RECURS = "WEEKLY"
_FLAGS = ("IGNORE_JOBS", "OVERLAP")
"""With OVERLAP its jobs may start though a worker's end is reserved. They end with the window anyway."""
_MONTH = 30 * 24 * 3600
_PODS_AHEAD = 60
"""The workers' pods are made so many seconds early, and wait at their gate."""


@dataclass(frozen=True)
class Window:
    """The one that is open, or else the next. Times are in seconds since 1970."""

    name: str
    start: int
    end: int
    users: Sequence[str] = ()
    accounts: Sequence[str] = ()
    recurs: bool = False
    held: bool = True
    """The ledger has granted the capacity. An edit that it has yet to confirm does not take that back."""
    lends: bool = False

    def workers_wanted(self, idle_seconds: int) -> range:
        """When all workers should exist, with jobs or without. Idle ones give way if their capacity can be lent."""
        return range(self.start - _PODS_AHEAD, min(self.end, self.start + idle_seconds) if self.lends else self.end)

    def end_in_slurm(self, now: int) -> int:
        """A window without an end is shown about a year ahead."""
        return min(self.end, (max(now, self.start) // _MONTH + 12) * _MONTH)


def could_be_ours(reservation: Reservation) -> bool:
    """An administrator may have used its name between our noting it and Slurm accepting ours."""
    return reservation.flags.issuperset(_FLAGS)


def commands(window: Window, nodes: str, present: Reservation | None, now: int) -> list[list[str]]:
    """Each is tried by itself, so that a user whom Slurm refuses does not keep the times from moving."""
    listed = f"Nodes={nodes}"
    access = {"Users": window.users, "Accounts": window.accounts}
    start = "StartTime=now" if window.start <= now else f"StartTime=uts{window.start}"
    end = f"EndTime=uts{window.end_in_slurm(now)}"
    if present is None:
        flags = ",".join((*_FLAGS, *([_RECURS] if window.recurs else ())))
        admitted = (f"{key}={','.join(names)}" for key, names in access.items() if names)
        return [_scontrol("create", window.name, listed, start, end, f"Flags={flags}", *admitted)]
    changes: list[list[str]] = []
    must_close = present.start <= now < window.start
    if (window.recurs or must_close) != (_RECURS in present.flags):
        changes.append([f"Flags{'-' if _RECURS in present.flags else '+'}={_RECURS}"])
    if must_close:
        changes += [["EndTime=now"]] if now < present.end else []
    elif max(now, present.start) != max(now, window.start):
        changes.append([start, end])
    elif present.end != window.end_in_slurm(now):
        changes.append([end])
    if set(hostlist.expand(present.node_list)) != set(hostlist.expand(nodes)):
        changes.append([listed])
    if (_names(present.users), _names(present.accounts)) != (set(window.users), set(window.accounts)):
        changes.append([f"{key}={','.join(names)}" for key, names in access.items()])
    return [_scontrol("update", window.name, *each) for each in changes]


def release(present: Reservation, jobs: Sequence[Job], now: int) -> Iterator[list[str]]:
    """Running jobs are left to end. Slurm deletes no reservation that has queued ones, but holds those once it ends."""
    own = [job for job in jobs if present.name in job.resv_name.split(",") and not job.has_ended]
    if not own:
        yield ["scontrol", "delete", f"ReservationName={present.name}"]
        return
    if _RECURS in present.flags:
        yield _scontrol("update", present.name, f"Flags-={_RECURS}")
    if now < present.end and not any(job.has_nodes for job in own):
        start = [f"StartTime=uts{now - 2}"] if now < present.start else []
        yield _scontrol("update", present.name, *start, f"EndTime=uts{now - 1}")


def _scontrol(verb: str, name: str, *settings: str) -> list[str]:
    return ["scontrol", verb, f"ReservationName={name}", *settings]


def _names(listed: str) -> set[str]:
    return set(filter(None, listed.split(",")))
