"""The regions that the second pass sees on a page, and the lines that belong to each."""

from bisect import bisect
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile, zip_longest
from typing import Literal

import msgspec

from core.library.layout.lines import FIGURE, TextLine, into_rows

Kind = Literal["text", "table", "picture", "margin", "scan"]
"""A `scan` is a picture that may hold text, and is left for OCR."""
GUTTER = 5
"""Points by which the edges of regions may differ and still be in line."""


@dataclass(frozen=True, slots=True)
class Region:
    """A box on the page, in the coordinates of its lines. That of a table has a grid."""

    kind: Kind
    left: float
    top: float
    right: float
    bottom: float
    row_borders: tuple[float, ...] = ()
    column_borders: tuple[float, ...] = ()
    is_ruled: bool = False
    """Whether lines are drawn between its rows."""
    merged: tuple["Region", ...] = ()
    """The cells of a ruled table that span several rows."""

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def holds(self, box: "TextLine | Region", slack: float = 2) -> bool:
        """Tells whether the middle of a box lies inside."""
        x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        is_across = self.left - slack <= x <= self.right + slack
        return is_across and self.top - slack <= y <= self.bottom + slack

    def overlaps(self, other: "Region") -> bool:
        return self.is_in_line_with(other) and self.top < other.bottom and other.top < self.bottom

    def is_in_line_with(self, box: "TextLine | Region") -> bool:
        """Tells whether one stands above the other."""
        return self.left < box.right and box.left < self.right

    def mirrored(self) -> "Region":
        """Flips it as `mirror` does the lines of a right-to-left page."""
        borders = tuple(-border for border in reversed(self.column_borders))
        merged = tuple(cell.mirrored() for cell in self.merged)
        return replace(
            self, left=-self.right, right=-self.left, column_borders=borders, merged=merged
        )


Part = tuple[Region, list[TextLine]]


def dump_regions(regions: list[Region] | None) -> str:
    """Writes a page's regions as the JSON that is stored. None stands for a page that failed."""
    return msgspec.json.encode(regions).decode()


def load_regions(stored: str) -> list[Region] | None:
    """Reads the JSON that `dump_regions` wrote."""
    regions: list[Region] | None = msgspec.json.decode(stored, type=list[Region] | None)
    return regions


def share_out(lines: list[TextLine], regions: list[Region]) -> list[Part]:
    """Gives each line to one region, in reading order. No line is left out."""
    parts: list[Part] = [(region, []) for region in regions if region.kind != "scan"]
    tables_first = sorted(parts, key=lambda part: (part[0].kind != "table", part[0].area))
    missed: list[TextLine] = []
    for line in lines:
        holders = [part for part in tables_first if part[0].holds(line)]
        (_holder(line, holders) if holders else missed).append(line)
    parts = _with_missed(parts, missed)
    parts = _with_named_columns(parts)
    _keep_values_with_labels(parts)
    _keep_headers_with_tables(parts)
    parts = [part for part in parts if part[1] or part[0].kind != "text"]
    return _column_by_column(_side_labels_first(_without_stragglers(parts)))


def _holder(line: TextLine, holders: list[Part]) -> list[TextLine]:
    """Chooses the first of the regions that hold a line, unless that is text around a picture.

    The box of a paragraph that flows around a chart covers a part of the chart.
    """
    first, held = holders[0]
    if first.kind == "text":
        for region, labels in holders:
            is_inside = region.left - GUTTER < line.left and line.right < region.right + GUTTER
            if region.kind == "picture" and is_inside and not region.holds(first):
                return labels
    return held


def _without_stragglers(parts: list[Part]) -> list[Part]:
    """Moves a short text, such as a photograph's caption, before the text that stands below it."""
    ordered: list[Part] = []
    for part in parts:
        region, lines = part
        at = len(ordered)
        if region.kind == "text" and len(lines) <= 2:
            below = (
                index
                for index, (other, held) in enumerate(ordered)
                if other.kind == "text"
                and other.top > region.bottom
                and other.is_in_line_with(region)
                and not held[0].text[0].islower()
            )
            at = next(below, at)
            # A heading stays with its text, even if it is too short to reach below the caption.
            while 0 < at < len(ordered) and _heads(ordered[at - 1], region):
                at -= 1
        ordered.insert(at, part)
    return ordered


def _heads(part: Part, above: Region) -> bool:
    region, lines = part
    return region.kind == "text" and region.top > above.bottom and lines[0].bold


def _side_labels_first(parts: list[Part]) -> list[Part]:
    """Moves a label such as `WARNING` before the paragraph that it stands beside.

    Below its icon, it stands lower than the paragraph's top, and would head the next one.
    """
    ordered: list[Part] = []
    for part, following in zip_longest(parts, parts[1:]):
        at = len(ordered)
        below = following[0].top - part[0].bottom if following else 0
        if ordered and below >= 0 and _is_side_label(part, ordered[-1][0], below):
            at -= 1
            if at and _leads_in(ordered[at - 1], ordered[at][0]):
                at -= 1
        ordered.insert(at, part)
    return ordered


def _is_side_label(part: Part, text: Region, below: float) -> bool:
    """Tells whether a part labels a text. `below` is the gap between it and what follows."""
    region, lines = part
    if region.kind != "text" or text.kind != "text" or len(lines) != 1:
        return False
    is_narrow = 3 * (region.right - region.left) < text.right - text.left
    # An icon may be taller than its text. A heading stands nearer to what follows it.
    size = lines[0].size
    reach = max(size, min(below, 3 * size)) if lines[0].text.isupper() else size
    is_beside = region.right < text.left and text.top < region.top < text.bottom + reach
    return is_narrow and is_beside and not FIGURE.match(lines[0].text)


def _leads_in(part: Part, text: Region) -> bool:
    region, lines = part
    return len(lines) == 1 and lines[0].text.endswith(":") and region.is_in_line_with(text)


def _column_by_column(parts: list[Part]) -> list[Part]:
    """Reads one column of text before the next, where the model goes to and fro between them."""
    ordered: list[Part] = []
    while len(ordered) < len(parts):
        ordered += _columns(parts[len(ordered) :]) or [parts[len(ordered)]]
    return ordered


def _columns(parts: list[Part]) -> list[Part]:
    """Returns the parts of two columns, the left one's first, if `parts` begin with their tops."""
    texts = list(takewhile(lambda part: part[0].kind == "text", parts))
    if len(texts) < 3 or texts[1][0].left < texts[0][0].right:
        return []
    gutter = texts[1][0].left - GUTTER
    texts = list(takewhile(lambda part: not part[0].left < gutter < part[0].right, texts))
    left = [part for part in texts if part[0].left < gutter]
    right = [part for part in texts if part[0].left >= gutter]
    if not (left and right):
        return []
    narrow, wide = sorted(max(r.right - r.left for r, _ in side) for side in (left, right))
    level = sum(any(abs(a.top - b.top) < GUTTER for a, _ in left) for b, _ in right)
    # Side headings are narrow, and the rows of a table without lines begin level.
    if narrow < 0.6 * wide or level > 2 or level == len(right):
        return []
    bottom = max(region.bottom for region, _ in right)
    below = [part for part in left if part[0].top >= bottom]
    return [*(part for part in left if part[0].top < bottom), *right, *below]


def _with_missed(parts: list[Part], missed: list[TextLine]) -> list[Part]:
    """Puts the lines that the model overlooked after the region that stands above them."""
    after: dict[int, list[TextLine]] = {}
    for line in missed:
        above = [
            (region.is_in_line_with(line), region.top, at)
            for at, (region, _) in enumerate(parts)
            if region.top <= line.top
        ]
        after.setdefault(max(above)[2] if above else -1, []).append(line)
    for at in sorted(after, reverse=True):
        parts.insert(at + 1, (_around(after[at]), after[at]))
    return parts


def _around(lines: list[TextLine]) -> Region:
    left, top = min(line.left for line in lines), min(line.top for line in lines)
    right, bottom = max(line.right for line in lines), max(line.bottom for line in lines)
    return Region("text", left, top, right, bottom)


def _with_named_columns(parts: list[Part]) -> list[Part]:
    """Makes a table of titles that stand abreast, and of the one text that has cells below them."""
    joined: list[Part] = []
    for region, lines in parts:
        names = list(takewhile(partial(_names_a_column, region), reversed(joined)))
        tops = [name.top for name, _ in names]
        if region.kind == "text" and len(names) > 1 and max(tops) - min(tops) < GUTTER:
            titles = sorted((held[0] for _, held in names), key=lambda line: line.left)
            borders = tuple(title.left - title.size for title in titles[1:])
            columns = {bisect(borders, line.left) for line in lines}
            is_crossed = any(line.left < x < line.right for line in lines for x in borders)
            stand_out = all(t.bold or t.size > 1.15 * lines[0].size for t in titles if lines)
            if len(columns) == len(titles) and stand_out and not is_crossed:
                del joined[-len(names) :]
                box = _around([*titles, *lines])
                grid = (region.top - 1,), borders
                region = Region("table", box.left, box.top, box.right, box.bottom, *grid, True)
                lines = [*titles, *lines]
        joined.append((region, lines))
    return joined


def _names_a_column(cells: Region, part: Part) -> bool:
    region, lines = part
    is_line = region.kind == "text" and len(lines) == 1 and region.is_in_line_with(cells)
    return is_line and 0 < cells.top - region.bottom < 2 * lines[0].size


def _keep_values_with_labels(parts: list[Part]) -> None:
    """Joins the parts of a form or a list of figures that the model took for texts side by side."""
    texts = [lines for region, lines in parts if region.kind == "text"]
    for values in texts:
        if not values:
            continue
        for labels in texts:
            if labels and labels is not values and _stand_beside(labels, values):
                labels += values
                values.clear()
                break


def _stand_beside(labels: list[TextLine], values: list[TextLine]) -> bool:
    pairs = sum(
        any(
            abs(label.bottom - value.bottom) < 0.3 * label.size
            and label.right < value.left
            and (label.text[-1] == ":" or bool(FIGURE.match(value.text)))
            for label in labels
        )
        for value in values
    )
    return pairs >= 0.6 * len(values)


def _keep_headers_with_tables(parts: list[Part]) -> None:
    """Gives a table the names of its columns, where the model took them for text above it."""
    for table, cells in parts:
        if table.kind != "table" or not cells:
            continue
        second_column = min(table.column_borders, default=table.right)
        for region, lines in sorted(parts, key=lambda part: -part[0].bottom):
            if region.kind not in ("text", "margin") or not lines:
                continue
            gap = min(cell.top for cell in cells) - region.bottom
            is_above = -lines[0].size < gap < 1.5 * lines[0].size
            if not (is_above and table.is_in_line_with(region)):
                continue
            if region.kind == "margin" and region.left < table.left - 2 * GUTTER:
                continue  # A running head.
            is_short = len(lines) <= 3 and all(len(line.text) < 50 for line in lines)
            has_cells = all(len(row) > 1 for row in into_rows(list(map(copy, lines))))
            if has_cells or (is_short and region.left > second_column and not table.is_ruled):
                cells += lines
                lines.clear()
