"""`moorage peer` and `moorage borrow`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from moorage.cli.options import Context, Format, Kubeconfig, Output, in_cluster

app = typer.Typer(help="Pair with clusters that buy capacity from this one, or sell to it.", no_args_is_help=True)
borrowing = typer.Typer()

Words = list[str] | None
Name = Annotated[str, typer.Argument(help="What the other cluster is called here.")]

_run = partial(in_cluster, "federation")


class PodSecurity(StrEnum):
    RESTRICTED = "restricted"
    BASELINE = "baseline"
    PRIVILEGED = "privileged"


@app.command()
def invite(
    name: Name,
    address: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="How it reaches the gateway. Defaults to a node's port.")
    ] = None,
    api_server: Annotated[
        str | None, typer.Option(metavar="URL", help="How it reaches the API server. Defaults to the published one.")
    ] = None,
    limit: Annotated[Words, typer.Option(metavar="NAME=AMOUNT", help="The most it may have, as cpu=64.")] = None,
    pod_security: Annotated[PodSecurity | None, typer.Option(help="For its pods.  [default: baseline]")] = None,
    slurm_workers: Annotated[
        Words, typer.Option(metavar="CIDR", help="Run workers of its Slurm, whose pods are in this network.")
    ] = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
) -> None:
    """Let a cluster buy from this one. Prints its invitation, which is as secret as a password.

    Inviting again puts the earlier invitation out of use, and leaves contracts as they are.
    """
    from moorage.cli import arguments, peer

    limits = {"resources": arguments.pairs(limit, "--limit")} if limit else None
    terms = {"apiServer": api_server, "limits": limits, "podSecurity": pod_security, "slurmWorkers": slurm_workers}
    given = {field: value for field, value in terms.items() if value}
    _run(kubeconfig, context, lambda client: peer.invite(client, name, given, address))


@app.command()
def add(
    name: Name,
    file: Annotated[Path, typer.Argument(help="Its invitation, or - for standard input.")],
    slurm_workers: Annotated[
        bool | None, typer.Option(help="Let it run our Slurm workers, and so be as good as root in Slurm.")
    ] = None,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    output: Output = Format.TEXT,
) -> None:
    """Accept a seller's invitation, and check that it answers."""
    from moorage.cli import peer

    invitation = peer.read(file)
    _run(kubeconfig, context, lambda client: peer.add(client, name, invitation, slurm_workers, output))


@app.command("list")
def list_(kubeconfig: Kubeconfig = None, context: Context = None, output: Output = Format.TEXT) -> None:
    """Show the peers, and what has been bought from each and sold to it."""
    from moorage.cli import peer

    _run(kubeconfig, context, lambda client: peer.show(client, output))


@app.command()
def remove(
    name: Name,
    end_contracts: Annotated[
        bool, typer.Option("--end-contracts", help="Even if contracts are in force. What runs on them is stopped.")
    ] = False,
    force: Annotated[bool, typer.Option("--force", help="The same, without telling a seller that has gone.")] = False,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    output: Output = Format.TEXT,
) -> None:
    """Stop trading with a peer, in both directions."""
    from moorage.cli import peer

    _run(kubeconfig, context, lambda client: peer.remove(client, name, end_contracts or force, force, output))


@borrowing.command()
def borrow(
    name: Annotated[str | None, typer.Argument(help="Of the Solver. Defaults to a new one.")] = None,
    cpu: Annotated[str | None, typer.Option(metavar="AMOUNT", help="On one node, such as 4 or 500m.")] = None,
    memory: Annotated[str | None, typer.Option(metavar="AMOUNT", help="On one node, such as 8Gi.")] = None,
    gpu: Annotated[int, typer.Option(min=0, max=1000, help="On one node.")] = 0,
    count: Annotated[int, typer.Option(min=1, max=1000, help="How many such nodes, of one seller.")] = 1,
    duration: Annotated[
        str | None, typer.Option("--for", metavar="DURATION", help="Such as 2h. Defaults to the most that is sold.")
    ] = None,
    max_price: Annotated[str | None, typer.Option(metavar="AMOUNT", help="For all of it, by the hour.")] = None,
    peers: Annotated[Words, typer.Option("--peer", metavar="NAME", help="Ask only these.")] = None,
    arch: Annotated[str, typer.Option(metavar="NAME", help="Of the processors.")] = "amd64",
    namespaces: Annotated[
        Words, typer.Option("--namespace", "-n", metavar="NAME", help="Who may use it. Defaults to the context's.")
    ] = None,
    release: Annotated[bool, typer.Option("--release", help="Give back what was borrowed under this name.")] = False,
    kubeconfig: Kubeconfig = None,
    context: Context = None,
    output: Output = Format.TEXT,
) -> None:
    """Buy room from the cheapest peer that has it, and say how to run on it."""
    from moorage.cli import borrow

    if release:
        _run(kubeconfig, context, lambda client: borrow.release(client, name, output))
        return
    selector = borrow.selector(cpu, memory, gpu, arch)
    wishes = borrow.wishes(count, duration, max_price, peers or [], namespaces or [])
    _run(kubeconfig, context, lambda client: borrow.buy(client, name, selector, wishes, output))
