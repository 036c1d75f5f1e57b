"""What node autoscalers are shown. The tests play the autoscaler; `test_karpenter` has a real one."""

import asyncio
import json

from moorage import capacity
from moorage.capacity.api import names
from moorage.kube.client import unstructured
from moorage.kube.model.builtin import Job, Pod
from tests.api.reservations.test_gangs import limit, remove, running, waiting
from tests.support import kubelets
from tests.support.yard import DEVICE, soon

APART = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"job-name": "gang"}}}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def is_acted_on(pod):
    """By Karpenter and by the Cluster Autoscaler, which also has a lowest priority."""
    wanted = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    is_marked = any(wanted.items() <= each.items() for each in pod["status"].get("conditions", ()))
    is_placed = pod["spec"].get("nodeName") or pod["status"].get("nominatedNodeName")
    return is_marked and not is_placed and "matchFields" not in str(pod["spec"]) and pod["spec"]["priority"] >= -10


async def asked_for(yard, count):
    async def passes():
        pods = list(filter(is_acted_on, await unstructured.listed(yard.client, Pod.api)))
        assert len(pods) == count
        return [pods]

    return (await soon(passes))[0]


async def test_a_gang_asks_for_nodes_as_its_pods_would_and_never_beside_its_placeholders(yard, priority):
    where = {"nodeSelector": {"pool": "gpu"}, "affinity": {"podAntiAffinity": {REQUIRED: [APART]}}}
    await kubelets.add_node(yard.client, "first", {"pool": "gpu"}, **{DEVICE: "4"})

    await yard.start_gang("gang", 2, 2, **where, **priority["claimant"])

    pods = await asked_for(yard, 2)
    for pod in pods:
        spec = pod["spec"]
        assert (spec["containers"][0]["resources"]["requests"], spec["priority"]) == ({DEVICE: "2"}, 100)
        assert spec["nodeSelector"] == {"pool": "gpu"}
        (term,) = spec["affinity"]["podAntiAffinity"][REQUIRED]
        assert term["labelSelector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
    await yard.start("passer-by", 4, nodeSelector={"pool": "gpu"})  # they take up nothing, though one of them fits
    await yard.runs("passer-by")
    await yard.delete("passer-by")

    since = max(int(pod["metadata"]["resourceVersion"]) for pod in pods)
    await kubelets.add_node(yard.client, "second", {"pool": "gpu"}, **{DEVICE: "4"})

    await running(yard, "gang", 2)
    async with asyncio.timeout(60):
        deleted = set()
        async for event in yard.client.watch(Pod, str(since), names.HOME):
            metadata = json.loads(bytes(event.object))["metadata"]
            if names.NOMINATED in metadata.get("annotations", {}):  # it saves up while the passer-by stops
                continue
            if names.PURPOSE in metadata.get("labels", {}):
                break
            if "deletionTimestamp" in metadata:  # the API server removes the pod in a second write
                deleted.add(metadata["uid"])
    assert deleted == {pod["metadata"]["uid"] for pod in pods}


async def test_a_reservation_asks_for_what_it_lacks_and_pauses_when_that_does_not_come(yard):
    await yard.reserve("r", 4, times=2)
    await yard.shows("r", "Active")

    await yard.change("r", moorage={"count": 5})

    await asked_for(yard, 3)
    await yard.end_scale_up_period()
    await yard.shows("r", "NoRoom", "node autoscalers are asked again at 20")
    await asked_for(yard, 0)
    await yard.end_scale_up_period()
    await asked_for(yard, 3)
    for name in "de":
        await kubelets.add_node(yard.client, name, **{DEVICE: "4"})
    await yard.settles(held=dict.fromkeys("abcde", 4))
    assert not await yard.scale_up_pods()


async def test_a_single_slot_is_asked_for_once_even_if_no_node_of_its_kind_exists(yard):
    await yard.reserve("all", 4, times=3)
    await yard.shows("all", "Active")

    await yard.reserve("first-in-line", 1)
    await asked_for(yard, 1)
    await yard.reserve("behind-it", 2)
    await yard.reserve("of-an-empty-pool", 3, nodeSelector={"pool": "gpu"})

    async def each_is_asked_for_once():
        """For a moment a slot that loses its place in a node's queue has its old placeholder and its scale-up pod."""
        sizes = [pod["spec"]["containers"][0]["resources"]["requests"][DEVICE] for pod in await asked_for(yard, 3)]
        assert sorted(sizes) == ["1", "2", "3"]
        return True

    await soon(each_is_asked_for_once)


async def test_nothing_is_asked_for_past_a_quota_or_a_cap_or_after_the_end(yard, configure):
    await configure({"caps": {"*": {DEVICE: 12}}})
    await limit(yard, 16)

    await yard.reserve("r", 4, times=4)
    await yard.start_gang("past", 5, 4)

    await yard.shows("r", "OverCap")
    await waiting(yard, "past", 4, "a quota may stop it")
    assert not await yard.scale_up_pods()
    await yard.client.patch(Job, (await yard.client.list(Job, yard.namespace))[0].key, {"spec": {"parallelism": 4}})
    await asked_for(yard, 4)
    await remove(yard, Job, "past")
    await asked_for(yard, 0)


async def test_an_uninstall_deletes_these_pods_and_no_placeholder(yard):
    await yard.reserve("held", 4)
    await yard.shows("held", "Active")
    await yard.reserve("r", 4, times=3)
    asking = {pod["metadata"]["uid"] for pod in await asked_for(yard, 3)}
    held = await yard.placeholders()

    for clean_up in capacity.PART.removal.clean_up:
        await clean_up(yard.client)

    assert asking.isdisjoint(pod.metadata.uid for pod in await yard.scale_up_pods())
    assert [pod.key for pod in await yard.placeholders() if not pod.deleting] == [pod.key for pod in held]
