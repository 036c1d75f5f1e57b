"""What gres.conf says of the workers' GPUs.

Unless the user's file describes them, Slurm detects them, each with the cores that are near it. That does not suit an
autoscaled worker. Slurm must know it before it has a host, so it sees plain CPUs and not the host's cores, and it
never uses a GPU that seems to be near none. So these workers' GPUs are listed instead, by links that slurmd.sh makes.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from moorage.slurm.api import NodeSet
from moorage.slurm.build import attributes, conf
from moorage.slurm.build.files import Files
from moorage.slurm.build.merge import given

TYPE = r"[A-Za-z][\w.-]*"

_LINES = re.MULTILINE | re.IGNORECASE
_DETECTED = re.compile(r"^[ \t]*AutoDetect[ \t]*=[ \t]*(?!off\b)\w", _LINES)
_DESCRIBED = re.compile(r'^[^#\n]*\b(?:Name="?gpu\b|NodeName=[^#\n]*\bAutoDetect=)[^#\n]*|^[ \t]*Include\s', _LINES)
_OUR_DETECTION = re.compile(r"^AutoDetect=full,\w+\n", re.MULTILINE)
_OUR_LIST = re.compile(r"^NodeName=(\S+) AutoDetect=off (.* File=/dev/gpu\[.*)\n", re.MULTILINE)
_GPUS = re.compile(rf"gpu(?::({TYPE}))?:([1-9][0-9]{{0,2}})")


def may_have(node_set: NodeSet) -> bool:
    """What a resource claim holds is known only in the pod."""
    return attributes.states_gpus(attributes.declared(node_set)) or has_claims(node_set)


def has_claims(node_set: NodeSet) -> bool:
    return bool(given(node_set.spec.slurmd).get("resources", {}).get("claims"))


def is_left_to_detection(gres_conf: str) -> bool:
    return bool(_DETECTED.search(gres_conf)) and not _DESCRIBED.search(_OUR_LIST.sub("", gres_conf))


def stated_type(gres_conf: str) -> str:
    """The type that the user's file gives to all GPUs of all nodes. A `Gres` without it would strip it."""
    lines = _DESCRIBED.findall(_OUR_LIST.sub("", gres_conf))
    found = (re.match(rf'(?!.*\bNodeName=).*\bType="?({TYPE})', line, re.IGNORECASE) for line in lines)
    types = {each[1] if each else "" for each in found}
    return types.pop() if len(types) == 1 else ""


def are_detected(node_set: NodeSet, gres_conf: str) -> bool:
    """Whether a worker adds to its `Gres` what Slurm detects in its pod.

    An autoscaled one does so only if a type was measured. Slurm then refuses it if its GPUs are of another.
    """
    if attributes.states_gpus(attributes.extra(node_set)) or not is_left_to_detection(gres_conf):
        return False
    return bool(attributes.hardware(node_set).gpu_type) if node_set.spec.moorage.autoscaling else may_have(node_set)


def listed(node_set: NodeSet, gres_conf: str) -> str:
    """The GPUs that are listed for a new worker, such as `gpu:h100:2`. Empty if none are."""
    if node_set.spec.moorage.autoscaling is None or not is_left_to_detection(gres_conf):
        return ""
    declared = attributes.declared(node_set)
    gpus = attributes.stated_gpus(declared)
    return gpus if _GPUS.fullmatch(gpus) and not attributes.states_layout(declared) else ""


def with_gres_conf(
    theirs: Files, node_sets: Sequence[NodeSet], running: Callable[[], Mapping[str, str]], live: Files | None = None
) -> Files:
    """`running` is called only if gres.conf needs it. `live` is what slurmctld has now."""
    if _is_silent(theirs.gres_conf) and (line := _detection(node_sets, live.gres_conf if live else "")):
        theirs = theirs.plus({conf.GRES_CONF: line + theirs.gres_conf})
    return with_listed(theirs, node_sets, running()) if is_left_to_detection(theirs.gres_conf) else theirs


def with_listed(theirs: Files, node_sets: Sequence[NodeSet], running: Mapping[str, str]) -> Files:
    """`running` has what each worker was made with, by name. That stays, since slurmd dies of a link that it lacks."""
    planned = {
        node_set.hostname_prefix + node_set.slot(ordinal): gpus
        for node_set in node_sets
        if (scaling := node_set.spec.moorage.autoscaling) and (gpus := listed(node_set, theirs.gres_conf))
        for ordinal in range(scaling.max_replicas)
    }
    nodes = defaultdict(list)
    for name, gpus in sorted({**planned, **running}.items()):
        if words := _listing(gpus):
            nodes[words].append(name)
    lines = "".join(f"NodeName={','.join(names)} AutoDetect=off {words}\n" for words, names in nodes.items())
    return theirs.plus({conf.GRES_CONF: lines + theirs.gres_conf})


def configured(node_set: NodeSet, slots: Sequence[str], gres_conf: str) -> list[str]:
    """Those of the slots for whose new worker gres.conf is right. Any other would register without its GPUs."""
    if may_have(node_set) and _is_silent(gres_conf):
        return []
    present = {name: words for names, words in _OUR_LIST.findall(gres_conf) for name in names.split(",")}
    wanted = _listing(listed(node_set, gres_conf))
    return [slot for slot in slots if present.get(node_set.hostname_prefix + slot, "") == wanted]


def _is_silent(gres_conf: str) -> bool:
    return not (conf.values(gres_conf, "AutoDetect") or _DESCRIBED.search(gres_conf))


def _detection(node_sets: Sequence[NodeSet], live: str) -> str:
    """Slurm takes the first word that it knows: `full` from 26.05 on, and so a cluster may be amid an upgrade.

    The line outlasts the last set that asks for GPUs, since that set's earlier workers may still run jobs.
    """
    asking = list(filter(may_have, node_sets))
    if not asking:
        return "".join(_OUR_DETECTION.findall(live))
    resources = {name for each in asking for name in attributes.stated_limits(each)}
    plugin = next((plugin for name, plugin in attributes.GPU_RESOURCES.items() if name in resources), "nvidia")
    return f"AutoDetect=full,{plugin}\n"


def _listing(gpus: str) -> str:
    if not (found := _GPUS.fullmatch(gpus)):
        return ""
    model = f" Type={found[1]}" if found[1] else ""
    return f"Name=gpu{model} File=/dev/gpu[0-{int(found[2]) - 1}]"
