"""Builds lines glyph by glyph, for pages with turned, vertical or right-to-left text."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pymupdf

from core.library.layout.lines import RIGHT_TO_LEFT, TextLine, mirror, reads_leftwards
from core.library.readers.common.elements import raised

BOLD = re.compile("bold|black|heavy|demi|medi$|bx", re.IGNORECASE)
ALEFS = frozenset("اأإآ")
LAM = "ل"
Glyph = dict[str, Any]


@functools.lru_cache(maxsize=256)
def is_bold(font: str) -> bool:
    """Tells by a font's name whether it is bold."""
    return bool(BOLD.search(font))


def raw_lines(text: pymupdf.TextPage) -> Iterator[tuple[dict[str, Any], list[Glyph]]]:
    """Yields each line as MuPDF describes it, with its glyphs in reading order."""
    for block in text.extractRAWDICT()["blocks"]:
        for line in block.get("lines", ()):
            glyphs = [glyph for span in line["spans"] for glyph in span["chars"]]
            if any(RIGHT_TO_LEFT.match(glyph["c"]) for glyph in glyphs):
                _mend_ligatures(glyphs)
            yield line, glyphs


def oriented_lines(text: pymupdf.TextPage) -> list[list[TextLine]]:
    """Groups lines by direction, and turns each group to run left to right and down the page."""
    groups: dict[tuple[int, int], list[TextLine]] = defaultdict(list)
    for order, (line, glyphs) in enumerate(raw_lines(text)):
        if not any(glyph["c"].strip() for glyph in glyphs):
            continue
        cos, sin = round(line["dir"][0]), round(line["dir"][1])
        box = pymupdf.Rect(line["bbox"]) * pymupdf.Matrix(cos, -sin, sin, cos, 0, 0)
        span = max(line["spans"], key=lambda span: len(span["chars"]))
        bold = bool(span["flags"] & pymupdf.TEXT_FONT_BOLD) or is_bold(span["font"])
        words = "".join(_shown(part, span) for part in line["spans"])
        size = round(span["size"], 1)
        lines = groups[cos, sin]
        # Vertical text may come a glyph at a time.
        if lines and abs(box.x0 - lines[-1].right) + abs(box.y0 - lines[-1].top) < 0.1 * size:
            lines[-1].text, lines[-1].right = lines[-1].text + words, box.x1
        else:
            lines.append(TextLine(box.x0, box.y0, box.x1, box.y1, words, size, bold, order))
    for lines in groups.values():
        if reads_leftwards("".join(line.text for line in lines)):
            mirror(lines)
    return sorted(groups.values(), key=lambda lines: -sum(len(line.text) for line in lines))


def _shown(span: dict[str, Any], main: dict[str, Any]) -> str:
    """Returns a span's text, with raised digits as superscripts.

    A footnote mark must not become the last digit of a figure.
    """
    text, size = "".join(glyph["c"] for glyph in span["chars"]), main["size"]
    is_raised = span["size"] < 0.9 * size and main["origin"][1] - span["origin"][1] > 0.15 * size
    return raised(text) if is_raised and text.strip().isdigit() else text


def _mend_ligatures(glyphs: list[Glyph]) -> None:
    """Puts the letters of Arabic ligatures back in order.

    MuPDF reverses the letters of lam-alef. The alef that it splits off has no width.
    """
    for at in range(len(glyphs) - 1):
        alef, lam = glyphs[at : at + 2]
        if alef["c"] in ALEFS and lam["c"] == LAM and alef["bbox"][2] - alef["bbox"][0] < 0.01:
            alef["c"], lam["c"] = lam["c"], alef["c"]
