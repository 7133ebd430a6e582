# SPDX-License-Identifier: GPL-2.0-only
"""Checks the references to the manual in the files that are given.

In a Markdown file, each relative link must lead to a file, and its anchor to a heading. In every
file, each path of a Markdown page under docs/ must exist. Run it from the top of the tree.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote

# An inline link or picture, the definition of a reference link, or an HTML attribute.
LINK = re.compile(r'\]\(([^)\s]+)|^\[[^\]]+\]:\s+(\S+)|\b(?:src|href)="([^"]+)"')
# A path that follows a slash belongs to a URL or to another project's tree.
PAGE_PATH = re.compile(r"(?<![\w/-])docs/[\w/-]+\.md(?:#[\w-]+)?")


def _prose(page: Path) -> Iterator[tuple[int, str]]:
    """Yields the numbered lines of a page that are outside fenced code blocks."""
    fenced = False
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if line.lstrip().startswith("```"):
            fenced = not fenced
        elif not fenced:
            yield number, line


@cache
def _anchors(page: Path) -> set[str]:
    """Derives the anchors from the headings as GitHub does, which numbers repeated ones."""
    anchors: set[str] = set()
    repeats: Counter[str] = Counter()
    for _, line in _prose(page):
        if heading := re.match(r"#+ +(.*)", line):
            text = re.sub(r"\]\([^)]*\)", "", heading[1]).strip().lower()
            anchor = re.sub(r"[^\w -]", "", text).replace(" ", "-")
            anchors.add(f"{anchor}-{repeats[anchor]}" if repeats[anchor] else anchor)
            repeats[anchor] += 1
    return anchors


def _problem(target: Path, anchor: str) -> str | None:
    if not target.exists():
        return "there is no such file"
    if anchor and target.suffix == ".md" and anchor not in _anchors(target):
        return "the page has no such heading"
    return None


def _references(file: Path) -> Iterator[tuple[int, str, Path]]:
    """Yields the line, the text and the base folder of each reference."""
    if file.suffix == ".md":
        for number, line in _prose(file):
            for groups in LINK.findall(re.sub(r"`[^`]*`", "", line)):
                link = "".join(groups)
                if not re.match(r"[a-z]+:", link):
                    yield number, link, file.parent
    for number, line in enumerate(file.read_text("utf-8", errors="replace").splitlines(), 1):
        for path in PAGE_PATH.findall(line):
            yield number, path, Path()


def problems(file: Path) -> Iterator[str]:
    for number, reference, folder in dict.fromkeys(_references(file)):
        name, _, anchor = unquote(reference).partition("#")
        if text := _problem(folder / name if name else file, anchor):
            yield f"{file}:{number}: {reference}: {text}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    found = [problem for file in parser.parse_args().files for problem in problems(file)]
    for problem in found:
        print(problem)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
