"""Keeps a store equal to the API server: list in pages, then watch from the list's version."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Generic

import msgspec
from msgspec import Raw

from moorage.errors import MoorageError
from moorage.kube import wire
from moorage.kube.client import Client
from moorage.kube.errors import Gone, NotFound
from moorage.kube.model import CustomResource, Key, ObjectMeta, R, Resource, Status
from moorage.kube.queue import back_off
from moorage.kube.store import Store, Unreadable

log = logging.getLogger(__name__)

_ABSENT_SECONDS = 15.0


class Informer(Generic[R]):
    """Follows a kind in all namespaces, or in one, or with `only`, a single object."""

    def __init__(self, client: Client, kind: type[R], *, only: Key | None = None, namespace: str = "") -> None:
        self.kind = kind
        self.store: Store[R] = Store()
        self.synced = asyncio.Event()
        self.served = False
        self.on_served: Callable[[], None] = lambda: None
        """Called when the API server begins or ceases to serve the kind."""
        self._client = client
        self._namespace = only.namespace if only else namespace
        self._query = {"fieldSelector": f"metadata.name={only.name}"} if only else {}

    async def run(self) -> None:
        """Goes on from an earlier `list`, if there was one."""
        listed, failures = self.synced.is_set(), 0
        while True:
            reached = self.store.version
            try:
                if not listed:
                    await self.list()
                    listed = True
                await self._watch()
            except (MoorageError, msgspec.DecodeError) as error:
                listed = listed and not isinstance(error, Gone | NotFound)
                if isinstance(error, NotFound) and self.kind.optional:
                    self._found([], self.store.version, served=False)
                    await asyncio.sleep(_ABSENT_SECONDS)
                    continue
                log.warning("watch interrupted", extra={"kind": self.kind.api.kind, "error": error})
            # Pause after any round that got nowhere, also one that a proxy ended politely.
            failures = 0 if self.store.version != reached else failures + 1
            await asyncio.sleep(back_off(failures, ceiling=5.0))

    async def list(self) -> None:
        objects: list[R | Unreadable] = []
        pages = self._client.pages(self.kind.api, self._namespace, self._query, metadata_only=self.kind.metadata_only)
        async for page in pages:
            objects.extend(self.store.compact(self._decode(item)) for item in page.items or ())
        self._found(objects, int(page.metadata.resource_version), served=True)

    def _found(self, objects: Iterable[R | Unreadable], version: int, *, served: bool) -> None:
        self.store.listed(objects, version)
        if served != self.served:
            self.served = served
            self.on_served()
        self.synced.set()

    async def _watch(self) -> None:
        async for event in self._client.watch(self.kind, str(self.store.version), self._namespace, self._query):
            if event.type == "BOOKMARK":
                self.store.version = int(wire.decode(Resource, event.object).metadata.resource_version)
            else:
                self.store.watched(self._decode(event.object), deleted=event.type == "DELETED")

    def _decode(self, body: Raw) -> R | Unreadable:
        obj = read(self.kind, body)
        if isinstance(obj, Unreadable):
            log.warning("unreadable", extra={"kind": self.kind.api.kind, "object": obj.key, "error": obj.problem})
        return obj


def read(kind: type[R], body: bytes | Raw) -> R | Unreadable:
    try:
        return wire.decode(kind, body)
    except msgspec.ValidationError as error:
        return salvage(body, str(error))


def salvage(body: bytes | Raw, problem: str) -> Unreadable:
    """The server validates metadata for every kind, so that much can always be read."""
    metadata: ObjectMeta = wire.decode(Resource, body).metadata
    status = Status()
    with suppress(msgspec.ValidationError):
        status = wire.decode(CustomResource, body).status
    return Unreadable(metadata=metadata, status=status, problem=problem)
