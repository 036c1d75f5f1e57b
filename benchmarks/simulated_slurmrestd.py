"""A slurmrestd whose nodes are all idle, and that answers at once. It also takes the benchmark's own requests."""

import json
import re
import time
from asyncio import IncompleteReadError
from collections import Counter
from contextlib import closing, suppress

import msgspec

_NOT_FOUND = {"errors": [{"error": "Not Found"}]}
_PING = {"pings": [{"hostname": "slurm-controller-0", "responding": True, "primary": True}]}


def _number(value):
    return {"set": True, "infinite": False, "number": value}


def _waiting_job(id):
    """With about as many bytes that Moorage does not read as slurmrestd sends."""
    times = dict.fromkeys(("submit_time", "eligible_time"), _number(1_700_000_000 + id))
    sizes = {"node_count": _number(1 + id % 4), "cpus": _number(64), "time_limit": _number(60), "priority": _number(id)}
    unread = {f"another_field_{each}": _number(0) for each in range(60)}
    who = {"account": "physics", "user_id": 1000 + id % 200, "user_name": f"user{id % 200}", "name": f"run-{id}"}
    state = {"job_id": id, "job_state": ["PENDING"], "state_reason": "Priority", "partition": "all"}
    return msgspec.json.encode({**who, **state, **times, **sizes, **unread})


class Slurmrestd:
    def __init__(self):
        self._nodes, self._requests, self._queue = {}, Counter(), []

    def register(self, name, feature):
        sizes = {"cpus": 64, "effective_cpus": 64, "real_memory": 256_000}
        new = {"name": name, "state": ["IDLE", "DYNAMIC_NORM"], "reason": "", "features": [feature], **sizes}
        self._nodes.setdefault(name, {**new, "partitions": ["all"]})["slurmd_start_time"] = _number(int(time.time()))

    async def serve(self, reader, writer):
        """aiohttp would refuse Slinky's requests, which have Content-Type twice."""
        with closing(writer), suppress(IncompleteReadError, ConnectionError):
            while head := (await reader.readuntil(b"\r\n\r\n")).decode():
                (method, path, *_), length = head.split(), re.search(r"(?i)content-length: (\d+)", head)
                body = json.loads(await reader.readexactly(int(length[1])) or "{}") if length else {}
                reply = self._answer(method, path.partition("?")[0], body)
                pieces = reply if isinstance(reply, list) else [msgspec.json.encode(reply)]
                status = f"HTTP/1.1 {404 if reply is _NOT_FOUND else 200} \r\nContent-Type: application/json"
                writer.write(f"{status}\r\nContent-Length: {sum(map(len, pieces))}\r\n\r\n".encode())
                for piece in pieces:
                    writer.write(piece)
                    await writer.drain()

    def _answer(self, method, path, body):
        if path == "/summary":
            drained = sum("DRAIN" in node["state"] for node in self._nodes.values())
            described = sum("comment" in node for node in self._nodes.values())
            return {"drained": drained, "described": described, "requests": self._requests}
        if path == "/queue":
            hundreds = (range(first, first + 100) for first in range(1, body["jobs"], 100))
            self._queue = [b"".join(_waiting_job(id) + b"," for id in ids) for ids in hundreds]
            return {}
        what, name = path.split("/")[3:5]
        self._requests[f"{method} {what}"] += 1
        if what == "node":
            return self._node(method, name, body) if name in self._nodes else _NOT_FOUND
        if (method, what) == ("POST", "nodes"):
            for each in body.pop("name"):
                self._node(method, each, {**body})
            return {}
        if what == "jobs" and self._queue:  # the last job is another each time, so that no poll finds the same queue
            return [b'{"jobs":[', *self._queue, _waiting_job(10**6 + self._requests.total()), b"]}"]
        return {"nodes": {"nodes": [*self._nodes.values()]}, "ping": _PING, "reservation": _NOT_FOUND}.get(
            what, {what: []}
        )

    def _node(self, method, name, changes):
        node = self._nodes.pop(name) if method == "DELETE" else self._nodes[name]
        if state := changes.pop("state", None):
            node["state"] = ["IDLE", "DYNAMIC_NORM", *["DRAIN"] * (state == ["DRAIN"])]
        node.update(changes)
        return {"nodes": [node]} if method == "GET" else {}
