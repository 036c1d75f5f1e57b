"""What each of Slurm's hooks means for a job's Workflow. A step may be cut short anywhere, and is then called again."""

from dataclasses import dataclass
from datetime import UTC, datetime

from moorage import hostlist
from moorage.bridges.slurm_storage import jobs, offers, submission
from moorage.bridges.slurm_storage.jobs import Call, Failure
from moorage.bridges.slurm_storage.workflows import Lost, Workflows
from moorage.kube.builtin import Pod
from moorage.kube.client import Client
from moorage.kube.errors import Waiting
from moorage.kube.view import View
from moorage.slurm import names
from moorage.slurm.api import Controller, RestApi
from moorage.slurm.api.site import JobStorage
from moorage.slurm.build.pods import SLURM_UID
from moorage.slurm.control.cluster import by_controller
from moorage.slurm.plan.worker import slurm_name
from moorage.storage import directives
from moorage.storage.api import Computes, NnfAccess, State, Workflow
from moorage.storage.api.common import micro_time
from moorage.storage.names import WORKFLOW


@dataclass(frozen=True)
class Steps:
    """Each returns the text for its hook, or raises `Failure`."""

    controller: Controller
    call: Call
    workflows: Workflows
    client: Client
    view: View

    async def check(self) -> str:
        """Returns what the job must ask of its nodes. Without a RestApi they say nothing, so nothing is asked."""
        submission.check_identity(self.call, self.controller.namespace, self.view)
        wanted = submission.check_lines(self.call, self.view)
        return offers.constraint(wanted) if self.view.find(RestApi, by_controller, self.controller.key) else ""

    async def setup(self) -> str:
        """Returns the job's variables."""
        submission.check_identity(self.call, self.controller.namespace, self.view)
        workflow = await self.workflows.in_use(self.controller, self.call.job)
        if workflow and workflow.metadata.annotations.get(jobs.ATTEMPT) != self.call.attempt:
            await self._release(workflow, hurry=False)
            raise Waiting("Released", "an earlier run's storage has been released")  # the job may be over by now
        workflow = await self._reach(
            workflow or await self.workflows.create(self.controller, self.call), State.PROPOSAL
        )
        return "".join(f"{name}={value}\n" for name, value in directives.environment(workflow).items())

    async def data_in(self) -> str:
        workflow = await self._workflow()
        if not jobs.needs_nodes(workflow):
            await self._reach(workflow, State.DATA_IN)
        return ""

    async def pre_run(self) -> str:
        workflow, hosts = await self._workflow(), self._hosts()
        computes = await self.client.get(Computes, workflow.key)
        if computes is None:
            raise Lost
        if computes.names != hosts:
            patch = {"metadata": {"uid": computes.metadata.uid}, "data": [{"name": host} for host in hosts]}
            await self.client.patch(Computes, computes.key, patch)
        await self._reach(workflow, State.PRE_RUN)
        return ""

    async def post_run(self) -> str:
        return await self._after_run(State.POST_RUN)

    async def data_out(self) -> str:
        return await self._after_run(State.DATA_OUT)

    async def teardown(self) -> str:
        workflow = await self.workflows.in_use(self.controller, self.call.job)
        if workflow and (trouble := await self._release(workflow, hurry=self.call.hurry)):
            raise Failure(trouble)
        return ""

    async def status(self) -> str:
        for workflow in await self.workflows.of(self.controller, self.call.job):
            if self.call.uid in (0, SLURM_UID, workflow.spec.user_id):
                return jobs.summary(workflow)
        return f"job {self.call.job} has no Workflow of yours"

    async def _workflow(self) -> Workflow:
        if workflow := await self.workflows.in_use(self.controller, self.call.job):
            return workflow
        raise Lost

    async def _reach(self, workflow: Workflow, state: State) -> Workflow:
        workflow = await self.workflows.walk(workflow, state)
        if not jobs.has_passed(workflow, state):
            raise Failure(workflow.status.message)
        return workflow

    async def _after_run(self, state: State) -> str:
        try:
            # A kept one too, since the reply that said so may have been lost.
            workflow = next(iter(await self.workflows.of(self.controller, self.call.job)), None)
            if workflow is None:
                raise Lost
            workflow = await self.workflows.walk(workflow, state)
        except Lost:
            if jobs.copies_out(self.call.directives):
                raise
            return ""
        if jobs.has_passed(workflow, state):
            return ""
        if not jobs.has_unsaved_results(workflow):
            raise Failure(workflow.status.message)
        if self.call.interrupted and jobs.had_no_results(workflow):
            await self.workflows.tear_down(workflow, hurry=True)
            return ""
        raise Failure(f"{workflow.status.message}. {await self._keep(workflow)}")

    async def _release(self, workflow: Workflow, *, hurry: bool) -> str:
        """Slurm also asks for this when a stage-out has timed out, and only a hurry may cost the results."""
        if hurry or workflow.deleting or not jobs.has_unsaved_results(workflow):
            return await self.workflows.tear_down(workflow, hurry=hurry)
        return f"the results have not all been copied out. {await self._keep(workflow)}"

    async def _keep(self, workflow: Workflow) -> str:
        """Returns where the owner can find the data, and until when."""
        expiry = workflow.spec.moorage.expires_at
        if expiry is None:
            expiry = micro_time(datetime.now(UTC) + (self.controller.spec.storage or JobStorage()).grace)
            await self.workflows.change(workflow, {"moorage": {"expiresAt": expiry}})
        mounts = await self.client.list(
            NnfAccess, workflow.namespace, labels={f"{WORKFLOW}.uid": workflow.metadata.uid}
        )
        paths = " and ".join(each.spec.mount_path for each in mounts) or "its storage"
        where, until = f"{paths} on {self.call.nodes or 'its nodes'}", datetime.fromisoformat(expiry)
        return f"Workflow {workflow.key} keeps the job's data until {until:%Y-%m-%d %H:%M} UTC, in {where}"

    def _hosts(self) -> list[str]:
        """Workers on one Kubernetes node share its allocation."""
        pods = self.view.find(Pod, names.by_cluster, self.controller.key)
        hosts = {slurm_name(pod): pod.spec.node_name for pod in pods if pod.spec.node_name and not pod.finished}
        nodes = list(hostlist.expand(self.call.nodes))
        if strangers := [node for node in nodes if node not in hosts]:
            raise Failure(f"node {strangers[0]} is not a worker pod of this cluster, so it cannot be given storage")
        return sorted({hosts[node] for node in nodes})
