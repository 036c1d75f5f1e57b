"""Snapshots of nodes are kept from one pass to the next."""

from moorage.capacity.control.ledger_cache import KINDS, LedgerCache
from moorage.kube.cache import Cache
from moorage.kube.cache.queue import WorkQueue
from moorage.kube.cache.subscriptions import Reader
from moorage.kube.injection import Provided
from moorage.kube.model.builtin import Node
from moorage.kube.runtime import Context


def test_after_a_heartbeat_a_snapshot_has_the_version_that_a_patch_must_name():
    cache, reader = Cache(None, KINDS), Reader(WorkQueue(), "a")

    for version in ("1", "2"):
        node = Node.from_manifest(Node.manifest("a", {"resourceVersion": version}))
        cache.store(Node).watched(node)

        info = LedgerCache(Context(node, reader, cache, None, Provided())).node_info("a")

        assert info.node.metadata.resource_version == version
