"""What a benchmark reports: a value, and the limit that it is to stay within."""

from typing import NamedTuple

ROUNDS = range(3)
"""For the ratios that are close to their limits. A shared machine's speed changes from one minute to the next."""


class Figure(NamedTuple):
    work: str
    measure: str
    value: float
    unit: str = ""
    limit: float | None = None
    basis: str = ""
    """A note on the runs behind the value."""
    ours: str = ""
    baseline: str = ""
    """The two measurements from which a ratio was taken."""

    @classmethod
    def ratio(cls, work, measure, ours, theirs, unit, *, limit):
        return cls(
            work, measure, ours / theirs, "", limit, "", *(f"{rounded(each)} {unit}".strip() for each in (ours, theirs))
        )

    @classmethod
    def median_ratio(cls, work, measure, pairs, unit="s", *, limit):
        """Of pairs, ours and theirs, each taken side by side."""
        ratios = sorted(cls.ratio(work, measure, *pair, unit, limit=limit) for pair in pairs)
        median, spread = ratios[len(ratios) // 2], f"{rounded(ratios[0].value)} to {rounded(ratios[-1].value)}"
        return median._replace(basis=f"{len(ratios)} rounds gave {spread}")

    def with_shipped(self, seconds):
        return self._replace(basis=f"{self.basis}; untuned, it takes {rounded(seconds)} s")

    @property
    def holds(self):
        return self.limit is None or self.value <= self.limit


def rounded(value):
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.{1 if value >= 10 else 2}f}"


def announced(what, *values):
    """Prints the figures of a round as it ends, and returns them."""
    print(f"{what}: {', '.join(map(rounded, values))}", flush=True)
    return values


def growth(work, small, large):
    """What each object costs in the larger of two runs, against what it costs in the smaller."""
    work = f"{work}, {large.count:,} against {small.count:,}"
    times = (1000 * run.seconds / run.count for run in (large, small))
    yield Figure.ratio(work, "time for each", *times, "ms", limit=1.5)
    sizes = (1000 * run.grown_mb / run.count for run in (large, small))
    yield Figure.ratio(work, "memory for each", *sizes, "kB", limit=1.5)
