"""One MiniCluster as its user sees it: submitted, followed to its end, or cancelled."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from moorage.errors import MoorageError
from moorage.flux import names
from moorage.flux.api import MiniCluster
from moorage.flux.plan import crew, state
from moorage.kube.builtin import ConfigMap, Job, Pod
from moorage.kube.client import Client
from moorage.kube.errors import ApiError, Conflict, NotFound, Refused, Unreachable
from moorage.kube.model import READY, Key, Manifest
from moorage.kube.tail import Tail

_SUBMITTED = "moorage.hpc/submitted-by-run"
_PATIENCE = 60
_UNREMARKABLE = ("Starting", "Running", "Finishing", "Staging")

Say = Callable[[str], None]


def the_one_in(objects: list[Manifest], source: str) -> Manifest:
    kinds = [str(each.get("kind", "object with no kind")) for each in objects]
    if kinds != [MiniCluster.api.kind]:
        raise MoorageError(
            f"{source} must hold one MiniCluster and nothing else, and it holds: {', '.join(kinds[:8]) or 'nothing'}."
            " Apply other objects with kubectl first"
        )
    return objects[0]


@dataclass(frozen=True)
class Run:
    client: Client
    cluster: MiniCluster
    cleanup: bool
    """Done here rather than by the operator, which would remove a short job's log before it was read."""

    @classmethod
    async def submit(cls, client: Client, manifest: Manifest, namespace: str, say: Say) -> "Run":
        metadata, spec = manifest.get("metadata", {}), manifest.get("spec")
        annotations = metadata.get("annotations", {})
        if not (isinstance(spec, dict) and isinstance(annotations, dict)):
            raise MoorageError("the MiniCluster needs a spec, and its annotations must be a mapping")
        # A manifest saved by `kubectl get` describes an object that has been; this is a new one.
        kept = {field: metadata[field] for field in ("name", "generateName", "labels") if field in metadata}
        cleanup = spec.get("cleanup") is True
        wanted = {field: value for field, value in manifest.items() if field != "status"} | {
            "metadata": {**kept, "namespace": namespace, "annotations": {**annotations, _SUBMITTED: "true"}},
            "spec": {**spec, "cleanup": False} if cleanup else spec,
        }
        try:
            try:
                cluster = await client.create(MiniCluster, wanted, on_warning=say)
            except Conflict:  # which comes after validation, so the old one makes way only for one that is valid
                await _make_way(client, Key(namespace, metadata["name"]), say)
                cluster = await client.create(MiniCluster, wanted, on_warning=say)
        except NotFound as error:
            problem = (
                str(error) if "namespaces" in str(error) else "Moorage's Flux part is not installed in this cluster"
            )
            raise MoorageError(problem) from error
        return cls(client, cluster, cleanup)

    async def follow(self, sink: Callable[[bytes], object], say: Say) -> int:
        """Passes on the lead's output, and returns the exit code; or 1, for a failure that has none."""
        finished = asyncio.Event()
        streaming = asyncio.ensure_future(self._stream(sink, finished))
        waiting = asyncio.ensure_future(self._outcome(say))
        try:
            await asyncio.wait([streaming, waiting], return_when=asyncio.FIRST_COMPLETED)
            finished.set()
            await streaming
            status = (await waiting).status
        finally:
            streaming.cancel()
            waiting.cancel()
        if status.moorage.logs and (
            logs := await self.client.get(ConfigMap, Key(self.cluster.namespace, status.moorage.logs))
        ):
            sink(logs.data[min(logs.data)].encode())  # the lead's, which is all that is shown at home too
        if self.cleanup:
            await self.client.patch(MiniCluster, self.cluster.key, {"spec": {"cleanup": True}})
        if (failure := status.condition(state.FAILED)) and failure.holds:
            say(failure.message)
            return status.moorage.exit_code or 1
        return 0

    async def cancel(self) -> None:
        with suppress(Conflict):
            await self.client.delete(MiniCluster.api, self.cluster.key, only_if={"uid": self.cluster.metadata.uid})

    async def _outcome(self, say: Say) -> MiniCluster:
        said, began = "", time.monotonic()
        answered = began
        while True:
            try:
                cluster = await self.client.get(MiniCluster, self.cluster.key)
            except Unreachable:
                if time.monotonic() - answered > _PATIENCE:
                    raise
            else:
                answered = time.monotonic()
                if cluster is None or cluster.metadata.uid != self.cluster.metadata.uid:
                    raise MoorageError(f"MiniCluster {self.cluster.key} was deleted before it had finished")
                if (finished := cluster.status.condition(state.FINISHED)) and finished.holds:
                    return cluster
                if (news := _news(cluster, answered - began)) and news != said:
                    say(said := news)
            await asyncio.sleep(_pause(began))

    async def _stream(self, sink: Callable[[bytes], object], finished: asyncio.Event) -> None:
        tails: dict[str, Tail] = {}
        read_to_the_end: set[tuple[str, int]] = set()
        began = time.monotonic()
        while True:
            last_look = finished.is_set()
            try:
                for pod in await _leads(self.client, self.cluster):
                    runner = pod.container(self.cluster.name)
                    attempt = pod.name, runner.restart_count
                    if attempt not in read_to_the_end and (runner.state.running or runner.state.terminated):
                        async for line in tails.setdefault(pod.name, Tail(self.client, pod.key, runner.name)).lines():
                            sink(line.text + b"\n")
                        read_to_the_end |= {attempt} if runner.state.terminated else set()
            except (ApiError, Unreachable) as error:
                if isinstance(error, Refused) and error.code == 403:
                    raise Unreachable(f"cannot read the lead's log: {error}") from error
            if last_look:
                return
            with suppress(TimeoutError):
                await asyncio.wait_for(finished.wait(), _pause(began))


def _pause(began: float) -> float:
    return 0.2 if time.monotonic() - began < 30 else 1


def _news(cluster: MiniCluster, waited: float) -> str:
    ready = cluster.status.condition(READY)
    if ready is None:
        return "the operator has not yet seen it; is it running?" if waited > 10 else ""
    return "" if ready.reason in _UNREMARKABLE else ready.message


async def _make_way(client: Client, key: Key, say: Say) -> None:
    """Only for an earlier run that has ended, since that has shown its output."""
    if old := await client.get(MiniCluster, key):
        finished = old.status.condition(state.FINISHED)
        if not (
            finished and finished.holds and finished.reason != state.KEPT and _SUBMITTED in old.metadata.annotations
        ):
            remedy = f"`kubectl -n {key.namespace} delete minicluster {key.name}`"
            raise MoorageError(f"MiniCluster {key} already exists: choose another name, or remove it with {remedy}")
        say(f"replacing MiniCluster {key}, which an earlier run has left")
        await client.delete(MiniCluster.api, key, only_if={"uid": old.metadata.uid})


async def entrance(client: Client, cluster: MiniCluster, command: Sequence[str]) -> tuple[Key, str, list[str]]:
    """The pod, the container and the words that run a command in the instance, or a shell if it is empty."""
    lead = next((pod for pod in await _leads(client, cluster) if pod.container(cluster.name).state.running), None)
    if lead is None or not cluster.ready:
        why = f"`moorage why minicluster/{cluster.name} -n {cluster.namespace}` says why"
        raise MoorageError(f"MiniCluster {cluster.key} has no running instance here; {why}")
    return lead.key, cluster.name, [f"{names.view_base(cluster.spec)}/flux-connect.sh", *command]


async def _leads(client: Client, cluster: MiniCluster) -> list[Pod]:
    """Those of this very cluster: a namesake's may still be on their way out."""
    job = await client.get(Job, cluster.key)
    if not (job and job.is_child_of(cluster)):
        return []
    pods = await client.list(Pod, job.namespace, labels={names.BROKER_OF: job.name, crew.INDEX: "0"})
    return sorted((pod for pod in pods if pod.is_child_of(job)), key=crew.age_order)
