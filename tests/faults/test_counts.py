"""Bounds on what the operator sends. They do not depend on the machine."""

import pytest

from moorage.slurm.api import Controller, NodeSet, RestApi
from tests.faults.harness.campaign import Scenario, staged
from tests.faults.scenarios import flux, slurm
from tests.support.flux import manifest

WORKERS = 24


@pytest.mark.parametrize("scenario", [Scenario(slurm.SLURM, slurm.node_set, slurm.given(Controller, RestApi))], ids=str)
async def test_an_update_drains_many_workers_with_one_request(planes, scenario):
    async with staged(planes, scenario) as stage:
        await slurm.make(stage, NodeSet, replicas=WORKERS, updateStrategy={"rollingUpdate": {"maxUnavailable": "100%"}})
        await slurm.has_workers(stage, WORKERS)
        await stage.settled()
        stage.slurm.requests.clear()

        await stage.edit(NodeSet, "w", slurmd={"env": [{"name": "A", "value": "b"}]})
        await slurm.has_workers(stage, WORKERS)

        requests = stage.slurm.requests
        assert 0 < requests["POST", "nodes"] + requests["POST", "node"] <= WORKERS + WORKERS // 8
        await stage.delete(NodeSet, "w")  # or it would replace its workers when their records are cleared


@pytest.mark.parametrize("scenario", flux.SCENARIOS, ids=str)
async def test_a_mini_cluster_takes_few_writes(planes, scenario):
    async with staged(planes, scenario) as stage:
        async with stage.step("create"):
            await stage.apply(manifest(size=1, runner={"command": "true"}))
            await flux.has_brokers(stage, 1)

        (writes,) = stage.records["create"].writes.values()
        assert 0 < writes <= 8
