"""Finds the tables in a grid, and the header of each, for the readers and for SQL alike."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from core.library.readers.grids.dates import parse_date, parse_duration
from core.library.readers.grids.grid import Grid, Row
from core.library.readers.grids.headers import groups_over, joined
from core.library.readers.grids.numbers import CURRENCY, parse_number

SAMPLE = 200
YEAR = re.compile(r"(?:19|20)\d\d")
UNIT = re.compile(
    rf"[(\[]?(?:in )?(?:[kM]?(?:{CURRENCY})(?: ?(?:[km]|'?000s?))?|[-–%#]|[kcm]?[gml]|[st]|h|min|"
    r"pcs\.?|units?|days|hours|years|kWh|°[CF])[)\]]?|[(\[][^\d]{1,15}[)\]]"
)
PLACEHOLDER = re.compile(
    r"[-–—?.]*|#?n[/.]?a\.?|n\.?d\.?|k\. ?a\.|nan|null|none|nil|\\N|tb[acd]|unknown|missing|"
    r"\((?:blank|null)\)|[$£€] ?-|- ?€",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Region:
    """One table, with whatever is written above it."""

    above: list[Row]
    header: list[str]
    """Empty when the table has none."""
    header_row: int
    rows: list[Row]
    columns: list[int]
    """The indexes of the cells that are in use."""


def regions(grid: Grid) -> list[Region]:
    """Finds the tables in a grid, whether they stand above or beside each other."""
    parts = [rows for rows in _stacked(grid.rows) if rows]
    found = [region for rows in parts for region in _side_by_side(grid, rows)]
    if len(parts) > 1 and _is_preamble(parts[0], found[0]) and len(found[1].columns) > 2:
        return [replace(found[1], above=parts[0] + found[1].above), *found[2:]]
    return found


def _is_preamble(rows: list[Row], region: Region) -> bool:
    """Recognises pairs such as `Account, 12345`, which exports put above their table."""
    amounts = sum(1 for row in region.rows if _figures(row))
    is_table = bool(region.header) and amounts == len(region.rows) > 1
    return len(rows) <= 15 and all(len(row.filled) <= 2 for row in rows) and not is_table


def is_figure(cell: str) -> bool:
    """Tells whether a cell holds a number, a date or a duration."""
    return bool(parse_number(cell) or parse_date(cell)) or parse_duration(cell) is not None


def _figures(row: Row) -> set[int]:
    return {index for index, cell in enumerate(row.cells) if cell and is_figure(cell)}


def _is_labels(row: Row) -> bool:
    """Whether a row holds only words, or words and then a run of years or dates."""
    figures = [cell for cell in row.cells if cell and is_figure(cell)]
    if not figures:
        return True
    if len(set(figures)) < max(2, len(figures)) or is_figure(row.cells[0]):
        return False
    return all(map(YEAR.fullmatch, figures)) or (len(figures) > 2 and all(map(parse_date, figures)))


def _stacked(rows: list[Row]) -> Iterator[list[Row]]:
    """Cuts wherever a gap is followed by the header of another table, or by its title."""
    start, gap, last = 0, None, None
    headers: list[list[str]] = []
    for index, row in enumerate(rows[:-1]):
        if index and row.number > rows[index - 1].number + 1 and gap is None:
            gap = index
        if len(row.cells) - row.cells.count("") < 2:
            continue
        if (gap is not None or last is None) and _starts_table(row, rows[index + 1], last):
            if gap is not None and last and row.cells not in headers:
                yield rows[start:gap]
                start, headers = gap, []
            headers.append(row.cells)
        gap, last = None, row
    yield rows[start:]


def _starts_table(row: Row, below: Row, before: Row | None) -> bool:
    if not _is_labels(row) or _is_labels(below):
        return False
    named = {i for i, cell in enumerate(row.cells) if not PLACEHOLDER.fullmatch(cell)}
    if not _figures(below) <= named or any(cell.startswith("#N") for cell in row.cells):
        return False
    # One word among figures, such as "pending", does not start a table if the rest carries on.
    return before is None or not any(
        a and a == b for a, b in zip(row.cells, below.cells, strict=True)
    )


def _side_by_side(grid: Grid, rows: list[Row]) -> list[Region]:
    """Cuts at an empty column if what lies beyond it starts or ends elsewhere, or looks alike."""
    whole = _region(grid, rows)
    for count, (before, after) in enumerate(pairwise(whole.columns), 1):
        if after > before + 1 and 1 < count < len(whole.columns) - 1:
            right = _only(rows, range(after, len(rows[0].cells)))
            one, other = _region(grid, _only(rows, range(after))), _region(grid, right)
            if one.header and other.header and _are_apart(one, other):
                return [one, *_side_by_side(grid, right)]
    return [whole]


def _only(rows: list[Row], kept: range) -> list[Row]:
    cut = (Row(r.number, [c if i in kept else "" for i, c in enumerate(r.cells)]) for r in rows)
    return [row for row in cut if any(row.cells)]


def _are_apart(one: Region, other: Region) -> bool:
    alike = any(label and label in other.header for label in one.header)
    return (
        alike or one.header_row != other.header_row or other.rows[-1].number > one.rows[-1].number
    )


def _region(grid: Grid, rows: list[Row]) -> Region:
    top = _top(rows[:SAMPLE])
    if top and _gives_units(rows[top], rows[top - 1]):
        top -= 1
    above, body = rows[:top], rows[top:]
    header: list[str] = []
    if len(body) > 1 and _is_header(body[0], body[1:SAMPLE]):
        above, header, body = _with_header(grid, rows, top)
    columns = [
        index
        for index in range(len(rows[0].cells))
        if (header and header[index]) or any(row.cells[index] for row in body)
    ]
    return Region(above, header, rows[top].number, body, columns)


def _top(rows: list[Row]) -> int:
    """Where the table starts, below titles and lines such as `Exported: 2024-03-01`."""
    counts = Counter(len(row.filled) for row in rows)
    wide = [count for count in counts if count > 1]
    if not wide:
        return _top_of_list(rows)
    width = max(wide, key=lambda count: (counts[count] * count, count))
    for index, row in enumerate(rows[:-1]):
        filled, below = row.filled, rows[index + 1]
        if len(filled) == 1:
            if width == 2 and not row.cells[0] and _figures(below) == {row.cells.index(filled[0])}:
                return index  # A header whose corner is empty.
        elif len(filled) == 2 and (filled[0].endswith(":") or filled[0].startswith("# ")):
            continue
        elif len(filled) >= width or (
            len(filled) * 2 >= width and _is_labels(row) and not _is_labels(below)
        ):
            return index
    return next(index for index, row in enumerate(rows) if len(row.filled) == width)


def _gives_units(row: Row, above: Row) -> bool:
    """Whether a row only gives the unit of each label above it, and so is not the header."""
    pairs = [(unit, label) for unit, label in zip(row.cells, above.cells, strict=True) if unit]
    is_below = row.number == above.number + 1 and len(pairs) > 1 and _is_labels(above)
    return is_below and all(label and UNIT.fullmatch(unit) for unit, label in pairs)


def _top_of_list(rows: list[Row]) -> int:
    first = next((index for index, row in enumerate(rows[:10]) if _figures(row)), 0)
    return max(first - 1, 0)


def _is_header(row: Row, below: list[Row]) -> bool:
    if _is_labels(row):
        return True
    # A header may hold a figure, such as a year, if it also has a word above a column of figures.
    under = Counter(index for other in below[:20] for index in _figures(other))
    return any(
        count * 2 > len(below[:20])
        and not PLACEHOLDER.fullmatch(row.cells[index])
        and not is_figure(row.cells[index])
        for index, count in under.items()
    ) or (
        all(YEAR.fullmatch(row.cells[index]) for index in _figures(row))
        and not any(YEAR.fullmatch(below[0].cells[index]) for index in _figures(row))
    )


def _with_header(grid: Grid, rows: list[Row], top: int) -> tuple[list[Row], list[str], list[Row]]:
    """Grows the header from its row at `top`, up and down for as long as rows group each other.

    Returns the rows above it, the names of the columns, and the rows below it.
    """
    sample = rows[top + 1 : SAMPLE]
    figure_columns = {index for row in sample[:20] for index in _figures(row)}

    def groups(upper: Row, lower: Row) -> list[str] | None:
        if not _is_subheader(lower):
            return None
        return groups_over(grid, upper, lower, rows[:SAMPLE][-1], figure_columns)

    first = last = top
    levels: list[list[str]] = []
    while last + 2 < len(rows) and (level := groups(rows[last], rows[last + 1])):
        levels.append(level)
        last += 1
    while first:
        highest = replace(rows[first], cells=levels[0]) if levels else rows[first]
        if not (level := groups(rows[first - 1], highest)):
            break
        levels.insert(0, level)
        first -= 1
    header = joined([*levels, rows[last].cells]) if levels else rows[top].cells
    return rows[:first], header, rows[last + 1 :]


def _is_subheader(row: Row) -> bool:
    """Whether a row can stand below groups, where the same years may come once for each."""
    figures = [row.cells[index] for index in _figures(row)]
    has_words = not all(map(PLACEHOLDER.fullmatch, row.filled[1:]))
    years = len(figures) > 1 and all(map(YEAR.fullmatch, figures))
    return (_is_labels(row) and (has_words or len(row.filled) == 1)) or years
