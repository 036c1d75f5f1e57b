"""What can be done to the operator during one step of a scenario."""

import asyncio
from collections import Counter
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from tests.support.proxy import Meddler, refusal
from tests.support.tasks import running
from tests.support.waiting import eventually

_MOST_REPEATS = 20
"""Until it hears that a Hold has gone, the operator makes its placeholder as often as Kubernetes collects it."""


@dataclass
class Fault(Meddler):
    """This one only counts the writes."""

    site: object = field(repr=False)

    def __post_init__(self):
        self.hits = self.writes = 0
        self._repeats = Counter()

    @asynccontextmanager
    async def applied(self, stage):
        self.stage, self.victim = stage, self.site.leader
        self.victim.meddler = self
        async with running(self.attend()):
            try:
                yield
            finally:  # first, or an event could be held with nobody left to release it
                self.victim.meddler = Meddler()

    async def attend(self):
        """Runs beside the step."""

    async def aftermath(self):
        """Runs once the step has reached the state of the clean run, which must then still hold."""

    async def request(self, request, forward):
        response = await forward()
        if _is_write(request) and response.status < 300:
            self.writes += 1
            self._repeats[request.path] += 1
            return self.written(request, response)
        return response

    def written(self, request, response):
        return response

    async def lull(self, is_stale):
        """Waits until the operator has done all that it will do on a stale view, or repeats itself."""

        def is_repeating():
            return is_stale() and max(self._repeats.values(), default=0) > _MOST_REPEATS

        self._repeats.clear()
        await self.stage.lull(is_stale, or_until=is_repeating)


@dataclass
class Kill(Fault):
    after_write: int

    def written(self, request, response):
        if self.writes == self.after_write:
            self.hits += 1
            self.victim.dead.set()
        return response


class _Holding(Fault):
    """Keeps events back until the operator has done all that it will do without them."""

    def __post_init__(self):
        super().__post_init__()
        self._held = []

    async def hold(self):
        self._held.append(released := asyncio.Event())
        await released.wait()
        return True

    def release(self):
        while self._held:
            self._held.pop().set()

    async def attend(self):
        try:
            while True:
                await self.lull(lambda: self._held)
                self.release()
        finally:
            self.release()


@dataclass
class LostReply(_Holding):
    """The write is made, and the operator hears of it neither by the reply nor, at first, by the watch."""

    to_write: int
    _unsure = ""

    async def request(self, request, forward):
        if _is_write(request) and not self.hits and self.writes + 1 >= self.to_write:
            self._unsure = request.path
        return await super().request(request, forward)

    def written(self, request, response):
        if self.writes != self.to_write:
            return response
        self.hits, self._unsure = 1, request.path
        return None

    async def event(self, path):
        plural = path.rpartition("/")[2]
        return await self.hold() if plural in self._unsure.split("/")[3:] and plural != "namespaces" else True

    def release(self):
        self._unsure = ""
        super().release()


@dataclass
class Lag(_Holding):
    """The watch of one kind gives each event only when everything else has come to rest."""

    of: str

    async def event(self, path):
        self.hits += path == self.of
        return await self.hold() if path == self.of else True


@dataclass
class StaleSuccessor(Fault):
    """After the step, a standby takes over whose watches of some kinds have heard nothing of the step."""

    of: tuple

    @asynccontextmanager
    async def applied(self, stage):
        self.stage, self._caught_up = stage, asyncio.Event()
        async with self.site.standby(self) as self._successor:
            try:
                await eventually(lambda: self._successor.synced, timeout=120, interval=0.01)
                yield
            finally:
                self._caught_up.set()

    async def event(self, path):
        if path in self.of:
            await self._caught_up.wait()
        return True

    async def aftermath(self):
        self.hits += 1
        self.site.leader.dead.set()
        await self.lull(lambda: self.site.leader is self._successor)
        self._caught_up.set()


@dataclass
class Hide(Fault):
    """No event of one kind arrives. Whenever all has come to rest, its watch expires, and only the outcome is seen."""

    of: str
    _owed = False

    async def event(self, path):
        if path == self.of:
            self.hits, self._owed = self.hits + 1, True
        return path != self.of

    async def attend(self):
        try:
            while True:
                await self.lull(lambda: self._owed)
                self._owed = False
                await self.victim.proxy.expire_watches(self.of)
        finally:
            if self._owed:
                await self.victim.proxy.expire_watches(self.of)


@dataclass
class Refuse(Fault):
    """Each write is refused before it may be made, and each object's first read. A 409 is only for writes."""

    status: int

    def __post_init__(self):
        super().__post_init__()
        self._refused = set()

    async def request(self, request, forward):
        what = request.method, request.path
        if request.watch or (self.status == 409 and request.method == "GET"):
            return await forward()
        if what not in self._refused:
            self._refused.add(what)
            self.hits += 1
            return refusal(self.status, {"Retry-After": "0"})
        if _is_write(request):
            self._refused.remove(what)
        return await forward()


def _is_write(request):
    return request.method != "GET" and "dryRun" not in request.query


def every_fault(site, record):
    """Those that can matter in a step, judging by the clean run's record of it."""
    writes, kinds = range(1, record.writes[site] + 1), record.kinds[site]
    paths = sorted(kind.api.path() for kind in kinds)
    ours = {kind.api.path() for part in site.parts() for kind in part.kinds}
    halves = [tuple(path for path in paths if (path in ours) == half) for half in (True, False)]
    return [
        *(fault(site, write) for fault in (Kill, LostReply) for write in writes),
        *(fault(site, path) for fault in (Lag, Hide) for path in paths),
        *(StaleSuccessor(site, half) for half in halves if half),
        *(Refuse(site, status) for status in (409, 410, 429, 500) if writes),
    ]
