"""Tells Slurm's scheduler about storage: each node's `Extra` says what it offers, and each job's what it asks."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from moorage.storage import directives, pool_usage
from moorage.storage.api import sizes

_PREFIX = "dw_"
_FREE = f"{_PREFIX}room_mib"


class NodeStorage(NamedTuple):
    free: int
    """Free bytes in the node's pool."""
    instances: frozenset[str]
    """The persistent storage that the node can mount."""


def best(hosts: Collection[NodeStorage]) -> NodeStorage | None:
    """For a worker that has no host yet. A job that could run anywhere then makes autoscaling start it."""
    instances = frozenset(name for each in hosts for name in each.instances)
    return NodeStorage(max(each.free for each in hosts), instances) if hosts else None


def constraint(wanted: Sequence[directives.Directive]) -> str:
    """Even a job that needs no space must run on nodes that offer something, since only those have an agent."""
    used = (each.name for each in wanted if each.command == directives.USE)
    return "&".join([f"{_FREE}>={pool_usage.need(wanted) // sizes.MIB}", *(f"{key}=1" for key in _keys(used))])


def asked(of_job: str) -> int:
    """The bytes in a job's constraint."""
    found = re.search(rf"{_FREE}>=([0-9]+)", of_job)
    return int(found[1]) * sizes.MIB if found else 0


def offered(of_node: str) -> int:
    """The bytes in a node's `Extra`."""
    mib = _parsed(of_node).get(_FREE)
    return mib * sizes.MIB if isinstance(mib, int) else 0


def instances(of_job: str) -> list[str]:
    """The persistent storage in a job's constraint."""
    return re.findall(rf"{_PREFIX}has_([^=]+)=1", of_job)


def is_constraint(of_job: str) -> bool:
    return _FREE in of_job


def out_of_reach(of_node: str, of_job: str) -> list[str]:
    """The persistent storage in a job's constraint that a node cannot mount."""
    offers = set(_parsed(of_node))
    return [name for name in instances(of_job) if not offers.issuperset(_keys([name]))]


def meets(of_node: str, of_job: str) -> bool:
    return _FREE in _parsed(of_node) and offered(of_node) >= asked(of_job) and not out_of_reach(of_node, of_job)


def extra(current: str, storage: NodeStorage | None) -> str:
    """A node's `Extra`, with the site's own keys kept. It is `current` itself if that says the same."""
    before = _parsed(current)
    after = {key: value for key, value in before.items() if not key.startswith(_PREFIX)}
    if storage:
        after |= {_FREE: storage.free // sizes.MIB, **dict.fromkeys(_keys(storage.instances), 1)}
    return current if after == before else json.dumps(after, separators=(",", ":"))


def _parsed(of_node: str) -> dict[str, object]:
    with suppress(ValueError):
        if isinstance(found := json.loads(of_node), dict):
            return found
    return {}


def _keys(instances: Iterable[str]) -> list[str]:
    return [f"{_PREFIX}has_{name}" for name in sorted(instances)]
