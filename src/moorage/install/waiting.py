"""Waiting for a cluster, with an end."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from moorage.errors import MoorageError


async def until(failure: str, patience: float, obstacle: Callable[[], Awaitable[str]]) -> None:
    deadline = time.monotonic() + patience
    while problem := await obstacle():
        if time.monotonic() > deadline:
            raise MoorageError(f"after {patience:.0f} s, {failure}: {problem}")
        await asyncio.sleep(0.2)
