"""Follows what something waits for, across the parts, to the first cause and its remedy."""

from moorage.federation import api as federation
from moorage.flux.api import MiniCluster
from moorage.insight import subjects
from moorage.insight.why import flux, jobs, nodes, pods, reservations, resources, slurm, storage, trade, workloads
from moorage.insight.why.inquiry import Explainers, Inquiry
from moorage.insight.why.link import Answer
from moorage.kube.builtin import Job, Node, Pod, Workload
from moorage.kube.client import Client
from moorage.kube.model import CustomResource
from moorage.reservations.api import Reservation
from moorage.slurm.api import Accounting, Controller, LoginSet, NodeSet, RestApi
from moorage.slurm.jobs import find_cluster
from moorage.storage.api import Storage, Workflow

_EXPLAINERS: Explainers = {
    CustomResource: resources.explain,
    Pod: pods.explain,
    Node: nodes.explain,
    Job: workloads.explain_job,
    Workload: workloads.explain_replicas,
    **dict.fromkeys((Accounting, Controller, LoginSet, NodeSet, RestApi), slurm.explain),
    MiniCluster: flux.explain,
    Workflow: storage.explain_workflow,
    Storage: storage.explain_storage,
    Reservation: reservations.explain,
    federation.Peer: trade.explain_peer,
    federation.Solver: trade.explain_solver,
    federation.Discovery: trade.explain_discovery,
    federation.Reservation: trade.explain_deal,
    federation.Contract: trade.explain_deal,
    federation.Allocation: trade.explain_allocation,
    federation.Dispatch: trade.explain_dispatch,
}


async def ask(client: Client, subject: str, namespace: str | None = None, cluster: str | None = None) -> Answer:
    """`cluster` is the Controller of a Slurm job, if there are several."""
    inquiry = Inquiry(client, _EXPLAINERS)
    if job := subjects.slurm_job(subject):
        link = await jobs.explain(await find_cluster(client, namespace, cluster), job, inquiry)
    else:
        link = await inquiry.explain(await subjects.find(client, subject, namespace))
    return Answer.of(link, [*await resources.caveats(inquiry), *inquiry.blind_spots])
