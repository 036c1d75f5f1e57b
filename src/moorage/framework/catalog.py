"""What the parts have declared about each kind: the words for it, and how one of its resources stands."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from moorage.framework.part import Part
from moorage.framework.presentation import Presenter
from moorage.framework.summary import UNSEEN, Summary, Verdict
from moorage.kube.cache.store import Unreadable
from moorage.kube.model import READY, CommonReason, CustomResource, Reference, Resource
from moorage.kube.model.builtin import Deployment, Job, Node, Pod, StatefulSet
from moorage.kube.runtime import isolation

_BUILT_IN: Sequence[Presenter[Any]] = (
    Presenter(Pod, ["po"]),
    Presenter(Node, ["no"]),
    Presenter(Job),
    Presenter(Deployment, ["deploy"]),
    Presenter(StatefulSet, ["sts"]),
)
_FAILED = (CommonReason.INVALID_SPEC, CommonReason.REFUSED, CommonReason.INTERNAL_ERROR)


class Catalog:
    def __init__(self, parts: Sequence[Part]) -> None:
        self.parts = parts
        self.presenters: dict[type[Resource], list[Presenter[Any]]] = defaultdict(list)
        for presenter in (*_BUILT_IN, *(each for part in parts for each in part.presenters)):
            self.presenters[presenter.kind].append(presenter)
        self._kinds = list(dict.fromkeys([*(kind for part in parts for kind in part.kinds), *self.presenters]))
        self.by_word: dict[str, list[type[Resource]]] = {}
        """By every word that kubectl would take. Namesakes are in the order of their parts."""
        for kind in self._kinds:
            for word in dict.fromkeys(self._words(kind)):
                self.by_word.setdefault(word, []).append(kind)

    def kind_of(self, reference: Reference) -> type[Resource] | None:
        namesakes = self.by_word.get(reference.kind.lower(), ())
        return next((kind for kind in namesakes if kind.api.group == reference.group), None)

    def address(self, kind: type[Resource], name: str) -> str:
        """The shortest `KIND/NAME` that means this kind and no other."""
        plain = f"{kind.api.kind}/{name}"
        is_taken = any(each.pattern.fullmatch(plain) for part in self.parts for each in part.subjects)
        is_clear = self.by_word.get(kind.api.kind.lower(), [kind])[0] is kind and not is_taken
        return plain if is_clear else f"{kind.api.kind}.{kind.api.group}/{name}"

    def listed_kinds(self, part: Part) -> list[type[CustomResource]]:
        return [kind for kind in part.kinds if kind.reports_ready or any(p.listed for p in self.presenters[kind])]

    def is_listed(self, resource: CustomResource) -> bool:
        return all(each.listed(resource) for each in self.presenters[type(resource)] if each.listed)

    def summary(self, resource: CustomResource) -> Summary:
        """Never raises, since it fills one line of many."""
        try:
            return self._summary(resource)
        except Exception as error:
            cause = isolation.failure_of(resource, error)
            return Summary(Verdict.FAILED, cause.reason, str(cause))

    def _summary(self, resource: CustomResource) -> Summary:
        if isinstance(resource, Unreadable):
            return Summary(Verdict.FAILED, CommonReason.UNREADABLE, resource.problem)
        ready, presenters = resource.status.condition(READY), self.presenters[type(resource)]
        if ready and not resource.observed:
            return UNSEEN
        if own := next(filter(None, (each.summarise(resource) for each in presenters if each.summarise)), None):
            return own
        if ready is None:
            return UNSEEN if resource.reports_ready else Summary(Verdict.FINE, "Present", "it reports no trouble")
        if ready.holds:
            verdict = Verdict.FINE
        elif ready.reason in _FAILED or any(ready.reason in each.failed for each in presenters):
            verdict = Verdict.FAILED
        else:
            verdict = Verdict.DONE if any(ready.reason in each.done for each in presenters) else Verdict.WAITING
        return Summary(verdict, ready.reason, ready.message, tuple(ready.waiting_for or ()))

    def _words(self, kind: type[Resource]) -> list[str]:
        names = kind.api.kind.lower(), kind.api.plural
        short = kind.short_names if issubclass(kind, CustomResource) else ()
        aliases = (alias for each in self.presenters[kind] for alias in each.aliases)
        return [*names, *short, *aliases, *(f"{name}.{kind.api.group}" for name in names if kind.api.group)]


def is_namespaced(kind: type[Resource]) -> bool:
    return kind.namespaced if issubclass(kind, CustomResource) else kind is not Node
