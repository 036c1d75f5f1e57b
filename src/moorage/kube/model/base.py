"""The base of every typed model, and what all Kubernetes objects have in common."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, TypeVar, dataclass_transform

import msgspec
from msgspec import Meta, Raw, field

Manifest = dict[str, Any]
"""An object, or a part of one, as plain JSON data."""

FIELD_MANAGER = "moorage"
READY = "Ready"

_LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
_NESTED = (dict, list, tuple)
_fields = cache(msgspec.structs.fields)


class Rule(NamedTuple):
    """A CEL expression that the API server enforces on a model."""

    expression: str
    message: str


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(field,))
class _KeywordOnly(msgspec.StructMeta):
    """msgspec does not pass `kw_only` on to subclasses."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> "_KeywordOnly":
        return super().__new__(cls, name, bases, namespace, kw_only=True, **options)


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(field,))
class Model(msgspec.Struct, metaclass=_KeywordOnly, rename="camel", frozen=True, gc=False):
    """Typed, immutable JSON. Decoding skips every field that the model does not name."""

    rules: ClassVar[tuple[Rule, ...]] = ()

    def to_manifest(self) -> Manifest:
        """This model as JSON data, without the fields that are None."""
        manifest: Manifest = without_nulls(msgspec.to_builtins(self))
        return manifest

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> Self:
        """Check and convert JSON data. A null means that the field is unset."""
        return msgspec.json.decode(msgspec.json.encode(without_nulls(manifest)), type=cls)


def without_nulls(data: Any) -> Any:
    # Most values are plain, and are spared the call.
    if isinstance(data, dict):
        return {k: without_nulls(v) if isinstance(v, _NESTED) else v for k, v in data.items() if v is not None}
    if isinstance(data, _NESTED):
        return [without_nulls(v) if isinstance(v, _NESTED) else v for v in data if v is not None]
    return data


def without_defaults(value: Any) -> Any:
    """With each model as a dictionary of those fields that do not have their defaults."""
    if isinstance(value, msgspec.Struct):
        value = {
            each.encode_name: item
            for each in _fields(type(value))
            if (item := getattr(value, each.name))
            != (each.default if each.default_factory is msgspec.NODEFAULT else each.default_factory())
        }
    if isinstance(value, dict):
        return {key: without_defaults(item) for key, item in value.items()}
    return [*map(without_defaults, value)] if isinstance(value, _NESTED) else value


class Key(NamedTuple):
    """Where an object lives. The namespace of a cluster-scoped object is empty."""

    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name


class Api(NamedTuple):
    """Where the API server serves a kind."""

    group_version: str
    kind: str
    plural: str

    @classmethod
    def of(cls, group_version: str, kind: str) -> "Api":
        """The API of a kind whose plural is regular, as that of almost every kind is."""
        word = kind.lower()
        if word.endswith("y") and not word.endswith(("ay", "ey", "oy")):
            return cls(group_version, kind, f"{word[:-1]}ies")
        return cls(group_version, kind, f"{word}es" if word.endswith(("s", "x", "ch", "sh")) else f"{word}s")

    @property
    def group(self) -> str:
        return self.group_version.rpartition("/")[0]

    @property
    def version(self) -> str:
        return self.group_version.rpartition("/")[2]

    @property
    def labels(self) -> dict[str, str]:
        """For metrics and logs. Kinds of different groups may have the same name."""
        return {"group": self.group, "kind": self.kind}

    def path(self, namespace: str = "", name: str = "", subresource: str = "") -> str:
        root = "/apis" if self.group else "/api"
        scope = f"namespaces/{namespace}" if namespace else ""
        return "/".join(filter(None, (root, self.group_version, scope, self.plural, name, subresource)))


class OwnerReference(Model, frozen=True, omit_defaults=True):
    api_version: str
    kind: str
    name: str
    uid: str
    controller: bool = False
    block_owner_deletion: bool = False


class ManagedFields(Model, frozen=True):
    manager: str = ""
    operation: str = ""
    subresource: str = ""
    fields: Raw = field(name="fieldsV1", default=Raw(b"{}"))


class ObjectMeta(Model, frozen=True, omit_defaults=True):
    name: str = ""
    namespace: str = ""
    uid: str = ""
    resource_version: str = ""
    generation: int = 0
    creation_timestamp: datetime | None = None
    deletion_timestamp: datetime | None = None
    deletion_grace_period_seconds: int = 0
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    finalizers: tuple[str, ...] = ()
    owner_references: tuple[OwnerReference, ...] = ()
    managed_fields: tuple[ManagedFields, ...] = ()
    """Only the entry of Moorage's own server-side apply is kept."""

    def __post_init__(self) -> None:
        # kubectl keeps a copy of the whole object here, a Secret's data included.
        self.annotations.pop(_LAST_APPLIED, None)
        ours = tuple(
            msgspec.structs.replace(entry, fields=entry.fields.copy())  # a Raw pins the whole response
            for entry in self.managed_fields
            if (entry.manager, entry.operation, entry.subresource) == (FIELD_MANAGER, "Apply", "")
        )
        msgspec.structs.force_setattr(self, "managed_fields", ours)


class CommonReason(StrEnum):
    """The reasons that mean the same on every kind. Each part has an enum of its own for the others."""

    READY = "Ready"
    INVALID_SPEC = "InvalidSpec"
    INVALID_CONFIGURATION = "InvalidConfiguration"
    REFUSED = "Refused"
    NAME_TAKEN = "NameTaken"
    UNREADABLE = "Unreadable"
    INTERNAL_ERROR = "InternalError"
    KEPT_AS_FOUND = "KeptAsFound"


class PassedOn(str):
    """A reason that is not ours to list: it is Kubernetes', Slurm's or a peer's, or is read back from a status."""


Reason = StrEnum | PassedOn


class Reference(Model, frozen=True, omit_defaults=True):
    """Names another object."""

    group: str = ""
    """Its API group."""
    kind: str
    """Its kind."""
    namespace: str = ""
    """Its namespace, if its kind has one."""
    name: str
    """Its name."""
    data_key: str = ""
    """One key of a Secret or a ConfigMap."""
    missing: bool = False
    """The object, or that key, does not exist."""

    @classmethod
    def to(cls, kind: "type[Resource]", key: Key, *, data_key: str = "", missing: bool = False) -> Self:
        where = {"namespace": key.namespace, "name": key.name, "data_key": data_key}
        return cls(group=kind.api.group, kind=kind.api.kind, missing=missing, **where)

    @property
    def key(self) -> Key:
        return Key(self.namespace, self.name)


class Condition(Model, frozen=True):
    """One fact about a resource, and the reason for it."""

    type: str
    """What the fact is about."""
    status: Literal["True", "False", "Unknown"]
    """Whether it holds."""
    reason: str = ""
    """The cause, as one word for programs."""
    message: Annotated[str, Meta(max_length=32768)] = ""
    """The cause and its remedy, for people."""
    observed_generation: int | None = None
    """The generation of the spec that this condition describes."""
    last_transition_time: datetime | None = None
    """When `status` last changed."""
    waiting_for: list[Reference] | None = None
    """The objects that this waits for, the likeliest cause first."""

    @classmethod
    def of(
        cls, type: str, holds: bool, reason: Reason, message: str = "", waiting_for: Sequence[Reference] = ()
    ) -> "Condition":
        return cls(
            type=type,
            status="True" if holds else "False",
            reason=str(reason),
            message=message[:4096],
            waiting_for=list(waiting_for) or None,
        )

    @property
    def holds(self) -> bool:
        return self.status == "True"


class Status(Model, frozen=True):
    """What the operator last saw."""

    conditions: Annotated[
        list[Condition],
        Meta(extra_json_schema={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]}),
    ] = []
    """`Ready` says whether the resource works and, if not, what it waits for."""

    def condition(self, type: str) -> Condition | None:
        return next((condition for condition in self.conditions if condition.type == type), None)

    def with_condition(self, condition: Condition) -> Self:
        """With this one first, in place of any other of its type."""
        others = (each for each in self.conditions if each.type != condition.type)
        return msgspec.structs.replace(self, conditions=[condition, *others])

    def stamped(self, old: "Status", generation: int, now: datetime) -> Self:
        """Dates the conditions that a pass has made. One that it merely carried over keeps its generation."""
        since = {(each.type, each.status): each.last_transition_time for each in old.conditions}

        def stamp(new: Condition) -> Condition:
            changed = since.get((new.type, new.status)) or now
            return msgspec.structs.replace(new, observed_generation=generation, last_transition_time=changed)

        dated = [each if each.last_transition_time else stamp(each) for each in self.conditions]
        return msgspec.structs.replace(self, conditions=dated)


class Resource(Model, frozen=True):
    """An object of the API. A subclass sets `api` and names the fields that Moorage reads."""

    api: ClassVar[Api]
    metadata_only: ClassVar[bool] = False
    """Watch and cache the metadata alone, because the contents are large or secret."""
    has_heartbeats: ClassVar[bool] = False
    """Most of its versions differ only in fields that the model leaves out, and bring its readers no pass."""
    optional: ClassVar[bool] = False
    """The kind is another project's, and its CRD may come and go."""

    metadata: ObjectMeta

    @property
    def name(self) -> str:
        return self.metadata.name

    @property
    def namespace(self) -> str:
        return self.metadata.namespace

    @property
    def key(self) -> Key:
        return Key(self.metadata.namespace, self.metadata.name)

    @property
    def reference(self) -> Reference:
        return Reference.to(type(self), self.key)

    @property
    def deleting(self) -> bool:
        return self.metadata.deletion_timestamp is not None

    @property
    def orphaning(self) -> bool:
        """Being deleted with `--cascade=orphan`, so its children are to stay."""
        return "orphan" in self.metadata.finalizers

    @property
    def controller(self) -> OwnerReference | None:
        for owner in self.metadata.owner_references:
            if owner.controller:
                return owner
        return None

    def is_child_of(self, owner: "Resource") -> bool:
        return (found := self.controller) is not None and found.uid == owner.metadata.uid

    def as_owner(self, *, controller: bool = True) -> Manifest:
        return OwnerReference(
            api_version=self.api.group_version,
            kind=self.api.kind,
            name=self.name,
            uid=self.metadata.uid,
            controller=controller,
            block_owner_deletion=controller,
        ).to_manifest()

    def to_manifest(self) -> Manifest:
        bare = msgspec.structs.replace(self, metadata=msgspec.structs.replace(self.metadata, managed_fields=()))
        return {"apiVersion": self.api.group_version, "kind": self.api.kind, **Model.to_manifest(bare)}

    @classmethod
    def manifest(cls, name: str, metadata: Manifest | None = None, **body: Any) -> Manifest:
        """A plain manifest of this kind. It may have fields that the model does not read."""
        head = {"apiVersion": cls.api.group_version, "kind": cls.api.kind}
        return {**head, "metadata": {**(metadata or {}), "name": name}, **body}


class Column(NamedTuple):
    """A column of `kubectl get`."""

    name: str
    path: str
    type: Literal["string", "integer", "boolean", "date"] = "string"
    wide: bool = False


class CustomResource(Resource, frozen=True):
    """A kind that Moorage serves. Its CRD is generated from the model."""

    namespaced: ClassVar[bool] = True
    other_versions: ClassVar[tuple[str, ...]] = ()
    """More versions to serve with the same schema, and so with no conversion."""
    has_status: ClassVar[bool] = True
    status_subresource: ClassVar[bool] = True
    reports_ready: ClassVar[bool] = True
    """Its controller keeps a `Ready` condition. Otherwise it gets one only for a pass that breaks down."""
    short_names: ClassVar[tuple[str, ...]] = ()
    columns: ClassVar[tuple[Column, ...]] = ()
    scaled_by: ClassVar[str] = ""
    """The field of the spec, and of the status, that the scale subresource stands for."""
    embeds: ClassVar[dict[str, str]] = {}
    """The fields that its CRD leaves open, each with the Kubernetes type that it holds: `spec.login: Container`."""

    status: Status = field(default_factory=Status)

    @property
    def observed(self) -> bool:
        """Whether the operator has seen the current spec."""
        ready = self.status.condition(READY)
        return ready is not None and ready.observed_generation == self.metadata.generation

    @property
    def ready(self) -> bool:
        """Whether the operator has seen the current spec, and found it working."""
        ready = self.status.condition(READY)
        return ready is not None and ready.holds and self.observed


R = TypeVar("R", bound=Resource)
C = TypeVar("C", bound=CustomResource)
