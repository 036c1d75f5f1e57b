"""Whatever befalls the operator, each step of a scenario ends as it does in a clean run."""

import random

import pytest

from tests.faults.harness.campaign import perturb, staged
from tests.faults.scenarios import (
    federation,
    flux,
    health,
    reservations,
    slurm,
    slurm_on_reservations,
    storage,
    topology,
)

PARTS = federation, slurm, slurm_on_reservations, flux, storage, reservations, health, topology
SCENARIOS = [each for part in PARTS for each in part.SCENARIOS]
ONE_OF_EACH_PART = ("node_set", "mini_cluster", "workflow", "reservation", "purchase")


@pytest.mark.parametrize("scenario", [each for each in SCENARIOS if str(each) in ONE_OF_EACH_PART], ids=str)
async def test_a_seeded_fault_in_each_step_changes_nothing(planes, scenario):
    chance = random.Random(str(scenario))
    async with staged(planes, scenario) as stage:
        counts = await perturb(stage, scenario.play, lambda faults: [chance.choice(faults)])

    assert counts.total() > counts["runs"]


@pytest.mark.campaign
@pytest.mark.timeout(7200)  # a purchase takes half an hour, waiting for namespaces to go
@pytest.mark.parametrize("scenario", SCENARIOS, ids=str)
async def test_no_fault_in_any_step_changes_anything(planes, scenario):
    async with staged(planes, scenario) as stage:
        counts = await perturb(stage, scenario.play)

    print(f"{scenario}: {len(stage.records)} steps, {dict(counts)}")
    assert all(counts.values())
