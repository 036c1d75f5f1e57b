"""Stops work that does not end. It counts this process's own cpu time and memory, so a busy machine changes nothing."""

import resource
import signal
from contextlib import contextmanager
from pathlib import Path

MOST_SECONDS = 10
MOST_BYTES = 400 * 2**20
_TICK = 0.05


class Unbounded(BaseException):
    """Not an `Exception`, which the code under test might catch."""


def _resident():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


@contextmanager
def bounded(seconds=MOST_SECONDS):
    ticks, before = 0, _resident()

    def look(*_):
        nonlocal ticks
        ticks += 1
        if ticks * _TICK > seconds:
            raise Unbounded(f"still working after {seconds} s of cpu time")
        if _resident() - before > MOST_BYTES:
            raise Unbounded(f"has grown by more than {MOST_BYTES >> 20} MiB")

    earlier = signal.signal(signal.SIGPROF, look)
    signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)
