"""Workflows through their states, with the agents played."""

from contextlib import asynccontextmanager

from moorage.storage.api import PersistentStorageInstance, SystemConfiguration, Workflow
from tests.faults.harness.campaign import Scenario, Setting
from tests.faults.harness.site import LAB
from tests.support.played_agents import Agents, add_storage_nodes
from tests.support.storage import SCRATCH, STATES, Job, Manager
from tests.support.tasks import running

COPY_IN = "#DW copy_in source=/lus/global/in/ destination=$DW_JOB_scratch/in"
COPY_OUT = "#DW copy_out source=$DW_JOB_scratch/out destination=/lus/global/out"
_FAR_OFF = "2100-01-01T00:00:00.000000Z"


@asynccontextmanager
async def _prepare(stage):
    await add_storage_nodes(stage.client, agentTimeoutSeconds=600)
    await stage.has(SystemConfiguration, "default", lambda found: found["status"]["ready"], "default")
    stage.agents = Agents()
    async with running(stage.agents.serve(stage.client)):
        yield


STORAGE = Setting("storage", _prepare, [r"(?<=[eE]lapsedTimeLastState=).+"])


async def reached(stage, name):
    def check(workflow):
        status = workflow["status"]
        return status["state"] == workflow["spec"]["desiredState"] and status["ready"]

    await stage.has(Workflow, name, check)


async def propose(stage, name, *lines):
    await Manager(stage.client, LAB).propose(name, *lines)
    await reached(stage, name)


async def walk(stage, name, first, last=None):
    if first == "Setup":
        await Job(Manager(stage.client, LAB), name, {}).place({"c1": "r1"})
    for state in STATES[STATES.index(first) : STATES.index(last or first) + 1]:
        await stage.edit(Workflow, name, desiredState=state)
        await reached(stage, name)


async def workflow(stage):
    async with stage.step("Proposal"):
        await propose(stage, "job", SCRATCH, COPY_IN, COPY_OUT)
    for state in STATES[1:]:
        async with stage.step(state):
            await walk(stage, "job", state)
    async with stage.step("delete"):
        await stage.delete(Workflow, "job")


async def cancelled_workflow(stage):
    await propose(stage, "job", SCRATCH)
    await walk(stage, "job", "Setup", "PreRun")
    async with stage.step("delete it while it is mounted"):
        await stage.delete(Workflow, "job")


async def kept_results(stage):
    async def has_copied(result, retries=0):
        def check(workflow):
            ours = workflow["status"]["moorage"]
            return (ours["copies"][0]["result"], ours.get("retries", 0)) == (result, retries)

        await stage.has(Workflow, "job", check)

    await propose(stage, "job", SCRATCH, COPY_OUT)
    await walk(stage, "job", "Setup", "PreRun")
    async with stage.step("keep it, and fail to copy"):
        stage.agents.failing_copies = True
        await stage.edit(Workflow, "job", moorage={"kept": {"since": _FAR_OFF}})
        await has_copied("Failed")
    async with stage.step("retry in vain"):
        await stage.edit(Workflow, "job", moorage={"kept": {"retries": 1}})
        await has_copied("Failed", retries=1)
    async with stage.step("retry with success"):
        stage.agents.failing_copies = False
        await stage.edit(Workflow, "job", moorage={"kept": {"retries": 2}})
        await reached(stage, "job")
    async with stage.step("free it"):
        await stage.delete(Workflow, "job")


async def persistent_storage(stage):
    async with stage.step("propose to create it"):
        await propose(stage, "make", "#DW create_persistent type=gfs2 capacity=1GiB name=keep")
    async with stage.step("create it"):
        await walk(stage, "make", "Setup")
    async with stage.step("end the job that made it"):
        await walk(stage, "make", "Teardown")
        await stage.delete(Workflow, "make")
        await stage.has(PersistentStorageInstance, "keep", lambda found: found["status"]["state"] == "Active")
    async with stage.step("join it"):
        await propose(stage, "use", "#DW persistentdw name=keep")
        await walk(stage, "use", "Setup")
    async with stage.step("leave it"):
        await stage.delete(Workflow, "use")
    async with stage.step("destroy it"):
        await propose(stage, "drop", "#DW destroy_persistent name=keep")
        await walk(stage, "drop", "Teardown")
        await stage.lacks(PersistentStorageInstance, "keep")
    async with stage.step("end the job that destroyed it"):
        await stage.delete(Workflow, "drop")


SCENARIOS = [Scenario(STORAGE, play) for play in (workflow, cancelled_workflow, kept_results, persistent_storage)]
