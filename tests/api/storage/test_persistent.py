"""Storage that outlives its job."""

import asyncio

import pytest

from moorage.kube.model.builtin import ConfigMap
from moorage.storage.api import (
    DirectiveBreakdown,
    NnfLustreMGT,
    NnfNodeStorage,
    NnfStorage,
    PersistentStorageInstance,
    Workflow,
)
from tests.support.waiting import eventually

CREATE = "#DW create_persistent type=gfs2 capacity=1GiB name=keep"
USE, DESTROY = "#DW persistentdw name=keep", "#DW destroy_persistent name=keep"
LINES = {"ostCommandlines": {"mkfs": "--ost"}, "mgtCommandlines": {"mkfs": "--mgs"}}


async def create(manager, line=CREATE, name="make"):
    await (await (await manager.propose(name, line)).place({"c1": "r1"})).complete()


async def state(manager):
    instance = await manager.get(PersistentStorageInstance, "keep")
    return instance and ("deleting" if "deletionTimestamp" in instance["metadata"] else instance["status"]["state"])


async def test_it_outlives_its_job_and_only_its_owner_uses_or_destroys_it(manager):
    await create(manager)

    for name, line in (("use", USE), ("drop", DESTROY), ("again", CREATE)):
        stranger = await manager.propose(name, line, user=1002)
        assert "another user's" in await stranger.fails()
        await (await stranger.ask("Teardown")).ready()
    assert await state(manager) == "Active"
    shared = {"metadata": {"annotations": {"dataworkflowservices.github.io/ignore-uid": "true"}}}
    await manager.patch(PersistentStorageInstance, "keep", shared)
    await (await (await manager.propose("guest", USE, user=1002)).run_on("c1")).complete()

    await (await manager.propose("mine", DESTROY)).walk("Teardown")
    assert (await state(manager), await manager.get(NnfStorage, "keep")) == (None, None)


async def test_completing_the_proposal_by_hand_gets_nobody_past_the_owners_check(manager):
    await create(manager)
    stranger = await manager.propose("use", USE, user=1002)
    await stranger.fails()

    await (await stranger.ask("Proposal", forceReady=True)).shows("Completed")

    assert "another user's" in await (await stranger.ask("Setup")).fails()


@pytest.mark.parametrize(("lines", "hurry"), [([DESTROY, USE], False), ([DESTROY], True)], ids=["failed", "hurried"])
async def test_a_destruction_that_failed_or_was_cancelled_destroys_nothing(manager, lines, hurry):
    await create(manager)
    job = await manager.propose("drop", *lines)
    await job.shows("Completed", "Error")

    await (await job.ask("Teardown", hurry=hurry)).ready()

    assert await state(manager) == "Active"


@pytest.mark.parametrize("ended", ["Failed", "Requeued"])
async def test_a_job_that_has_run_and_not_succeeded_destroys_nothing(manager, ended):
    """Slurm asks for no hurry when it cancels a job that runs."""
    await create(manager)
    job = await (await manager.propose("drop", DESTROY)).place({"c1": "r1"})
    await job.walk("PreRun")
    await (await job.ask("PostRun", moorage={"ended": ended})).ready()
    await job.walk("DataOut")

    await (await job.ask("Teardown")).ready()

    assert await state(manager) == "Active"


@pytest.mark.parametrize("last", ["Proposal", "Setup"])
async def test_it_does_not_outlive_a_job_that_never_finished_making_it(manager, last):
    job = await (await manager.propose("make", CREATE)).place({"c1": "r1"})
    await job.walk(last)

    await ((await job.ask("Teardown")).ready() if last == "Proposal" else job.delete())

    await manager.lacks(PersistentStorageInstance, "keep")


async def test_making_it_again_changes_nothing(manager):
    await create(manager)
    before = await manager.get(PersistentStorageInstance, "keep")

    other = await manager.propose("other", CREATE.replace("gfs2", "xfs"))
    assert "already exists" in await other.fails()
    await other.delete()
    await create(manager, name="same")

    assert await manager.get(PersistentStorageInstance, "keep") == before


async def test_ten_jobs_start_on_it_together_and_it_is_not_destroyed_under_them(manager):
    await create(manager)
    jobs = [await (await manager.propose(f"use{number}", USE)).run_on("c1") for number in range(10)]

    await asyncio.gather(*(job.walk("Setup") for job in jobs))

    assert len((await manager.get(PersistentStorageInstance, "keep"))["spec"]["consumerReferences"]) == 10
    drop = await manager.propose("drop", DESTROY)
    await drop.walk("DataOut")
    assert "in use by Workflow use" in await (await drop.ask("Teardown")).fails()
    await asyncio.gather(*(job.delete() for job in jobs))
    await asyncio.sleep(0.5)  # the refusal must outlast the pass that the last user's leaving brings
    details = (await manager.get(Workflow, "drop"))["status"]["moorage"]["details"]
    assert (details["reason"], details["directive"], details["waitingFor"][0]["kind"]) == (
        "StorageInUse",
        0,
        "Workflow",
    )
    await (await drop.ask("Teardown", hurry=True)).shows("Completed")
    assert await state(manager) == "Active"
    assert (await manager.get(PersistentStorageInstance, "keep"))["spec"]["consumerReferences"] == []


async def test_xfs_serves_one_job_at_a_time_and_two_of_them_deadlock_nobody(manager):
    for name in ("keep", "more"):
        await create(manager, CREATE.replace("gfs2", "xfs").replace("keep", name), name)
    lines = [USE, USE.replace("keep", "more")]
    jobs = [await (await manager.propose(name, *lines[::way])).run_on("c1") for name, way in (("a", 1), ("b", -1))]
    await asyncio.gather(*(job.walk("DataIn") for job in jobs))

    await asyncio.gather(*(job.ask("PreRun") for job in jobs))

    async def the_one_that_waits():
        messages = [(await manager.get(Workflow, job.name))["status"]["message"] for job in jobs]
        return next((job for job, words in zip(jobs, messages, strict=True) if "one job at a time" in words), None)

    second = await eventually(the_one_that_waits)
    await next(job for job in jobs if job is not second).walk("PostRun")
    await second.ready()


async def test_a_lost_part_is_not_made_again_blank(manager):
    await create(manager)

    await manager.client.request("DELETE", manager.path(NnfNodeStorage, f"{manager.namespace}-keep-gfs2-0", "r1"))

    found = await manager.has(PersistentStorageInstance, "keep", lambda found: found["status"]["state"] == "Degraded")
    assert "its data is lost" in found["status"]["error"]["userMessage"]


async def test_it_can_be_made_with_no_job_and_expire_and_be_closed_to_some_users(here, manager):
    spec = {"name": "keep", "fsType": "gfs2", "dwDirective": CREATE, "userID": 1001, "state": "Active"}
    await here.apply(PersistentStorageInstance.manifest("keep", spec={**spec, "moorage": {"computes": ["c3"]}}))
    await manager.has(PersistentStorageInstance, "keep", lambda found: found.get("status", {}).get("state") == "Active")
    here.kubectl("annotate", "namespace", here.name, "moorage.hpc/persistent-uids=2000-2999")

    await manager.patch(PersistentStorageInstance, "keep", {"spec": {"moorage": {"expiresAt": "2020-01-01T00:00:00Z"}}})

    await manager.lacks(PersistentStorageInstance, "keep")
    assert "may not create persistent storage" in await (await manager.propose("make", CREATE)).fails()


async def test_an_expiry_that_the_api_server_takes_and_we_cannot_read_is_named(here, manager):
    spec = {"name": "keep", "fsType": "gfs2", "dwDirective": CREATE, "userID": 1001, "state": "Active"}
    expiry = {"expiresAt": "2030-01-01t00:00:00z"}

    await here.apply(PersistentStorageInstance.manifest("keep", spec={**spec, "moorage": expiry}))

    found = await manager.has(PersistentStorageInstance, "keep", lambda each: each.get("status", {}).get("conditions"))
    assert found["status"]["conditions"][0]["message"].startswith("spec.moorage.expiresAt: must be a time such as")


async def test_lustre_is_never_silently_something_else(manager, profile):
    job = await manager.propose("job", f"#DW jobdw type=lustre capacity=1GiB name=fs profile={await profile()}")

    assert "this cluster has no type=lustre" in await job.fails()


async def test_a_lustre_on_a_pooled_mgt_gets_its_name_there_and_is_reached_over_the_network(manager, profile):
    standalone = await profile(suffix="-mgt", lustreStorage={**LINES, "standaloneMgtPoolName": manager.namespace})
    pooled = await profile(lustreStorage={**LINES, "externalMgs": f"pool:{manager.namespace}"})
    await create(manager, f"#DW create_persistent type=lustre name=mgt profile={standalone}", "mgt")
    await create(manager, f"#DW create_persistent type=lustre capacity=9GB name=keep profile={pooled}")

    job = await (await manager.propose("use", USE)).run_on("far")
    await job.walk("PreRun")

    locations = (await manager.get(DirectiveBreakdown, "use-0"))["status"]["compute"]["constraints"]["location"]
    assert [each["access"] for each in locations] == [[{"type": "network", "priority": "mandatory"}]] * 2
    target = (await manager.get(NnfNodeStorage, f"{manager.namespace}-keep-ost-0", "r1"))["spec"]["lustreStorage"]
    assert (target["fileSystemName"], target["mgsAddress"]) == ("aaaaaaaa", "192.0.2.1@tcp")
    await job.delete()
    for name in ("keep", "mgt"):
        await (await manager.propose(f"drop-{name}", f"#DW destroy_persistent name={name}")).complete()
    assert await manager.get(NnfLustreMGT, "mgt", "r1") is None


async def test_an_external_mgt_remembers_its_next_name(here, manager, profile):
    reference = {"name": here.name, "namespace": "nnf-system"}
    await here.client.apply(ConfigMap.manifest(here.name, {"namespace": "nnf-system"}, data={"NextFsName": "aaaaaaay"}))
    spec = {"addresses": ["203.0.113.1@tcp"], "fsNameStartReference": reference, "fsNameBlackList": ["aaaaaaay"]}
    external = await profile(lustreStorage={**LINES, "externalMgs": "203.0.113.1@tcp"})
    job = await manager.propose("job", f"#DW jobdw type=lustre capacity=9GB name=fs profile={external}")
    await (await (await job.place({"c1": "r1"})).ask("Setup")).shows("TransientCondition", words="no NnfLustreMGT")

    await here.client.apply(NnfLustreMGT.manifest(here.name, {"namespace": "nnf-system"}, spec=spec))

    await job.ready()
    assert (await manager.get(NnfStorage, "job-0"))["status"]["fileSystemName"] == "aaaaaaaz"
    assert (await manager.get(ConfigMap, here.name, "nnf-system"))["data"] == {"NextFsName": "aaaaaaba"}
    await job.delete()
    assert (await manager.get(NnfLustreMGT, here.name, "nnf-system"))["spec"]["claimList"] == []
