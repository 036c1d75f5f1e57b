"""What a directive needs, and the workload manager's answer: where the storage goes, and where the job runs."""

from typing import Annotated, Literal

from msgspec import Meta, field

from moorage.kube.model import Column, Model
from moorage.storage.api.common import (
    READY_AND_ERROR,
    Bytes,
    Dws,
    FileSystemType,
    Id,
    MicroTime,
    Outcome,
    Readiness,
    Reference,
    dws,
)

Strategy = Literal["AllocatePerCompute", "AllocatePerServer", "AllocateAcrossServers", "AllocateSingleServer"]
Label = Literal["raw", "xfs", "gfs2", "mgt", "mdt", "mgtmdt", "ost"]


class Colocation(Model, frozen=True):
    type: Literal["exclusive"] = "exclusive"
    """No two sets with the same key may share a storage node."""
    key: str = ""
    """Empty means the allocations of this set alone."""


class SetConstraints(Model, frozen=True):
    """Which storage nodes may be chosen."""

    labels: list[str] = []
    """`key=value` labels that their Storage must have."""
    count: int | None = None
    """Exactly how many allocations to make."""
    scale: int | None = None
    """A hint for how many allocations to make, from 1 to 10."""
    colocation: list[Colocation] = []
    """The allocations with which they must not share a storage node."""


class NeededSet(Model, frozen=True):
    label: Label
    """What the allocations are for."""
    allocation_strategy: Strategy
    """How many to make, and where."""
    minimum_capacity: Bytes
    """Bytes in each allocation or, across servers, in all of them together."""
    constraints: SetConstraints = SetConstraints()


class NeededStorage(Model, frozen=True):
    """The storage to place."""

    lifetime: Literal["job", "persistent"]
    """Whether it ends with the job."""
    reference: Reference = Reference()
    """The Servers to fill."""
    allocation_sets: list[NeededSet] = []
    """The kinds of allocation."""


class Access(Model, frozen=True):
    type: Literal["physical", "network"]
    """How a compute must be connected to the storage."""
    priority: Literal["mandatory", "bestEffort"]
    """Whether that connection is required."""


class Location(Model, frozen=True):
    access: list[Access]
    """The connections that a compute needs."""
    reference: Reference
    """One allocation set of a Servers."""


class Locations(Model, frozen=True):
    """Limits on the choice of computes."""

    location: list[Location] = []
    """One for each allocation set."""


class NeededCompute(Model, frozen=True):
    """What the storage asks of the job's nodes."""

    constraints: Locations = Locations()


class BreakdownSpec(Model, frozen=True):
    """The directive."""

    directive: str
    """Its text."""
    user_id: Id = field(name="userID")
    """The job's uid."""


class BreakdownStatus(Readiness, frozen=True):
    """What the directive needs."""

    storage: NeededStorage | None = None
    compute: NeededCompute | None = None
    requires: list[str] = []
    """The words of the directive's `requires`."""
    required_daemons: list[str] = []
    """The older name of `requires`."""


class DirectiveBreakdown(Dws, frozen=True):
    """One directive, as the allocations and constraints that the workload manager must meet."""

    api = dws("DirectiveBreakdown")
    columns = READY_AND_ERROR

    spec: BreakdownSpec
    status: BreakdownStatus = field(default_factory=BreakdownStatus)


class Share(Model, frozen=True):
    name: str
    """A Storage."""
    allocation_count: Annotated[int, Meta(ge=1, le=1024)]
    """How many allocations to make there."""


class PlacedSet(Model, frozen=True):
    label: str
    """As in the breakdown."""
    allocation_size: Annotated[int, Meta(ge=1)]
    """Bytes in each allocation."""
    storage: list[Share]
    """Where they go."""


class ServersSpec(Model, frozen=True):
    """Written by the workload manager before Setup."""

    allocation_sets: list[PlacedSet] = []
    """One for each set of the breakdown."""


class Holding(Model, frozen=True):
    allocation_size: Bytes = 0
    """The bytes held on this storage node. It returns to 0 when they are freed."""
    ready: bool = False
    """Whether they are ready for use."""


class HeldSet(Model, frozen=True):
    label: str
    """As in the spec."""
    storage: dict[str, Holding] = {}
    """By storage node."""


class ServersStatus(Readiness, frozen=True):
    """What is held."""

    allocation_sets: list[HeldSet] = []
    """One for each set of the spec."""
    last_update: MicroTime | None = None
    """When this last changed."""


class Servers(Dws, frozen=True):
    """Where one directive's storage goes."""

    api = dws("Servers", "servers")
    columns = READY_AND_ERROR

    spec: ServersSpec = ServersSpec()
    status: ServersStatus = field(default_factory=ServersStatus)

    @property
    def storage_nodes(self) -> set[str]:
        return {share.name for each in self.spec.allocation_sets for share in each.storage}


class Compute(Model, frozen=True):
    name: str
    """A compute node of the SystemConfiguration."""


class Computes(Dws, frozen=True):
    """The nodes on which a job runs."""

    api = dws("Computes", "computes")
    has_status = False

    data: list[Compute] = []
    """Written by the workload manager before PreRun."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(compute.name for compute in self.data))


class InstanceExtensions(Model, frozen=True):
    """What Moorage adds to the API of DWS."""

    computes: list[str] = []
    """For an instance that is made with no job: the nodes to place it for."""
    group_id: Id | None = field(name="groupID", default=None)
    """The gid that owns it. Defaults to the uid."""
    expires_at: MicroTime | None = None
    """When to destroy it. A job that is using it by then is waited for."""


class InstanceSpec(Model, frozen=True, omit_defaults=True):
    """The storage, and who is using it."""

    name: str
    """Its name in directives."""
    fs_type: FileSystemType
    """Its type."""
    dw_directive: str
    """The `create_persistent` line that made it."""
    user_id: Id = field(name="userID")
    """Its owner."""
    state: Literal["Active", "Destroying"]
    """While it is Destroying, no new job can use it."""
    consumer_references: list[Reference] = []
    """Who is using it. It is not destroyed while there are any."""
    moorage: InstanceExtensions = InstanceExtensions()


class InstanceStatus(Outcome, frozen=True):
    """What was last seen."""

    state: Literal["Creating", "Active", "Destroying", "Degraded"] | None = None
    """Degraded means that a part of it has been lost or does not answer."""
    servers: Reference | None = None
    """Where it is."""


class PersistentStorageInstance(Dws, frozen=True):
    """Storage that outlives the job that made it."""

    api = dws("PersistentStorageInstance")
    columns = (
        Column("Type", ".spec.fsType"),
        Column("UID", ".spec.userID", "integer"),
        Column("State", ".status.state"),
        Column("Error", ".status.error.severity"),
    )

    spec: InstanceSpec
    status: InstanceStatus = field(default_factory=InstanceStatus)
