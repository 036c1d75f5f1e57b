"""The processes of a sandbox, as the host sees them."""

from contextlib import suppress
from pathlib import Path


def descendants(root):
    """The id and the start time of `root` and of every process below it."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, parent, *rest = stat.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        if state != "Z":
            found[int(stat.parent.name)] = (int(parent), rest[17])
    family = {root} if root else set(found)
    while more := {pid for pid, (parent, _) in found.items() if parent in family} - family:
        family |= more
    return {(pid, found[pid][1]) for pid in family}


def running_in(box, *words, part="cmdline"):
    """The ids of a sandbox's processes that have these words in a row, in their command or their `environ`."""
    found, wanted = [], "\0".join([*words, ""]).encode()
    for pid, _ in descendants(int(box.state.pid_file.read_text())):
        with suppress(OSError):
            found += [pid] * (wanted in Path(f"/proc/{pid}/{part}").read_bytes())
    return sorted(found)
