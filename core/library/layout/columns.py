"""Splits a page into regions that each read from top to bottom."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from operator import attrgetter
from statistics import median

from core.library.layout.lines import TextLine

PROSE = 16
"""Characters in the shortest line that can be running text."""
SLACK = 4
"""Points by which the lines of one column may start apart."""


def regions(lines: list[TextLine]) -> list[list[TextLine]]:
    """Splits a page's lines into its columns and what lies between them, in reading order."""
    for gutter in _gutters(lines):
        found: list[list[TextLine]] = [[]]
        for band in _bands(lines, gutter):
            left = [line for line in band if line.left < gutter]
            right = [line for line in band if line.left >= gutter]
            if _are_columns(left, right):
                found += [left, right, []]
            else:
                found[-1] += band
        if len(found) > 1:
            return [region for part in found if part for region in regions(part)]
    return [lines]


def _gutters(lines: list[TextLine]) -> list[float]:
    """Places well inside the page where several long lines start."""
    margin = min([line.left for line in lines]) + 70
    starts = Counter(
        [line.left // SLACK for line in lines if line.left > margin and len(line.text) >= PROSE]
    )
    return [(at - 1) * SLACK for at in sorted(starts) if starts[at] + starts[at + 1] >= 3]


def _bands(lines: list[TextLine], gutter: float) -> Iterator[list[TextLine]]:
    """The page cut across, wherever text starts or stops crossing the gutter."""
    downwards = sorted(lines, key=attrgetter("top"))
    for _, band in groupby(downwards, key=lambda line: line.left < gutter < line.right - SLACK):
        yield list(band)


def _are_columns(left: list[TextLine], right: list[TextLine]) -> bool:
    """Tells columns from a table, by the look of their text and the order it was drawn in."""
    if len(left) < 3 or len(right) < 3:
        return False
    if min(left[-1].bottom, right[-1].bottom) <= max(left[0].top, right[0].top):
        return False
    drawn = sorted([(line.order, 0) for line in left] + [(line.order, 1) for line in right])
    switches = sum(a[1] != b[1] for a, b in pairwise(drawn))
    fewer, more = sorted((left, right), key=len)
    if _is_prose(left) and _is_prose(right):
        # A table of wrapped cells is drawn a cell at a time, and columns whole or line by line.
        return switches <= 4 or switches >= 1.5 * len(fewer) or switches < len(fewer) / 8
    levels = {round(line.bottom / 2) for line in more}
    level = sum(round(line.bottom / 2) in levels for line in fewer) >= 0.7 * len(fewer)
    if drawn[-1][0] == 0:
        return False
    wordy = len(fewer) >= 8 and not any(map(str.isdigit, "".join(line.text for line in right)))
    verses = wordy and all(median(len(line.text) for line in side) >= 12 for side in (left, right))
    return switches <= 2 and (not level or verses or _is_prose(left) or _is_prose(right))


def _is_prose(lines: list[TextLine]) -> bool:
    """Most lines fill the column, and a good many start in the middle of a sentence."""
    widths = sorted(line.right - line.left for line in lines)
    wide = 0.7 * widths[len(widths) * 4 // 5]
    full = [line for line in lines if line.right - line.left >= wide and len(line.text) >= PROSE]
    wrapped = sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines)
    return len(full) >= max(2, len(lines) / 2) and wrapped >= len(lines) / 4
