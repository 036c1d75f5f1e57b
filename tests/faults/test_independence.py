"""A write that fails for one worker holds up no other."""

import pytest

from moorage.slurm.api import Controller, NodeSet, RestApi
from tests.faults.harness.campaign import Scenario, staged
from tests.faults.scenarios import slurm
from tests.support.proxy import Meddler, refusal


class Refusing(Meddler):
    def __init__(self, path):
        self.path, self.hits = path, 0

    async def request(self, request, forward):
        if request.method != "PATCH" or not request.path.endswith(self.path):
            return await forward()
        self.hits += 1
        return refusal(403)


@pytest.mark.parametrize("path", ["/pods/w-0/status", "/pods/w-0"])
@pytest.mark.parametrize("scenario", [Scenario(slurm.SLURM, slurm.node_set, slurm.given(Controller, RestApi))], ids=str)
async def test_a_pod_that_may_not_be_written_to_keeps_no_other_from_being_drained(planes, scenario, path):
    async with staged(planes, scenario) as stage:
        await slurm.make(stage, NodeSet, replicas=3)
        await slurm.has_workers(stage, 3)
        await stage.settled()
        stage.sites[0].leader.meddler = refusing = Refusing(path)

        stage.slurm.busy |= {"w-0", "w-1", "w-2"}
        await stage.until(lambda: ["w-0 has not been written to"] * (not refusing.hits))
        await stage.edit(NodeSet, "w", replicas=0)

        await stage.until(lambda: [name for name in ("w-1", "w-2") if not stage.slurm.nodes[name]["drained"]])
        await stage.shows(NodeSet, "w", "Refused")
        stage.sites[0].leader.meddler = Meddler()
        stage.slurm.busy.clear()
        await stage.delete(NodeSet, "w")
