"""Finds the rows that form a table, and sets their cells under its header."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from core.library.layout.lines import TextLine, TextRow
from core.library.layout.paragraphs import join
from core.library.reading import Table, as_row

FIGURE = re.compile(
    r"(?!(19|20)\d\d\b|\(\d\)$)[-–−+($€£¥ ]*(\.?\d[\d.,' ]*|[-–—]+)[ )%€x*⁰¹²³⁴-⁹]*$"
)
UNITS = re.compile(r"(\bin|\(|[$€£]) ?(thousands|millions|billions)\b|\b000s\b", re.IGNORECASE)
LONGEST_PAUSE = 4
"""Rows of one cell, such as `Liabilities`, that may follow each other inside a table."""
TALLEST_HEADER = 8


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


def as_table(rows: list[TextRow], page: int) -> Table:
    """Sets the cells of a table's rows into columns, and tells its header from its body."""
    height = _header_height(rows)
    body = rows[height:]
    borders = _borders(body)
    return Table(_header(rows[:height], borders), list(map(as_row, _body(body, borders))), page)


def _header_height(rows: list[TextRow]) -> int:
    first = next(index for index, row in enumerate(rows) if len(row) > 1)
    for index, row in enumerate(rows[: first + TALLEST_HEADER]):
        if any(FIGURE.match(cell.text) for cell in row[1:]):
            # A label such as `Assets`, between the header and the figures, belongs to the body.
            while index and _is_label(rows[index - 1], row):
                index -= 1
            return index
    height = first + 1
    while height < len(rows) and rows[first][0].bold and all(cell.bold for cell in rows[height]):
        height += 1
    if height < len(rows):
        return height
    return first + 1 if first + 1 < len(rows) else first


def _is_label(row: TextRow, figures: TextRow) -> bool:
    return len(row) == 1 and row[0].left < figures[0].right and not UNITS.search(row[0].text)


def _borders(rows: list[TextRow]) -> list[float]:
    """The gaps between columns, which the fullest rows show."""
    most = max(map(len, rows))
    spans = [(cell.left, cell.right) for row in rows if len(row) == most for cell in row]
    columns = [
        [min(left for left, _ in spans[at::most]), max(right for _, right in spans[at::most])]
        for at in range(most)
    ]
    # Where no row is full, the others show the columns that are missing.
    for row in rows:
        if 1 < len(row) < most:
            columns += [
                [cell.left, cell.right]
                for cell in row[1:]
                if all(cell.left > b or cell.right < a for a, b in columns)
            ]
    columns.sort()
    return sorted((a[1] + b[0]) / 2 for a, b in pairwise(columns))


def _place(row: TextRow, borders: list[float]) -> list[str]:
    """One text for each column. Cells that compete for a column push each other along."""
    if len(row) > len(borders):
        return [cell.text for cell in row]
    texts: list[str] = []
    for cell in row:
        starts_row = not texts and cell.left < borders[0] - 4 * cell.size
        column = 0 if starts_row else bisect(borders, (cell.left + cell.right) / 2)
        texts += [""] * (column - len(texts))
        texts.append(cell.text)
    return texts + [""] * (len(borders) + 1 - len(texts))


def _header(rows: list[TextRow], borders: list[float]) -> list[str]:
    """Stacked words become one name for each column. A line that spans columns stays apart."""
    lines: list[str] = []
    names: list[str] = []
    for row in reversed(rows):
        texts = _place(row, borders)
        filled = [at for at, text in enumerate(texts) if text and at]
        stacked = len(filled) > 1 and (
            filled[-1] - filled[0] < len(filled) or 2 * len(filled) > len(borders)
        )
        if not lines and not names and len(row) > 1:
            names = texts
        elif names and stacked and len(texts) == len(names) and _within(row, borders):
            names = [f"{above} {name}" for above, name in zip(texts, names, strict=True)]
        else:
            if names:
                lines.append(as_row(names))
            lines.append(as_row([cell.text for cell in row]))
            names = []
    if names:
        lines.append(as_row(names))
    return lines[::-1]


def _within(row: TextRow, borders: list[float]) -> bool:
    widest = max((b - a for a, b in pairwise(borders)), default=float("inf"))
    return all(cell.right - cell.left < 1.2 * widest for cell in row[1:])


def _body(rows: list[TextRow], borders: list[float]) -> list[list[str]]:
    """Joins the lines of wrapped cells, so that a row of the table is one row here."""
    body: list[list[str]] = []
    tied = _tied(rows)
    for index, row in enumerate(rows):
        texts = _place(row, borders)
        if index and _same_row(body[-1], texts, rows[index - 1], row, index in tied):
            body[-1] = [
                join(a, b) if a and b else a or b for a, b in zip(body[-1], texts, strict=True)
            ]
        else:
            body.append(texts)
    return body


def _tied(rows: list[TextRow]) -> set[int]:
    """Rows that the drawing climbed back over to reach the next cell: they are one row."""
    drawn = sorted((cell.order, at, cell.left) for at, row in enumerate(rows) for cell in row)
    climbs = [(b[1], a[1]) for a, b in pairwise(drawn) if b[1] < a[1] and b[2] > a[2]]
    whole = (0, len(rows) - 1)  # The table was drawn a column at a time.
    return {at for top, end in climbs if (top, end) != whole for at in range(top + 1, end + 1)}


def _same_row(
    above: list[str], below: list[str], upper: TextRow, lower: TextRow, tied: bool
) -> bool:
    if len(above) != len(below) or lower[0].top - upper[0].bottom > 0.5 * lower[0].size:
        return False
    for a, b in zip(above, below, strict=True):
        if a and b and FIGURE.match(a) and FIGURE.match(b):
            return False
    if tied:
        return True
    if not any(above[1:]):
        return not above[0].endswith(":") and (not below[0] or below[0][0].islower())
    if any(FIGURE.match(text) for text in below):
        return False
    return not below[0] or (below[0][0].islower() and not all(below))
