"""Changes to the jobs in Slurm's queue that follow from other jobs' results. Slurm's REST API cannot address a task."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from moorage.bridges import keeping
from moorage.bridges.slurm_storage import dependencies
from moorage.bridges.slurm_storage.dependencies import Result, Run
from moorage.kube.cache.view import View
from moorage.kube.runtime import Context
from moorage.slurm import Job, Slurm, cluster, script_command
from moorage.slurm.api import Controller
from moorage.storage import failed_copies, kept
from moorage.storage.api import Workflow
from moorage.storage.api.names import CLUSTER
from moorage.storage.api.workflow import Ending

HELD = "HeldForUnsavedResults"
"""A word in the AdminComment of a job that we hold, and so may release."""
_JOBS_AT_ONCE = 200
_SAVED_LATER = "moorage.hpc/saved-later"
"""On a Controller: the jobs whose results a retry has put in place, while Slurm still has them as failed."""


@dataclass(frozen=True)
class JobUpdater:
    controller: Controller
    slurm: Slurm
    cache: View | Context
    execute: cluster.Execute

    async def update(self, polled: Sequence[Job] | None = None) -> None:
        """`polled` may be old, and only shows whether there is work. A user's edit must not be overwritten."""
        if polled is None or any(self._updates(polled)):
            for jobs, changes in list(self._updates(await self.slurm.jobs())):
                await self.change(jobs, *changes)

    async def change(self, jobs: Sequence[str], *changes: str) -> None:
        for start in range(0, len(jobs), _JOBS_AT_ONCE):
            await self.run("dw-update.sh", ",".join(jobs[start : start + _JOBS_AT_ONCE]), *changes)

    async def run(self, script: str, *arguments: str) -> None:
        await cluster.run(self.cache, self.execute, self.controller, [*script_command(script), *arguments])

    def _updates(self, queue: Sequence[Job]) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
        namespace = self.controller.namespace
        all_kept = self.cache.find(Workflow, keeping.kept_in, namespace)
        ours = [each for each in all_kept if each.metadata.labels.get(CLUSTER) == self.controller.metadata.uid]
        saved = saved_later(self.controller)
        runs = [Run.of(job)._replace(result=Result.IN_PLACE) for job in queue if job.job_id in saved]
        for update, jobs in dependencies.updates(queue, [*runs, *filter(None, map(run_of, ours))]).items():
            yield jobs, [f"Dependency={update.dependency}", *(("hold", "release") if update.revives else ())]
        owners = {each.spec.user_id for each in all_kept}
        at_limit = {uid for uid in owners if keeping.excess(self.cache, namespace, uid)}
        for changes, jobs in holds(queue, at_limit).items():
            yield jobs, changes


class SharedUpdate:
    """When many tasks end at once, one reading of the queue serves all that asked before it began."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._begun = self._succeeded = 0

    async def run(self, update: Callable[[], Awaitable[None]]) -> None:
        too_early = self._begun
        async with self._lock:
            if self._succeeded <= too_early:
                self._begun += 1
                await update()
                self._succeeded = self._begun


def is_held(job: Job) -> bool:
    return HELD in job.admin_comment.split()


def holds(jobs: Iterable[Job], at_limit: Collection[int]) -> dict[tuple[str, ...], list[str]]:
    """Holds the queued jobs of users with too many unsaved results. They passed `sbatch` before the limit was met.

    Returns the arguments of dw-update.sh, and the jobs that they are for. A job that another holds is left alone.
    """
    found = defaultdict(list)
    for job in jobs:
        if "PENDING" not in job.job_state or not job.burst_buffer.startswith(dependencies.MARKER):
            continue
        must_wait = job.user_id in at_limit and "copy_out" in job.burst_buffer.split()
        if must_wait and job.priority.number and not is_held(job):
            changes = f"AdminComment={job.admin_comment} {HELD}".replace("= ", "=", 1), "hold"
        elif is_held(job) and not must_wait:
            changes = "release", f"AdminComment={job.admin_comment.replace(HELD, '').strip()}"
        else:
            continue
        found[tuple(changes)].append(job.address)
    return found


def saved_later(controller: Controller) -> set[int]:
    return {int(each) for each in controller.metadata.annotations.get(_SAVED_LATER, "").split() if each.isdecimal()}


async def note_saved_later(controller: Controller, jobs: set[int], ctx: Context) -> None:
    if jobs != saved_later(controller):
        listed = " ".join(map(str, sorted(jobs)))
        await ctx.patch(controller, {"metadata": {"annotations": {_SAVED_LATER: listed or None}}})


def run_of(workflow: Workflow) -> Run | None:
    """What a kept Workflow means for its job's dependants. Nothing, if the job did not succeed or has run again."""
    ours, decision = workflow.spec.moorage, failed_copies.decide(workflow)
    if ours.ended not in (Ending.SUCCEEDED, None) or not isinstance(workflow.spec.job_id, int):
        return None
    result = Result.NEVER if decision.frees else Result.KEPT
    if decision is failed_copies.Decision.SAVED and kept.is_in_place(workflow):
        result = Result.IN_PLACE
    if ours.ended is None and result is Result.IN_PLACE:
        return None
    array, task = (ours.array.job, ours.array.task) if ours.array else (0, None)
    return Run(workflow.spec.job_id, array, task, result)
