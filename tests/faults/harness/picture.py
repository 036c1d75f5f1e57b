"""A cluster's state without what differs by chance, so that two runs can be compared field by field."""

import base64
import json
import re
from functools import cache

from moorage.capacity.api import names
from tests.faults.harness.observer import name_of

_UID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|\+00:00)")
_ROOM = f".status.conditions[{names.GATE}]"
_BY_CHANCE = {
    "apiVersion",
    "resourceVersion",
    "generation",
    "clusterIP",
    "clusterIPs",
    "nodePort",
    "moorage.hpc/applied",
}


class Painter:
    """`chance` has a scenario's own patterns for random text."""

    def __init__(self, observer, chance):
        self._observer = observer
        self._chance = re.compile("|".join([r"(?<=kube-api-access-)\w{5}", *chance]))
        self._without_chance = cache(lambda name: self._chance.sub("*", _UID.sub("*", name)))
        self._painted, self._latest = {}, (None, {})

    def name(self, obj):
        return self._without_chance(name_of(obj))

    def picture(self):
        """The fields of each object. Of several whose names differ only by chance, each is there."""
        if self._latest[0] != (changes := len(self._observer.changes)):
            self._latest = changes, self._paint()
        return self._latest[1]

    def _paint(self):
        objects, found = self._observer.everything(), {}
        alive = {obj["metadata"]["uid"] for obj in objects}
        self._painted = {_version(obj): self._painted.get(_version(obj)) or self._fields(obj) for obj in objects}
        for obj in objects:
            fields = self._painted[_version(obj)]
            owners = (each["uid"] for each in obj["metadata"].get("ownerReferences", ()))
            if any(uid not in alive and uid in self._observer.known for uid in owners):
                fields = {**fields, "an owner": "gone"}
            found.setdefault(self.name(obj), []).append(fields)
        return {
            name + f" (number {number + 1})" * bool(number): fields
            for name, several in found.items()
            for number, fields in enumerate(sorted(several, key=json.dumps) if several[1:] else several)
        }

    def _fields(self, obj):
        if obj["kind"] == "Secret":
            obj = {**obj, "data": {key: _readable(value) for key, value in obj.get("data", {}).items()}}
        fields = dict(self._leaves("", obj, obj["metadata"].get("generation")))
        if fields.get(f"{_ROOM}.status") == "True":  # a pod that was let in before it was told to wait has none
            return {path: value for path, value in fields.items() if not path.startswith(_ROOM)}
        return fields

    def _leaves(self, path, value, generation):
        if isinstance(value, list):
            keyed = path.endswith(".conditions")  # their order says nothing
            for index, item in enumerate(value):
                yield from self._leaves(f"{path}[{item['type'] if keyed else index}]", item, generation)
        elif isinstance(value, dict):
            for key in sorted(value.keys() - _BY_CHANCE):
                if key == "observedGeneration":
                    yield f"{path}.{key}", "current" if value[key] == generation else "old"
                else:
                    yield from self._leaves(f"{path}.{key}", value[key], generation)
        else:
            text = _TIME.sub("(time)", _UID.sub(self._holder, str(value)))
            yield tuple(self._chance.sub("*", f"{path}={text}").partition("=")[::2])

    def _holder(self, uid):
        obj = self._observer.known.get(uid[0])
        return f"({self.name(obj) if obj else 'uid'})"


def differences(expected, found):
    lines = [f"missing: {name}" for name in expected.keys() - found.keys()]
    lines += [f"left over: {name}" for name in found.keys() - expected.keys()]
    for name in expected.keys() & found.keys():
        wanted, got = expected[name], found[name]
        if wanted != got:
            paths = (path for path in wanted.keys() | got.keys() if wanted.get(path) != got.get(path))
            lines += [f"differs: {name} {path} is {got.get(path)!r}, not {wanted.get(path)!r}" for path in paths]
    return sorted(lines)


def _version(obj):
    return obj["metadata"]["uid"], obj["metadata"]["resourceVersion"]


def _readable(value):
    """A JWT shows whom it is for and for how long."""
    text = base64.b64decode(value).decode(errors="replace")
    if text.startswith("eyJ"):
        claims = json.loads(base64.urlsafe_b64decode(text.split(".")[1] + "=="))
        return {**claims, "iat": 0, "nbf": 0, "exp": claims["exp"] - claims["iat"]}
    return text
