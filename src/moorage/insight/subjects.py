"""What `KIND/NAME` stands for."""

import difflib
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache

from moorage import parts
from moorage.errors import MoorageError
from moorage.flux.api import MiniCluster
from moorage.kube.builtin import Deployment, Job, Node, Pod, StatefulSet
from moorage.kube.client import Client
from moorage.kube.errors import NotFound, Refused
from moorage.kube.model import CustomResource, Key, Resource
from moorage.slurm.api import Controller

_ALIASES: dict[type[Resource], tuple[str, ...]] = {
    Controller: ("slurm",),
    MiniCluster: ("flux",),
    Pod: ("po",),
    Node: ("no",),
    Job: (),
    Deployment: ("deploy",),
    StatefulSet: ("sts",),
}


def slurm_job(subject: str) -> str | None:
    """The id in `job/12` or `job/12_3`. A Kubernetes Job with such a name is `job.batch/12`."""
    found = re.fullmatch(r"jobs?/([0-9]{1,10}(?:[_+][0-9]{1,10})?)", subject, re.IGNORECASE)
    return found[1] if found else None


@cache
def kinds() -> dict[str, list[type[Resource]]]:
    """By every word that kubectl would take. Cortex's Reservation comes before FLUIDOS's."""
    found: dict[str, list[type[Resource]]] = {}
    for kind in dict.fromkeys([*(kind for part in parts.select() for kind in part.kinds), *_ALIASES]):
        words = kind.api.kind.lower(), kind.api.plural
        short = kind.short_names if issubclass(kind, CustomResource) else ()
        qualified = (f"{word}.{kind.api.group}" for word in words if kind.api.group)
        for word in dict.fromkeys((*words, *short, *_ALIASES.get(kind, ()), *qualified)):
            found.setdefault(word, []).append(kind)
    return found


def address(kind: type[Resource], name: str) -> str:
    """The shortest `KIND/NAME` that means this kind and no other."""
    plain = f"{kind.api.kind}/{name}"
    is_clear = kinds().get(kind.api.kind.lower(), [kind])[0] is kind and not slurm_job(plain)
    return plain if is_clear else f"{kind.api.kind}.{kind.api.group}/{name}"


def is_namespaced(kind: type[Resource]) -> bool:
    return kind.namespaced if issubclass(kind, CustomResource) else kind is not Node


async def find(client: Client, subject: str, namespace: str | None) -> Resource:
    word, _, name = subject.partition("/")
    if not (word and name):
        raise MoorageError(f"{subject!r} is not KIND/NAME, such as nodeset/worker, or job/12 for a Slurm job")
    if word.lower() not in kinds():
        raise MoorageError(f"there is no kind {word!r}{_hint(word.lower(), kinds())}")
    return await named(client, kinds()[word.lower()], name, namespace)


async def named(client: Client, among: Sequence[type[Resource]], name: str, namespace: str | None) -> Resource:
    """Without a namespace, look in the context's and then in all."""
    home, others = namespace or (await client.access()).namespace, list[Resource]()
    refusals: list[Refused] = []
    for kind in among:
        try:
            if found := await client.get(kind, Key(home if is_namespaced(kind) else "", name)):
                return found
        except Refused as error:
            refusals.append(error)
        others += await visible(client, kind, namespace)
    namesakes = [each for each in others if each.name == name]
    if len(namesakes) > 1:
        listed = ", ".join(f"{each.api.kind} {each.key}" for each in namesakes[:5])
        raise MoorageError(f"several are named {name} ({listed}): choose with -n")
    if namesakes:
        return namesakes[0]
    if len(refusals) == len(among):
        raise MoorageError(f"{refusals[0]}{'' if namespace else '; name your namespace with -n'}")
    what = " or ".join(dict.fromkeys(kind.api.kind for kind in among))
    where = f" in namespace {namespace}" if namespace and is_namespaced(among[0]) else ""
    raise MoorageError(f"there is no {what} {name}{where}{_hint(name, (each.name for each in others))}")


async def visible(client: Client, kind: type[Resource], namespace: str | None) -> list[Resource]:
    """In that namespace; or else in all, or in the context's for someone who may see no more."""
    places = [namespace] if namespace else ["", (await client.access()).namespace]
    for place in places if is_namespaced(kind) else [""]:
        with suppress(Refused, NotFound):
            return await client.list(kind, place)
    return []


def _hint(word: str, known: Iterable[str]) -> str:
    near = difflib.get_close_matches(word, list(known), n=1)
    return f"; did you mean {near[0]}?" if near else ""
