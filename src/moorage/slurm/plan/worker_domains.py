"""Which domain of the network a new worker is sent to: that of its job's other workers, or its predecessor's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import NamedTuple

from moorage.capacity import predicates, quota
from moorage.capacity.api.amounts import A_POD, Amounts
from moorage.capacity.api.topology import Path
from moorage.kube.model import Manifest
from moorage.kube.model.builtin import Node
from moorage.slurm.api import NodeSet, names
from moorage.slurm.build.topology import Shape
from moorage.slurm.plan import members
from moorage.slurm.plan.worker import Worker
from moorage.text import hostlist


def remembered(node_set: NodeSet) -> dict[str, Path]:
    """By slot."""
    stated = node_set.status.moorage.domains or {}
    return {slot: path_in(text) for text, ranges in stated.items() for slot in members.remembered(node_set, ranges)}


def to_remember(node_set: NodeSet, shape: Shape, slots: Collection[str], workers: Iterable[Worker]) -> dict[str, str]:
    """For the status. A slot keeps its domain while it has no host, if it is wanted or may be woken."""
    scaling, wanted = node_set.spec.moorage.autoscaling, set(slots)
    most = scaling.max_replicas if scaling else 0
    paths = remembered(node_set) | {each.slot: shape.path_of(each.host) for each in workers if each.host}
    ordinals = defaultdict(list)
    for slot, path in paths.items():
        if len(path) == len(shape.levels) and slot.isdecimal() and (slot in wanted or int(slot) < most):
            ordinals["/".join(path)].append(int(slot))
    return {} if node_set.spec.per_node else {text: hostlist.ranges(numbers) for text, numbers in ordinals.items()}


def path_in(text: str) -> Path:
    """No label's value has a slash."""
    return tuple(text.split("/")) if text else ()


def can_be_sent(node_set: NodeSet) -> bool:
    """The others have their hosts chosen for them."""
    spec = node_set.spec
    return not (spec.per_node or spec.pin_to_node or spec.moorage.reservation or node_set.borrowed)


class Host(NamedTuple):
    node: Node
    free: Amounts
    has_worker: bool


class Fitting(NamedTuple):
    """How many more workers a host can take."""

    apart: int = 0
    """With their wish for a host each."""
    in_all: int = 0


class Needs(NamedTuple):
    """Of one worker of a set."""

    spec: Manifest
    demand: Amounts
    must_be_alone: bool
    prefers_to_be_alone: bool

    @classmethod
    def of(cls, template: Manifest) -> "Needs":
        spec, labels = template["spec"], template["metadata"]["labels"]
        must, prefers = (predicates.is_anti_affine(spec, labels, required_only=each) for each in (True, False))
        return cls(spec, quota.demand_of(spec, "limits", "requests") + A_POD, must, prefers)

    def fitting(self, host: Host) -> Fitting:
        if not (host.node.schedulable and predicates.accepts(host.node, self.spec)):
            return Fitting()
        by_size = max(0, min(host.free[name] // amount for name, amount in self.demand.items()))
        apart = min(by_size, 0 if host.has_worker else 1) if self.prefers_to_be_alone else by_size
        return Fitting(apart, apart if self.must_be_alone else by_size)


@dataclass
class Room:
    """How many more workers of one set each of the narrowest domains can take."""

    apart: Counter[Path] = field(default_factory=Counter)
    """Each on a host that has no other."""
    in_all: Counter[Path] = field(default_factory=Counter)

    @classmethod
    def of(cls, template: Manifest, shape: Shape, hosts: Iterable[Host]) -> "Room":
        needs, room = Needs.of(template), cls()
        for host in hosts:
            if path := shape.path_of(host.node):
                fitting = needs.fitting(host)
                room.apart[path] += fitting.apart
                room.in_all[path] += fitting.in_all
        return room

    def take(self, path: Path) -> None:
        for counts in (self.apart, self.in_all):
            counts[path] = max(0, counts[path] - 1)

    def tier(self, *, sharing: bool) -> Counter[Path]:
        return +(self.in_all if sharing else self.apart)


class Option(NamedTuple):
    """The workers that a job could have in one domain."""

    present: Sequence[str]
    woken: Mapping[str, Path]
    size: int
    """How many more the domain could take."""
    last: Mapping[str, Path]

    def cost(self, workers: Iterable[str]) -> tuple[int, int, int]:
        """How many of these would be woken, how many of those in another place than before, and its size."""
        woken = [name for name in workers if name in self.woken]
        return len(woken), sum(self.last.get(name) != self.woken[name] for name in woken), self.size

    def least_cost(self, count: int) -> tuple[int, int, int]:
        """For a job of so many nodes."""
        woken = max(0, count - len(self.present))
        return woken, max(0, woken - sum(self.last.get(name) == path for name, path in self.woken.items())), self.size


@dataclass
class Domains:
    """For one pass, by the workers' names in Slurm. What it sends to a domain takes up room there."""

    shape: Shape
    located: dict[str, Path]
    """Those that have a pod, or have been given a domain. The path is empty if it is not known."""
    last: Mapping[str, Path]
    set_of: Mapping[str, str]
    """For those that can be sent to a domain."""
    room_of: Callable[[str], Room]

    def options(self, suitable: Sequence[str], first: Collection[str], sets: Collection[str]) -> Iterator[list[Option]]:
        """The narrowest domains first, and hosts that are shared only if need be. Only `sets` have workers woken."""
        sleeping = [name for name in suitable if name not in self.located and self.set_of.get(name) in sets]
        sleeping.sort(key=lambda name: (name not in first, name in self.last))
        for depth in range(len(self.shape.levels), 0, -1):
            present = _by_domain(suitable, self.located, depth)
            familiar = _by_domain((name for name in sleeping if name not in first), self.last, depth)
            ahead = [name for name in sleeping if name in first]
            for sharing in (False, True):
                room = self._room(sets if sleeping else (), depth, sharing=sharing)
                yield [
                    self._option(present[domain], chain(ahead, familiar[domain], sleeping), room[domain])
                    for domain in sorted(present.keys() | room.keys())
                ]

    def send(self, name: str, path: Path) -> None:
        self.located[name] = path
        self.room_of(self.set_of[name]).take(path)

    def choose(self, name: str, *, packs: bool) -> Path:
        """For a worker that is about to get a pod. Empty if it is left to the scheduler.

        It goes to its predecessor's domain, or as near as there is room. Without a predecessor, one that `packs` goes
        to the smallest domain, so that large ones stay whole.
        """
        last = self.last.get(name, ())
        if name in self.located or name not in self.set_of or not (last or packs):
            return self.located.get(name, ())
        room = self.room_of(self.set_of[name])
        options = [path for path in room.tier(sharing=True) if not last or path[0] == last[0]]
        if not options:
            return ()
        best = min(options, key=lambda path: (-_shared(path, last), not room.apart[path], room.apart[path], path))
        self.send(name, best)
        return best

    def _room(self, sets: Collection[str], depth: int, *, sharing: bool) -> dict[Path, dict[str, Counter[Path]]]:
        """By domain, and then by set."""
        found = defaultdict[Path, dict[str, Counter[Path]]](dict)
        for each in sets:
            for path, count in self.room_of(each).tier(sharing=sharing).items():
                found[path[:depth]].setdefault(each, Counter())[path] = count
        return found

    def _option(self, present: Sequence[str], sleeping: Iterable[str], room: Mapping[str, Counter[Path]]) -> Option:
        vacancies = {each: chain.from_iterable(repeat(*pair) for pair in room[each].most_common()) for each in room}
        woken: dict[str, Path] = {}
        for name in sleeping:
            if not vacancies:
                break
            if name not in woken and (its_set := self.set_of[name]) in vacancies:
                if path := next(vacancies[its_set], None):
                    woken[name] = path
                else:
                    del vacancies[its_set]
        return Option(present, woken, sum(counts.total() for counts in room.values()), self.last)


def sent_to(pod: Manifest, shape: Shape, path: Path, *, strictly: bool) -> Manifest:
    """A large cluster's scheduler scores only some of the nodes, so it follows a mere preference only at times."""
    labels = dict(zip(shape.levels, path, strict=False))
    if strictly:
        annotations = {**pod["metadata"]["annotations"], names.DOMAIN: "/".join(path)}
        return {
            **pod,
            "metadata": {**pod["metadata"], "annotations": annotations},
            "spec": predicates.confined(pod["spec"], labels),
        }
    spec = pod["spec"]
    for depth in range(1, len(labels) + 1):
        spec = predicates.preferring(spec, dict([*labels.items()][:depth]), weight=100)
    return {**pod, "spec": spec}


def _by_domain(workers: Iterable[str], paths: Mapping[str, Path], depth: int) -> dict[Path, list[str]]:
    found = defaultdict(list)
    for name in workers:
        if name in paths:
            found[paths[name][:depth]].append(name)
    return found


def _shared(path: Path, other: Path) -> int:
    return sum(path[:depth] == other[:depth] for depth in range(1, len(path) + 1))
