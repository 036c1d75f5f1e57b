"""What holds up a resource of any kind."""

import re

from moorage.insight.verdict import Verdict
from moorage.insight.why.inquiry import Inquiry
from moorage.insight.why.link import Cause, Link, kubectl
from moorage.kube.model import CustomResource

_AWAITED = re.compile(r"waiting for (?:the key (?P<key>\S+) in )?(?P<kind>[A-Z]\w+) (?P<name>[^\s,]+), which")


async def explain(resource: CustomResource, _: Inquiry) -> Link:
    return plainly(resource)


def plainly(resource: CustomResource) -> Link:
    """Its own words, and the remedy for those that the runtime puts on any kind."""
    link = Link.of(resource)
    if link.reason.endswith("NotFound") and (found := _AWAITED.search(link.message)):
        return link.because(missing(found["kind"], resource.namespace, found["name"], found["key"]))
    edit = kubectl(resource.namespace, f"edit {link.subject.lower()}")
    remedies = {
        "InvalidSpec": f"correct that field: {edit}",
        "Refused": f"ask an administrator to allow it, or ask for less: {edit}",
        "InternalError": "this is a fault in Moorage: report it, with the file that `moorage doctor --report` writes",
    }
    return link.cured_by(remedies.get(link.reason, ""))


def missing(kind: str, namespace: str, name: str, key: str | None = None) -> Link:
    remedy = f"create it in namespace {namespace}, or name one that exists"
    if kind == "Secret":
        remedy += f": {kubectl(namespace, f'create secret generic {name} --from-file=KEY=FILE')}"
    return Link(
        f"{kind}/{name}",
        namespace,
        Verdict.WAITING,
        Cause.MISSING_SECRET if kind == "Secret" else f"Missing{kind}",
        f"it has no key {key}" if key else "it does not exist",
        "add that key, or name one that it has" if key else remedy,
    )


async def caveats(inquiry: Inquiry) -> list[str]:
    return ["the operator is not running, so statuses may be out of date"] if await inquiry.operator_trouble() else []
