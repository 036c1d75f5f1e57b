"""The kubelet and the workload controllers, played so that names are predictable and nothing waits on a timer."""

import asyncio
from contextlib import suppress

from moorage.health.api.names import CHECK
from moorage.kube.client import MERGE_PATCH, STRATEGIC_PATCH
from moorage.kube.errors import Conflict, NotFound
from moorage.kube.model.builtin import Deployment, Job, Pod, StatefulSet
from moorage.slurm.api.names import CONFIG_CHECK
from tests.support.slurm import STARTED

_SINCE = f"{STARTED.replace(year=2020):%FT%TZ}"


class Extras:
    def __init__(self, client, observer):
        self._client, self._observer = client, observer
        self._roles = {Pod: self._pod, Deployment: self._roll_out, StatefulSet: self._stateful_set, Job: self._job}
        self._due, self._woken = {}, asyncio.Event()
        observer.listeners.append(self._changed)

    @property
    def resting(self):
        return not self._woken.is_set()

    def _changed(self, kind, key):
        if kind in self._roles:
            self._due[kind, key] = True
            self._woken.set()

    async def run(self):
        while await self._woken.wait():
            while self._due:
                del self._due[next_up := next(iter(self._due))]
                kind, key = next_up
                if obj := self._observer.objects[kind].get(key):
                    with suppress(Conflict, NotFound):  # the change brings another turn
                        await self._roles[kind](kind, obj)
            self._woken.clear()

    async def _pod(self, _, pod):
        spec, metadata = pod["spec"], pod["metadata"]
        # A deletion whose client dies midway leaves a pod with no grace period, which Kubernetes' pod GC removes.
        is_left_over = "deletionTimestamp" in metadata and not metadata.get("finalizers")
        if is_left_over or metadata.get("deletionGracePeriodSeconds"):
            await self._remove(pod)
        elif spec.get("nodeName") and pod["status"]["phase"] == "Pending":
            await self._report(Pod, pod, _started(pod))

    async def _roll_out(self, kind, workload):
        generation, counts = workload["metadata"]["generation"], ("replicas", "readyReplicas", "updatedReplicas")
        if workload["status"].get("observedGeneration") != generation:
            status = dict.fromkeys(counts, workload["spec"]["replicas"])
            await self._report(kind, workload, {**status, "observedGeneration": generation})

    async def _stateful_set(self, kind, workload):
        await self._staff(kind, workload, workload["spec"]["replicas"])
        await self._roll_out(kind, workload)

    async def _job(self, kind, job):
        if not job["status"].get("conditions"):
            await self._staff(kind, job, job["spec"]["parallelism"])

    async def _staff(self, kind, workload, count):
        """Pods that exist are never updated."""
        metadata, template = workload["metadata"], workload["spec"]["template"]
        owner = kind.from_manifest(workload).as_owner()
        for index in range(count + 8):
            key = metadata["namespace"], f"{metadata['name']}-{index}"
            if pod := self._observer.objects[Pod].get(key):
                if index >= count or pod["metadata"]["ownerReferences"] != [owner]:
                    await self._remove(pod)
                else:
                    continue
            if index < count:
                ours = {
                    "namespace": key[0],
                    "labels": template["metadata"]["labels"],
                    "annotations": {"batch.kubernetes.io/job-completion-index": str(index)},
                    "ownerReferences": [owner],
                }
                with suppress(Conflict):
                    await self._client.create(Pod, Pod.manifest(key[1], ours, spec=template["spec"]))

    async def _report(self, kind, obj, status):
        metadata = obj["metadata"]
        patch = {"metadata": {"resourceVersion": metadata["resourceVersion"]}, "status": status}
        path = kind.api.path(metadata["namespace"], metadata["name"], "status")
        await self._client.request("PATCH", path, patch, content_type=STRATEGIC_PATCH if kind is Pod else MERGE_PATCH)

    async def _remove(self, pod):
        metadata = pod["metadata"]
        options = {"gracePeriodSeconds": 0, "preconditions": {"uid": metadata["uid"]}}
        with suppress(NotFound, Conflict):
            await self._client.request("DELETE", Pod.api.path(metadata["namespace"], metadata["name"]), options)


def _started(pod):
    labels = pod["metadata"].get("labels", {})
    if labels.get("app.kubernetes.io/name") == CONFIG_CHECK.name:
        return {"phase": "Succeeded"}
    if CHECK in labels:  # `PlayedChecks` plays its container
        return {"phase": "Running"}
    containers = [each["name"] for each in pod["spec"]["containers"]]
    running = {"state": {"running": {"startedAt": _SINCE}}, "started": True, "ready": True, "restartCount": 0}
    return {
        "phase": "Running",
        "conditions": [{"type": t, "status": "True", "lastTransitionTime": _SINCE} for t in ("Initialized", "Ready")],
        "containerStatuses": [{"name": name, "image": "", "imageID": "", **running} for name in containers],
    }
