"""Where a scenario is played: once cleanly, and then again and again with a fault in each step."""

import asyncio
import re
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from moorage.kube.client import MERGE_PATCH
from moorage.kube.errors import NotFound
from moorage.kube.model import Key
from tests.faults.harness.faults import Fault, Hide, Lag
from tests.faults.harness.picture import Painter, differences
from tests.faults.harness.site import LAB

_TICK, _LULL, _LONGEST_STEP = 0.01, 0.04, 180
_PLACEHOLDER = "Pod moorage-system/"
"""On a stale view, the ledger holds room again rather than let it go. Only those that remain must be right."""


class Diverged(AssertionError):
    """A run did not end as the clean one did."""


@dataclass(frozen=True)
class Record:
    """What one step of the clean run did."""

    picture: dict
    born: Counter
    died: Counter
    writes: dict
    kinds: dict
    """For each site, those that changed."""


class Stage:
    patience = 40
    """Seconds without any change, after which a step is taken to be stuck."""

    def __init__(self, sites, chance, left_out):
        self.sites, self._left_out = sites, re.compile(left_out)
        self.client, self.observer = sites[0].client, sites[0].observer
        self.outside = dict
        """Gives the state of what is not in Kubernetes, in the shape of a picture."""
        self.records, self.faults = {}, {}
        """By the name of the step."""
        self.has_timers = True
        """If nobody acts after a delay, an operator at rest is stuck, and there is no need of patience."""
        self.may_be_made_again = lambda _: False
        """Given an object as it was last seen, whether the operator may make more of it than in the clean run."""
        self._painters = {site: Painter(site.observer, chance) for site in sites}

    # What users do

    async def apply(self, manifest, namespace=LAB):
        await self.client.apply({**manifest, "metadata": {**manifest["metadata"], "namespace": namespace}})

    async def edit(self, kind, name, namespace=LAB, **spec):
        await self.client.request("PATCH", kind.api.path(namespace, name), {"spec": spec}, content_type=MERGE_PATCH)

    async def delete(self, kind, name, namespace=LAB):
        await self.client.delete(kind.api, Key(namespace, name))
        await self.lacks(kind, name, namespace)

    async def has(self, kind, name, check=bool, namespace=LAB):
        """Waits for the object to pass `check`, as of our last write to it or later."""
        key, objects = (namespace, name), self.observer.objects[kind]
        live = await self.client.get(kind, Key(*key))
        least = int(live.metadata.resource_version) if live else 0
        while live is None and key in objects and not await self.observer.is_current():
            await asyncio.sleep(_TICK)  # what the observer shows may be the one that was deleted

        def complaint():
            with suppress(KeyError):
                if int(objects[key]["metadata"]["resourceVersion"]) >= least and check(objects[key]):
                    return None
            return [f"waiting for {kind.api.kind} {name}: {objects.get(key, {}).get('status')}"]

        await self.until(complaint)
        return objects[key]

    async def lacks(self, kind, name, namespace=LAB):
        objects, key = self.observer.objects[kind], (namespace, name)
        await self.until(
            lambda: key in objects and [f"left over: {kind.api.kind} {name}: {objects[key].get('status')}"]
        )

    async def shows(self, kind, name, reason=None, namespace=LAB):
        """Waits for a condition about the current spec: one with that reason, or else `Ready`."""

        def check(obj):
            wanted = {"reason": reason} if reason else {"type": "Ready", "status": "True"}
            wanted |= {"observedGeneration": obj["metadata"]["generation"]}
            return any(wanted.items() <= each.items() for each in obj["status"]["conditions"])

        return await self.has(kind, name, check, namespace)

    # Waiting and comparing

    async def until(self, complaints):
        began = time.monotonic()
        while found := complaints():
            silence, waited = self._silence(began), time.monotonic() - began
            if silence > self.patience or waited > _LONGEST_STEP or (silence > 1 and await self._is_stuck()):
                raise Diverged("\n".join(line[:600] for line in found[:12]))
            await asyncio.sleep(_TICK if silence < 1 else _LULL)

    async def lull(self, condition, or_until=lambda: False):
        """Waits until the condition has held for a moment in which nothing happened."""
        since = time.monotonic()
        while self._silence(since) < _LULL and not or_until():
            await asyncio.sleep(_TICK)
            if not condition():
                since = time.monotonic()
        while not all(site.leader.resting for site in self.sites) and self._silence(since) < 1 and not or_until():
            await asyncio.sleep(_TICK)

    def picture(self):
        return {name: fields for name, fields in self._whole_picture().items() if not self._left_out.match(name)}

    def _whole_picture(self):
        return self.outside() | {
            f"{number or ''}{':' * bool(number)}{name}": fields
            for number, painter in enumerate(self._painters.values())
            for name, fields in painter.picture().items()
        }

    async def settled(self):
        """The picture, once nobody has anything left to do."""
        while True:
            await self.until(lambda: self._unrest() or self._uncollected())
            before = [len(site.observer.changes) for site in self.sites], self.picture()
            await self.lull(lambda: True)
            current = all([await site.observer.is_current() for site in self.sites]) and not self._unrest()
            if current and before == ([len(site.observer.changes) for site in self.sites], self.picture()):
                return before[1]

    async def comes_to(self, expected, check=list, excused="(?!)"):
        def unexcused():
            return [line for line in differences(expected, self.picture()) if not re.search(excused, line)]

        await self.until(lambda: check() or self._unrest() or unexcused())

    @asynccontextmanager
    async def step(self, name):
        known = {site: set(site.observer.known) for site in self.sites}
        alive = {site: _alive(site) for site in self.sites}

        def born():
            return self._names({site: [*counted(site)] for site in self.sites})

        def counted(site):
            new = site.observer.known.keys() - known[site]
            return (uid for uid in new if not self.may_be_made_again(site.observer.known[uid]))

        def died():
            return self._names({site: alive[site] - _alive(site) for site in self.sites})

        def harm():
            lines = [f"wrongly deleted: {each}" for each in died() - record.died]
            stale = isinstance(fault, Lag | Hide)
            surplus = (each for each in born() - record.born if not (stale and each.startswith(_PLACEHOLDER)))
            if lines := lines + [f"made once too often: {each}" for each in surplus]:
                raise Diverged("\n".join(lines))

        record, fault = self.records.get(name), self.faults.get(name)
        starts = {site: len(site.observer.changes) for site in self.sites}
        meddlers = [fault] if fault else [Fault(site) for site in self.sites]
        try:
            async with AsyncExitStack() as stack:
                for each in meddlers:
                    await stack.enter_async_context(each.applied(self))
                yield
                if record is None:
                    picture, writes = await self.settled(), {each.site: each.writes for each in meddlers}
                    kinds = {site: set(site.observer.changes[start:]) for site, start in starts.items()}
                    self.records[name] = Record(picture, born(), died(), writes, kinds)
                    return
                await self.comes_to(record.picture, harm)
                if fault:
                    await fault.aftermath()
                    await self.comes_to(record.picture, harm)
        except Diverged as error:
            raise Diverged(f"{name}, with {fault or 'no fault'}:\n{error}") from None

    @asynccontextmanager
    async def swept(self):
        """Afterwards, whatever was made within the block is removed, by force if the block has failed."""
        start, before = await self.settled(), {site: _alive(site) for site in self.sites}
        try:
            yield
        finally:
            # After a failure, the operator may have cause to make an object again and again.
            deadline = time.monotonic() + _LONGEST_STEP
            while time.monotonic() < deadline and (
                extra := [(site, each) for site in self.sites for each in _objects(site, _alive(site) - before[site])]
            ):
                for site, (kind, key) in extra:
                    await _remove(site.client, kind, key)
                await self.lull(lambda: True)
        await self.comes_to(start)

    async def _is_stuck(self):
        def resting():
            return all(site.leader.resting for site in self.sites)

        return not self.has_timers and resting() and await self.observer.is_current() and resting()

    def _names(self, uids):
        names = (self._painters[site].name(site.observer.known[uid]) for site in uids for uid in uids[site])
        return Counter(name for name in names if not self._left_out.match(name))

    def _silence(self, since):
        return time.monotonic() - max(since, *(site.observer.changed_at for site in self.sites))

    def _unrest(self):
        restless = (not (site.extras.resting and site.leader.is_done_with(site.observer)) for site in self.sites)
        return ["the operator does not come to rest"] * any(restless)

    def _uncollected(self):
        """What the garbage collector, the scheduler or another of Kubernetes' controllers has yet to see to."""
        return [
            f"Kubernetes is not done with {name}"
            for name, fields in self._whole_picture().items()
            if "an owner" in fields
            or (".metadata.deletionTimestamp" in fields and "moorage.hpc/finalizer" not in fields.values())
            or (fields.get(".kind") == "Pod" and ".status.conditions[PodScheduled].status" not in fields)
        ]


def _alive(site):
    return {obj["metadata"]["uid"] for obj in site.observer.everything()}


def _objects(site, uids):
    objects = site.observer.objects
    return [(kind, key) for kind in objects for key, obj in objects[kind].items() if obj["metadata"]["uid"] in uids]


async def _remove(client, kind, key):
    with suppress(NotFound):
        await client.delete(kind.api, Key(*key))
        patch = {"metadata": {"finalizers": None}}
        await client.request("PATCH", kind.api.path(*key), patch, content_type=MERGE_PATCH)
