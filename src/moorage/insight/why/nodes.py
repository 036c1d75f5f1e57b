"""Why a Kubernetes node takes no work, or why `kubectl drain` does not end."""

from moorage.insight.verdict import Verdict
from moorage.insight.why.inquiry import Inquiry
from moorage.insight.why.link import Cause, Link, kubectl
from moorage.kube.builtin import Node, Pod
from moorage.slurm import names


async def explain(node: Node, inquiry: Inquiry) -> Link:
    if not node.ready:
        ready = node.condition("Ready")
        link = Link.about(node, Cause.NODE_DOWN, (ready and ready.message) or "its kubelet does not report it ready")
        return link.cured_by(f"bring the machine back, or give it up: {kubectl('', f'delete node {node.name}')}")
    if not node.spec.unschedulable:
        return Link.about(node, "Ready", "it takes pods", Verdict.FINE)
    protected = await inquiry.list(Pod, labels={names.POD_PROTECT: "true"}, fields={"spec.nodeName": node.name})
    link = Link.about(node, "Cordoned", "it takes no new pods").cured_by(kubectl("", f"uncordon {node.name}"))
    return link.because(await inquiry.trouble_in(protected))
