"""Runs the tests of real LVM and the demo, or another command, in a guest that shares nothing with this machine."""

import argparse
import asyncio
import os
import sys
import tempfile
from pathlib import Path

from moorage.errors import MoorageError
from moorage.host import cache
from tools.guest import disk, machine


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser("python -m tools.guest", description=__doc__)
    parser.add_argument("--minutes", type=float, default=120, help="cut the power after so long (default: 120)")
    parser.add_argument("--slow", type=int, default=6, help="without KVM, slow the guest's clock so much (default: 6)")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="runs as root, in a copy of the checkout")
    options = parser.parse_args(words)
    if options.minutes <= 0 or options.slow < 1:
        parser.error("--minutes must be above 0, and --slow at least 1")

    machine.require()
    os.nice(10)
    cache.directory().mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache.directory(), prefix=".guest-") as scratch:  # for hard links
        boot = asyncio.run(disk.build(Path(scratch), options.command or ["sh", "tools/guest/files/checks.sh"]))
        return machine.run(boot, Path(scratch), seconds=options.minutes * 60, slow=options.slow)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except MoorageError as error:
        sys.exit(f"error: {error}")
