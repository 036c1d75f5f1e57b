"""Which pods of a cluster are on a failed node, and which failures are that node's and not the program's."""

from collections.abc import Mapping

from moorage.capacity import recall
from moorage.capacity.api import quarantine
from moorage.flux.api import MiniClusterSpec, names
from moorage.flux.plan.job_pods import JobPods
from moorage.kube.model.builtin import ContainerStatus, Node, Pod


def on_faulty_nodes(pods: JobPods, troubled: Mapping[str, Node]) -> list[Pod]:
    """They can still be stopped in the usual way."""
    hosts = ((pod, troubled.get(pod.spec.node_name)) for pod in pods.active)
    return [pod for pod, host in hosts if host and host.ready and quarantine.is_fatal(host)]


def never_to_start(pods: JobPods) -> list[Pod]:
    """Their node has restarted while they were starting. Its kubelet neither starts such a pod again nor fails it."""
    pending = (pod for pod in pods.active if pod.status.phase == "Pending" and pod.spec.restart_policy == "Never")
    return [pod for pod in pending if _has_no_sandbox(pod) and any(map(_was_created, pod.containers))]


def _has_no_sandbox(pod: Pod) -> bool:
    return (told := pod.condition("PodReadyToStartContainers")) is not None and told.status == "False"


def _was_created(container: ContainerStatus) -> bool:
    """One that is created and not yet started waits without a reason."""
    return bool(container.state.terminated or (container.state.waiting and not container.state.waiting.reason))


def on_silent_nodes(spec: MiniClusterSpec, pods: JobPods, troubled: Mapping[str, Node]) -> list[Pod]:
    """Those of a cluster that starts again. They may still be running: only their kubelets are known to be silent."""
    hosts = ((pod, troubled.get(pod.spec.node_name)) for pod in pods.pods if not pod.finished)
    return [pod for pod, host in hosts if host and not host.ready] if spec.survives_nodes else []


def to_excuse(spec: MiniClusterSpec, pods: JobPods, troubled: Mapping[str, Node]) -> list[Pod]:
    """The pods that had failed, and been counted, by the time that a fatal fault was found on one of the nodes."""
    hosts = {pod.spec.node_name for pod in pods.pods} & troubled.keys() if spec.backoff_limit else set()
    faults = [found for name in hosts if (found := quarantine.of(troubled[name])) and found.fatal]
    spans = [(each.healthy_at, each.since) for each in faults if each.healthy_at and each.since]
    counted = (pod for pod in pods.pods if not (pod.condition(recall.DISRUPTION) or pod.condition(names.EXCUSED)))
    ends = ((pod, pods.runner(pod).state.terminated) for pod in counted if pod.status.phase == "Failed")
    return [
        pod
        for pod, end in ends
        if end and end.exit_code != names.BROKER_LOST and (time := end.finished_at)
        if any(first <= time <= last for first, last in spans)
    ]


def backoff_limit(spec: MiniClusterSpec, pods: JobPods) -> int:
    """A Job cannot forget a failure, so its limit is raised."""
    return min(2**31 - 1, spec.backoff_limit + sum(bool(pod.condition(names.EXCUSED)) for pod in pods.pods))
