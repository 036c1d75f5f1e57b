"""Children that an earlier operator made for one of our resources: it is their owner, and we have never applied them.

Such a child is applied like any other once its fields are ours, so that those we do not state go away. A workload is
the exception, since a new pod template would restart its pods. It is spared: the template stays with its maker until
the resource asks for other pods than it did when we met it.
"""

from functools import reduce

from moorage.kube import ownership
from moorage.kube.model import FIELD_MANAGER, Manifest, Resource

ADOPTED = "moorage.hpc/adopted"
"""On a workload: what its resource asked for when it was adopted, or `RENEWED`."""
RENEWED = "renewed"

_FIXED = ("selector", "serviceName", "podManagementPolicy", "volumeClaimTemplates")
"""Kubernetes lets nobody change these, so they stay their maker's for as long as the workload lasts."""


def is_inherited(child: Resource) -> bool:
    return {ownership.DIGEST, ADOPTED}.isdisjoint(child.metadata.annotations)


def is_workload(manifest: Manifest) -> bool:
    return manifest["kind"] in ("Deployment", "StatefulSet")


def mark(owner: Resource, live: Resource, wanted: Manifest) -> str | None:
    """The value of `ADOPTED` that the workload is to have. None for one that we made."""
    recorded = live.metadata.annotations.get(ADOPTED)
    if recorded == RENEWED or not (recorded or is_inherited(live)):
        return recorded
    # A template's annotations hold digests of the files whose change must replace the pods.
    files = ownership.digest(wanted["spec"]["template"]["metadata"].get("annotations", {}))
    asked = {key: value for key, value in owner.to_manifest()["spec"].items() if key != "replicas"}
    generation, spec = str(owner.metadata.generation), ownership.digest(asked)
    if recorded is None:
        return f"{generation}/{spec}/{files}"
    # Scaling moves the generation, and a newer Moorage may read one spec otherwise. Only an edit does both.
    its_generation, _, rest = recorded.partition("/")
    its_spec, _, its_files = rest.partition("/")
    return recorded if its_files == files and (its_generation == generation or its_spec == spec) else RENEWED


def as_adopted(wanted: Manifest, mark: str) -> Manifest:
    """The part of a workload's manifest that is ours to state."""
    theirs = _FIXED if mark == RENEWED else (*_FIXED, "template")
    metadata = {**wanted["metadata"], "annotations": {**wanted["metadata"]["annotations"], ADOPTED: mark}}
    spec = {key: value for key, value in wanted["spec"].items() if key not in theirs}
    return {**wanted, "metadata": metadata, "spec": spec}


def taking_fields(live: Manifest) -> list[Manifest]:
    """`managedFields` in which we have applied all that the maker wrote."""
    entries = live["metadata"].get("managedFields", [])
    taken = list(filter(_is_makers, entries))
    fields: Manifest = reduce(_united, [each["fieldsV1"] for each in taken], Manifest())
    head = {"apiVersion": live["apiVersion"], "fieldsType": "FieldsV1"}
    spec = fields.get("f:spec", {}) if is_workload(live) else {}
    fixed = {name: spec.pop(name) for name in (f"f:{name}" for name in _FIXED) if name in spec}
    return [
        *(each for each in entries if each not in taken),
        {**head, "manager": FIELD_MANAGER, "operation": "Apply", "fieldsV1": fields},
        *([{**head, "manager": "predecessor", "operation": "Update", "fieldsV1": {"f:spec": fixed}}] if fixed else []),
    ]


def _is_makers(entry: Manifest) -> bool:
    """Whoever has only added a label, an annotation or a finalizer keeps it."""
    fields = entry.get("fieldsV1", {})
    wrote_more = bool(fields.keys() - {"f:metadata"}) or "f:ownerReferences" in fields.get("f:metadata", {})
    return wrote_more and not entry.get("subresource")


def _united(one: Manifest, other: Manifest) -> Manifest:
    return {key: _united(one.get(key, {}), other.get(key, {})) for key in {**one, **other}}
