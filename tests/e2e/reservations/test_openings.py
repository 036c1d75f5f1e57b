"""Windows open over backfill pods, with rivals waiting, and the operator is killed after each write in turn."""

import asyncio
import statistics
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import pytest

from moorage.capacity.plan import evictable
from moorage.kube.cache.informer import Informer
from moorage.kube.model.builtin import Pod
from tests.support.killable_leader import in_the_operators_place, restart
from tests.support.yard import BACKFILL, DAY, after, during, on, soon

PER_NODE = 2
"""Reservations, each of two devices. One is lent to a pod that ends in time, and one to a pod that has no end."""
MOST_WRITES = 100
"""From moving the windows of three nodes until their owners run, the operator makes a few more than this."""


@dataclass
class Seen:
    """By the name of the pod, as a watch has reported it."""

    bound_at: dict = field(default_factory=dict)
    evicted: set = field(default_factory=set)
    rejected: set = field(default_factory=set)

    def note(self, old, pod):
        if pod and pod.spec.node_name:
            self.bound_at.setdefault(pod.name, time.time())
        if pod and pod.condition("DisruptionTarget"):
            self.evicted.add(pod.name)
        if pod and "rejected" in pod.status.message:
            self.rejected.add(pod.name)


@asynccontextmanager
async def watching(client):
    seen, informer = Seen(), Informer(client, Pod)
    informer.store.listeners.append(seen.note)
    task = asyncio.create_task(informer.run())
    try:
        yield seen
    finally:
        task.cancel()


async def lend(yard, classes, number):
    """Returns when the last of the pods with a deadline will have ended."""
    brief = {"labels": BACKFILL, "terminationGracePeriodSeconds": 1}
    for name, node in classes.items():
        await yard.start(f"endless-{name}-{number}", 1, **brief, **on(node))
        await yard.start(f"timed-{name}-{number}", 1, **brief, **on(node), activeDeadlineSeconds=8)
    timed = [await yard.pod_that(f"timed-{name}-{number}", lambda pod: pod.status.start_time) for name in classes]
    for name in classes:
        await yard.pod_that(f"endless-{name}-{number}", lambda pod: pod.spec.node_name)
    assert {evictable.terms_of(pod) for pod in timed} == {evictable.Terms.DEADLINE}
    return max(evictable.end_of(pod, 0) for pod in timed)


async def restarted(mortal, client, seen, owners):
    """Returns when an operator was at work again, or 0 if this one has lived to see all owners bound."""
    await soon(lambda: mortal.dead or seen.bound_at.keys() >= owners)
    if mortal.spare():
        return 0
    size = mortal.log.stat().st_size
    await restart(mortal, client)
    await soon(lambda: b"leading" in mortal.log.read_bytes()[size:])
    return time.time()


@pytest.mark.parametrize("rounds", [1, pytest.param(34, marks=[pytest.mark.campaign, pytest.mark.timeout(5400)])])
async def test_the_owner_gets_its_window_and_nobody_else_does(box, yard, priority, tmp_path, rounds):
    classes = {f"{node}-{number}": node for node in yard.nodes for number in range(PER_NODE)}
    for name, node in classes.items():
        await yard.reserve(name, 2, **on(node), **during(DAY, DAY))
    await yard.settles(held=dict.fromkeys(yard.nodes, 4))
    for node in yard.nodes:
        await yard.start(f"rival-{node}", 1, **on(node), **priority["rival"])
    delays, deaths = [], 0

    async with watching(yard.client) as seen, in_the_operators_place(box, yard.client, tmp_path) as mortal:
        for number in range(rounds):
            owners = {f"owner-{name}-{number}" for name in classes}
            for name in classes:
                await yard.start(f"owner-{name}-{number}", 2, claims=name, terminationGracePeriodSeconds=1)
            start = after(max(await lend(yard, classes, number) - int(time.time()), 6))

            mortal.doom((number * 37 + MOST_WRITES // 2) % MOST_WRITES + 1)
            for name in classes:
                await yard.change(name, moorage=during(start, DAY))
            back_at = await restarted(mortal, yard.client, seen, owners)

            for name in owners:
                await yard.runs(name)
                assert seen.bound_at[name] >= start.timestamp()
                delays.append(max(0, seen.bound_at[name] - max(start.timestamp(), back_at)))
            deaths += bool(back_at)
            print(
                f"round {number}:", "killed," * bool(back_at), f"the slowest took {max(delays[-len(owners) :]):.1f} s"
            )
            assert {f"endless-{name}-{number}" for name in classes} <= seen.evicted
            assert not [name for name in seen.evicted if not name.startswith("endless")]
            assert not [name for name in seen.bound_at if name.startswith("rival")]
            assert not seen.rejected
            for name in owners:
                await yard.delete(name)
            for name in classes:
                await yard.change(name, moorage=during(DAY, DAY))
                await yard.delete(f"timed-{name}-{number}", grace=0)
            for name in owners:
                await yard.is_gone(name)
        for name in classes:
            assert (await yard.shows(name, "Active")).moorage.loss is None

    print(
        f"{len(delays)} openings, {deaths} deaths; median {statistics.median(delays):.1f} s, most {max(delays):.1f} s"
    )
    print("over 5 s:", sorted(round(each, 1) for each in delays if each > 5))
    assert "Traceback" not in mortal.log.read_text()


@pytest.mark.campaign
async def test_a_pod_that_will_not_stop_does_not_keep_the_owner_out(yard):
    deaf = {
        "command": ["sh", "-c", "trap '' TERM; sleep 9999"],
        "terminationGracePeriodSeconds": DAY,
        "labels": BACKFILL,
    }
    await yard.reserve("class", 4, **on("node1"), **during(DAY, DAY))
    await yard.shows("class", "Active")
    for name in ("evicted", "deleted-first"):
        await yard.start(name, 2, **deaf, **on("node1"))
        await yard.client.patch(Pod, (await yard.runs(name)).key, {"metadata": {"finalizers": ["example.com/keep"]}})
    await yard.delete("deleted-first")
    await yard.start("owner", 4, claims="class")

    await yard.change("class", moorage=during(start := after(8), DAY))

    print("the owner started after", (await yard.runs("owner")).status.start_time - start)
    kept = await yard.pod("evicted")
    await yard.client.patch(Pod, kept.key, {"metadata": {"finalizers": None}})
    assert (kept.status.phase, kept.condition("DisruptionTarget").reason) == ("Failed", "Evicted")
