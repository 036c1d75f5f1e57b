"""Plays a scenario under faults. Each step starts from the clean run's state, so a run tries a fault in every step."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext
from dataclasses import dataclass

from tests.faults.harness.faults import Refuse, every_fault
from tests.faults.harness.site import opened
from tests.faults.harness.stage import Stage


@dataclass(frozen=True)
class Setting:
    parts: str
    prepare: Callable = nullcontext
    """Given the stage, an asynchronous context within which scenarios can be played."""
    chance: Sequence[str] = ()
    """Patterns of text that is random, to be looked for in names and in `.path.of.field=value`."""
    planes: Sequence[str] = ("first_plane",)
    """Fixtures. Users act on the first."""
    left_out: str = "(?!)"
    """A pattern for the names of objects that are not compared one by one."""


@dataclass(frozen=True)
class Scenario:
    setting: Setting
    play: Callable
    given: Callable = nullcontext
    """As `Setting.prepare`, for what only this scenario stands on."""

    def __str__(self):
        return self.play.__name__


@asynccontextmanager
async def staged(planes, scenario):
    async with AsyncExitStack() as stack:
        sites = [await stack.enter_async_context(opened(plane, scenario.setting.parts)) for plane in planes]
        stage = Stage(sites, scenario.setting.chance, scenario.setting.left_out)
        await stack.enter_async_context(scenario.setting.prepare(stage))
        await stack.enter_async_context(stage.swept())
        await stack.enter_async_context(scenario.given(stage))
        yield stage


async def perturb(stage, play, choose=list):
    """Tries the faults that `choose` picks among those of each step. Returns how often each type struck."""
    async with stage.swept():
        await play(stage)
    plans = {
        name: choose([fault for site in stage.sites for fault in every_fault(site, record)])
        for name, record in stage.records.items()
    }
    counts = Counter()
    while any(plans.values()):
        stage.faults = {name: plan.pop(0) for name, plan in plans.items() if plan}
        async with stage.swept():
            await play(stage)
        counts["runs"] += 1
        for fault in stage.faults.values():
            counts[str(fault.status) if isinstance(fault, Refuse) else type(fault).__name__] += fault.hits
    return counts
