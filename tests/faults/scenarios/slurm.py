"""The Slurm kinds, each from its creation to its deletion."""

from contextlib import asynccontextmanager
from dataclasses import replace

import pytest

from moorage.kube.model import Key
from moorage.kube.model.builtin import Node, Pod, Secret
from moorage.slurm.api import Accounting, Controller, LoginSet, NodeSet, RestApi, Token
from moorage.slurm.api.reasons import DrainReason
from moorage.slurm.control.extension import HostExtension
from moorage.slurm.plan.snapshot import NOWHERE
from tests.faults.harness.campaign import Scenario, Setting
from tests.faults.harness.slurmrestd import slurmrestd
from tests.support import kubelets
from tests.support.namespace import Namespace
from tests.support.slurm import IMAGE, manifest

_WAITING = {"job_id": 2, "job_state": ["PENDING"], "partition": "all", "state_reason": "Resources"}


@asynccontextmanager
async def _prepare(stage):
    with pytest.MonkeyPatch.context() as monkeypatch:
        async with slurmrestd(stage.observer, monkeypatch) as stage.slurm:
            stage.outside = stage.slurm.picture
            await stage.apply(Secret.manifest("keys", stringData=Namespace.KEYS))
            yield


SLURM = Setting(
    "slurm",
    _prepare,
    [
        r"(?<=_key=)[\s\S]+",
        r"(?<=_key\.pub=).+",
        r"(?<=(-host-keys|/sssd-conf)-hash=)\w+",
        r"(?<=\.data\.slurm=)[-\w]{1000,}",
    ],
)


def runnable(kind, **spec):
    """These control planes provide no volumes, and have one node for all workers."""
    needed = {Controller: {"persistence": {"enabled": False}}, NodeSet: {"oversubscribeNode": True}}
    return manifest(kind, **needed.get(kind, {}) | spec)


async def make(stage, kind, **spec):
    await stage.apply(made := runnable(kind, **spec))
    return await stage.shows(kind, made["metadata"]["name"])


def given(*kinds):
    @asynccontextmanager
    async def context(stage):
        for kind in kinds:
            await make(stage, kind)
        yield
        stage.slurm.nodes.clear()

    return context


async def token(stage):
    async with stage.step("create"):
        await make(stage, Token)
    async with stage.step("move it to another Secret"):
        await make(stage, Token, secretRef={"name": "other", "key": "jwt"}, refresh=False)
    async with stage.step("reissue the immutable Secret"):
        await make(stage, Token, secretRef={"name": "other", "key": "jwt"}, refresh=False, username="bob")
    async with stage.step("delete"):
        await stage.delete(Token, "token")


async def accounting(stage):
    async with stage.step("create"):
        await make(stage, Accounting)
    async with stage.step("reconfigure"):
        await make(stage, Accounting, extraConf="DebugLevel=debug")
    async with stage.step("delete"):
        await stage.delete(Accounting, "db")


async def controller(stage):
    keys = {"slurmKeyRef": {"name": "new", "key": "slurm"}, "moorage": {"generateKeys": True}}
    async with stage.step("create, with a generated key"):
        await make(stage, Controller, **keys)
    async with stage.step("reconfigure"):
        await make(stage, Controller, **keys, extraConf="MinJobAge=10")
    async with stage.step("delete"):
        await stage.delete(Controller, "slurm")


async def rest_api(stage):
    async with stage.step("create"):
        await make(stage, RestApi)
    async with stage.step("scale, and change the port"):
        await make(stage, RestApi, replicas=2, service={"port": 7000})
    async with stage.step("delete"):
        await stage.delete(RestApi, "rest")


async def login_set(stage):
    async with stage.step("create"):
        await make(stage, LoginSet)
    async with stage.step("reconfigure sshd, and change the strategy"):
        await make(stage, LoginSet, extraSshdConfig="MaxSessions 3", strategy={"type": "Recreate"})
    async with stage.step("delete"):
        await stage.delete(LoginSet, "login")


async def has_workers(stage, count, draining=0):
    def check(found):
        status, names = found["status"], ("replicas", "updatedReplicas")
        known = sum(status.get(f"slurm{state}", 0) for state in ("Idle", "Allocated"))
        current = status["observedGeneration"] == found["metadata"]["generation"]
        return current and {known, *map(status.get, names)} == {count} and status.get("slurmDrain", 0) == draining

    await stage.has(NodeSet, "w", check)


async def node_set(stage):
    async with stage.step("create"):
        await make(stage, NodeSet)
        await has_workers(stage, 1)
    async with stage.step("grow"):
        await stage.edit(NodeSet, "w", replicas=2)
        await has_workers(stage, 2)
    async with stage.step("start jobs"):
        stage.slurm.busy |= {"w-0", "w-1"}
        await stage.has(NodeSet, "w", lambda found: found["status"]["slurmAllocated"] == 2)
    async with stage.step("shrink under the jobs"):
        await stage.edit(NodeSet, "w", replicas=1)
        await has_workers(stage, 2, draining=1)
    async with stage.step("end the jobs"):
        stage.slurm.busy.clear()
        await has_workers(stage, 1)
        await stage.until(lambda: ["Slurm still knows w-1"] * ("w-1" in stage.slurm.nodes))
    async with stage.step("update"):
        await stage.edit(NodeSet, "w", slurmd={"env": [{"name": "A", "value": "b"}]})
        await has_workers(stage, 1)
    async with stage.step("delete"):
        await stage.delete(NodeSet, "w")


async def rolling_update(stage):
    """Several workers are drained, and returned to service, in one request."""
    async with stage.step("create"):
        await make(stage, NodeSet, replicas=3, updateStrategy={"rollingUpdate": {"maxUnavailable": 3}})
        await has_workers(stage, 3)
    async with stage.step("update"):
        await stage.edit(NodeSet, "w", slurmd={"env": [{"name": "A", "value": "b"}]})
        await has_workers(stage, 3)
    async with stage.step("delete"):
        await stage.delete(NodeSet, "w")


async def make_sleeping(stage, idle, limits=None, **ours):
    """A NodeSet that scales to one worker, whose placeholder Slurm already has."""
    placeholder = {"drained": True, "down": True, "reason": DrainReason.SCALED_TO_ZERO.in_slurm, "comment": ""}
    about = {"features": ["w"], "cpus": 1, "real_memory": 448, "address": NOWHERE[False]}
    stage.slurm.nodes["w-0"] = placeholder | about | {"slurmd_start_time": {"set": True, "number": 1}}
    size = {"limits": {"cpu": "100m", "memory": "512Mi", **(limits or {})}}
    scaling = {"maxReplicas": 1, "idleTimeout": idle}
    await make(stage, NodeSet, slurmd={**IMAGE, "resources": size}, moorage={"autoscaling": scaling, **ours})


async def autoscaling(stage):
    async with stage.step("create"):
        await make_sleeping(stage, "1s")
    async with stage.step("submit a job"):
        stage.slurm.waiting = [_WAITING]
        await has_workers(stage, 1)
    async with stage.step("it runs"):
        stage.slurm.waiting, stage.slurm.busy = [], {"w-0"}
        await stage.has(NodeSet, "w", lambda found: found["status"]["slurmAllocated"])
    async with stage.step("it ends"):
        stage.slurm.busy.clear()
        await stage.lacks(Pod, "w-0")
        await stage.until(lambda: ["w-0 is no placeholder"] * (not stage.slurm.nodes["w-0"]["down"]))
    async with stage.step("delete"):
        await stage.delete(NodeSet, "w")


@asynccontextmanager
async def with_a_second_host(stage):
    """A job with any `Extra` is tied to it."""
    await kubelets.add_node(stage.client, "b")
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(HostExtension, "hosts", lambda _, extras, *__: dict.fromkeys(extras, frozenset("b")))
        async with given(Controller, RestApi)(stage):
            yield


async def relocation(stage):
    async def cordon(closed):
        await stage.client.patch(Node, Key("", "b"), {"spec": {"unschedulable": closed or None}})

    async with stage.step("create, away from the host"):
        await cordon(True)
        await make(stage, NodeSet)
        await has_workers(stage, 1)
    async with stage.step("submit a job that is tied to it, behind one that runs"):
        stage.slurm.busy.add("w-0")
        await stage.has(NodeSet, "w", lambda found: found["status"]["slurmAllocated"])
        stage.slurm.waiting = [{**_WAITING, "state_reason": "Constraints", "extra": "near=1"}]
    async with stage.step("open the host"):
        await cordon(False)
        await has_workers(stage, 1, draining=1)
    async with stage.step("the first job ends"):
        stage.slurm.busy.clear()
        await stage.has(Pod, "w-0", lambda pod: pod["spec"]["nodeName"] == "b")
        await has_workers(stage, 1)
    async with stage.step("delete"):
        stage.slurm.waiting = []
        await stage.delete(NodeSet, "w")


async def users(stage):
    ada, bob = {"name": "ada", "uid": 2001}, {"name": "bob", "uid": 2002, "groups": ["physics"]}
    groups = [{"name": "physics", "gid": 3000}]
    async with stage.step("create"):
        await make(stage, Controller, moorage={"users": [ada]})
    async with stage.step("add a group and its member"):
        await make(stage, Controller, moorage={"users": [ada, bob], "groups": groups})
    async with stage.step("remove a user"):
        await make(stage, Controller, moorage={"users": [bob], "groups": groups})
    async with stage.step("delete"):
        await stage.delete(Controller, "slurm")


SCENARIOS = [
    *(Scenario(SLURM, play) for play in (token, accounting, controller)),
    Scenario(replace(SLURM, parts="slurm,storage"), users),
    *(Scenario(SLURM, play, given(Controller)) for play in (rest_api, login_set)),
    *(Scenario(SLURM, play, given(Controller, RestApi)) for play in (node_set, rolling_update, autoscaling)),
    Scenario(SLURM, relocation, with_a_second_host),
]
