"""How something stands, whatever its kind."""

from enum import StrEnum


class Verdict(StrEnum):
    """The gravest first."""

    FAILED = "failed"
    WAITING = "waiting"
    FINE = "fine"
    DONE = "done"

    @staticmethod
    def of(works: bool) -> "Verdict":
        return Verdict.FINE if works else Verdict.WAITING

    @property
    def troubled(self) -> bool:
        return self in (Verdict.FAILED, Verdict.WAITING)

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)
