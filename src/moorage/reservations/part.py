"""The reservations part, as the operator and the installer see it."""

from moorage.kube.builtin import Namespace
from moorage.kube.controller import Grant
from moorage.kube.manager import Part
from moorage.reservations import admission
from moorage.reservations.api import Reservation
from moorage.reservations.control import external, reservation
from moorage.reservations.gauges import Gauges

RESERVATIONS = Part(
    name="reservations",
    kinds=[Reservation],
    reconcilers=[reservation.RECONCILER, external.reconciler()],
    validators=admission.VALIDATORS,
    probe=Reservation.manifest("probe", spec={"requests": {"cpu": "0"}}),
    privileges={"administrator": [Grant(Namespace, ["get"])]},  # for `reserve list -n`
    gauges=Gauges,
)
