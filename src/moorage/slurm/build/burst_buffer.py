"""What `spec.moorage.storage` adds to a cluster: hooks for `#DW` lines, and the workers' mounts."""

from moorage.kube.errors import InvalidSpec
from moorage.kube.model import Manifest
from moorage.slurm import scripts
from moorage.slurm.api import Controller
from moorage.slurm.build import pods
from moorage.slurm.build.files import Files
from moorage.slurm.build.merge import merge

URL, CA, TOKEN, CALL = "dw.url", "dw.ca", "dw.token", "dw-call.sh"
"""The keys of the Secret with which the hooks call the operator. The storage bridge makes it."""

_MOUNTS = "/mnt/nnf"
_SUBTREES = "/var/lib/moorage/mounts"
"""On a node, the storage agent keeps each namespace's mounts in a directory of their own below this."""
_CONF = "burst_buffer.conf"
_SCRIPTS = (
    "burst_buffer.lua",
    "dw.lua",
    "dw-dependencies.lua",
    "dw-records.lua",
    "dw-cancel.sh",
    "dw-account.sh",
    "dw-gates.sh",
    "dw-requeue.sh",
    "dw-state.sh",
    "dw-submit.lua",
)


def secret_name(controller: Controller) -> str:
    return f"{controller.name}-storage"


def with_hooks(controller: Controller, theirs: Files) -> Files:
    storage = controller.spec.storage
    if storage is None:
        return theirs
    reserved = {*_SCRIPTS, _CONF, URL, CA, TOKEN, CALL}
    if clashes := reserved & {*theirs.text, *theirs.binary}:
        raise InvalidSpec("spec.configFileRefs", f"{min(clashes)} is the operator's while spec.moorage.storage is set")
    ours = {name: scripts.text(name) for name in _SCRIPTS}
    # Node-local storage is staged in during pre_run, which has the "other" time-out.
    timeouts = (f"{stage}Timeout={storage.timeout.total_seconds():.0f}\n" for stage in ("StageIn", "StageOut", "Other"))
    return theirs.plus({**ours, _CONF: "Directive=BB_LUA\nFlags=TeardownFailure\n" + "".join(timeouts)})


def with_mounts(controller: Controller, spec: Manifest, container: str) -> Manifest:
    """Only the directory itself is read-only. What is mounted in it later arrives as it is, each for its owner."""
    if controller.spec.storage is None:
        return spec
    mount = pods.mount("job-storage", _MOUNTS, read_only=True) | {"mountPropagation": "HostToContainer"}
    subtree = f"{_SUBTREES}/{controller.namespace}"
    volume = {"name": "job-storage", "hostPath": {"path": subtree, "type": "DirectoryOrCreate"}}
    return merge(spec, {"containers": [{"name": container, "volumeMounts": [mount]}], "volumes": [volume]})
