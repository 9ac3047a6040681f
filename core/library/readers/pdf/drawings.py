"""Finds the charts and diagrams that a page draws with lines, which the layout model overlooks."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

import pymupdf

Drawn = dict[str, Any]
"""A path, as `get_cdrawings` describes it."""
Square = tuple[int, int]

SQUARE = 20
"""The side, in points, of the squares into which a page is divided."""
LEAST_BARS = 3
LEAST_THICKNESS = 4


def find_drawings(page: pymupdf.Page) -> list[pymupdf.Rect]:
    """Returns a box around each group of curves, slanted lines or bars.

    Tables and frames have only level and upright lines, apart from their small round corners.
    """
    paths = page.get_cdrawings()
    sheet = page.rect * page.derotation_matrix
    side = max(SQUARE, sheet.width / 50, sheet.height / 50)
    squares: set[Square] = set()
    for left, top, right, bottom in (*_bent_strokes(paths), *_bar_charts(paths)):
        across = range(int(max(left, 0) / side), int(min(right, sheet.width) / side) + 1)
        down = range(int(max(top, 0) / side), int(min(bottom, sheet.height) / side) + 1)
        squares.update(product(across, down))
    boxes = []
    while squares:
        xs, ys = zip(*_take_group(squares), strict=True)
        # A stroke fills half of the outermost squares, on average.
        boxes.append(
            pymupdf.Rect(min(xs) + 0.5, min(ys) + 0.5, max(xs) + 0.5, max(ys) + 0.5) * side
        )
    return boxes


def _bent_strokes(paths: list[Drawn]) -> Iterator[tuple[float, ...]]:
    for path in paths:
        for kind, *points in path["items"]:
            if kind in ("l", "c"):
                (x0, y0), (x1, y1) = points[0], points[-1]
                if abs(x1 - x0) > 1 and abs(y1 - y0) > 1:
                    yield min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _bar_charts(paths: list[Drawn]) -> Iterator[tuple[float, ...]]:
    """Yields a box around each set of bars: of one thickness, from one axis, in several lengths."""
    sets: dict[tuple[bool, int, int], list[pymupdf.Rect]] = defaultdict(list)
    for path in paths:
        if min(path.get("fill") or (1,)) > 0.95:
            continue
        boxes = [item[1] for item in path["items"] if item[0] == "re"] or [path["rect"]]
        for left, top, right, bottom in boxes:
            if min(right - left, bottom - top) >= LEAST_THICKNESS:
                bar = pymupdf.Rect(left, top, right, bottom)
                sets[True, round(bottom), round(right - left)].append(bar)
                sets[False, round(left), round(bottom - top)].append(bar)
    for (is_upright, _, _), bars in sets.items():
        lengths = {round(bar.height if is_upright else bar.width) for bar in bars}
        if len(lengths) < max(LEAST_BARS, 0.6 * len(bars)):
            continue
        # The shading behind the lines of a paragraph leaves no gaps.
        bars.sort(key=lambda bar: bar.y0)
        if is_upright or all(1 < b.y0 - a.y1 < 4 * a.height for a, b in pairwise(bars)):
            lefts, tops, rights, bottoms = zip(*bars, strict=True)
            yield min(lefts), min(tops), max(rights), max(bottoms)


def _take_group(squares: set[Square]) -> list[Square]:
    """Removes and returns some square, with all that touch it or one another."""
    group = [squares.pop()]
    for x, y in group:
        touching = squares.intersection(product((x - 1, x, x + 1), (y - 1, y, y + 1)))
        squares -= touching
        group += touching
    return group
