"""A reservation's window in Slurm, and a job that resumes on a hot spare when its host is lost."""

from contextlib import asynccontextmanager

from moorage.capacity.api import names
from moorage.kube.model import Key
from moorage.kube.model.builtin import Node, Pod
from moorage.reservations.api import Reservation
from moorage.slurm.api import Controller, NodeSet, RestApi
from moorage.slurm.plan import resume
from tests.faults.harness.campaign import Scenario, Setting
from tests.faults.harness.scontrol import number
from tests.faults.harness.site import LAB
from tests.faults.scenarios import reservations, slurm
from tests.support import kubelets
from tests.support.slurm import IMAGE
from tests.support.yard import DAY, DEVICE, Yard, after, during

BOTH = Setting(
    "slurm,reservations",
    slurm.SLURM.prepare,
    [
        *slurm.SLURM.chance,
        *reservations.LEDGER_CHANCE,
        reservations.QUEUED_SLOT,
        r"(?<=\.value=)\d{10}$",  # a window's end, in a toleration
    ],
    left_out=f"Pod {names.HOME}/",
)


async def window_in_slurm(stage):
    yard = Yard(stage.client, LAB, ["a"])

    async def has_in_slurm(**wanted):
        await stage.shows(Reservation, "r", "Reserved", "")
        found = stage.slurm.reservations["r"]
        await stage.until(lambda: [f"Slurm has another {key}" for key in wanted if found[key] != wanted[key]])

    def for_users(*users):
        return {"namespace": LAB, "nodeSet": "w", "users": [*users]}

    async with stage.step("book"):
        await yard.reserve("r", 4, slurm=for_users("ada"), **during(-1, DAY))
        await reservations.has_claimants(stage, 0)
    async with stage.step("create its workers"):
        await slurm.make_sleeping(stage, "1h", {DEVICE: 4}, reservation="r")
        await has_in_slurm(users="ada")
        await slurm.has_workers(stage, 1)
        await reservations.has_claimants(stage, 1)
    async with stage.step("admit another user"):
        await yard.change("r", moorage={"slurm": for_users("ada", "bob")})
        await has_in_slurm(users="ada,bob")
    async with stage.step("extend"):
        await yard.change("r", moorage={"endTime": (end := after(2 * DAY))})
        await has_in_slurm(end_time=number(int(end.timestamp())))
    async with stage.step("delete the workers"):
        await stage.delete(NodeSet, "w")
        await stage.until(lambda: ["Slurm still has the reservation"] * len(stage.slurm.reservations))
        await reservations.has_claimants(stage, 0)
    async with stage.step("delete"):
        await reservations.release(stage)


@asynccontextmanager
async def with_three_hosts(stage):
    for name in "bcd":
        await kubelets.add_node(stage.client, name, {"pool": "workers"}, **{DEVICE: "4"})
    # The choice of a spare is kept in memory, so a new operator replaces the waiting pod once more.
    stage.may_be_made_again = lambda obj: obj["kind"] == "Pod" and "nodeName" not in obj["spec"]
    async with slurm.given(Controller, RestApi)(stage):
        yield


async def lost_host(stage):
    yard = Yard(stage.client, LAB, [*"bcd"])

    async def change_host(name, **spec):
        await stage.client.patch(Node, Key("", name), {"spec": spec})

    async def runs_on(host):
        await stage.has(Pod, "w-0", lambda pod: pod["spec"]["nodeName"] == host)

    async def start_the_job():
        stage.slurm.busy |= {"w-0", "w-1"}
        await stage.has(NodeSet, "w", lambda found: found["status"]["slurmAllocated"] == 2)

    async with stage.step("keep a spare"):
        await change_host("c", unschedulable=True)
        await yard.reserve("r", 4, spares=True, nodeSelector={"kubernetes.io/hostname": "d"})
        await yard.settles(held={"d": 4})
    async with stage.step("create a worker"):
        slurmd, template = (
            {**IMAGE, "resources": {"limits": {DEVICE: 4}}},
            {"spec": {"nodeSelector": {"pool": "workers"}}},
        )
        await slurm.make(stage, NodeSet, slurmd=slurmd, template=template)
        await runs_on("b")
    async with stage.step("start a job on it and a second"):
        await change_host("c", unschedulable=None)
        await stage.edit(NodeSet, "w", replicas=2)
        await slurm.has_workers(stage, 2)
        stage.slurm.job = {"batch_flag": True, "requeue": True, "partition": "all", "priority": number(1)}
        await start_the_job()
    async with stage.step("lose the first host"):
        await kubelets.set_ready(stage.client, "b", False)
        await change_host("b", taints=[{"key": "node.kubernetes.io/out-of-service", "effect": "NoExecute"}])
        await runs_on("d")
        await slurm.has_workers(stage, 2)
        assert (stage.slurm.requeued, stage.slurm.job["priority"]) == (1, number(resume.PRIORITY))
    async with stage.step("the job starts again"):
        await start_the_job()
        await stage.until(lambda: ["it is still ahead"] * ("priority" in stage.slurm.job))
    async with stage.step("delete"):
        stage.slurm.busy, stage.slurm.job, stage.slurm.requeued = set(), {}, 0
        await stage.delete(NodeSet, "w")
        await reservations.release(stage)
        await kubelets.set_ready(stage.client, "b", True)


SCENARIOS = [
    Scenario(BOTH, window_in_slurm, slurm.given(Controller, RestApi)),
    Scenario(BOTH, lost_host, with_three_hosts),
]
