"""Turns the variants of some manifests, one for each setting of some switches, into one template that gives them all.

No condition is written by hand: each is worked out from the variants that have the object, field or item.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Any

from moorage.kube.model import Manifest

Setting = frozenset[str]
"""The switches that are on, each named by the expression that tests it."""
Variants = Mapping[Setting, Any]
Lines = list[str]

_WORD = re.compile(r"(?!(y|n|yes|no|on|off|true|false|null)$)(--|/)?[a-z][\w./-]*", re.IGNORECASE)


@dataclass(frozen=True)
class Hole:
    """A value that Helm fills in. It goes in as JSON, so that text stays text."""

    expression: str
    optional: bool = False
    """If the value is empty, its field is left out."""


def render(variants: Mapping[Setting, list[Manifest]]) -> str:
    """Turning a switch on may only add to the manifests."""
    lines = _guarded(variants, _members(variants), lambda _, objects: ["---", *_fields(objects)])
    return "".join(f"{line}\n" for line in lines)


def condition(holds: Collection[Setting], among: Collection[Setting]) -> str:
    """A short expression that is true of just these settings. Empty if they are all there are."""
    fullest = sorted(Setting().union(*holds))
    terms = (frozenset(term) for size in range(len(fullest) + 1) for term in combinations(fullest, size))
    reach = {term: {setting for setting in among if term <= setting} for term in terms}
    sufficient = {term: settings for term, settings in reach.items() if settings.issubset(holds)}
    chosen, left = [], set(holds)
    while left:
        best = max(sufficient, key=lambda term: len(sufficient[term] & left), default=None)
        if best is None or not sufficient[best] & left:
            raise ValueError(f"turning a switch on takes away something from {sorted(map(sorted, left))}")
        chosen.append(best)
        left -= sufficient[best]
    return _call("or", sorted(_call("and", sorted(term)) for term in chosen))


def _call(function: str, arguments: list[str]) -> str:
    if len(arguments) < 2:
        return "".join(arguments)
    return " ".join([function, *(f"({each})" if " " in each else each for each in arguments)])


def _members(variants: Variants) -> Iterator[tuple[Any, Variants]]:
    """The fields of a mapping or the items of a list, each with the variants of it."""
    indexed = {
        setting: value if isinstance(value, dict) else {_identity(item): item for item in value}
        for setting, value in variants.items()
    }
    if lost := {key for members in indexed.values() for key in members} - _fullest(indexed).keys():
        raise ValueError(f"turning a switch on takes away {min(lost)}")
    for key in _fullest(indexed):
        yield key, {setting: members[key] for setting, members in indexed.items() if key in members}


def _identity(item: Any) -> str:
    """What stays the same in a list's item from one variant to the next."""
    if isinstance(item, dict) and ("name" in item or "metadata" in item or "verbs" in item):
        item = [item.get(key) for key in ("kind", "metadata", "name", "apiGroups", "resourceNames")] + (
            item["resources"] if "verbs" in item else []
        )
    return repr(item)


def _fullest(variants: Variants) -> Any:
    return variants[max(variants, key=len)]


def _guarded(
    parent: Variants, members: Iterable[tuple[Any, Variants]], write: Callable[[Any, Variants], Lines]
) -> Lines:
    """Neighbours that come and go together share one `if`."""
    lines = []
    for settings, run in groupby(members, key=lambda member: member[1].keys()):
        body = [line for key, variants in run for line in write(key, variants)]
        test = "" if len(settings) == len(parent) else condition(settings, parent)
        lines += [f"{{{{- if {test} }}}}", *body, "{{- end }}"] if test else body
    return lines


def _fields(variants: Variants) -> Lines:
    return _guarded(variants, _members(variants), _field)


def _field(key: str, variants: Variants) -> Lines:
    value = _fullest(variants)
    if isinstance(value, Hole) and value.optional:
        return [f"{{{{- with {value.expression} }}}}", f"{key}: {_inline(Hole('.'))}", "{{- end }}"]
    if _is_flat(variants):
        return [f"{key}: {_inline(value)}"]
    if isinstance(value, dict):
        return [f"{key}:", *_indented(_fields(variants))]
    filled = [setting for setting, items in variants.items() if items]
    if_empty = (
        "" if len(filled) == len(variants) else f"{{{{ if not ({condition(filled, variants)}) }}}} []{{{{ end }}}}"
    )
    return [f"{key}:{if_empty}", *_indented(_guarded(variants, _members(variants), _item))]


def _item(_: str, variants: Variants) -> Lines:
    if _is_flat(variants):
        return [f"- {_inline(_fullest(variants))}"]
    first, *rest = _fields(variants)
    return [f"- {first}", *_indented(rest)]


def _is_flat(variants: Variants) -> bool:
    """Whether it is the same in all variants, and fits on a line."""
    value = _fullest(variants)
    same = all(each == value for each in variants.values())
    if isinstance(value, list):
        return same and not any(isinstance(item, dict | list | Hole) for item in value)
    if isinstance(value, dict):
        return not value
    if not same:
        raise ValueError(f"{value!r} differs between the variants, and needs a Hole")
    return True


def _inline(value: Any) -> str:
    if isinstance(value, Hole):
        return f"{{{{ {value.expression} | toJson }}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return value if isinstance(value, str) and _WORD.fullmatch(value) else json.dumps(value)


def _indented(lines: Lines) -> Lines:
    return [f"  {line}" for line in lines]
