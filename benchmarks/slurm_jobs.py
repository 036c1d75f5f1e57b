"""What Slurm's users wait for, on real pods. All times are by the machine's one clock."""

import asyncio
import operator
import random
import secrets
import statistics
import time
from collections import Counter

from benchmarks.figures import ROUNDS, Figure, announced, rounded
from moorage.kube.model.builtin import Pod
from moorage.sandbox import lifecycle
from tests.support import documents
from tests.support.sandbox import any_sandbox, equal, new_cluster, until

WAKINGS, PARTITIONS = 20, 7
TRIVIAL_JOBS, TURNS = 2000, 5
SCRATCH_ROUNDS = 9
_ASLEEP_SECONDS = 31


def _first_line(cluster, options="", directive=""):
    """Seconds from just before `sbatch` until the job's first line."""
    output = f"/shared/{secrets.token_hex(4)}"
    sbatch = f"sbatch --quiet --output={output} {options} && until [ -s {output} ]; do sleep 0.2; done"
    script = f"#!/bin/sh\n{directive}\ndate +%s.%N\n"
    time.sleep(random.random())  # Slurm and the kubelets act once a second, and no round is to keep step with that
    times = cluster.shell(f"date +%s.%N; {sbatch}; cat {output}", user="researcher", input=script)
    submitted, began = map(float, times.split())
    return began - submitted


async def _bare_pods(cluster, image, number):
    """Seconds from their creation until the later of two pods has printed its first line."""
    spec = {"restartPolicy": "Never", "containers": [{"name": "main", "image": image, "command": ["date", "+%s.%N"]}]}
    names, metadata = [f"bare-{number}-{each}" for each in "ab"], {"namespace": cluster.namespace}
    async with lifecycle.connect(cluster.box.state) as client:
        began = time.time()
        await asyncio.gather(*(client.create(Pod, Pod.manifest(name, metadata, spec=spec)) for name in names))
    await asyncio.sleep(1)
    for name in names:
        await until(lambda name=name: equal(cluster.get(f"pod/{name}")["status"]["phase"], "Succeeded"))
    return max(float(cluster.kubectl("logs", name).stdout) for name in names) - began


async def waking(box):
    """The partitions take turns, so that each has slept for half a minute."""
    objects = [each for each in documents.example("slurm.yaml") if each["kind"] != "NodeSet"]
    (burst,) = documents.example("slurm-autoscaling.yaml")
    burst["spec"]["moorage"]["autoscaling"]["idleTimeout"] = "2s"
    objects += [{**burst, "metadata": {"name": f"burst{number}"}} for number in range(PARTITIONS)]
    pairs = []
    with new_cluster(box, objects) as cluster:
        await cluster.settles()
        asleep = dict.fromkeys(range(PARTITIONS), time.monotonic())
        for number in range(WAKINGS):
            turn = number % PARTITIONS
            await asyncio.sleep(asleep[turn] + _ASLEEP_SECONDS - time.monotonic())
            ours = _first_line(cluster, f"--nodes=2 --partition=burst{turn}")
            await until(lambda turn=turn: equal(cluster.workers(f"burst{turn}"), {}))
            asleep[turn] = time.monotonic()
            bare = await _bare_pods(cluster, burst["spec"]["slurmd"]["image"], number)
            pairs.append(announced("sbatch, and bare pods", ours, bare))
    ours, bare = zip(*pairs, strict=True)
    work, median = "`sbatch -N2` with no workers", statistics.median(ours)
    times = Figure.ratio(
        work, "time to the first line, against two bare pods", median, statistics.median(bare), "s", limit=3
    )
    return [
        times._replace(basis=f"medians of {WAKINGS}"),
        Figure.ratio(work, "the slowest, against Moorage's own median", max(ours), median, "s", limit=2),
    ]


async def scratch_space(box):
    with new_cluster(box, documents.example("slurm.yaml")) as cluster:
        await cluster.settles()
        added = []
        for _ in range(SCRATCH_ROUNDS):
            pair = [
                _first_line(cluster, directive=each) for each in ("#DW jobdw type=xfs capacity=1GiB name=scratch", "")
            ]
            await until(lambda: equal(cluster.get("workflows"), []))
            added.append(operator.sub(*announced("with #DW, and without", *pair)))
    basis = f"{len(added)} rounds gave {rounded(min(added))} to {rounded(max(added))} s"
    return [Figure("One `#DW jobdw` line", "time added before the first line", statistics.median(added), "s", 2, basis)]


def _trivial_jobs(cluster):
    """Seconds from the first submission until the queue is empty."""
    submit = f"seq {TRIVIAL_JOBS // TURNS} | xargs -I_ sbatch --quiet --mem=32M --output=/dev/null --wrap=true"
    began = time.monotonic()
    cluster.shell(f"{submit}; while squeue --noheader | grep -q .; do sleep 0.2; done", user="researcher")
    seconds = time.monotonic() - began
    assert not cluster.shell("squeue --noheader --states=failed,node_fail,cancelled")
    return seconds


def _with_many_cpus():
    """Slurm fills idle CPUs once a second. With the real number of them, that alone would set the rate."""
    objects = documents.example("slurm.yaml")
    documents.spec_of(objects, "Controller")["extraConf"] += "SlurmdParameters=config_overrides\n"
    documents.spec_of(objects, "NodeSet")["extraConf"] = "Sockets=1 CoresPerSocket=32 ThreadsPerCore=1"
    return objects


async def throughput(box):
    """Two clusters take turns, since the machine's speed changes within the time that all jobs take."""
    hooked, plain, pairs = _with_many_cpus(), _with_many_cpus(), []
    del documents.spec_of(plain, "Controller")["moorage"]["storage"]
    with new_cluster(box, hooked) as ours, new_cluster(box, plain) as theirs:
        await ours.settles()
        await theirs.settles()
        for number in ROUNDS:
            seconds = Counter()
            for turn in range(TURNS):
                seconds.update({each: _trivial_jobs(each) for each in (ours, theirs)[:: (-1) ** (number + turn)]})
            pairs.append(announced("with the hooks, and without", seconds[ours], seconds[theirs]))
    work, measure = f"{TRIVIAL_JOBS:,} trivial jobs, with storage on", "time, against Slurm without the hooks"
    return [Figure.median_ratio(work, measure, pairs, limit=1.05)]


def in_a_sandbox(measure):
    with any_sandbox() as box:
        return asyncio.run(measure(box))
