"""The writes of a NodeSet's pass to the workers that it has, and to their nodes in Slurm."""

import asyncio
import json
import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import NamedTuple, TypeVar

from moorage.capacity.api import quarantine
from moorage.framework.network import ClusterNetwork
from moorage.kube.cache.store import by_namespace
from moorage.kube.client import STRATEGIC_PATCH
from moorage.kube.errors import ApiError, Conflict, NotFound, Refused
from moorage.kube.model import READY, CommonReason, Condition, Manifest, Reference
from moorage.kube.model.builtin import Node
from moorage.kube.runtime import Context, together
from moorage.slurm.api import NodeSet
from moorage.slurm.api.names import slurm_name
from moorage.slurm.api.reasons import DrainReason, Reason
from moorage.slurm.control.cluster import Connection
from moorage.slurm.control.planning import plan
from moorage.slurm.control.rest import Rejected, Slurm, Unanswered
from moorage.slurm.control.workers import has_pod
from moorage.slurm.plan import node_records
from moorage.slurm.plan.drain import Actions, Intent, Policy, as_placeholder, next_actions, set_down
from moorage.slurm.plan.report import condition_patch
from moorage.slurm.plan.snapshot import SlurmNode
from moorage.slurm.plan.worker import Worker

log = logging.getLogger(__name__)

T = TypeVar("T")

_SLURM_CALLS = 8
_BATCH, _BATCHES_AT_ONCE = 8, 2
"""Slurm is asked about each node of a batch just before the batch is written. In a large one, answers would age."""
_POLL_AWAITED = 5
"""Seconds after which a change that no poll has shown is looked at again."""
_NOTHING = Actions()


class _Step(NamedTuple):
    worker: Worker
    intent: Intent
    actions: Actions

    @property
    def node(self) -> str:
        return slurm_name(self.worker.pod)

    @property
    def needs_confirming(self) -> bool:
        return bool(self.worker.slurm_answers and self.node and (self.actions.risks_jobs or self.actions.node_changes))


class _Change(NamedTuple):
    polled: SlurmNode | None
    """The node as the last poll before the change had it."""
    changes: Manifest
    until: float


class _Changes(dict[str, _Change]):
    """By node, those that Slurm has just taken. Passes come faster than polls, and each would ask about them again."""


class WorkerSync:
    def __init__(self, node_set: NodeSet, connection: Connection, ctx: Context) -> None:
        self.failure: Condition | None = None
        """The first thing that kept a write from being made. The other workers are still handled."""
        self._node_set = node_set
        self._connection = connection
        self._ctx = ctx
        self._call_limit = asyncio.Semaphore(_SLURM_CALLS)
        self._batch_limit = asyncio.Semaphore(_BATCHES_AT_ONCE)
        self._stalled = self._needs_poll = False
        self._error: ApiError | None = None
        self._changes = ctx.state(_Changes, of=node_set)

    async def sync(self, workers: Sequence[Worker], intents: Sequence[Intent], policy: Policy) -> None:
        def needs_a_write(pair: tuple[Worker, Intent]) -> bool:
            return next_actions(*pair, policy) != _NOTHING or bool(condition_patch(pair[0], self._ctx.now))

        due = await plan(workers, lambda: [*filter(needs_a_write, zip(workers, intents, strict=True))])
        steps = [*filter(None, await together(self._show_state(worker, intent, policy) for worker, intent in due))]
        for node in [node for node, change in self._changes.items() if change.until < time.monotonic()]:
            del self._changes[node]
        risky = [each for each in steps if each.needs_confirming and not self._awaits_poll(each)]
        batches = (self._confirm_and_write(risky[at : at + _BATCH], policy) for at in range(0, len(risky), _BATCH))
        try:
            await together([self._write(each for each in steps if not each.needs_confirming), *batches])
        finally:
            if self._needs_poll and self._connection.slurm:  # once, since each poll lists every node and job
                self._ctx.poll_now(self._connection.slurm)
        if self._error:
            raise self._error

    async def sync_podless_nodes(self, slots: Collection[str], workers: Sequence[Worker]) -> None:
        """A record without a pod must get no job, and goes when its worker has gone for good."""
        if self._connection.snapshot is None:
            return
        node_set = self._node_set
        hosts = {host.name for host in self._ctx.find(Node, by_namespace, "")} if node_set.spec.per_node else set()
        obsolete = partial(node_records.obsolete, node_set, wanted=set(slots), hosts=hosts)
        scaled_in = partial(node_records.scaled_in, node_set)

        async def sync_node(slot: str, name: str, slurm: Slurm) -> None:
            if (node := await slurm.node(name)) and node.in_service:
                await slurm.update_node(name, {"state": ["DRAIN"], "reason": DrainReason.NO_POD.in_slurm})
            elif node and node_records.abandoned(node):
                await slurm.update_node(name, set_down(node))
            if node and obsolete(slot, node):
                await self._delete_record(slurm, name)
            elif node and scaled_in(node):
                await slurm.update_node(name, as_placeholder(self._ctx.provided(ClusterNetwork).ipv6))

        own = {worker.node.name for worker in workers if worker.node}
        await together(
            self._with_slurm(partial(sync_node, slot, node.name))
            for slot, node in node_records.podless(node_set, self._connection.snapshot, own)
            if node.in_service or node_records.abandoned(node) or obsolete(slot, node) or scaled_in(node)
            if not has_pod(node_set, node.name, self._ctx)
        )

    async def _show_state(self, worker: Worker, intent: Intent, policy: Policy) -> _Step | None:
        """Gives what is to be done next."""
        with self._writing_to(worker):
            if conditions := condition_patch(worker, self._ctx.now):
                patch = {"status": {"conditions": conditions}}
                pod = await self._ctx.patch(worker.pod, patch, subresource="status", content_type=STRATEGIC_PATCH)
                worker = replace(worker, pod=pod)
            return _Step(worker, intent, next_actions(worker, intent, policy))
        return None

    def _awaits_poll(self, step: _Step) -> bool:
        change = self._changes.get(step.node)
        if change and change.polled == step.worker.node and step.actions == Actions(node_changes=change.changes):
            self._ctx.wake_in(change.until - time.monotonic())
            return True
        return False

    async def _confirm(self, step: _Step, policy: Policy, slurm: Slurm) -> _Step | None:
        """The poll may be seconds old, so ask again. Only a poll lists suspended jobs, so it must agree."""
        worker = step.worker
        now = replace(worker, node=await slurm.node(step.node))
        actions = next_actions(now, step.intent, policy)
        if actions.risks_jobs and now.empty and not (worker.empty or worker.pod.finished):
            self._needs_poll = True
            return None
        return _Step(now, step.intent, actions)

    async def _confirm_and_write(self, steps: Sequence[_Step], policy: Policy) -> None:
        async with self._batch_limit:
            confirmed = await together(self._with_slurm(partial(self._confirm, each, policy)) for each in steps)
            await self._write(filter(None, confirmed))

    async def _write(self, steps: Iterable[_Step]) -> None:
        """Nodes that need the same change get it in one request."""
        alike = defaultdict(list)
        for step in steps:
            alike[json.dumps(step.actions.node_changes)].append(step)
        await together(map(self._write_alike, alike.values()))

    async def _write_alike(self, steps: Sequence[_Step]) -> None:
        async def change_nodes(slurm: Slurm) -> bool:
            self._needs_poll = True  # even a refused request may have changed some
            await slurm.update_nodes([each.node for each in marked], changes)
            polled = self._connection.snapshot.nodes if self._connection.snapshot else {}
            for each in marked:
                self._changes[each.node] = _Change(polled.get(each.node), changes, time.monotonic() + _POLL_AWAITED)
            return True

        changes, marked = steps[0].actions.node_changes, [*filter(None, await together(map(self._mark, steps)))]
        if marked and (not changes or await self._with_slurm(change_nodes)):
            await together(map(self._remove, marked))

    async def _mark(self, step: _Step) -> _Step | None:
        if not step.actions.metadata:
            return step
        with self._writing_to(step.worker):
            pod = await self._ctx.patch(step.worker.pod, {"metadata": step.actions.metadata})
            return step._replace(worker=replace(step.worker, pod=pod))
        return None

    async def _remove(self, step: _Step) -> None:
        async def delete_record(slurm: Slurm) -> bool:
            await self._delete_record(slurm, step.node)
            return True

        worker, intent, actions = step
        if actions.delete_record and not await self._with_slurm(delete_record):
            return
        if actions.delete and await self._is_still_unfit(worker, intent):
            with self._writing_to(worker):
                # Only the version that we judged: a pod that has started meanwhile may have a job.
                await (
                    self._ctx.delete_within(worker.pod, 0)
                    if actions.force
                    else self._ctx.delete(worker.pod, unchanged=True)
                )
                await self._ctx.event(Reason.WORKER_REMOVED, f"deleted pod {worker.pod.name}: {intent.reason}")

    async def _is_still_unfit(self, worker: Worker, intent: Intent) -> bool:
        """A cache that lags would have each new worker removed from a host that is back in service."""
        if worker.host is None or intent.reason not in (DrainReason.QUARANTINED, DrainReason.HOST_LOST):
            return True
        host = await self._ctx.fetch(Node, worker.host.key)
        return host is None or bool(quarantine.by_trouble(host))

    async def _delete_record(self, slurm: Slurm, name: str) -> None:
        """Slurm keeps the record of a node that a reservation names. That must hold nothing up."""
        if self._connection.snapshot and name in self._connection.snapshot.named_by_jobs:
            return
        try:
            await slurm.delete_node(name)
        except Rejected as error:
            log.info("record kept", extra={"node": name, "error": error})

    @contextmanager
    def _writing_to(self, worker: Worker) -> Iterator[None]:
        """A failure ends the steps of this worker, and of no other."""
        try:
            with suppress(Conflict, NotFound):  # another pass follows either
                yield
        except Refused as error:
            self._fail(CommonReason.REFUSED, f"Kubernetes refused a write to pod {worker.pod.name}: {error.cause}")
        except ApiError as error:
            self._error = error

    async def _with_slurm(self, calls: Callable[[Slurm], Awaitable[T]]) -> T | None:
        """A few at a time. After one has timed out the rest are not tried, so a stalled Slurm costs one deadline."""
        async with self._call_limit:
            if self._connection.slurm is None or self._stalled:
                return None
            try:
                return await calls(self._connection.slurm)
            except Unanswered as error:
                self._stalled = True
                daemons = self._connection.controller, *self._connection.rest_apis
                self._fail(Reason.SLURM_UNREACHABLE, str(error), *daemons)
            except Rejected as error:
                self._fail(Reason.SLURM_REFUSED, str(error))
            return None

    def _fail(self, reason: StrEnum, message: str, *waiting_for: Reference) -> None:
        self.failure = self.failure or Condition.of(READY, False, reason, message, waiting_for)
        self._ctx.wake_in(5)
