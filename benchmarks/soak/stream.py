"""A stream of work goes on through whatever happens, and is judged at the end."""

import asyncio
import sys
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from dataclasses import dataclass
from itertools import count

from benchmarks.figures import Figure
from moorage.errors import MoorageError
from moorage.kube.cache.informer import Informer
from moorage.kube.model import Key
from tests.support import documents
from tests.support.sandbox import Cluster, new_cluster
from tests.support.tasks import running
from tests.support.waiting import eventually

TIMEOUT = 600


@dataclass(frozen=True)
class Outcome:
    name: str
    began: float
    ended: float
    trouble: str


async def with_retries(step):
    """As a user would, while the API server or the webhooks are away."""

    async def attempt():
        try:
            return await step()
        except MoorageError as error:
            raise AssertionError(str(error)) from error

    return await eventually(attempt, timeout=TIMEOUT, interval=0.5)


class Stream:
    """One job after another, in each of several lanes. A subclass says what a job is."""

    title, lanes, objects = "", 1, ()
    prefix = "j"
    """One letter. Reservations have no namespace, so two streams' names must differ."""

    def __init__(self, box, client):
        self.box, self.client, self.stack = box, client, AsyncExitStack()
        self.nodes = defaultdict(set)
        """Where each job has had a pod or storage."""
        self._outcomes, self._numbers, self._stopping = [], count(), False

    async def __aenter__(self):
        self.cluster: Cluster = self.stack.enter_context(new_cluster(self.box, self.objects))
        await self.prepare()
        self._lanes = [await self.stack.enter_async_context(running(self._lane())) for _ in range(self.lanes)]
        return self

    async def __aexit__(self, *_):
        await self.stack.aclose()

    async def prepare(self):
        pass

    async def job(self, name):
        """Returns what went wrong, if anything did."""
        raise NotImplementedError

    async def follow(self, kind, note):
        informer = Informer(self.client, kind)
        informer.store.listeners.append(lambda _, new: new and note(new))
        await self.stack.enter_async_context(running(informer.run()))

    async def apply(self, manifest):
        await with_retries(lambda: self.client.apply(*documents.moved([manifest], self.cluster.namespace)))

    async def awaited(self, kind, name, check, namespace=None):
        """Gives what `check` makes of the object, once that is true."""

        async def passes():
            found = await self.client.get(kind, Key(self.cluster.namespace if namespace is None else namespace, name))
            assert check(found), f"{name} is stuck: {found.status}"
            return check(found)

        return await with_retries(passes)

    async def remove(self, kind, name, namespace=None):
        async def is_gone():
            return not await self.client.delete(
                kind.api, Key(self.cluster.namespace if namespace is None else namespace, name)
            )

        await with_retries(is_gone)

    async def wait_for_success(self):
        def succeeded():
            for lane in self._lanes:
                if lane.done():
                    raise RuntimeError(f"{self.title} have stopped") from lane.exception()
            return sum(not each.trouble for each in self._outcomes)

        before = succeeded()
        await eventually(lambda: succeeded() > before, timeout=2 * TIMEOUT, interval=1)

    async def finish(self, has_hit):
        self._stopping = True
        await asyncio.gather(*self._lanes)
        failed = [each for each in self._outcomes if each.trouble]
        unexplained = [each for each in failed if not has_hit(self.nodes[each.name], each.began, each.ended)]
        basis = f"{len(self._outcomes)} ran; {len(failed) - len(unexplained)} ended with their node"
        return [Figure(self.title, "failed on healthy nodes", len(unexplained), limit=0, basis=basis)]

    async def _lane(self):
        while not self._stopping:
            name, began = f"{self.prefix}{next(self._numbers)}", time.time()
            self._outcomes.append(outcome := Outcome(name, began, trouble=await self.job(name), ended=time.time()))
            if outcome.trouble:
                print(f"{self.title}: {outcome}, on {self.nodes[name]}", file=sys.stderr)
