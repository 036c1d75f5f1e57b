"""Requests to one API server. Nothing here is global, so a process may hold a client per cluster."""

import asyncio
import copy
import re
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, Self
from urllib.parse import quote

import aiohttp
import msgspec
from msgspec import Raw

from moorage import __version__
from moorage.errors import MoorageError
from moorage.kube import metrics
from moorage.kube.client import bodies, liveness, proxies, wire
from moorage.kube.client.credentials import Access, Credentials
from moorage.kube.errors import ApiError, NotFound, Refused, Unreachable, without_queries
from moorage.kube.model import FIELD_MANAGER, Api, Key, Manifest, Model, R, Resource

APPLY_PATCH = "application/apply-patch+yaml"
JSON_PATCH = "application/json-patch+json"
MERGE_PATCH = "application/merge-patch+json"
STRATEGIC_PATCH = "application/strategic-merge-patch+json"
WATCH_SECONDS = 300
_JSON = "application/json"
_METADATA = "application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1"

_IN_FLIGHT = 32
_PAGE_SIZE = 500
_MISFIT = "failed to create typed patch object"

Query = Mapping[str, str]
OnWarning = Callable[[str], None] | None


class _ListMeta(Model, frozen=True):
    resource_version: str = ""
    next_page: str = msgspec.field(name="continue", default="")
    remaining_item_count: int = 0


class Page(Model, frozen=True):
    """Part of a list. The items stay undecoded, so that one of them cannot spoil the others."""

    metadata: _ListMeta
    items: list[Raw] | None = None


class WatchEvent(Model, frozen=True):
    type: str
    object: Raw


class _Cause(Model, frozen=True):
    reason: str = ""


class _Details(Model, frozen=True):
    name: str = ""
    causes: list[_Cause] = []


class _Failure(Model, frozen=True):
    code: int = 500
    message: str = ""
    details: _Details | None = None


class Client:
    """Use as `async with Client(credentials) as client`."""

    def __init__(self, credentials: Credentials, *, deadline: float = 30.0, most_bytes: int = 2**40) -> None:
        """`most_bytes` limits each answer, for a server that is someone else's."""
        self._most_bytes = most_bytes
        self._credentials = credentials
        self._deadline = deadline
        self.fence: Callable[[], None] = lambda: None

    async def __aenter__(self) -> Self:
        def session(**options: Any) -> aiohttp.ClientSession:
            return aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, **options),
                timeout=aiohttp.ClientTimeout(),
                headers={"User-Agent": f"moorage/{__version__}"},
            )

        self._requests = session()
        self._streams = session()  # they last for minutes, and must not take the slots of requests
        self._watches = session(socket_factory=liveness.kept_alive)
        self._heartbeats = session(keepalive_timeout=WATCH_SECONDS)
        self._heartbeat = liveness.Heartbeat(self._is_answered)
        self._slots = asyncio.Semaphore(_IN_FLIGHT)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._heartbeat.stop()
        for session in (self._requests, self._streams, self._watches, self._heartbeats):
            await session.close()

    def fenced(self, fence: Callable[[], None]) -> Self:
        """A client on the same connections that calls `fence` just before each write, and queues apart from this."""
        fenced = copy.copy(self)
        fenced.fence = fence
        fenced._slots = asyncio.Semaphore(_IN_FLIGHT)
        return fenced

    async def access(self) -> Access:
        return await self._credentials.current()

    async def get(self, kind: type[R], key: Key) -> R | None:
        try:
            return _decoded(kind, await self.request("GET", _path(kind.api, key)))
        except NotFound:
            return None

    async def get_json(self, obj: Resource) -> Manifest:
        """With all that the models leave out, such as other managers' fields."""
        whole: Manifest = msgspec.json.decode(await self.request("GET", obj.api.path(*obj.key)))
        return whole

    async def list(self, kind: type[R], namespace: str = "", *, labels: Query | None = None) -> list[R]:
        query = {"labelSelector": selector(labels)} if labels else {}
        return [
            _decoded(kind, item) async for page in self.pages(kind.api, namespace, query) for item in page.items or ()
        ]

    async def create(
        self, kind: type[R], manifest: Manifest, *, dry_run: bool = False, on_warning: OnWarning = None
    ) -> R:
        path = kind.api.path(manifest["metadata"].get("namespace", ""))
        query = {"fieldValidation": "Strict"} | ({"dryRun": "All"} if dry_run else {})
        return wire.decode(kind, await self.request("POST", path, manifest, query=query, on_warning=on_warning))

    async def dry_run_create(self, kind: type[Resource], manifest: Manifest) -> Refused | None:
        """Why the server would refuse to create an object like this one, of whatever name."""
        metadata = {**manifest["metadata"], "name": "", "generateName": "check-"}
        try:
            await self.create(kind, {**manifest, "metadata": metadata}, dry_run=True)
        except Refused as error:
            return error
        return None

    async def allows(self, review: Api, who: Manifest, verb: str, api: Api, **where: str) -> bool:
        """Asks for an access review. `where` may have a `namespace` and a `name`."""
        what = {"verb": verb, "group": api.group, "resource": api.plural, **where}
        reply = await self.request("POST", review.path(), {"spec": {**who, "resourceAttributes": what}})
        return bool(msgspec.json.decode(reply)["status"]["allowed"])

    async def apply(self, manifest: Manifest, *, api: Api | None = None, metadata_only: bool = False) -> bytes:
        """Server-side apply, taking over any field that someone else has set."""
        api = api or Api.of(manifest["apiVersion"], manifest["kind"])
        key = Key(manifest["metadata"].get("namespace", ""), manifest["metadata"]["name"])
        if not _is_possible(key):
            raise Refused(422, f"no {api.kind} can be named {key.name!r}")
        # An apply refuses unknown fields anyway. Validation would parse the body again, only to look for repeated keys.
        query = {"fieldManager": FIELD_MANAGER, "force": "true", "fieldValidation": "Ignore"}
        accept = _METADATA.format("") if metadata_only else _JSON
        try:
            return await self.request(
                "PATCH", _path(api, key), manifest, query=query, content_type=APPLY_PATCH, accept=accept
            )
        except ApiError as error:
            if _MISFIT in str(error):  # an unknown or mistyped field comes back as a 500, as if it might pass
                raise Refused(422, str(error)) from error
            raise

    async def patch(
        self,
        kind: type[R],
        key: Key,
        patch: Manifest | Sequence[Manifest],
        *,
        subresource: str = "",
        content_type: str = MERGE_PATCH,
    ) -> R:
        """There is no `update`: a PUT of a narrow model would erase every field that it does not name."""
        path = _path(kind.api, key, subresource)
        return wire.decode(kind, await self.request("PATCH", path, patch, content_type=content_type))

    async def delete(self, api: Api, key: Key, *, only_if: Query | None = None, grace: int | None = None) -> bool:
        """Returns whether there was anything to delete. A `uid` or `resourceVersion` that differs is a `Conflict`."""
        options = {"propagationPolicy": "Background", "preconditions": dict(only_if or {}), "gracePeriodSeconds": grace}
        try:
            await self.request("DELETE", _path(api, key), options)
        except NotFound:
            return False
        return True

    async def pages(
        self, api: Api, namespace: str = "", query: Query | None = None, *, metadata_only: bool = False
    ) -> AsyncIterator[Page]:
        accept = _METADATA.format("List") if metadata_only else _JSON
        query = {"limit": str(_PAGE_SIZE), **(query or {})}
        while True:
            body = await self.request("GET", api.path(namespace), query=query, accept=accept)
            yield (page := wire.parse(body, Page))
            if not page.metadata.next_page:
                return
            query["continue"] = page.metadata.next_page

    async def watch(
        self,
        kind: type[Resource],
        since: str,
        namespace: str = "",
        query: Query | None = None,
        *,
        seconds: int = WATCH_SECONDS,
        on_open: Callable[[], None] = lambda: None,
    ) -> AsyncGenerator[WatchEvent, None]:
        """Changes after version `since`, bookmarks included, until the server ends the watch after `seconds`.

        Raises `Unreachable` within half a minute if the connections to the server go silent.
        """
        query = {
            **(query or {}),
            "watch": "true",
            "resourceVersion": since,
            "allowWatchBookmarks": "true",
            "timeoutSeconds": str(seconds),
        }
        headers = {"Accept": _METADATA.format("") if kind.metadata_only else _JSON}
        # The server ends a healthy watch by itself, so a longer silence means a dead connection.
        longest = seconds + min(self._deadline, seconds / 2)
        timeout = aiohttp.ClientTimeout(connect=longest, sock_read=longest)
        path = kind.api.path(namespace)
        async with self._reaching(f"watch {path}"):
            async with asyncio.timeout(self._deadline) as limit:
                response = await self._send(self._watches, limit, "GET", path, headers, params=query, timeout=timeout)
            silence = aiohttp.ClientConnectionError("the connection has gone silent")
            with self._heartbeat.listening(lambda: response.content.set_exception(silence)):
                async with response:
                    on_open()
                    async for line in wire.lines(response.content.iter_any()):
                        yield _event(line)

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        query: Query | None = None,
        content_type: str = _JSON,
        accept: str = _JSON,
        on_warning: OnWarning = None,
    ) -> bytes:
        """One request, which ends within the client's deadline once its turn has come."""
        headers = {"Accept": accept, "Content-Type": content_type}
        data = None if body is None else wire.encode(body)
        async with (
            self._slots,
            self._reaching(f"{method} {path}"),
            asyncio.timeout(self._deadline) as limit,
            await self._send(self._requests, limit, method, path, headers, params=query, data=data) as response,
        ):
            if on_warning:
                for header in response.headers.getall("Warning", ()):
                    on_warning("warning: " + re.sub(r"\\(.)", r"\1", header.partition('"')[2].removesuffix('"')))
            return await self._read(response)

    async def stream(self, path: str, query: Query) -> AsyncIterator[bytes]:
        """A response that may take as long as it likes, once it has begun."""
        async with self._reaching(f"GET {path}"):
            async with asyncio.timeout(self._deadline) as limit:
                response = await self._send(self._streams, limit, "GET", path, {}, params=query)
            async with response:
                async for chunk in response.content.iter_any():
                    yield chunk

    @asynccontextmanager
    async def websocket(
        self, path: str, query: Sequence[tuple[str, str]], protocol: str
    ) -> AsyncIterator[aiohttp.ClientWebSocketResponse]:
        access = await self.access()
        self.fence()
        async with self._reaching(f"connect {path}"):
            try:
                async with asyncio.timeout(self._deadline):
                    socket = await self._streams.ws_connect(
                        access.server + path, params=query, protocols=[protocol], heartbeat=60, **_options(access, {})
                    )
            except aiohttp.WSServerHandshakeError as error:
                raise ApiError.of(error.status, f"connecting to {path} failed with HTTP {error.status}") from error
            async with socket:
                yield socket

    async def _is_answered(self) -> bool:
        """A refusal is an answer too. This request reads nothing from etcd, and a busy server does not queue it."""
        try:
            with suppress(MoorageError, aiohttp.ClientError):
                async with (
                    asyncio.timeout(liveness.INTERVAL_SECONDS) as limit,
                    await self._send(self._heartbeats, limit, "GET", "/livez?exclude=etcd", {}) as response,
                ):
                    await self._read(response)
        except TimeoutError:
            return False
        return True

    async def _send(
        self,
        session: aiohttp.ClientSession,
        limit: asyncio.Timeout,
        method: str,
        path: str,
        headers: Query,
        **options: Any,
    ) -> aiohttp.ClientResponse:
        """Repeat only what the server has said it did not carry out: once after a 401, and as asked after a 429."""
        give_up = asyncio.get_running_loop().time() + self._deadline
        reloaded = False
        while True:
            with _paused(limit):  # a person may have to log in again
                access = await self.access()
            if method != "GET":
                self.fence()
            response = await session.request(
                method, access.server + path, allow_redirects=False, **_options(access, headers), **options
            )
            metrics.API_REQUESTS.labels(method, response.status).inc()
            if response.status < 300:
                return response
            async with response:
                error = _error(response.status, await self._read(response))
            pause = _retry_after(response.headers.get("Retry-After", ""))
            if response.status == 401 and not reloaded:
                self._credentials.refused(access)
                reloaded = True
            elif response.status == 429 and asyncio.get_running_loop().time() + pause < give_up:
                await asyncio.sleep(pause)
            else:
                raise error

    async def _read(self, response: aiohttp.ClientResponse) -> bytes:
        if (body := await bodies.read(response.content.iter_any(), self._most_bytes)) is None:
            raise Unreachable(f"the API server's answer is larger than {self._most_bytes} bytes")
        return body

    @asynccontextmanager
    async def _reaching(self, what: str) -> AsyncIterator[None]:
        server = (await self.access()).server
        try:
            yield
        except TimeoutError as error:
            raise Unreachable(f"the API server at {server} did not answer in time ({what})") from error
        except aiohttp.ClientError as error:
            cause = error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
            problem = proxies.complaint(error) or without_queries(str(cause))
            raise Unreachable(f"cannot reach the API server at {server}: {problem}") from error


def selector(labels: Query) -> str:
    return ",".join(f"{key}={value}" for key, value in sorted(labels.items()))


@contextmanager
def _paused(limit: asyncio.Timeout) -> Iterator[None]:
    clock, when = asyncio.get_running_loop().time, limit.when()
    assert when is not None
    left = when - clock()
    limit.reschedule(None)
    yield
    limit.reschedule(clock() + left)


def _event(line: bytes) -> WatchEvent:
    event = wire.parse(line, WatchEvent)
    if event.type == "ERROR":  # a failure inside a 200 response
        failure = msgspec.json.decode(event.object, type=_Failure)
        raise ApiError.of(failure.code, failure.message)
    return event


def _decoded(kind: type[R], body: bytes | Raw) -> R:
    try:
        return wire.decode(kind, body)
    except msgspec.ValidationError as error:
        raise MoorageError(f"{kind.api.kind} {wire.decode(Resource, body).key} cannot be read: {error}") from error


def _is_possible(key: Key) -> bool:
    return bool(key.name) and not any(part in (".", "..") or "/" in part or "%" in part for part in key)


def _path(api: Api, key: Key, subresource: str = "") -> str:
    """Names come from users' specs, and must not lead to another object or to a whole collection."""
    if not _is_possible(key):
        raise NotFound(404, f"no {api.kind} can be named {key.name!r}")
    return api.path(quote(key.namespace), quote(key.name), subresource)


def _options(access: Access, headers: Query) -> dict[str, Any]:
    authorization = {"Authorization": access.authorization} if access.authorization else {}
    return {
        "headers": [*headers.items(), *authorization.items(), *access.impersonation],
        "ssl": access.tls,
        "server_hostname": access.server_name,
        "proxy": access.proxy,
    }


def _error(code: int, body: bytes) -> ApiError:
    try:
        failure = wire.parse(body, _Failure)
    except msgspec.DecodeError:  # a proxy's error page, or the server's plain-text 404
        failure = _Failure(message=body[:200].decode(errors="replace").strip())
    details = failure.details or _Details()
    return ApiError.of(code, failure.message or f"HTTP {code}", details.name, {each.reason for each in details.causes})


def _retry_after(header: str) -> float:
    return max(float(header), 0.1) if header.isdecimal() else 1.0
