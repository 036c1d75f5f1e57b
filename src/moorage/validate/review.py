"""Runs the webhooks' validators with no cluster. What only a cluster knows is taken to be in the author's favour."""

from collections.abc import Coroutine, Iterator, Mapping, Sequence
from typing import Any, TypeVar, cast

import msgspec

from moorage.capacity import names as capacity
from moorage.kube import flaws
from moorage.kube.admission import Review, Validator
from moorage.kube.builtin import ConfigMap, Namespace
from moorage.kube.errors import InvalidSpec, Refused
from moorage.kube.model import Key, Manifest, R, Resource
from moorage.kube.syntax import Path
from moorage.storage import names as storage
from moorage.validate import cel, kinds
from moorage.validate.report import Problem, Severity, dotted, path_in
from moorage.validate.schema import Walk

T = TypeVar("T")

Stored = Mapping[type[Resource], Mapping[Key, Resource]]
"""What would have been applied before this object."""

_ANY_ID = f"1-{2**32 - 1}"
_ALLOWS_ALL = {"labels": {capacity.PROJECT: "any"}, "annotations": {storage.UIDS: _ANY_ID, storage.GIDS: _ANY_ID}}


class OfflineReview(Review):
    def __init__(self, manifest: Manifest, stored: Stored) -> None:
        super().__init__(manifest, "the author")
        self.refused: list[Problem] = []
        """The author's own fields, in objects that a validator has built from them and asked about."""
        self._stored = stored
        self._namespace: str = manifest["metadata"].get("namespace", "")

    def previous(self, kind: type[R]) -> R | None:
        return None

    def neighbours(self, kind: type[R], namespace: str | None = None) -> list[R]:
        wanted = self._namespace if namespace is None else namespace
        return [cast(R, each) for key, each in self._stored.get(kind, {}).items() if key.namespace == wanted]

    async def namespace(self) -> Namespace | None:
        return Namespace.from_manifest(Namespace.manifest(self._namespace, _ALLOWS_ALL))

    async def load(self, kind: type[R], name: str, *, namespace: str | None = None) -> R | None:
        """Only a ConfigMap: any other would be judged by its status, or against the real namespace."""
        found = self.neighbours(kind, namespace) if issubclass(kind, ConfigMap) else []
        return next((each for each in found if each.name == name), None)

    def warn_of_absence(self, warning: str) -> None:
        """The cluster may well have it."""

    async def may(self, verb: str, kind: type[Resource], name: str = "", *, namespace: str = "") -> bool:
        return True

    async def objection_to(
        self, kind: type[Resource], manifest: Manifest, namespace: str = "", *, made_from: object = None
    ) -> Refused | None:
        described, walk, others = kinds.find(kind.api.group_version, kind.api.kind), Walk(), []
        assert described
        sent = msgspec.json.encode({**manifest, "metadata": {**manifest["metadata"], "name": None}})
        built = msgspec.json.decode(sent)
        walk.through(built, described.schema)
        for problem in (each for each in walk.problems if each.severity is Severity.ERROR):
            if origin := _origin(problem.path, built, self.manifest):
                self.refused.append(problem._replace(path=origin))
            else:
                others.append(f"{dotted(problem.path)}: {problem.message}")
        return Refused(422, "; ".join(others)) if others else None


def _origin(path: Path, built: Manifest, written: Manifest) -> Path | None:
    """The field that has the same value, and the most of the same name counted from its end."""
    wanted = next((value for each, value in _fields(built) if each == path), None)

    def likeness(other: Path) -> int:
        names = ([step for step in reversed(each) if isinstance(step, str)] for each in (path, other))
        return next((count for count, (a, b) in enumerate(zip(*names, strict=False)) if a != b), len(other))

    same = [each for each, value in _fields(written) if type(value) is type(wanted) and value == wanted]
    best = max(same, key=likeness, default=None)
    return best if best and likeness(best) else None


def _fields(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    yield path, value
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _fields(item, (*path, step))


def admit(manifest: Manifest, validators: Sequence[Validator[Any]], stored: Stored) -> list[Problem]:
    """For an object that fits its schema."""
    review, problems = OfflineReview(manifest, stored), []
    for validator in (each for each in validators if _is_asked(each, manifest)):
        try:
            at_once(validator.check(validator.kind.from_manifest(manifest), review))
        except InvalidSpec as error:
            problems += [Problem(path_in(manifest, each.field), each.problem) for each in flaws.each_of(error)]
        except msgspec.ValidationError as error:
            problems.append(undecodable(error, manifest))
        except Exception as error:  # the webhook refuses too
            if not (problems or review.refused):
                problems.append(Problem((), f"the operator would fail on it, with {type(error).__name__}: {error}"))
    return [*problems, *review.refused, *(_warning(each, manifest) for each in review.warnings)]


def undecodable(error: msgspec.ValidationError, value: Any) -> Problem:
    problem, _, field = str(error).partition(" - at `$")
    return Problem(path_in(value, field.removesuffix("`").partition("[...]")[0]), problem)


def at_once(work: Coroutine[Any, Any, T] | Any) -> T:
    """Nothing waits offline. So no event loop is needed, and the caller may be in one of their own."""
    try:
        work.send(None)
    except StopIteration as done:
        return cast(T, done.value)
    raise AssertionError("a validator has waited for something other than its review")


def _is_asked(validator: Validator[Any], manifest: Manifest) -> bool:
    has_label = not validator.labelled or validator.labelled in manifest["metadata"].get("labels", {})
    is_called = "CREATE" in validator.operations and has_label and not validator.within
    return is_called and cel.holds(validator.when, object=manifest, oldObject=None) is not False


def _warning(text: str, manifest: Manifest) -> Problem:
    field, _, rest = text.partition(" ")
    if not field.startswith(("spec.", "metadata.")):
        return Problem((), text, Severity.WARNING)
    return Problem(path_in(manifest, field.rstrip(":,")), rest, Severity.WARNING)
