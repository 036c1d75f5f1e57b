"""All that the caller may see of a cluster, read once or followed."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, Self

from moorage import operator, parts
from moorage.errors import MoorageError
from moorage.federation.api import Allocation, Contract, Flavour, Solver
from moorage.insight import subjects
from moorage.kube.builtin import Deployment, Node, Pod
from moorage.kube.client import Client
from moorage.kube.errors import NotFound, Refused
from moorage.kube.informer import Informer
from moorage.kube.model import CustomResource, Key, R, Resource
from moorage.kube.store import Unreadable, every
from moorage.reservations.api import Reservation
from moorage.slurm.api import Controller
from moorage.slurm.queue import Entry, Queue
from moorage.storage.api import PersistentStorageInstance, Storage, Workflow

_HEARTBEAT_SECONDS = 5
_QUEUE_SECONDS = 3
_NEWSWORTHY = (Storage, PersistentStorageInstance, Workflow, Flavour, Solver, Allocation)
"""The other kinds of these two parts are read when debugging."""


def listed_kinds() -> list[type[CustomResource]]:
    return [kind for part in parts.select() for kind in part.kinds if kind.reports_ready or kind in _NEWSWORTHY]


class Scene:
    def __init__(self, client: Client, namespace: str) -> None:
        self.namespace = namespace
        self.queues: dict[Key, list[Entry] | str] = {}
        """By Controller: its jobs, or why they are not known."""
        self.trouble = ""
        """Why what is shown may be out of date."""
        self.changed = asyncio.Event()
        self._client = client
        self._informers: dict[type[Resource], Informer[Any]] = {}
        self._hosts: dict[str, Queue] = {}

    @classmethod
    async def read(cls, client: Client, namespace: str) -> Self:
        """Of one namespace, or of all if it is empty. A part that is not installed is left out."""
        scene = cls(client, namespace)
        ours = [kind for kind in listed_kinds() if kind.namespaced or not namespace]
        others: list[type[Resource]] = [Contract, Pod, Deployment, Reservation if namespace else Node]
        refusals, _ = await asyncio.gather(*(asyncio.gather(*map(scene._read, kinds)) for kinds in (ours, others)))
        if not any(map(scene.shows, ours)):
            if refusal := next(filter(None, refusals), None):
                raise MoorageError(f"{refusal}{'' if namespace else '; name your namespace with -n'}")
            if not scene.shows(Reservation):
                raise MoorageError("Moorage is not installed in this cluster: run `moorage install`")
        return scene

    def shows(self, kind: type[Resource]) -> bool:
        return kind in self._informers

    def all(self, kind: type[R]) -> list[R]:
        return self._informers[kind].store.find(every, None) if self.shows(kind) else []

    def unreadable(self, kind: type[Resource]) -> Iterable[Unreadable]:
        store = self._informers[kind].store if self.shows(kind) else None
        return [obj for key in store.keys() if isinstance(obj := store.get(key), Unreadable)] if store else []  # noqa: SIM118

    async def read_queues(self) -> None:
        controllers = self.all(Controller)
        found = await asyncio.gather(*map(self._queue, controllers))
        if (queues := {each.key: jobs for each, jobs in zip(controllers, found, strict=True)}) != self.queues:
            self.queues = queues
            self.changed.set()

    async def follow_queues(self) -> None:
        """Slurm has no watch."""
        while True:
            await self.read_queues()
            await asyncio.sleep(_QUEUE_SECONDS)

    @asynccontextmanager
    async def following(self) -> AsyncIterator[None]:
        """Within the block, `changed` is set after each change."""
        for informer in self._informers.values():
            informer.store.listeners.append(lambda *_: self.changed.set())
        tasks = [asyncio.create_task(each) for each in (self._listen(), *(i.run() for i in self._informers.values()))]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _read(self, kind: type[Resource]) -> Refused | None:
        where = self.namespace if subjects.is_namespaced(kind) else ""
        informer = Informer(self._client, kind, namespace=where, only=operator.KEY if kind is Deployment else None)
        try:
            with suppress(NotFound):
                await informer.list()
                self._informers[kind] = informer
        except Refused as refusal:
            return refusal
        return None

    async def _queue(self, controller: Controller) -> list[Entry] | str:
        uid = controller.metadata.uid
        try:
            self._hosts[uid] = self._hosts.get(uid) or await Queue.open(self._client, controller)
            return await self._hosts[uid].entries()
        except MoorageError as error:
            self._hosts.pop(uid, None)
            return "you may not exec in its pods" if isinstance(error, Refused) else str(error)

    async def _listen(self) -> None:
        """A watch on a dead connection is as quiet as one on a calm cluster."""
        while True:
            await asyncio.sleep(_HEARTBEAT_SECONDS)
            try:
                await asyncio.wait_for(self._client.request("GET", "/api"), _HEARTBEAT_SECONDS)
                trouble = ""
            except (MoorageError, TimeoutError) as error:
                trouble = str(error) or "the API server does not answer"
            if trouble != self.trouble:
                self.trouble = trouble
                self.changed.set()
