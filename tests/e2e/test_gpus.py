"""Workers on a host with GPUs, of which Slurm is told nothing but their limits. Files stand for the devices."""

import asyncio
import json

import pytest

from moorage.images.recipes import DEFAULT_SLURM
from tests.support import documents
from tests.support.sandbox import equal, new_cluster, until

GPU, HOST, TYPE = "nvidia.com/gpu", "node2", "nvidia_h100_80gb_hbm3"
PLACE = "topology.slinky.slurm.net/spec"
TOPOLOGY = """
- topology: fabric
  cluster_default: false
  tree: {switches: [{switch: top, children: "s[1-2]"}, {switch: s1}, {switch: s2}]}
- {topology: plain, cluster_default: true, flat: true}
"""
# Two GPUs as NVIDIA's driver describes them, each near one CPU. The pod has been given the second.
DRIVER = """
mount -t tmpfs driver /proc/driver && mount -t tmpfs pci /sys/bus
for minor in 0 1; do
    bus=0000:0$minor:00.0 driver=/proc/driver/nvidia/gpus
    mkdir -p $driver/$bus /sys/bus/pci/drivers/nvidia/$bus
    printf 'Model: \\t\\t NVIDIA H100 80GB HBM3\\nDevice Minor: \\t %s\\n' $minor >$driver/$bus/information
    echo $minor >/sys/bus/pci/drivers/nvidia/$bus/local_cpulist
    mknod -m 666 /dev/nvidia$minor c 1 $$((5 + 2 * minor))
done
[ ! -d /run/moorage/gpus ] || echo /dev/nvidia1 >/run/moorage/gpus/devices
exec /usr/local/bin/entrypoint "$@"
"""


def node_set(name, release, limits, labels=None, **spec):
    resources = {"limits": limits, "requests": {each: "10m" for each in limits if each == "cpu"}}
    slurmd = {"image": documents.slurm_image(release), "command": ["bash", "-ec", DRIVER, "start"]}
    return {
        "apiVersion": "slinky.slurm.net/v1beta1",
        "kind": "NodeSet",
        "metadata": {"name": name, "labels": labels},
        "spec": {
            "controllerRef": {"name": "slurm"},
            "partition": {"enabled": True},
            "slurmd": {**slurmd, "resources": resources},
            "template": {"spec": {"nodeSelector": {"kubernetes.io/hostname": HOST}}},
            **spec,
        },
    }


def offer_gpus(box, count):
    patch = json.dumps({"status": {"capacity": {GPU: count}, "allocatable": {GPU: count}}})
    box.kubectl("patch", "node", HOST, "--subresource=status", "--type=merge", "-p", patch)


@pytest.fixture(
    scope="module", params=[documents.NEWEST_SLURM, pytest.param(DEFAULT_SLURM, marks=pytest.mark.campaign)]
)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def slurm(box, release):
    box.up("--slurm", release)
    objects = [each for each in documents.example("slurm.yaml", release) if each["kind"] not in ("LoginSet", "NodeSet")]
    del documents.spec_of(objects, "Controller")["moorage"]["storage"]
    if release != DEFAULT_SLURM:
        objects[1]["data"]["topology.yaml"] = TOPOLOGY
    objects += [
        node_set("whole", release, {GPU: 1}),
        node_set("small", release, {GPU: 1, "cpu": 1}),
        node_set("elastic", release, {GPU: 1}, moorage={"autoscaling": {"maxReplicas": 2, "idleTimeout": "3s"}}),
        node_set("plain", release, {"cpu": 1, "memory": "256Mi"}, {"helm.sh/chart": "slurm-1.0.5"}),
    ]
    offer_gpus(box, "4")
    box.kubectl("annotate", "--overwrite", "node", HOST, f"{PLACE}=fabric:s2")
    try:
        with new_cluster(box, objects, submit_host="whole-0") as cluster:
            asyncio.run(cluster.settles())
            yield cluster
    finally:
        box.kubectl("annotate", "node", HOST, f"{PLACE}-")
        offer_gpus(box, None)


def record(slurm, name):
    return json.loads(slurm.shell(f"scontrol --json show node {name}"))["nodes"][0]


def on_a_gpu(slurm, partition, command):
    return slurm.shell(f"srun -p {partition} --gres=gpu:{TYPE}:1 --immediate=100 sh -c '{command}'", user="researcher")


@pytest.mark.parametrize("partition", ["whole", "small"])
def test_a_job_gets_the_pods_gpu_by_its_type(slurm, partition):
    assert on_a_gpu(slurm, partition, "echo /dev/nvidia* $CUDA_VISIBLE_DEVICES") == "/dev/nvidia1 0"


def test_jobs_are_not_kept_to_the_cpus_that_their_worker_has_set_aside(slurm):
    small = record(slurm, "small-0")

    allowed = on_a_gpu(slurm, "small", "grep Cpus_allowed_list /proc/self/status").split()[1]

    assert small["effective_cpus"] == 1
    assert allowed != small["specialized_cpus"]


def is_typed_and_down(slurm, name):
    shown = slurm.shell(f"scontrol show node {name}", check=False)  # the record is missing while it is made anew
    return f"Gres=gpu:{TYPE}:1" in shown and "State=DOWN" in shown


async def test_a_job_that_names_a_type_starts_a_worker_from_zero(slurm):
    await until(lambda: not slurm.workers("elastic") and is_typed_and_down(slurm, "elastic-1"))

    assert on_a_gpu(slurm, "elastic", "echo /dev/nvidia* $CUDA_VISIBLE_DEVICES") == "/dev/nvidia1 0"


async def test_a_worker_that_has_never_run_keeps_its_type_across_a_reconfiguration(slurm):
    await until(lambda: is_typed_and_down(slurm, "elastic-1"))

    assert f"Gres=gpu:{TYPE}:1" in slurm.shell("scontrol reconfigure && scontrol show node elastic-1")


async def test_no_other_workers_answer_can_bring_one_that_has_no_pod_into_service(slurm):
    await until(lambda: is_typed_and_down(slurm, "elastic-1"))
    absent = record(slurm, "elastic-1")

    assert "DRAIN" in absent["state"]
    assert "unreachable" in slurm.shell(f"(: </dev/tcp/{absent['address']}/6818) 2>&1 || true", on="whole-0")


async def test_a_job_that_names_another_type_is_refused_and_why_says_so(slurm):
    assert "not available" in slurm.shell("sbatch -p whole --gres=gpu:a100:1 -J other --wrap true 2>&1 || true")

    job = slurm.shell("squeue --noheader --states=all --name=other --format=%A")

    await slurm.blames(f"job/{job}", "BadConstraints", words="never started")


def test_a_worker_that_asks_for_no_gpu_takes_none_of_its_hosts(slurm):
    assert slurm.slurm_nodes()["plain-0"][0] == "idle"
    assert "not available" in slurm.shell("srun -p plain --gres=gpu:1 --immediate=5 true 2>&1 || true").lower()
    assert "denied" in slurm.shell("srun -p plain head -c0 /dev/nvidia0 2>&1 || true", user="researcher")


def test_without_the_charts_use_resource_limits_slurm_has_the_whole_host(slurm):
    plain = record(slurm, "plain-0")

    assert (plain["cpus"], plain["real_memory"] > 256) == (int(slurm.shell("nproc", on="plain-0")), True)


async def test_a_worker_registers_with_its_place_in_the_topology_and_loses_it_with_the_annotation(slurm, release):
    if release == DEFAULT_SLURM:
        await slurm.reaches("nodeset/plain", "SlurmTooOld", "Topology")
        return
    assert "Topology=fabric:s2" in slurm.shell("cat /proc/$(</var/run/slurmd.pid)/cmdline", on="plain-0")
    assert record(slurm, "plain-0")["topology"] == "fabric:s2"

    slurm.kubectl("annotate", "node", HOST, f"{PLACE}-")

    await until(lambda: equal(record(slurm, "plain-0")["topology"], ""))


@pytest.mark.campaign
async def test_a_worker_that_slurm_has_refused_serves_once_gres_conf_is_mended(slurm):
    def gres_conf(text):
        slurm.kubectl("patch", "configmap", "slurm-files", "-p", json.dumps({"data": {"gres.conf": text}}))

    gres_conf("AutoDetect=off")
    refusal = await slurm.reaches("nodeset/whole", "RegistrationRefused")

    gres_conf(None)

    assert "gres/gpu count" in refusal["message"]
    await until(lambda: equal(slurm.slurm_nodes()["whole-0"][0], "idle"))
    assert on_a_gpu(slurm, "whole", "echo $CUDA_VISIBLE_DEVICES") == "0"
