"""The next step on one node, so that each pool's placeholders, claimants and backfill add up to its size.

A hand-over goes: taint the node, delete the placeholder, let the pod in, hold the remainder, remove the taint.
The pod is let in only once the capacity is vacant, so it never preempts another.
No step is recorded. Each follows from the pods and the taint, so a new operator goes on where the last one died.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from moorage.capacity.api.amounts import NOTHING, Amounts
from moorage.capacity.api.window import moment
from moorage.capacity.plan import nominations, pods
from moorage.capacity.plan.admissions import Admitted
from moorage.capacity.plan.node_info import NodeInfo
from moorage.capacity.plan.nominations import Nomination
from moorage.capacity.plan.pools import Pool, SlotInfo
from moorage.kube.model.builtin import Pod

_BEFORE_AN_END, _AFTER_AN_END = timedelta(seconds=2), timedelta(seconds=10)
"""A claimant may take minutes to stop, and its node is tainted only while it is most likely to."""
_BEFORE_A_START, _AFTER_A_START = timedelta(seconds=8), timedelta(seconds=2)
"""A placeholder that is started just then would only have to be stopped again, while the owner waits."""
_BACKOFF = timedelta(seconds=5)
"""Between two placeholders that a kubelet rejects."""


class NewPlaceholder(NamedTuple):
    pool: Pool
    amounts: Amounts
    hand_over: str = ""
    """The value of the taint that it tolerates."""


@dataclass
class Step:
    """To be carried out in this order."""

    taint: bool = False
    adopt: list[Pod] = field(default_factory=list)
    """Placeholders of a slot that has joined the calendar. They must outlive its Hold, since others rely on them."""
    withdraw: list[Pod] = field(default_factory=list)
    """Placeholders that hold nothing."""
    vacate: list[Pod] = field(default_factory=list)
    ungate: list[tuple[SlotInfo, Pod]] = field(default_factory=list)
    admit: list[Admitted] = field(default_factory=list)
    create: list[NewPlaceholder] = field(default_factory=list)
    create_nominated: list[Nomination] = field(default_factory=list)
    nominate: list[Pod] = field(default_factory=list)
    untaint: bool = False
    wake_at: list[datetime] = field(default_factory=list)


class _Balance(NamedTuple):
    pool: Pool
    surplus: list[Pod]
    gaps: tuple[Amounts, Amounts, Amounts]
    """What new placeholders should hold: for slots that are granted, being placed, and short.

    The share of a claimant that is ending is in it.
    """
    exposed: bool
    """Some of what is granted is, or is about to be, open to any pod."""


def next_step(node: NodeInfo, now: datetime) -> Step:
    if not node.node.ready:
        unused = [pod for pool in node.pools if not pool.slots for pod in pool.placeholders]
        return Step(withdraw=[*node.nominated], vacate=unused, untaint=bool(node.hand_over))
    balances = [_balance(pool, node.lent[pool.id], now) for pool in node.pools]
    arriving = [(info, pod) for info in node.slots if info.slot.granted for pod in info.arriving]
    wanted = nominations.wanted(node)
    # Where capacity is lent or saved, a new slot too gets its placeholders behind the taint, which stays until then.
    is_cleared = node.hand_over and node.vacant.covers(Amounts.total(each.gaps[1] for each in balances))
    guarded = bool(wanted or node.nominated or node.evictable or is_cleared)
    letting_in = bool(arriving or node.admitted)
    changing = letting_in or any(each.exposed or (guarded and each.gaps[1]) for each in balances)
    in_place = set(wanted) <= {nominations.of(pod) for pod in node.nominated if pods.is_nominated(pod)}
    tainted = changing or (not in_place and (bool(node.hand_over) or nominations.is_guaranteed_by_one(node)))
    if tainted and not node.hand_over:
        return Step(taint=True)

    step, hand_over = Step(untaint=bool(node.hand_over) and not tainted), node.hand_over if tainted else ""
    for pool, surplus, (granted, placing, short), _ in balances:
        step.adopt += [pod for pod in pool.bound if pods.slot_of(pod) != pool.id and not pod.deleting]
        if tainted or not (granted or placing or short):
            step.vacate += surplus
        # A placeholder outranks any claimant, and would take the capacity that was cleared for it.
        opened_by = _opening(pool, now) if granted else None
        step.wake_at += filter(None, [opened_by])
        new = [] if letting_in or (opened_by and tainted) else [NewPlaceholder(pool, granted, hand_over)]
        if not guarded:
            new.append(NewPlaceholder(pool, placing))
        elif not letting_in and node.vacant.covers(granted + placing):  # or a gang's would preempt
            new.append(NewPlaceholder(pool, placing, hand_over))
        new = [each for each in (*new, NewPlaceholder(pool, short)) if each.amounts]
        if not tainted:
            new += _for_what_is_lent(pool, node) + ([] if wanted else _standbys(pool, node))
        _sync_pending(step, pool, new, hand_over, now)
        step.wake_at += [edge for each in pool.claimants for window in _end_windows(each.pod) for edge in window]

    # They would keep out the very pods that the hand-over is for.
    _sync_nominated(step, node, [] if changing else wanted)
    if not node.nominated:
        _let_in(step, node, arriving)
    return step


def _let_in(step: Step, node: NodeInfo, arriving: list[tuple[SlotInfo, Pod]]) -> None:
    on_their_way = [pod for _, pod in arriving if not pods.is_gated(pod)]
    on_their_way += [each.pod for each in node.admitted if each.tolerates(node.hand_over)]
    vacant = node.vacant - Amounts.total(map(pods.demand, on_their_way))
    returned = _returned(node)
    for info, pod in sorted(arriving, key=lambda each: each[0].hold.spec.recall_seconds):
        if pods.is_gated(pod) and vacant.covers(need := pods.demand(pod)):
            if info.lends and node.evictable:
                if not returned.covers(share := need.only(info.slot.size)):
                    continue
                returned -= share
            step.ungate.append((info, pod))
            vacant -= need
    for each in () if arriving else node.admitted:
        if each.complete and not each.tolerates(node.hand_over) and vacant.covers(need := pods.demand(each.pod)):
            step.admit.append(each)
            vacant -= need


def _returned(node: NodeInfo) -> Amounts:
    """What the claimants of slots that lend may take. Whatever else is vacant belongs to slots that do not lend."""
    open_now = [info for info in node.slots if info.slot.granted and info.slot.window.is_open(node.now)]
    kept = (info.slot.size for info in open_now if not info.lends)
    claimants = (each for info in open_now if info.lends for each in info.claimants)
    taken = (each.claim.share for each in claimants if not pods.is_gated(each.pod))
    lent = (each.demand for each in node.evictable if each.pod.spec.node_name)
    return node.capacity - Amounts.total((*kept, *taken, *lent))


def _balance(pool: Pool, lent: Amounts, now: datetime) -> _Balance:
    gap, lingering = pool.size - lent, NOTHING
    for claim, pod in pool.claimants:
        if not (windows := _end_windows(pod)):
            gap -= claim.share
        elif not any(start <= now < end for start, end in windows):
            lingering += claim.share
    gap, surplus = gap.beyond(NOTHING), []
    for pod in sorted(pool.bound, key=lambda pod: (not pods.is_admitted(pod), -sum(pods.demand(pod).values()))):
        if pod.deleting:
            continue
        if gap.covers(demand := pods.demand(pod)) and (demand or lent):
            gap -= demand
        else:
            surplus.append(pod)
    granted, promised = gap.beyond(pool.size - pool.granted), gap.beyond(pool.size - pool.promised)
    exposed = bool(granted.beyond(lingering) or (gap and surplus and pool.granted))
    return _Balance(pool, surplus, (granted, promised - granted, gap - promised), exposed)


def _opening(pool: Pool, now: datetime) -> datetime | None:
    """If a window is about to open, or just has: when its waiting pods will have their claims."""
    spans = (each.slot.window.next_span(pool.now) for each in pool.slots if each.slot.granted)
    starts = (moment(span.start) for span in spans if span)
    return max(
        (start + _AFTER_A_START for start in starts if -_BEFORE_A_START < now - start < _AFTER_A_START), default=None
    )


def _end_windows(pod: Pod) -> list[tuple[datetime, datetime]]:
    return [(end - _BEFORE_AN_END, end + _AFTER_AN_END) for end in pods.likely_ends(pod)]


def _for_what_is_lent(pool: Pool, node: NodeInfo) -> list[NewPlaceholder]:
    """One that requests nothing, so that a drain waits and an autoscaler spares the node even if all of it is lent."""
    is_needed = node.lent[pool.id] and all(pod.deleting for pod in pool.bound)
    return [NewPlaceholder(pool, NOTHING)] if is_needed else []


def _standbys(pool: Pool, node: NodeInfo) -> list[NewPlaceholder]:
    """Behind each claimant on a full node a placeholder waits, to be first in line if it ends without warning."""
    claimants = (each for info in pool.slots if info.hold.spec.lasting for each in info.claimants)
    shares = [each.claim.share for each in claimants if not (each.arriving or pods.likely_ends(each.pod))]
    return [NewPlaceholder(pool, share) for share in shares if not node.reclaimable.covers(share)]


def _sync_pending(step: Step, pool: Pool, wanted: list[NewPlaceholder], hand_over: str, now: datetime) -> None:
    """Makes the pool's pending placeholders those that are wanted."""
    for pod in pool.placeholders:
        if pod.spec.node_name or pod.deleting:
            continue
        tolerated = hand_over if pods.hand_over_of(pod) == hand_over else ""
        if match := next((each for each in wanted if each[1:] == (pods.demand(pod), tolerated)), None):
            wanted.remove(match)
        elif tolerated or not hand_over:  # the others cannot bind while the node is tainted
            step.withdraw.append(pod)
    for pod in (pod for pod in pool.placeholders if pod.finished and not pod.deleting):
        if (retry := (pod.metadata.creation_timestamp or now) + _BACKOFF) > now:
            step.wake_at.append(retry)
            wanted = []
        else:
            step.withdraw.append(pod)
    step.create += wanted


def _sync_nominated(step: Step, node: NodeInfo, wanted: list[Nomination]) -> None:
    """An old one goes only once its successor counts."""
    present = {nominations.of(pod): pod for pod in node.nominated if not pod.deleting}
    current = [present[each] for each in wanted if each in present]
    step.create_nominated = [each for each in wanted if each not in present]
    # Before the scheduler has looked at the pod, it could overwrite the nomination with what it had read.
    step.nominate = [pod for pod in current if pod.unschedulable and not pods.is_nominated(pod)]
    if not step.create_nominated and all(map(pods.is_nominated, current)):
        step.withdraw += [pod for pod in node.nominated if pod not in current]
