"""Putting Moorage into a cluster, and taking it out."""

import asyncio
from typing import Annotated

import typer

from moorage.cli.cluster_commands import PullSecret, Registry, Replicas, installation_of
from moorage.cli.options import Context, Format, Kubeconfig, Output, Parts, connect
from moorage.images import REGISTRY

app = typer.Typer()

Timeout = Annotated[int, typer.Option(min=0, metavar="SECONDS", help="How long to wait.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the plan, and change nothing.")]


@app.command()
def install(
    registry: Registry = REGISTRY,
    parts: Parts = None,
    replicas: Replicas = 1,
    pull_secret: PullSecret = "",
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Stop the upstream operators, and adopt all that they run.")
    ] = False,
    upstream_operator: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMESPACE/NAME", help="Another workload to stop, if its image has been renamed."),
    ] = None,
    dry_run: DryRun = False,
    timeout: Timeout = 300,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    output: Output = Format.TEXT,
) -> None:
    """Install or upgrade Moorage, and wait until it is ready."""
    from moorage.cli import install

    if upstream_operator and not take_over:
        raise typer.BadParameter("--upstream-operator needs --take-over")
    installation = installation_of(registry, parts, replicas, pull_secret)
    settings = install.Settings(connect(kubeconfig, context), dry_run, timeout, output)
    asyncio.run(install.install(installation, take_over, upstream_operator or (), settings))


@app.command()
def uninstall(
    purge: Annotated[bool, typer.Option("--purge", help="Also delete resources, their data, and the CRDs.")] = False,
    hand_back: Annotated[
        bool, typer.Option("--hand-back", help="Undo a take-over: restore upstream's CRDs, and start its operators.")
    ] = False,
    dry_run: DryRun = False,
    timeout: Timeout = 300,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    output: Output = Format.TEXT,
) -> None:
    """Remove the operator and the agents. Users' resources and storage stay, and their clusters keep running."""
    from moorage.cli import install

    if purge and hand_back:
        raise typer.BadParameter("--purge would leave nothing for --hand-back")
    if dry_run and not hand_back:
        raise typer.BadParameter("--dry-run needs --hand-back")
    settings = install.Settings(connect(kubeconfig, context), dry_run, timeout, output)
    asyncio.run(install.hand_back(settings) if hand_back else install.uninstall(purge, settings))
