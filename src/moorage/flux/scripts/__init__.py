"""The bash that runs in a MiniCluster's pods. Users' values reach it as variables named `mc_*`, never as its text."""

from functools import cache
from importlib import resources

INIT = "flux-init.sh"
_ADOPTED = "adopted.sh"


@cache
def files() -> dict[str, str]:
    found = sorted(resources.files(__name__).iterdir(), key=lambda each: each.name)
    return {each.name: each.read_text() for each in found if each.name.endswith(".sh") and each.name != _ADOPTED}


def adopted() -> str:
    return (resources.files(__name__) / _ADOPTED).read_text()
