"""MiniClusters, and reservations with their claimants and backfill."""

from benchmarks.soak.stream import Stream, with_retries
from moorage.capacity.api.names import RESERVATION
from moorage.capacity.plan import evictable
from moorage.flux.api import MiniCluster
from moorage.kube.model import Key
from moorage.kube.model.builtin import Job, Pod
from moorage.reservations.api import Reservation
from tests.support import flux
from tests.support.yard import BACKFILL, DAY, after, during, pod_spec

_THIRD_OF_A_NODE = {"cpu": "550m"}


class PodStream(Stream):
    async def prepare(self):
        def note(pod):
            if pod.namespace == self.cluster.namespace and (job := pod.metadata.labels.get("job-name")):
                self.nodes[job].add(pod.spec.node_name)

        await self.follow(Pod, note)


class MiniClusters(PodStream):
    """Gangs of two brokers."""

    title = "MiniClusters"

    async def job(self, name):
        runner = {
            "image": "moorage.local/flux:sandbox",
            "command": "sleep 5",
            "resources": {"requests": {"cpu": "50m"}},
        }
        own_flux = {"container": {"disable": True}}
        await self.apply(flux.manifest(name, size=2, tasks=2, runner=runner, flux=own_flux, moorage={"gang": True}))
        status = await self.awaited(MiniCluster, name, lambda found: _holds(found, "JobFinished") and found.status)
        await self.remove(MiniCluster, name)
        return "" if status.moorage.exit_code == 0 else status.condition("Ready").message


def _holds(resource, type):
    return (condition := resource.status.condition(type)) and condition.holds


class ReservationStream(PodStream):
    async def reserve(self, name, **ours):
        spec = {"requests": _THIRD_OF_A_NODE, "moorage": {"namespaces": [self.cluster.namespace], **ours}}
        await with_retries(lambda: self.client.apply(Reservation.manifest(name, spec=spec)))
        await self.awaited(Reservation, name, lambda found: found.ready, "")

    async def claim(self, name):
        claimant = pod_spec(0, requests=_THIRD_OF_A_NODE, command=["sleep", "3"])
        template = {"metadata": {"labels": {RESERVATION: name}}, "spec": claimant}
        await self.apply(Job.manifest(name, spec={"completions": 2, "backoffLimit": 0, "template": template}))
        end = await self.awaited(Job, name, lambda found: found.reached("Complete", "Failed"))
        await self.remove(Job, name)
        await self.remove(Reservation, name, "")
        return "" if end.type == "Complete" else end.message


class Claims(ReservationStream):
    """Each reserves capacity, and runs a Job in it. Meanwhile, pods without a claim wait for any free core."""

    title = "Reservations, and Jobs in them"

    async def prepare(self):
        await super().prepare()
        rival = {"spec": pod_spec(0, requests=_THIRD_OF_A_NODE, command=["sleep", "30"])}
        await self.apply(
            Job.manifest(
                "rivals", spec={"parallelism": 10, "completions": 10**5, "backoffLimit": 10**5, "template": rival}
            )
        )

    async def job(self, name):
        await self.reserve(name)
        return await self.claim(name)


class Backfill(ReservationStream):
    """A pod that never ends fills a reservation, which by turns is lent or has yet to open. Then its owner comes."""

    title, prefix = "Reservations that were backfilled", "b"

    async def prepare(self):
        await super().prepare()
        self._displaced = 0

    async def job(self, name):
        lends, filler = int(name[1:]) % 2, f"{name}-filler"
        await self.reserve(name, **({"lend": {"recallSeconds": 10}} if lends else during(DAY, DAY)))
        spec = pod_spec(0, requests=_THIRD_OF_A_NODE, command=["sleep", "infinity"])
        await self.apply(Pod.manifest(filler, {"labels": BACKFILL}, spec=spec))
        pod = await self.awaited(Pod, filler, lambda found: found.spec.node_name and found)
        if not lends:
            opening = {"spec": {"moorage": {"startTime": after(15)}}}
            await with_retries(lambda: self.client.patch(Reservation, Key("", name), opening))
        trouble = await self.claim(name)
        self._displaced += bool(evictable.terms_of(pod))  # or else it has found free capacity
        await self.remove(Pod, filler)
        return trouble

    async def finish(self, has_hit):
        (figure,) = await super().finish(has_hit)
        assert self._displaced, "no pod has run in held capacity"
        return [figure._replace(basis=f"{figure.basis}; {self._displaced} had a pod in their capacity")]
