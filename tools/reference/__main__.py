"""Writes docs/reference, or checks that it is current."""

import argparse
import sys
from pathlib import Path

from tools.reference import pages
from tools.reference.markdown import NOTICE


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m tools.reference", description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a page is out of date")
    parser.add_argument("--dir", type=Path, default=Path(__file__).parents[2] / "docs/reference")
    options = parser.parse_args(words)

    wanted = pages()
    found = {file.name: file.read_text("utf-8") for file in options.dir.glob("*.md")}
    if options.check:
        if stale := sorted(name for name in wanted | found if wanted.get(name) != found.get(name)):
            sys.exit(f"out of date in {options.dir}: {', '.join(stale)}; run `make generate`")
        return
    options.dir.mkdir(parents=True, exist_ok=True)
    for name in found.keys() - wanted.keys():
        if found[name].startswith(NOTICE):
            (options.dir / name).unlink()
    for name, text in wanted.items():
        (options.dir / name).write_text(text, "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
