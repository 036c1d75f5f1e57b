"""What passes have worked out from the cache. Each result is kept until anything that it was read from changes."""

from collections.abc import Hashable
from typing import Any

from moorage.kube.interests import Interests, Reader


class Memos:
    """A result is a reader of its sources, and a topic to the passes that use it."""

    def __init__(self, interests: Interests) -> None:
        self.results: dict[Hashable, Any] = {}
        self._interests = interests

    def add(self, key: Hashable) -> None:
        """Where a controller would queue a pass, the result is dropped."""
        self.results.pop(key, None)
        self._interests.keep_only(Reader(self, key), set())
        self._interests.changed(key)
