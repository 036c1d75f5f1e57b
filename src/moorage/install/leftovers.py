"""What uninstalling does about the resources that it finds. Storage is special: its resources stand for data."""

from collections.abc import Sequence

from moorage.federation.api import Flavour
from moorage.kube.manager import Part
from moorage.kube.model import CustomResource
from moorage.kube.ownership import digest
from moorage.storage import api, names
from moorage.storage.names import GENERATED
from moorage.storage.part import STORAGE

Kinds = Sequence[type[CustomResource]]

ON_NODES: Kinds = (api.ClientMount, api.NnfNodeStorage, api.NnfNodeBlockStorage)
"""Each of these is something on a node, which only its agent can remove."""
_STORAGE_WAVES: Sequence[Kinds] = (
    (api.Workflow,),
    (api.PersistentStorageInstance, api.NnfSystemStorage),
    (api.NnfDataMovement, api.NnfAccess, api.NnfStorage),  # by now, only those that were made by hand
    ON_NODES,
)


def waves(parts: Sequence[Part]) -> list[Kinds]:
    """The order of a purge: jobs end before their room and their storage do.

    Storage's configuration and Flavours are in no wave, since the operator would make them again. They go with
    their CRDs.
    """
    apart = {STORAGE.name, "federation", "capacity"}
    of = {part.name: [kind for kind in part.kinds if kind is not Flavour] for part in parts}
    workloads = [kind for name, kinds in of.items() if name not in apart for kind in kinds]
    room = [*of.get("federation", ())[::-1], *of.get("capacity", ())]
    return [workloads[::-1], room, *(_STORAGE_WAVES if STORAGE.name in of else ())]


def guards_data(resource: CustomResource) -> bool:
    """Its finalizer must stay. Deleted without it, it would leave its data on the nodes with no record of that."""
    return type(resource) in STORAGE.kinds


def is_users(resource: CustomResource) -> bool:
    """Whether someone wrote it, and not Moorage, which would do so again."""
    if not guards_data(resource):
        return not (isinstance(resource, Flavour) and resource.derived)
    metadata = resource.metadata
    if isinstance(resource, api.DWDirectiveRule):  # an upgrade rewrites ours
        return metadata.annotations.get(GENERATED) != digest(resource.spec)
    untouched = GENERATED in metadata.annotations and metadata.generation == 1
    derived = f"{names.OWNER}.uid" in metadata.labels or isinstance(resource, api.NnfNode | api.NnfNodeECData)
    return not (untouched or derived)
