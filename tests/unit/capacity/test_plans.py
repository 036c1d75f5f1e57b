"""The ledger's decisions."""

import itertools
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from moorage.capacity.api import Purpose, State
from moorage.capacity.plan import hand_over, hold_status, placement
from moorage.capacity.plan.hold_status import Phase
from moorage.capacity.plan.pools import SlotInfo
from tests.support.ledger_objects import NOW, hold, node_info, pod, slot, slot_info


def placed(holds, infos):
    ids = map(str, itertools.count())
    return {each.name: status for each, status in placement.place(holds, infos, NOW, lambda: next(ids))}


def nodes(status):
    return sorted(each.node for each in status.slots if each.node)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.integers(1, 8), min_size=1, max_size=5),
    st.lists(st.tuples(st.integers(1, 5), st.integers(1, 4), st.booleans()), max_size=8),
)
def test_each_hold_in_turn_gets_all_of_its_capacity_if_and_only_if_that_is_left(sizes, requests):
    left = {f"n{number}": size for number, size in enumerate(sizes)}
    holds = [hold(cpu, count, name=f"h{n}", age=-n, apart=apart) for n, (cpu, count, apart) in enumerate(requests)]

    statuses = placed(holds[::-1], [node_info(name=name, cpu=size) for name, size in left.items()])

    for each, (cpu, count, apart) in zip(holds, requests, strict=True):
        chosen, most = nodes(statuses[each.name]), [min(free // cpu, 1 if apart else 9) for free in left.values()]
        assert len(chosen) == (count if sum(most) >= count else 0)
        assert len(set(chosen)) == min(len(chosen), sum(map(bool, most)))
        assert bool(statuses[each.name].shortage) != bool(chosen)
        for name, slots in Counter(chosen).items():
            left[name] -= slots * cpu
            assert left[name] >= 0


def test_capacity_in_a_hand_over_is_not_free_and_neither_is_a_node_out_of_pod_slots():
    emptied = node_info(slot_info(4, claimants=[pod("c", 4, gated=True)]), taint="x")

    status = placed([hold(1)], [emptied, node_info(name="b", others=1, pods=1)])["h"]

    assert status.shortage == "1 of 2 nodes is short of cpu; 1 of 2 nodes is short of pods"


@pytest.mark.parametrize(
    ("infos", "fits_no_node"),
    [
        ([node_info(), node_info(name="b")], True),
        ([node_info(), node_info(name="b", cpu=8, others=8)], False),
        ([node_info(), node_info(name="b", cpu=8, ready=False)], False),
        ([], False),
    ],
)
def test_a_hold_that_is_too_large_for_every_node_is_marked_until_one_is_large_enough(infos, fits_no_node):
    status = placed([hold(5)], infos)["h"]

    assert status.fits_no_node is fits_no_node
    assert not placed([replace(hold(5), status=status)], [node_info(name="c", cpu=8)])["h"].fits_no_node


def test_only_the_oldest_single_slot_queues_at_the_scheduler_and_no_gang():
    gang = hold(1, name="gang", age=9, purpose=Purpose.GANG)
    holds = [hold(1, name="young"), hold(2, name="old", age=1), hold(1, 2, name="pair", age=2), gang]

    statuses = placed(holds, [node_info(others=4)])

    assert [name for name, status in statuses.items() if status.slots] == ["old"]


def next_step(node):
    step = hand_over.next_step(node, NOW)
    actions = {
        "taint": step.taint,
        "withdraw": [each.name for each in step.withdraw],
        "vacate": [each.name for each in step.vacate],
        "ungate": [each.name for _, each in step.ungate],
        "create": [(each.amounts["cpu"] // 1000, each.hand_over) for each in step.create],
        "untaint": step.untaint,
    }
    return {name: action for name, action in actions.items() if action}


GATED, UNGATED, RUNNING = pod("c", 2, gated=True), pod("c", 2, ""), pod("c", 2)
WHOLE, REST, STANDBY = pod("p", 3), pod("rest", 1), pod("standby", 2, "")


@pytest.mark.parametrize(
    ("placeholders", "claimants", "taint", "step"),
    [
        ([WHOLE], [], "", {}),
        # A hand-over, step by step
        ([WHOLE], [GATED], "", {"taint": True}),
        ([WHOLE], [GATED], "x", {"vacate": ["p"]}),
        ([pod("p", 3, deleted=0)], [GATED], "x", {}),
        ([], [GATED], "x", {"ungate": ["c"]}),
        ([], [UNGATED], "x", {}),
        ([], [RUNNING], "x", {"create": [(1, "x")]}),
        ([pod("rest", 1, "", tolerates="x")], [RUNNING], "x", {}),
        ([REST], [RUNNING], "x", {"create": [(2, "")], "untaint": True}),
        ([REST, STANDBY], [RUNNING], "", {}),
        # Handing back
        ([REST, STANDBY], [pod("c", 2, deleted=0)], "", {"taint": True}),
        ([REST, STANDBY], [pod("c", 2, deleted=0)], "x", {"create": [(2, "x")]}),
        ([REST, pod("p", 2, "", tolerates="x")], [pod("c", 2, deleted=20)], "x", {"untaint": True}),
        ([REST, STANDBY], [pod("c", 2, deleted=59)], "", {"taint": True}),
        ([REST, STANDBY, pod("p", 2)], [], "x", {"withdraw": ["standby"], "untaint": True}),
        # A placeholder must not take the capacity that was cleared for a claimant
        ([pod("p", 3, "", tolerates="x")], [GATED], "x", {"withdraw": ["p"], "ungate": ["c"]}),
        # The kubelet has just rejected one
        ([pod("p", 3, phase="Failed")], [], "x", {}),
        # One that was stopped soon after it had started is no reason to wait
        ([pod("p", 3, phase="Failed", deleted=0)], [RUNNING], "x", {"create": [(1, "x")]}),
        ([REST, pod("p", 3, phase="Failed", deleted=0)], [RUNNING], "x", {"create": [(2, "")], "untaint": True}),
    ],
)
def test_the_next_step_on_a_full_node(placeholders, claimants, taint, step):
    assert next_step(node_info(slot_info(3, placeholders, claimants), others=1, taint=taint)) == step


def test_fault_8_a_standby_that_binds_too_soon_is_removed_and_not_made_again():
    assert next_step(node_info(slot_info(2, [pod("standby", 2)], [RUNNING]))) == {"vacate": ["standby"]}
    assert next_step(node_info(slot_info(2, [pod("standby", 2, deleted=0)], [RUNNING]))) == {}


@pytest.mark.parametrize("state", [State.PLACING, State.SHORT])
def test_a_node_is_never_tainted_for_capacity_that_is_not_ours(state):
    assert next_step(node_info(slot_info(3, state=state), others=2, taint="x")) == {
        "create": [(3, "")],
        "untaint": True,
    }


def updated(one, *, overdue=False, **options):
    infos = {"a": node_info(one, **options)}
    status = hold_status.updated(
        one.hold, [one], infos.get, hold_status.waits([one], infos.get) if overdue else (), NOW
    )
    return status, hold_status.progress(replace(one.hold, status=status))


@pytest.mark.parametrize(
    ("one", "options", "states", "lost"),
    [
        (slot_info(3, [pod("p", 3, "")], state=State.PLACING), {}, [State.PLACING], False),
        (slot_info(3, [WHOLE], state=State.PLACING), {}, [State.HELD], False),
        (slot_info(3, state=State.PLACING), {"others": 2}, [], False),
        (slot_info(3), {"others": 1}, [State.HELD], False),
        (slot_info(3), {"others": 2}, [State.SHORT], True),
        (slot_info(3), {"overdue": True}, [State.SHORT], True),
        (slot_info(3, [WHOLE]), {"ready": False}, [State.LOST], True),
        (slot_info(3, [WHOLE], state=State.LOST), {}, [State.HELD], False),
    ],
)
def test_a_slot_is_held_once_admitted_and_every_loss_is_recorded(one, options, states, lost):
    status, _ = updated(one, **options)

    assert ([each.state for each in status.slots], status.loss is not None) == (states, lost)


def test_a_claimant_whose_capacity_was_taken_goes_back_to_waiting_and_one_that_runs_keeps_its_slot_in_place():
    status, progress = updated(slot_info(4, claimants=[RUNNING, pod("d", 2, gated=True)]), others=1, taint="x")

    assert [claim.name for claim in status.slots[0].claims] == ["c"]
    assert progress == (Phase.SHORT, "other pods have taken 2 cpu on a, and the slot cannot move while it is in use")


def test_one_slot_that_loses_its_race_takes_the_whole_attempt_with_it():
    won = slot_info(3, [WHOLE], state=State.PLACING)
    lost = SlotInfo(won.hold, slot(3, "b", State.PLACING), [], [])
    infos = {"a": node_info(won), "b": node_info(lost, name="b", others=2)}

    assert hold_status.updated(hold(3, 2, slots=[won.slot, lost.slot]), [won, lost], infos.get, (), NOW).slots == []
