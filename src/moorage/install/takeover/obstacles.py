"""What cannot be adopted, in words that give the remedy."""

from collections.abc import Iterator
from typing import Any

import msgspec

from moorage.federation.api import Reservation, Solver
from moorage.install.objects import title
from moorage.install.takeover.survey import Estate, Kind, stored_as
from moorage.kube.crd import crd
from moorage.kube.errors import InvalidSpec
from moorage.kube.model import C, Manifest
from moorage.slurm import validation, versions
from moorage.slurm.api import Accounting, Controller, NodeSet, Token
from moorage.slurm.build import conf
from moorage.storage import api as storage
from moorage.wording import some

_LIVE_STORAGE = (
    *(storage.PersistentStorageInstance, storage.NnfSystemStorage, storage.NnfStorage, storage.NnfAccess),
    *(storage.NnfDataMovement, storage.NnfNodeBlockStorage, storage.NnfNodeStorage, storage.ClientMount),
)
_NOT_THE_AUTHORS = ("apiVersion", "kind", "metadata", "status")


def to_take_over(estate: Estate) -> list[str]:
    if not estate.foreign:  # the resources are ours already, and upstream has merely been started again
        return []
    if found := [*_of_definitions(estate), *_of_dialect(estate)]:
        return found  # the rest would be judged by a schema that is not theirs
    return [*live_storage(estate, "Moorage"), *_under_way(estate), *_of_slurm(estate)]


def live_storage(estate: Estate, heir: str) -> Iterator[str]:
    if live := estate.of(*_LIVE_STORAGE):
        yield (
            f"there is live storage ({some(map(title, live))}), whose devices {heir} cannot find or free: "
            "let the jobs end, and copy out and destroy persistent and system storage"
        )


def unknown_fields(obj: Manifest, definition: Manifest) -> list[str]:
    """The fields that this CRD would drop, the status aside."""
    schema = next(each for each in definition["spec"]["versions"] if each["storage"])["schema"]["openAPIV3Schema"]
    return list(_dropped({key: value for key, value in obj.items() if key not in _NOT_THE_AUTHORS}, schema, ""))


def read(estate: Estate, kind: type[C]) -> list[C]:
    """Only for an estate that has no obstacle of dialect."""
    return [kind.from_manifest(each) for each in estate.of(kind)]


def lacks_release(daemon: Controller | Accounting) -> bool:
    container = daemon.spec.slurmctld if isinstance(daemon, Controller) else daemon.spec.slurmdbd
    return not daemon.spec.external and versions.declared(container, daemon.spec.moorage, "spec") is None


def _of_definitions(estate: Estate) -> Iterator[str]:
    for kind, theirs in estate.foreign.items():
        served = (kind.api.version, *kind.other_versions)
        if unserved := sorted({*theirs["status"]["storedVersions"], stored_as(theirs)}.difference(served)):
            yield (
                f"{title(theirs)} has objects stored as {', '.join(unserved)}, and Moorage serves {', '.join(served)}: "
                "migrate them to one of those, and take the others out of its status.storedVersions"
            )
        if theirs["spec"]["scope"] != crd(kind)["spec"]["scope"]:
            yield f"{title(theirs)} has the scope {theirs['spec']['scope']}, so it is not {estate.upstream.title}'s"
        if "deletionTimestamp" in theirs["metadata"]:
            yield f"{title(theirs)} is being deleted"
    for kind, problem in estate.unlisted.items():
        yield f"the {kind.api.plural} cannot be listed: {problem}"


def _of_dialect(estate: Estate) -> Iterator[str]:
    words = f"in a newer dialect of {estate.upstream.title}, which Moorage does not serve"
    if estate.newer:
        yield f"there are objects {words}: {some(map(title, estate.newer))}"
    for kind, objects in estate.resources.items():
        ours = crd(kind)
        if misfits := [(each, problem) for each in objects if (problem := _misfit(each, kind, ours))]:
            yield f"there are objects {words}: {some(title(each) for each, _ in misfits)} ({misfits[0][1]})"


def _misfit(obj: Manifest, kind: Kind, ours: Manifest) -> str:
    if lost := unknown_fields(obj, ours):
        return f"{', '.join(lost[:3])} would be lost"
    try:
        kind.from_manifest(obj)
    except msgspec.ValidationError as error:
        return str(error)
    return ""


def _dropped(value: Any, schema: Manifest, path: str) -> Iterator[str]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _dropped(item, schema.get("items", {}), f"{path}[{index}]")
    elif isinstance(value, dict):
        for key, child in value.items():
            known, where = schema.get("properties", {}).get(key, schema.get("additionalProperties")), f"{path}.{key}"
            if isinstance(known, dict):
                yield from _dropped(child, known, where)
            elif child not in (None, {}, []) and not schema.get("x-kubernetes-preserve-unknown-fields"):
                yield where.removeprefix(".")


def _under_way(estate: Estate) -> Iterator[str]:
    """Upstream has the rest of this work in memory, or is the only one that knows how to finish it."""
    going = [
        each
        for each in estate.of(*estate.part.kinds)
        if "deletionTimestamp" in each["metadata"]
        and any(name.startswith(estate.upstream.finalizers) for name in each["metadata"].get("finalizers", ()))
    ]
    if going:
        listed = some(map(title, going))
        yield f"{estate.upstream.title} has yet to finish deleting {listed}: let it, or remove its finalizers"
    buying = [
        each
        for kind, field in ((Solver, "solverPhase"), (Reservation, "phase"))
        for each in estate.of(kind)
        if each.get("status", {}).get(field, {}).get("phase") == "Running"
    ]
    if buying:
        yield f"a purchase is under way ({some(map(title, buying))}): let it end, or delete it"


def _of_slurm(estate: Estate) -> Iterator[str]:
    """Slinky takes specs that Moorage refuses. Such a resource would run on with nobody managing it."""
    node_sets = read(estate, NodeSet)
    for each in (*read(estate, Controller), *read(estate, Accounting), *node_sets, *read(estate, Token)):
        try:
            match each:
                case Controller():
                    validation.controller(each)
                    versions.declared(each.spec.slurmctld, each.spec.moorage, "spec.slurmctld")
                    conf.slurm_conf(each, conf.Inputs(versions.OLDEST))
                case Accounting():
                    versions.declared(each.spec.slurmdbd, each.spec.moorage, "spec.slurmdbd")
                case NodeSet():
                    cluster = each.namespace, each.spec.controller_ref
                    validation.node_set(each, [n for n in node_sets if (n.namespace, n.spec.controller_ref) == cluster])
                case Token():
                    validation.token(each)
        except InvalidSpec as error:
            yield f"{each.api.kind} {each.key} must be put right first: {error}"
