"""Conditions that are worked out from variants."""

import pytest

from moorage.install.chart.template import Setting, condition, render

ALL = [Setting(each) for each in ("", "a", "b", "c", "ab", "ac", "bc", "abc")]


@pytest.mark.parametrize(
    ("holds", "expected"),
    [("a ab ac abc", "a"), ("ab abc", "and a b"), ("ab c ac bc abc", "or (and a b) c")],
)
def test_the_condition_is_the_short_one(holds, expected):
    assert condition([Setting(each) for each in holds.split()], ALL) == expected


def test_what_a_switch_takes_away_is_refused():
    without = [{"metadata": {"name": "x"}, "old": 1}]

    with pytest.raises(ValueError, match="takes away"):
        render({Setting(): without, Setting("a"): [{"metadata": {"name": "x"}}]})


def test_what_a_switch_changes_is_refused():
    with pytest.raises(ValueError, match="needs a Hole"):
        render({Setting(on): [{"metadata": {"name": "x"}, "size": len(on)}] for on in ("", "a")})
