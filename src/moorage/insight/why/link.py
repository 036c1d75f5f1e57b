"""A chain of reasons, and the answer that it makes."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from moorage.insight import subjects, summary
from moorage.insight.verdict import Verdict
from moorage.kube.model import CustomResource, Model, Resource


class Cause(StrEnum):
    """The first causes that scripts can rely on. Any other is passed on in the word of whoever reported it."""

    NO_ROOM = "NoRoom"
    IMAGE_PULL = "ImagePull"
    MISSING_SECRET = "MissingSecret"
    CONFIG_REJECTED = "ConfigRejected"
    DRAINING = "Draining"
    POOL_FULL = "PoolFull"
    COPY_FAILED = "CopyFailed"
    NOT_STARTED = "NotStarted"
    PEER_UNREACHABLE = "PeerUnreachable"
    CRASHING = "Crashing"
    NODE_DOWN = "NodeDown"
    OPERATOR_DOWN = "OperatorDown"


@dataclass(frozen=True)
class Link:
    subject: str
    namespace: str
    verdict: Verdict
    reason: str
    message: str
    remedy: str = ""
    deeper: "Link | None" = None

    @classmethod
    def about(cls, obj: Resource, reason: str, message: str, verdict: Verdict = Verdict.WAITING) -> Self:
        return cls(subjects.address(type(obj), obj.name), obj.namespace, verdict, reason, message)

    @classmethod
    def of(cls, resource: CustomResource) -> Self:
        """In its own words."""
        said = summary.of(resource)
        return cls.about(resource, said.reason, said.message, said.verdict)

    def because(self, *candidates: "Link | None") -> Self:
        """Goes on to the first of these that is in trouble, if any is."""
        return replace(self, deeper=next((each for each in candidates if each and each.verdict.troubled), self.deeper))

    def cured_by(self, remedy: str) -> Self:
        return replace(self, remedy=remedy)

    def chain(self) -> "list[Link]":
        return [self, *(self.deeper.chain() if self.deeper else ())]


def kubectl(namespace: str, command: str) -> str:
    return f"`kubectl -n {namespace} {command}`" if namespace else f"`kubectl {command}`"


class Step(Model, frozen=True):
    subject: str
    namespace: str
    reason: str
    message: str


class Answer(Model, frozen=True):
    verdict: Verdict
    chain: list[Step]
    """From what was asked about, to the first cause."""
    cause: str
    """The reason of the last step. Empty if nothing is wrong."""
    remedy: str
    notes: list[str]
    """What the answer could not take into account."""

    @classmethod
    def of(cls, first: Link, notes: list[str]) -> Self:
        links = first.chain()
        return cls(
            verdict=first.verdict,
            chain=[
                Step(subject=each.subject, namespace=each.namespace, reason=each.reason, message=_own_words(each))
                for each in links
            ],
            cause=links[-1].reason if first.verdict.troubled else "",
            remedy=next((each.remedy for each in reversed(links) if each.remedy), ""),
            notes=notes,
        )


def _own_words(link: Link) -> str:
    """A status often ends by quoting the one that it waits for, which the next step shows."""
    quoted = f": {link.deeper.message}" if link.deeper else ""
    return link.message.removesuffix(quoted)
