"""Waiting on conditions. A test never sleeps for a fixed time."""

import asyncio
import inspect
import time


async def eventually(check, *, timeout=30, interval=0.05, longest=0):
    """Call `check` until it returns something true, and return that.

    A failed assertion in it means "not yet", and so does a field that an object has yet to get.
    The pause between two calls grows from `interval` to `longest`.
    """
    deadline = time.monotonic() + timeout
    while True:
        try:
            outcome = check()
            if inspect.isawaitable(outcome):
                outcome = await outcome
            if outcome:
                return outcome
            failure = AssertionError(f"still {outcome!r} after {timeout} s")
        except (AssertionError, KeyError) as error:
            failure = error
        if time.monotonic() > deadline:
            raise failure
        await asyncio.sleep(interval)
        interval = max(interval, min(1.25 * interval, longest))
