"""Slinky's own CRDs and manifests, and our examples."""

from itertools import count

import pytest
import yaml

from moorage.kube.model.builtin import ConfigMap, Deployment, Pod, PodDisruptionBudget, Secret, Service, StatefulSet
from moorage.slurm import PART as SLURM
from moorage.slurm.api import Controller
from tests.support import documents, schemas

KINDS = {kind.api.kind: kind for kind in SLURM.kinds if kind.api.group == "slinky.slurm.net"}
REFERENCED = [
    *(
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {key: "k" * 32}}
        for name, key in (
            ("mariadb-password", "password"),
            ("site-slurm-key", "slurm.key"),
            ("site-jwt-key", "jwt_hs256.key"),
        )
    ),
    {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "hpc"}, "value": 1},
]


NODE_PORTS = count(30010)
"""Kubernetes picks no port below 30086 at random while it has others."""


def sample(name, namespace):
    """With a node port of its own, since all the tests share one cluster."""
    text = documents.upstream(f"slurm/samples/{name}.yaml").read_text().replace("32222", str(next(NODE_PORTS)))
    return documents.moved(filter(None, yaml.safe_load_all(text)), namespace)


@pytest.mark.parametrize("release", ["crds", "crds-latest"])
@pytest.mark.parametrize("kind", KINDS.values())
def test_every_field_of_slinkys_crds_is_in_ours_with_its_type_and_values(kind, release):
    theirs = documents.upstream(f"slurm/{release}/slinky.slurm.net_{kind.api.plural}.yaml")

    schemas.check_covers(kind, theirs, with_defaults=release == "crds")


@pytest.mark.parametrize("kind", KINDS.values())
def test_every_field_is_described(kind):
    assert schemas.undescribed(kind) == set()


@pytest.mark.parametrize("how", ["--server-side=false", "--server-side=true"])
@pytest.mark.parametrize(
    "name", ["default", "accounting-login", "gpu-partitions", "scripts-configfiles", "external-hybrid"]
)
async def test_slinkys_samples_apply_strictly_and_reconcile(here, name, how):
    objects = sample(name, here.name)

    here.kubectl("apply", "--validate=strict", how, "-f", "-", objects=[*REFERENCED, *objects])

    for each in (each for each in objects if each["kind"] in KINDS):
        kind, spec = KINDS[each["kind"]], each["spec"]
        reason = "External" if spec.get("external") else "Ready" if spec.get("replicas") == 0 else "Progressing"
        await here.reaches(kind, each["metadata"]["name"], reason)


async def test_objects_have_slinkys_names(here):
    objects = sample("accounting-login", here.name)

    here.kubectl("apply", "-f", "-", objects=[*REFERENCED, *objects])

    await here.has_only(StatefulSet, "slurm-controller", "slurm-accounting")
    await here.has_only(Deployment, "slurm-restapi", "slurm-login-slinky")
    await here.has_only(Pod, "slurm-worker-slinky-0", "slurm-worker-slinky-1")
    await here.has_only(PodDisruptionBudget, "slurm-workers-pdb-slurm")
    for kind, names in (
        (
            Service,
            ["slurm-controller", "slurm-accounting", "slurm-restapi", "slurm-login-slinky", "slurm-workers-slurm"],
        ),
        (ConfigMap, ["slurm-config", "slurm-login-slinky-ssh-config"]),
        (Secret, ["slurm-accounting", "slurm-login-slinky-ssh-host-keys"]),
    ):
        for name in names:
            await here.has(kind, name)
    pod = await here.get(Pod, "slurm-worker-slinky-1")
    assert (pod["spec"]["hostname"], pod["spec"]["subdomain"]) == ("slinky-1", "slurm-workers-slurm")


async def test_the_gpu_example_gives_its_pods_their_devices_and_network(here):
    labels = {"nvidia.com/gpu.present": "true"}
    await here.client.apply(
        {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "h100-1.example.org", "labels": labels}}
    )
    here.kubectl("taint", "node", "h100-1.example.org", "node.kubernetes.io/not-ready-")
    await here.make(Controller)

    await here.apply(documents.example("slurm-gpu.yaml")[0])

    pod = await here.has(Pod, "gpu-h100-1.example.org")
    slurmd = pod["spec"]["containers"][0]
    assert (pod["spec"]["hostname"], pod["metadata"]["annotations"]["k8s.v1.cni.cncf.io/networks"]) == ("h100-1", "ib0")
    assert slurmd["args"][-1] == "'Features=gpu,ib Gres=gpu:8 Realmemory=920576'"
    assert slurmd["resources"]["limits"]["rdma/ib"] == "1"
