"""What the runtime exports to Prometheus."""

from collections import defaultdict
from collections.abc import Sized
from weakref import WeakSet

from prometheus_client import Counter, Gauge, Histogram

API_REQUESTS = Counter("moorage_api_requests", "Requests to the Kubernetes API.", ["method", "code"])
PASSES = Counter("moorage_reconcile", "Reconcile passes, by how they ended.", ["kind", "result"])
PASS_SECONDS = Histogram("moorage_reconcile_seconds", "Duration of a reconcile pass.", ["kind"])
QUEUE_DEPTH = Gauge("moorage_queue_depth", "Resources that wait for a pass.", ["kind"])
CACHED = Gauge("moorage_cached_objects", "Objects in the cache.", ["kind"])
ADMISSIONS = Counter("moorage_admission_reviews", "Admission reviews.", ["kind", "allowed"])
LEADER = Gauge("moorage_leader", "1 while this replica holds the Lease.")
CERTIFICATE_EXPIRY = Gauge("moorage_webhook_certificate_expiry_seconds", "When the served certificate expires.")

_queues: dict[str, WeakSet[Sized]] = defaultdict(WeakSet)


def count_queue(kind: str, queue: Sized) -> None:
    """Several reconcilers may have a queue of one kind."""
    _queues[kind].add(queue)
    QUEUE_DEPTH.labels(kind).set_function(lambda: sum(map(len, _queues[kind])))
