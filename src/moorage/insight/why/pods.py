"""Why a pod does not run, and why a node takes none. For some causes, Kubernetes has only a message to read."""

import re

from moorage.framework.explanation import Cause, Link, kubectl
from moorage.framework.inquiry import Inquiry
from moorage.framework.summary import Verdict
from moorage.kube.model import Key, Reference
from moorage.kube.model.builtin import ConfigMap, ContainerStatus, Event, Node, Pod, Secret

_UNPULLED = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_NAME = re.compile(r"[a-z0-9.-]+")
_ABSENT = re.compile(r'(?P<kind>secret|configmap) "(?P<name>[^"]+)" not found')
_NO_KEY = re.compile(r"couldn't find key (?P<key>\S+) in (?P<kind>Secret|ConfigMap) [^/\s]+/(?P<name>\S+)")


def explain_node(node: Node) -> Link:
    if not node.ready:
        ready = node.condition("Ready")
        link = Link.about(node, Cause.NODE_DOWN, (ready and ready.message) or "its kubelet does not report it ready")
        return link.cured_by(f"bring the machine back, or give it up: {kubectl('', f'delete node {node.name}')}")
    if node.spec.unschedulable:
        return Link.about(node, "Cordoned", "it takes no new pods").cured_by(kubectl("", f"uncordon {node.name}"))
    return Link.about(node, "Ready", "it takes pods", Verdict.FINE)


async def explain(pod: Pod, inquiry: Inquiry) -> Link:
    if pod.finished:
        return _ended(pod)
    if pod.spec.scheduling_gates and not pod.ready:
        return await _gated(pod, inquiry)
    if pod.unschedulable:
        return _unschedulable(pod)
    if pod.ready and not pod.deleting:
        return Link.about(pod, "Running", _where(pod), Verdict.FINE)
    host = await inquiry.get(Node, Key("", pod.spec.node_name)) if pod.spec.node_name else None
    if host and not host.ready:
        return Link.about(pod, "NodeNotReady", _where(pod)).because(await inquiry.trouble_in([host]))
    if pod.deleting:
        return Link.about(pod, "Terminating", "it is being deleted").cured_by("wait for its grace period to end")
    return await _starting(pod, inquiry)


async def explain_evicted(key: Key, inquiry: Inquiry) -> Link | None:
    """For a pod that has gone, for as long as the cluster keeps its Events."""
    about = {"involvedObject.kind": Pod.api.kind, "involvedObject.name": key.name, "reason": "Evicted"}
    if not (_NAME.fullmatch(key.name) and (found := await inquiry.list(Event, key.namespace, fields=about))):
        return None
    last = max(found, key=lambda each: int(each.metadata.resource_version))
    return Link(f"Pod/{key.name}", key.namespace, Verdict.FAILED, last.reason, last.message, "run it again")


def _where(pod: Pod) -> str:
    return f"it is on {pod.spec.node_name}" if pod.spec.node_name else "it runs at a peer"


def _ended(pod: Pod) -> Link:
    if pod.status.phase == "Succeeded":
        return Link.about(pod, "Succeeded", "it has ended", Verdict.DONE)
    for container in pod.containers:
        if (ended := container.state.terminated) and ended.exit_code:
            words = pod.status.message or f"container {container.name} ended with exit code {ended.exit_code}"
            link = Link.about(pod, ended.reason or "Failed", words, Verdict.FAILED)
            return link.cured_by(_after_a_crash(pod, container.name, ended.reason))
    return Link.about(pod, "Failed", pod.status.message, Verdict.FAILED)


def _after_a_crash(pod: Pod, container: str, reason: str) -> str:
    log = f"read its log: {kubectl(pod.namespace, f'logs {pod.name} -c {container}')}"
    return "raise its memory limit" if reason == "OOMKilled" else log


async def _gated(pod: Pod, inquiry: Inquiry) -> Link:
    """Each of Moorage's gates has a condition of the same name, which says why the pod waits there."""
    gates = [gate.name for gate in pod.spec.scheduling_gates]
    if foreign := [gate for gate in gates if not gate.startswith("moorage.hpc/")]:
        return Link.about(pod, "Gated", f"it is at the gate {foreign[0]}").cured_by("ask whatever has set that gate")
    if told := next((each for each in map(pod.condition, gates) if each and each.status != "True"), None):
        return Link.about(pod, told.reason, told.message)
    return Link.about(pod, "Gated", "it is being given its capacity").because(await inquiry.operator_trouble())


def _unschedulable(pod: Pod) -> Link:
    words = pod.scheduler_says
    if pod.lacking or "Too many pods" in words:
        return Link.about(pod, Cause.NO_ROOM, words).cured_by("ask for less, wait for other work to end, or add nodes")
    link = Link.about(pod, "Unschedulable", words)
    if "persistentvolumeclaim" in words.lower():
        return link.cured_by(f"give its claim a StorageClass that serves it: {kubectl(pod.namespace, 'describe pvc')}")
    if "anti-affinity" in words:
        return link.cured_by("it must have a node without its fellows: add nodes, or ask for fewer pods")
    return link.cured_by("loosen its node selector, affinity or tolerations, or add or uncordon a node that suits them")


async def _starting(pod: Pod, inquiry: Inquiry) -> Link:
    for container in pod.containers:
        waiting, ended = container.state.waiting, container.state.terminated or container.last_state.terminated
        if waiting and waiting.reason in _UNPULLED:
            return await _unpulled(pod, container, waiting.message, inquiry)
        if ended and ended.exit_code and not container.ready:
            last = "".join(f": {line}" for line in ended.message.strip().splitlines()[-1:])
            words = f"container {container.name} ends with exit code {ended.exit_code}{last}"
            return Link.about(pod, Cause.CRASHING, words).cured_by(_after_a_crash(pod, container.name, ended.reason))
        if waiting and waiting.message:
            return _hindered(pod, waiting.reason, waiting.message)
    if warnings := await _warnings(pod, inquiry):
        return _hindered(pod, warnings[0].reason, warnings[0].message)
    doing = f"it is starting on {pod.spec.node_name}" if pod.spec.node_name else "the scheduler has yet to look at it"
    return Link.about(pod, "Starting", doing).cured_by("ask again in a moment")


async def _unpulled(pod: Pod, container: ContainerStatus, latest: str, inquiry: Inquiry) -> Link:
    """While the kubelet backs off, the registry's words may be left only in an Event."""
    failures = (each.message for each in await _warnings(pod, inquiry) if each.message.startswith("Failed to pull"))
    detail = next(failures, latest).rpartition(f'"{container.image}": ')[2]
    link = Link.about(pod, Cause.IMAGE_PULL, f"{pod.spec.node_name} cannot pull the image {container.image}: {detail}")
    return link.cured_by("check the image's name and tag; a private registry also needs imagePullSecrets")


def _hindered(pod: Pod, reason: str, message: str) -> Link:
    describe = kubectl(pod.namespace, f"describe pod {pod.name}")
    link = Link.about(pod, reason, message).cured_by(f"see its Events: {describe}")
    if found := _ABSENT.search(message) or _NO_KEY.search(message):
        kind, key = Secret if found["kind"].lower() == "secret" else ConfigMap, found.groupdict().get("key", "")
        return link.because(Link.missing(Reference.to(kind, Key(pod.namespace, found["name"]), data_key=key)))
    return link


async def _warnings(pod: Pod, inquiry: Inquiry) -> list[Event]:
    """The latest first. Those about scheduling are over once it has a node."""
    found = await inquiry.list(Event, pod.namespace, fields={"involvedObject.uid": pod.metadata.uid, "type": "Warning"})
    current = (each for each in found if each.reason != "FailedScheduling")
    return sorted(current, key=lambda each: -int(each.metadata.resource_version))
