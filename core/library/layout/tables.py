"""Finds the rows that form a table, and sets their cells under its header."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from core.library.layout.grid import band_of, body_cells, column_borders, place
from core.library.layout.headers import header_lines
from core.library.layout.lines import FIGURE, TextLine, TextRow
from core.library.layout.regions import Region
from core.library.reading import Table, as_row

YEAR = re.compile(r"\b(19|20)\d\d\b")
UNITS = re.compile(r"(\bin|\(|[$€£]) ?(thousands|millions|billions)\b|\b000s\b", re.IGNORECASE)
LONGEST_PAUSE = 4
"""Rows of one cell, such as `Liabilities`, that may follow each other inside a table."""
TALLEST_HEADER = 8
SHIFT = 40
"""Points by which the border of a column may move from one page to the next."""


def find_tables(rows: list[TextRow]) -> Iterator[tuple[int, int]]:
    """Yields the index of the row at which each table starts, and at which it stops."""
    split = [index for index, row in enumerate(rows) if len(row) > 1]
    runs: list[list[int]] = []
    for index in split:
        if runs and _continues(rows, runs[-1][-1], index):
            runs[-1].append(index)
        else:
            runs.append([index])
    floor = 0
    for run, following in pairwise([*runs, [len(rows)]]):
        start, stop = _start(rows, run[0], floor), run[-1] + 1
        while stop < following[0] and _hangs(rows[stop][0], rows[stop - 1], rows[run[-1]]):
            stop += 1
        yield start, stop
        floor = stop


def _continues(rows: list[TextRow], last: int, index: int) -> bool:
    size = rows[index][0].size
    if any(b[0].top - a[0].bottom > 3 * size for a, b in pairwise(rows[last : index + 1])):
        return False
    second = min(rows[last][1].left, rows[index][1].left)
    end = max(rows[last][-1].left, rows[index][-1].left)
    labels = [row[0] for row in rows[last + 1 : index] if row[0].left < second - size]
    return len(labels) <= LONGEST_PAUSE and not any(
        label.right > end or (label.text[-1] in ".:" and len(label.text) > 90) for label in labels
    )


def _start(rows: list[TextRow], first: int, floor: int) -> int:
    """Takes in the lines just above that span the columns or give the unit."""
    start = first
    margin = min(row[0].left for row in rows[max(first - 3, 0) : first + 6])
    for index in range(first - 1, max(floor, first - 4) - 1, -1):
        line, below = rows[index][0], rows[index + 1][0]
        if below.top - line.bottom > 2.5 * line.size or len(line.text) > 90:
            break
        spans = line.right > rows[first][1].left and line.left > margin + 15 * line.size
        if (spans and start == index + 1 and below.top - line.bottom < line.size) or (
            UNITS.search(line.text) and line.text[-1] not in ".:"
        ):
            start = index
    return start


def _hangs(line: TextLine, above: TextRow, last: TextRow) -> bool:
    """Whether a lone line is the rest of a cell in the table's last row."""
    if line.top - above[-1].bottom > 0.5 * line.size:
        return False
    inside = line.text[0].islower() and line.right < last[1].left
    return inside or any(abs(line.left - cell.left) < line.size for cell in last[1:])


def stacked_tables(rows: list[TextRow]) -> Iterator[tuple[list[TextLine], list[TextRow]]]:
    """Parts tables that stand one above the other. Yields the lead-in and the rows of each."""
    lead_in: list[TextLine] = []
    start, last_figures = 0, None
    for index, row in enumerate(rows):
        if len(row) == 1:
            continue
        if _has_figures(row):
            last_figures = index
            continue
        if last_figures is not None and _is_new_header(rows, last_figures, index):
            yield lead_in, rows[start : last_figures + 1]
            start = _start(rows, index, last_figures + 1)
            lead_in = [above[0] for above in rows[last_figures + 1 : start]]
        last_figures = None
    yield lead_in, rows[start:]


def _has_figures(row: TextRow) -> bool:
    return any(FIGURE.match(cell.text) for cell in row[1:])


def _is_new_header(rows: list[TextRow], last_figures: int, index: int) -> bool:
    row = rows[index]
    is_apart = row[0].top - rows[last_figures][0].bottom > 0.9 * row[0].size
    is_unnamed = row[0].left > rows[last_figures][0].right
    stands_out = is_unnamed or all(cell.bold or YEAR.search(cell.text) for cell in row[1:])
    return is_apart and stands_out and any(map(_has_figures, rows[index : index + TALLEST_HEADER]))


def as_table(rows: list[TextRow], page: int, grid: Region | None = None) -> Table:
    """Sets the cells of a table's rows into columns, and tells its header from its body.

    `grid` is what the second pass saw of it.
    """
    rows = _with_unit_apart(rows)
    height = _header_height(rows, grid)
    header, body = rows[:height], rows[height:]
    names = next((row for row in reversed(header) if len(row) > 1), [])
    borders = column_borders(names, body, grid.column_borders if grid else ())
    if grid and len(grid.column_borders) == len(borders) and (ruled := _ruled_names(header, grid)):
        columns = zip(*(place(row, borders) for row in ruled), strict=True)
        lines = [row[0].text for row in header[: -len(ruled)]]
        lines.append(as_row([" ".join(texts) for texts in columns]))
    elif len(header) > 1 and len(header[-1]) == 1 and UNITS.search(unit := header[-1][0].text):
        lines = [*header_lines(header[:-1], body, borders), unit]
    else:
        lines = header_lines(header, body, borders)
    return Table(
        lines,
        [as_row(cells) for cells in body_cells(body, borders, grid)],
        page,
        borders=tuple(borders),
        is_header_bold=bool(names) and all(cell.bold for cell in names),
    )


def _with_unit_apart(rows: list[TextRow]) -> list[TextRow]:
    """Parts a unit that stands below a row of years from the first label, which is beside it."""
    for at, (names, row) in enumerate(pairwise(rows[:TALLEST_HEADER]), 1):
        is_unit = len(row) == 2 and row[1].text[0] == "(" and UNITS.search(row[1].text)
        if is_unit and len(names) > 1 and all(YEAR.search(name.text) for name in names):
            return [*rows[:at], row[1:], row[:1], *rows[at + 1 :]]
    return rows


def _ruled_names(header: list[TextRow], grid: Region) -> list[TextRow]:
    """Returns a header's last rows, if drawn lines show each cell to be part of one column's name.

    Only a title may stand above them.
    """
    if not (grid.is_ruled and grid.column_borders and header):
        return []
    rows = [row for row in header if band_of(row, grid) == band_of(header[-1], grid)]
    if any(len(row) > 1 or row[0].left > grid.column_borders[0] for row in header[: -len(rows)]):
        return []
    cells = [cell for row in rows for cell in row]
    is_spanning = any(c.left < x < c.right for c in cells for x in grid.column_borders)
    return rows if not is_spanning and all(map(grid.holds, cells)) else []


def continued(table: Table, before: Table) -> Table:
    """Gives a table at the top of a page the header of the one that it continues, if it does."""
    if not before.header or len(table.borders) != len(before.borders):
        return table
    if any(abs(a - b) > SHIFT for a, b in zip(table.borders, before.borders, strict=True)):
        return table
    # A table of words has its first row taken for a header, unless the real one looked different.
    is_row = before.is_header_bold and not table.is_header_bold and table.header != before.header
    if table.header and not is_row:
        return table
    rows = [*table.header, *table.rows]
    return replace(table, header=[*before.header], rows=rows, is_header_bold=before.is_header_bold)


def with_groups_repeated(table: Table, above: Table) -> Table:
    """Gives a table whose names repeat the names of their groups, from the table right above it."""
    if len(table.header) != 1 or not above.header:
        return table
    (first, *names), (_, *full) = table.header[0].split(" | "), above.header[-1].split(" | ")
    if len(names) != len(full) or len(set(names)) == len(names):
        return table
    if not all(map(str.endswith, full, names)):
        return table
    return replace(table, header=[*above.header[:-1], as_row([first, *full])])


def _header_height(rows: list[TextRow], grid: Region | None) -> int:
    first = next(index for index, row in enumerate(rows) if len(row) > 1)
    if rows[first][0].text.endswith(":") and _is_form(rows):
        return 0
    if grid and grid.is_ruled and _is_rest_of_a_cell(rows[:first], rows[first], grid):
        return 0
    second_column = min(row[1].left for row in rows if len(row) > 1)
    is_named = False
    for index, row in enumerate(rows[: first + TALLEST_HEADER]):
        # The first column has one name, so a second text in it begins the body.
        has_label = len(row) > 1 and row[0].right <= second_column
        begins_body = has_label and is_named and not _wraps(rows[index - 1], row, grid)
        is_ruled_off = bool(grid and grid.is_ruled and not _wraps(rows[first], row, grid))
        is_apart = has_label or (is_ruled_off and index > first)
        begins_body |= is_apart and rows[first][-1].bold and not row[-1].bold
        if _has_figures(row) or begins_body:
            # A label such as `Assets`, between the header and the figures, belongs to the body.
            while index and _is_label(rows[index - 1], row, is_below_names=index - 1 > first):
                index -= 1
            return index
        is_named |= has_label
    height = first + 1
    while height < len(rows) and _wraps(rows[height - 1], rows[height], grid):
        height += 1
    return height if height < len(rows) else min(first + 1, len(rows) - 1)


def _is_rest_of_a_cell(lone: list[TextRow], below: TextRow, grid: Region) -> bool:
    """Tells whether a ruled table opens with the end of a row that began on the page before."""
    lines = [row[0] for row in lone if band_of(row, grid) < band_of(below, grid)]
    if not lines or any(c.left < x < c.right for c in lines for x in grid.column_borders):
        return False
    is_prose = lines[0].text[0].islower() or lines[-1].text[-1] == "."
    return is_prose and lines[0].left > below[0].right and not UNITS.search(lines[0].text)


def _is_form(rows: list[TextRow]) -> bool:
    return 2 * sum(len(row) > 1 and row[0].text.endswith(":") for row in rows) > len(rows)


def _wraps(above: TextRow, below: TextRow, grid: Region | None) -> bool:
    """Whether a row is a further line of the header."""
    if grid and grid.is_ruled:
        return band_of(above, grid) == band_of(below, grid)
    is_unit = bool(UNITS.search(below[0].text)) or below[0].text.startswith("(")
    return is_unit or all(cell.bold for cell in (*above, *below))


def _is_label(row: TextRow, figures: TextRow, is_below_names: bool) -> bool:
    if len(row) > 1 or UNITS.search(row[0].text):
        return False
    is_centred = is_below_names and row[0].right < figures[1].left - 4 * row[0].size
    return is_centred or row[0].left < figures[0].right
