"""Slurm clusters, on Slinky's API."""

from moorage.framework.adoption import adopting
from moorage.framework.part import Part
from moorage.kube.model.builtin import Event, Pod
from moorage.kube.runtime import Grant
from moorage.kube.runtime.rbac import READ
from moorage.slurm.api import Accounting, Controller, LoginSet, NodeSet, RestApi, SshCertificateRequest, Token
from moorage.slurm.build import borrowed, burst_buffer, prolog, protection
from moorage.slurm.build.assembly import Assembly
from moorage.slurm.client import activity, explain, explain_jobs, overview
from moorage.slurm.control import (
    accounting,
    admission,
    cluster,
    controller,
    gauges,
    lifetimes,
    loginset,
    metering,
    nodeset,
    researchers,
    restapi,
    resume,
    token,
)
from moorage.slurm.control.extension import (
    HealthExtension,
    HostExtension,
    OverflowExtension,
    SpareExtension,
    StorageExtension,
    WindowExtension,
)
from moorage.slurm.control.rest import Rejected, Slurm
from moorage.slurm.control.upstream import Slinky
from moorage.slurm.plan import demand, worker
from moorage.slurm.plan.snapshot import Job, SlurmNode, Snapshot
from moorage.slurm.plan.windows import Window
from moorage.slurm.scripts import command as script_command
from moorage.slurm.scripts import text as script_text

__all__ = [
    "PART",
    "Assembly",
    "HealthExtension",
    "HostExtension",
    "Job",
    "OverflowExtension",
    "Rejected",
    "Slurm",
    "SlurmNode",
    "Snapshot",
    "SpareExtension",
    "StorageExtension",
    "Window",
    "WindowExtension",
    "borrowed",
    "burst_buffer",
    "cluster",
    "demand",
    "prolog",
    "researchers",
    "script_command",
    "script_text",
    "worker",
]

PART = Part(
    name="slurm",
    description="Slurm clusters, on Slinky's API.",
    requires=["usage"],
    kinds=(Accounting, Controller, RestApi, NodeSet, LoginSet, Token, SshCertificateRequest),
    reconcilers=[
        *(adopting(each.RECONCILER) for each in (accounting, controller, restapi, nodeset, loginset, token)),
        resume.RECONCILER,
    ],
    validators=admission.VALIDATORS,
    provides=[lifetimes.DaemonsExempt(), metering.Jobs(), metering.Workers(), activity.WorkerLoads()],
    exporter=gauges.EXPORTER,
    delegated={"researcher": [Token], "workload-manager": [Token, NodeSet]},
    privileges={
        "researcher": [
            Grant(SshCertificateRequest, ["create"]),
            Grant(Pod, READ),
            Grant(Pod, ["get", "create"], "portforward"),
            Grant(Event, ["list"]),
        ]
    },
    objects=protection.installed(),
    probe=Token.manifest("probe", spec={"username": "probe", "jwtKeyRef": {"name": "probe", "key": "probe"}}),
    upstream=Slinky(),
    presenters=explain.PRESENTERS,
    subjects=[explain_jobs.JOB],
    listings=[overview.QUEUES, overview.WORKERS],
    panels=[overview.PANEL],
    pollers=[activity.Activities],
)
