"""Releases the jobs that Slurm has held for want of storage.

If no node has what a job's `Extra` asks for, the job just waits. If only nodes of other partitions have it, Slurm
holds the job for good, with the reason BadConstraints.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from moorage.bridges.slurm_storage import node_extra
from moorage.bridges.slurm_storage.job_updates import JobUpdater
from moorage.kube.runtime import Context
from moorage.slurm import Job, Snapshot, demand

_BETWEEN_RELEASES = timedelta(seconds=30)
"""Slurm holds a job again that something else is wrong with."""


class _NotBefore(dict[str, datetime]):
    """By job."""


async def release(snapshot: Snapshot, updater: JobUpdater, ctx: Context) -> None:
    not_before = ctx.state(_NotBefore, of=updater.controller)
    for job in [job for job, moment in not_before.items() if moment <= ctx.now]:
        del not_before[job]
    if due := releasable(snapshot, ctx.now) - not_before.keys():
        # Since the poll, someone may have put a hold of their own on one.
        await updater.change(
            [job.address for job in _held(await updater.slurm.jobs()) if job.address in due], "release"
        )
        not_before |= dict.fromkeys(due, ctx.now + _BETWEEN_RELEASES)
    if not_before:
        ctx.wake_at(min(not_before.values()))


def releasable(snapshot: Snapshot, now: datetime) -> set[str]:
    """Those for which some node of their own now has the storage."""
    held = _held(snapshot.pending_with_extra)
    met = {
        placing
        for placing, job in {demand.placing(job): job for job in held}.items()
        if any(
            demand.suits(job, node, now) and node_extra.meets(node.extra, job.extra) for node in snapshot.nodes.values()
        )
    }
    return {job.address for job in held if demand.placing(job) in met}


def _held(jobs: Iterable[Job]) -> list[Job]:
    return [job for job in jobs if job.state_reason == "BadConstraints" and node_extra.is_constraint(job.extra)]
