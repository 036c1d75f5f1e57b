"""Slurm resources, and what Kubernetes and Slurm say of a worker, with only the fields that a test is about."""

from datetime import UTC, datetime, timedelta

import msgspec

from moorage.kube.model.builtin import Node, Pod
from moorage.slurm.api import Accounting, Controller, LoginSet, NodeSet, RestApi, SshCertificateRequest, Token, names
from moorage.slurm.plan.snapshot import Job, SlurmNode
from moorage.slurm.plan.worker import STATE_CONDITION, Worker

NOW = datetime(2027, 1, 1, 12, tzinfo=UTC)
STARTED = NOW - timedelta(hours=1)
IMAGE = {"image": "example.org/slurm:24.11"}
KEYS = {"slurmKeyRef": {"name": "keys", "key": "slurm"}, "jwtHs256KeyRef": {"name": "keys", "key": "jwt"}}
MEMBER = {"controllerRef": {"name": "slurm"}}
_SPECS = {
    Controller: ("slurm", {**KEYS, "slurmctld": IMAGE}),
    Accounting: (
        "db",
        {**KEYS, "slurmdbd": IMAGE, "storageConfig": {"host": "sql", "passwordKeyRef": {"name": "keys", "key": "sql"}}},
    ),
    NodeSet: ("w", {**MEMBER, "slurmd": IMAGE}),
    LoginSet: ("login", {**MEMBER, "login": IMAGE}),
    RestApi: ("rest", {**MEMBER, "slurmrestd": IMAGE}),
    SshCertificateRequest: ("mine", {**MEMBER, "publicKey": "any"}),
    Token: ("token", {"username": "ada", "jwtHs256KeyRef": KEYS["jwtHs256KeyRef"]}),
}


def manifest(kind, name=None, namespace="hpc", **spec):
    usual_name, usual_spec = _SPECS[kind]
    return kind.manifest(name or usual_name, {"namespace": namespace}, spec={**usual_spec, **spec})


def resource(kind, name=None, status=None, **spec):
    return kind.from_manifest({**manifest(kind, name, **spec), "status": status})


def slurm_node(name="w-0", state="IDLE", **fields):
    registered = {"set": True, "number": int(STARTED.timestamp()) + 1}
    return msgspec.convert(
        {"name": name, "state": state.split("+"), "slurmd_start_time": registered, **fields}, SlurmNode
    )


def job(job_id=1, state="PENDING", **fields):
    numbers = {key: {"set": True, "number": value} for key, value in fields.items() if isinstance(value, int)}
    usual = {"job_id": job_id, "job_state": [state], "state_reason": "Resources", "partition": "all"}
    return msgspec.convert({**usual, **fields, **numbers}, Job)


def host(name="node1", labels=None, annotations=None, conditions=None, **spec):
    metadata = {"labels": labels, "annotations": annotations}
    return Node.from_manifest(Node.manifest(name, metadata, spec=spec, status={"conditions": conditions}))


def pod_status(*, ready=True, started=True, phase="Running", noted=(), **fields):
    """`noted` are the states of its Slurm node that it has conditions for."""
    states = [{"type": STATE_CONDITION + each, "status": "True"} for each in noted]
    since = f"{STARTED:%FT%TZ}"
    state = {"running": {"startedAt": since}} if phase == "Running" else {"waiting": {"reason": "ContainerCreating"}}
    slurmd = {"name": "slurmd", "started": started, "ready": ready, "state": state}
    return {
        "phase": phase,
        "conditions": [{"type": "Ready", "status": str(ready), "lastTransitionTime": since}, *states],
        "containerStatuses": [{**slurmd, "image": "", "imageID": "", "restartCount": 0}],
        **fields,
    }


def worker(
    slot=0,
    state="IDLE",
    *,
    reason="",
    revision="new",
    annotations=None,
    deleting=False,
    on=None,
    deadline=None,
    **status,
):
    """`state` is Slurm's: None if Slurm does not answer, and "" if it has no such node."""
    metadata = {
        "namespace": "hpc",
        "labels": {names.REVISION_HASH: revision, names.POD_PROTECT: "true"},
        "annotations": annotations,
        "deletionTimestamp": f"{NOW:%FT%TZ}" if deleting else None,
    }
    pod = Pod.from_manifest(
        Pod.manifest(f"w-{slot}", metadata, spec={"nodeName": "node1"}, status=pod_status(**status))
    )
    return Worker(
        pod, on, state is not None, slurm_node(f"w-{slot}", state, reason=reason) if state else None, deadline
    )
