"""`copy_in` and `copy_out`."""

from collections.abc import Iterator
from typing import NamedTuple

from moorage.kube.context import together
from moorage.kube.model import Key, Manifest
from moorage.storage import directives, faults, names
from moorage.storage.api import NnfDataMovement, NnfDataMovementProfile
from moorage.storage.api.common import Blame, Reference, ResourceError, Severity
from moorage.storage.api.system import Health
from moorage.storage.control import family, machine, profiles
from moorage.storage.control.driver.job import SERVERS, Job
from moorage.storage.directives import Directive, End
from moorage.storage.faults import Fault
from moorage.storage.plan import mounts


class _Site(NamedTuple):
    """Where one copy runs, and which allocation there it is for."""

    node: str
    position: int | None


async def propose(job: Job, copy: Directive) -> bool:
    for end in directives.ends(copy, job.directives):
        if end.storage is None:
            job.global_file_system(end.path)
        elif job.type_of(end.storage) == "raw":
            raise Fault.user(f"{end.storage.name} is a raw device, which holds no files to copy")
    await profiles.pin(job.ctx, NnfDataMovementProfile, job.workflow, job.key(copy), copy.arguments.get("profile", ""))
    return True


async def run(job: Job, copy: Directive) -> bool:
    source, destination = directives.ends(copy, job.directives)
    storages = list({end.storage.index: end.storage for end in (source, destination) if end.storage}.values())
    if not all([await job.mount(storage, SERVERS) for storage in storages]):
        return False
    sites = list(_sites(job, copy, storages))
    movements = await together(_start(job, copy, site, source, destination) for site in sites)
    unfinished = [(site, each) for site, each in zip(sites, movements, strict=True) if each.status.status != "Success"]
    errors = [_trouble(job, copy, site.node, movement) for site, movement in unfinished]
    if error := faults.worst(errors):
        # Those that are well are left to finish, so that as much as can be is saved before anyone gives up.
        if all(each and each.severity is not Severity.MINOR for each in errors):
            raise Fault(error)
        raise Fault.internal(Severity.MINOR, error.user_message, error.debug_message)
    return not unfinished


def _sites(job: Job, copy: Directive, storages: list[Directive]) -> Iterator[_Site]:
    """One for each allocation of node-local storage. Between two such, allocations are paired by node and position."""
    layouts = [_allocations(job, storage) for storage in storages if job.type_of(storage) != "lustre"]
    if not layouts:
        started = job.children(NnfDataMovement, copy)
        common = [node for node in job.nodes(storages[0]) if all(node in job.nodes(each) for each in storages)]
        if not (started or common):
            raise Fault.wlm(f"no storage node has both ends of {copy.command}")
        homes = {names.namespace_of(node): node for node in common}
        return iter([_Site(homes.get(started[0].namespace, started[0].namespace) if started else common[0], None)])
    if any(layout != layouts[0] for layout in layouts):
        raise Fault.wlm(f"the two ends of {copy.command} do not have their allocations on the same nodes")
    return iter(layouts[0])


def _allocations(job: Job, storage: Directive) -> list[_Site]:
    counts = {node.name: node.count for each in job.storage(storage).spec.allocation_sets for node in each.nodes}
    return [_Site(node, position) for node in job.nodes(storage) for position in range(counts[node])]


async def _start(job: Job, copy: Directive, site: _Site, source: End, destination: End) -> NnfDataMovement:
    def is_local(end: End) -> bool:
        return end.storage is not None and job.type_of(end.storage) != "lustre"

    own = "" if site.position is None else mounts.subdirectory(site.node, site.position)

    def locate(end: End) -> tuple[Manifest, str]:
        if end.storage is None:
            system = job.global_file_system(end.path)
            return {"path": end.path, "storageReference": Reference.to(system).to_manifest()}, system.spec.mount_root
        root = job.path_on_servers(end.storage) + (f"/{own}" if is_local(end) else "")
        return {"path": root + end.path, "storageReference": Reference.to(job.storage(end.storage)).to_manifest()}, root

    (from_, from_root), (to, to_root), workflow = locate(source), locate(destination), job.workflow
    spec = {
        "source": from_,
        "destination": to,
        "userId": workflow.spec.user_id,
        "groupId": workflow.spec.group_id,
        "profileReference": Reference.to(profiles.pinned(job.ctx, NnfDataMovementProfile, job.key(copy))).to_manifest(),
        "moorage": {
            "sourceRoot": from_root,
            "destinationRoot": to_root,
            "subdirectory": own if is_local(source) and not is_local(destination) else "",
        },
    }
    # A node's namespace has the copies of the Workflows of every namespace.
    name = job.key(copy, "" if site.position is None else str(site.position)).name
    key = Key(
        names.namespace_of(site.node), name if workflow.namespace == "default" else f"{workflow.namespace}-{name}"
    )
    key = family.free_key(job.ctx, NnfDataMovement, workflow, key)
    return await job.ensure(NnfDataMovement, copy, key, {"spec": spec})


def _trouble(job: Job, copy: Directive, node: str, movement: NnfDataMovement) -> ResourceError | None:
    status = movement.status
    if status.state != "Finished":
        storage = machine.storage(job.ctx, node)
        if status.state == "Running" and storage and storage.status.status is Health.OFFLINE:
            return Fault.internal(Severity.MAJOR, f"{node} went down in the midst of {copy.command}").error
        waits = status.state is None or status.error
        return machine.trouble(job.ctx, movement, status.error, node, "start the copy") if waits else None
    cause = status.error.user_message if status.error else status.message or f"it was {(status.status or '').lower()}"
    blame = status.error.type if status.error else Blame.INTERNAL
    return Fault.of(blame, Severity.FATAL, f"{copy.command} failed on {node}: {cause}").error
