"""Amounts, as people type them."""

import pytest

from moorage.cli import arguments
from moorage.errors import MoorageError


@pytest.mark.parametrize(
    ("cpu", "others", "problem"),
    [
        ("many", [], "--cpu: 'many' is not a quantity"),
        ("many", ["hugepages-2Mi=4Mi"], "--cpu: 'many' is not a quantity"),
        ("1", ["nvidia.com/gpu=500m"], "--resource nvidia.com/gpu: 500m is not a whole number"),
        (None, ["hugepages-2Mi=4Mi"], "--resource: must have cpu or memory"),
    ],
)
def test_a_wrong_amount_is_blamed_on_its_own_option(cpu, others, problem):
    with pytest.raises(MoorageError, match=f"^{problem}"):
        arguments.requests(cpu, None, others)
