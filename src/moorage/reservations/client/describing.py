"""Reservations in words, as rows and as JSON."""

from collections.abc import Sequence
from datetime import datetime

from moorage.capacity.api import Schedule, amounts, names, topology
from moorage.capacity.api.window import FOREVER, Span, moment, seconds
from moorage.capacity.client.calendar_text import stamps
from moorage.kube.errors import InvalidSpec
from moorage.kube.model import READY, Condition, Manifest, rfc3339
from moorage.reservations.api import Phase, Reservation
from moorage.reservations.api.reasons import RESERVED_IN_SLURM, Reason
from moorage.text import times
from moorage.text.wording import some

_HEADER = "NAME", "STATE", "EACH", "COUNT", "HOSTS", "CLAIMED", "ENDS", "STARTS", "NEXT WINDOW", "SCHEDULE", "DETAIL"
_ONLY_IF_USED = "STARTS", "NEXT WINDOW", "SCHEDULE"
_QUEUED = Reason.NO_ROOM, Reason.OVER_CAP


def phase(reservation: Reservation) -> Phase | None:
    """None until the operator has decided on its present spec."""
    return reservation.status.phase if _ready(reservation) else None


def is_active(reservation: Reservation) -> bool:
    return phase(reservation) is Phase.ACTIVE


def has_expired(reservation: Reservation) -> bool:
    return (ready := _ready(reservation)) is not None and ready.reason == Reason.EXPIRED


def missing_from_slurm(reservation: Reservation) -> Condition | None:
    """Why Slurm does not have the window that `spec.moorage.slurm` asks for."""
    told = reservation.status.condition(RESERVED_IN_SLURM)
    return told if told and not told.holds else None


def earliest_start(reservation: Reservation) -> datetime | None:
    """For one that is refused. Right after it has been moved there, its status still has the start that it took."""
    earliest, is_refused = reservation.status.moorage.earliest_start, phase(reservation) is Phase.FAILED
    return earliest if is_refused and earliest != reservation.spec.moorage.start_time else None


def never_fits(reservation: Reservation) -> bool:
    return phase(reservation) is Phase.FAILED and reservation.status.moorage.earliest_start is None


def next_window(reservation: Reservation, now: datetime) -> Span | None:
    """The one that is open, or else the next to open."""
    if schedule := reservation.spec.moorage.schedule:
        try:
            schedule.check("", now)
        except InvalidSpec:  # it was stored while admission was off, and its status says so
            return None
    return reservation.window.next_span(seconds(now))


def move_command(reservation: Reservation) -> str:
    return f"moorage reserve move {reservation.name} --start earliest"


def outcome(reservation: Reservation, now: datetime) -> str:
    """What to tell the person who has just created or moved it."""
    name, spec, ours = reservation.name, reservation.spec, reservation.spec.moorage
    if not is_active(reservation):
        return "\n".join(_refusal(reservation))
    start = f", for claims from {times.local(ours.start_time)}" if ours.start_time else ""
    end = f", until {times.local(ours.end_time)}" if ours.end_time else ""
    lines = [f"Reservation {name} holds {spec.size.times(ours.count)} on {_hosts(reservation)}{start}{end}."]
    if domain := reservation.status.moorage.domain:
        lines.append(f"All of it is in {topology.in_words(domain)}.")
    if ours.schedule and (span := next_window(reservation, now)):
        lines.append(f"Its schedule is {schedule_in_words(ours.schedule)}. Next window: {window_in_words(span)}.")
    if ours.spares:
        lines.append("Its slots are hot spares, for workers and gangs that lose a node.")
    if recall := reservation.spec.recall_seconds:
        lines.append(f"It lends what is unclaimed to backfill, and gets it back within {recall} s.")
    allowed = ["any namespace" if each == "*" else f"namespace {each}" for each in ours.namespaces]
    allowed += [f"project {spec.project}"] if spec.project else []
    return "\n".join([*lines, f"Pods in {' or '.join(allowed)} claim it with the label {names.RESERVATION}={name}."])


def no_start(reservation: Reservation, timeout: float) -> str:
    """Why `--start earliest` has failed."""
    if not never_fits(reservation):
        return f"no start was settled within {timeout:g} s: {_detail(reservation)}"
    return f"there is no time at which it is sure to fit: {_detail(reservation)}"


def table(reservations: Sequence[Reservation], now: datetime) -> tuple[list[str], list[list[str]]]:
    rows = [_row(each, now) for each in reservations]
    shown = [i for i, name in enumerate(_HEADER) if name not in _ONLY_IF_USED or any(row[i] for row in rows)]
    return [_HEADER[index] for index in shown], [[row[index] for index in shown] for row in rows]


def facts(reservation: Reservation, now: datetime) -> Manifest:
    spec, status = reservation.spec, reservation.status
    span, earliest = next_window(reservation, now), earliest_start(reservation)
    return {
        "name": reservation.name,
        "phase": status.phase,
        "message": _detail(reservation),
        "creator": spec.creator,
        "requests": spec.size.quantities(),
        "count": spec.moorage.count,
        **spec.moorage.to_manifest(),
        "overrun": reservation.overruns,
        "project": spec.project,
        "hosts": status.moorage.hosts,
        "domain": status.moorage.domain,
        "claimed": status.moorage.claimed,
        "nextWindow": span and stamps(span),
        "earliestStart": earliest and rfc3339.stamp(earliest),
    }


def schedule_in_words(schedule: Schedule) -> str:
    return f"'{schedule.cron}' in {schedule.time_zone}, for {schedule.duration}"


def window_in_words(span: Span) -> str:
    return f"{times.local(moment(span.start))} to {times.local(moment(span.end)) if span.end < FOREVER else 'no end'}"


def _refusal(reservation: Reservation) -> list[str]:
    lines = [f"Reservation {reservation.name} holds nothing yet: {_detail(reservation)}."]
    if reservation.status.moorage.hosts:
        lines = [f"Reservation {reservation.name} does not have what it now asks for: {_detail(reservation)}."]
    if earliest := earliest_start(reservation):
        lines.append(f"It would fit from {times.exact(earliest)}. To take that time: {move_command(reservation)}")
    withdraw = f"moorage reserve release {reservation.name}"
    return [*lines, f"It stays queued, and turns active when it can. To withdraw it: {withdraw}"]


def _row(reservation: Reservation, now: datetime) -> tuple[str, ...]:
    spec, status, ready = reservation.spec, reservation.status, reservation.status.condition(READY)
    ours = spec.moorage
    # Cortex's phase calls a queued reservation failed, although it turns active by itself.
    state = "queued" if ready and ready.reason in _QUEUED else status.phase or "pending"
    span, missing = next_window(reservation, now) if ours.schedule else None, missing_from_slurm(reservation)
    return (
        *(reservation.name, state, str(spec.size), str(ours.count), _hosts(reservation)),
        str(amounts.Amounts.of(status.moorage.claimed)),
        times.local(ours.end_time) if ours.end_time else "never",
        times.local(ours.start_time) if ours.start_time else "",
        ("open now" if span.start <= seconds(now) else times.local(moment(span.start))) if span else "",
        schedule_in_words(ours.schedule) if ours.schedule else "",
        _detail(reservation) if not reservation.ready else f"not in Slurm: {missing.message}" if missing else "",
    )


def _ready(reservation: Reservation) -> Condition | None:
    return reservation.status.condition(READY) if reservation.observed else None


def _detail(reservation: Reservation) -> str:
    return ready.message if (ready := _ready(reservation)) else "the operator has not yet seen it"


def _hosts(reservation: Reservation) -> str:
    return some(sorted(set(reservation.status.moorage.hosts)))
