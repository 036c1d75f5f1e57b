"""Markdown as GitHub reads it."""

import re
from collections.abc import Iterable, Sequence

_CODE_OR_MARKUP = re.compile(r"(`[^`]+`)|[\\<*$\[~]|(?<!\w)_")


def document(title: str, blocks: Iterable[str]) -> str:
    notice = "<!-- Written by `make generate`. Edit the source, not this page. -->"
    return "\n\n".join(filter(None, [notice, f"# {title}", *blocks])) + "\n"


def prose(text: str | None) -> str:
    """On one line. Backticks make code, and all else is shown as it is."""
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", " ".join((text or "").split()))


def code(text: object) -> str:
    line = " ".join(str(text).split())
    return f"`` {line} ``" if "`" in line else f"`{line}`"


def link(text: str, heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[{text}](#{anchor})"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Without the columns that are empty."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in zip(*columns, strict=True)]
    return "\n".join([lines[0], "|" + "---|" * len(columns), *lines[1:]]) if lines else ""
