"""Who stays, who goes, and who is updated."""

from dataclasses import replace
from datetime import timedelta

import pytest

from moorage.slurm.api import NodeSet, names
from moorage.slurm.plan import drain, members
from tests.support.slurm import NOW, host, resource, slurm_node, worker

OURS = {names.POD_CORDON: "true", names.CORDONED_BY_US: "true"}


def staying(workers, ordinals="", leaving="", **spec):
    node_set = resource(
        NodeSet, status={"nodeSetHash": "new", "moorage": {"ordinals": ordinals, "leaving": leaving}}, **spec
    )
    return sorted(map(int, members.counted(node_set, workers).slots))


def updated(workers, replicas=None, now=NOW, **spec):
    slots = [str(number) for number in range(replicas or len(workers))]
    intents = drain.intents(resource(NodeSet, **spec), slots, workers, "new", now)
    return [int(each.slot) for each, intent in zip(workers, intents, strict=True) if intent.reason == "being updated"]


def old(count, **fields):
    return [worker(number, revision="old", **fields) for number in range(count)]


def budget(value):
    return {"updateStrategy": {"rollingUpdate": {"maxUnavailable": value}}}


def test_new_workers_take_the_lowest_free_numbers_and_gaps_stay():
    assert staying([worker(1), worker(5)], replicas=4) == [0, 1, 2, 5]
    assert staying([worker(1), worker(5)], replicas=2) == [1, 5]


def test_a_replaced_worker_gets_its_own_number_back():
    assert staying([worker(0), worker(5, deleting=True)], "0,5", replicas=2) == [0, 5]
    assert staying([worker(0)], "0,5", replicas=2) == [0, 5]


def test_a_worker_that_is_being_replaced_does_not_lose_its_place_to_one_that_is_leaving():
    assert staying([worker(0, deleting=True), worker(1), worker(2, deadline=9)], "0-1", "2", replicas=2) == [0, 1]


@pytest.mark.parametrize("state", [{"phase": "Pending", "ready": False}, {}], ids=["starting", "idle"])
def test_nor_does_its_replacement_to_one_that_would_have_to_be_replaced_in_turn(state):
    assert staying([worker(0, **state), worker(1, revision="old", deadline=9)], "0", "1", replicas=1) == [0]
    assert staying([worker(0, **state), worker(1, deadline=9)], "0", "1", replicas=1) == [1]


@pytest.mark.parametrize(("ordinals", "leaving", "slots"), [("3", "", ["3"]), ("", "3", [])])
def test_an_autoscaled_worker_comes_back_unless_it_was_scaled_in(ordinals, leaving, slots):
    status = {"moorage": {"ordinals": ordinals, "leaving": leaving}}
    node_set = resource(NodeSet, status=status, moorage={"autoscaling": {"maxReplicas": 4}})

    assert members.on_demand(node_set, [worker(3, deleting=True)], set(), timedelta(minutes=5), NOW).slots == slots


def test_a_worker_that_slurm_has_as_scaled_in_stays_away_though_the_status_is_behind():
    status = {"moorage": {"ordinals": "2-3"}}
    node_set = resource(NodeSet, status=status, moorage={"autoscaling": {"maxReplicas": 4}})

    assert members.on_demand(node_set, [], set(), timedelta(minutes=5), NOW, released={"w-3"}).slots == ["2"]


@pytest.mark.parametrize(
    "first",
    [
        {"phase": "Pending", "ready": False},
        {"ready": False},
        {"annotations": {names.POD_DELETION_COST: "-1"}},
        {"deadline": None},
        {"deadline": 99},
        {"annotations": OURS},
    ],
)
def test_who_goes_first_when_all_else_is_equal(first):
    assert staying([worker(0, **{"deadline": 100, **first}), worker(1, deadline=100)], replicas=1) == [1]


def test_the_highest_number_goes_first_and_a_cost_outweighs_idleness():
    assert staying([worker(9), worker(10)], replicas=1) == [9]
    assert staying([worker(0, deadline=5), worker(1, annotations={names.POD_DELETION_COST: "1"})], replicas=1) == [1]


@pytest.mark.parametrize(
    ("spec", "chosen"), [({}, [4]), (budget(2), [3, 4]), (budget("25%"), [3, 4]), (budget("100%"), [0, 1, 2, 3, 4])]
)
def test_an_update_keeps_to_its_budget(spec, chosen):
    assert updated(old(5), **spec) == chosen


@pytest.mark.parametrize(
    "newcomer",
    [
        [],
        [worker(2, ready=False)],
        [worker(2, deleting=True)],
        [worker(2, state="")],
        [worker(2, state="IDLE+DRAIN+INVALID_REG")],
    ],
)
def test_an_update_waits_for_a_replacement_that_slurm_has_accepted(newcomer):
    assert updated([*old(2), *newcomer], replicas=3) == []
    assert updated([*old(2), worker(2)]) == [1]


def test_an_update_waits_for_min_ready_seconds():
    assert updated([*old(1), worker(1)], minReadySeconds=3601) == []
    assert updated([*old(1), worker(1)], minReadySeconds=3600) == [0]


def test_unready_old_workers_go_outside_the_budget():
    assert updated([*old(2, ready=False), worker(2, revision="old")]) == [0, 1, 2]


def test_a_worker_that_is_draining_for_an_update_stays_chosen():
    assert updated(
        [worker(0, "MIXED+DRAIN", revision="old", deadline=9, annotations=OURS), worker(1, revision="old")]
    ) == [0]


def test_on_delete_replaces_nothing_and_a_schedule_everything_within_its_window():
    scheduled = {"type": "ScheduledUpdate", "scheduledUpdate": {"startTime": NOW.isoformat()}}
    moments = [NOW + timedelta(minutes=minutes) for minutes in (-1, 0, 30)]

    assert updated(old(2), updateStrategy={"type": "OnDelete"}) == []
    assert [updated(old(2), now=now, updateStrategy=scheduled) for now in moments] == [[], [0, 1], []]


def test_pacing_counts_the_workers_that_are_still_starting():
    slots, present = list(map(str, range(12))), [worker(0), worker(1, started=False, ready=False)]

    assert members.to_create(resource(NodeSet, moorage={"maxStarting": 3}), slots, present) == ["2", "3"]
    assert members.to_create(resource(NodeSet), slots, present) == slots[2:]


def test_daemonset_mode_heeds_selectors_affinity_and_taints():
    terms = [{"matchExpressions": [{"key": "gpus", "operator": "Gt", "values": ["3"]}]}]
    pod = {
        "nodeSelector": {"pool": "a"},
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}},
        "tolerations": [{"key": "gpu", "operator": "Exists"}],
    }
    good = {"pool": "a", "gpus": "8"}
    hosts = [
        host("fits", good, taints=[{"key": "gpu", "effect": "NoSchedule"}]),
        host("small", {**good, "gpus": "2"}),
        host("elsewhere", {**good, "pool": "b"}),
        host("closed", good, taints=[{"key": "other", "effect": "NoSchedule"}]),
        host("0", good, taints=[{"key": "other", "effect": "NoSchedule"}]),
    ]

    assert members.on_nodes(pod, hosts, [worker(0)]).slots == ["fits", "0"]


@pytest.mark.parametrize(
    ("workers", "needed", "minutes", "least", "slots"),
    [
        ([], {"w-2", "other-0"}, 5, 0, ["2"]),
        ([], set(), 5, 2, ["0", "1"]),
        ([worker(0), worker(1, "MIXED")], set(), 5, 0, ["1"]),
        ([worker(0), worker(3)], set(), 5, 1, ["0"]),
        ([worker(0)], set(), 61, 0, ["0"]),
        ([worker(0, None)], None, 5, 0, ["0"]),
        ([worker(4, "MIXED")], set(), 5, 0, []),
    ],
    ids=["wakes", "minimum", "idle goes", "idle makes the minimum", "not idle long", "unknown", "past the maximum"],
)
def test_autoscaling(workers, needed, minutes, least, slots):
    node_set = resource(NodeSet, moorage={"autoscaling": {"minReplicas": least, "maxReplicas": 4}})

    assert members.on_demand(node_set, workers, needed, timedelta(minutes=minutes), NOW).slots == slots


@pytest.mark.parametrize(
    ("taint", "reason"),
    [
        ("karpenter.sh/disrupted", "Karpenter is removing Kubernetes node node1"),
        ("ToBeDeletedByClusterAutoscaler", "the Cluster Autoscaler is removing Kubernetes node node1"),
        ("DeletionCandidateOfClusterAutoscaler", ""),
    ],
)
def test_a_node_that_an_autoscaler_is_removing_is_drained(taint, reason):
    doomed = worker(0, on=host(taints=[{"key": taint, "effect": "NoSchedule"}]))

    assert drain.intents(resource(NodeSet), ["0"], [doomed], "new", NOW) == [drain.Intent(reason, cordon=bool(reason))]


@pytest.mark.parametrize(
    ("moment", "retired"), [("2027-01-01T12:00:00Z", True), ("2027-01-01T12:00:01Z", False), ("soon", False)]
)
def test_a_borrowed_worker_retires_on_time_and_is_replaced_only_if_needed(moment, retired):
    node_set = resource(NodeSet, moorage={"autoscaling": {"maxReplicas": 1}})
    workers = [worker(0, annotations={names.RETIRE_AT: moment})]

    assert drain.intents(node_set, ["0"], workers, "new", NOW)[0].remove is retired
    assert members.on_demand(node_set, workers, [], timedelta(days=1), NOW).slots == ([] if retired else ["0"])
    assert members.on_demand(node_set, workers, ["w-0"], timedelta(days=1), NOW).slots == ["0"]


@pytest.mark.parametrize(("registered", "replaced"), [({}, False), ({"slurmd_start_time": {}}, True)])
def test_a_worker_whose_record_a_placeholder_has_replaced_is_made_anew(registered, replaced):
    node = slurm_node("w-0", "DOWN", reason="slurm-operator: scaled to zero", **registered)

    (intent,) = drain.intents(resource(NodeSet), ["0"], [replace(worker(0), node=node)], "new", NOW)

    assert intent.remove is replaced
