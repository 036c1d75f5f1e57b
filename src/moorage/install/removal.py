"""Taking Moorage out of a cluster."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from moorage import operator
from moorage.capacity.build import tainting
from moorage.capacity.names import HAND_OVER
from moorage.errors import MoorageError
from moorage.install import agents, leftovers, manifests
from moorage.install.chart import release
from moorage.install.manifests import Installation
from moorage.install.objects import fetch, key_of, listed
from moorage.install.takeover import guard, marks, presence
from moorage.install.takeover.execute import carry_out
from moorage.kube.builtin import Namespace, Node, Pod
from moorage.kube.client import Client
from moorage.kube.controller import FINALIZER
from moorage.kube.errors import NotFound
from moorage.kube.manager import SELECTOR, Part
from moorage.kube.model import Api, CustomResource, Key, Manifest
from moorage.waiting import until


async def uninstall(client: Client, parts: Sequence[Part], *, purge: bool = False, patience: float = 300) -> int:
    """Remove the operator and the agents, and return how many of users' resources are left, or `purge` those too."""
    await release.refuse(client)
    foreign = await presence.foreign_crds(client, parts)
    ours = [part for part in parts if part.name not in foreign]  # another operator's resources are not even read
    if purge:
        await _delete_resources(client, ours, patience)
        if await client.get(Namespace, Key("", marks.HOME)):
            await _drop_guard(client)
    installation = Installation(parts, image="")
    home, *objects = manifests.operator_objects(installation)
    await _delete(client, objects[-1])  # the Deployment goes first, while it still has the right to resign
    await until("the operator's pods are still there", patience, lambda: _operator_pods(client))
    await _open_nodes(client)
    of_agents = manifests.agent_objects(installation)
    for manifest in (*reversed(of_agents[1:]), *objects):
        await _delete(client, manifest)
    left = await _instances(client, [kind for part in ours for kind in part.kinds])
    for each in left:
        # Nobody would remove it, so the resource could never be deleted.
        if FINALIZER in each.metadata.finalizers and (purge or not leftovers.guards_data(each)):
            finalizers = [name for name in each.metadata.finalizers if name != FINALIZER]
            metadata = {"finalizers": finalizers, "resourceVersion": each.metadata.resource_version}
            await client.patch(type(each), each.key, {"metadata": metadata})
    kept = [] if purge else [each for each in left if leftovers.is_users(each)]
    # Rule sets live in the operator's namespace, and profiles in the agents'.
    namespaces = [] if any(each.namespace == operator.NAMESPACE for each in kept) else [home]
    namespaces += [each for each in of_agents[:1] if purge and agents.needed_by(ours) and await _is_ours(client, each)]
    namespaces += [each for each in objects if each["kind"] == Namespace.api.kind]
    for manifest in (*namespaces, *(manifests.crds(ours) if purge else ())):
        await _delete(client, manifest)
    for manifest in namespaces:
        await until(f"namespace {key_of(manifest)} is not gone", patience, partial(_lingers, client, manifest))
    return len(kept)


async def _delete_resources(client: Client, parts: Sequence[Part], patience: float) -> None:
    """While the operator and the agents still run, so that jobs are drained and not killed, and disks are emptied."""

    async def remaining(kinds: leftovers.Kinds) -> str:
        return ", ".join(f"{each.api.kind} {each.key}" for each in await _instances(client, kinds))

    running = bool(await _operator_pods(client))
    can_free = running and await client.get(agents.DaemonSet, agents.KEY)
    if agents.needed_by(parts) and not can_free and (held := await _instances(client, leftovers.ON_NODES)):
        raise MoorageError(
            f"{held[0].api.kind} {held[0].key} holds storage on a node, and Moorage is not running to free it: "
            "install it again first. Nothing was changed."
        )
    for kinds in leftovers.waves(parts):
        for each in await _instances(client, kinds):
            await client.delete(each.api, each.key)
        if running:
            await until("these still wait for their jobs or their nodes", patience, partial(remaining, kinds))


async def _open_nodes(client: Client) -> None:
    """Nobody would finish a hand-over that is under way."""
    for node in await client.list(Node):
        if any(taint.key == HAND_OVER for taint in node.spec.taints):
            version = {"metadata": {"resourceVersion": node.metadata.resource_version}}
            await client.patch(Node, node.key, tainting(node, "") | version)


async def _operator_pods(client: Client) -> str:
    return ", ".join(pod.name for pod in await client.list(Pod, operator.NAMESPACE, labels=SELECTOR))


async def _is_ours(client: Client, namespace: Manifest) -> bool:
    found = await fetch(client, Namespace.api, key_of(namespace))
    return found is not None and presence.is_ours(found)


async def _drop_guard(client: Client) -> None:
    """After a purge there is nothing to hand back."""
    taken = {"labelSelector": marks.TAKEN}
    guarded = [each for api in (presence.CRD, Namespace.api) for each in await listed(client, api, query=taken)]
    await carry_out(client, guard.take_down(guarded), patience=0)


async def _instances(client: Client, kinds: leftovers.Kinds) -> list[CustomResource]:
    found = []
    for kind in kinds:
        with suppress(NotFound):
            found += await client.list(kind)
    return found


async def _lingers(client: Client, namespace: Manifest) -> str:
    return "Kubernetes is still emptying it" if await client.get(Namespace, key_of(namespace)) else ""


async def _delete(client: Client, manifest: Manifest) -> None:
    await client.delete(Api.of(manifest["apiVersion"], manifest["kind"]), key_of(manifest))
