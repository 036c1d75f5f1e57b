"""When a worker is drained, replaced or deleted.

`intents` decides what should happen to each worker of a set, and `next_actions` which writes are safe for one now.
"""

import json
import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from moorage.capacity.api import quarantine
from moorage.kube.errors import InvalidSpec
from moorage.kube.model import Manifest
from moorage.slurm.api import NodeSet, names
from moorage.slurm.api.names import SLURMD
from moorage.slurm.api.nodeset import Health
from moorage.slurm.api.reasons import DRAIN_PREFIX, DrainReason
from moorage.slurm.build import worker as build
from moorage.slurm.plan import node_records
from moorage.slurm.plan.snapshot import NO_REASON, NOWHERE, SlurmNode, time_stamp
from moorage.slurm.plan.versions import Version
from moorage.slurm.plan.worker import Worker

_NOT_RESPONDING = "Not responding"
"""Slurm's own reason, so that the node is taken for lost and returns by itself."""
_REFUSED = "Slurm refused its registration, and slurmctld's log says why"
_LATE_ANSWERS = 30
"""Seconds for which slurmctld may yet count an answer from a worker that has gone, which would end a DOWN."""
_HOST_FEATURE = "k8s/"
_TOPOLOGY = re.compile(r"[\w.:,-]+")
_PRESSURES = ("MemoryPressure", "DiskPressure", "PIDPressure")
_DISRUPTION_TAINTS = {
    "karpenter.sh/disrupted": "Karpenter",
    "karpenter.sh/disruption": "Karpenter",  # before 1.0
    "ToBeDeletedByClusterAutoscaler": "the Cluster Autoscaler",
}


@dataclass(frozen=True)
class Intent:
    """With no `reason`, the worker should be in service."""

    reason: str = ""
    """Why it should be drained."""
    cordon: bool = False
    """It may be evicted once it is empty."""
    remove: bool = False
    """Its pod is to be deleted once it is empty."""
    requeue: bool = False
    """Its jobs cannot finish here, and are requeued before they are killed."""
    force: bool = False
    """No kubelet will confirm that its pod has gone."""
    expected: bool = False
    """It has yet to start, and may have a job as soon as it registers."""


@dataclass(frozen=True)
class Policy:
    protect: bool = True
    """Keep workers under the disruption budget until they are empty."""
    node_attributes: str = ""
    """The digest of what a new worker would tell Slurm."""
    topology: bool = False
    """This Slurm takes a node's place in the topology."""
    usual_place: str = ""
    """The place of a worker whose host states none."""
    placed_by_labels: bool = False
    """The Controller gives each worker its place."""


@dataclass(frozen=True)
class Actions:
    """To be carried out in this order, so that a worker is protected before it can get a job."""

    metadata: Manifest = field(default_factory=dict)
    """A merge patch of the pod's labels and annotations."""
    node_changes: Manifest = field(default_factory=dict)
    delete_record: bool = False
    """Delete the node's record. Slurm reads a worker's attributes only when it has no record of it."""
    delete: bool = False
    force: bool = False

    @property
    def risks_jobs(self) -> bool:
        """Whether it would cost a job, if there were one after all."""
        return self.delete or self.delete_record or self.metadata.get("labels", {}).get(names.POD_PROTECT, "") is None


def intents(
    node_set: NodeSet,
    slots: Collection[str],
    workers: Sequence[Worker],
    revision: str | None,
    now: datetime,
    unreserved: Collection[str] = (),
    displaced: Collection[str] = (),
    moving: Collection[str] = (),
) -> list[Intent]:
    """One for each worker. `revision` is the one to update to, or None while updates are held.

    `unreserved` has the slots of workers that have an end, and on which Slurm would start a job of any length.
    `displaced` names the pods whose devices a health check needs. `moving` has the slots that a job needs elsewhere.
    """
    wanted = set(slots)
    members = [worker for worker in workers if worker.slot in wanted and not worker.gone]
    outdated = _to_update(node_set, len(wanted), members, revision, now) if revision else []
    updating = {worker.pod.name for worker in outdated}

    def intent(worker: Worker) -> Intent:
        if worker.pod.finished:
            return Intent(DrainReason.NO_POD, remove=True)
        if worker.host_lost:
            leaves = worker.pod.deleting or worker.slot not in wanted or _can_move(node_set, worker)
            return Intent(DrainReason.HOST_LOST, cordon=True, remove=leaves, force=leaves)
        retiring = DrainReason.RETIRING if worker.contract_end else DrainReason.CAPACITY_BOOKED
        if worker.end and now >= worker.end:
            return Intent(retiring, cordon=True, remove=True, requeue=True)
        if worker.pod.deleting:
            return Intent(DrainReason.POD_DELETED)
        if worker.slot not in wanted:
            return Intent(DrainReason.SCALED_IN, cordon=True, remove=True)
        if worker.pod.name in updating:
            return Intent(DrainReason.UPDATING, cordon=True, remove=True)
        if worker.retired(now):
            return Intent(retiring, cordon=True, remove=True)
        if worker.forgotten:
            return Intent("its record was deleted, and only a new slurmd makes one", remove=True)
        if worker.unregistered_at and now >= worker.unregistered_at:
            return Intent(DrainReason.SCALED_TO_ZERO, cordon=True, remove=True)
        # An administrator's cordon is on the pod, and would go with it.
        if quarantine.of(worker.host):
            return Intent(DrainReason.QUARANTINED, cordon=True, remove=not worker.cordoned_by_hand)
        if worker.pod.name in displaced and not (worker.busy or worker.cordoned_by_hand):
            return Intent(DrainReason.BEING_CHECKED, cordon=True, remove=True)
        if worker.host and worker.host.spec.unschedulable:
            stated = worker.host.metadata.annotations.get(names.NODE_CORDON_REASON, "")
            reason = "".join(filter(str.isprintable, stated))[:256].strip()
            return Intent(reason or f"Kubernetes node {worker.host.name} is cordoned", cordon=True)
        for taint in worker.host.spec.taints if worker.host else ():
            if remover := _DISRUPTION_TAINTS.get(taint.key):
                return Intent(f"{remover} is removing Kubernetes node {worker.pod.spec.node_name}", cordon=True)
        if worker.cordoned_by_hand:
            return Intent(f"pod {worker.pod.name} is cordoned", cordon=True)
        if worker.slot in moving:
            return Intent(DrainReason.MOVING, cordon=True, remove=True)
        if worker.slot in unreserved:
            return Intent(DrainReason.NOT_RESERVED if node_set.borrowed else DrainReason.END_NOT_RESERVED)
        if worker.pod.metadata.annotations.get(names.TOPOLOGY) == names.START_DRAINED:
            return Intent(DrainReason.NOT_PLACED)
        if _needs_no_approval(node_set, worker, now):
            return Intent(expected=True)
        return Intent(_health_problem(worker, node_set.spec.moorage.health))

    return [intent(worker) for worker in workers]


def next_actions(worker: Worker, intent: Intent, policy: Policy) -> Actions:
    node, pod = worker.node, worker.pod
    delete = intent.remove and (intent.force or not pod.deleting) and (worker.empty or pod.finished)
    changed = pod.metadata.annotations.get(names.NODE_ATTRIBUTES, policy.node_attributes) != policy.node_attributes
    outdated = ((delete or pod.deleting) and (changed or _is_renamed(worker))) or _has_anothers_record(worker)
    delete_record = outdated and node is not None and not node.held_by_others and worker.empty
    # One at a time, so that a description that Slurm refuses holds up no drain and no removal.
    changes = (
        (_state(worker, node, intent) or ({} if intent.reason else _description(worker, node, policy))) if node else {}
    )
    if delete:  # the mark of a busy worker would have its deletion refused
        marked = names.POD_DEADLINE in pod.metadata.annotations and not pod.finished
        return Actions(
            {"annotations": {names.POD_DEADLINE: None}} if marked else {}, changes, delete_record, delete, intent.force
        )
    return Actions({} if worker.gone else _metadata(worker, intent, policy), changes, delete_record, delete)


def set_down(node: SlurmNode) -> Manifest:
    """Has Slurm requeue or fail the node's jobs now, and not after `SlurmdTimeout`. A drain keeps its reason."""
    return {"state": ["DOWN"], "reason": _NOT_RESPONDING if node.in_service else node.reason}


def as_placeholder(ipv6: bool) -> Manifest:
    """For a drained node, which stays drained."""
    return {"state": ["DOWN"], "reason": DrainReason.SCALED_TO_ZERO.in_slurm, "address": [NOWHERE[ipv6]]}


def max_unavailable(node_set: NodeSet, desired: int) -> int:
    stated = str(node_set.spec.update_strategy.rolling_update.max_unavailable)
    if not re.fullmatch(r"0*[1-9][0-9]{0,8}%?", stated):
        path = "spec.updateStrategy.rollingUpdate.maxUnavailable"
        raise InvalidSpec(path, f"must be a number or a percentage above 0, not {stated!r}")
    return math.ceil(desired * int(stated[:-1]) / 100) if stated.endswith("%") else int(stated)


def _to_update(
    node_set: NodeSet, desired: int, members: Sequence[Worker], revision: str, now: datetime
) -> list[Worker]:
    def is_current(worker: Worker) -> bool:
        return worker.revision == revision and not _is_renamed(worker)

    old = [worker for worker in members if not is_current(worker)]
    if window := node_set.update_window():
        return old if window[0] <= now < window[1] else []
    if node_set.spec.update_strategy.type == "OnDelete":
        return []
    # A new worker counts only once Slurm has accepted it, so a revision that cannot register stops the rollout.
    proven = sum(
        worker.available(now, node_set.spec.min_ready_seconds) and (worker.registered or not worker.slurm_answers)
        for worker in filter(is_current, members)
    )
    budget = max_unavailable(node_set, desired) - (desired - len(old) - proven)
    # Those already draining stay chosen, or under a steady stream of jobs none might ever finish.
    ready = sorted((each for each in old if each.pod.ready), key=lambda each: (not each.cordoned, each.removal_rank()))
    return [worker for worker in old if not worker.pod.ready] + ready[: max(0, budget)]


def _needs_no_approval(node_set: NodeSet, worker: Worker, now: datetime) -> bool:
    """Whether a placeholder's worker has no end, place, check or features of a host that Slurm must first know of."""
    node, extensions = worker.node, node_set.spec.moorage
    if node is None or not node.is_placeholder or worker.serving:
        return False
    has_an_end = extensions.reservation or node_set.borrowed or worker.end
    is_placed = names.TOPOLOGY in worker.pod.metadata.annotations
    has_features = any(each.startswith(_HOST_FEATURE) for each in node.features)
    is_settled = now.timestamp() >= node.reason_changed_at.number + _LATE_ANSWERS
    return is_settled and not (has_an_end or is_placed or has_features or extensions.health)


def _can_move(node_set: NodeSet, worker: Worker) -> bool:
    """Off a lost host. Its volumes may still be written to there, unless the machine is known to be off."""
    spec, is_off = node_set.spec, worker.host is None or quarantine.is_out_of_service(worker.host)
    is_tied = spec.per_node or spec.pin_to_node or (spec.volume_claim_templates and not is_off)
    return not (is_tied or worker.cordoned_by_hand)


def _is_renamed(worker: Worker) -> bool:
    """Whether a worker that is named after its host would now get another name."""
    labels = worker.pod.metadata.labels
    if worker.host is None or labels.get(names.SCALING_MODE) != "DaemonSet":
        return False
    return worker.pod.spec.hostname != build.name_on(worker.host)


def _has_anothers_record(worker: Worker) -> bool:
    """Slurm refuses it for differing from an earlier worker, which had another host or other cores of this one.

    Only a pod that is `once_known` is replaced when its record has gone.
    """
    if worker.node is None or not worker.node.refused or not worker.once_known:
        return False
    has_moved = node_records.last_host(worker.node) not in ("", worker.pod.spec.node_name)
    return has_moved or worker.node.reason.startswith("CoreSpec")


def _health_problem(worker: Worker, health: Health | None) -> str:
    if health is None:
        return ""
    for condition in worker.host.status.conditions if worker.host else ():
        bad = "True" if condition.type in (*_PRESSURES, *health.node_conditions) else None
        if condition.status == bad or (condition.type == "Ready" and condition.status != "True"):
            state = f"{condition.type}={condition.status} ({condition.reason})"
            return f"Kubernetes node {worker.pod.spec.node_name} has {state}"
    if health.check and worker.serving and not worker.pod.container(SLURMD.name).ready:
        return f"the health check {health.check.command[0]} fails"
    return ""


def _metadata(worker: Worker, intent: Intent, policy: Policy) -> Manifest:
    # Protection starts with the pod, not with the poll that sees it busy, which is too late for a job just begun.
    labels = {names.POD_PROTECT: "true" if policy.protect and not (intent.cordon and worker.empty) else None}
    annotations: dict[str, str | None] = {}
    if not worker.cordoned_by_hand:
        annotations |= dict.fromkeys((names.POD_CORDON, names.CORDONED_BY_US), "true" if intent.cordon else None)
    if worker.slurm_answers:
        annotations[names.POD_DEADLINE] = time_stamp(worker.deadline) if worker.deadline else None
    if worker.host and names.TOPOLOGY in worker.pod.metadata.annotations and not policy.placed_by_labels:
        # slurmd waits for it.
        place = worker.host.metadata.annotations.get(names.NODE_TOPOLOGY, "")
        annotations[names.TOPOLOGY] = place if _TOPOLOGY.fullmatch(place) and _takes_a_place(worker) else "none"
    patch = {}
    for key, wanted, present in (
        ("labels", labels, worker.pod.metadata.labels),
        ("annotations", annotations, worker.pod.metadata.annotations),
    ):
        if changes := {name: value for name, value in wanted.items() if present.get(name) != value}:
            patch[key] = changes
    return patch


def _takes_a_place(worker: Worker) -> bool:
    """An older slurmd waits only while the topology comes from node labels."""
    version = Version.find(worker.pod.metadata.annotations.get(names.SLURM_VERSION, ""))
    return version is None or version.has_topology


def _state(worker: Worker, node: SlurmNode, intent: Intent) -> Manifest:
    if (worker.dead or intent.requeue) and worker.busy and "DOWN" not in node.state:
        return set_down(node)
    if node.refused and node.lacks_reason:  # or the drain could not be told from others, once the refusal is over
        return {"state": ["DRAIN"], "reason": DRAIN_PREFIX + _REFUSED}
    if worker.accepted_after_refusal:  # the drain is made ours, and so ends as ours do
        return {"state": ["DRAIN"], "reason": DRAIN_PREFIX + node.reason}
    if node.held_by_others or node.refused:
        # Their reason stays. Their DOWN would end when slurmd next reports, so it is made a drain before the pod goes.
        stays_out = node.state & {"DRAIN", "FAIL"} or not intent.cordon
        return {} if stays_out else {"state": ["DRAIN"], "reason": node.reason}
    if node.lost and not intent.cordon:
        # Slurm takes a move to another machine, with its other boot time, for a crash.
        moved = node.reason.startswith("Node unexpectedly rebooted") and worker.registered
        return {"state": ["RESUME"]} if moved and not intent.reason else {}
    if intent.reason:
        reason = DRAIN_PREFIX + intent.reason
        settled = node.held_by_us and "DRAIN" in node.state and (worker.gone or node.reason == reason)
        return {} if settled else {"state": ["DRAIN"], "reason": reason}
    if node.held_by_us and worker.registered and worker.pod.ready:
        resume = {"state": ["RESUME" if "DOWN" in node.state else "UNDRAIN"], "reason": NO_REASON}
        # A placeholder that is made just after slurmd has registered overwrites its address.
        if node.address in NOWHERE.values() and worker.pod.status.pod_ip:
            return {**resume, "address": [worker.pod.status.pod_ip]}
        return resume
    if intent.expected and node.is_placeholder and "DRAIN" in node.state:
        # Slurm gives an undrained node no job until it has asked it anew. A registration ends DOWN at once.
        return {"state": ["UNDRAIN"]}
    return {}


def _description(worker: Worker, node: SlurmNode, policy: Policy) -> Manifest:
    if worker.gone or worker.host is None:
        return {}
    pod, annotations, changes = worker.pod, worker.host.metadata.annotations, {}
    about = {"namespace": pod.namespace, "podName": pod.name, "node": pod.spec.node_name}
    comment = json.dumps(about, separators=(",", ":"))
    if node.comment != comment and (worker.registered or not (node.is_placeholder or node_records.last_host(node))):
        changes["comment"] = comment
    if node.in_service and node.reason.startswith(DRAIN_PREFIX):
        changes["reason"] = NO_REASON
    hosts = {_HOST_FEATURE + word for word in annotations.get(names.NODE_FEATURES, "").replace(",", " ").split()}
    features = [each for each in node.features if not each.startswith(_HOST_FEATURE)] + sorted(hosts)
    lists = dict.fromkeys(("features", "features_act"), features) if set(features) != set(node.features) else {}
    place = annotations.get(names.NODE_TOPOLOGY) or policy.usual_place
    if policy.topology and not policy.placed_by_labels and place != node.topology:
        changes["topology_str"] = place
    return {**changes, **lists}
