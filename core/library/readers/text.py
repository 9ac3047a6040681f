"""Reads plain text. Blank lines part paragraphs; an underlined or upper-case line is a heading."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from core.library.layout.paragraphs import ITEM
from core.library.readers.common import elements
from core.library.readers.common.decoding import decode
from core.library.reading import Block, Heading, Paragraph, Reading, ReadingOptions

RULE = re.compile(r"([=\-~*^#])\1{2,}")
MARKED = re.compile(r"(#{1,6}) +(\S.*)")
LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*\)")
ALIGNED = re.compile(r"\S(?:\t| {3}| \| )\s*\S")
LONGEST_HEADING = 80
WRAPPED = range(40, 121)
"""The widths at which people and programs wrap text."""
USUAL_MARGIN = 65


def read_text(path: Path, options: ReadingOptions) -> Reading:
    return elements.flowing(text_blocks(decode(path.read_bytes(), options)))


def text_blocks(text: str) -> list[Block]:
    """Splits plain text into headings and paragraphs."""
    lines = "\n".join(line.rstrip() for line in text.splitlines())
    parts = [part.split("\n") for part in re.split(r"\n{2,}", lines.strip("\n")) if part]
    return [block for part in parts for block in _blocks(part)]


def _blocks(lines: list[str]) -> Iterator[Block]:
    if len(lines) > 2 and RULE.fullmatch(lines[0]) and lines[2] == lines[0]:
        lines = lines[1:]
    first = lines[0].strip()
    if len(first) <= LONGEST_HEADING and re.search(r"[^\W\d]", first) and not ALIGNED.search(first):
        underline = RULE.fullmatch(lines[1].strip()) if len(lines) > 1 else None
        marked = MARKED.fullmatch(first) if len(lines) == 1 else None
        if underline:
            yield Heading(first, {"=": 1, "-": 2}.get(underline[1], 3))
            lines = lines[2:]
        elif marked:
            yield Heading(LINK.sub(r"\1", marked[2]), len(marked[1]))
            return
        elif len(lines) == 1 and first.isupper() and re.search(r"[^\W\d]{4}[^.,;=]*$", first):
            yield Heading(first, elements.BOLD)
            return
    if lines:
        yield Paragraph(unwrapped(lines))


def unwrapped(lines: list[str]) -> str:
    """Joins the lines that only the margin broke, so that a sentence can be quoted whole."""
    width = max(map(len, lines))
    prose = not lines[0].lstrip()[:1].islower()
    # Before a name or a German noun, only the full stop that ends the paragraph shows a break.
    ends_later = width >= USUAL_MARGIN and lines[-1].endswith(".")
    broken = any(
        above[-1:] not in ".:;" and (ends_later or below.lstrip()[:1].islower())
        for above, below in pairwise(lines)
    )
    if width not in WRAPPED or not (prose and broken):
        return "\n".join(lines)
    parts = lines[:1]
    for above, below in pairwise(lines):
        words = below.lstrip()
        full = len(above) + len(words.partition(" ")[0]) >= 0.8 * width
        wraps = full and not (ITEM.match(words) or ALIGNED.search(above) or ALIGNED.search(words))
        parts.append(f" {words}" if wraps else f"\n{below}")
    return "".join(parts)
