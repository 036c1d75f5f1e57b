"""Schemas of Kubernetes' own kinds, from the models of its Python client.

The models have the fields and their types. The tables here add what they lose, and the tests compare those with a
real API server. Beyond OpenAPI's keywords, the schemas have:

- `x-means`: a pattern in words.
- `x-expected`: fields that are marked as required, though the server may take their absence for an empty value.
- `x-checks`: functions that find more, in a value that fits.
- `x-skips-nulls`: a list in which a null is no mistake.
"""

import re
from functools import cache
from typing import Any

from kubernetes_asyncio import client

from moorage.validate import pods
from moorage.validate.values import Schema

_LABEL = r"[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_DOMAIN = rf"{_LABEL}(\.{_LABEL})*"
_WORD = r"[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_WORD_MEANS = "up to 63 letters, digits, dashes, dots and underscores, with a letter or digit at each end"


def _string(pattern: str, means: str, longest: int = 317) -> Schema:
    return {"type": "string", "pattern": f"^{pattern}$", "x-means": f"be {means}", "maxLength": longest}


def _one_of(*words: str) -> Schema:
    return {"type": "string", "enum": [*words, ""]}


def _map(values: Schema, keys: Schema | None = None) -> Schema:
    return {"type": "object", "additionalProperties": values, "propertyNames": keys or {}}


DNS_LABEL = _string(_LABEL, "lower-case letters, digits and dashes, with no dash at either end", 63)
DNS_NAME = _string(_DOMAIN, "lower-case letters, digits, dashes and dots, with a letter or digit at each end", 253)

_TEXT, _BYTES = {"type": "string"}, {"type": "string", "format": "byte"}
_QUANTITY = {"type": ["string", "number"], "format": "quantity"}
_INT_OR_STRING = {"x-kubernetes-int-or-string": True}
_PORT = {"type": "integer", "minimum": 1, "maximum": 65535}
_FILE_NAME = _string(r"[-._a-zA-Z0-9]+", "letters, digits, dashes, dots and underscores", 253)
_KEY_MEANS = f"an optional domain and /, then {_WORD_MEANS}"
_KEY = _string(f"({_DOMAIN}/)?{_WORD}", _KEY_MEANS)
_LABELS = _map(_string(f"({_WORD})?", _WORD_MEANS), _KEY)
_RESOURCE = _string(
    "(cpu|memory|ephemeral-storage|hugepages-.+|.+/.+)",
    "cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain, such as nvidia.com/gpu",
)
_OF_AN_OWNER = ["apiVersion", "kind", "name", "uid"]
_PLAIN = {
    "str": _TEXT,
    "int": {"type": "integer"},
    "float": {"type": "number"},
    "bool": {"type": "boolean"},
    "datetime": {"type": "string", "format": "date-time"},
    "object": {},
}
_QUANTITIES = {
    *("limits", "requests", "hard", "used", "capacity", "allocatable", "allocatedResources", "overhead", "podFixed"),
    *("max", "min", "default", "defaultRequest", "maxLimitRequestRatio"),
    *("sizeLimit", "divisor", "averageValue", "maximumVolumeSize"),
}
_INTS_OR_STRINGS = {"port", "targetPort", "maxSurge", "maxUnavailable", "minAvailable"}
_PROTOCOL = _one_of("TCP", "UDP", "SCTP")
_REFINED: dict[str, dict[str, Schema]] = {
    "V1ObjectMeta": {
        "labels": _LABELS,
        "annotations": _map(_TEXT, _string(f"(?i)({_DOMAIN}/)?{_WORD}", _KEY_MEANS)),
        "finalizers": {"type": "array", "items": _KEY},
    },
    "V1OwnerReference": {field: _TEXT | {"minLength": 1} for field in _OF_AN_OWNER},
    "V1ConfigMap": {"data": _map(_TEXT, _FILE_NAME), "binaryData": _map(_BYTES, _FILE_NAME)},
    "V1Secret": {"data": _map(_BYTES, _FILE_NAME), "stringData": _map(_TEXT, _FILE_NAME)},
    "V1PodSpec": {
        "nodeSelector": _LABELS,
        "restartPolicy": _one_of("Always", "OnFailure", "Never"),
        "dnsPolicy": _one_of("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
    },
    "V1Container": {"name": DNS_LABEL, "imagePullPolicy": _one_of("Always", "IfNotPresent", "Never")},
    "V1ContainerPort": {"containerPort": _PORT, "protocol": _PROTOCOL},
    "V1ResourceRequirements": dict.fromkeys(("limits", "requests"), _map(_QUANTITY, _RESOURCE)),
    "V1Volume": {"name": DNS_LABEL},
    "V1Toleration": {"effect": _one_of("NoSchedule", "PreferNoSchedule", "NoExecute")},
    "V1ServiceSpec": {"type": _one_of("ClusterIP", "NodePort", "LoadBalancer", "ExternalName")},
    "V1ServicePort": {"port": _PORT, "protocol": _PROTOCOL},
    "V1PersistentVolumeClaimSpec": {
        "accessModes": {
            "type": "array",
            "items": _one_of("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"),
        }
    },
    "V2MetricTarget": {"value": _QUANTITY},
    "V2MetricValueStatus": {"value": _QUANTITY},
    "V2HPAScalingRules": {"tolerance": _QUANTITY},
}
_ENFORCED = {
    "V1OwnerReference": _OF_AN_OWNER,
    "V1Pod": ["spec"],
    "V1PodSpec": ["containers"],
    "V1Container": ["name", "image"],
    "V1ContainerPort": ["containerPort"],
    "V1EnvVar": ["name"],
    "V1Volume": ["name"],
    "V1VolumeMount": ["name", "mountPath"],
    "V1ServicePort": ["port"],
    "V1PodTemplateSpec": ["spec"],
    "V1Job": ["spec"],
    "V1JobSpec": ["template"],
    "V1Deployment": ["spec"],
    "V1DeploymentSpec": ["selector", "template"],
    "V1PersistentVolumeClaim": ["spec"],
    "V1PersistentVolumeClaimSpec": ["accessModes", "resources"],
}
_UNSOUND = "resource.k8s.io/"  # its quantities pass for strings all over
_COLLECTION = re.compile(r"/apis?/(.*?v\d\w*)/(?:namespaces/\{namespace}/)?\w+")

_schemas: dict[str, Schema] = {}


@cache
def kinds() -> dict[tuple[str, str], str]:
    """The model of each apiVersion and kind. The client says that only in the code of its `create` calls."""
    found = {}
    for api in (each for name, each in vars(client).items() if name.endswith("Api")):
        for call in (each for name, each in vars(api).items() if re.fullmatch(r"create_\w+_with_http_info", name)):
            words = [each for each in call.__code__.co_consts if isinstance(each, str)]
            path = next(filter(None, map(_COLLECTION.fullmatch, words)), None)
            model = next(filter(None, (re.fullmatch(r"[A-Za-z]*?V\d(?:[a-z]+\d)?(\w+)", each) for each in words)), None)
            if path and model and not path[1].startswith(_UNSOUND):
                found[path[1], model[1]] = model[0]
    return found


def schema(model: str) -> Schema:
    """Some refer to themselves, so each is known by name before it is whole."""
    if model not in _schemas:
        described, fields = getattr(client, model), dict[str, Schema]()
        required = _ENFORCED.get(model, [])
        expected = [name for name in _marked_required(described) if name not in required]
        _schemas[model] = {"type": "object", "properties": fields, "required": required, "x-expected": expected}
        _schemas[model]["x-checks"] = pods.RULES.get(model, [])
        for attribute, name in described.attribute_map.items():
            field = _REFINED.get(model, {}).get(name) or _field(name, described.openapi_types[attribute])
            fields[name] = field | {"minItems": 1} if name in required and field.get("type") == "array" else field
    return _schemas[model]


def _field(name: str, type_name: str) -> Schema:
    if items := re.fullmatch(r"list\[(.*)]", type_name):
        return {"type": "array", "items": _field("", items[1]), "x-skips-nulls": True}
    if values := re.fullmatch(r"dict[(\[]str, (.*)[])]", type_name):
        return _map(_field(name, values[1]))
    if type_name == "str" and name in _QUANTITIES:
        return _QUANTITY
    if type_name == "object" and name in _INTS_OR_STRINGS:
        return _INT_OR_STRING
    return _PLAIN[type_name] if type_name in _PLAIN else schema(type_name)


def _marked_required(described: Any) -> list[str]:
    """A model shows that only by refusing to have the field unset."""
    blank, names = described.__new__(described), []
    blank.local_vars_configuration = _CHECKING
    for attribute, name in described.attribute_map.items():
        try:
            setattr(blank, attribute, None)
        except ValueError:
            names.append(name)
    return names


_CHECKING = client.Configuration()
