"""Sets the cells of a table into columns and rows, so that an empty cell stays empty."""

from bisect import bisect, bisect_left
from collections.abc import Sequence
from functools import reduce
from itertools import groupby, pairwise

from msgspec.structs import replace

from core.library.layout.lines import FIGURE, TextLine, TextRow
from core.library.layout.paragraphs import join
from core.library.layout.regions import Region


def column_borders(header: TextRow, body: list[TextRow], seen: Sequence[float] = ()) -> list[float]:
    """Returns borders that part every two cells of a row, and that cross as few cells as can be.

    `seen` are the borders that are drawn, or that the layout model found.
    """
    rows = [row for row in (header, *body) if len(row) > 1]
    lefts = sorted([cell.left for row in rows for cell in row])
    rights = sorted([cell.right for row in rows for cell in row])

    def crossed(x: float) -> int:
        return bisect_left(lefts, x) - bisect_left(rights, x)

    borders = sorted(x for x in seen if 4 * crossed(x) <= len(rows))
    gaps = {(a.right, b.left) for row in rows for a, b in pairwise(row) if a.right < b.left}
    if header and len(header) < max(map(len, rows)):
        # The first column has no name, so a border stands before the first name.
        labels = [row[0].right for row in rows if row[0].right < header[0].left]
        if labels and 2 * len(labels) >= len(rows) - 1:
            gaps.add((max(labels), header[0].left))
    starts, ends = sorted([start for start, _ in gaps]), sorted([end for _, end in gaps])

    def cost(x: float) -> tuple[int, int]:
        # The border that parts the most cells does not run between a name and its own figures.
        return crossed(x), bisect_left(ends, x) - bisect_left(starts, x)

    for start, end in sorted(gaps, key=lambda gap: gap[1] - gap[0]):
        at = bisect_left(borders, start)
        if at == len(borders) or borders[at] > end:
            places = dict.fromkeys(lefts[bisect(lefts, start) : bisect(lefts, end)])
            left = min(reversed(places), key=cost)
            borders.insert(at, (rights[bisect_left(rights, left) - 1] + left) / 2)
    body = [row for row in body if len(row) > 1]
    borders = _needed(sorted(borders), header, body)
    width = max(map(len, body), default=0)
    if header and 0 < width <= len(borders):
        return _between_full_columns(header, [row for row in body if len(row) == width]) or borders
    return borders


def _between_full_columns(header: TextRow, body: list[TextRow]) -> list[float]:
    """Returns the borders between the cells of rows that have one for each name, or else none.

    A centred name need not overlap the short figures that stand flush right below it.
    """
    is_first_named = header[0].left < max(row[0].right for row in body)
    names = header if is_first_named else [body[0][0], *header]
    if len(names) != len(body[0]):
        return []
    gaps = [
        (max(cell.right for cell in before), min(cell.left for cell in after))
        for before, after in pairwise(zip(names, *body, strict=True))
    ]
    return [(start + end) / 2 for start, end in gaps] if all(a < b for a, b in gaps) else []


def _needed(borders: list[float], header: TextRow, body: list[TextRow]) -> list[float]:
    """Drops the borders of empty columns, and those that part a name from its own figures."""
    if any(len(row) > len(borders) for row in body):
        return borders  # One row fills every column.
    named = {_column(cell, borders) for cell in header}
    filled = {_column(cell, borders) for row in body for cell in row}
    columns = sorted(named | filled)
    kept = []
    for a, b in pairwise(columns):
        name_first = a not in filled and b not in named
        name_last = a not in named and b not in filled and a != columns[0]
        if not ((name_first or name_last) and b - a == 1):
            kept.append(borders[b - 1])
        elif name_first:
            named.add(b)
        else:
            filled.add(b)
    return kept


def _column(cell: TextLine, borders: list[float]) -> int:
    # A long label may run on into the empty cells beside it.
    if (
        borders
        and cell.left < borders[0] - 4 * cell.size
        and cell.right - cell.left > 8 * cell.size
    ):
        return 0
    return bisect(borders, (cell.left + cell.right) / 2)


def place(row: TextRow, borders: list[float]) -> list[str]:
    """Returns one text for each column."""
    if len(row) == len(borders) + 1:
        return [cell.text for cell in row]
    texts = [""] * (len(borders) + 1)
    for cell in row:
        at = _column(cell, borders)
        texts[at] = f"{texts[at]} {cell.text}" if texts[at] else cell.text
    return texts


def column_extents(rows: list[TextRow], borders: list[float]) -> list[tuple[float, float]]:
    """Returns where the text of each column starts and ends."""
    columns: list[list[TextLine]] = [[] for _ in range(len(borders) + 1)]
    for row in rows:
        for cell in row if len(row) > 1 else ():
            columns[_column(cell, borders)].append(cell)
    return [
        (min((c.left for c in cells), default=x), max((c.right for c in cells), default=x))
        for cells, x in zip(columns, [borders[0], *borders], strict=True)
    ]


def with_merged_cells_repeated(lines: list[TextLine], grid: Region) -> list[TextLine]:
    """Repeats the label of a cell that spans several rows in each of them."""
    for cell in grid.merged:
        label = sorted((line for line in lines if cell.holds(line, 0)), key=lambda line: line.top)
        edges = [y for y in grid.row_borders if cell.top + 1 < y < cell.bottom - 1]
        is_one_text = all(b.top - a.bottom < 0.3 * a.size for a, b in pairwise(label))
        # A header names its column once, and an amount that is repeated would be counted twice.
        is_header = cell.top < grid.top + 1
        # With a line for each row, they may be cells of their own that no line parts.
        is_first = cell.left < grid.left + 1
        is_label = 0 < len(label) <= len(edges) or (is_first and _is_wrapped(label))
        if is_header or not (is_label and is_one_text):
            continue
        text, first = reduce(join, [line.text for line in label]), label[0]
        if FIGURE.match(text):
            continue
        lines = [line for line in lines if line not in label]
        for top, bottom in pairwise([cell.top, *edges, cell.bottom]):
            beside = [line for line in lines if top < (line.top + line.bottom) / 2 < bottom]
            if beside:
                level = min(beside, key=lambda line: line.top)
                lines.append(replace(first, text=text, top=level.top, bottom=level.bottom))
    return lines


def _is_wrapped(lines: list[TextLine]) -> bool:
    """Tells whether lines are one phrase, by most of them going on in lower case."""
    going_on = sum(line.text[0].islower() for line in lines[1:])
    return 2 * going_on >= len(lines) > 1 and not lines[0].text[0].islower()


def band_of(row: TextRow, region: Region) -> int:
    """Returns the number of the grid's row in which a row of text stands."""
    return bisect(region.row_borders, (row[0].top + row[0].bottom) / 2)


def body_cells(rows: list[TextRow], borders: list[float], grid: Region | None) -> list[list[str]]:
    """Joins the lines of wrapped cells, so that a row of the table is one row here."""
    if not (grid and grid.row_borders):
        return _by_their_text(rows, borders)
    body: list[list[str]] = []
    for band in _bands(rows, grid):
        lines = [place(row, borders) for row in band]
        if _are_several_rows(lines, grid.is_ruled):
            body += _by_their_text(band, borders)
            continue
        texts = lines[0]
        for below in lines[1:]:
            texts = _joined(texts, below)
        if body and not grid.is_ruled and _label_runs_on(body[-1], texts):
            texts = _joined(body.pop(), texts)
        body.append(texts)
    return body


def _bands(rows: list[TextRow], grid: Region) -> list[list[TextRow]]:
    """Groups lines by the grid's rows. The model may give a label's first line to the row above."""
    bands = [list(run) for _, run in groupby(rows, lambda row: band_of(row, grid))]
    for above, below in pairwise([] if grid.is_ruled else bands):
        label, rest = above[-1][0], below[0][0]
        is_left_over = len(above) > 1 and len(above[-1]) == 1 and label.text[0].isupper()
        if is_left_over and rest.text[0].islower() and abs(rest.left - label.left) < 3 * rest.size:
            below.insert(0, above.pop())
    return bands


def _are_several_rows(lines: list[list[str]], is_ruled: bool) -> bool:
    """Tells whether a grid has missed a border: no cell holds two figures, or two labels."""
    for column in zip(*lines, strict=True):
        count = sum(bool(FIGURE.match(text)) or text.endswith(":") for text in column)
        # Between drawn lines, a few figures among many lines of words are part of one text.
        if count > 1 and not (is_ruled and 3 * count < sum(map(bool, column))):
            return True
    are_whole = all(t[0][:1].isupper() and any(t[1:]) and (is_ruled or all(t)) for t in lines)
    # Where only the header is ruled off, all other rows stand between two lines.
    if is_ruled:
        return are_whole and len(lines) > 2
    return are_whole or lines[0][0].endswith(":")


def _by_their_text(rows: list[TextRow], borders: list[float]) -> list[list[str]]:
    body: list[list[str]] = []
    for index, row in enumerate(rows):
        texts = place(row, borders)
        is_close = index and row[0].top - rows[index - 1][0].bottom <= 0.5 * row[0].size
        if is_close and (_label_runs_on(body[-1], texts) or _cells_run_on(body[-1], texts)):
            texts = _joined(body.pop(), texts)
        body.append(texts)
    return body


def _label_runs_on(above: list[str], below: list[str]) -> bool:
    is_open = not any(above[1:]) and not above[0].endswith(":")
    return is_open and (not below[0] or below[0][0].islower())


def _cells_run_on(above: list[str], below: list[str]) -> bool:
    if not any(above[1:]) or (below[0] and (not below[0][0].islower() or all(below))):
        return False
    return not any(FIGURE.match(text) for text in below)


def _joined(above: list[str], below: list[str]) -> list[str]:
    return [join(a, b) if a and b else a or b for a, b in zip(above, below, strict=True)]
