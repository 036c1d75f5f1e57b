"""Whether Helm manages the installation. Two installers would each undo what the other applies."""

from moorage import operator
from moorage.errors import MoorageError
from moorage.kube.builtin import Deployment
from moorage.kube.client import Client
from moorage.kube.model import Key, Resource


def of(resource: Resource) -> Key | None:
    """The namespace and the name of the release that it belongs to."""
    notes = resource.metadata.annotations
    name = notes.get("meta.helm.sh/release-name")
    return Key(notes.get("meta.helm.sh/release-namespace", ""), name) if name else None


async def refuse(client: Client) -> None:
    deployment = await client.get(Deployment, Key(operator.NAMESPACE, operator.NAME))
    if deployment and (release := of(deployment)):
        raise MoorageError(
            f"Helm manages this installation, as the release {release.name} in namespace {release.namespace}: "
            "use `helm upgrade`, or `helm uninstall` first. Nothing was changed."
        )
