"""What can go wrong between Moorage and an API server, and what can hold a resource up."""

import re

from moorage.errors import MoorageError


class ApiError(MoorageError):
    """The API server answered with a failure."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code

    @staticmethod
    def of(code: int, message: str) -> "ApiError":
        return _BY_CODE.get(code, ApiError)(code, message)


class NotFound(ApiError):
    """The object, or its whole kind, does not exist."""


class Conflict(ApiError):
    """The object is not the one, or not the version, that the request assumed."""


class Gone(ApiError):
    """The server no longer has the history that a watch or a page asked for."""


class Refused(ApiError):
    """Validation, RBAC, a quota or Pod Security said no. The same request will fail until someone acts."""

    @property
    def cause(self) -> str:
        """The server's words, without those about an object that only we have made."""
        preamble = r"^.*?(is invalid|is forbidden|cannot be handled as a \w+): (strict decoding error: )?"
        return re.sub(preamble, "", str(self))


_BY_CODE = {400: Refused, 403: Refused, 404: NotFound, 409: Conflict, 410: Gone, 413: Refused, 422: Refused}


class Unreachable(MoorageError):
    """No answer came. A write may or may not have been made."""


class NotLeader(MoorageError):
    """The write was not sent, because this process can no longer be sure that it holds the Lease."""


class Waiting(MoorageError):
    """Ends a pass with `Ready=False`. The next one runs when something that this one read changes."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class InvalidSpec(Waiting):
    """The spec cannot work as written. Admission refuses it; if it is already stored, a condition says so."""

    def __init__(self, field: str, problem: str) -> None:
        super().__init__("InvalidSpec", f"{field}: {problem}")
        self.field = field
        self.problem = problem
