"""Teardown, which is also what deleting a Workflow does. It must be able to finish from any state."""

from collections.abc import Sequence

from moorage.kube.model import Reference, Resource
from moorage.kube.model.builtin import Service
from moorage.storage import api
from moorage.storage.api import NnfAccess, NnfStorage, PersistentStorageInstance, State, names
from moorage.storage.api.errors import StorageError, worst
from moorage.storage.api.reasons import Reason
from moorage.storage.api.workflow import Ending, Progress
from moorage.storage.control import children, instances, nodes
from moorage.storage.control.driver import containers
from moorage.storage.control.driver.job import Job
from moorage.storage.plan import directives, progress
from moorage.storage.plan.directives import Directive


async def release(job: Job) -> bool:
    """Containers, ports, copies, mounts, storage. A stage that one node holds up does not hold up the next for long."""
    ctx, workloads = job.ctx, [*containers.workloads(job), *job.children(Service)]
    if await children.remove(ctx, workloads):
        await containers.release_ports(job)
    copies, accesses, storages = job.children(api.NnfDataMovement), job.children(NnfAccess), job.children(NnfStorage)
    stages: tuple[Sequence[Resource], ...] = (workloads, copies, accesses, storages)
    for stage in stages:
        await children.remove(ctx, stage)
        if not all(each.deleting and nodes.has_waited(ctx, each) for each in stage):
            break
    if not (workloads or copies or accesses):
        for directive in job.of_command(directives.USE):
            await instances.leave(ctx, job.storage_key(directive), job.workflow)
    errors = [nodes.trouble(ctx, each, None, each.namespace, "stop a copy") for each in copies if each.deleting]
    parts: list[NnfAccess | NnfStorage] = [*accesses, *storages]
    errors += [each.status.error for each in parts if each.deleting and nodes.has_waited(ctx, each)]
    if error := worst(errors):
        raise StorageError(error)
    return not any(stages)


async def settle_creation(job: Job, directive: Directive) -> bool:
    """An instance outlives its Workflow only if that has come to Teardown with all its earlier work done."""
    workflow, ctx = job.workflow, job.ctx
    keep = workflow.spec.desired_state is State.TEARDOWN and progress.completed_before(workflow.status, State.TEARDOWN)
    for breakdown in job.children(api.DirectiveBreakdown, directive):
        for instance in children.of(ctx, PersistentStorageInstance, breakdown):
            if keep and not instance.deleting:
                of_the_job = (names.OWNER, names.WORKFLOW, names.DIRECTIVE_INDEX)
                labels = dict.fromkeys(key for key in instance.metadata.labels if key.startswith(of_the_job))
                await ctx.patch(instance, {"metadata": {"labels": labels}})
            else:
                await ctx.delete(instance)
                return bool(instance.spec.consumer_references) or _awaited(job, instance)
    return True


async def destroy(job: Job, directive: Directive) -> bool:
    workflow = job.workflow
    instance = job.ctx.get(PersistentStorageInstance, job.storage_key(directive))
    if instance is None or instance.spec.user_id != workflow.spec.user_id:
        return True
    has_not_succeeded = workflow.spec.hurry or workflow.spec.moorage.ended in (Ending.FAILED, Ending.REQUEUED)
    if has_not_succeeded or not progress.completed_before(workflow.status, State.TEARDOWN):
        return True
    # A refusal stands: by the time that the last user leaves, the storage has results that nobody meant to lose.
    status, details = workflow.status, workflow.status.moorage.details
    if details and details.reason is Reason.STORAGE_IN_USE and status.status is Progress.ERROR:
        raise _in_use(instance, *details.waiting_for)
    ours = filter(progress.is_ours, progress.open_entries(status))
    if not instance.deleting and any(entry.status is Progress.ERROR for entry in ours):
        raise _in_use(instance)  # an earlier release recorded no details, and another driver's error hides them
    for user in instance.spec.consumer_references:
        if await instances.exists(user, job.ctx):
            raise _in_use(instance, instances.awaited(user))
    await job.ctx.delete(instance, unchanged=True)
    return _awaited(job, instance)


def _in_use(instance: PersistentStorageInstance, *users: Reference) -> StorageError:
    by = "".join(f" by {user.kind} {user.name}" for user in users)
    failure = StorageError.user(f"persistent storage {instance.name} was not destroyed, since it was in use{by}")
    return failure.because(Reason.STORAGE_IN_USE, *users)


def _awaited(job: Job, instance: PersistentStorageInstance) -> bool:
    if instance.deleting and instance.status.error and nodes.has_waited(job.ctx, instance):
        raise StorageError(instance.status.error)
    return False
