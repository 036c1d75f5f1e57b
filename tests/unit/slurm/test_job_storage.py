"""Storage's share of a Controller's pass, and what it leaves in Slurm."""

import asyncio
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import AsyncMock, Mock

import pytest

from moorage.bridges.slurm_storage import explain, extension, jobs
from moorage.bridges.slurm_storage.job_updates import SharedUpdate
from moorage.framework.explanation import Link
from moorage.framework.summary import Verdict
from moorage.kube.errors import Refused, Unreachable
from moorage.slurm.api import Controller
from moorage.slurm.client.queue import Record
from moorage.slurm.control import job_storage
from moorage.slurm.plan.snapshot import Snapshot
from moorage.storage.api import Workflow
from tests.support.slurm import NOW, job, resource

CONTROLLER = resource(Controller, moorage={"storage": {}})


@pytest.mark.parametrize(
    ("error", "reason"),
    [(Unreachable("no answer"), "StorageNotReady"), (Refused(403, "quota"), "Refused"), (KeyError(), "InternalError")],
)
async def test_a_failure_is_shown_and_retried_and_does_not_stop_the_next_step(error, reason):
    storage = AsyncMock(**{"provide_secret.side_effect": error})
    ctx = Mock(now=NOW, subject=CONTROLLER, provided=lambda _: storage, patch=AsyncMock(), event=AsyncMock())

    failure = await job_storage.reconcile(CONTROLLER, None, ctx)

    (written,) = ctx.patch.await_args.args[1]["status"]["conditions"]
    assert (failure.reason, written["type"], written["reason"]) == (reason, "Storage", reason)
    ctx.wake_in.assert_called_once()
    storage.update_slurm.assert_awaited_once()


async def test_workflows_in_use_are_read_once_a_minute_since_each_reading_subscribes_the_pass():
    manifest = jobs.workflow(CONTROLLER, jobs.Call(job=1), "bb1")
    in_use, states, read_at = Workflow.from_manifest(manifest), {}, []
    connection = SimpleNamespace(slurm=Mock(), snapshot=Snapshot({}, [job(1)], {}))

    for second in (0, 1, 59, 60, 61):

        def find(kind, index=None, value=None, second=second):
            read_at.extend([second] * (index is jobs.in_use_by))
            return [in_use] * (index is jobs.in_use_by)

        ctx = Mock(now=NOW + timedelta(seconds=second), find=find, get=lambda *_: None)
        ctx.state = lambda kind, of: states.setdefault(kind, kind())
        await extension.JobStorage().update_slurm(CONTROLLER, connection, ctx)

    assert read_at == [0, 60]


async def test_tasks_that_end_together_share_an_update_that_began_after_they_asked():
    shared, outcomes = SharedUpdate(), [None, Unreachable("no answer"), None]

    async def update():
        await asyncio.sleep(0)
        if error := outcomes.pop(0):
            raise error

    results = await asyncio.gather(*(shared.run(update) for _ in range(50)), return_exceptions=True)

    assert outcomes == []  # the first began too early for the others, and the second failed
    assert [index for index, each in enumerate(results) if each] == [1]


REQUEUED = "01/01/27 12:00:00 burst_buffer/lua: pre_run: other words"


async def trouble_of(**fields):
    record = Record(job_id=1, job_state=frozenset({"COMPLETED"}), **fields)
    inquiry = AsyncMock(**{"list.return_value": [], "trouble_in.return_value": None})
    return await explain.Explainer().trouble(CONTROLLER, record, Link("job/1", "hpc", Verdict.WAITING, "", ""), inquiry)


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [
        ("comment", "theirs #DW failed: CopyInFailed: any words", "CopyFailed"),
        ("system_comment", "2027-01-01T12:00:00 burst_buffer/lua: data_out: CopyOutFailed: any words", "CopyFailed"),
        ("system_comment", f"{REQUEUED}\n12:05:00 burst_buffer/lua: data_out: CopyOutFailed: any words", "CopyFailed"),
        ("comment", "#DW failed: any words", "StorageFailed"),
    ],
)
async def test_a_failure_is_explained_by_its_reason_when_its_workflow_has_gone(field, text, cause):
    link = await trouble_of(**{field: text})

    assert (link.deeper.reason, link.deeper.message) == (cause, "any words")


async def test_a_job_that_its_pre_run_has_only_requeued_has_not_failed():
    assert await trouble_of(system_comment=REQUEUED) is None
