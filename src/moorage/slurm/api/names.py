"""Labels, annotations and ids. Those under `slinky.slurm.net` are Slinky's, and outside tools rely on them."""

from typing import NamedTuple

from moorage.kube.model.builtin import Pod

_NAME = "app.kubernetes.io/name"
_INSTANCE = "app.kubernetes.io/instance"

CLUSTER = "slinky.slurm.net/cluster"
ACTIVE = "controller.slinky.slurm.net/active"
REVISION_HASH = "controller.kubernetes.io/hash"
POD_NAME = "nodeset.slinky.slurm.net/pod-name"
POD_INDEX = "nodeset.slinky.slurm.net/pod-index"
POD_HOSTNAME = "nodeset.slinky.slurm.net/pod-hostname"
POD_PROTECT = "nodeset.slinky.slurm.net/pod-protect"
POD_CORDON = "nodeset.slinky.slurm.net/pod-cordon"
POD_DEADLINE = "nodeset.slinky.slurm.net/pod-deadline"
POD_DELETION_COST = "nodeset.slinky.slurm.net/pod-deletion-cost"
SCALING_MODE = "nodeset.slinky.slurm.net/scaling-mode"
WORKER_TAINT = "nodeset.slinky.slurm.net/worker"
NODE_CORDON_REASON = "nodeset.slinky.slurm.net/node-cordon-reason"
NODE_HOSTNAME = "nodeset.slinky.slurm.net/hostname-override"
NODE_TOPOLOGY = "topology.slinky.slurm.net/spec"
NODE_FEATURES = "features.slinky.slurm.net/spec"

CORDONED_BY_US = "moorage.hpc/cordoned"
"""Beside a `pod-cordon` that the operator set, and so may remove."""
SLOT = "moorage.hpc/slot"
LOGIN_POD = "moorage.hpc/login-pod"
"""A label with a login pod's name, on that pod and on the Service that selects it."""
SLURM_NODE = "moorage.hpc/slurm-node"
"""On a DaemonSet worker with the host's network: its name in Slurm, which need not be its host's."""
TOPOLOGY = "moorage.hpc/topology"
"""On a worker that waits for it: its host's place in Slurm's topology, or `none`, or `START_DRAINED`."""
START_DRAINED = "drained"
"""Slurm can be told a worker's place only once the worker has registered. Until then it gets no job."""
DOMAIN = "moorage.hpc/domain"
"""On a worker that may run only in one domain of the network: its values of the levels' labels, with slashes."""
DESTINATION = "moorage.hpc/destination"
"""On a worker that was made for a job which can run only on this Kubernetes node."""
NODE_ATTRIBUTES = "moorage.hpc/node-attributes"
"""A digest of what a worker tells Slurm about itself when it first registers."""
LISTED_GPUS = "moorage.hpc/listed-gpus"
"""On an autoscaled worker: the GPUs that gres.conf is to list for it."""
WAITS_FOR_JOBS = "moorage.hpc/waits-for-jobs"
"""On a worker whose pod, once deleted, stays until its jobs have ended."""
RETIRE_AT = "moorage.hpc/retire-at"
"""On a borrowed worker: when to drain it, ahead of its contract's end."""
CONTRACT_END = "moorage.hpc/contract-end"
"""On a borrowed worker: when its contract ends, or `never`."""
BORROWED = "moorage.hpc/borrowed"
"""The scheduling gate, never lifted, of a pod that stands for a worker at a peer."""
EARLIER_HASH = "moorage.hpc/earlier-hash"
"""On a worker that Slinky made: its revision there, without which Slinky would replace it after a hand-back."""
STANDS_FOR = "moorage.hpc/stands-for"
"""On a configuration that Slinky wrote: a digest of the one that we would have written."""
ADDED_FILES = "moorage.hpc/added-files"
"""On a configuration that Slinky wrote: the files that we have put beside its own, with commas between them."""
CONFIG = "moorage.hpc/config"
USERS = "moorage.hpc/users"
SLURM_VERSION = "moorage.hpc/slurm-version"

SLURM_UID = 401


class Role(NamedTuple):
    """One of Slurm's daemons, as the labels name it."""

    name: str
    component: str

    def selector(self, instance: str) -> dict[str, str]:
        return {_NAME: self.name, _INSTANCE: instance}

    def labels_pod(self, pod: Pod) -> bool:
        return pod.metadata.labels.get(_NAME) == self.name

    def labels(self, instance: str) -> dict[str, str]:
        return {**self.selector(instance), "app.kubernetes.io/component": self.component}


SLURMCTLD = Role("slurmctld", "controller")
CONFIG_CHECK = Role("slurmctld-check", "controller")
INSPECTION = Role("slurm-release", "inspection")
SLURMD = Role("slurmd", "worker")
LOGIN = Role("login", "login")
SLURMDBD = Role("slurmdbd", "accounting")
SLURMRESTD = Role("slurmrestd", "restapi")
ROLES = (SLURMCTLD, CONFIG_CHECK, INSPECTION, SLURMD, LOGIN, SLURMDBD, SLURMRESTD)


def by_role(pod: Pod) -> list[tuple[str, str, str]]:
    """An index of pods by namespace, role name and instance."""
    labels = pod.metadata.labels
    return [(pod.namespace, labels[_NAME], labels[_INSTANCE])] if _NAME in labels and _INSTANCE in labels else []


def by_cluster(pod: Pod) -> list[tuple[str, str]]:
    """An index of workers by the namespace and name of their Controller."""
    return [(pod.namespace, pod.metadata.labels[CLUSTER])] if CLUSTER in pod.metadata.labels else []


def slurm_name(pod: Pod) -> str:
    """Unless it is told a name, slurmd takes its short host name: with the host's network, the Kubernetes node's."""
    hostname = pod.spec.node_name if pod.spec.host_network else pod.spec.hostname or pod.name
    return pod.metadata.annotations.get(SLURM_NODE) or hostname.partition(".")[0]
