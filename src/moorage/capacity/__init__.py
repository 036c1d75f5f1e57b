"""The capacity ledger, on which reservations, gangs and sales hold part of a node."""

from moorage.capacity import build
from moorage.capacity.api import Hold, settings, topology
from moorage.capacity.build import PlaceholderImage, disruption_patch
from moorage.capacity.client import calendar_panel, explain, overview, usage
from moorage.capacity.client import topology as domains
from moorage.capacity.control import (
    admission,
    backfill_scheduler,
    claim_binder,
    gauges,
    hold_controller,
    hold_scheduler,
    ledger,
    ledger_cache,
    metering,
    node_controller,
    recall_controller,
    scale_up_controller,
)
from moorage.capacity.control.admission import WHEN_CLAIMING, WHEN_CLAIMING_OR_GANG, GangCheck, ReservationCheck
from moorage.capacity.control.backfill_check import (
    WHEN_BACKFILLING,
    BackfillCheck,
    BackfillExemption,
    InstalledBackfillCheck,
)
from moorage.capacity.plan import evictable, gangs, pods, predicates, quota, recall, spares
from moorage.capacity.plan.node_info import NodeInfo
from moorage.framework import configuration
from moorage.framework.part import Part, PurgeStage, Removal
from moorage.kube.model.builtin import ConfigMap
from moorage.kube.runtime import Grant

__all__ = [
    "PART",
    "WHEN_BACKFILLING",
    "WHEN_CLAIMING",
    "WHEN_CLAIMING_OR_GANG",
    "BackfillCheck",
    "BackfillExemption",
    "GangCheck",
    "NodeInfo",
    "PlaceholderImage",
    "ReservationCheck",
    "admission",
    "disruption_patch",
    "evictable",
    "gangs",
    "ledger",
    "ledger_cache",
    "metering",
    "pods",
    "predicates",
    "quota",
    "recall",
    "spares",
    "usage",
]

PART = Part(
    name="capacity",
    description="Gangs and backfill. Reservations, federation and health install it too.",
    requires=["usage"],
    kinds=[Hold],
    reconcilers=[
        each.RECONCILER
        for each in (
            hold_scheduler,
            claim_binder,
            backfill_scheduler,
            hold_controller,
            node_controller,
            recall_controller,
            scale_up_controller,
        )
    ],
    validators=[admission.GANG_GATE],
    provides=[admission.InstalledGangCheck(), InstalledBackfillCheck(), metering.Claimants()],
    exporter=gauges.EXPORTER,
    objects=build.installed(),
    removal=Removal(PurgeStage.CAPACITY, clean_up=[node_controller.remove_taints, scale_up_controller.remove_pods]),
    # For the topology in `status`, `why` and the dashboard.
    privileges={"administrator": [Grant(ConfigMap, ["get"], name=configuration.NAME)]},
    settings={settings.KEY: settings.Settings, topology.KEY: topology.Settings},
    presenters=[*explain.PRESENTERS, *domains.PRESENTERS],
    listings=[overview.LISTING, domains.LISTING],
    panels=[overview.PANEL, calendar_panel.PANEL, domains.PANEL],
    pollers=[domains.Configured],
)
