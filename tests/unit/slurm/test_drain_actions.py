"""What is done to one worker. Above all: what is never done."""

from dataclasses import replace
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from moorage.kube.model.builtin import CoreCondition
from moorage.slurm.api import names
from moorage.slurm.plan.drain import Intent, Policy, next_actions
from moorage.slurm.plan.report import condition_patch
from tests.support.slurm import NOW, host, slurm_node, worker

REMOVE, CORDON, SERVE = Intent("scaled in", cordon=True, remove=True), Intent("cordoned", cordon=True), Intent()
OURS = "slurm-operator: scaled in"

states = st.builds(
    lambda base, flags: "+".join([base, *sorted(flags)]),
    st.sampled_from(["IDLE", "MIXED", "ALLOCATED", "DOWN"]),
    st.sets(st.sampled_from(["DRAIN", "COMPLETING", "UNDRAIN", "NOT_RESPONDING", "INVALID_REG", "MAINTENANCE"])),
)
intents = st.sampled_from([REMOVE, CORDON, SERVE])
seeded = settings(derandomize=True, max_examples=300, deadline=None)


@seeded
@given(
    states | st.sampled_from([None, ""]), st.sampled_from(["", OURS, "bad DIMM"]), st.sampled_from([None, 5]), intents
)
def test_a_running_worker_is_never_exposed_unless_slurm_says_it_is_drained(state, reason, deadline, intent):
    flags = set((state or "").split("+"))
    safe = "DRAIN" in flags and not flags & {"MIXED", "ALLOCATED", "COMPLETING", "UNDRAIN"} and not deadline

    actions = next_actions(worker(0, state, reason=reason, deadline=deadline), intent, Policy())

    assert actions.risks_jobs == (safe and intent.cordon)
    assert actions.delete == (safe and intent.remove)


@seeded
@given(states, st.sampled_from(["bad DIMM", "Not responding", "Node unexpectedly rebooted"]), intents, st.booleans())
def test_a_drain_by_someone_else_is_never_touched(state, reason, intent, deleting):
    theirs = worker(0, f"{state}+DRAIN", reason=reason, deleting=deleting, annotations={names.NODE_ATTRIBUTES: "old"})

    actions = next_actions(theirs, intent, Policy(node_attributes="new"))

    assert not actions.delete_record
    assert actions.node_changes.keys().isdisjoint({"state", "reason"})


@pytest.mark.parametrize("status", [{"phase": "Pending"}, {"phase": "Failed"}])
def test_a_worker_whose_slurmd_is_not_up_goes_without_slurm(status):
    assert next_actions(worker(0, None, ready=False, **status), REMOVE, Policy()).delete


@pytest.mark.parametrize(("state", "goes"), [(None, False), ("", True)])
def test_a_slurmd_that_has_yet_to_pass_its_probe_goes_only_if_slurm_says_it_has_not_registered(state, goes):
    assert next_actions(worker(0, state, ready=False, started=False), REMOVE, Policy()).delete is goes


def test_a_record_that_slurm_refuses_goes_with_its_pod():
    refused = worker(0, "IDLE+DRAIN+INVALID_REG", reason="Low RealMemory", annotations={names.NODE_ATTRIBUTES: "old"})

    assert next_actions(refused, REMOVE, Policy(node_attributes="new")).delete_record


@pytest.mark.parametrize(("reason", "renewed"), [("CoreSpec differ", True), ("Low RealMemory", False)])
def test_a_record_with_another_workers_cores_is_renewed(reason, renewed):
    refused = worker(0, "IDLE+DRAIN+INVALID_REG", reason=reason, noted=["Invalid"])

    assert next_actions(refused, SERVE, Policy()).delete_record is renewed


def test_that_waits_until_the_pod_shows_that_it_had_a_record_or_it_would_never_be_replaced():
    starting = worker(0, "IDLE+DRAIN+INVALID_REG", reason="CoreSpec differ", ready=False, started=False)

    assert not next_actions(starting, SERVE, Policy()).delete_record


@pytest.mark.parametrize("reason", ["", "none", "Could not unpack gres data", "Failed to set topology 'a:b'", OURS])
def test_a_refusal_is_not_taken_for_an_administrators_drain(reason):
    refused = worker(0, "IDLE+DRAIN+INVALID_REG", reason=reason, annotations={names.NODE_ATTRIBUTES: "old"})

    assert next_actions(refused, REMOVE, Policy(node_attributes="new")).delete_record


def test_a_refusal_without_a_reason_is_given_ours_so_that_it_ends_as_our_drains_do():
    changes = next_actions(worker(0, "IDLE+DRAIN+INVALID_REG"), SERVE, Policy()).node_changes

    still, accepted = (worker(0, f"IDLE+DRAIN{flag}", reason=changes["reason"]) for flag in ("+INVALID_REG", ""))
    assert next_actions(still, SERVE, Policy()).node_changes == {}
    assert next_actions(accepted, SERVE, Policy()).node_changes["state"] == ["UNDRAIN"]


@pytest.mark.parametrize(
    ("state", "reason", "drained_earlier", "ends"),
    [
        ("IDLE+DRAIN", "gres/gpu count reported lower than configured (0 < 1)", 0, True),
        ("IDLE+DRAIN", "gres/gpu count reported lower than configured (0 < 1)", 600, False),
        ("IDLE+DRAIN+INVALID_REG", "Low CPUs", 0, False),
        ("IDLE+DRAIN", "Low memory bandwidth", 0, False),
    ],
)
def test_slurms_own_drain_ends_once_it_accepts_the_worker(state, reason, drained_earlier, ends):
    since = NOW - timedelta(seconds=drained_earlier)
    seen = CoreCondition(type="SlurmNodeStateDrain", status="True", last_transition_time=since)
    pod = worker(0).pod
    pod = structs.replace(pod, status=structs.replace(pod.status, conditions=(*pod.status.conditions, seen)))
    node = slurm_node(state=state, reason=reason, reason_changed_at={"number": int(NOW.timestamp())})

    changes = next_actions(replace(worker(0), pod=pod, node=node), SERVE, Policy()).node_changes

    assert changes == ({"state": ["DRAIN"], "reason": f"slurm-operator: {reason}"} if ends else {})


@pytest.mark.parametrize(("last_host", "renewed"), [("node2", True), ("node1", False)])
def test_a_refused_record_is_renewed_only_if_it_comes_from_another_host(last_host, renewed):
    comment = f'{{"namespace":"hpc","podName":"w-0","node":"{last_host}"}}'
    node = slurm_node(state="IDLE+DRAIN+INVALID_REG", reason="gres/gpu:a100 count too low (0 < 1)", comment=comment)

    actions = next_actions(replace(worker(0, on=host(), noted=["Invalid"]), node=node), SERVE, Policy())

    assert (actions.delete_record, actions.node_changes) == (renewed, {})


def test_a_description_is_never_in_the_way_of_a_removal():
    placed = worker(0, "IDLE+DRAIN", reason=OURS, on=host(annotations={names.NODE_TOPOLOGY: "nonsense"}))

    assert next_actions(placed, REMOVE, Policy(topology=True)).node_changes == {}


def test_slurms_word_outweighs_a_pod_status_that_lags():
    assert not next_actions(worker(0, "MIXED", phase="Pending", ready=False), REMOVE, Policy()).delete


@pytest.mark.parametrize(
    ("state", "reason", "intent", "changes"),
    [
        ("MIXED", "", REMOVE, {"state": ["DRAIN"], "reason": OURS}),
        ("MIXED+DRAIN", OURS, REMOVE, {}),
        ("IDLE+DRAIN", OURS, SERVE, {"state": ["UNDRAIN"], "reason": "none"}),
        ("DOWN+DRAIN", OURS, SERVE, {"state": ["RESUME"], "reason": "none"}),
        ("IDLE", OURS, SERVE, {}),
        ("DOWN+NOT_RESPONDING", "Not responding", SERVE, {}),
        ("DOWN+NOT_RESPONDING", "Not responding", REMOVE, {"state": ["DRAIN"], "reason": OURS}),
        ("DOWN", "bad DIMM", SERVE, {}),
        ("DOWN", "bad DIMM", REMOVE, {"state": ["DRAIN"], "reason": "bad DIMM"}),
        ("DOWN", "Node unexpectedly rebooted", SERVE, {"state": ["RESUME"]}),
    ],
)
def test_draining_and_undraining(state, reason, intent, changes):
    assert next_actions(worker(0, state, reason=reason), intent, Policy()).node_changes == changes


@pytest.mark.parametrize(
    ("state", "host_ready", "status", "down"),
    [
        ("MIXED+NOT_RESPONDING", "True", {"phase": "Pending", "ready": False}, True),
        ("MIXED+NOT_RESPONDING", "True", {}, False),
        ("MIXED", "Unknown", {}, False),
        ("IDLE+NOT_RESPONDING", "Unknown", {}, False),
    ],
)
def test_jobs_are_given_up_only_when_kubernetes_and_slurm_have_both_lost_the_worker(state, host_ready, status, down):
    lost = worker(0, state, on=host(conditions=[{"type": "Ready", "status": host_ready}]), **status)

    assert (next_actions(lost, SERVE, Policy()).node_changes.get("state") == ["DOWN"]) is down


def test_an_administrators_reason_outlasts_the_loss_of_the_worker():
    lost = worker(0, "MIXED+DRAIN+NOT_RESPONDING", reason="bad DIMM", phase="Pending", ready=False)

    assert next_actions(lost, SERVE, Policy()).node_changes == {"state": ["DOWN"], "reason": "bad DIMM"}


def test_a_drained_worker_is_no_longer_marked_as_busy_when_it_is_deleted():
    done = worker(0, "IDLE+DRAIN", reason=OURS, annotations={names.POD_DEADLINE: "2027-01-01T00:00:00Z"})

    actions = next_actions(done, REMOVE, Policy())

    assert (actions.delete, actions.metadata) == (True, {"annotations": {names.POD_DEADLINE: None}})


def test_a_record_left_by_an_earlier_slurmd_is_not_undrained():
    stale = slurm_node(state="IDLE+DRAIN", reason=OURS, slurmd_start_time={"set": True, "number": 1})

    assert next_actions(replace(worker(0), node=stale), SERVE, Policy()).node_changes == {}


@pytest.mark.parametrize(("attributes", "forgotten"), [("same", False), ("other", True)])
def test_the_record_goes_with_the_pod_only_if_the_next_worker_differs(attributes, forgotten):
    leaving = worker(0, "IDLE+DRAIN", reason=OURS, annotations={names.NODE_ATTRIBUTES: attributes})

    assert next_actions(leaving, REMOVE, Policy(node_attributes="same")).delete_record is forgotten


def test_only_our_own_cordon_is_removed():
    by_hand = {names.POD_CORDON: "true"}
    ours = {**by_hand, names.CORDONED_BY_US: "true"}

    assert next_actions(worker(0, annotations=by_hand), SERVE, Policy()).metadata == {}
    assert next_actions(worker(0, annotations=ours), SERVE, Policy()).metadata == {"annotations": dict.fromkeys(ours)}


def test_the_deadline_is_noted_on_the_pod():
    assert next_actions(worker(0, "MIXED", deadline=86400), SERVE, Policy()).metadata == {
        "annotations": {names.POD_DEADLINE: "1970-01-02T00:00:00Z"}
    }


@pytest.mark.parametrize("understood", [True, False])
def test_topology_is_sent_only_to_a_release_that_has_it(understood):
    placed = worker(0, on=host(annotations={names.NODE_TOPOLOGY: "switches:s2"}))

    assert ("topology_str" in next_actions(placed, SERVE, Policy(topology=understood)).node_changes) is understood


@pytest.mark.parametrize("usual", ["", "switches:s0"])
def test_a_place_that_the_host_no_longer_states_is_cleared(usual):
    moved = replace(worker(0, on=host()), node=slurm_node(topology="switches:s2"))

    assert next_actions(moved, SERVE, Policy(topology=True, usual_place=usual)).node_changes["topology_str"] == usual


@pytest.mark.parametrize(("stated", "told"), [("a:s2,b:b1", "a:s2,b:b1"), ("", "none"), ("a:s2 Weight=1", "none")])
def test_a_worker_that_waits_for_its_place_is_told_it_even_while_slurm_is_silent(stated, told):
    on = host(annotations={names.NODE_TOPOLOGY: stated})
    waiting = worker(0, None, on=on, annotations={names.TOPOLOGY: ""}, phase="Pending", ready=False)

    assert next_actions(waiting, SERVE, Policy(topology=True)).metadata == {"annotations": {names.TOPOLOGY: told}}


def test_pod_conditions_name_slurms_states():
    patch = condition_patch(worker(0, "MIXED+DRAIN+NOT_RESPONDING+DYNAMIC_NORM", reason="why"), NOW)

    assert [(each["type"], each["message"]) for each in patch] == [
        ("SlurmNodeStateDrain", "why"),
        ("SlurmNodeStateMixed", "why"),
        ("SlurmNodeStateNotResponding", "why"),
    ]
