"""Gives gated pods their claims, oldest first, and tells the others why they wait. It also makes the holds of gangs."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from moorage.capacity.api import Hold, HoldSpec, names
from moorage.capacity.api.reasons import Reason
from moorage.capacity.api.window import moment, seconds
from moorage.capacity.control import gang_members, gang_spares, ledger, ledger_cache, levels
from moorage.capacity.control.gang_members import Gang
from moorage.capacity.control.ledger_cache import LedgerCache, by_access
from moorage.capacity.plan import claim_allocator, gangs, pods, saving
from moorage.capacity.plan.claim_allocator import ClaimAllocator, Claimants
from moorage.capacity.plan.domains import Request
from moorage.kube.errors import Refused, Waiting
from moorage.kube.model import Key, rfc3339
from moorage.kube.model.builtin import ConfigMap, Namespace, Pod
from moorage.kube.runtime import Context, Grant, isolation, singleton, together

_RETRY_SECONDS = 30


@dataclass
class _Group:
    """Pods that get their claims together: those of a gang, or any other pod alone."""

    pods: list[Pod]
    wait: Waiting | None = None
    own_holds: dict[str, HoldSpec] = field(default_factory=dict)
    """By name, those that a gang needs if it claims no other."""


async def reconcile(ctx: Context) -> None:
    network = await levels.load(ctx)
    cache, groups = LedgerCache(ctx), [*map(_Group, gang_members.waiting_groups(ctx).values())]
    allocator = ClaimAllocator(cache.node_info, ctx.now, network)
    for group in groups:
        try:
            allocator.allocate(_holds_for(group, ctx))
        except Exception as error:
            group.wait = isolation.failure_of(group.pods[0], error)
    # A claim to a spare may fail to be written, so the gang keeps its own holds until the next pass.
    awaited = {name for group in groups for name in group.own_holds}
    groups += [_Group([pod]) for group in groups if (pod := _take_spare(group, allocator, ctx))]

    changed = [hold for name in allocator.changed if (hold := ledger.find(ctx, name))]
    unchanged = (hold for hold in ctx.find(Hold, by_access, "gangs") if hold.name not in allocator.changed)
    finished = [hold for hold in unchanged if _is_finished(hold, hold.name in awaited, cache)]
    written = {hold.name for hold in changed + finished}
    writes = [ledger.write_status(ctx, hold, allocator.changed[hold.name].status) for hold in changed]
    releases = (_release(hold, ctx) for hold in finished)
    corrections = (ledger.write_gate_condition(ctx, pod, None) for pod in ctx.find(Pod, _let_in_unsaid, True))
    await together([*writes, *releases, *corrections, *(_report(group, written, ctx) for group in groups)])


def _take_spare(group: _Group, allocator: ClaimAllocator, ctx: Context) -> Pod | None:
    """Returns the pod that has got one, and is no longer in the group. The rest then ask for less."""
    holds = ((ledger.find(ctx, name), spec) for name, spec in group.own_holds.items())
    is_short = any(hold and hold.spec == spec and hold.status.shortage for hold, spec in holds)
    if not (group.wait and is_short and (found := gang_spares.claimant(group.pods, ctx))):
        return None
    try:
        allocator.allocate([found])
    except Waiting:
        return None
    group.own_holds = {}
    return group.pods.pop(0)


def _holds_for(group: _Group, ctx: Context) -> list[Claimants]:
    """Its pods, with the holds that they may claim."""
    first = group.pods[0]
    if others := [gate.name for each in group.pods for gate in each.spec.scheduling_gates if gate.name != names.GATE]:
        raise Waiting(Reason.OTHER_GATE, f"it claims capacity only once the gate {others[0]} is lifted")
    refusal = next(filter(None, map(pods.ungate_error, group.pods)), "")
    if refusal and not ctx.has_lasted(first.metadata.uid, _RETRY_SECONDS):
        raise Waiting(Reason.NOT_LET_IN, refusal)
    gang = gang_members.assembled(group.pods, ctx) if gangs.job_of(first) else None
    if (namespace := ctx.get(Namespace, first.namespace)) is None:
        raise Waiting(Reason.NO_NAMESPACE, f"the operator has not seen namespace {first.namespace} yet")
    parts = gang.parts if gang else {"": group.pods}
    requests = {name: gang_members.topology_request(part, ctx) if gang else None for name, part in parts.items()}
    if (buyer := namespace.metadata.labels.get(names.TENANT)) is not None:
        return [
            Claimants(part, _sold_to(buyer, part[0].metadata.labels.get(names.SALE), ctx), requests[name])
            for name, part in parts.items()
        ]
    claiming = {
        name: part
        for name, part in parts.items()
        if not {names.RESERVATION, names.FLAVOR}.isdisjoint(part[0].metadata.labels)
    }
    found = {name: _reserved_for(part[0], namespace, ctx) for name, part in claiming.items()}
    if len(claiming) < len(parts):
        if gang is None:
            raise Waiting(
                Reason.NOTHING_CLAIMED, f"it needs the label {names.RESERVATION}, {names.FLAVOR} or {names.GANG}"
            )
        found |= _own_holds(group, gang, {name: requests[name] for name in parts if name not in claiming}, ctx)
    # The slots of a gang's own holds are where it wants them.
    return [Claimants(part, found[name], requests[name] if name in claiming else None) for name, part in parts.items()]


def _own_holds(group: _Group, gang: Gang, parts: dict[str, Request | None], ctx: Context) -> dict[str, list[Hold]]:
    holds = {name: ledger.find(ctx, name) for name in parts}
    if any(slot.claims for hold in holds.values() if hold for slot in hold.status.slots):
        raise Waiting(Reason.NO_ROOM, "the gang's earlier pods are still being given their capacity")
    group.own_holds = {
        name: gangs.hold_spec(gang.id, gang.owner, gang.parts[name], len(parts), ctx.now, request)
        for name, request in parts.items()
    }
    found, shortages = {}, []
    for name, wanted in group.own_holds.items():
        hold = holds[name]
        progress = ledger.progress(hold) if hold and hold.spec == wanted and not hold.deleting else None
        if hold and progress and progress.phase is ledger.Phase.HELD:
            found[name] = [hold]
        else:
            shortage = f": {progress.message}" if progress and progress.message else ""
            shortages.append(f"{wanted.count} pods of {wanted.size} at once{shortage}")
    if shortages:
        raise Waiting(Reason.NO_ROOM, f"the gang needs capacity for {', and for '.join(shortages[:3])}")
    return found


def _sold_to(buyer: str, sale: str | None, ctx: Context) -> list[Hold]:
    if holds := [hold for hold in ctx.find(Hold, by_access, ("sale", buyer)) if sale in (None, hold.name)]:
        return holds
    raise Waiting(Reason.NOT_BOUGHT, f"{buyer} has no contract in force{f' for {sale}' if sale else ''}")


def _reserved_for(pod: Pod, namespace: Namespace, ctx: Context) -> list[Hold]:
    labels, project = pod.metadata.labels, namespace.metadata.labels.get(names.PROJECT, "")
    if (name := labels.get(names.RESERVATION)) is not None:
        holds = ctx.find(Hold, by_access, ("name", name))
        absent = f"reservation {name} does not exist, or holds nothing here: see `moorage reserve list`"
    else:
        holds = ctx.find(Hold, by_access, ("flavor", project, labels[names.FLAVOR]))
        absent = f"project {project or '(none)'} has no reservation of flavor {labels[names.FLAVOR]}"
    if not holds:
        raise Waiting(Reason.NO_RESERVATION, absent)
    if not (allowed := [hold for hold in holds if hold.spec.access.admits(namespace)]):
        raise Waiting(Reason.NOT_ALLOWED, holds[0].spec.access.refusal(pod.namespace))
    for hold in allowed:
        ctx.wake_at(moment(claim_allocator.opens_at(hold, seconds(ctx.now))))
    return allowed


def _is_finished(hold: Hold, awaited: bool, cache: LedgerCache) -> bool:
    try:
        return gangs.is_finished(hold, [cache.slot_info(hold, slot) for slot in hold.status.slots], awaited)
    except Exception as error:  # it keeps its capacity, and the hold controller says why
        isolation.failure_of(hold, error)
        return False


async def _release(hold: Hold, ctx: Context) -> None:
    """A namespace whose gang has saved cannot begin afresh with another."""
    state, namespace = hold.status.saving, ctx.get(Namespace, Key("", hold.spec.access.namespaces[0]))
    if state and namespace and not namespace.deleting and (until := saving.pause_after(state, ctx.now)) > ctx.now:
        await ctx.patch(
            namespace, {"metadata": {"annotations": {names.SAVING_PAUSED: rfc3339.stamp(until)}}}, unchanged=False
        )
    await ctx.delete(hold)


async def _report(group: _Group, written: set[str], ctx: Context) -> None:
    """Asks for the group's own holds, unless this pass has written to them, and tells its pods why they wait."""
    try:
        await together(ledger.hold(ctx, name, spec) for name, spec in group.own_holds.items() if name not in written)
    except Waiting:
        pass  # a predecessor is being deleted, which brings another pass
    except Refused as error:
        group.wait = isolation.failure_of(group.pods[0], error)
        ctx.wake_in(_RETRY_SECONDS)
    await together(ledger.write_gate_condition(ctx, pod, group.wait) for pod in group.pods)


def _let_in_unsaid(pod: Pod) -> Iterable[bool]:
    """The ledger has lifted its gate, and its condition still says that it waits."""
    condition = pod.condition(names.GATE)
    waits = condition and condition.status == "False" and not (pod.deleting or pod.finished)
    return (True,) if waits and not pods.is_gated(pod) and pods.tolerated(pod, names.HAND_OVER) else ()


RECONCILER = singleton(
    "claim-binder",
    reconcile,
    reads=[*ledger_cache.KINDS, *gang_members.KINDS, ConfigMap],
    also=[
        ledger.WRITE_HOLD_STATUS,
        Grant(Hold, ["create", "patch", "delete"]),
        ledger.WRITE_POD_STATUS,
        Grant(Namespace, ["patch"]),
    ],
)
