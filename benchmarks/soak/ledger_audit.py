"""Checks again and again that no node's cores are promised to more than they can serve."""

import asyncio
import sys
from collections import defaultdict
from contextlib import suppress

from benchmarks.figures import Figure
from moorage.capacity.api import Hold, State
from moorage.capacity.plan import evictable, pods, pools
from moorage.errors import MoorageError
from moorage.kube.client import wire
from moorage.kube.model import units
from moorage.kube.model.builtin import Node, Pod


class LedgerAudit:
    def __init__(self, client):
        self._client, self._audits, self._violations = client, 0, set()

    @property
    def figure(self):
        basis = f"{self._audits} snapshots"
        return Figure("The ledger", "times that a core was promised twice", len(self._violations), limit=0, basis=basis)

    async def audit(self):
        while True:
            await asyncio.sleep(1)
            with suppress(MoorageError):  # the API server is dead
                for violation in set(_violations(*await self._snapshot())) - self._violations:
                    print(violation, file=sys.stderr)
                    self._violations.add(violation)
                self._audits += 1

    async def _snapshot(self):
        """All three lists are of one moment."""
        query, found = {}, []
        for kind in (Node, Pod, Hold):
            (page,) = [page async for page in self._client.pages(kind.api, query=query)]
            found.append([wire.decode(kind, item) for item in page.items or ()])
            query = {"resourceVersion": page.metadata.resource_version, "resourceVersionMatch": "Exact"}
        return found


def _violations(nodes, all_pods, holds):
    """What is held, and what runs outside of that, must fit together. And no kubelet has had to turn a pod away.

    Backfill runs within what is held.
    """
    slots = {slot.id: slot for hold in holds for slot in hold.status.slots if slot.state is State.HELD}
    promised = defaultdict(dict)
    for slot in slots.values():
        promised[slot.node][f"slot {slot.id}"] = slot.size["cpu"]
    for pod in all_pods:
        is_within = pods.slot_of(pod) in (*slots, pools.shared_id(pod.spec.node_name)) or evictable.terms_of(pod)
        if not (pod.finished or is_within):
            promised[pod.spec.node_name][str(pod.key)] = pods.demand(pod)["cpu"]
        if "didn't have enough resource" in pod.status.message:
            yield f"{pod.key}: {pod.status.message}"
    for node in nodes:
        if node.ready and sum(promised[node.name].values()) > 1000 * units.quantity(node.status.allocatable["cpu"]):
            yield f"{node.name} has promised more cpu than it has, in thousandths: {promised[node.name]}"
