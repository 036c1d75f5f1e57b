"""Health checks as tests apply them, and what they find."""

from dataclasses import dataclass

from moorage.capacity.api import quarantine
from moorage.health.api import HealthCheck, NodeHealth, names
from moorage.health.client import actions
from moorage.kube.client import Client
from moorage.kube.model import Key
from moorage.kube.model.builtin import Node, Pod
from tests.support.yard import DEVICE, IMAGE, soon


@dataclass(frozen=True)
class Checks:
    client: Client
    namespace: str

    async def add(self, name, devices=0, command=None, **spec):
        """With `nodeConditions` it has no container."""
        resources = {"limits": {DEVICE: devices}} if devices else {}
        container = {"image": IMAGE, "resources": resources, **({"command": command} if command else {})}
        ours = {} if "nodeConditions" in spec else {"namespace": self.namespace, "container": container}
        await self.client.create(HealthCheck, HealthCheck.manifest(name, spec={**ours, **spec}))
        return await self.ready(name)

    async def ready(self, name):
        async def is_ready():
            found = await self.client.get(HealthCheck, Key("", name))
            assert found.ready, found.status
            return found

        return await soon(is_ready)

    async def request(self, node):
        host = await actions.node_named(self.client, node)
        return await actions.request(self.client, host, await actions.runnable(self.client, host, ()))

    async def run(self, node):
        """The results of all of the node's checks, by name."""
        id = await self.request(node)
        return await soon(lambda: actions.answered(self.client, node, id))

    async def quarantined(self):
        return {node.name: found for node in await self.client.list(Node) if (found := quarantine.of(node))}

    async def quarantines(self, *nodes):
        async def exactly():
            found = await self.quarantined()
            assert sorted(found) == sorted(nodes)
            return found, True

        return (await soon(exactly))[0]

    async def records(self, check=lambda _: True):
        """The status of each node's record, once `check` holds of them."""

        async def passes():
            found = {each.name: each.status for each in await self.client.list(NodeHealth)}
            assert check(found), found
            return found, True

        return (await soon(passes))[0]

    async def outcomes(self, name, **wanted):
        def are_there(found):
            return {node: each.results[name].outcome for node, each in found.items() if name in each.results} == wanted

        return await self.records(are_there)

    async def pods(self):
        return [pod for pod in await self.client.list(Pod, self.namespace) if names.CHECK in pod.metadata.labels]

    async def clear(self):
        await self.client.request("DELETE", HealthCheck.api.path())
        for name in await self.quarantined():
            await self.client.patch(
                Node, Key("", name), quarantine.patch(await actions.node_named(self.client, name), None)
            )
        await self.client.request("DELETE", NodeHealth.api.path())
