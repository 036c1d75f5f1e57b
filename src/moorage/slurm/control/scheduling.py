"""Has Slurm look at its queue when a worker has come into service.

After a drain, Slurm gives a node no job until it has answered a ping, and that answer starts no pass of the scheduler.
Any update of a node does.
"""

from contextlib import suppress

from moorage.kube.runtime import Context
from moorage.slurm.api import NodeSet
from moorage.slurm.control.cluster import Connection
from moorage.slurm.control.rest import Rejected, Unanswered
from moorage.slurm.plan import demand


class _Usable:
    """At the last pass."""

    names: frozenset[str] = frozenset()


async def prompt(node_set: NodeSet, connection: Connection, ctx: Context) -> None:
    if not ((slurm := connection.slurm) and (snapshot := connection.snapshot)):
        return
    before, nodes = ctx.state(_Usable, of=node_set), snapshot.by_feature.get(node_set.set_name, ())
    usable = frozenset(node.name for node in nodes if node.in_service and "NOT_RESPONDING" not in node.state)
    idle = [name for name in usable - before.names if not snapshot.nodes[name].busy]
    before.names = usable
    if idle and demand.is_any_waiting(snapshot, ctx.now):
        with suppress(Rejected, Unanswered):  # the scheduler's periodic pass still comes
            await slurm.update_node(min(idle), {})
