"""What a Slurm job's storage has to do with why it waits, or why it failed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from moorage.bridges.slurm_storage import dependencies, jobs, node_extra
from moorage.bridges.slurm_storage.job_updates import is_held, saved_later
from moorage.framework.explanation import Link
from moorage.framework.inquiry import Inquiry
from moorage.framework.summary import Verdict
from moorage.kube.model import Key
from moorage.kube.model.builtin import Node, Pod
from moorage.slurm import SlurmNode
from moorage.slurm.api import Controller
from moorage.slurm.client.extension import StorageExplainer
from moorage.slurm.client.queue import Record
from moorage.storage import kept
from moorage.storage.api import State, Workflow, sizes
from moorage.storage.api.names import CLUSTER
from moorage.storage.api.reasons import Reason, ReportedReason
from moorage.storage.client import explain, explain_pools
from moorage.text.wording import some

_MOST_HOSTS = 20
_STORAGE_FAILED = "failed because its storage or a copy did. Nothing of it is kept now; at the time it was told this"
_STORAGE_FAILURE = re.compile(
    r"(?:#DW failed|burst_buffer/lua(?!: pre_run:)(?:: [a-z_]+)?): "
    rf"(?:(?P<reason>{'|'.join(Reason)}): )?(?P<message>.*)",
    re.DOTALL,
)
"""The fixed format in which the hooks, or Slurm for them, store what `jobs.failure` returns. A pre_run that Slurm
has seen fail has only requeued the job."""


class Explainer(StorageExplainer):
    async def kept_results(self, controller: Controller, job: str, inquiry: Inquiry) -> Link | None:
        """Their Workflow answers for as long as they are kept."""
        ours = await inquiry.list(Workflow, controller.namespace, labels={CLUSTER: controller.metadata.uid})
        if not (found := kept.of_job(ours, job)):
            return None
        words = f"the results of {some(map(kept.job_name, found))} are not saved"
        link = Link(f"job/{job}", controller.namespace, Verdict.FAILED, ReportedReason.RESULTS_KEPT, words)
        return link.because(await inquiry.trouble_in(found))

    async def trouble(self, controller: Controller, job: Record, link: Link, inquiry: Inquiry) -> Link | None:
        state, title = job.state, link.message
        workflows = await inquiry.list(Workflow, link.namespace, labels=jobs.labels(controller, job.job_id))
        workflows = [each for each in workflows if not jobs.is_kept(each)]
        # A requeued job still has its earlier run's comment, and so has one whose results a retry has saved.
        of_hooks = job.system_comment if job.has_ended and job.job_id not in saved_later(controller) else ""
        busy = await inquiry.trouble_in(workflows)
        if failure := _STORAGE_FAILURE.search(job.comment) or _STORAGE_FAILURE.search(of_hooks):
            failed = replace(link, verdict=Verdict.FAILED, message=f"{title} {_STORAGE_FAILED}")
            return failed.because(busy, explain.failure(link.namespace, failure["reason"] or "", failure["message"]))
        # A pending job's Workflow is often at work for a moment, which would hide the lasting reason.
        if busy and (state != "PENDING" or busy.deeper or any(each.status.message for each in workflows)):
            return replace(link, message=f"{title} waits for its storage", deeper=busy)
        if state == "RUNNING" and any(each.spec.desired_state.rank < State.PRE_RUN.rank for each in workflows):
            return replace(link, message=f"{title} is being given its storage", remedy="ask again in a moment")
        return None

    def hold(self, job: Record, link: Link) -> Link | None:
        if not is_held(job):
            return None
        words = f"{link.message} is held, because too many results of its user's other jobs are not saved"
        remedy = f"save or discard some: `moorage scratch list -n {link.namespace}`"
        return replace(link, reason=job.state_reason, message=words, remedy=remedy)

    def dependency(self, job: Record, name: str) -> tuple[str, str | None]:
        return dependencies.in_words(job.dependency), _first_awaited(job, name)

    async def out_of_reach(
        self, job: Record, count: int, nodes: Sequence[SlurmNode], link: Link, inquiry: Inquiry
    ) -> Link | None:
        lacking = [node_extra.out_of_reach(each.extra, job.extra) for each in nodes]
        if lacking.count([]) >= count:
            return None
        for name in node_extra.instances(job.extra):
            hosts = await explain_pools.computes_of(Key(link.namespace, name), inquiry)
            if hosts is not None and (len(hosts) < count or sum(name not in each for each in lacking) < count):
                return await _stranded(job, count, name, hosts, link, inquiry)
        return None

    def lack(self, job: Record, node: SlurmNode) -> int:
        return max(0, node_extra.asked(job.extra) - node_extra.offered(node.extra))

    async def shortage(self, job: Record, nearest: Pod | None, inquiry: Inquiry) -> tuple[str, Link | None]:
        size = node_extra.asked(job.extra)
        cause = await explain_pools.of_compute(nearest.spec.node_name, size, inquiry) if nearest else None
        return f"{sizes.show(size)} of free storage", cause


def _first_awaited(record: Record, job: str) -> str | None:
    """With `aftercorr`, a task waits for the task of the same number."""
    first = next((each for each in dependencies.parse(record.dependency) if each.job), None)
    if first is None or first.task.isdigit():
        return first.target if first else None
    _, separator, task = job.partition("_")
    corresponds = first.type == "aftercorr" or first.minutes == dependencies.Gate.AFTERCORR
    return f"{first.job}{separator + task if corresponds else ''}"


async def _stranded(job: Record, count: int, name: str, hosts: Collection[str], link: Link, inquiry: Inquiry) -> Link:
    link = replace(link, reason="Constraints", message=f"{link.message} needs the persistent storage {name}")
    if 0 < len(hosts) < count:
        words = f"{link.message} on {count} nodes, but that is only on {some(sorted(hosts))}"
        return replace(link, message=words, remedy="ask for fewer nodes")
    where = some(sorted(hosts)) or "its nodes"
    words = f"{link.message}, and too few workers of partition {job.partition} are in service on {where}"
    remedy = "a worker goes there once that node is in service and has room for one"
    first = sorted(hosts)[:_MOST_HOSTS]
    nodes = [await inquiry.get(Node, Key("", host)) for host in first]
    pools = [await explain_pools.storage_of(host, inquiry) for host in first]
    return replace(link, message=words, remedy=remedy).because(await inquiry.trouble_in([*nodes, *pools]))
