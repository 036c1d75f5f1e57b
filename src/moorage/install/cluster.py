"""Installing Moorage in a cluster, and taking it out again."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from moorage import operator
from moorage.capacity.build import tainting
from moorage.capacity.names import HAND_OVER
from moorage.errors import MoorageError
from moorage.install import agents, leftovers, manifests
from moorage.install.chart import release
from moorage.install.manifests import Installation
from moorage.kube.builtin import Deployment, Namespace, Node, Pod
from moorage.kube.client import Client
from moorage.kube.controller import FINALIZER
from moorage.kube.crd import CRD_API
from moorage.kube.errors import ApiError, NotFound, Refused
from moorage.kube.manager import SELECTOR, Part
from moorage.kube.model import Api, CustomResource, Key, Manifest, Resource


class _Definition(Resource, frozen=True):
    api = Api.of(CRD_API, "CustomResourceDefinition")


async def install(client: Client, installation: Installation, *, patience: float = 300) -> None:
    """Apply or upgrade everything. With any patience, return once resources can be created."""
    await release.refuse(client)
    await _refuse_foreign_crds(client, installation.parts)
    for manifest in manifests.everything(installation):
        await client.apply(manifest)
    if patience:
        await _until("the operator is not ready", patience, lambda: _operator_obstacle(client, installation.parts))


async def uninstall(client: Client, parts: Sequence[Part], *, purge: bool = False, patience: float = 300) -> int:
    """Remove the operator and the agents, and return how many of users' resources are left, or `purge` those too."""
    await release.refuse(client)
    if purge:
        await _refuse_foreign_crds(client, parts)
        await _delete_resources(client, parts, patience)
    installation = Installation(parts, image="")
    home, *objects = manifests.operator_objects(installation)
    await _delete(client, objects[-1])  # the Deployment goes first, while it still has the right to resign
    await _until("the operator's pods are still there", patience, lambda: _operator_pods(client))
    await _open_nodes(client)
    of_agents = manifests.agent_objects(installation)
    for manifest in (*reversed(of_agents[1:]), *objects):
        await _delete(client, manifest)
    left = await _instances(client, [kind for part in parts for kind in part.kinds])
    for each in left:
        # Nobody would remove it, so the resource could never be deleted.
        if FINALIZER in each.metadata.finalizers and (purge or not leftovers.guards_data(each)):
            finalizers = [name for name in each.metadata.finalizers if name != FINALIZER]
            metadata = {"finalizers": finalizers, "resourceVersion": each.metadata.resource_version}
            await client.patch(type(each), each.key, {"metadata": metadata})
    kept = [] if purge else [each for each in left if leftovers.is_users(each)]
    # Rule sets live in the operator's namespace, and profiles in the agents'.
    namespaces = [] if any(each.namespace == operator.NAMESPACE for each in kept) else [home]
    namespaces += [each for each in of_agents[:1] if purge and await _is_ours(client, Namespace, each)]
    namespaces += [each for each in objects if each["kind"] == Namespace.api.kind]
    for manifest in (*namespaces, *(manifests.crds(parts) if purge else ())):
        await _delete(client, manifest)
    for manifest in namespaces:
        await _until(f"namespace {_key(manifest)} is not gone", patience, partial(_lingers, client, manifest))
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
            await _until("these still wait for their jobs or their nodes", patience, partial(remaining, kinds))


async def _open_nodes(client: Client) -> None:
    """Nobody would finish a hand-over that is under way."""
    for node in await client.list(Node):
        if any(taint.key == HAND_OVER for taint in node.spec.taints):
            version = {"metadata": {"resourceVersion": node.metadata.resource_version}}
            await client.patch(Node, node.key, tainting(node, "") | version)


async def _operator_pods(client: Client) -> str:
    return ", ".join(pod.name for pod in await client.list(Pod, operator.NAMESPACE, labels=SELECTOR))


async def _is_ours(client: Client, kind: type[Resource], manifest: Manifest) -> bool | None:
    """None if there is no such object."""
    found = await client.get(kind, _key(manifest))
    return manifests.PART_OF.items() <= found.metadata.labels.items() if found else None


async def _refuse_foreign_crds(client: Client, parts: Sequence[Part]) -> None:
    for manifest in manifests.crds(parts):
        if await _is_ours(client, _Definition, manifest) is False:
            raise MoorageError(
                f"the CRD {_key(manifest)} belongs to another operator, and two must not manage one kind. "
                "Nothing was changed."
            )


async def _operator_obstacle(client: Client, parts: Sequence[Part]) -> str:
    deployment = await client.get(Deployment, Key(operator.NAMESPACE, operator.NAME))
    pods = await client.list(Pod, operator.NAMESPACE, labels=SELECTOR)
    if not (deployment and deployment.rolled_out and pods and all(pod.ready for pod in pods)):
        return next(filter(None, (pod.trouble for pod in pods)), "its pods are starting")
    # Only a request shows that the API server trusts the webhook and reaches it. A refusal is an answer too.
    kinds = {(kind.api.group_version, kind.api.kind): kind for part in parts for kind in part.kinds}
    for probe in filter(None, (part.probe for part in parts)):
        try:
            kind = kinds[probe["apiVersion"], probe["kind"]]
            path = kind.api.path(operator.NAMESPACE if kind.namespaced else "")
            await client.request("POST", path, probe, query={"dryRun": "All"})
        except Refused:
            pass
        except ApiError as error:
            return str(error)
    return ""


async def _instances(client: Client, kinds: leftovers.Kinds) -> list[CustomResource]:
    found = []
    for kind in kinds:
        with suppress(NotFound):
            found += await client.list(kind)
    return found


async def _lingers(client: Client, manifest: Manifest) -> str:
    try:
        await client.request("GET", Api.of(manifest["apiVersion"], manifest["kind"]).path(*_key(manifest)))
    except NotFound:
        return ""
    return "Kubernetes is still emptying it"


async def _delete(client: Client, manifest: Manifest) -> None:
    await client.delete(Api.of(manifest["apiVersion"], manifest["kind"]), _key(manifest))


def _key(manifest: Manifest) -> Key:
    return Key(manifest["metadata"].get("namespace", ""), manifest["metadata"]["name"])


async def _until(failure: str, patience: float, obstacle: Callable[[], Awaitable[str]]) -> None:
    deadline = time.monotonic() + patience
    while problem := await obstacle():
        if time.monotonic() > deadline:
            raise MoorageError(f"after {patience:.0f} s, {failure}: {problem}")
        await asyncio.sleep(0.2)
