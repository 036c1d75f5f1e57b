"""Putting Moorage into a cluster, and taking it out."""

import asyncio
from typing import Annotated

import typer

from moorage.cli.cluster_commands import PullSecret, Registry, Replicas, installation_of
from moorage.cli.options import Context, Format, Kubeconfig, Output, Parts, connect, result
from moorage.images import REGISTRY

app = typer.Typer()

Timeout = Annotated[int, typer.Option(min=0, metavar="SECONDS", help="How long to wait.")]


@app.command()
def install(
    registry: Registry = REGISTRY,
    parts: Parts = None,
    replicas: Replicas = 1,
    pull_secret: PullSecret = "",
    timeout: Timeout = 300,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    output: Output = Format.TEXT,
) -> None:
    """Install or upgrade Moorage, and wait until it is ready."""
    from moorage import progress
    from moorage.install import cluster

    installation = installation_of(registry, parts, replicas, pull_secret)

    async def run() -> str:
        async with connect(kubeconfig, context) as client:
            server = (await client.access()).server
            with progress.step(f"Installing Moorage in the cluster at {server}"):
                await cluster.install(client, installation, patience=timeout)
            return server

    server = asyncio.run(run())
    state = "is ready" if timeout else "is starting"
    result(output, f"Moorage {state} in namespace moorage-system.", server=server, image=installation.image)


@app.command()
def uninstall(
    purge: Annotated[bool, typer.Option("--purge", help="Also delete resources, their data, and the CRDs.")] = False,
    timeout: Timeout = 300,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    output: Output = Format.TEXT,
) -> None:
    """Remove the operator and the agents. Users' resources and storage stay, and their clusters keep running."""
    from moorage import progress
    from moorage.install import cluster
    from moorage.parts import select

    async def run() -> int:
        async with connect(kubeconfig, context) as client:
            with progress.step(f"Removing Moorage from the cluster at {(await client.access()).server}"):
                return await cluster.uninstall(client, select(), purge=purge, patience=timeout)

    kept = asyncio.run(run())
    note = "Claims and key Secrets remain." if purge else f"The CRDs and {kept} resources remain; --purge deletes them."
    result(output, f"Moorage is removed. {note}", resourcesKept=kept)
