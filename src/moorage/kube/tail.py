"""Read a container's log, as `kubectl logs` does, and across broken connections."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from moorage.kube import wire
from moorage.kube.builtin import Pod
from moorage.kube.client import Client
from moorage.kube.model import Key


class Line(NamedTuple):
    time: bytes
    """In UTC and of a fixed width, so that it sorts."""
    text: bytes


class Tail:
    """Each line is given once, however often `lines` is called."""

    def __init__(self, client: Client, pod: Key, container: str) -> None:
        self._client = client
        self._pod = pod
        self._container = container
        self._time = b""
        self._given_at_that_time = 0

    async def lines(self, *, follow: bool = True, last: int | None = None) -> AsyncIterator[Line]:
        """Following ends when the container has, or the server has ended the stream. `last` limits the first call."""
        query = {"container": self._container, "follow": str(follow).lower(), "timestamps": "true"}
        if self._time:
            query["sinceTime"] = self._time.decode()  # which the server rounds down to a second
        elif last is not None:
            query["tailLines"] = str(last)
        repeats = self._given_at_that_time
        async for line in wire.lines(self._client.stream(Pod.api.path(*self._pod, "log"), query), last=True):
            time, _, text = line.partition(b" ")
            if not time[:4].isdigit():
                continue  # the kubelet's word that it has no log to give
            if time == self._time and repeats:
                repeats -= 1
            elif time >= self._time or not repeats:
                self._given_at_that_time = self._given_at_that_time + 1 if time == self._time else 1
                self._time, repeats = time, 0
                yield Line(time, text.removesuffix(b"\r"))
