"""Prints the figures of a soak, and exits with 1 if one is past its limit. Needs root, and a sandbox with Flux."""

import argparse
import asyncio
import logging
import sys
from contextlib import AsyncExitStack

from benchmarks import report, usage
from benchmarks.figures import Figure
from benchmarks.soak.faults import SPARED, Faults
from benchmarks.soak.ledger_audit import LedgerAudit
from benchmarks.soak.pods import Backfill, Claims, MiniClusters
from benchmarks.soak.quarantine import BadDevice
from benchmarks.soak.slurm_jobs import SlurmJobs
from moorage.framework import operator
from moorage.images import flux
from moorage.sandbox import lifecycle
from tests.support.sandbox import new_sandbox
from tests.support.tasks import running


async def soak(box, rounds, quiet_minutes):
    async with lifecycle.connect(box.state) as client, AsyncExitStack() as stack:
        faults, ledger = Faults(box, client), LedgerAudit(client)
        streams = [
            await stack.enter_async_context(each(box, client)) for each in (SlurmJobs, MiniClusters, Claims, Backfill)
        ]
        device = BadDevice(box, client)
        await device.install_check()
        await stack.enter_async_context(running(ledger.audit()))

        async def wait_for_successes():
            await asyncio.gather(*(each.wait_for_success() for each in streams))

        for node in (("node2", "node3") * rounds)[:rounds]:
            for fault in (faults.leader, faults.agent, faults.api_server, faults.node):
                await wait_for_successes()
                print(f"killing the {fault.__name__} ...", file=sys.stderr, flush=True)
                await fault(node)
            print(f"breaking a device of {node} ...", file=sys.stderr, flush=True)
            async with device.broken(node):
                await wait_for_successes()
        await wait_for_successes()

        processes, sizes = {"leader": await faults.leaders_process(), "agent": faults.agents_process(SPARED)}, []
        for _ in range(2):  # the first half fills every cache
            await asyncio.sleep(30 * quiet_minutes)
            sizes.append({name: usage.resident_mb(pid) for name, pid in processes.items()})

        figures = [figure for stream in streams for figure in await stream.finish(faults.has_hit)]
    earlier = f"to {quiet_minutes / 2:g} minutes earlier"
    return [
        *figures,
        ledger.figure,
        device.figure,
        Figure("The standby", "slowest take-over", max(faults.take_overs), "s", 20, f"{rounds} kills"),
        *(Figure.ratio(f"The {n}'s memory", earlier, sizes[1][n], sizes[0][n], "MB", limit=1.03) for n in processes),
    ]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--rounds", type=int, default=2, help="of four kills and a quarantine each (default: 2)")
    parser.add_argument("--calm", type=float, default=5, metavar="MINUTES", help="of work after them (default: 5)")
    options = parser.parse_args()
    if not asyncio.run(flux.images()):
        sys.exit(f"the soak needs Flux: {flux.HOW_TO_GET}")
    logging.disable(logging.WARNING)  # our own watches break with the API server
    with new_sandbox() as box:
        box.kubectl("scale", "-n", operator.NAMESPACE, "deployment", operator.NAME, "--replicas=2")
        figures = asyncio.run(soak(box, options.rounds, options.calm))
    print(report.table(figures))
    sys.exit(not all(each.holds for each in figures))


main()
