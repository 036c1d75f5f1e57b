"""Placing reservations, keeping them, and placing them again."""

import asyncio
from datetime import UTC, datetime, timedelta

import aiohttp
import pytest

from moorage.capacity.api import names
from moorage.kube.client.unstructured import listed
from moorage.kube.errors import ApiError, Refused
from moorage.kube.model import Key
from moorage.kube.model.builtin import Event, Node, Pod
from tests.support import kubelets
from tests.support.asking import blames
from tests.support.yard import DEVICE, Yard, on, soon


async def fill(yard, **counts):
    for node, count in counts.items():
        await yard.start(f"filler-{node}", count, **on(node))
        await yard.runs(f"filler-{node}")


async def in_line(yard):
    return [pod for pod in await yard.placeholders() if pod.unschedulable]


async def test_fault_1_capacity_is_what_running_pods_and_other_holds_leave(yard):
    await fill(yard, a=4, b=3, c=1)
    await yard.reserve("first", 2)
    await yard.shows("first", "Active", check=lambda status: status.host == "c")

    await yard.reserve("second", 2)

    status = await yard.shows("second", "NoRoom")
    assert (status.phase, status.host) == ("failed", "")
    assert status.error == f"no hosts found for reservation: 3 of 3 nodes are short of {DEVICE}"


async def test_fault_3_reservations_made_at_once_never_share_capacity_even_across_a_crash(yard, operator):
    operator.doom(25)

    await asyncio.gather(*(yard.reserve(f"r{number}", 2) for number in range(6)))
    await soon(lambda: operator.dead)
    operator.stop()
    operator.start()

    settled = await yard.settles(held={"a": 4, "b": 4, "c": 4})
    assert [each.status.phase for each in settled.values()] == ["active"] * 6


async def test_a_count_is_all_or_nothing_and_spreads_out(yard):
    await fill(yard, c=2)
    await yard.reserve("wide", 3, times=3)
    await yard.shows("wide", "NoRoom", "there is capacity for only 2")
    await yard.settles(held={})

    await yard.delete("filler-c")

    assert sorted((await yard.shows("wide", "Active")).moorage.hosts) == ["a", "b", "c"]


async def test_what_can_never_fit_says_what_is_short_and_where(yard):
    await yard.client.patch(Node, Key("", "a"), {"spec": {"unschedulable": True}})

    await yard.reserve("huge", requests={"cpu": "9", "memory": "1Gi"})

    await yard.shows("huge", "NoRoom", "3 of 3 nodes have too little cpu even when empty")
    await blames(yard.client, "reservation/huge", None, "NoRoom", words="waiting will not help")
    assert not await yard.placeholders()


async def test_capacity_that_cannot_leave_a_cordoned_node_is_said_to_be_kept(yard):
    await yard.reserve("r", **on("a"))
    await yard.shows("r", "Active")

    await yard.client.patch(Node, Key("", "a"), {"spec": {"unschedulable": True}})

    await yard.shows("r", "NoRoom", "a is cordoned, and the capacity there stays held until it can move")
    assert await yard.held() == {"a": 1}


async def test_fault_5_the_oldest_gets_the_capacity_that_appears(yard):
    await fill(yard, a=4, b=4, c=4)
    for name, count in (("1-old", 3), ("2-middle", 2), ("3-young", 1)):
        await yard.reserve(name, count)
        await yard.shows(name, "NoRoom")
    await soon(lambda: in_line(yard))

    await yard.delete("filler-b")

    await yard.shows("1-old", "Active")
    await yard.shows("3-young", "Active")  # it fits in what the older ones cannot use
    assert (await yard.settles(held={"b": 4}))["2-middle"].status.phase == "failed"


async def test_a_failed_reservation_is_in_line_ahead_of_queued_pods(yard, priority):
    await fill(yard, a=4, b=4, c=4)
    await yard.reserve("r", 4)
    await yard.shows("r", "NoRoom")
    await soon(lambda: in_line(yard))
    await yard.start("rival", 4, **priority["rival"])
    await yard.is_unschedulable("rival")

    await yard.delete("filler-a")

    await yard.shows("r", "Active")
    assert not (await yard.pod("rival")).spec.node_name


async def test_fault_4_a_hold_on_a_lost_node_is_reported_and_placed_again(yard):
    await yard.reserve("r", 4)
    first = (await yard.shows("r", "Active")).host
    await fill(yard, **dict.fromkeys(set(yard.nodes) - {first}, 1))

    await kubelets.set_ready(yard.client, first, False)

    status = await yard.shows("r", "NoRoom", f"{first} is not ready")
    assert (status.phase, status.moorage.loss.count) == ("failed", 1)
    uid, events = (await yard.reservation("r")).metadata.uid, await listed(yard.client, Event.api)
    told = {
        each["message"] for each in events if (each["involvedObject"].get("uid"), each["reason"]) == (uid, "RoomLost")
    }
    assert told == {f"{first} is not ready"}
    second = min(set(yard.nodes) - {first})
    await yard.delete(f"filler-{second}")
    await yard.shows("r", "Active", check=lambda status: status.host == second)
    await yard.client.delete(Node.api, Key("", second))
    await kubelets.set_ready(yard.client, first, True)
    await yard.shows("r", "Active", check=lambda status: (status.host, status.moorage.loss.count) == (first, 2))


async def test_fault_4_a_resize_keeps_the_old_hold_until_the_new_one_stands(yard):
    await fill(yard, a=1, b=4, c=4)
    await yard.reserve("r", 2)
    await yard.shows("r", "Active")
    await yard.change("r", requests={DEVICE: 3})
    await yard.settles(held={"a": 3})

    await yard.change("r", requests={DEVICE: 4})

    assert "keeps the 3 " in (await yard.shows("r", "NoRoom")).condition("Held").message
    assert await yard.held() == {"a": 3}
    await yard.delete("filler-b")
    await yard.settles(held={"b": 4})
    await yard.change("r", requests={DEVICE: 1}, moorage={"count": 2})
    await yard.shows("r", "Active", "2 times 1 ")
    await yard.settles()
    assert sum((await yard.held()).values()) == 2


async def test_a_hold_cannot_be_evicted_and_leaves_a_cordoned_node_by_itself(yard, server):
    await yard.reserve("r", 4)
    host = (await yard.shows("r", "Active")).host
    (placeholder,) = await yard.placeholders()
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": placeholder.name}}
    async with server.connect(deadline=5) as impatient:
        with pytest.raises(ApiError, match="disruption budget"):
            await impatient.request("POST", Pod.api.path(*placeholder.key, "eviction"), eviction)

    await yard.client.patch(Node, Key("", host), {"spec": {"unschedulable": True}})

    status = await yard.shows("r", "Active", check=lambda status: status.host != host)
    assert status.moorage.loss is None
    await yard.settles(held={status.host: 4})


async def test_a_deleted_placeholder_comes_back(yard):
    await yard.reserve("r", 4)
    host = (await yard.shows("r", "Active")).host
    (first,) = await yard.placeholders()

    await yard.client.delete(Pod.api, first.key)

    await yard.settles(held={host: 4})
    assert first.metadata.uid not in [pod.metadata.uid for pod in await yard.placeholders()]


async def test_a_node_whose_kubelet_rejects_the_hold_is_passed_over(yard):
    await fill(yard, b=1, c=4)
    await yard.client.patch(Node, Key("", "a"), {"metadata": {"annotations": {kubelets.MOOD: "rejecting"}}})

    await yard.reserve("r", 3)

    assert (await yard.shows("r", "Placing")).phase is None
    assert (await yard.shows("r", "Active")).host == "b"
    await yard.settles(held={"b": 3})


async def test_fault_10_any_resource_is_held_within_a_window_and_the_gauges_name_the_host(yard, operator):
    await kubelets.add_node(yard.client, "gpu", **{"nvidia.com/gpu": "2", "ephemeral-storage": "1Ti"})
    await yard.client.patch(Node, Key("", "gpu"), {"spec": {"taints": [{"key": "gpu", "effect": "NoSchedule"}]}})
    requests = {"cpu": "500m", "memory": "1Gi", "nvidia.com/gpu": 2, "ephemeral-storage": "100Gi"}
    await yard.reserve("r", requests=requests, tolerations=[{"key": "gpu", "operator": "Exists"}])
    await yard.reserve("too-much", requests={"cpu": 100, "memory": "1Ti"})
    await yard.shows("r", "Active")
    await yard.shows("too-much", "NoRoom")

    async with aiohttp.request("GET", f"http://127.0.0.1:{operator.options['ports'][0]}/metrics") as response:
        gauges = await response.text()

    assert 'cortex_reservations_number{status_error="",status_phase="active"} 1.0' in gauges
    for resource, amount in (("cpu", "0.5"), ("nvidia.com/gpu", "2.0"), ("memory", "1.073741824e+09")):
        assert f'resources{{host="gpu",resource="{resource}",status_error="",status_phase="active"}} {amount}' in gauges
    await yard.change("r", moorage={"endTime": f"{datetime.now(UTC) + timedelta(seconds=2):%FT%TZ}"})
    assert (await yard.shows("r", "Expired")).phase == "failed"
    await yard.settles(held={})


async def test_fault_10_a_project_stays_within_its_cap_and_keeps_what_it_has(yard, configure):
    await configure({"caps": {"*": {DEVICE: 3}, "rich": {DEVICE: 100}}})

    await asyncio.gather(*(yard.reserve(f"poor-{number}", project="poor") for number in range(8)))
    await yard.reserve("rich", 3, times=2, project="rich")

    settled = await yard.settles()
    active = [name for name, each in settled.items() if each.status.phase == "active"]
    assert len(active) == 4
    waiting = min((each for each in settled.values() if each.name not in active), key=lambda each: each.seniority)
    assert waiting.status.error == f"it would take project poor past the cap of 3 {DEVICE}"
    await yard.release(active[0])
    await yard.shows(waiting.name, "Active")
    await configure({"caps": {"*": {DEVICE: 0}}})
    await yard.change(waiting.name, moorage={"count": 2})
    await yard.shows(waiting.name, "OverCap", "cap of 0")
    assert sum((await yard.held()).values()) == 9


async def test_a_broken_configuration_grants_nothing_and_takes_nothing(yard, configure):
    await yard.reserve("before")
    await yard.shows("before", "Active")

    await configure("cap:\n  poor: {cpu: 1}\n")
    await yard.shows("before", "Active", check=lambda status: status.condition("Configured"))
    await yard.reserve("after")

    await yard.shows("after", "InvalidConfiguration", "unknown field `cap`")
    assert sum((await yard.held()).values()) == 1
    await configure("")
    await yard.shows("after", "Active")


async def test_fault_7_extra_specs_select_nodes_by_whole_labels_and_novas_operators(yard):
    for name, version, trait in (("node1", "9", "AVX"), ("node10", "10", "AVX512"), ("node2", "11", "AVX")):
        labels = {"capabilities.moorage.hpc/hypervisor_version": version, f"trait.moorage.hpc/{trait}": "true"}
        await kubelets.add_node(yard.client, name, labels, **{DEVICE: "1"})
    specs = {"capabilities:hypervisor_version": ">= 10", "trait:AVX": "required"}

    await yard.reserve("r", nova={"flavorExtraSpecs": specs})
    await yard.reserve("unmatched", nova={"flavorExtraSpecs": {"capabilities:hypervisor_version": "= 12"}})

    assert (await yard.shows("r", "Active")).host == "node2"
    assert (await yard.reservation("r")).spec.nova.flavor_extra_specs == specs
    await yard.shows("unmatched", "NoRoom", "6 of 6 nodes do not match")
    await yard.client.patch(
        Node, Key("", "a"), {"metadata": {"labels": {"capabilities.moorage.hpc/hypervisor_version": "13"}}}
    )
    assert (await yard.shows("unmatched", "Active")).host == "a"


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"requests": {"cpu": "-1"}}, r"spec.requests.cpu: -1 must be more than 0"),
        ({"requests": {"cpu": ""}}, r"spec.requests.cpu: '' is not a quantity"),
        ({"requests": {"memory": "1e30"}}, r"spec.requests.memory: 1e30 is more than the limit of 1Pi"),
        (
            {"nova": {"projectID": "p"}, "requests": {"gpu": 1}},
            r"spec.requests.gpu: 1 is of an unknown resource",
        ),
        ({"times": 0}, r"spec.moorage.count: Invalid value: 0"),
        ({"startTime": "2031-01-02T00:00:00Z", "endTime": "2031-01-01T00:00:00Z"}, r"endTime: must be after startTime"),
        ({"nodeSelector": {"no spaces": "x"}}, r"spec.moorage: nodeSelector: Invalid value: \"no spaces\""),
        ({"namespaces": ["Upper"]}, r"spec.moorage.namespaces\[0\]"),
        ({"nova": {"flavorExtraSpecs": {"capabilities:x": ">= many"}}}, r"\[capabilities:x\]: needs one number"),
    ],
)
async def test_fault_2_bad_input_is_refused_by_field(client, spec, complaint):
    with pytest.raises(Refused, match=complaint):
        await Yard(client, "default", []).reserve("bad", **spec)


async def test_the_holds_priority_is_closed_to_other_pods(yard):
    async def refused():
        container = {"name": "a", "image": "a"}
        pod = Pod.manifest(
            "",
            {"namespace": yard.namespace},
            spec={"containers": [container], "priorityClassName": names.PRIORITY_CLASS},
        )
        return await yard.client.dry_run_create(Pod, pod)

    assert "for Moorage's placeholders alone" in str(await soon(refused))
