"""Markdown as GitHub reads it."""

import re
from collections.abc import Iterable, Sequence

NOTICE = "<!-- Written by `make generate`. Edit the source, not this page. -->"

_CODE_OR_MARKUP = re.compile(r"(`[^`]+`)|[\\<*$\[~]|(?<!\w)_")


def document(title: str, blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, [NOTICE, f"# {title}", *blocks])) + "\n"


def prose(text: str | None) -> str:
    """On one line. Backticks make code, and all else is shown as it is."""
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", " ".join((text or "").split()))


def code(text: object) -> str:
    line = " ".join(str(text).split())
    return f"`` {line} ``" if "`" in line else f"`{line}`"


def link(text: str, heading: str, page: str = "") -> str:
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[{text}]({page}#{anchor})"


def bounds(least: float | None, most: float | None, unit: str = "") -> str:
    if least is None and most is None:
        return ""
    words = f"at most {most}" if least is None else f"at least {least}" if most is None else f"{least} to {most}"
    return f"{words} {unit}{'s' * ((most or least) != 1)}" if unit else words


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Without the columns that are empty."""
    columns = [column for column in zip(header, *rows, strict=True) if any(column[1:])]
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in zip(*columns, strict=True)]
    return "\n".join([lines[0], "|" + "---|" * len(columns), *lines[1:]]) if lines else ""
