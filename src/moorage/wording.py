"""What messages have in common."""

from collections.abc import Iterable


def some(words: Iterable[str], most: int = 3) -> str:
    """A list that stays short on a cluster of any size."""
    listed = list(words)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
