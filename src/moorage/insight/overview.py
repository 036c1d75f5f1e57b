"""What `moorage status` shows, as data."""

from collections import Counter
from collections.abc import Iterable

from moorage.capacity import usage
from moorage.federation.api import Allocation, Flavour
from moorage.federation.api.nodecore import State
from moorage.insight import summary
from moorage.insight.scene import Scene, listed_kinds
from moorage.insight.verdict import Verdict
from moorage.kube.builtin import Deployment, Node, Pod
from moorage.kube.model import CustomResource, Key, Model
from moorage.slurm import names
from moorage.slurm.plan.worker import STATE_CONDITION, slurm_name
from moorage.slurm.queue import Entry

SHARES = ("used", "held", "sold", "free")


class ResourceRow(Model, frozen=True):
    namespace: str
    kind: str
    name: str
    ready: bool
    verdict: Verdict
    reason: str
    message: str


class WorkerRow(Model, frozen=True):
    namespace: str
    cluster: str
    name: str
    pod: str
    node: str
    states: list[str]
    reason: str


class QueueRow(Model, frozen=True):
    namespace: str
    cluster: str
    running: int
    waiting: dict[str, int]
    """By Slurm's reason."""
    problem: str
    """Why the queue is not known."""


class NodeRow(Model, frozen=True):
    """In exact quantities."""

    name: str
    state: str
    allocatable: dict[str, str]
    used: dict[str, str]
    held: dict[str, str]
    sold: dict[str, str]
    free: dict[str, str]


class Overview(Model, frozen=True):
    """In each list, those in trouble come first, so that they are never cut off."""

    operator: str
    resources: list[ResourceRow] = []
    queues: list[QueueRow] = []
    workers: list[WorkerRow] = []
    nodes: list[NodeRow] = []


def of(scene: Scene) -> Overview:
    return Overview(
        operator=operator(scene),
        resources=resources(scene),
        queues=[_queue_row(key, jobs) for key, jobs in scene.queues.items()],
        workers=workers(scene),
        nodes=nodes(scene.all(Node), scene.all(Pod)) if scene.shows(Pod) else [],
    )


def operator(scene: Scene) -> str:
    if scene.trouble:
        return f"unknown, and what follows may be out of date: {scene.trouble}"
    if not scene.shows(Deployment):
        return "not visible to you"
    for deployment in scene.all(Deployment):
        ready = deployment.status.ready_replicas
        return f"{ready} of {deployment.spec.replicas} ready" + (
            "" if ready else ", so what follows may be out of date"
        )
    return "not installed, so what follows may be out of date"


def resources(scene: Scene) -> list[ResourceRow]:
    rows = [
        _resource_row(kind, each)
        for kind in listed_kinds()
        if kind.namespaced or not scene.namespace
        for each in (*scene.all(kind), *scene.unreadable(kind))
        if _is_news(each)
    ]
    return sorted(rows, key=lambda row: (row.verdict.rank, row.namespace))


def workers(scene: Scene) -> list[WorkerRow]:
    rows = (_worker_row(pod) for pod in scene.all(Pod) if names.SLURMD.labels_pod(pod))
    return sorted(rows, key=lambda row: bool(row.states) and not row.reason)


def nodes(all_nodes: Iterable[Node], pods: Iterable[Pod]) -> list[NodeRow]:
    """After those in trouble come those with promised room."""
    by_name = {node.name: node for node in all_nodes}
    rows = (
        NodeRow(
            name=each.node,
            state=node_state(by_name[each.node]),
            **{name: _exact(each, name) for name in ("allocatable", *SHARES)},
        )
        for each in usage.of(by_name.values(), pods)
    )
    return sorted(rows, key=lambda row: (row.state == "Ready", not (row.held or row.sold)))


def node_state(node: Node) -> str:
    return "NotReady" if not node.ready else "Cordoned" if node.spec.unschedulable else "Ready"


def _is_news(resource: CustomResource) -> bool:
    """The table of nodes says enough of what is on sale, and an Allocation outlasts its contract by a day."""
    if isinstance(resource, Allocation):
        return resource.status.status != State.RELEASED
    return not (isinstance(resource, Flavour) and resource.ready)


def _resource_row(kind: type[CustomResource], resource: CustomResource) -> ResourceRow:
    verdict, reason, message = summary.of(resource)
    where = {"namespace": resource.namespace, "kind": kind.api.kind, "name": resource.name}
    return ResourceRow(**where, ready=verdict is Verdict.FINE, verdict=verdict, reason=reason, message=message)


def _worker_row(pod: Pod) -> WorkerRow:
    states = [each for each in pod.status.conditions if each.type.startswith(STATE_CONDITION)]
    return WorkerRow(
        namespace=pod.namespace,
        cluster=pod.metadata.labels.get(names.CLUSTER, ""),
        name=slurm_name(pod) or pod.name,
        pod=pod.name,
        node=pod.spec.node_name,
        states=sorted((each.type.removeprefix(STATE_CONDITION).lower() for each in states), reverse=True),
        reason="its pod does not start" if pod.trouble else next((each.message for each in states), ""),
    )


def _queue_row(controller: Key, jobs: list[Entry] | str) -> QueueRow:
    known, problem = ([], jobs) if isinstance(jobs, str) else (jobs, "")
    waiting = Counter(each.reason for each in known if each.state == "PENDING")
    return QueueRow(
        namespace=controller.namespace,
        cluster=controller.name,
        running=len(known) - waiting.total(),
        waiting=dict(waiting.most_common()),
        problem=problem,
    )


def _exact(node: usage.Usage, column: str) -> dict[str, str]:
    quantities: dict[str, str] = getattr(node, column).quantities()
    return {name: amount for name, amount in quantities.items() if name != "pods"}
