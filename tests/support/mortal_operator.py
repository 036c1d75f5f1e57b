"""The operator as a program for tests. Sent a number, it kills itself with SIGKILL after that many more writes."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import replace

from moorage import parts
from moorage.capacity.control.hold_controller import StartTimeout
from moorage.federation.control.rear.gateway import GatewayPorts
from moorage.framework import operator
from moorage.kube.client import Client, credentials
from moorage.kube.model import Key
from moorage.kube.runtime import startup

IDENTITY = "the-mortal-operator"
"""Always the same, so that it takes its Lease up again at once, as a restarted container does."""


class Mortal:
    def __init__(self, log, **options):
        self.log = log
        self.options = options
        self._process = None

    def start(self):
        with self.log.open("ab") as errors:
            command = [sys.executable, __file__, json.dumps(self.options)]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)

    def doom(self, writes):
        assert self._tell(writes), self.log.read_text()[-2000:]

    def spare(self):
        """Lifts the sentence. Returns False if that comes too late."""
        return self._tell(0)

    def _tell(self, writes):
        with suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), b"%d\n" % writes)
        return self._process.stdout.readline() == b"so be it\n"

    @property
    def dead(self):
        return self._process.poll() is not None

    def stop(self, how=signal.SIGKILL):
        self._process.send_signal(how)
        self._process.communicate(timeout=60)

    @contextmanager
    def running(self):
        self.start()
        try:
            yield self
        finally:
            self.stop(signal.SIGTERM)


async def main(kubeconfig, names, ports, patience=60, admits=True, identity=IDENTITY):
    left, request = 0, Client.request

    async def counted(client, method, path, *arguments, **options):
        nonlocal left
        reply = await request(client, method, path, *arguments, **options)
        if method != "GET" and "/leases" not in path and "/usagerecords" not in path and (left := left - 1) == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return reply

    def listen():
        nonlocal left
        if not (line := os.read(0, 100)):
            return asyncio.get_running_loop().remove_reader(0)
        left = int(line)
        return print("so be it", flush=True)

    Client.request = counted
    asyncio.get_running_loop().add_reader(0, listen)
    startup.configure_logs("info")
    settings = operator.settings(
        metrics_port=ports[0],
        webhook_port=ports[1],
        webhook_host="127.0.0.1",
        options=[StartTimeout(patience), GatewayPorts(*ports[2:])],
    )
    settings = replace(settings, identity=identity)
    if not admits:  # it must leave the certificates to the replica that does
        settings = replace(
            settings, certificate_secret=Key(operator.NAMESPACE, IDENTITY), webhook_configuration=IDENTITY
        )
    await operator.serve(credentials.from_kubeconfig(kubeconfig), parts.select(names), settings)


if __name__ == "__main__":
    sys.path.pop(0)
    asyncio.run(main(**json.loads(sys.argv[1])))
