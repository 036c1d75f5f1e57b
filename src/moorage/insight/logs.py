"""The logs of all the containers of a Slurm cluster, of one of its resources, or of a MiniCluster."""

import asyncio
import heapq
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from http import HTTPStatus
from typing import NamedTuple

from moorage.errors import MoorageError
from moorage.flux import names as flux
from moorage.flux.api import MiniCluster
from moorage.flux.extension import DISPATCHED
from moorage.insight import subjects
from moorage.kube.builtin import ContainerStatus, Pod
from moorage.kube.client import Client
from moorage.kube.errors import ApiError, Unreachable
from moorage.kube.informer import Informer
from moorage.kube.model import Resource
from moorage.kube.store import every
from moorage.kube.tail import Line, Tail
from moorage.slurm import members
from moorage.slurm.api import Controller

MOST_CONTAINERS = 500
_RETRY_SECONDS = 2


class Entry(NamedTuple):
    line: Line
    pod: str
    container: str


class Logs:
    def __init__(self, client: Client, subject: Resource, container: str | None, last: int | None) -> None:
        if not isinstance(subject, members.Daemon | MiniCluster):
            raise MoorageError(
                f"logs are of Slurm's kinds, a Slurm job or a MiniCluster, and not of a {subject.api.kind}"
            )
        self.gaps: list[str] = []
        self._client = client
        self._subject = subject
        self._container = container
        self._last = last
        self._selectors: list[dict[str, str]] = []
        self._tails: dict[tuple[str, str], Tail] = {}
        self._pods = Informer(client, Pod, namespace=subject.namespace)

    async def so_far(self, *, expecting_more: bool) -> Iterator[Entry]:
        """In the order of their times."""
        self._selectors = await self._find_selectors()
        await self._pods.list()
        sources = self._sources()
        if len(sources) > MOST_CONTAINERS:
            raise MoorageError(
                f"that is {len(sources)} containers, and {MOST_CONTAINERS} is the limit: name less, or use -c"
            )
        if not (sources or expecting_more):
            raise MoorageError(self._why_none())

        async def read(pod: Pod, container: ContainerStatus) -> list[Entry]:
            lines = self._tail(pod, container).lines(follow=False, last=self._last)
            try:
                return [Entry(line, pod.name, container.name) async for line in lines]
            except (ApiError, Unreachable) as error:
                if isinstance(error, ApiError) and error.code == HTTPStatus.FORBIDDEN:
                    raise
                self.gaps.append(f"the log of {pod.name}/{container.name} is left out: {error}")
                return []

        return heapq.merge(
            *await asyncio.gather(*(read(*source) for source in sources)), key=lambda each: each.line.time
        )

    async def follow(self, sink: Callable[[Entry], object]) -> None:
        """Goes on from `so_far`, also with new pods and restarted containers, and never returns."""
        changed, readers = asyncio.Event(), dict[tuple[str, str], asyncio.Task[None]]()
        read_to_the_end: set[tuple[str, str, int]] = set()
        known = set(self._tails)

        async def read(pod: Pod, container: ContainerStatus) -> None:
            last = self._last if (pod.metadata.uid, container.name) in known else None
            with suppress(ApiError, Unreachable):
                async for line in self._tail(pod, container).lines(last=last):
                    sink(Entry(line, pod.name, container.name))
                if not container.state.running:
                    read_to_the_end.add((pod.metadata.uid, container.name, container.restart_count))
            await asyncio.sleep(_RETRY_SECONDS)
            del readers[pod.metadata.uid, container.name]
            changed.set()

        self._pods.store.listeners.append(lambda *_: changed.set())
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._pods.run())
            while True:
                for pod, container in self._sources()[:MOST_CONTAINERS]:
                    source = pod.metadata.uid, container.name
                    if source not in readers and (*source, container.restart_count) not in read_to_the_end:
                        readers[source] = tasks.create_task(read(pod, container))
                await changed.wait()
                changed.clear()

    async def _find_selectors(self) -> list[dict[str, str]]:
        subject = self._subject
        if isinstance(subject, MiniCluster):
            return [{flux.BROKER_OF: subject.name}]
        daemons = await members.of(self._client, subject) if isinstance(subject, Controller) else [subject]
        return [members.selector(each) for each in daemons]

    def _own_pods(self) -> list[Pod]:
        pods = self._pods.store.find(every, None)
        return [pod for pod in pods if any(each.items() <= pod.metadata.labels.items() for each in self._selectors)]

    def _sources(self) -> Sequence[tuple[Pod, ContainerStatus]]:
        """A pod without a node stands for one at a peer, and has no log here."""
        return [
            (pod, container)
            for pod in self._own_pods()
            for container in pod.containers
            if pod.spec.node_name and self._wants(container.name)
            if container.state.running or container.state.terminated or container.last_state.terminated
        ]

    def _wants(self, container: str) -> bool:
        if self._container:
            return container == self._container
        return isinstance(self._subject, MiniCluster) or container != "logfile"  # which repeats its daemon

    def _tail(self, pod: Pod, container: ContainerStatus) -> Tail:
        tail = Tail(self._client, pod.key, container.name)
        return self._tails.setdefault((pod.metadata.uid, container.name), tail)

    def _why_none(self) -> str:
        subject = self._subject
        title = subjects.address(type(subject), subject.name)
        if subject.status.condition(DISPATCHED):
            return f"{title} runs at a peer. The ends of its logs come home in the ConfigMap that its Dispatch names"
        present = sorted({container.name for pod in self._own_pods() for container in pod.containers})
        if self._container and present and self._container not in present:
            return f"{title} has no container {self._container}; it has {', '.join(present)}"
        return f"no container of {title} has started; `moorage why {title.lower()} -n {subject.namespace}` says why"
