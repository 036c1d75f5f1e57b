"""One question's reads. What the caller may not see shortens the chain, and is named."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from moorage import operator
from moorage.errors import MoorageError
from moorage.insight import summary
from moorage.insight.why.link import Cause, Link
from moorage.kube.builtin import Deployment
from moorage.kube.client import Client, Query, selector
from moorage.kube.errors import NotFound, Refused
from moorage.kube.informer import read
from moorage.kube.model import CustomResource, Key, R, Resource
from moorage.kube.store import Unreadable
from moorage.slurm.api import Controller
from moorage.slurm.queue import Entry, Queue

Explainers = Mapping[type[Resource], Callable[[Any, "Inquiry"], Awaitable[Link]]]

_MOST_CANDIDATES = 20


class Inquiry:
    def __init__(self, client: Client, explainers: Explainers) -> None:
        self.client = client
        self._explainers = explainers
        self._path: list[str] = []
        self._blind_spots: dict[str, None] = {}

    @property
    def blind_spots(self) -> list[str]:
        return list(self._blind_spots)

    async def explain(self, obj: Resource) -> Link:
        if isinstance(obj, CustomResource) and (link := Link.of(obj)).reason == summary.UNSEEN:
            return link.because(await self.operator_trouble()).cured_by("ask again in a moment")
        explainer = next(self._explainers[kind] for kind in type(obj).__mro__ if kind in self._explainers)
        self._path.append(obj.metadata.uid)
        try:
            return await explainer(obj, self)
        finally:
            self._path.pop()

    async def trouble_in(self, candidates: Iterable[Resource | None]) -> Link | None:
        """Of the first that has any. The chain never returns to what it has passed."""
        for obj in [each for each in candidates if each and each.metadata.uid not in self._path][:_MOST_CANDIDATES]:
            if (link := await self.explain(obj)).verdict.troubled:
                return link
        return None

    async def trouble_at(self, kind: type[Resource], key: Key) -> Link | None:
        return await self.trouble_in([await self.get(kind, key)])

    async def operator_trouble(self) -> Link | None:
        try:
            deployment = await self.client.get(Deployment, operator.KEY)
        except Refused:
            return None  # which is usual for a researcher, and no news
        if deployment is None or deployment.status.ready_replicas:
            return None
        link = Link.about(deployment, Cause.OPERATOR_DOWN, "no replica of the operator is ready")
        deeper = (await self.explain(deployment)).deeper
        return replace(link, deeper=deeper, remedy="`moorage doctor` checks the installation")

    async def get(self, kind: type[R], key: Key) -> R | None:
        try:
            return await self.client.get(kind, key)
        except Refused:
            self._may_not_read(kind, key.namespace)
            return None

    async def list(
        self, kind: type[R], namespace: str = "", *, labels: Query | None = None, fields: Query | None = None
    ) -> list[R]:
        query = {"labelSelector": selector(labels or {}), "fieldSelector": selector(fields or {})}
        try:
            items = [each async for page in self.client.pages(kind.api, namespace, query) for each in page.items or ()]
        except NotFound:
            return []
        except Refused:
            self._may_not_read(kind, namespace)
            return []
        return [obj for each in items if not isinstance(obj := read(kind, each), Unreadable)]

    async def queue_of(self, controller: Controller | None) -> "tuple[Entry, ...]":
        try:
            return tuple(await (await Queue.open(self.client, controller)).entries()) if controller else ()
        except MoorageError as error:
            self._blind_spots[f"Slurm's queue was not read: {error}"] = None
            return ()

    def _may_not_read(self, kind: type[Resource], namespace: str) -> None:
        where = f"in namespace {namespace}" if namespace else "across the cluster"
        self._blind_spots[f"you may not read {kind.api.plural} {where}, which might say more"] = None
