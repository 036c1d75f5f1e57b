"""The page of a part's kinds. The facts are those of the CRDs; the models say which objects are of one shape."""

import json
from collections.abc import Iterator, Sequence

import msgspec
from msgspec import inspect as types

from moorage.kube.crd import crd
from moorage.kube.model import CustomResource, Manifest
from tools.reference.markdown import code, document, link, prose, table

_ENVELOPE = ("apiVersion", "kind", "metadata")
_NOTE = "Fields of the same shape link to one description, which is headed by the first of them."
_BOUNDS = {
    ("minimum", "maximum"): "",
    ("minLength", "maxLength"): "length ",
    ("minItems", "maxItems"): "items ",
    ("minProperties", "maxProperties"): "keys ",
}

Headings = dict[type, str]
"""Where each shape is described: under the path at which it is first met."""


def page(part: str, kinds: Sequence[type[CustomResource]]) -> str:
    index, sections, headings = [], [], Headings()
    for kind in sorted(kinds, key=lambda kind: kind.api.kind):
        name, spec = kind.api.kind, crd(kind)["spec"]
        versions = [code(each["name"]) + " (stored)" * each["storage"] for each in spec["versions"]]
        short_names = ", ".join(map(code, spec["names"].get("shortNames", ())))
        index.append((link(name, name), code(spec["group"]), ", ".join(versions), spec["scope"], short_names))
        root = spec["versions"][0]["schema"]["openAPIV3Schema"]
        sections += [f"## {name}", prose(root["description"]), *_shape(types.type_info(kind), root, name, headings)]
    overview = table(("Kind", "Group", "Versions", "Scope", "Short names"), index)
    return document(f"The kinds of the {part} part", [overview, _NOTE, *sections])


def _shape(struct: types.StructType, schema: Manifest, path: str, headings: Headings) -> Iterator[str]:
    """Its fields and rules, and then the shapes in it that have not been met yet."""
    fields = {field.encode_name: field for field in struct.fields}
    rows, new = [], []
    for name, facts in schema["properties"].items():
        if "." not in path and name in _ENVELOPE:
            continue
        inner = _struct_in(fields[name].type)
        if inner and inner.cls not in headings:
            headings[inner.cls] = f"{path}.{name}"
            new.append((inner, facts))
        default = "required" if name in schema.get("required", ()) else _default(fields[name], facts)
        shown = _type(facts, headings[inner.cls] if inner else "")
        rows.append((code(name), shown, default, "; ".join(_limits(facts)), prose(facts.get("description"))))
    yield table(("Field", "Type", "Default", "Limits", "Meaning"), rows)
    rules = [(code(each["rule"]), prose(each["message"])) for each in schema.get("x-kubernetes-validations", ())]
    yield table(("Rule", "Otherwise"), rules)
    for inner, facts in new:
        yield f"### {headings[inner.cls]}"
        yield prose(inner.cls.__doc__) if prose(inner.cls.__doc__) != prose(facts.get("description")) else ""
        yield from _shape(inner, _innermost(facts), headings[inner.cls], headings)


def _struct_in(node: types.Type) -> types.StructType | None:
    match node:
        case types.StructType():
            return node
        case types.UnionType():
            return next(filter(None, map(_struct_in, node.types)), None)
        case types.Metadata(type=inner) | types.CollectionType(item_type=inner) | types.DictType(value_type=inner):
            return _struct_in(inner)
    return None


def _element(schema: Manifest) -> Manifest | None:
    return schema.get("items") or schema.get("additionalProperties")


def _innermost(schema: Manifest) -> Manifest:
    return _innermost(element) if (element := _element(schema)) else schema


def _type(schema: Manifest, heading: str) -> str:
    if element := _element(schema):
        return f"{'list' if schema['type'] == 'array' else 'map'} of {_type(element, heading)}"
    if "anyOf" in schema:
        return " or ".join(each["type"] for each in schema["anyOf"])
    if schema["type"] == "object":
        return link("object", heading) if heading else "any object"
    return schema.get("format", schema["type"])


def _default(field: types.Field, schema: Manifest) -> str:
    """The API server fills in only single values. A list or a map gets its default when it is read."""
    made = None if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    default = schema.get("default", made if made and isinstance(made, list | dict) else None)
    return "" if default is None else _literal(default)


def _limits(schema: Manifest) -> Iterator[str]:
    if "enum" in schema:
        yield ", ".join(map(_literal, schema["enum"]))
    for keywords, what in _BOUNDS.items():
        match [schema.get(keyword) for keyword in keywords]:
            case int(least), int(most):
                yield f"{what}{least} to {most}"
            case int(least), None:
                yield f"{what}≥ {least}"
            case None, int(most):
                yield f"{what}≤ {most}"
    if "pattern" in schema:
        yield code(schema["pattern"])
    if keys := schema.get("x-kubernetes-list-map-keys"):
        yield f"one per {', '.join(map(code, keys))}"
    yield from (code(each["rule"]) for each in schema.get("x-kubernetes-validations", ()) if "properties" not in schema)
    if (element := _element(schema)) and (of_each := "; ".join(_limits(element))):
        yield f"each {of_each}"


def _literal(value: object) -> str:
    return code(value if value and isinstance(value, str) else json.dumps(msgspec.to_builtins(value)))
