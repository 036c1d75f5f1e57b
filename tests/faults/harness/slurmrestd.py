"""A stand-in for slurmrestd that knows nodes, reservations, one job for each busy node, and jobs that wait."""

import re
import time
from collections import Counter
from contextlib import asynccontextmanager

from aiohttp import web

from moorage.kube.model.builtin import ConfigMap, Pod
from moorage.kube.server import serving
from moorage.slurm.api import RestApi
from moorage.slurm.control import cluster
from moorage.slurm.control.rest import Slurm
from tests.faults.harness import scontrol
from tests.support.api_server import free_ports

_TRANSITIONS = {
    "DRAIN": {"drained": True},
    "UNDRAIN": {"drained": False},
    "DOWN": {"down": True},
    "RESUME": {"drained": False, "down": False},
}


class Slurmrestd:
    def __init__(self, observer):
        self.nodes, self.busy, self.waiting = {}, set(), []
        self.reservations, self.job, self.requeued = {}, {}, 0
        """With fields in `job`, the busy nodes share one batch job, which waits while none is busy."""
        self.requests = Counter()
        """By method and resource."""
        self._observer, self._registered = observer, set()
        observer.listeners.append(self._register)

    def picture(self):
        nodes = {
            f"Slurm's node {name}": _timeless(self._node(name)) | {"reason": node["reason"] if node["drained"] else ""}
            for name, node in self.nodes.items()
        }
        reservations = {f"Slurm's reservation {name}": _timeless(each) for name, each in self.reservations.items()}
        return nodes | reservations | {"Slurm's job": _timeless(self.job | {"requeued": self.requeued})}

    def requeue(self):
        self.busy.clear()
        self.requeued += 1

    def _jobs(self):
        if self.job:
            state = "RUNNING" if self.busy else "PENDING"
            return [{"job_id": 1, "job_state": [state], "nodes": ",".join(sorted(self.busy)), **self.job}]
        return [{"job_id": 1, "job_state": ["RUNNING"], "nodes": node} for node in sorted(self.busy)]

    def _register(self, kind, key):
        pod = self._observer.objects[Pod].get(key) if kind is Pod else None
        is_worker = pod and pod["spec"]["containers"][0]["name"] == "slurmd" and pod["status"]["phase"] == "Running"
        if is_worker and pod["metadata"]["uid"] not in self._registered:
            self._registered.add(pod["metadata"]["uid"])
            node = self.nodes.setdefault(pod["spec"]["hostname"], {"drained": False, "reason": "", "comment": ""})
            node |= {"down": False, "address": "192.0.2.1"}
            node["features"] = [pod["metadata"]["labels"]["app.kubernetes.io/instance"]]
            node["slurmd_start_time"] = {"set": True, "number": int(time.time())}

    def _node(self, name):
        state = ["ALLOCATED" if name in self.busy else "IDLE", "DYNAMIC_NORM"]
        node = self.nodes[name]
        return {
            "name": name,
            "state": state + ["DRAIN"] * node["drained"] + ["DOWN"] * node["down"],
            "partitions": ["all"],
            **node,
        }

    def _change(self, node, changes):
        state, address = changes.get("state", [None])[0], changes.get("address", [node["address"]])[0]
        node |= {key: value for key, value in changes.items() if key not in ("name", "state")}
        node |= {"address": address, **_TRANSITIONS.get(state, {})}

    def _partitions(self):
        texts = (each.get("data", {}).get("slurm.conf", "") for each in self._observer.objects[ConfigMap].values())
        return [
            {"name": name, "partition": {"state": re.findall(r"State=(\w+)", rest) or ["UP"]}}
            for text in texts
            for name, rest in re.findall(r"(?m)^PartitionName=(\S+)(.*)", text)
        ]

    async def answer(self, request):
        what, name = request.match_info["what"], request.match_info["name"]
        self.requests[request.method, what] += 1
        if what == "node" and (name not in self.nodes or (request.method == "DELETE" and name in self.busy)):
            return web.json_response({"errors": [{"error": "no such node, or it is busy"}]}, status=500)
        if request.method == "DELETE":
            del self.nodes[name]
        elif request.method == "POST" and what in ("node", "nodes"):
            changes = await request.json()
            for each in self.nodes.keys() & changes.get("name", [name]):
                self._change(self.nodes[each], changes)
                if self.job and self.nodes[each]["down"] and each in self.busy:
                    self.requeue()
        nodes = [self._node(each) for each in self.nodes if name in ("", each)]
        others = {"partitions": self._partitions(), "reservations": [*self.reservations.values()]}
        return web.json_response({"nodes": nodes, "jobs": self._jobs() + self.waiting, **others})


def _timeless(fields):
    return {key: str(value) for key, value in fields.items() if "time" not in key}


@asynccontextmanager
async def slurmrestd(observer, monkeypatch):
    """Every RestApi leads to it, and so does scontrol."""

    async def refusal(_cache, _execute, _controller, command):
        return scontrol.run(slurm, command)

    (port,), app, slurm = free_ports(1), web.Application(), Slurmrestd(observer)
    app.router.add_route("*", "/{api}/{version}/{what}/{name:.*}", slurm.answer)
    monkeypatch.setattr(RestApi, "url", f"http://127.0.0.1:{port}")
    monkeypatch.setattr(Slurm, "interval", 0.15)
    monkeypatch.setattr(cluster, "refusal", refusal)
    async with serving(app, "127.0.0.1", port):
        yield slurm
