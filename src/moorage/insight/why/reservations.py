"""Why a reservation holds nothing, or lets no pod in."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from moorage.capacity import names
from moorage.insight.verdict import Verdict
from moorage.insight.why import resources
from moorage.insight.why.inquiry import Inquiry
from moorage.insight.why.link import Cause, Link
from moorage.kube.builtin import Pod
from moorage.kube.model import Key
from moorage.reservations.api import Reservation

_OF_RESERVATIONS = {
    "NoRoom": "it is queued, and turns active when there is room; or ask for less, or add nodes",
    "OverCap": "release another reservation of the project, or have its cap raised",
    "SchedulerUnavailable": "bring the external scheduler back; it is asked again by itself",
}
_FITS_NO_NODE = re.compile(r"\b(\d+) of \1 nodes \w+ too little \S+ even when empty")
_OF_CLAIMANTS = {
    "NotStarted": "wait until then",
    "NoRoom": "wait for other work to end, ask for less, or add nodes",
    "InUse": "wait for the other claimants to end, or have the reservation enlarged",
    "TooLarge": "ask for less, or have the reservation enlarged",
    "NoReservation": f"make it with `moorage reserve create`, or take the label {names.RESERVATION} off the workload",
    "NothingClaimed": "give the pod requests of what is held",
    "Unsuitable": "loosen the pod's constraints, or give the reservation the same",
}


async def explain(reservation: Reservation, _: Inquiry) -> Link:
    link, start = resources.plainly(reservation), reservation.spec.moorage.start_time
    if link.verdict is Verdict.FINE and start and start > datetime.now(UTC):
        remedy = "wait until then, or have an administrator move its spec.moorage.startTime"
        return replace(link, verdict=Verdict.WAITING, reason=Cause.NOT_STARTED, remedy=remedy)
    if _FITS_NO_NODE.search(link.message):
        return link.cured_by("waiting will not help: split it over several nodes with --count, or add a larger node")
    return link.cured_by(_OF_RESERVATIONS.get(link.reason, link.remedy))


async def claimant(pod: Pod, link: Link, inquiry: Inquiry) -> Link:
    """`link` has the ledger's word to a pod at its gate."""
    link = link.cured_by(_OF_CLAIMANTS.get(link.reason, ""))
    name = pod.metadata.labels.get(names.RESERVATION)
    if name is None or link.reason not in ("NotStarted", "NoRoom", "NoReservation"):
        return link
    return link.because(await inquiry.trouble_at(Reservation, Key("", name)))
