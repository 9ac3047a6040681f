"""Builds lines glyph by glyph, for pages with turned, vertical or right-to-left text."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pymupdf

from core.library.layout.lines import RIGHT_TO_LEFT, Line, mirror, reads_leftwards

BOLD = re.compile("bold|black|heavy|demi|medi$|bx", re.IGNORECASE)
ALEFS = frozenset("اأإآ")
LAM = "ل"
Glyph = dict[str, Any]


@functools.lru_cache(maxsize=256)
def is_bold(font: str) -> bool:
    return bool(BOLD.search(font))


def raw_lines(text: pymupdf.TextPage) -> Iterator[tuple[dict[str, Any], list[Glyph]]]:
    """Each line as MuPDF describes it, with its glyphs in the order that they are read."""
    for block in text.extractRAWDICT()["blocks"]:
        for line in block.get("lines", ()):
            glyphs = [glyph for span in line["spans"] for glyph in span["chars"]]
            if any(RIGHT_TO_LEFT.match(glyph["c"]) for glyph in glyphs):
                _mend_ligatures(glyphs)
            yield line, glyphs


def oriented_lines(text: pymupdf.TextPage) -> list[list[Line]]:
    """Lines by direction, each group turned so that it runs left to right and down the page."""
    groups: dict[tuple[int, int], list[Line]] = defaultdict(list)
    for order, (line, glyphs) in enumerate(raw_lines(text)):
        if not (words := "".join(glyph["c"] for glyph in glyphs)).strip():
            continue
        cos, sin = round(line["dir"][0]), round(line["dir"][1])
        box = pymupdf.Rect(line["bbox"]) * pymupdf.Matrix(cos, -sin, sin, cos, 0, 0)
        span = max(line["spans"], key=lambda span: len(span["chars"]))
        bold = bool(span["flags"] & pymupdf.TEXT_FONT_BOLD) or is_bold(span["font"])
        size = round(span["size"], 1)
        groups[cos, sin].append(Line(box.x0, box.y0, box.x1, box.y1, words, size, bold, order))
    for lines in groups.values():
        if reads_leftwards("".join(line.text for line in lines)):
            mirror(lines)
    return sorted(groups.values(), key=lambda lines: -sum(len(line.text) for line in lines))


def _mend_ligatures(glyphs: list[Glyph]) -> None:
    """MuPDF reverses the letters of lam-alef. The alef that it splits off has no width."""
    for at in range(len(glyphs) - 1):
        alef, lam = glyphs[at : at + 2]
        if alef["c"] in ALEFS and lam["c"] == LAM and alef["bbox"][2] - alef["bbox"][0] < 0.01:
            alef["c"], lam["c"] = lam["c"], alef["c"]
