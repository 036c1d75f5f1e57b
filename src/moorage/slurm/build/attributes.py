"""What a worker tells Slurm about itself: the words of `slurmd --conf`, from `extraConf` and the pod's limits."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from moorage.kube.errors import InvalidSpec
from moorage.kube.model import Manifest, units
from moorage.slurm.api import NodeSet
from moorage.slurm.api.nodeset import Hardware
from moorage.slurm.build import pods

GPU_RESOURCES = {
    "nvidia.com/gpu": "nvidia",
    "amd.com/gpu": "rsmi",
    "gpu.intel.com/i915": "oneapi",
    "gpu.intel.com/xe": "oneapi",
}
"""Each with the plug-in by which Slurm detects it."""
SIZE_VARIABLES = {"cpu": "POD_CPUS", "memory": "POD_MEMORY"}
"""By these, Slinky tells its images of a limit."""
_LAYOUT = {"Cpus", "Procs", "Boards", "Sockets", "Socketsperboard", "Corespersocket", "Threadspercore"}
# Slinky's images pass the words through two shells inside single quotes. Without these, nothing gets out of them.
_WORD = re.compile(r"""([A-Za-z]+)=([^'"\\#\x00-\x1f]+)""")


class Limits(NamedTuple):
    """Zero where the worker has no limit."""

    cpus: int
    memory_mib: int
    gpus: int


def stated_limits(node_set: NodeSet) -> Manifest:
    """Of the slurmd container's limits and the pod's, the lower."""
    lowest: Manifest = {}
    for field, holder in (("spec.slurmd", node_set.spec.slurmd), ("spec.template.spec", node_set.spec.template.spec)):
        try:
            stated = (holder.get("resources") or {}).get("limits") or {}
            for name in ("cpu", "memory", *GPU_RESOURCES):
                if units.quantity(stated.get(name) or 0):
                    lowest[name] = min(stated[name], lowest.get(name, stated[name]), key=units.quantity)
        except (ValueError, AttributeError) as error:
            problem = str(error) if isinstance(error, ValueError) else "must map resource names to quantities"
            raise InvalidSpec(f"{field}.resources.limits", problem) from error
    return lowest


def ignored_limits(node_set: NodeSet) -> list[str]:
    """Those that Slurm is not to know of, so that it hands out the whole host. Autoscaling needs them all.

    Slinky's users ask for that by a 0 in the variable or, with the charts 1.0, by `useResourceLimits: false`. All
    that such a chart leaves of this value is that it sets neither variable.
    """
    slurmd, stated = node_set.spec.slurmd, stated_limits(node_set)
    if node_set.spec.moorage.autoscaling or not isinstance(slurmd.get("env") or [], list):
        return []
    by_chart = node_set.metadata.labels.get("helm.sh/chart", "").startswith("slurm-1.0.")
    entries = {name: pods.variable(slurmd, variable) for name, variable in SIZE_VARIABLES.items() if name in stated}
    return [name for name, entry in entries.items() if (not entry if by_chart else entry.get("value") == "0")]


def limits(node_set: NodeSet) -> Limits:
    """Rounded down, so that Slurm never hands out more than the pod has; but a worker has at least one CPU."""
    stated = stated_limits(node_set) | dict.fromkeys(ignored_limits(node_set), 0)
    cpu, memory, *gpus = (units.quantity(stated.get(name, 0)) for name in ("cpu", "memory", *GPU_RESOURCES))
    return Limits(max(1, int(cpu)) if cpu else 0, int(memory / 2**20), int(sum(gpus)))


def for_jobs(memory_mib: int) -> int:
    """The daemons keep a sixteenth, from 64 MiB to 1 GiB, so that jobs within their limits cannot crowd them out."""
    return memory_mib - min(max(64, memory_mib // 16), 1024, memory_mib // 2)


def extra(node_set: NodeSet) -> dict[str, str]:
    """What `extraConf` says, and the set's own feature."""
    lists = {"Features": [node_set.set_name]}
    for word in node_set.spec.extra_conf.split():
        match = _WORD.fullmatch(word)
        if not match:
            raise InvalidSpec("spec.extraConf", f"{word!r} must be KEY=VALUE, without quotes, backslashes or #")
        key = match[1].capitalize()
        lists.setdefault("Features" if key == "Feature" else key, []).append(match[2])
    return {key: ",".join(each) for key, each in lists.items()}


def declared(node_set: NodeSet, gpu_type: str = "") -> dict[str, str]:
    """What `extraConf` says wins over the limits, and they win over what was measured."""
    found, (cpus, memory, gpus), measured = extra(node_set), limits(node_set), hardware(node_set)
    if (cpus := cpus or measured.cpus) and not found.keys() & _LAYOUT:
        found["Cpus"] = str(cpus)
    if memory := memory or measured.memory:
        found.setdefault("Realmemory", str(for_jobs(memory)))
    if gpus and not states_gpus(found):
        ours = ":".join(filter(None, ("gpu", measured.gpu_type or gpu_type, str(gpus))))
        found["Gres"] = ",".join(filter(None, (found.get("Gres"), ours)))
    return found


def unknown(node_set: NodeSet) -> set[str]:
    """The fields of `Hardware` that only a running worker can show, of a set that Slurm must know before it runs."""
    if node_set.spec.moorage.autoscaling is None or node_set.borrowed:
        return set()
    stated, (cpus, memory, gpus) = extra(node_set), limits(node_set)
    known = {
        "cpus": cpus or stated.keys() & _LAYOUT,
        "memory": memory or "Realmemory" in stated,
        "gpu_type": states_gpus(stated),
    }
    return {name for name, value in known.items() if not value} if gpus or states_gpus(stated) else set()


def hardware(node_set: NodeSet) -> Hardware:
    """The latest measurement. After an edit it stands until the next, so that Slurm goes on accepting jobs."""
    return (node_set.status.moorage.hardware if unknown(node_set) else None) or Hardware()


def can_autoscale(node_set: NodeSet) -> bool:
    return _states_size(declared(node_set)) or bool(unknown(node_set))


def placeholder(node_set: NodeSet) -> str:
    """The words for the record of a worker that autoscaling may start. Empty while its size is unknown."""
    found = declared(node_set)
    if not _states_size(found):
        return ""
    # As slurmd.sh does, since Slurm would take each CPU for a socket.
    return as_words(found if states_layout(found) else found | {"Corespersocket": found["Cpus"]})


def stated_gpus(attributes: Mapping[str, str]) -> str:
    """The part of Gres that is about GPUs."""
    return ",".join(each for each in attributes.get("Gres", "").split(",") if each.partition(":")[0] == "gpu")


def states_gpus(attributes: Mapping[str, str]) -> bool:
    return bool(stated_gpus(attributes))


def states_layout(attributes: Mapping[str, str]) -> bool:
    """More than a number of CPUs."""
    return bool(attributes.keys() & _LAYOUT - {"Cpus"})


def as_words(attributes: Mapping[str, str]) -> str:
    return " ".join(f"{key}={value}" for key, value in sorted(attributes.items()))


def _states_size(attributes: Mapping[str, str]) -> bool:
    return bool(attributes.keys() & _LAYOUT) and "Realmemory" in attributes
