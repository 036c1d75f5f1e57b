"""Checks again and again that no node's cores are promised to more than they can serve."""

import asyncio
import sys
from collections import Counter, defaultdict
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
        self._client, self._audits, self._unseen, self._violations = client, 0, 0, set()

    @property
    def figure(self):
        basis = f"{self._audits} snapshots; in {self._unseen}, the operator had yet to see a claimant's end"
        return Figure("The ledger", "times that a core was promised twice", len(self._violations), limit=0, basis=basis)

    async def audit(self):
        while True:
            await asyncio.sleep(1)
            with suppress(MoorageError):  # the API server is dead
                nodes, all_pods, holds = await self._snapshot()
                overbooked = dict(_overbooked(nodes, all_pods, holds))
                found = {each for each, is_unseen in overbooked.items() if not is_unseen} | _turned_away(all_pods)
                for violation in found - self._violations:
                    print(violation, file=sys.stderr)
                self._violations |= found
                self._unseen += any(overbooked.values())
                self._audits += 1

    async def _snapshot(self):
        """All three lists are of one moment."""
        query, found = {}, []
        for kind in (Node, Pod, Hold):
            (page,) = [page async for page in self._client.pages(kind.api, query=query)]
            found.append([wire.decode(kind, item) for item in page.items or ()])
            query = {"resourceVersion": page.metadata.resource_version, "resourceVersionMatch": "Exact"}
        return found


def _overbooked(nodes, all_pods, holds):
    """What is held, and what runs outside of that, must fit together. Backfill runs within what is held.

    A claimant that ends unseen by the operator leaves its share open to any pod. Once seen, the loss must be reported.
    """
    slots = {slot.id: slot for hold in holds for slot in hold.status.slots if slot.state is State.HELD}
    running = {pod.metadata.uid: pod for pod in all_pods if not pod.finished}
    promised, unseen = defaultdict(dict), Counter()
    for slot in slots.values():
        promised[slot.node][f"slot {slot.id}"] = slot.size["cpu"]
        unseen[slot.node] += sum(claim.share["cpu"] for claim in slot.claims if claim.uid not in running)
    for pod in running.values():
        if not (pods.slot_of(pod) in (*slots, pools.shared_id(pod.spec.node_name)) or evictable.terms_of(pod)):
            promised[pod.spec.node_name][str(pod.key)] = pods.demand(pod)["cpu"]
    for node in (each for each in nodes if each.ready):
        excess = sum(promised[node.name].values()) - 1000 * units.quantity(node.status.allocatable["cpu"])
        if excess > 0:
            message = f"{node.name} has promised more cpu than it has, in thousandths: {promised[node.name]}"
            yield message, excess <= unseen[node.name]


def _turned_away(all_pods):
    return {f"{pod.key}: {pod.status.message}" for pod in all_pods if "didn't have enough" in pod.status.message}
