"""A controller is a function from a resource to its status. The loop here does everything around it."""

import asyncio
import logging
from collections.abc import Hashable
from contextlib import ExitStack, suppress
from typing import Generic

from moorage.errors import MoorageError
from moorage.kube import metrics
from moorage.kube.cache import Cache
from moorage.kube.cache.informer import read
from moorage.kube.cache.queue import WorkQueue
from moorage.kube.cache.store import Unreadable
from moorage.kube.cache.subscriptions import Reader
from moorage.kube.client import MERGE_PATCH, Client, wire
from moorage.kube.errors import Conflict, InvalidSpec, NotFound, Refused, Waiting
from moorage.kube.injection import Provided
from moorage.kube.model import READY, CommonReason, Condition, CustomResource, Key, Manifest, R, Resource, Status
from moorage.kube.runtime import isolation
from moorage.kube.runtime.context import Context
from moorage.kube.runtime.reconciler import FINALIZER, Reconciler

log = logging.getLogger(__name__)

_PASSES_AT_ONCE = 32
_USUAL_CONFLICTS = 10
"""More in a row mean that the cache does not catch up, or that someone else keeps writing."""


class Loop(Generic[R]):
    def __init__(
        self, reconciler: Reconciler[R], cache: Cache, client: Client, provided: Provided | None = None
    ) -> None:
        self._reconciler = reconciler
        self._labels = reconciler.labels
        self._provided = provided or Provided()
        self._cache = cache
        self._client = client
        self._store = cache.store(reconciler.kind)
        self._queue: WorkQueue[Key] = WorkQueue()
        self._waits: dict[Key, dict[Hashable, float]] = {}
        self._seconds = metrics.PASS_SECONDS.labels(**self._labels)

    async def run(self) -> None:
        """When it is cancelled, its passes end with it, and it leaves no listener and no timer behind."""
        metrics.QUEUE_DEPTH.labels(**self._labels).set_function(self._queue.__len__)
        with ExitStack() as stack:
            stack.callback(self._queue.close)
            stack.enter_context(self._store.listening(self._changed))
            for kind in self._reconciler.owns:
                stack.enter_context(self._cache.store(kind).listening(self._child_changed))
            await self._serve_queue()

    async def _serve_queue(self) -> None:
        for key in filter(self._reconciler.only, self._store.keys()):
            self._queue.add(key)
        slots = asyncio.Semaphore(_PASSES_AT_ONCE)
        async with asyncio.TaskGroup() as passes:
            while await slots.acquire():
                passes.create_task(self._work(await self._queue.take())).add_done_callback(lambda _: slots.release())
                await asyncio.sleep(0)  # or dozens of passes that never wait would run before anything else

    def _changed(self, old: Resource | None, new: Resource | None) -> None:
        if (obj := new or old) and self._reconciler.only(obj.key):
            self._queue.add(obj.key)

    def _child_changed(self, old: Resource | None, new: Resource | None) -> None:
        for child in filter(None, (old, new)):
            if (owner := child.controller) and owner.kind == self._reconciler.kind.api.kind:
                found = self._store.get(Key(child.namespace, owner.name)) or self._store.get(Key("", owner.name))
                self._changed(None, found)

    async def _work(self, key: Key) -> None:
        reader, obj, waits = Reader(self._queue, key), self._store.get(key), self._waits.pop(key, None)
        if obj is None:
            self._cache.subscriptions.keep_only(reader, set())
            self._queue.done(key)
            return
        owns, before_apply, name = self._reconciler.owns, self._reconciler.before_apply, self._labels["controller"]
        ctx = Context(obj, reader, self._cache, self._client, self._provided, owns, before_apply, waits, name)
        try:
            with self._seconds.time():
                failed = not await self._try_pass(obj, ctx)
        finally:
            ctx.end()
        metrics.PASSES.labels(**self._labels, result="failed" if failed else "done").inc()
        if ctx.waits:
            self._waits[key] = ctx.waits
        self._queue.done(key, failed=failed, again_in=ctx.again_in)

    async def _try_pass(self, obj: R | Unreadable, ctx: Context) -> bool:
        try:
            if isinstance(obj, Unreadable):
                await self._report_unreadable(obj, ctx)
            else:
                await self._pass(obj, ctx)
        except MoorageError as error:
            has_gone = isinstance(error, NotFound) and error.name == obj.name
            lost_a_race = isinstance(error, Conflict) and self._queue.failures(obj.key) < _USUAL_CONFLICTS
            level = logging.DEBUG if has_gone or lost_a_race else logging.WARNING
            log.log(level, "pass failed", extra={**self._about(obj), "error": error})
            return False
        except Exception:
            log.exception("pass crashed", extra=self._about(obj))
            return False
        return True

    async def _pass(self, obj: R, ctx: Context) -> None:
        finalize = self._reconciler.finalize
        held = FINALIZER in obj.metadata.finalizers
        if obj.deleting and not (held and finalize):
            return
        if finalize and not held:
            obj = await ctx.patch(obj, {"metadata": {"finalizers": [*obj.metadata.finalizers, FINALIZER]}})
        try:
            if finalize and obj.deleting:
                status = await finalize(obj, ctx)
            else:
                status = await self._reconciler.reconcile(obj, ctx)
                await ctx.prune()
            if status is not None:
                await _write_status(obj, status, ctx)
            elif obj.deleting:
                others = [name for name in obj.metadata.finalizers if name != FINALIZER]
                with suppress(NotFound):
                    await ctx.patch(obj, {"metadata": {"finalizers": others}})
        except Waiting as wait:
            await self._report(obj, ctx, wait, warn=isinstance(wait, InvalidSpec))
        except Refused as error:
            if "NamespaceTerminating" in error.causes:
                return  # its namespace is going, and the resource with it
            await self._report(obj, ctx, isolation.cause_of(error), warn=True)
            raise
        except MoorageError:
            raise  # passing trouble, which says nothing about the resource
        except Exception as error:
            await self._report(obj, ctx, isolation.cause_of(error), warn=True)
            raise

    async def _report(self, obj: R, ctx: Context, wait: Waiting, *, warn: bool) -> None:
        """Set `Ready=False` and leave the rest of the status as it is."""
        if not (isinstance(obj, CustomResource) and obj.has_status and self._reconciler.writes_status):
            log.warning("held up", extra={**self._about(obj), "error": wait})
        elif await _write_status(obj, obj.status.with_condition(wait.condition()), ctx) and warn:
            await ctx.event(wait.reason, str(wait), warning=True)

    def _about(self, obj: Resource) -> dict[str, object]:
        reconciler = self._reconciler
        return {"controller": reconciler.name} if reconciler.is_singleton else {**self._labels, "object": obj.key}

    async def _report_unreadable(self, obj: Unreadable, ctx: Context) -> None:
        kind = self._reconciler.kind
        status = obj.status.with_condition(Condition.of(READY, False, CommonReason.UNREADABLE, obj.problem))
        if issubclass(kind, CustomResource) and kind.has_status and (patch := _status_patch(obj, status, ctx)):
            patch["metadata"] = {"resourceVersion": obj.metadata.resource_version}
            path = kind.api.path(*obj.key, "status" if kind.status_subresource else "")
            reply = await self._client.request("PATCH", path, patch, content_type=MERGE_PATCH)
            self._store.written(read(self._reconciler.kind, reply))


async def _write_status(obj: Resource, status: Status, ctx: Context) -> bool:
    """Returns whether there was anything to write."""
    assert isinstance(obj, CustomResource)
    if patch := _status_patch(obj, status, ctx):
        await ctx.patch(obj, patch, subresource="status" if obj.status_subresource else "")
    return patch is not None


def _status_patch(obj: CustomResource, status: Status, ctx: Context) -> Manifest | None:
    status = status.stamped(obj.status, obj.metadata.generation, ctx.now)
    if status == obj.status:
        return None
    return {"status": wire.merge_patch(obj.status.to_manifest(), status.to_manifest())}
