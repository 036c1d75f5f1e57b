"""The command that checks a cluster."""

from pathlib import Path
from typing import Annotated

import typer

from moorage.cli.cluster_commands import Registry, installation_of
from moorage.cli.options import Context, Format, Kubeconfig, Output, with_client
from moorage.images import REGISTRY

app = typer.Typer()


@app.command()
def doctor(
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a new .tar.gz for a bug report, without secrets.")
    ] = None,
    parts: Annotated[
        str | None, typer.Option(metavar="LIST", help="Comma-separated. Defaults to those installed, or all.")
    ] = None,
    registry: Registry = REGISTRY,
    namespace: Annotated[
        str | None,
        typer.Option("--namespace", "-n", metavar="NAME", help="Where Slurm is to run; the report takes no other."),
    ] = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    output: Output = Format.TEXT,
) -> None:
    """Check that a cluster is fit for Moorage and, once that is installed, that it works.

    It changes nothing. It exits with 1 if a check fails, else with 3 if one could not be made, else with 0.
    """
    from moorage.cli.doctor import consult

    wanted = installation_of(registry, parts, 1, "")
    code = with_client(
        kubeconfig,
        context,
        lambda client: consult(client, wanted, namespace, report, output, parts_given=parts is not None),
    )
    raise typer.Exit(code)
