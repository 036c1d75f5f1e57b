"""`moorage status`."""

import asyncio
import json
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
import typer

from moorage.capacity.amounts import rounded
from moorage.cli.options import Format
from moorage.cli.printing import coloured, printable, result, table
from moorage.insight import overview
from moorage.insight.overview import SHARES, NodeRow, Overview, QueueRow, ResourceRow
from moorage.insight.scene import Scene
from moorage.kube.builtin import Node, Pod
from moorage.kube.client import Client

_ALWAYS = ("cpu", "memory")
_PAUSE_SECONDS = 0.5
_REDRAW_SECONDS = 1
_ALTERNATE_SCREEN, _USUAL_SCREEN = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"


class _Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    verdicts: Sequence[str] = ()


async def once(client: Client, namespace: str, output: Format, *, whole: bool) -> None:
    scene = await Scene.read(client, namespace)
    await scene.read_queues()
    seen = overview.of(scene)
    result(output, text(seen, None if whole else _screen()), **msgspec.to_builtins(seen))


async def watch(client: Client, namespace: str, output: Format) -> None:
    """Redraws a terminal. A pipe gets each new state after the last, as text or as one line of JSON."""
    scene, shown = await Scene.read(client, namespace), ""
    live = output is Format.TEXT and sys.stdout.isatty()
    await scene.read_queues()
    async with scene.following():
        queues = asyncio.create_task(scene.follow_queues())
        print(_ALTERNATE_SCREEN if live else "", end="")
        try:
            seen = overview.of(scene)
            while True:
                latest = (
                    json.dumps(msgspec.to_builtins(seen)) if output is Format.JSON else text(seen, _screen()) + "\n"
                )
                if latest != shown:
                    redrawn = _HOME + latest.replace("\n", f"{_CLEAR_LINE}\n") + _CLEAR_BELOW
                    print(redrawn if live else f"{latest}\n", end="", flush=True)
                    shown = latest
                await asyncio.sleep(_PAUSE_SECONDS)
                with suppress(TimeoutError):  # the window may have been resized
                    await asyncio.wait_for(scene.changed.wait(), _REDRAW_SECONDS if live else None)
                    scene.changed.clear()
                    seen = overview.of(scene)
        finally:
            queues.cancel()
            print(_USUAL_SCREEN if live else "", end="", flush=True)


def text(seen: Overview, screen: tuple[int, int] | None = None) -> str:
    """Cut to the columns and lines of `screen`, if there is one."""
    head = [f"Operator: {printable(seen.operator)}", *map(_queue, seen.queues)]
    tables = [each for each in (_resources(seen.resources), _workers(seen), _nodes(seen.nodes)) if each.rows]
    foot = [] if seen.resources else ["No resources."]
    if first := next((row for row in seen.resources if row.verdict.troubled), None):
        where = f" -n {first.namespace}" if first.namespace else ""
        foot = [printable(f"To find the cause: moorage why {first.kind.lower()}/{first.name}{where}")]
    columns, lines = screen or (sys.maxsize, sys.maxsize)
    spare = lines - 1 - len(head) - 2 * len(foot) - 2 * len(tables)  # one line is for the prompt
    shares = _shared_out(spare, [len(each.rows) for each in tables])
    blocks = [[_cut(line, columns) for line in head]]
    blocks += [_lines(each, share, columns, paint=bool(screen)) for each, share in zip(tables, shares, strict=True)]
    blocks += [[_cut(line, columns)] for line in foot]
    return "\n\n".join("\n".join(block) for block in blocks)


async def node_table(client: Client) -> str:
    header, rows, _ = _nodes(overview.nodes(await client.list(Node), await client.list(Pod)))
    return table(header, rows)


def _screen() -> tuple[int, int] | None:
    return shutil.get_terminal_size() if sys.stdout.isatty() else None


def _shared_out(lines: int, wanted: Sequence[int]) -> list[int]:
    """Evenly, and what a short table leaves goes to the longer ones."""
    shares = [0] * len(wanted)
    for served, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__)):
        shares[index] = min(wanted[index], max(2, lines // (len(wanted) - served)))
        lines -= shares[index]
    return shares


def _lines(whole: _Table, share: int, columns: int, *, paint: bool) -> list[str]:
    kept = len(whole.rows) if share >= len(whole.rows) else share - 1
    header, *lines = (_cut(line, columns) for line in table(whole.header, whole.rows[:kept]).split("\n"))
    if paint:
        header = typer.style(header, bold=True)
        lines = [coloured(line, verdict) for line, verdict in zip(lines, whole.verdicts, strict=False)]
    more = [f"and {len(whole.rows) - kept} more lines, which --all shows"] if whole.rows[kept:] else []
    return [header, *lines, *more]


def _cut(line: str, columns: int) -> str:
    return line if len(line) <= columns else f"{line[: columns - 1]}…"


def _queue(queue: QueueRow) -> str:
    reasons = ", ".join(f"{count} {reason}" for reason, count in queue.waiting.items())
    jobs = f"{queue.running} running, {sum(queue.waiting.values())} pending" + (f" ({reasons})" if reasons else "")
    words = f"queue not known: {queue.problem}" if queue.problem else jobs
    return printable(" ".join(f"Slurm {queue.namespace}/{queue.cluster}: {words}".split()))


def _resources(rows: Sequence[ResourceRow]) -> _Table:
    cells = [(row.namespace, f"{row.kind}/{row.name}", row.reason, row.message) for row in rows]
    return _Table(("NAMESPACE", "RESOURCE", "STATUS", "DETAIL"), cells, [row.verdict for row in rows])


def _workers(seen: Overview) -> _Table:
    cells = [
        (f"{row.namespace}/{row.cluster}", row.name, row.node, "+".join(row.states) or "unknown", row.reason)
        for row in seen.workers
    ]
    verdicts = ["waiting" if row.reason else "" for row in seen.workers]
    return _Table(("CLUSTER", "WORKER", "NODE", "SLURM", "REASON"), cells, verdicts)


def _nodes(nodes: Sequence[NodeRow]) -> _Table:
    """Beside cpu and memory, only devices and what is requested."""
    rows, verdicts = [], []
    for node in nodes:
        others = {*node.used, *node.held, *node.sold, *(name for name in node.allocatable if "/" in name)}
        title = node.name if node.state == "Ready" else f"{node.name} ({node.state})"
        for index, name in enumerate((*_ALWAYS, *sorted(others.difference(_ALWAYS)))):
            rows.append(
                ("" if index else title, name, *(rounded(name, getattr(node, each).get(name, "0")) for each in SHARES))
            )
            verdicts.append("" if node.state == "Ready" else "waiting")
    return _Table(("NODE", "RESOURCE", *map(str.upper, SHARES)), rows, verdicts)
