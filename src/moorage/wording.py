"""What messages have in common."""

from collections.abc import Iterable

_NAMED = 3


def some(words: Iterable[str]) -> str:
    """A list that stays short on a cluster of any size."""
    listed = list(words)
    more = f" and {len(listed) - _NAMED} more" if len(listed) > _NAMED else ""
    return ", ".join(listed[:_NAMED]) + more
