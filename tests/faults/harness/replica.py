"""One life of the operator: the real `Manager` in this process, behind a proxy of its own.

Once it is dead, its proxy passes nothing more, so not even a `finally` can write.
"""

import asyncio
from contextlib import suppress
from contextvars import ContextVar

from moorage.federation.control.rear.client import Provider
from moorage.kube.cache import informer, queue
from moorage.kube.runtime import loop as controller
from moorage.kube.runtime.manager import Manager, reconcilers_of
from moorage.usage.api import UsageRecord
from tests.support.proxy import Meddler, proxy_to, refusal

_queues = ContextVar("the queues of the replica that is running")
_HOUSEKEEPING = ("/leases", "/events", "/usagerecords", "webhook")


class _Queue(queue.WorkQueue):
    def __init__(self):
        super().__init__()
        self.busy, self.failing = 0, {}
        self._open = _queues.get([])
        self._open.append(self)

    def close(self):
        self._open.remove(self)  # a starved machine can cost a replica the Lease
        super().close()

    async def take(self):
        key = await super().take()
        self.busy += 1
        return key

    def done(self, key, *, failed=False, again_in=None):
        self.busy -= 1
        failures = self.failing.pop(key, 0)
        if failed:
            self.failing[key] = failures + 1
        super().done(key, failed=failed, again_in=again_in)


def instrument(monkeypatch):
    """Lets a replica tell when it is idle, and shortens its back-offs and its polls of a seller."""

    def back_off(failures, *, ceiling=0.5):
        return min(0.01 * failures, ceiling)

    monkeypatch.setattr(controller, "WorkQueue", _Queue)
    monkeypatch.setattr(Provider, "interval", property(lambda _: 0.2, lambda *_: None))
    for module in (queue, informer):
        monkeypatch.setattr(module, "back_off", back_off)


class Replica(Meddler):
    def __init__(self, site, *, standby=False):
        self.site, self.standby = site, standby
        self.meddler = Meddler()
        self.dead = asyncio.Event()
        self.proxy = None
        self._parts = site.parts()
        kinds = {kind for each in reconcilers_of(self._parts) for kind in each.kinds if not kind.optional}
        self._kinds = kinds - {UsageRecord}
        self._queues, self._cache = [], None

    async def run(self):
        _queues.set(self._queues)
        async with proxy_to(self.site.access) as self.proxy, self.proxy.connect() as client:
            self.proxy.meddler = self
            manager = Manager(client, self._parts, self.site.settings)
            self._cache, task = manager._cache, asyncio.create_task(manager.run())
            task.add_done_callback(lambda _: self.dead.set())
            try:
                await self.dead.wait()
            finally:
                self.dead.set()
                task.cancel()
                await asyncio.wait([task])
            with suppress(asyncio.CancelledError):
                task.result()

    @property
    def synced(self):
        return self._cache is not None and not self._cache.unsynced

    @property
    def resting(self):
        """It leads, and has nothing to do but to repeat passes that have failed several times."""
        return bool(self._queues) and not any(
            each.busy or len(each) or min(each.failing.values(), default=3) < 3 for each in self._queues
        )

    def is_done_with(self, observer):
        """It has seen what the observer has, and has finished acting on it."""
        if self.dead.is_set() or not self.resting or any(each.failing for each in self._queues):
            return False
        return all(observer.versions(kind) == _versions(self._cache.store(kind)) for kind in self._kinds)

    async def request(self, request, forward):
        if self.dead.is_set():
            return None
        if self.standby and "/leases" in request.path:
            return refusal(503)
        if any(word in request.path for word in _HOUSEKEEPING):
            return await forward()
        response = await self.meddler.request(request, forward)
        return None if self.dead.is_set() else response

    async def event(self, path):
        return await self.meddler.event(path)


def _versions(store):
    keys = store.keys()
    return {tuple(key): store.get(key).metadata.resource_version for key in keys}
