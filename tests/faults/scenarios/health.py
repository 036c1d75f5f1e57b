"""A check that passes, fails and passes again, and a Slurm worker and a gang whose hosts are quarantined."""

from contextlib import asynccontextmanager
from dataclasses import replace

from moorage.capacity.api import quarantine
from moorage.health.api import HealthCheck, NodeHealth, Outcome
from moorage.health.client import actions
from moorage.kube.model import Key
from moorage.kube.model.builtin import Job, Node, Pod
from moorage.reservations.api import Reservation
from moorage.slurm.api import Controller, NodeSet, RestApi
from tests.faults.harness.campaign import Scenario, Setting
from tests.faults.harness.site import LAB
from tests.faults.scenarios import reservations, slurm
from tests.support import kubelets
from tests.support.played_checks import PlayedChecks
from tests.support.tasks import running
from tests.support.yard import DEVICE, IMAGE, Yard, on

POOL = {"pool": "gang"}


@asynccontextmanager
async def _prepare(stage):
    stage.checks = PlayedChecks(stage.client)
    async with running(stage.checks.run()):
        yield


HEALTH = Setting(
    "health", _prepare, [r"(?<=\.run=)\w+", r"(?<=gpu-)[0-9a-z]{10}(?=-0)", r"(?<=\bgpu=)\w{8}$", r"(?<=\.request=)\w+"]
)


async def is_quarantined(stage, wanted):
    await stage.has(Node, "a", lambda node: (quarantine.KEY in node["metadata"]["labels"]) == wanted, "")


async def check_on_request(stage, code, outcome):
    stage.checks.codes["a"] = code
    node, check = await stage.client.get(Node, Key("", "a")), await stage.client.get(HealthCheck, Key("", "gpu"))
    id = await actions.request(stage.client, node, [check])

    def is_answered(record):
        result = record["status"]["results"]["gpu"]
        return (result["causes"]["request"], result["outcome"]) == (id, outcome)

    await stage.has(NodeHealth, "a", is_answered, "")


async def health_check(stage):
    spec = {"namespace": LAB, "container": {"image": IMAGE}, "when": {"onJoin": True}, "recovery": {"passes": 1}}

    async with stage.step("create, and pass"):
        stage.checks.codes.clear()
        await stage.apply(HealthCheck.manifest("gpu", spec=spec), "")
        await stage.has(NodeHealth, "a", lambda record: record["status"]["results"]["gpu"], "")
    async with stage.step("fail"):
        await check_on_request(stage, 1, Outcome.FAILED)
        await is_quarantined(stage, True)
    async with stage.step("recover"):
        await check_on_request(stage, 0, Outcome.PASSED)
        await is_quarantined(stage, False)
    async with stage.step("fail again"):
        await check_on_request(stage, 1, Outcome.FAILED)
        await is_quarantined(stage, True)
    async with stage.step("release by hand"):
        await actions.release(stage.client, "a")
        await is_quarantined(stage, False)
    async with stage.step("delete"):
        await stage.delete(HealthCheck, "gpu", "")


async def quarantined_worker(stage):
    async with stage.step("create"):
        await slurm.make(stage, NodeSet)
    async with stage.step("quarantine its host under a job"):
        stage.slurm.busy.add("w-0")
        await stage.has(NodeSet, "w", lambda found: found["status"]["slurmAllocated"])
        await actions.put_in_quarantine(stage.client, "a", "smoke", fatal=False)
        await stage.shows(NodeSet, "w", "Draining")
    async with stage.step("the job ends"):
        stage.slurm.busy.clear()
        await stage.has(Pod, "w-0", lambda pod: "nodeName" not in pod["spec"])
    async with stage.step("release"):
        await actions.release(stage.client, "a")
        await is_quarantined(stage, False)
        await stage.shows(NodeSet, "w")
    async with stage.step("delete"):
        await stage.delete(NodeSet, "w")


@asynccontextmanager
async def with_a_pool(stage):
    for name in "bcd":
        await kubelets.add_node(stage.client, name, POOL, **{DEVICE: "4"})
    yield


async def gang_on_a_spare(stage):
    yard = Yard(stage.client, LAB, [*"bcd"])

    async def runs_on(*hosts):
        for index, host in enumerate(hosts):
            await stage.has(Pod, f"gang-{index}", lambda pod, host=host: pod["spec"]["nodeName"] == host)
        await reservations.has_started(stage)

    async with stage.step("keep a spare"):
        await yard.reserve("r", 4, spares=True, **on("d"))
        await yard.settles(held={"d": 4})
    async with stage.step("start"):
        await yard.start_gang("gang", 2, 4, nodeSelector=POOL)
        await runs_on("b", "c")
    async with stage.step("a host fails"):
        await actions.put_in_quarantine(stage.client, "c", "smoke", fatal=True)
        await stage.lacks(Pod, "gang-1")
    async with stage.step("its pod is replaced"):
        # The stand-in for the Job controller acts only when the Job changes.
        await stage.client.patch(Job, Key(LAB, "gang"), {"metadata": {"annotations": {"example.com/retry": "1"}}})
        await runs_on("b", "d")
        await stage.shows(Reservation, "r", "NoRoom", "")  # it looks for a new spare
    async with stage.step("delete"):
        await reservations.release(stage)
        await stage.delete(Job, "gang")
        await actions.release(stage.client, "c")


SPARES = replace(
    reservations.BY_AMOUNT,
    parts="reservations,health",
    chance=[*reservations.BY_AMOUNT.chance, reservations.QUEUED_SLOT],
)
SCENARIOS = [
    Scenario(HEALTH, health_check),
    Scenario(replace(slurm.SLURM, parts="slurm,health"), quarantined_worker, slurm.given(Controller, RestApi)),
    Scenario(SPARES, gang_on_a_spare, with_a_pool),
]
