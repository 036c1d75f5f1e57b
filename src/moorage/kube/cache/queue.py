"""Keys that need a pass. Many are worked on at once, and none by two workers."""

import asyncio
import random
from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)


def back_off(failures: int, *, ceiling: float = 60.0) -> float:
    """Seconds to wait after so many failures in a row, spread so that keys do not retry in step."""
    return min(0.05 * 2.0 ** min(failures - 1, 20), ceiling) * random.uniform(0.75, 1.0) if failures else 0.0


class WorkQueue(Generic[K]):
    def __init__(self) -> None:
        self._line: asyncio.Queue[K] = asyncio.Queue()
        self._wanted: set[K] = set()
        self._running: set[K] = set()
        self._timers: dict[K, asyncio.TimerHandle] = {}
        self._failures: dict[K, int] = {}

    def __len__(self) -> int:
        return len(self._wanted)

    def failures(self, key: K) -> int:
        """How many of its passes have failed since the last one that did not."""
        return self._failures.get(key, 0)

    def add(self, key: K) -> None:
        """Ask for a pass. If one is running, another follows it."""
        if key not in self._wanted:
            self._wanted.add(key)
            if key not in self._running:
                self._line.put_nowait(key)

    def close(self) -> None:
        """Drop the keys that wait, now or for later."""
        for timer in self._timers.values():
            timer.cancel()
        self._wanted.clear()

    async def take(self) -> K:
        key = await self._line.get()
        self._wanted.remove(key)
        self._running.add(key)
        if timer := self._timers.pop(key, None):
            timer.cancel()  # the pass that starts now sets its own
        return key

    def done(self, key: K, *, failed: bool = False, again_in: float | None = None) -> None:
        """End the pass. A failed one is repeated after a pause that doubles each time."""
        self._running.remove(key)
        if failed:
            self._failures[key] = self.failures(key) + 1
            pause = back_off(self._failures[key])
            again_in = pause if again_in is None else min(pause, again_in)
        else:
            self._failures.pop(key, None)
        if key in self._wanted:
            self._line.put_nowait(key)
        elif again_in is not None:
            self._timers[key] = asyncio.get_running_loop().call_later(again_in, self.add, key)
