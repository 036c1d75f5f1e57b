"""Slinky's kinds, and what the operator makes of a cluster of them."""

from collections.abc import Iterable

from moorage.api import _manifests
from moorage.api._slurm_cluster import Cluster
from moorage.kube.model import CustomResource, Manifest
from moorage.slurm.api import Accounting, Controller, LoginSet, NodeSet, RestApi, Token

__all__ = ["Accounting", "Controller", "LoginSet", "NodeSet", "RestApi", "Token", "objects", "slurm_conf"]


def slurm_conf(resources: Iterable[CustomResource | Manifest]) -> str:
    """The slurm.conf of a new cluster.

    `resources` are one Controller, its members, and the Accounting and ConfigMaps that it names. Others are ignored.
    """
    with _manifests.as_invalid():
        return Cluster(resources).files.slurm_conf


def objects(resources: Iterable[CustomResource | Manifest]) -> list[Manifest]:
    """The ConfigMaps, Services, workloads and first workers of such a cluster. Secrets are left out."""
    with _manifests.as_invalid():
        cluster = Cluster(resources)
        return _manifests.placed(cluster.objects(), cluster.controller.namespace)
