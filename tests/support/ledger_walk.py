"""A seeded random walk through the life of reservations. Steps come in bursts, so that they overlap."""

import itertools
import random
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from moorage.capacity.api import Hold, State, names
from moorage.kube.errors import NotFound
from moorage.kube.model.builtin import Node, Pod
from moorage.reservations.api import Reservation
from tests.support.yard import DEVICE, devices, soon

STEPS = {"reserve": 5, "claim": 6, "end_a_pod": 5, "rival": 2, "release": 2, "expire": 1, "resize": 1, "fail_a_node": 2}


class Walk:
    """`set_alive(node, alive)` loses a node or brings it back. Only those in `fragile` are lost."""

    def __init__(self, yard, seed, set_alive, fragile):
        self.taken = dict.fromkeys(STEPS, 0)
        self._yard, self._set_alive, self._fragile = yard, set_alive, fragile
        self._random, self._numbers = random.Random(seed), itertools.count()
        self._reservations, self._pods, self._lost = [], [], None

    async def run(self, bursts):
        try:
            for _ in range(bursts):
                for step in self._random.choices(list(STEPS), list(STEPS.values()), k=self._random.randint(1, 4)):
                    with suppress(IndexError, NotFound):  # nothing to choose from, or it has gone by itself
                        await getattr(self, step)()
                        self.taken[step] += 1
                await self._yard.settles()
                await soon(self._nobody_waits_in_vain)
        finally:
            if self._lost:
                await self._set_alive(self._lost, True)

    async def reserve(self):
        self._reservations.append(name := f"r{next(self._numbers)}")
        await self._yard.reserve(name, self._random.randint(1, 3), times=self._random.choice([1, 1, 2]))

    async def claim(self):
        reservation = self._random.choice(self._reservations)
        self._pods.append(name := f"claimant-{next(self._numbers)}")
        await self._yard.start(name, self._random.choice([1, 1, 2]), claims=reservation)

    async def rival(self):
        self._pods.append(name := f"rival-{next(self._numbers)}")
        await self._yard.start(name, self._random.randint(1, 2))

    async def end_a_pod(self):
        await self._yard.delete(self._pop(self._pods), grace=self._random.choice([1, 5]))

    async def release(self):
        await self._yard.release(self._pop(self._reservations))

    async def expire(self):
        name, end = self._pop(self._reservations), datetime.now(UTC) + timedelta(seconds=1)
        await self._yard.change(name, moorage={"endTime": f"{end:%FT%TZ}"})
        await self._yard.shows(name, "Expired")

    async def resize(self):
        await self._yard.change(self._random.choice(self._reservations), requests={DEVICE: self._random.randint(1, 3)})

    async def fail_a_node(self):
        node = self._lost or self._random.choice(self._fragile)
        await self._set_alive(node, self._lost is not None)
        self._lost = None if self._lost else node

    def _pop(self, listed):
        name = self._random.choice(listed)
        listed.remove(name)
        return name

    async def _nobody_waits_in_vain(self):
        client = self._yard.client
        pods = [pod for pod in await client.list(Pod) if not pod.finished]
        slots = (slot for hold in await client.list(Hold) for slot in hold.status.slots)
        owed = {slot.node for slot in slots if slot.state is State.SHORT}  # what is free there is still that slot's
        alive = {node.name: node for node in await client.list(Node) if node.ready}
        present = [pod for pod in pods if pod.spec.node_name in alive]  # on a lost node, a deleted placeholder stays
        free = [
            int(node.status.allocatable.get(DEVICE, 0))
            - sum(devices(pod) for pod in pods if node.name == (pod.spec.node_name or pod.status.nominated_node_name))
            for node in alive.values()
            if node.name not in owed
        ]
        for each in await client.list(Reservation):
            if each.status.condition("Ready").reason == "NoRoom" and not (
                each.status.moorage.hosts or each.status.moorage.claimants
            ):
                fitting = sum(max(0, room) // int(each.spec.requests[DEVICE]) for room in free)
                assert fitting < each.spec.moorage.count, f"{each.name} fits in {free}: {each.status.error}"
            for pod in pods if each.status.phase == "active" else ():
                if pod.spec.scheduling_gates and pod.metadata.labels[names.RESERVATION] == each.name:
                    assert devices(pod) > max(_unclaimed(each, present).values(), default=0), pod.trouble
        assert not [
            pod.name for pod in await client.list(Pod, self._yard.namespace) if "rejected" in pod.status.message
        ]
        return True


def _unclaimed(reservation, pods):
    by_slot = Counter()
    for pod in pods:
        if pod.controller and pod.controller.name == reservation.hold_name:
            by_slot[pod.metadata.annotations[names.SLOT]] += devices(pod)
    return by_slot
