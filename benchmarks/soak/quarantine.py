"""A node fails a scheduled check, and later passes it again. Nobody else has a hand in its quarantine."""

from contextlib import asynccontextmanager

from benchmarks.figures import Figure
from moorage.health.api.names import CHECK
from moorage.kube.model.builtin import Pod
from tests.support.health import Checks
from tests.support.yard import IMAGE


class BadDevice:
    def __init__(self, box, client):
        self._client, self._checks = client, Checks(client, "default")
        self._faults = box.state.shared / "faults"
        self._quarantines, self._strays = 0, 0

    @property
    def figure(self):
        basis = f"{self._quarantines} quarantines"
        return Figure("A node in quarantine", "pods that were started on it", self._strays, limit=0, basis=basis)

    async def install_check(self):
        self._faults.mkdir(0o755)
        container = {
            "image": IMAGE,
            "command": ["sh", "-c", 'test ! -e "/faults/$CHECK_NODE"'],
            "volumeMounts": [{"name": "faults", "mountPath": "/faults"}],
        }
        await self._checks.add(
            "device",
            container=container,
            pod={"volumes": [{"name": "faults", "hostPath": {"path": "/shared/faults"}}]},
            when={"every": "30s", "whileBusy": True},
            recovery={"passes": 2, "interval": "10s"},
        )

    @asynccontextmanager
    async def broken(self, node):
        (self._faults / node).touch()
        since = (await self._checks.quarantines(node))[node].since
        yield
        pods = (pod for pod in await self._client.list(Pod) if pod.spec.node_name == node)
        self._strays += sum(
            CHECK not in pod.metadata.labels and pod.metadata.creation_timestamp > since for pod in pods
        )
        self._quarantines += 1
        (self._faults / node).unlink()
        await self._checks.quarantines()
