"""Moorage for other programs: typed models of its kinds, and builders that need no cluster.

The names in the `__all__` of this package and of its modules are kept from release to release. All else is internal.
"""

from moorage.api._manifests import Invalid, check, from_manifest, read, to_manifest
from moorage.kube.model import Condition, CustomResource, Manifest, ObjectMeta

__all__ = [
    "Condition",
    "CustomResource",
    "Invalid",
    "Manifest",
    "ObjectMeta",
    "check",
    "from_manifest",
    "read",
    "to_manifest",
]
