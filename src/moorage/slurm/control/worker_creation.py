"""Makes the pods that a NodeSet lacks."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum

from moorage.capacity import predicates
from moorage.capacity.api.names import RESERVATION
from moorage.kube.errors import Refused, Waiting
from moorage.kube.model import READY, CommonReason, Condition, Key, Manifest, PassedOn, Reference
from moorage.kube.model.builtin import Node, Pod
from moorage.kube.runtime import Context, together
from moorage.slurm.api import NodeSet
from moorage.slurm.build import worker as build
from moorage.slurm.control import claims, spares
from moorage.slurm.control.workers import has_pod
from moorage.slurm.plan import backfill

_CREATE_PER_PASS, _CREATE_AT_ONCE = 1000, 32
"""A pass looks at every worker, and so had better make many. But a drain waits for its end."""


class Creation:
    """For one pass. `steer` is given each new pod, after its slot."""

    def __init__(self, node_set: NodeSet, steer: Callable[[str, Manifest], Manifest], ctx: Context) -> None:
        self.failure: Condition | None = None
        """The first thing that kept a pod from being made."""
        self._node_set, self._steer, self._ctx = node_set, steer, ctx

    async def create(
        self, slots: Sequence[str], template: Manifest, revision: str, time_limits: Mapping[str, float]
    ) -> None:
        """The first goes alone, so that a pod that is always refused is refused once and not dozens of times.

        `time_limits` are those of the jobs that backfill workers are started for.
        """
        left = deque(slots[:_CREATE_PER_PASS])

        async def create_in_turn() -> None:
            try:
                while left:
                    await self._create(left.popleft(), template, revision, time_limits)
            finally:
                left.clear()

        try:
            if left:
                await self._create(left.popleft(), template, revision, time_limits)
            await together(create_in_turn() for _ in range(min(len(left), _CREATE_AT_ONCE)))
        except Refused as error:
            self._fail(CommonReason.REFUSED, f"Kubernetes refused a worker: {error}")

    async def _create(self, slot: str, template: Manifest, revision: str, time_limits: Mapping[str, float]) -> None:
        node_set, ctx = self._node_set, self._ctx
        pin = slot if node_set.spec.per_node else node_set.status.ordinal_to_node.get(slot)
        host = ctx.get(Node, Key("", pin)) if pin and (node_set.spec.per_node or node_set.spec.pin_to_node) else None
        if host and not predicates.selects(template["spec"], host):
            host = None
        pod = build.pod(node_set, template, revision, slot, host)
        if node_set.spec.moorage.backfill:
            pod = backfill.with_request(pod, time_limits)
        if spare := ctx.state(spares.Chosen, of=node_set).get(slot):
            pod["metadata"]["labels"][RESERVATION] = spare
        if ctx.get(Pod, pod["metadata"]["name"]):
            self._fail(CommonReason.NAME_TAKEN, f"pod {pod['metadata']['name']} exists, and is not this NodeSet's")
            return
        if has_pod(node_set, name := pod["spec"]["hostname"], ctx):
            self._fail(CommonReason.NAME_TAKEN, f"another pod of the cluster is already the Slurm node {name}")
            return
        try:
            await claims.provide(node_set, slot, ctx)
        except Waiting as wait:
            self._fail(wait.reason, str(wait), *wait.waiting_for)
        else:
            await ctx.create(Pod, self._steer(slot, pod))

    def _fail(self, reason: StrEnum | PassedOn, message: str, *waiting_for: Reference) -> None:
        self.failure = self.failure or Condition.of(READY, False, reason, message, waiting_for)
        self._ctx.wake_in(5)
