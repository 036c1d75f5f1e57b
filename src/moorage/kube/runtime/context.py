"""What one pass may do. Every read subscribes the resource to what was read, so nothing needs wiring up."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec

from moorage.kube.cache import Cache
from moorage.kube.cache.poll import Hints, Reading, Source
from moorage.kube.cache.store import Index, Unreadable, by_owner, every
from moorage.kube.cache.subscriptions import Reader
from moorage.kube.client import JSON_PATCH, MERGE_PATCH, Client, events, wire
from moorage.kube.client.execute import Finished, execute
from moorage.kube.errors import Conflict, NotFound, Refused, Unreachable, Waiting
from moorage.kube.injection import Provided
from moorage.kube.model import CommonReason, CustomResource, Key, Manifest, R, Reason, Resource, ownership
from moorage.kube.model.builtin import Pod

log = logging.getLogger(__name__)

H = TypeVar("H", bound=Hashable)
V = TypeVar("V")

ApplyHook = Callable[["Context", Resource, Manifest], Awaitable[tuple[Resource, Manifest]]]
"""Is shown a child that exists and the manifest that is wanted. Returns the child as it is now, and what to apply."""

_MOST_OWNERS = 16
_COMMAND_SECONDS = 30
_AFTER_A_CONFLICT = 1.0
"""Usually the winner's write brings a pass sooner. But a webhook or a proxy can answer 409 with no winner."""


async def together(steps: Iterable[Awaitable[V]]) -> list[V]:
    """Run all steps at once and to their end, then raise the first failure. No write outlives its pass."""
    results = []
    for result in await asyncio.gather(*steps, return_exceptions=True):
        if isinstance(result, BaseException):
            raise result
        results.append(result)
    return results


async def require(ctx: "Context", kind: type[R], name: str | Key, field: str) -> R:
    """Load the object that `field` of the spec names, or end the pass to wait for it."""
    if (found := await ctx.load(kind, name)) is None:
        raise Waiting.for_missing(kind, name if isinstance(name, Key) else Key(ctx.subject.namespace, name), field)
    return found


class Context:
    """Names are looked up, and children are made, in the namespace of the resource under reconciliation.

    The children of a resource that has no namespace name their own.
    """

    def __init__(
        self,
        subject: Resource,
        reader: Reader,
        cache: Cache,
        client: Client,
        provided: Provided,
        owns: Collection[type[Resource]] = (),
        before_apply: ApplyHook | None = None,
        earlier_waits: Mapping[Hashable, float] | None = None,
        controller: str = "",
    ) -> None:
        self.now = datetime.now(UTC).replace(microsecond=0)
        self.again_in: float | None = None
        self.waits: dict[Hashable, float] = {}
        self.provided = provided
        self._before_apply = before_apply
        self._controller = controller
        self._earlier_waits = earlier_waits or {}
        self.subject = subject
        self._reader = reader
        self._cache = cache
        self.client = client
        """For a request that nothing here makes. What is read through it brings no pass."""
        self._owns = {(kind.api.group_version, kind.api.kind): kind for kind in owns}
        self._topics: set[Hashable] = set()
        self._wanted: set[tuple[type[Resource], str]] = set()

    # Reading

    def get(self, kind: type[R], name: str | Key) -> R | None:
        key = self._key(name)
        self._follow((kind, key))
        found = self._cache.store(kind).get(key)
        if isinstance(found, Unreadable):
            problem = f"{kind.api.kind} {key.name} cannot be read: {found.problem}"
            raise Waiting(CommonReason.UNREADABLE, problem)
        return found

    async def load(self, kind: type[R], name: str | Key) -> R | None:
        """Like `get`, with the contents of a kind that is cached as metadata only."""
        found = self.get(kind, name)
        return await self._cache.contents(kind, found.key) if found and kind.metadata_only else found

    async def fetch(self, kind: type[R], key: Key) -> R | None:
        """Asks the server: for a kind that is not cached, or when acting on a cache that lags would do harm."""
        return await self.client.get(kind, key)

    async def dry_run_create(self, kind: type[Resource], manifest: Manifest) -> Refused | None:
        """Why an object like this one could not be created just now."""
        metadata = {**manifest["metadata"], "namespace": self.subject.namespace}
        return await self.client.dry_run_create(kind, {**manifest, "metadata": metadata})

    def find(self, kind: type[R], index: Index[R] = every, value: Hashable = None) -> list[R]:
        """Those that `index` files under `value`. Without an index, all in the cluster."""
        self._follow((kind, (index, value)))
        return self._cache.store(kind).find(index, value)

    def children(self, kind: type[R]) -> list[R]:
        uid = self.subject.metadata.uid
        if kind not in self._owns.values():  # the loop follows the others, for all resources at once
            self._follow((kind, (by_owner, uid)))
        owned = self._cache.store(kind).find(by_owner, uid)
        return [child for child in owned if child.is_child_of(self.subject)]

    def memoize(self, work_out: "Callable[[Context, H], V]", about: H) -> V:
        """Any pass may be given the same result until what it has read changes, so it must depend on nothing else.

        A heartbeat is no change, so a Node in the result may be of too old a version to patch.
        """
        key, memos = (work_out, about), self._cache.memos
        self._follow(key)
        if key not in memos.results:
            separate = Context(self.subject, Reader(memos, key), self._cache, self.client, self.provided)
            try:
                memos.results[key] = work_out(separate, about)
            finally:
                separate.end()
        result: V = memos.results[key]
        return result

    def serves(self, kind: type[Resource]) -> bool:
        """Whether the CRD of an optional kind is installed."""
        self._follow(kind)
        return self._cache.serves(kind)

    async def observe(self, source: Source[V], hints: Hints | None = None) -> Reading[V]:
        self._follow(source)
        return await self._cache.polls.read(source, hints)

    def poll_now(self, source: Source[Any]) -> None:
        self._cache.polls.poll_now(source)

    async def poll_anew(self, source: Source[Any]) -> None:
        """Like `poll_now`, and returns once there is an answer that is newer than this call."""
        await self._cache.polls.poll_anew(source)

    def wake_in(self, seconds: float) -> None:
        """Ask for another pass by then at the latest."""
        self.again_in = max(0.0, seconds if self.again_in is None else min(seconds, self.again_in))

    def wake_at(self, moment: datetime) -> None:
        """Ask for a pass at that time, unless it has passed."""
        if moment > self.now:
            self.wake_in((moment - datetime.now(UTC)).total_seconds() + (1 if moment.microsecond else 0))

    def has_lasted(self, wait: Hashable, seconds: float) -> bool:
        """Whether every pass for so long has asked about this wait. A new process starts afresh.

        That is for deadlines that must not run out while no operator is there to make progress.
        """
        self.waits[wait] = self._earlier_waits.get(wait, time.monotonic())
        if (left := self.waits[wait] + seconds - time.monotonic()) > 0:
            self.wake_in(left)
        return left <= 0

    def wake_when(self, news: asyncio.Future[Any]) -> None:
        """Ask for another pass once this is done."""
        if news not in self._cache.subscriptions:
            news.add_done_callback(self._cache.subscriptions.changed)
        self._follow(news)

    def end(self) -> None:
        """From now on, only what this pass has read brings another."""
        self._cache.subscriptions.keep_only(self._reader, self._topics)

    def _follow(self, topic: Hashable) -> None:
        self._topics.add(topic)
        self._cache.subscriptions.add(self._reader, topic)

    # Sharing with other passes

    def lock(self, topic: Hashable) -> asyncio.Lock:
        """The same lock for all passes that name this topic."""
        return self._cache.lock(topic)

    def state(self, kind: Callable[[], V], of: Resource | None = None) -> V:
        """What this process remembers between passes. It is made when first asked for, and goes when `of` does."""
        return self._cache.state(kind, of.metadata.uid if of else "")

    # Writing

    async def apply(self, *manifests: Manifest, shared_by: Sequence[Resource] = ()) -> None:
        """Make these children exist as given. A child that a complete pass neither applies nor keeps is deleted.

        With `shared_by`, a child belongs to all of those resources alike, and lasts as long as any of them.
        """
        owners = [owner.as_owner(controller=False) for owner in shared_by] or [self.subject.as_owner()]
        await together(self._apply(manifest, owners) for manifest in manifests)

    async def share(self, manifest: Manifest) -> None:
        """Apply a child that any number of resources of this kind may want, and that lasts as long as any of them.

        A few owners are enough for that, and keep the object small: when one goes, the others wake and one steps in.
        """
        kind, name = self._owns[manifest["apiVersion"], manifest["kind"]], manifest["metadata"]["name"]
        async with self.lock((kind, self._key(name))):  # or all but one of the passes would lose, and try again
            live, ours = self.get(kind, name), self.subject.as_owner(controller=False)
            known = live.metadata.owner_references if live and ownership.DIGEST in live.metadata.annotations else ()
            owners = msgspec.to_builtins([each for each in known if each.kind == ours["kind"] and not each.controller])
            if len(owners) < _MOST_OWNERS and ours not in owners:
                owners.append(ours)
            version = {"resourceVersion": live.metadata.resource_version} if live else {}
            await self._apply(manifest, owners, version)

    def keep(self, kind: type[Resource], name: str) -> None:
        """Leave an applied child as it is, edits included."""
        self._wanted.add((kind, name))

    async def create(self, kind: type[R], manifest: Manifest, *, owned: bool = True) -> R:
        """Make an object that is never overwritten or pruned. One that is not `owned` outlives the resource.

        Only such a one may name a namespace of its own, or an empty one if its kind has none.
        If the name is taken, as after a lost reply, the cache has that object by the time `Conflict` is raised.
        """
        metadata = {"namespace": self.subject.namespace, **manifest["metadata"]}
        await self._check_still_there()
        if owned:
            metadata |= {"namespace": self._home_of(manifest), "ownerReferences": [self.subject.as_owner()]}
        key = Key(metadata["namespace"], metadata["name"])
        self._follow((kind, key))
        try:
            return self._written(await self.client.create(kind, {**manifest, "metadata": metadata}), "created")
        except Conflict:
            if found := await self.fetch(kind, key):
                self._written(found, "found")
            raise

    async def ensure(self, kind: type[R], manifest: Manifest) -> R:
        """The object of this name as it is, or else a new one that the resource does not own."""
        key = Key(manifest["metadata"].get("namespace", self.subject.namespace), manifest["metadata"]["name"])
        try:
            return self.get(kind, key) or await self.create(kind, manifest, owned=False)
        except Conflict:
            if found := self.get(kind, key):
                return found
            raise

    async def patch(
        self, obj: R, patch: Manifest, *, subresource: str = "", content_type: str = MERGE_PATCH, unchanged: bool = True
    ) -> R:
        """Patch the version that this pass has read; if the object has moved on, the pass is repeated.

        Without `unchanged` any version will do, and a patch of /status could even land on a namesake.
        """
        only_if = {"resourceVersion": obj.metadata.resource_version} if unchanged else {"uid": obj.metadata.uid}
        metadata = {**patch.get("metadata", {}), **only_if}
        return await self._patch(obj, {**patch, "metadata": metadata}, content_type, subresource)

    async def _patch(self, obj: R, patch: Manifest | list[Manifest], content_type: str, subresource: str = "") -> R:
        try:
            patched = await self.client.patch(
                type(obj), obj.key, patch, subresource=subresource, content_type=content_type
            )
        except Conflict:
            self.wake_in(_AFTER_A_CONFLICT)
            raise
        return self._written(patched, "patched")

    async def delete(self, obj: Resource, *, unchanged: bool = False) -> None:
        """Delete this object and never a namesake. With `unchanged`, only the version that this pass has read."""
        if not obj.deleting:
            version = {"resourceVersion": obj.metadata.resource_version} if unchanged else {}
            await self.client.delete(obj.api, obj.key, only_if={"uid": obj.metadata.uid, **version})
            self._cache.store(type(obj)).deleted(obj)
            self._log("deleted", obj)

    async def delete_within(self, pod: Pod, seconds: int) -> None:
        """With this grace period in place of its own, or of a longer one that has begun."""
        await self.client.delete(pod.api, pod.key, only_if={"uid": pod.metadata.uid}, grace=seconds)
        self._cache.store(Pod).deleted(pod)
        self._log("deleted", pod)

    async def json_patch(self, obj: R, operations: list[Manifest]) -> R:
        """To add to a list that the model does not keep whole, and only to the version that this pass has read."""
        same = {"op": "replace", "path": "/metadata/resourceVersion", "value": obj.metadata.resource_version}
        return await self._patch(obj, [same, *operations], JSON_PATCH)

    async def execute(self, pod: Pod, container: str, command: Sequence[str], *, stdin: bytes = b"") -> Finished:
        try:
            async with asyncio.timeout(_COMMAND_SECONDS):
                return await execute(self.client, pod.key, container, command, stdin=stdin)
        except TimeoutError as error:
            raise Unreachable(f"pod {pod.name} did not answer in {_COMMAND_SECONDS} s") from error

    def fenced(self, other: Client) -> Client:
        """A client of another cluster, whose writes stop when this process ceases to lead."""
        return other.fenced(self.client.fence)

    async def prune(self) -> None:
        """Delete the children that an earlier pass applied and this one has not."""
        await together(
            self.delete(child)
            for kind in self._owns.values()
            for child in self.children(kind)
            if ownership.DIGEST in child.metadata.annotations and (kind, child.name) not in self._wanted
        )

    async def event(
        self, reason: Reason, message: str, *, warning: bool = False, about: Resource | None = None
    ) -> None:
        await events.record(self.client, about or self.subject, reason, message, warning=warning)

    async def _apply(self, manifest: Manifest, owners: list[Manifest], only_if: Manifest | None = None) -> None:
        kind, name = self._owns[manifest["apiVersion"], manifest["kind"]], manifest["metadata"]["name"]
        self.keep(kind, name)
        made_for = f"{owners[0]['kind']}/{owners[0]['name']}" if "controller" in owners[0] else owners[0]["kind"]
        metadata = {
            **manifest["metadata"],
            "namespace": self._home_of(manifest),
            "ownerReferences": owners,
            "annotations": {**manifest["metadata"].get("annotations", {}), ownership.MADE_FOR: made_for},
        }
        wanted = {**manifest, "metadata": metadata}
        if live := self.get(kind, Key(metadata["namespace"], name)):
            _check_ours(live, made_for, owners)
            if self._before_apply:
                live, wanted = await self._before_apply(self, live, wanted)
        wanted = ownership.stamped(wanted)
        if live:
            if live.deleting or ownership.is_current(live, wanted):
                return
            # Never land on a namesake that we have not checked.
            wanted["metadata"] |= {"uid": live.metadata.uid, **(only_if or {})}
        else:
            await self._check_still_there()
            # The cache may lag. No object has this version, so the apply can create but never overwrite.
            wanted["metadata"]["resourceVersion"] = "1"
        reply = await self.client.apply(wanted, api=kind.api, metadata_only=kind.metadata_only)
        self._written(wire.decode(kind, reply), "applied")

    async def _check_still_there(self) -> None:
        """Before a child is made. The collector may have taken it, while the cache has yet to show its owner gone.

        There is no need to ask in a first pass, or about an owner that a finalizer keeps.
        """
        owner = self.subject
        if isinstance(owner, CustomResource) and owner.status.conditions and not owner.metadata.finalizers:
            live = await self.fetch(type(owner), owner.key)
            if live is None or live.metadata.uid != owner.metadata.uid:
                raise NotFound(404, f'{owner.api.kind} "{owner.name}" not found', owner.name)

    def _key(self, name: str | Key) -> Key:
        return name if isinstance(name, Key) else Key(self.subject.namespace, name)

    def _home_of(self, child: Manifest) -> str:
        return self.subject.namespace or child["metadata"].get("namespace", "")

    def _written(self, obj: R, verb: str) -> R:
        kind = type(obj)
        self._cache.store(kind).written(kind(metadata=obj.metadata) if kind.metadata_only else obj)
        self._log(verb, obj)
        return obj

    def _log(self, verb: str, obj: Resource) -> None:
        log.info(verb, extra={"controller": self._controller, **obj.api.labels, "object": obj.key})


def _check_ours(live: Resource, made_for: str, owners: list[Manifest]) -> None:
    """A name in a spec must not let anyone overwrite an object through us. Our own orphans are taken back."""
    uids = {owner["uid"] for owner in owners}
    if live.metadata.annotations.get(ownership.MADE_FOR) != made_for and uids.isdisjoint(by_owner(live)):
        holder = f"belongs to {live.controller.kind} {live.controller.name}" if live.controller else "is not ours"
        raise Waiting(
            CommonReason.NAME_TAKEN, f"{live.api.kind} {live.name} already exists and {holder}: remove or rename one"
        )
