"""Builds lines glyph by glyph: for the second pass, and for turned or right-to-left text."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median
from typing import Any

import pymupdf

from core.library.layout.lines import RIGHT_TO_LEFT, TextLine, mirror, reads_leftwards, space
from core.library.layout.paragraphs import SOFT_HYPHEN
from core.library.layout.regions import Region
from core.library.readers.common.elements import raised
from core.library.readers.pdf.right_to_left import Glyph, in_reading_order

BOLD = re.compile("bold|black|heavy|demi|medi$|bx", re.IGNORECASE)
SLANT = 0.17
"""The sine of ten degrees. The text layer of a crooked scan slants less."""
Direction = tuple[int, int]


@dataclass
class PageText:
    """What stands on a page, turned so that text runs left to right and down the page."""

    groups: list[list[TextLine]]
    """The lines of each direction in which text runs, the commonest first."""
    slanted: list[str] = field(default_factory=list)
    """Text that runs across the page at an angle, as a watermark does."""
    direction: Direction = (1, 0)
    """That of the first group, before it was turned."""
    is_mirrored: bool = False
    pictures: list[Region] = field(default_factory=list)
    width: float = 0
    height: float = 0


@functools.lru_cache(maxsize=256)
def is_bold(font: str) -> bool:
    """Tells by a font's name whether it is bold."""
    return bool(BOLD.search(font))


def turning(direction: Direction) -> pymupdf.Matrix:
    """Returns the matrix that makes text of this direction run left to right."""
    cos, sin = direction
    return pymupdf.Matrix(cos, -sin, sin, cos, 0, 0)


def raw_lines(text: pymupdf.TextPage) -> Iterator[tuple[dict[str, Any], list[Glyph]]]:
    """Yields each line as MuPDF describes it, with its glyphs in reading order."""
    lines = [line for block in text.extractRAWDICT()["blocks"] for line in block.get("lines", ())]
    glyphs = [_glyphs(line) for line in lines]
    texts = ["".join([glyph["c"] for glyph in line]) for line in glyphs]
    page = "".join(texts)
    leftwards = bool(RIGHT_TO_LEFT.search(page)) and reads_leftwards(page)
    for line, drawn, words in zip(lines, glyphs, texts, strict=True):
        if SOFT_HYPHEN in words:
            _show_hyphens(drawn[: len(words.rstrip()) - 1])
        if RIGHT_TO_LEFT.search(words) and abs(line["dir"][1]) < SLANT:
            yield line, in_reading_order(drawn, leftwards or reads_leftwards(words))
        else:
            yield line, drawn if " " in words else _with_spaces(drawn, _main_span(line)["size"])


def _show_hyphens(glyphs: list[Glyph]) -> None:
    """Makes a hyphen of each soft hyphen that takes up room. Some fonts name their hyphen so."""
    for glyph in glyphs:
        left, top, right, bottom = glyph["bbox"]
        if glyph["c"] == SOFT_HYPHEN and right - left > 0.1 * (bottom - top) > 0:
            glyph["c"] = "-"


def _with_spaces(glyphs: list[Glyph], size: float) -> list[Glyph]:
    """Adds the spaces that MuPDF misses where type is set so tightly that its letters overlap."""
    gaps = [after["bbox"][0] - before["bbox"][2] for before, after in pairwise(glyphs)]
    if not gaps or not -0.1 * size < median(gaps) < -0.01 * size:
        return glyphs
    spaced = glyphs[:1]
    for gap, (before, after) in zip(gaps, pairwise(glyphs), strict=True):
        if gap > 0.1 * size and before["c"].isalpha() and space(before["c"], after["c"]):
            box = before["bbox"][2], after["bbox"][1], after["bbox"][0], after["bbox"][3]
            spaced.append({**after, "c": " ", "bbox": box})
        spaced.append(after)
    return spaced


def _glyphs(line: dict[str, Any]) -> list[Glyph]:
    """Returns a line's glyphs. A raised digit is flagged, since it is no part of a figure."""
    main = _main_span(line)
    size = main["size"]
    for span in line["spans"]:
        is_raised = (
            span["size"] < 0.9 * size and main["origin"][1] - span["origin"][1] > 0.15 * size
        )
        if is_raised and "".join(glyph["c"] for glyph in span["chars"]).strip().isdigit():
            for glyph in span["chars"]:
                glyph["c"] = raised(glyph["c"]) if glyph["c"].isdigit() else glyph["c"]
    return [glyph for span in line["spans"] for glyph in span["chars"]]


def _main_span(line: dict[str, Any]) -> dict[str, Any]:
    spans: list[dict[str, Any]] = line["spans"]
    return max(spans, key=lambda span: len(span["chars"]))


def oriented_lines(text: pymupdf.TextPage) -> list[list[TextLine]]:
    """Groups lines by direction, and turns each group to run left to right and down the page."""
    return oriented_text(text).groups


def oriented_text(text: pymupdf.TextPage, regions: Sequence[Region] = ()) -> PageText:
    """Does what `oriented_lines` does, and parts the lines that run through several cells."""
    groups: dict[Direction, list[TextLine]] = defaultdict(list)
    slanted = []
    for order, (line, glyphs) in enumerate(raw_lines(text)):
        words = "".join([glyph["c"] for glyph in glyphs])
        if not words.strip():
            continue
        if min(map(abs, line["dir"])) > SLANT:
            slanted.append(words)
            continue
        direction = round(line["dir"][0]), round(line["dir"][1])
        span = _main_span(line)
        bold = bool(span["flags"] & pymupdf.TEXT_FONT_BOLD) or is_bold(span["font"])
        size = round(span["size"], 1)
        whole = TextLine(*_turned(line["bbox"], direction), words, size, bold, order)
        lines = groups[direction]
        region = next(
            (r for r in regions if r.kind in ("table", "picture") and r.holds(whole)), None
        )
        if region:
            lines += _parted(whole, glyphs, direction, region)
        elif direction != (1, 0) and lines and _touch(lines[-1], whole):
            lines[-1].extend(whole, "")  # Vertical text may come a glyph at a time.
        else:
            lines.append(whole)
    directions = sorted(groups, key=lambda way: -sum(len(line.text) for line in groups[way]))
    page = PageText([groups[way] for way in directions], slanted, next(iter(directions), (1, 0)))
    for lines in page.groups:
        letters = "".join(line.text for line in lines)
        if RIGHT_TO_LEFT.search(letters) and reads_leftwards(letters):
            mirror(lines)
            page.is_mirrored |= lines is page.groups[0]
    return page


def _turned(box: Sequence[float], direction: Direction) -> tuple[float, float, float, float]:
    if direction != (1, 0):
        box = pymupdf.Rect(box) * turning(direction)
    return box[0], box[1], box[2], box[3]


def _touch(before: TextLine, after: TextLine) -> bool:
    return abs(after.left - before.right) + abs(after.top - before.top) < 0.1 * after.size


def _parted(
    line: TextLine, glyphs: list[Glyph], direction: Direction, region: Region
) -> list[TextLine]:
    """Parts a line of a table or a chart into its cells or labels. No word is split."""
    parts: list[TextLine] = []
    spaces = ""
    for glyph in glyphs:
        if glyph["c"].isspace():
            spaces += " "
            continue
        box = TextLine(
            *_turned(glyph["bbox"], direction), glyph["c"], line.size, line.bold, line.order
        )
        if parts and not _is_apart(parts[-1], box, bool(spaces), region):
            parts[-1].left = min(parts[-1].left, box.left)
            parts[-1].extend(box, spaces[:1])
        else:
            parts.append(box)
        spaces = ""
    return parts


def _is_apart(before: TextLine, glyph: TextLine, is_spaced: bool, region: Region) -> bool:
    start, end = min(before.right, glyph.right), max(before.left, glyph.left)
    gap = (end - start) / glyph.size
    are_digits = before.text[-1].isdecimal() and glyph.text.isdecimal()
    if are_digits and region.kind == "picture":
        is_level = abs(before.bottom - glyph.bottom) < 0.1 * glyph.size
        return not is_level or not -0.2 < gap < (0.4 if is_spaced else 0.12)
    if gap > 0.25 and any(start <= border <= end for border in region.column_borders):
        return gap > 0.5 or are_digits or region.is_ruled
    return gap > 1.2
