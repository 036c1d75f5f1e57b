"""The reasons that Moorage writes into conditions and Events, and into Slurm."""

from enum import StrEnum

from moorage.kube.model import READY, Condition, Reference

DRAIN_PREFIX = "slurm-operator: "
"""Starts the reason of each drain that the operator has made, and so may lift."""


class Reason(StrEnum):
    # Any daemon
    PROGRESSING = "Progressing"
    POD_NOT_STARTING = "PodNotStarting"
    EXTERNAL = "External"
    CONTROLLER_NOT_READY = "ControllerNotReady"
    CONTROLLER_DELETED = "ControllerDeleted"
    DRAINING = "Draining"
    INSPECTING_IMAGE = "InspectingImage"
    UPGRADE_ORDER = "UpgradeOrder"
    UNSUPPORTED_UPGRADE = "UnsupportedUpgrade"
    SLURM_TOO_OLD = "SlurmTooOld"
    SLURM_UNREACHABLE = "SlurmUnreachable"
    SLURM_REFUSED = "SlurmRefused"

    # A Controller
    ACCEPTED = "Accepted"
    APPLIED = "Applied"
    CHECKING_CONFIG = "CheckingConfig"
    CONFIG_REJECTED = "ConfigRejected"
    SERVED = "Served"
    NO_SERVICE_MONITOR = "NoServiceMonitor"
    STORAGE_NOT_READY = "StorageNotReady"
    JOB_REQUEUED = "JobRequeued"

    # A Controller's topology
    PLACED = "Placed"
    PLACING_WORKERS = "PlacingWorkers"
    OWN_TOPOLOGY = "OwnTopology"

    # A Controller's directory
    LISTED = "Listed"
    SOME_LEFT_OUT = "SomeLeftOut"
    DIRECTORY_UNAVAILABLE = "DirectoryUnavailable"
    DIRECTORY_TOO_LARGE = "DirectoryTooLarge"

    # A Controller's saved state
    ON_CLAIM = "OnClaim"
    OWN_VOLUME = "OwnVolume"
    DISABLED = "Disabled"
    ADOPTED = "Adopted"
    CLAIM_PENDING = "ClaimPending"
    NO_STORAGE_CLASS = "NoStorageClass"
    MOVING_STATE = "MovingState"
    STATE_MOVED = "StateMoved"

    # A NodeSet
    NOT_CONFIGURED = "NotConfigured"
    REGISTERING = "Registering"
    REGISTRATION_REFUSED = "RegistrationRefused"
    NODE_UNKNOWN = "NodeUnknown"
    CLAIM_DELETING = "ClaimDeleting"
    WORKER_REMOVED = "WorkerRemoved"
    SPARE_TAKEN = "SpareTaken"
    ANSWERING = "Answering"
    NO_ANSWER = "NoAnswer"
    STALE_ATTRIBUTES = "StaleAttributes"
    EARLIER_JOBS = "EarlierJobs"
    FOLLOWS_QUEUE = "FollowsQueue"
    ENABLED = "Enabled"
    UNSUITABLE = "Unsuitable"
    PRIVILEGED = "Privileged"
    UNPRIVILEGED = "Unprivileged"
    CONFINED = "Confined"

    # A NodeSet's reservation in Slurm
    RESERVED = "Reserved"
    NOT_HELD = "NotHeld"
    RESERVATION_EXISTS = "ReservationExists"
    RELEASING = "Releasing"

    # A Token
    ISSUED = "Issued"
    REISSUING = "Reissuing"
    EXPIRED = "Expired"
    USER_REMOVED = "UserRemoved"

    # Only in the answers of `moorage why`
    DRAINED = "Drained"
    OUT_OF_MEMORY = "OutOfMemory"
    LIKELY_OUT_OF_MEMORY = "LikelyOutOfMemory"
    WORKER_RESTARTED = "WorkerRestarted"


class DrainReason(StrEnum):
    """Slurm stores these after `DRAIN_PREFIX`, and the operator reads them back. Their values must never change."""

    SCALED_IN = "scaled in"
    SCALED_TO_ZERO = "scaled to zero"
    """The sidecar of slurmctld gives this one to a placeholder."""
    UPDATING = "being updated"
    POD_DELETED = "its pod was deleted"
    NO_POD = "its pod has ended"
    RETIRING = "its contract is nearing its end"
    NOT_RESERVED = "the end of its contract is not reserved yet"
    CAPACITY_BOOKED = "its capacity is booked for others"
    HOST_LOST = "its host was lost"
    QUARANTINED = "its host is quarantined"
    BEING_CHECKED = "a health check needs its devices"
    MOVING = "a job needs it on another host"
    END_NOT_RESERVED = "its end is not reserved yet"
    """A worker that knows of its end when it starts gives itself this one."""
    NOT_PLACED = "it is not in the topology yet"
    """So does one that is told to start drained."""

    @property
    def in_slurm(self) -> str:
        return DRAIN_PREFIX + self


def not_ready(reason: StrEnum, message: str, *waiting_for: Reference) -> Condition:
    return Condition.of(READY, False, reason, message, waiting_for)
