"""Each valid spec is reached from any other, and each bad edit can be undone."""

import random

import pytest

from moorage.kube.errors import Refused
from moorage.storage.api import NnfNodeStorage, Workflow
from tests.faults.harness.campaign import Scenario, staged
from tests.faults.harness.walk import Walk
from tests.faults.scenarios import storage
from tests.faults.scenarios.specs import SUBJECTS
from tests.support.storage import SCRATCH, STATES


@pytest.mark.parametrize("scenario", [each for each in SUBJECTS if str(each) in ("Token", "Reservation")], ids=str)
async def test_a_short_walk(planes, scenario):
    async with staged(planes, scenario) as stage:
        counts = await Walk(stage, scenario, 0).run(specs=2, mistakes=3)

    assert counts["valid edits"] >= 2


@pytest.mark.campaign
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("scenario", SUBJECTS, ids=str)
async def test_a_walk_between_all_pairs_of_specs_and_through_every_mistake(planes, scenario):
    async with staged(planes, scenario) as stage:
        counts = await Walk(stage, scenario, 1).run(specs=5, mistakes=100)

    print(f"{scenario}: {dict(counts)}")
    assert counts["valid edits"] >= counts["specs"] * (counts["specs"] - 1) > 0


@pytest.mark.campaign
@pytest.mark.parametrize("scenario", [Scenario(storage.STORAGE, storage.workflow)], ids=str)
async def test_a_workflow_shrugs_off_bad_edits_and_reaches_teardown_from_each_state(planes, scenario):
    """Its spec only moves forward, so this is all the walking that there is to do."""
    chance, refused = random.Random(1), 0
    fixed = [{"userID": 1002}, {"dwDirectives": [f"{SCRATCH}2"]}, {"jobID": "other"}, {"desiredState": "Over"}]
    async with staged(planes, scenario) as stage:
        start = await stage.settled()
        for index, state in enumerate(STATES[:-1]):
            await storage.propose(stage, "job", SCRATCH, storage.COPY_IN, storage.COPY_OUT)
            if index:
                await storage.walk(stage, "job", "Setup", state)
            before = await stage.settled()
            edits = [*fixed, *({"desiredState": each} for each in STATES[:index] + STATES[index + 2 : -1])]
            for edit in chance.sample(edits, len(edits)):
                with pytest.raises(Refused):
                    await stage.edit(Workflow, "job", **edit)
                refused += 1
            assert await stage.settled() == before

            await stage.edit(Workflow, "job", desiredState="Teardown", hurry=chance.random() < 0.5)

            await storage.reached(stage, "job")
            assert not await stage.client.list(NnfNodeStorage)
            await stage.delete(Workflow, "job")
            await stage.comes_to(start)
    print(f"Workflow: Teardown from {len(STATES) - 1} states, {refused} refused edits")
