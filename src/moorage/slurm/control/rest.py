"""The operator's client for slurmrestd. Every call has a deadline, and a failure is never taken for an answer."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from http.client import HTTPException
from typing import Any, Generic, Self, TypeVar
from urllib.parse import quote

import msgspec

from moorage.errors import MoorageError
from moorage.kube.model import Manifest
from moorage.slurm.api import Controller, RestApi
from moorage.slurm.control import exchange, jwt
from moorage.slurm.control.long_queue import J, LongQueue
from moorage.slurm.plan.snapshot import Job, Reply, Reservation, SlurmNode, Snapshot

T = TypeVar("T", bound="Outcome")

VERSIONS = ("v0.0.44", "v0.0.43", "v0.0.42", "v0.0.45")
"""In order of preference. v0.0.45 comes last because it no longer tells which jobs want whole nodes."""
_MAX_REPLY = 256 * 2**20
_QUEUE_DEADLINES = 12
"""So much longer may the list of jobs take."""
_JSON = "application/json"


class SlurmError(MoorageError):
    """Slurm did not answer, or refused."""


class Unanswered(SlurmError):
    """A change may or may not have been made."""


class Rejected(SlurmError):
    """An answer came, and it was no success."""


class _NoSuchPath(Rejected):
    pass


class _Error(Reply, frozen=True):
    error: str = ""
    description: str = ""


class _Release(Reply, frozen=True):
    release: str = ""


class _Meta(Reply, frozen=True):
    slurm: _Release = _Release()


class Outcome(Reply, frozen=True):
    meta: _Meta = _Meta()
    errors: tuple[_Error, ...] = ()


class _Ping(Reply, frozen=True):
    hostname: str = ""
    responding: bool = False


class _PartitionState(Reply, frozen=True):
    state: tuple[str, ...] = ()


class _Partition(Reply, frozen=True):
    name: str
    partition: _PartitionState = _PartitionState()


class _Listing(Outcome, frozen=True):
    pings: tuple[_Ping, ...] = ()
    nodes: tuple[SlurmNode, ...] = ()
    partitions: tuple[_Partition, ...] = ()
    reservations: tuple[Reservation, ...] = ()


class _Queue(Outcome, Generic[J], frozen=True):
    jobs: tuple[J, ...] = ()


@dataclass
class _Learned:
    version: str = ""
    poll_seconds: float = 0.0
    jobs: dict[int, Job] = field(default_factory=dict)


@dataclass(frozen=True)
class Slurm:
    """One cluster's slurmrestd. As a `Source`, it is polled once however many resources read it."""

    url: str
    key: bytes = field(repr=False)
    has_backups: bool = False
    deadline: float = 10.0
    learned: _Learned = field(default_factory=_Learned, compare=False)

    @classmethod
    def of(cls, controller: Controller, rest_api: RestApi, key: bytes) -> Self:
        return cls(rest_api.url, key, controller.spec.ha.enabled)

    @property
    def interval(self) -> float:
        """Short for a small cluster. A large one gets nine tenths of its time to itself."""
        return min(max(2.0, 10 * self.learned.poll_seconds), 30.0)

    async def fetch(self) -> Snapshot:
        ping = await self.call("GET", "ping/", _Listing) if self.has_backups else _Listing()
        started = time.monotonic()
        nodes = await self.call("GET", "nodes/", _Listing)
        jobs = await self.jobs()
        partitions, reservations = [
            await self.call("GET", f"{what}/", _Listing) for what in ("partitions", "reservations")
        ]
        self.learned.poll_seconds = min(time.monotonic() - started, 2 * self.learned.poll_seconds + 0.1)
        return Snapshot(
            nodes={node.name: node for node in nodes.nodes},
            jobs=jobs,
            partitions={each.name: each.partition.state for each in partitions.partitions},
            in_control=next((each.hostname for each in ping.pings if each.responding), ""),
            release=nodes.meta.slurm.release,
            reservations=reservations.reservations,
        )

    async def jobs(self) -> Sequence[Job]:
        def once(job: Job) -> Job:
            """Or each poll would hold a second copy of the queue."""
            known = self.learned.jobs.get(job.job_id)
            return known if known and known == job else job

        jobs = await self.queue(Job, once)
        self.learned.jobs = {job.job_id: job for job in jobs}
        return jobs

    async def queue(self, kind: type[J], keep: Callable[[J], J] = lambda job: job) -> Sequence[J]:
        """With the fields of each job that `kind` names."""
        early, patient = LongQueue(kind, keep), replace(self, deadline=_QUEUE_DEADLINES * self.deadline)
        rest = await patient.call("GET", "jobs/", _Queue[kind], consume=early.take_from)  # type: ignore[valid-type]
        return (*early.jobs, *map(keep, rest.jobs))

    async def node(self, name: str) -> SlurmNode | None:
        """The node as it is this instant. None only if Slurm has said that it has no such node."""
        try:
            found = (await self.call("GET", f"node/{quote(name)}", _Listing)).nodes
        except Rejected:
            # Releases differ in how they report an unknown node. A full list leaves no doubt.
            found = (await self.call("GET", "nodes/", _Listing)).nodes
        return next((node for node in found if node.name == name), None)

    async def update_node(self, name: str, changes: Manifest) -> None:
        await self.call("POST", f"node/{quote(name)}", Outcome, changes)

    async def update_nodes(self, names: Sequence[str], changes: Manifest) -> None:
        """If this is refused, some of the nodes may have been changed."""
        if len(names) == 1:
            await self.update_node(names[0], changes)
        else:
            await self.call("POST", "nodes/", Outcome, {"name": names, **changes})

    async def delete_node(self, name: str) -> None:
        """Slurm refuses while a job or a reservation holds the node."""
        await self.call("DELETE", f"node/{quote(name)}", Outcome)

    async def call(
        self,
        method: str,
        path: str,
        reply: type[T],
        body: Any = None,
        *,
        api: str = "slurm",
        consume: exchange.Consumer | None = None,
    ) -> T:
        """Uses the best version of the API that both sides know, and looks again when an upgrade drops it."""
        for version in dict.fromkeys(filter(None, (self.learned.version, *VERSIONS))):
            try:
                outcome = await self._send(method, f"/{api}/{version}/{path}", reply, body, consume)
            except _NoSuchPath:
                continue
            self.learned.version = version
            return outcome
        raise Rejected(f"slurmrestd at {self.url} serves /{api} in none of the versions {', '.join(VERSIONS)}")

    async def _send(self, method: str, path: str, reply: type[T], body: Any, consume: exchange.Consumer | None) -> T:
        token = jwt.sign(jwt.Claims("slurm", int(time.time()) - 60, 15 * 60), self.key)
        headers = {"X-SLURM-USER-TOKEN": token, "Accept": _JSON, "Content-Type": _JSON}
        sent = b"" if body is None else msgspec.json.encode(body)
        try:
            async with asyncio.timeout(self.deadline):
                status, content = await exchange.request(method, self.url + path, headers, sent, _MAX_REPLY, consume)
        except TimeoutError as error:
            raise Unanswered(f"slurmrestd at {self.url} did not answer within {self.deadline:g} s") from error
        except (OSError, HTTPException) as error:
            raise Unanswered(f"cannot reach slurmrestd at {self.url} ({type(error).__name__})") from error
        if content is None:
            raise Rejected(f"slurmrestd at {self.url} sent more than {_MAX_REPLY >> 20} MiB")
        if status == 304:  # the database already held what was sent
            return reply()
        try:
            outcome = msgspec.json.decode(content, type=reply)
        except msgspec.DecodeError as error:
            # What slurmrestd refuses by itself, such as a token, it refuses in plain text.
            text = " ".join(content[:200].decode(errors="replace").split())
            answer = f"HTTP {status}: {text}" if status >= 400 else f"HTTP {status}, unreadably: {error}"
            raise (_NoSuchPath if status == 404 else Rejected)(f"slurmrestd at {self.url} answered {answer}") from error
        if outcome.errors or status >= 300:
            words = "; ".join(": ".join(filter(None, (each.description, each.error))) for each in outcome.errors)
            raise Rejected(f"Slurm answered: {words or f'HTTP {status}'}")
        return outcome
