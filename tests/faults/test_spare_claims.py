"""A gang's claim to a spare is a compare-and-swap, which may be lost while the pass's other writes succeed."""

import pytest

from tests.faults.harness.campaign import perturb, staged
from tests.faults.harness.faults import Refuse
from tests.faults.scenarios import health


class RefuseClaims(Refuse):
    async def request(self, request, forward):
        return await super().request(request, forward) if "/holds/r-" in request.path else await forward()


@pytest.mark.parametrize(
    "scenario", [each for each in health.SCENARIOS if each.play is health.gang_on_a_spare], ids=str
)
async def test_a_gang_keeps_its_own_hold_until_its_claim_to_a_spare_is_written(planes, scenario):
    async with staged(planes, scenario) as stage:
        counts = await perturb(stage, scenario.play, lambda faults: [RefuseClaims(faults[0].site, 409)])

    assert counts["409"]
