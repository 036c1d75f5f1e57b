"""How another part adds to the explanation of a job."""

from collections.abc import Sequence

from moorage.framework.explanation import Link
from moorage.framework.inquiry import Inquiry
from moorage.kube.model.builtin import Pod
from moorage.kube.runtime import Extension
from moorage.slurm.api import Controller
from moorage.slurm.client.queue import Record
from moorage.slurm.plan.snapshot import SlurmNode


class StorageExplainer(Extension):
    """Knows what a job's `#DW` lines have to do with its state. Each `link` has a message that names the job."""

    async def kept_results(self, controller: Controller, job: str, inquiry: Inquiry) -> Link | None:
        """Also for a job that Slurm has forgotten."""
        return None

    async def trouble(self, controller: Controller, job: Record, link: Link, inquiry: Inquiry) -> Link | None:
        """For a job whose storage has failed, or holds it up."""
        return None

    def hold(self, job: Record, link: Link) -> Link | None:
        """For a pending job that is held for the sake of storage."""
        return None

    def dependency(self, job: Record, name: str) -> tuple[str, str | None]:
        """What the job depends on, in words, and the first job of those."""
        return job.dependency, None

    async def out_of_reach(
        self, job: Record, count: int, nodes: Sequence[SlurmNode], link: Link, inquiry: Inquiry
    ) -> Link | None:
        """For a job that needs `count` nodes, when fewer of these, which are in service, are where its storage lies."""
        return None

    def lack(self, job: Record, node: SlurmNode) -> int:
        """How many bytes of what the job asks for this node does not offer."""
        return 0

    async def shortage(self, job: Record, nearest: Pod | None, inquiry: Inquiry) -> tuple[str, Link | None]:
        """What the job asks of each node, in words, and why the worker that comes nearest lacks it."""
        return "", None
