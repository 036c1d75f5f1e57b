"""Reservations in Slurm: a window as a reservation there, which the NodeSet's pass keeps, and spares for workers."""

from collections.abc import Sequence

from moorage.capacity import ledger_cache, spares
from moorage.capacity.api import Hold
from moorage.capacity.api.window import moment, seconds
from moorage.framework.part import Part
from moorage.kube.errors import Waiting
from moorage.kube.model import READY, Condition, Key, PassedOn
from moorage.kube.model.builtin import Namespace, Node, Pod
from moorage.kube.runtime import Context
from moorage.kube.webhook.admission import Review
from moorage.reservations import SlurmExtension
from moorage.reservations.api import Phase, Reservation
from moorage.reservations.api.reasons import RESERVED_IN_SLURM
from moorage.slurm import SpareExtension, Window, WindowExtension
from moorage.slurm.api import NodeSet, nodeset
from moorage.slurm.api.reasons import Reason

_FIELD = "spec.moorage.slurm.nodeSet"


class _Windows(WindowExtension):
    reads = (Reservation,)

    def window(self, node_set: NodeSet, ctx: Context) -> Window | None:
        reservation = ctx.get(Reservation, Key("", node_set.spec.moorage.reservation))
        if reservation is None or reservation.deleting or (wanted := reservation.spec.moorage.slurm) is None:
            return None
        if wanted.key != node_set.key or _unsuitable(reservation, node_set):
            return None
        now, ours = seconds(ctx.now), reservation.spec.moorage
        if (span := reservation.window.next_span(now)) is None:
            return None
        ctx.wake_at(moment(reservation.window.changes_at(now)))
        was_held = node_set.status.moorage.slurm_reservation == reservation.name
        return Window(
            reservation.name,
            *span,
            users=wanted.users,
            accounts=wanted.accounts,
            recurs=ours.schedule is not None and len(reservation.window.spans(now)) > 1,
            held=was_held or reservation.status.phase is Phase.ACTIVE,
            lends=bool(reservation.spec.recall_seconds),
        )


class _Spares(SpareExtension):
    reads = (Hold, Namespace, Node)

    def spare_for(self, pod: Pod, promised: Sequence[str], ctx: Context) -> str:
        holds, namespace = ctx.find(Hold, ledger_cache.by_access, "spares"), ctx.get(Namespace, Key("", pod.namespace))
        if not (holds and namespace):
            return ""
        return spares.choose(
            pod, namespace, holds, promised, lambda name: ctx.get(Node, Key("", name)), seconds(ctx.now)
        )


class _Slurm(SlurmExtension):
    reads = (NodeSet,)

    async def check(self, reservation: Reservation, review: Review) -> None:
        """The NodeSet may be the next thing in the file, so this only warns."""
        wanted = reservation.spec.moorage.slurm
        assert wanted
        if (node_set := await review.load(NodeSet, wanted.key)) is None:
            review.warn_of_absence(f"{_FIELD}: Slurm will not be told until NodeSet {wanted.key} exists")
        elif problem := _unsuitable(reservation, node_set):
            review.warnings.append(problem)

    def condition(self, reservation: Reservation, ctx: Context) -> Condition:
        wanted = reservation.spec.moorage.slurm
        assert wanted
        if (node_set := ctx.get(NodeSet, wanted.key)) is None:
            return Waiting.for_missing(NodeSet, wanted.key, _FIELD).condition(RESERVED_IN_SLURM)
        if problem := _unsuitable(reservation, node_set):
            return Condition.of(RESERVED_IN_SLURM, False, Reason.UNSUITABLE, problem)
        awaited = [node_set.reference]
        if told := node_set.status.condition(nodeset.RESERVED_IN_SLURM):
            awaited = [] if told.holds else awaited
            return Condition.of(RESERVED_IN_SLURM, told.holds, PassedOn(told.reason), told.message, awaited)
        ready = node_set.status.condition(READY)
        cause = f": {ready.message}" if ready and not ready.holds else ""
        message = f"waiting for NodeSet {node_set.key}{cause}"
        return Condition.of(RESERVED_IN_SLURM, False, Reason.PROGRESSING, message, awaited)


def _unsuitable(reservation: Reservation, node_set: NodeSet) -> str:
    if node_set.spec.moorage.reservation != reservation.name:
        return f"{_FIELD}: NodeSet {node_set.key} needs spec.moorage.reservation: {reservation.name}"
    if node_set.spec.moorage.autoscaling is None:
        return f"{_FIELD}: NodeSet {node_set.key} needs spec.moorage.autoscaling, so that Slurm knows its nodes ahead"
    return ""


PART = Part(name="slurm-reservations", joins=["slurm", "reservations"], provides=[_Windows(), _Spares(), _Slurm()])
