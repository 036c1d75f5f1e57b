"""A pass over thousands of workers computes for long, and admission and other passes must not wait for that."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Sized
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_MANY = 1000
_BETWEEN_PAUSES = 200


async def plan(workers: Sized, decide: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """`decide` must not use the cache, since for many workers it runs in a thread."""
    return await asyncio.to_thread(decide, *args, **kwargs) if len(workers) > _MANY else decide(*args, **kwargs)


async def with_pauses(items: Iterable[T]) -> AsyncIterator[T]:
    """For work that needs the cache, and so cannot be left to a thread."""
    for number, item in enumerate(items, 1):
        yield item
        if number % _BETWEEN_PAUSES == 0:
            await asyncio.sleep(0)
