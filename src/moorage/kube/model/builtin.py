"""Kubernetes' own kinds, narrowed to the fields that Moorage reads."""

import re
from datetime import datetime

from msgspec import field, structs

from moorage.kube.model import Api, Manifest, Model, Resource

_OUR_DOMAIN = "moorage.hpc/"


class Secret(Resource, frozen=True):
    api = Api.of("v1", "Secret")
    metadata_only = True

    type: str = "Opaque"
    data: dict[str, bytes] = {}
    immutable: bool = False

    def __repr__(self) -> str:
        return f"Secret({self.key})"


class ConfigMap(Resource, frozen=True):
    api = Api.of("v1", "ConfigMap")
    metadata_only = True

    data: dict[str, str] = {}
    binary_data: dict[str, bytes] = {}


class Service(Resource, frozen=True):
    api = Api.of("v1", "Service")
    metadata_only = True


class PodDisruptionBudget(Resource, frozen=True):
    api = Api.of("policy/v1", "PodDisruptionBudget")
    metadata_only = True


class Namespace(Resource, frozen=True):
    api = Api.of("v1", "Namespace")


class ServiceAccount(Resource, frozen=True):
    api = Api.of("v1", "ServiceAccount")
    metadata_only = True


class LimitRange(Resource, frozen=True):
    api = Api.of("v1", "LimitRange")
    metadata_only = True


class NetworkPolicy(Resource, frozen=True):
    api = Api.of("networking.k8s.io/v1", "NetworkPolicy")
    metadata_only = True


class RoleBinding(Resource, frozen=True):
    api = Api.of("rbac.authorization.k8s.io/v1", "RoleBinding")
    metadata_only = True


class Role(Resource, frozen=True):
    api = Api.of("rbac.authorization.k8s.io/v1", "Role")
    metadata_only = True


class ClusterRole(Resource, frozen=True):
    api = Api.of("rbac.authorization.k8s.io/v1", "ClusterRole")


class PersistentVolume(Resource, frozen=True):
    api = Api.of("v1", "PersistentVolume")
    metadata_only = True


class PersistentVolumeClaim(Resource, frozen=True):
    api = Api.of("v1", "PersistentVolumeClaim")
    metadata_only = True


class CoreCondition(Model, frozen=True):
    """A condition of a pod, a node or a workload."""

    type: str
    status: str
    reason: str = ""
    message: str = ""
    last_transition_time: datetime | None = None


def _find(conditions: tuple[CoreCondition, ...], type: str) -> CoreCondition | None:
    for condition in conditions:
        if condition.type == type:
            return condition
    return None


class StateDetail(Model, frozen=True):
    reason: str = ""
    message: str = ""
    started_at: datetime | None = None
    finished_at: datetime | None = None
    exit_code: int = 0


class ContainerState(Model, frozen=True):
    running: StateDetail | None = None
    waiting: StateDetail | None = None
    terminated: StateDetail | None = None


class Requirements(Model, frozen=True):
    requests: dict[str, int | str] = {}


class ContainerStatus(Model, frozen=True):
    name: str
    image: str = ""
    started: bool = False
    ready: bool = False
    restart_count: int = 0
    state: ContainerState = ContainerState()
    last_state: ContainerState = ContainerState()
    resources: Requirements | None = None
    allocated_resources: dict[str, int | str] | None = None


class Container(Model, frozen=True):
    name: str = ""
    resources: Requirements = Requirements()
    restart_policy: str = ""


class SchedulingGate(Model, frozen=True):
    name: str


class HostPath(Model, frozen=True):
    path: str = ""


class Volume(Model, frozen=True):
    name: str
    empty_dir: Manifest | None = None
    host_path: HostPath | None = None


class PodSpec(Model, frozen=True):
    node_name: str = ""
    hostname: str = ""
    host_network: bool = False
    active_deadline_seconds: int = 0
    termination_grace_period_seconds: int = 30
    restart_policy: str = "Always"
    priority: int = 0
    priority_class_name: str = ""
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    resources: Requirements | None = None
    overhead: dict[str, int | str] | None = None
    scheduling_gates: tuple[SchedulingGate, ...] = ()
    node_selector: dict[str, str] | None = None
    affinity: Manifest | None = None
    tolerations: list[Manifest] | None = None
    volumes: tuple[Volume, ...] = ()
    """Only those that are paths of the node are kept."""

    def __post_init__(self) -> None:
        structs.force_setattr(self, "volumes", tuple(each for each in self.volumes if each.host_path))
        # These are bulky, and matter only until it has a node.
        if self.node_name:
            ours = self.tolerations and [each for each in self.tolerations if _OUR_DOMAIN in each.get("key", "")]
            for name, kept in (("node_selector", None), ("affinity", None), ("tolerations", ours)):
                structs.force_setattr(self, name, kept)

    @property
    def constraints(self) -> Manifest:
        """Where a pod without a node may run, as `placement` takes it."""
        stated = {"nodeSelector": self.node_selector, "affinity": self.affinity, "tolerations": self.tolerations}
        return {name: value for name, value in stated.items() if value}


class PodStatus(Model, frozen=True):
    phase: str = "Pending"
    message: str = ""
    start_time: datetime | None = None
    nominated_node_name: str = ""
    pod_ip: str = field(name="podIP", default="")
    conditions: tuple[CoreCondition, ...] = ()
    init_container_statuses: tuple[ContainerStatus, ...] = ()
    container_statuses: tuple[ContainerStatus, ...] = ()
    resources: Requirements | None = None
    allocated_resources: dict[str, int | str] | None = None


class Pod(Resource, frozen=True):
    api = Api.of("v1", "Pod")

    spec: PodSpec = PodSpec()
    status: PodStatus = PodStatus()

    def condition(self, type: str) -> CoreCondition | None:
        return _find(self.status.conditions, type)

    @property
    def ready(self) -> bool:
        ready = self.condition("Ready")
        return ready is not None and ready.status == "True"

    @property
    def containers(self) -> tuple[ContainerStatus, ...]:
        """Its init containers too."""
        return self.status.init_container_statuses + self.status.container_statuses

    def container(self, name: str) -> ContainerStatus:
        return next((each for each in self.status.container_statuses if each.name == name), ContainerStatus(name=name))

    @property
    def finished(self) -> bool:
        return self.status.phase in ("Succeeded", "Failed")

    @property
    def scheduler_says(self) -> str:
        """Why no node fits, without what it adds about preemption."""
        scheduled = self.condition("PodScheduled")
        return re.split(r"\.? (?:no new claims|preemption:)", scheduled.message if scheduled else "")[0]

    @property
    def lacking(self) -> list[str]:
        """The resources of which the scheduler finds too little. It names them only in its message."""
        return re.findall(r"Insufficient ([^\s,]+?)\.?(?=,|\s|$)", self.scheduler_says)

    @property
    def unschedulable(self) -> bool:
        """A scheduler has looked for a node, and found none."""
        scheduled = self.condition("PodScheduled")
        return scheduled is not None and scheduled.status == "False" and scheduled.reason != "SchedulingGated"

    @property
    def trouble(self) -> str:
        """Why the pod does not start, in Kubernetes' words. Empty while it is merely on its way."""
        for gate in self.spec.scheduling_gates:  # whoever has set it may say why, in a condition of the same name
            closed = self.condition(gate.name)
            if closed is None or closed.status == "False":
                return f"pod {self.name} waits: {closed.message if closed else f'it is at the gate {gate.name}'}"
        if self.unschedulable and (scheduled := self.condition("PodScheduled")):
            return f"pod {self.name} is not scheduled: {scheduled.message}"
        for container in self.containers:
            waiting = container.state.waiting
            if waiting and waiting.reason not in ("", "ContainerCreating", "PodInitializing"):
                ended = container.last_state.terminated
                detail = ended.message.strip() if ended and ended.message else waiting.message
                if waiting.reason in ("ErrImagePull", "ImagePullBackOff"):
                    return f"pod {self.name} cannot pull the image {container.image}"
                words = "; ".join(list(dict.fromkeys(detail.splitlines()))[-3:])[-300:]
                return f"container {container.name} of pod {self.name} is in {waiting.reason}: {words}"
        return ""


class WorkloadSpec(Model, frozen=True):
    replicas: int = 1


class WorkloadStatus(Model, frozen=True):
    observed_generation: int = 0
    replicas: int = 0
    ready_replicas: int = 0
    updated_replicas: int = 0
    conditions: tuple[CoreCondition, ...] = ()


class Workload(Resource, frozen=True):
    """What a Deployment and a StatefulSet have in common."""

    spec: WorkloadSpec = WorkloadSpec()
    status: WorkloadStatus = WorkloadStatus()

    @property
    def rolled_out(self) -> bool:
        status = self.status
        counts = {status.replicas, status.updated_replicas, status.ready_replicas}
        return status.observed_generation == self.metadata.generation and counts == {self.spec.replicas}


class Deployment(Workload, frozen=True):
    api = Api.of("apps/v1", "Deployment")


class TemplateSpec(Model, frozen=True):
    volumes: tuple[Volume, ...] = ()


class Template(Model, frozen=True):
    spec: TemplateSpec = TemplateSpec()


class StatefulSetSpec(WorkloadSpec, frozen=True):
    template: Template = Template()


class StatefulSet(Workload, frozen=True):
    api = Api.of("apps/v1", "StatefulSet")

    spec: StatefulSetSpec = StatefulSetSpec()


class JobSpec(Model, frozen=True):
    parallelism: int = 1
    completions: int | None = None
    active_deadline_seconds: int = 0
    backoff_limit: int = 6
    suspend: bool = False
    managed_by: str = ""


class JobStatus(Model, frozen=True):
    start_time: datetime | None = None
    ready: int = 0
    succeeded: int = 0
    completed_indexes: str = ""
    conditions: tuple[CoreCondition, ...] = ()
    failed_indexes: str = ""


class Job(Resource, frozen=True):
    api = Api.of("batch/v1", "Job")

    spec: JobSpec = JobSpec()
    status: JobStatus = JobStatus()

    def reached(self, *types: str) -> CoreCondition | None:
        """The first of these conditions that holds."""
        found = (_find(self.status.conditions, type) for type in types)
        return next((condition for condition in found if condition and condition.status == "True"), None)


class Taint(Model, frozen=True):
    key: str
    effect: str
    value: str = ""
    time_added: datetime | None = None


class NodeSpec(Model, frozen=True):
    unschedulable: bool = False
    taints: tuple[Taint, ...] = ()


class NodeInfo(Model, frozen=True):
    architecture: str = ""


class NodeStatus(Model, frozen=True):
    node_info: NodeInfo = NodeInfo()
    allocatable: dict[str, int | str] = {}
    conditions: tuple[CoreCondition, ...] = ()


class Node(Resource, frozen=True):
    api = Api.of("v1", "Node")
    has_heartbeats = True

    spec: NodeSpec = NodeSpec()
    status: NodeStatus = NodeStatus()

    def condition(self, type: str) -> CoreCondition | None:
        return _find(self.status.conditions, type)

    @property
    def ready(self) -> bool:
        ready = self.condition("Ready")
        return ready is not None and ready.status == "True"

    @property
    def schedulable(self) -> bool:
        return self.ready and not self.spec.unschedulable


class QuotaStatus(Model, frozen=True):
    hard: dict[str, int | str] = {}
    used: dict[str, int | str] = {}


class QuotaSpec(Model, frozen=True):
    scopes: tuple[str, ...] = ()
    scope_selector: Manifest | None = None


class ResourceQuota(Resource, frozen=True):
    api = Api.of("v1", "ResourceQuota")

    spec: QuotaSpec = QuotaSpec()
    status: QuotaStatus = QuotaStatus()


class ControllerRevision(Resource, frozen=True):
    api = Api.of("apps/v1", "ControllerRevision")

    revision: int = 0


class PriorityClass(Resource, frozen=True):
    api = Api.of("scheduling.k8s.io/v1", "PriorityClass")
    metadata_only = True


class LeaseSpec(Model, frozen=True):
    holder_identity: str = ""
    lease_duration_seconds: int = 0
    lease_transitions: int = 0


class Lease(Resource, frozen=True):
    api = Api.of("coordination.k8s.io/v1", "Lease")

    spec: LeaseSpec = LeaseSpec()


class InvolvedObject(Model, frozen=True):
    name: str = ""


class Event(Resource, frozen=True):
    api = Api.of("v1", "Event")

    involved_object: InvolvedObject = InvolvedObject()
    type: str = ""
    reason: str = ""
    message: str = ""


class WebhookClientConfig(Model, frozen=True):
    ca_bundle: bytes = b""


class Webhook(Model, frozen=True):
    name: str
    client_config: WebhookClientConfig


class ValidatingWebhookConfiguration(Resource, frozen=True):
    api = Api.of("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration")

    webhooks: tuple[Webhook, ...] = ()


class MutatingWebhookConfiguration(ValidatingWebhookConfiguration, frozen=True):
    api = Api.of("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration")


WEBHOOK_CONFIGURATIONS = (ValidatingWebhookConfiguration, MutatingWebhookConfiguration)


class _Rollout(Model, frozen=True):
    observed_generation: int = 0
    desired_number_scheduled: int = 0
    updated_number_scheduled: int = 0
    number_ready: int = 0


class DaemonSet(Resource, frozen=True):
    api = Api.of("apps/v1", "DaemonSet")

    status: _Rollout = _Rollout()

    @property
    def rolled_out(self) -> bool:
        status = self.status
        counts = {status.desired_number_scheduled, status.updated_number_scheduled, status.number_ready}
        return status.observed_generation == self.metadata.generation and len(counts) == 1
