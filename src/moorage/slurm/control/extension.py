"""How other parts take a hand in a Slurm cluster, without the Slurm part knowing of them."""

from collections.abc import Callable, Collection, Mapping, Sequence

from moorage.kube.errors import InvalidSpec, Waiting
from moorage.kube.model.builtin import Pod, Secret
from moorage.kube.runtime import Context, Extension
from moorage.kube.webhook.admission import Review
from moorage.slurm.api import Controller, NodeSet
from moorage.slurm.api.reasons import Reason
from moorage.slurm.build import burst_buffer, prolog
from moorage.slurm.control.cluster import Connection
from moorage.slurm.control.rest import Slurm
from moorage.slurm.plan.snapshot import Snapshot
from moorage.slurm.plan.windows import Window

Pods = Callable[[], Mapping[str, Pod]]
"""Gives a cluster's workers, by their Slurm nodes."""


class StorageExtension(Extension):
    """What stands behind a Controller's `spec.moorage.storage`. It is asked only about Controllers that set it.

    What a method reads brings another pass of the Controller, so it should read nothing that changes all the time.
    """

    async def provide_secret(self, controller: Controller, ctx: Context) -> None:
        """Makes the Secret with which the hooks call the operator. slurmctld is not configured until that exists."""
        if ctx.get(Secret, name := burst_buffer.secret_name(controller)) is None:
            message = f"waiting for Moorage's storage part to make Secret {name}; if this lasts, install that part"
            raise Waiting(Reason.STORAGE_NOT_READY, f"{message} or remove spec.moorage.storage")

    async def update_slurm(self, controller: Controller, connection: Connection, ctx: Context) -> None:
        """Brings Slurm's nodes and jobs in line with the storage."""


class HostExtension(Extension):
    """What ties a job to certain Kubernetes nodes, which Slurm knows of only through the workers there."""

    def hosts(self, extras: Collection[str], controller: Controller, ctx: Context) -> Mapping[str, frozenset[str]]:
        """For each of these values of jobs' `Extra` that only some hosts can meet."""
        return {}


class OverflowExtension(Extension):
    """What stands behind a NodeSet's `spec.moorage.overflow`."""

    async def check(self, node_set: NodeSet, review: Review) -> None:
        raise InvalidSpec("spec.moorage.overflow", "needs Moorage's federation part, which is not installed")


class WindowExtension(Extension):
    """What stands behind a Reservation's `spec.moorage.slurm`. It is asked only about NodeSets that claim one."""

    def window(self, node_set: NodeSet, ctx: Context) -> Window | None:
        """The window that is to be a reservation of this set's nodes in Slurm."""
        return None


class SpareExtension(Extension):
    """What stands behind a Reservation's `spec.moorage.spares`."""

    def spare_for(self, pod: Pod, promised: Sequence[str], ctx: Context) -> str:
        """The name of a reservation that has a spare for this pod, besides those that are `promised` to others."""
        return ""


class HealthExtension(Extension):
    """What health checks ask of a cluster. Quarantine itself is on the nodes, and needs none of this."""

    def displaced(self, node_set: NodeSet, ctx: Context) -> Collection[str]:
        """The names of the pods whose devices a check needs. Each goes if it is idle, and is not made meanwhile."""
        return ()

    def prolog_checks(self, controller: Controller, ctx: Context) -> list[prolog.Check]:
        return []

    async def follow(
        self,
        controller: Controller,
        slurm: Slurm,
        snapshot: Snapshot,
        pods: Pods,
        failures: Mapping[str, int],
        ctx: Context,
    ) -> None:
        """Is shown each answer of Slurm. `failures` say when a job failed on a host."""
