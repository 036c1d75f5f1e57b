"""Reservations with their claimants and backfill, and a gang."""

from contextlib import asynccontextmanager

from moorage.capacity.api import Hold, names
from moorage.capacity.api.amounts import Amounts
from moorage.capacity.plan import pods
from moorage.kube.model import Key
from moorage.kube.model.builtin import Job, Namespace, Pod
from moorage.reservations.api import Reservation
from tests.faults.harness.campaign import Scenario, Setting
from tests.faults.harness.site import LAB
from tests.support.yard import BACKFILL, DAY, DEVICE, Yard, after, during

LEDGER_CHANCE = [
    r"(?<==)[0-9a-f]{12}$",  # the names of slots and hand-overs
    r"(?<=\br-)[0-9a-f]{8}-[0-9a-f]{4}",  # of the Hold of the reservation `r`
    r"(?<=-)[0-9a-f]{12}-\d+$",  # of placeholders
]
QUEUED_SLOT = r"(?<==)[0-9a-f]{8}-[0-9a-f]{12}$"
"""The name of a slot that waits at the scheduler."""


@asynccontextmanager
async def _prepare(stage):
    def held():
        ours = [Pod.from_manifest(pod) for key, pod in stage.observer.objects[Pod].items() if key[0] == names.HOME]
        groups = {
            "held": [pod for pod in ours if pod.spec.node_name],
            "nominated": [pod for pod in ours if pod.status.nominated_node_name and not pod.spec.node_name],
            "waited for": [pod for pod in ours if not (pod.spec.node_name or pod.status.nominated_node_name)],
        }
        return {
            f"The room that is {how}": Amounts.total(map(pods.demand, of)).quantities() for how, of in groups.items()
        }

    stage.outside = held
    yield


RESERVATIONS = Setting("reservations", _prepare, LEDGER_CHANCE)
BY_AMOUNT = Setting(
    "reservations", _prepare, [*LEDGER_CHANCE, r"(?<=gang-)[0-9a-f]{8}-[0-9a-f]{4}"], left_out=f"Pod {names.HOME}/"
)
"""Room that falls free is held as it comes, so the number and sizes of placeholders depend on the scheduler's pace."""


async def has_claimants(stage, count):
    await stage.shows(Reservation, "r", namespace="")
    await stage.has(Reservation, "r", lambda found: found["status"]["moorage"].get("claimants", 0) == count, "")
    await Yard(stage.client, LAB, ["a"]).settles()


async def reservation(stage):
    yard = Yard(stage.client, LAB, ["a"])

    async with stage.step("create"):
        await yard.reserve("r", 2)
        await has_claimants(stage, 0)
    async with stage.step("claim a part"):
        await yard.start("claimant", claims="r")
        await runs(stage, "claimant")
        await has_claimants(stage, 1)
    async with stage.step("hand it back"):
        await stage.delete(Pod, "claimant")
        await has_claimants(stage, 0)
    async with stage.step("grow"):
        await yard.change("r", requests={DEVICE: 3})
        await has_claimants(stage, 0)
    async with stage.step("delete"):
        await release(stage)


async def runs(stage, name):
    await stage.has(Pod, name, lambda pod: pod["status"]["phase"] == "Running")


async def release(stage):
    hold = (await stage.client.get(Reservation, Key("", "r"))).hold_name
    await stage.delete(Reservation, "r", "")
    await stage.lacks(Hold, hold, names.HOME)


async def backfill(stage):
    yard = Yard(stage.client, LAB, ["a"])

    async with stage.step("book tomorrow"):
        await yard.reserve("r", 4, **during(DAY, DAY))
        await has_claimants(stage, 0)
    async with stage.step("fill the gap"):
        await yard.start("filler", 4, labels=BACKFILL)
        await runs(stage, "filler")
        await has_claimants(stage, 0)
    async with stage.step("open the window"):
        await yard.change("r", moorage={"startTime": after(-1)})
        await stage.lacks(Pod, "filler")
        await yard.settles(held={"a": 4})
    async with stage.step("delete"):
        await release(stage)


async def lending(stage):
    yard = Yard(stage.client, LAB, ["a"])

    async with stage.step("create"):
        await yard.reserve("r", 4, lend={"recallSeconds": 30})
        await has_claimants(stage, 0)
    async with stage.step("lend"):
        await yard.start("borrower", 4, labels=BACKFILL)
        await runs(stage, "borrower")
        await has_claimants(stage, 0)
    async with stage.step("recall"):
        await yard.start("claimant", 3, claims="r")
        await runs(stage, "claimant")
        await has_claimants(stage, 1)
    async with stage.step("hand it back"):
        await stage.delete(Pod, "claimant")
        await has_claimants(stage, 0)
    async with stage.step("delete"):
        await release(stage)


def _is_nominated(obj):
    return "nominatedNodeName" in obj.get("status", {})


async def has_started(stage):
    """The gang's Hold has gone."""
    holds = stage.observer.objects[Hold]
    await stage.until(lambda: [f"left over: Hold {name}" for _, name in holds if name.startswith("gang-")])
    # The namespace's pause depends on how many seconds it has saved for.
    await stage.client.patch(Namespace, Key("", LAB), {"metadata": {"annotations": {names.SAVING_PAUSED: None}}})


async def gang(stage):
    yard = Yard(stage.client, LAB, ["a"])

    await yard.start("in-the-way", 2)
    await runs(stage, "in-the-way")
    async with stage.step("save up, and ask for a node"):
        await yard.start_gang("gang", 2, 2)
        await stage.until(lambda: ["nothing is saved"] * (not any(map(_is_nominated, stage.observer.everything()))))
    async with stage.step("start"):
        await stage.delete(Pod, "in-the-way")
        for name in ("gang-0", "gang-1"):
            await runs(stage, name)
        await has_started(stage)
    async with stage.step("delete"):
        await stage.delete(Job, "gang")


SCENARIOS = [Scenario(RESERVATIONS, reservation), *(Scenario(BY_AMOUNT, play) for play in (backfill, lending, gang))]
