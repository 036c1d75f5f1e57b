"""How each of the projects that Moorage replaces shows in a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass

from moorage.federation import names as federation
from moorage.kube.builtin import ConfigMap, Namespace
from moorage.kube.model import Api, Key
from moorage.storage import names as storage


@dataclass(frozen=True)
class Upstream:
    title: str
    images: Sequence[str]
    """The last word of each repository, which a mirror keeps."""
    finalizers: tuple[str, ...] = ()
    """How the names of its finalizers start."""
    heirlooms: Sequence[tuple[Api, Key]] = ()
    """What its installer made besides the CRDs, and Moorage goes on using."""
    newer_kinds: Sequence[Api] = ()
    """Kinds that only a dialect which Moorage does not serve has."""


UPSTREAMS = {
    "slurm": Upstream("Slinky", ("slurm-operator", "slurm-operator-webhook"), ("nodeset.slinky.slurm.net/",)),
    "flux": Upstream("the Flux Operator", ("flux-operator",)),
    "storage": Upstream(
        "NNF",
        ("nnf-sos", "nnf-dm", "dws", "lustre-fs-operator"),
        ("dataworkflowservices.github.io/", "nnf.cray.hpe.com/", "dm.cray.hpe.com/", "lus.cray.hpe.com/"),
        heirlooms=[(Namespace.api, Key("", storage.HOME))],
    ),
    "reservations": Upstream("Cortex", ("cortex-reservations-operator",)),
    "federation": Upstream(
        "FLUIDOS",
        ("local-resource-manager", "rear-manager", "rear-controller"),
        heirlooms=[
            (ConfigMap.api, Key(federation.MARKET, name)) for name in (federation.IDENTITY, federation.PROVIDERS)
        ],
        newer_kinds=[Api.of("nodecore.fluidos.eu/v1alpha1", "Flavor")],
    ),
}
"""By the name of the part that takes its place."""
