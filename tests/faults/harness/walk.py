"""A seeded walk through specs. Wherever it comes from, a valid one must end as it does when it is created fresh."""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

import pytest

from moorage.kube.errors import Refused
from tests.faults.harness.campaign import Setting
from tests.faults.harness.site import LAB
from tests.faults.harness.stage import Diverged
from tests.support.flux import merged

REFUSED = "refused"


@dataclass(frozen=True)
class Subject:
    setting: Setting
    kind: type
    manifest: dict
    options: Sequence[Sequence[Mapping]]
    """A valid spec has at most one of each row on top of the manifest's."""
    mistakes: Sequence[tuple[Mapping, str]]
    """Edits, each `REFUSED` or with the reason of the condition that reports it."""
    given: Callable = nullcontext
    namespace: str = LAB
    arrived: Callable | None = None
    """Given the stage and a spec, waits for it. By default, that is for `Ready`."""
    history: str = "(?!)"
    """Matches the differences that are meant to tell of earlier specs."""

    def __str__(self):
        return self.kind.api.kind


class Walk:
    def __init__(self, stage, subject, seed):
        self.counts = Counter()
        self._stage, self._subject, self._random = stage, subject, random.Random(f"{subject} {seed}")
        self._name, self._trail = subject.manifest["metadata"]["name"], []

    async def run(self, specs, mistakes):
        """Goes from each of so many valid specs to each other one, and makes so many mistakes on the way."""
        valid = self._draw(specs)
        fresh = [await self._fresh(spec) for spec in valid]
        pairs = list(itertools.permutations(range(len(valid)), 2))
        # Each mistake is undone once, and once followed by another valid spec.
        errors = [(each, undo) for each in self._subject.mistakes for undo in (True, False)]
        errors, here = self._random.sample(errors, min(mistakes, len(errors))), 0
        async with self._stage.swept():
            await self._reach(valid[here], fresh[here])
            while pairs or errors:
                if self._random.randrange(len(pairs) + len(errors)) < len(errors):
                    mistake, undo = errors.pop()
                    await self._err(valid[here], fresh[here], *mistake)
                    here = here if undo else self._random.randrange(len(valid))
                else:
                    onward = [pair for pair in pairs if pair[0] == here]
                    if onward:
                        pairs.remove(pair := self._random.choice(onward))
                    here = pair[1] if onward else pairs[0][0]
                    self.counts["valid edits"] += 1
                await self._reach(valid[here], fresh[here])
            await self._stage.delete(self._subject.kind, self._name, self._subject.namespace)
        return self.counts

    def _draw(self, count):
        """Each row's options are dealt out in turn, so that few specs try them all."""
        specs = [self._subject.manifest["spec"]] * count
        for row in self._subject.options:
            hand = list(itertools.islice(itertools.cycle(self._random.sample([{}, *row], len(row) + 1)), count))
            specs = list(map(merged, specs, self._random.sample(hand, count)))
        return [spec for index, spec in enumerate(specs) if spec not in specs[:index]]

    async def _apply(self, spec):
        self._trail.append(spec)
        await self._stage.apply({**self._subject.manifest, "spec": spec}, self._subject.namespace)

    async def _shows(self, reason=None):
        await self._stage.shows(self._subject.kind, self._name, reason, self._subject.namespace)

    async def _fresh(self, spec):
        async with self._stage.swept():
            await self._apply(spec)
            await (self._subject.arrived(self._stage, spec) if self._subject.arrived else self._shows())
            picture = await self._stage.settled()
            await self._stage.delete(self._subject.kind, self._name, self._subject.namespace)
        self.counts["specs"] += 1
        return picture

    async def _reach(self, spec, picture):
        await self._apply(spec)
        try:
            await self._stage.comes_to(picture, excused=self._subject.history)
        except Diverged as error:
            raise Diverged(f"after {self._trail[-3:]}:\n{error}") from None

    async def _err(self, spec, picture, edit, outcome):
        if outcome == REFUSED:
            with pytest.raises(Refused):
                await self._apply(merged(spec, edit))
            await self._stage.comes_to(picture, excused=self._subject.history)
        else:
            await self._apply(merged(spec, edit))
            await self._shows(outcome)
        self.counts["refused edits" if outcome == REFUSED else "bad edits stored"] += 1
