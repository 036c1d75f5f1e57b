"""Seeded inputs for a parser: a few in CI, and many in a campaign."""

from collections import Counter

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from tests.faults.boundaries.effort import bounded

ODD = [
    "\0",
    "\n",
    "\r\n",
    "\t",
    "\x1c",
    "\x85",
    "\xa0",
    "\u2028",
    "\ufeff",
    "é",
    "ß",
    "İ",
    "²",
    "٣",
    "💥",
    "\\",
    "'",
    '"',
]
NUMBERS = ["0", "1", "7", "00", "010", "99999", str(2**31), str(2**63), "9" * 31, "9" * 5000]


def spliced(*words, most=12):
    """Text made of a notation's own words, of numbers, and of characters that parsers trip over."""
    own = st.sampled_from(words)
    return st.lists(st.one_of(own, own, own, st.sampled_from(NUMBERS + ODD)), max_size=most).map("".join)


def fuzzed(inputs, *, refusal=(), campaign=5000):
    """Makes a test of a function of one input. That may return, or raise `refusal`, and must do each at times."""

    def decorate(check):
        @pytest.mark.parametrize(
            "count", [max(30, campaign // 100), pytest.param(campaign, marks=pytest.mark.campaign)]
        )
        @pytest.mark.timeout(1800)
        def test(count):
            seen = Counter()

            @seed(count)
            @settings(max_examples=count, deadline=None, database=None, suppress_health_check=list(HealthCheck))
            @given(inputs)
            def run(value):
                with bounded():
                    try:
                        check(value)
                        seen["read"] += 1
                    except refusal:
                        seen["refused"] += 1

            run()
            print(f"{seen.total()} inputs: {seen['read']} read, {seen['refused']} refused")
            assert seen["read"]
            assert seen["refused"] or not refusal

        test.__name__ = check.__name__
        return test

    return decorate


class Refusal(Exception):
    """A `ValueError` in our own words. Python's, as from `int`, would tell a user nothing."""


def ours(parse, text, *phrases):
    try:
        return parse(text)
    except ValueError as error:
        if any(phrase in str(error) for phrase in phrases):
            raise Refusal from error
        raise
