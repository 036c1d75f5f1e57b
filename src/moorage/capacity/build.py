"""Placeholders, scale-up pods, the patches of a hand-over, and what is installed to protect placeholders."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from moorage.capacity.api import Hold, Purpose, Slot, names
from moorage.capacity.api.amounts import Amounts
from moorage.capacity.api.window import moment
from moorage.capacity.plan import admissions, evictable, pods, predicates, scale_up
from moorage.capacity.plan.admissions import Admission, Admitted
from moorage.capacity.plan.nominations import Nomination
from moorage.capacity.plan.pools import Pool, SlotInfo
from moorage.capacity.plan.recall import DISRUPTION
from moorage.kube.model import Manifest, pod_spec, policies, rfc3339
from moorage.kube.model.builtin import Namespace, Node, Pod, PodDisruptionBudget, PriorityClass
from moorage.kube.model.ownership import digest

_NOBODY = 65534
_OVERCOMMITTABLE = ("cpu", "memory", "ephemeral-storage")
_EXPLANATION = "this pod never runs: it shows node autoscalers what a gang or a reservation is waiting for"
_UNSCHEDULABLE = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": _EXPLANATION}
UNSCHEDULABLE_PATCH = {"status": {"conditions": [_UNSCHEDULABLE]}}


@dataclass(frozen=True)
class PlaceholderImage:
    """What a placeholder runs: any program that waits, and ends on SIGTERM."""

    name: str = "moorage.local/pause:sandbox"
    pull_secret: str = ""
    user: int = 0
    """The operator's own uid, since a platform may allow the namespace no other. In place of root, it is nobody's."""


def placeholder(
    name: str, hold: Hold, slot: Slot, amounts: Amounts, image: PlaceholderImage, hand_over: str = ""
) -> Manifest:
    metadata = _placeholder_metadata(
        hold.spec.purpose, hold.as_owner(), {names.SLOT: slot.id, names.HAND_OVER: hand_over}
    )
    placement = _pinned(hold.spec.constraints, slot.node, hand_over)
    return _idle_pod(name, hold.spec.priority_class_name, amounts, image, metadata, placement)


def shared_placeholder(
    name: str, node: Node, pool: Pool, amounts: Amounts, image: PlaceholderImage, hand_over: str
) -> Manifest:
    metadata = _placeholder_metadata(
        Purpose.RESERVATION, _owner(node), {names.SLOT: pool.id, names.HAND_OVER: hand_over}
    )
    stated = (each for info in pool.slots for each in info.hold.spec.constraints.get("tolerations", ()))
    tolerations = list({str(each): each for each in stated}.values())
    return _idle_pod(
        name,
        names.PRIORITY_CLASS,
        amounts,
        image,
        metadata,
        _pinned({"tolerations": tolerations}, node.name, hand_over),
    )


def adoption_patch(node: Node, pool: Pool) -> Manifest:
    return {"metadata": {"annotations": {names.SLOT: pool.id}, "ownerReferences": [_owner(node)]}}


def nominated_placeholder(name: str, node: Node, wanted: Nomination, image: PlaceholderImage) -> Manifest:
    """No node has the label that it selects."""
    metadata = _placeholder_metadata(wanted.purpose, _owner(node), {names.NOMINATED: node.name})
    placement = {"nodeSelector": {names.NOMINATED: "never-bound"}}
    return _idle_pod(name, priority_class_name(wanted.priority), wanted.amounts, image, metadata, placement)


def priority_class_name(value: int) -> str:
    return names.PRIORITY_CLASS if value == names.PRIORITY else f"{names.PRIORITY_CLASS}-at-{value}"


def priority_class(value: int, home: Namespace | None = None) -> Manifest:
    """The scheduler would take its nomination from a pod that may preempt."""
    return PriorityClass.manifest(
        priority_class_name(value),
        {"namespace": "", "ownerReferences": [home.as_owner(controller=False)]} if home else {},
        value=value,
        preemptionPolicy="Never",
        description="Placeholders that hold reserved capacity. Closed to pods outside the operator's namespace.",
    )


def _placeholder_metadata(purpose: Purpose, owner: Manifest, annotations: Manifest) -> Manifest:
    return {
        "labels": {names.PURPOSE: purpose.value},
        "annotations": pod_spec.STAY | annotations,
        "ownerReferences": [owner],
    }


def _owner(node: Node) -> Manifest:
    """As its controller, or `kubectl drain` would ask for --force."""
    return node.as_owner(controller=False) | {"controller": True}


def scale_up_name(hold: Hold, number: int) -> str:
    """A new spec gets new pods, as does a new Hold of the same name, and another domain."""
    version = f"{hold.metadata.generation}" + (f"-{digest(domain)[:4]}" if (domain := scale_up.domain(hold)) else "")
    return f"scale-up-{hold.name[:32].rstrip('.-')}-{hold.metadata.uid[:8]}-{version}-{number}"


def scale_up_pod(name: str, hold: Hold, image: PlaceholderImage) -> Manifest:
    """Stands for one slot in an autoscaler's simulation, which must find it the same nodes that the ledger would."""
    labels, constraints = {names.SCALE_UP: hold.metadata.uid}, predicates.tolerating_hand_overs(hold.spec.constraints)
    placement = predicates.apart(constraints, labels) if hold.spec.apart else constraints
    if domain := scale_up.domain(hold):
        placement = predicates.confined(placement, domain)
    elif hold.spec.topology:
        placement = predicates.together(placement, labels, hold.spec.topology)
    metadata = {"labels": labels, "annotations": pod_spec.STAY, "ownerReferences": [hold.as_owner()]}
    placement = {**placement, "schedulerName": names.NO_SCHEDULER}
    return _idle_pod(name, hold.spec.priority_class_name, hold.spec.size, image, metadata, placement)


def _idle_pod(
    name: str, priority: str, amounts: Amounts, image: PlaceholderImage, metadata: Manifest, placement: Manifest
) -> Manifest:
    requests, user = amounts.quantities(), image.user or _NOBODY
    limits = {resource: amount for resource, amount in requests.items() if resource not in _OVERCOMMITTABLE}
    container = {
        "name": "hold",
        "image": image.name,
        "resources": {"requests": requests, "limits": limits},
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
    }
    spec = {
        **placement,
        "containers": [container],
        "priorityClassName": priority,
        # With 0 the pod would vanish before its kubelet lets go of it, and the kubelet would reject the claimant.
        "terminationGracePeriodSeconds": 2,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "imagePullSecrets": [{"name": image.pull_secret}] if image.pull_secret else [],
        "securityContext": {"runAsNonRoot": True, "runAsUser": user, "seccompProfile": {"type": "RuntimeDefault"}},
    }
    return Pod.manifest(name, {**metadata, "namespace": names.HOME}, spec=spec)


def ungate_patch(pod: Pod, info: SlotInfo, hand_over: str, now: int) -> Manifest:
    end = info.closes_at(now)
    annotations = {names.SLOT: info.slot.id, names.HAND_OVER: hand_over}
    spec = _ungated(pod, info.slot.node, hand_over, [evictable.mark(end)] if end else [])
    return {"metadata": {"annotations": annotations}, "spec": spec}


def admit_patch(admitted: Admitted, node: str, hand_over: str, now: int) -> Manifest:
    """A pod without a gate cannot be pinned. But no other node had room for it."""
    admission, pod, _ = admitted
    marks = [evictable.mark(admission.terms)] if admission.terms else []
    if pods.is_gated(pod):
        spec = _ungated(pod, node, hand_over, marks)
    else:
        spec = {"tolerations": [*(pod.spec.tolerations or ()), *marks, _taint(hand_over)]}
    if not (deadline := admitted.deadline(now)):
        return {"spec": spec}
    annotations = {names.EVICT_AT: rfc3339.stamp(moment(now + deadline))}
    return {"metadata": {"annotations": annotations}, "spec": {**spec, "activeDeadlineSeconds": deadline}}


def _ungated(pod: Pod, node: str, hand_over: str, marks: list[Manifest]) -> Manifest:
    """One write, since a pod can be pinned to a node only while it is gated."""
    gates = [gate.to_manifest() for gate in pod.spec.scheduling_gates if gate.name != names.GATE]
    constraints = {**pod.spec.constraints, "tolerations": [*(pod.spec.tolerations or ()), *marks]}
    return {**_pinned(constraints, node, hand_over), "schedulingGates": gates}


def mark_patch(window_end: int) -> list[Manifest]:
    """A JSON patch, since only our own tolerations of a bound pod are cached. A claimant has that of its hand-over."""
    return [{"op": "add", "path": "/spec/tolerations/-", "value": evictable.mark(window_end)}]


def disruption_patch(reason: StrEnum, message: str, now: datetime) -> Manifest:
    condition = {"type": DISRUPTION, "status": "True", "reason": reason, "message": message}
    return {"status": {"conditions": [{**condition, "lastTransitionTime": rfc3339.stamp(now)}]}}


def admissions_patch(admitted: list[Admission]) -> Manifest:
    return {"metadata": {"annotations": {names.ADMITTING: admissions.record(admitted)}}}


def taint_patch(node: Node, hand_over: str) -> Manifest:
    """Adds the taint, or removes it if `hand_over` is empty."""
    others = [taint.to_manifest() for taint in node.spec.taints if taint.key != names.HAND_OVER]
    return {"spec": {"taints": [*others, _taint(hand_over)] if hand_over else others}}


def installed() -> list[Manifest]:
    placeholders = {"matchExpressions": [{"key": names.PURPOSE, "operator": "Exists"}]}
    other_namespaces = {
        "matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": [names.HOME]}]
    }
    new_pods = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]}
    has_the_class = f"object.spec.?priorityClassName.orValue('').matches('^{names.PRIORITY_CLASS}(-at-.*)?$')"
    message = f"the priority class {names.PRIORITY_CLASS} is for Moorage's placeholders alone"
    policy = {
        "matchConstraints": policies.constraints([new_pods], namespaceSelector=other_namespaces),
        # The API server converts the pod once for a condition, and three times for a validation.
        "matchConditions": [{"name": "placeholders-class", "expression": has_the_class}],
        "validations": [{"expression": "false", "message": message}],
    }
    return [
        *policies.denying(names.PRIORITY_CLASS, policy),
        priority_class(names.PRIORITY),
        PodDisruptionBudget.manifest(
            names.PRIORITY_CLASS, {"namespace": names.HOME}, spec={"minAvailable": 2**31 - 1, "selector": placeholders}
        ),
    ]


def _taint(hand_over: str) -> Manifest:
    return {"key": names.HAND_OVER, "value": hand_over, "effect": "NoSchedule"}


def _pinned(constraints: Manifest, node: str, hand_over: str) -> Manifest:
    if hand_over:
        constraints = {**constraints, "tolerations": [*constraints.get("tolerations", ()), _taint(hand_over)]}
    return predicates.pinned(constraints, node) if node else constraints
