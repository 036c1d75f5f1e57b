"""What a check says."""

from enum import StrEnum

from moorage.kube.model import Model


class Level(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Verdict(Model, frozen=True):
    level: Level
    summary: str
    remedy: str = ""


class Finding(Verdict, frozen=True):
    check: str


class Diagnosis(Model, frozen=True):
    server: str
    installed: bool | None
    """None if the caller cannot see that."""
    findings: list[Finding]

    def count(self, level: Level) -> int:
        return sum(finding.level is level for finding in self.findings)

    @property
    def exit_code(self) -> int:
        """2 is for a mistake on the command line."""
        return 1 if self.count(Level.FAILED) else 3 if self.count(Level.UNKNOWN) else 0


def ok(summary: str) -> Verdict:
    return Verdict(level=Level.OK, summary=summary)


def warning(summary: str, remedy: str) -> Verdict:
    return Verdict(level=Level.WARNING, summary=summary, remedy=remedy)


def failed(summary: str, remedy: str) -> Verdict:
    return Verdict(level=Level.FAILED, summary=summary, remedy=remedy)


def unknown(summary: str, remedy: str) -> Verdict:
    return Verdict(level=Level.UNKNOWN, summary=summary, remedy=remedy)
