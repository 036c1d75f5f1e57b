"""The command that checks files."""

from typing import Annotated

import typer

from moorage.cli.options import Format, Output

app = typer.Typer()


@app.command()
def validate(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Manifests, batch scripts, directories, or - for the input.")
    ],
    strict: Annotated[bool, typer.Option("--strict", help="Fail on warnings and unchecked objects too.")] = False,
    namespace: Annotated[
        str, typer.Option("--namespace", "-n", metavar="NAME", help="For objects that name none.")
    ] = "default",
    output: Output = Format.TEXT,
) -> None:
    """Check manifests and #DW lines as the cluster would, without one. Exits with 1 if there is an error."""
    from moorage.cli.validate import show
    from moorage.validate import check_paths

    report = check_paths(files, namespace=namespace)
    passed = not (report.findings if strict else report.errors)
    show(report, passed, output)
    raise typer.Exit(0 if passed else 1)
