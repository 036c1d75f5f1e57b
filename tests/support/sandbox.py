"""A sandbox and the Slurm clusters in it, changed as a user changes them: by `moorage` and `kubectl`."""

import argparse
import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from moorage.sandbox import lifecycle
from moorage.sandbox.state import Sandbox
from tests.support import asking, direct, documents
from tests.support.waiting import eventually

MOORAGE = Path(sys.executable).with_name("moorage")

_SELECTORS = argparse.ArgumentParser(argument_default=argparse.SUPPRESS)
_SELECTORS.add_argument("-l", dest="labelSelector")
_SELECTORS.add_argument("--field-selector", dest="fieldSelector")


def run(*command, check=True, timeout=280, **options):
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=timeout, **options)
    return _succeeded(finished) if check else finished


def _succeeded(finished):
    assert not finished.returncode, (
        f"{finished.args} exited with {finished.returncode}:\n{finished.stdout}{finished.stderr}"
    )
    return finished


@contextmanager
def new_sandbox(*options, within=()):
    box = Box(f"test-{secrets.token_hex(3)}")
    try:
        box.up(*options, within=within)
        yield box
    finally:
        run(MOORAGE, "sandbox", "down", "--name", box.name)


@contextmanager
def any_sandbox():
    """A new one or, for quicker turns, the one that MOORAGE_TEST_SANDBOX names."""
    if name := os.environ.get("MOORAGE_TEST_SANDBOX"):
        Box(name).up()
        yield Box(name)
    else:
        with new_sandbox() as box:
            yield box


@dataclass(frozen=True)
class Box:
    name: str

    @property
    def state(self):
        return Sandbox.named(self.name)

    @property
    def env(self):
        return {
            **os.environ,
            "KUBECONFIG": str(self.state.kubeconfig),
            "KUBECACHEDIR": str(self.state.path / "kubectl"),
        }

    def up(self, *options, within=()):
        """`within` is a command that runs the rest of its words."""
        words = "--name", self.name, "--slurm", documents.SLURM_RELEASE, "-o", "json", *options
        return json.loads(run(*within, MOORAGE, "sandbox", "up", *words, timeout=1200).stdout)

    def moorage(self, *words, **options):
        return run(MOORAGE, *words, env=self.env, **options)

    def kubectl(self, *words, **options):
        return run(self.state.bin / "kubectl", *words, env=self.env, **options)


@dataclass(frozen=True)
class Cluster:
    """One namespace of a sandbox. With an empty name, `get` lists all."""

    box: Box
    namespace: str
    submit_host: str = "deploy/login"

    def kubectl(self, *words, **options):
        return self.box.kubectl("--namespace", self.namespace, *words, **options)

    def apply(self, objects):
        items = documents.moved(objects, self.namespace)
        return self.kubectl("apply", "-f", "-", input=json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))

    def patch(self, what, **spec):
        self.kubectl("patch", what, "--type=merge", "-p", json.dumps({"spec": spec}))

    def get(self, what, *options):
        """None for an object that does not exist. The options are kubectl's `-l` and `--field-selector`."""
        query = vars(_SELECTORS.parse_args(options))
        return direct.get(self.box.state.kubeconfig, self.namespace, what, query)

    def workers(self, node_set="worker"):
        labels = f"app.kubernetes.io/name=slurmd,app.kubernetes.io/instance={node_set}"
        return {pod["metadata"]["name"]: pod for pod in self.get("pods", "-l", labels)}

    def starts(self):
        """Changes when any daemon's pod is replaced, or any of its containers restarts."""
        return {
            (pod["metadata"]["uid"], container["name"]): container["restartCount"]
            for pod in self.get("pods", "-l", "app.kubernetes.io/name!=slurmctld-check")
            for container in pod["status"]["containerStatuses"] + pod["status"].get("initContainerStatuses", [])
        }

    def condition(self, what, type="Ready"):
        """Empty until the operator has seen the current spec."""
        found = self.get(what)
        current = [
            each
            for each in found.get("status", {}).get("conditions", ())
            if each["type"] == type and each["observedGeneration"] == found["metadata"]["generation"]
        ]
        return current[0] if current else {}

    async def reaches(self, what, reason="Ready", type="Ready"):
        def check():
            condition = self.condition(what, type)
            assert condition.get("reason") == reason, f"{what} has {condition}"
            return condition

        return await until(check)

    async def blames(self, subject, cause, *chain, words=""):
        async with lifecycle.connect(self.box.state) as client:
            return await asking.blames(client, subject, self.namespace, cause, *chain, words=words)

    async def settles(self):
        """Every resource is ready, and the operator is in touch with Slurm."""
        for kind in ("accounting", "controller", "restapi", "loginset", "nodeset"):
            for each in self.get(f"{kind}s.slinky.slurm.net"):
                what = f"{kind}.slinky.slurm.net/{each['metadata']['name']}"
                if kind == "nodeset":
                    await self.reaches(what, "Answering", "SlurmReachable")
                await self.reaches(what)

    def shell(self, script, *, user=None, on=None, input="", check=True):
        become = ["setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups", "--reset-env"] if user else []
        command = [*become, "bash", "-c", f"cd /tmp; {script}"]
        finished = direct.run(self.box.state.kubeconfig, self.namespace, on or self.submit_host, command, input)
        return (_succeeded(finished) if check else finished).stdout.strip()

    def submit(self, options, command="true", user="researcher"):
        return self.shell(f"sbatch --parsable --no-requeue {options} --wrap='{command}'", user=user)

    def job_state(self, job):
        return self.shell(f"squeue --noheader --states=all --format=%T --jobs={job}")

    async def job_reaches(self, job, state):
        await until(lambda: equal(self.job_state(job), state))

    def slurm_nodes(self):
        """For each node, its state and the reason for it."""
        lines = self.shell("sinfo --all --noheader --Node --format='%N %T %E'").splitlines()
        return {name: (state.rstrip("*~#$@"), reason) for name, state, reason in (line.split(" ", 2) for line in lines)}

    async def start_job(self, options):
        """A job that runs until it is told to finish. Returns its id, and the function that tells it."""
        flag = f"finish-{secrets.token_hex(4)}"
        job = self.submit(options, f"until [ -e /shared/{flag} ]; do sleep 0.2; done")
        await self.job_reaches(job, "RUNNING")
        return job, (self.box.state.shared / flag).touch


@contextmanager
def new_cluster(box, objects, **options):
    cluster = Cluster(box, f"t{secrets.token_hex(3)}", **options)
    box.kubectl("create", "namespace", cluster.namespace)
    try:
        for each in objects or ():
            if each["kind"] == "Namespace" and (annotations := each["metadata"].get("annotations")):
                box.kubectl("annotate", "namespace", cluster.namespace, *map("=".join, annotations.items()))
        if objects:
            cluster.apply(objects)
        yield cluster
    finally:
        box.kubectl("delete", "namespace", cluster.namespace, "--wait=false", "--ignore-not-found")


def script(*lines):
    return "\n".join(("#!/bin/bash", *lines, ""))


def sbatch(cluster, *lines, user="researcher", options=""):
    return cluster.shell(f"sbatch --parsable {options}", user=user, input=script(*lines))


async def until(check):
    """A check here may start a process in a pod, so it is repeated more slowly, and for longer."""
    return await eventually(check, timeout=120, interval=0.4, longest=1.5)


def equal(found, wanted):
    """For `until`, which then reports what was last found."""
    assert found == wanted, f"{found!r} is not {wanted!r}"
    return True
