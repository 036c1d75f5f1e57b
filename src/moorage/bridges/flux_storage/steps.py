"""The writes that move a MiniCluster's Workflow on."""

from datetime import timedelta

from moorage.bridges.flux_storage import plan
from moorage.flux.api import MiniCluster
from moorage.flux.plan.crew import Crew
from moorage.flux.plan.state import Phase
from moorage.flux.plan.state import State as Shown
from moorage.kube.context import Context
from moorage.storage.api import Computes, NnfAccess, State, Workflow
from moorage.storage.api.common import micro_time
from moorage.storage.control import family


async def wind_up(
    launched: MiniCluster, crew: Crew | None, workflow: Workflow | None, outcome: Shown, ctx: Context
) -> Shown:
    ending = plan.ending(launched.spec, workflow, outcome)
    if isinstance(ending, Shown):
        return ending
    assert workflow
    if ending is plan.Next.KEEP:
        return await _keep(launched, workflow, outcome, ctx)
    # A program with no mount to wait for can end before its pods' nodes have been noted.
    await list_computes(workflow, {pod.spec.node_name for pod in crew.pods} - {""} if crew else set(), ctx)
    await advance(workflow, ctx)
    return plan.staging(Phase.RUNNING, workflow, "out")


async def _keep(launched: MiniCluster, workflow: Workflow, outcome: Shown, ctx: Context) -> Shown:
    until = workflow.spec.moorage.expires_at
    if until is None:
        until = micro_time(ctx.now + timedelta(seconds=launched.spec.moorage.keep_scratch_seconds))
        await ctx.patch(workflow, {"spec": {"moorage": {"expiresAt": until}}})
    paths = [each.spec.mount_path for each in family.children(ctx, NnfAccess, workflow) if each.spec.target == "all"]
    return plan.kept(workflow, outcome, until, paths)


async def list_computes(workflow: Workflow, nodes: set[str], ctx: Context) -> None:
    computes = ctx.at(Computes, workflow.key)
    if computes and nodes and not computes.names:
        await ctx.patch(computes, {"data": [{"name": node} for node in sorted(nodes)]})


async def advance(workflow: Workflow, ctx: Context) -> None:
    reached = workflow.spec.desired_state
    if workflow.is_at(reached):
        record = {"metadata": {"annotations": {plan.STAGED_OUT: "true"}}} if reached is State.DATA_OUT else {}
        await ctx.patch(workflow, {**record, "spec": {"desiredState": list(State)[reached.rank + 1]}})
