"""Nodes without machines, for a real scheduler. Like a kubelet, they admit a pod only if it fits."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from moorage.capacity.api.amounts import Amounts
from moorage.capacity.plan import pods
from moorage.kube.cache.informer import Informer
from moorage.kube.client import STRATEGIC_PATCH
from moorage.kube.errors import Conflict, NotFound
from moorage.kube.model import Key
from moorage.kube.model.builtin import Node, Pod

MOOD = "test.example/kubelet"
"""A node's annotation: `silent`, or `rejecting`."""
LINGERS = "test.example/lingers"
"""A pod's annotation: it does not stop when it is deleted."""
_AMD64 = {"nodeInfo": {"architecture": "amd64"}}


async def add_node(client, name, labels=None, **allocatable):
    room = {"cpu": "8", "memory": "32Gi", "pods": "110", **allocatable}
    await client.create(Node, Node.manifest(name, {"labels": {"kubernetes.io/hostname": name, **(labels or {})}}))
    await client.patch(
        Node, Key("", name), {"status": {"allocatable": room, "capacity": room, **_AMD64}}, subresource="status"
    )
    await set_ready(client, name, True)


async def set_ready(client, name, ready):
    """As the kubelet and the node life cycle controller would, between them."""
    taints = [] if ready else [{"key": "node.kubernetes.io/unreachable", "effect": "NoSchedule"}]
    status = {"conditions": [{"type": "Ready", "status": "True" if ready else "Unknown"}]}
    patch = {"metadata": {"annotations": {MOOD: None if ready else "silent"}}, "spec": {"taints": taints}}
    await client.patch(Node, Key("", name), patch)
    await client.patch(Node, Key("", name), {"status": status}, subresource="status")


async def send_heartbeat(client, name):
    """Gives the Node a new version, and changes nothing that the operator reads."""
    ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": f"{datetime.now(UTC):%FT%TZ}"}
    await client.patch(Node, Key("", name), {"status": {"conditions": [ready]}}, subresource="status")


@contextmanager
def kubelets(server):
    """In a thread, so that they go on while a test waits for a command."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(_run(server))
    thread = threading.Thread(target=lambda: loop.run_until_complete(asyncio.wait([task])))
    thread.start()
    try:
        yield
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()
        assert task.cancelled(), task.exception()


def _by_node(pod):
    return (pod.spec.node_name,)


def _needs_attention(pod):
    return ((pod.deleting or pod.status.phase == "Pending") and bool(pod.spec.node_name),)


async def _run(server):
    async with server.connect() as client, asyncio.TaskGroup() as tasks:
        all_pods, nodes, changed = Informer(client, Pod), Informer(client, Node), asyncio.Event()
        for informer in (all_pods, nodes):
            informer.store.listeners.append(lambda *_: changed.set())
            tasks.create_task(informer.run())
        await nodes.synced.wait()  # or a pod's node would seem to have gone
        while await changed.wait():
            changed.clear()
            await asyncio.sleep(0.05)  # a kubelet is never instant
            due = {pod.spec.node_name for pod in all_pods.store.find(_needs_attention, True)}
            await asyncio.gather(*(_tend(client, name, nodes.store.get(Key("", name)), all_pods.store) for name in due))


async def _tend(client, name, node, store):
    mood = node.metadata.annotations.get(MOOD) if node else ""
    for pod in store.find(_by_node, name) if mood != "silent" else ():
        with suppress(NotFound, Conflict):
            if node is None or (pod.deleting and LINGERS not in pod.metadata.annotations):
                if pod.condition("DisruptionTarget") and not pod.finished:  # a Job's failure policy waits for this
                    await client.patch(Pod, pod.key, {"status": {"phase": "Failed"}}, subresource="status")
                options = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod.metadata.uid}}
                await client.request("DELETE", pod.api.path(*pod.key), options)
            elif pod.status.phase == "Pending":
                running = [each for each in store.find(_by_node, name) if each.status.phase == "Running"]
                left = Amounts.of(node.status.allocatable) - Amounts.total(map(pods.demand, running))
                status = {
                    "phase": "Running",
                    "startTime": datetime.now(UTC),
                    "conditions": [{"type": t, "status": "True"} for t in ("Initialized", "Ready")],
                }
                if mood == "rejecting" or not left.covers(pods.demand(pod)):
                    status = {"phase": "Failed", "message": "Pod was rejected: the node has no room for it"}
                patch = {"metadata": {"resourceVersion": pod.metadata.resource_version}, "status": status}
                store.written(
                    await client.patch(Pod, pod.key, patch, subresource="status", content_type=STRATEGIC_PATCH)
                )
