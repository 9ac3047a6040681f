"""Finds the lines that a quoted row of a table is read with."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from core.sentences import is_row

HEADER_LINES = 4
MOST_LABELS = 3
"""How many lines without cells, such as `Assets` and `Current assets:`, may part two rows."""
YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)")


def table_context(text: str, start: int, end: int) -> list[str]:
    """Return the lead-in and header of a quoted table, and the labels of the quote's section."""
    lines = text.split("\n")
    first, last = text.count("\n", 0, start), text.count("\n", 0, end)
    row = next((at for at in range(first, last + 1) if is_row(lines[at])), None)
    if row is None:
        return []
    header = _header(lines, row)
    label = max((at for at in range(header.stop, row) if not is_row(lines[at])), default=None)
    if label is not None and any(_sums_up(line, lines[label]) for line in lines[label + 1 : row]):
        label = None
    return [lines[at] for at in (*header, label) if at is not None and at < first]


def repeated_header(text: str, earlier: str) -> int:
    """Return the length of a text's first lines, if they also head the earlier text's table."""
    lines = earlier.split("\n")
    if not is_row(lines[-1]):
        return 0
    header = [lines[at] for at in _header(lines, len(lines) - 1)]
    repeated = list(takewhile(header.__contains__, text.split("\n")))
    return sum(len(line) + 1 for line in repeated) if any(map(is_row, repeated)) else 0


def _sums_up(row: str, label: str) -> bool:
    """Whether a row closes its section by naming it, as `Total current assets` does."""
    name, section = row.partition("|")[0].strip().casefold(), label.strip(": ").casefold()
    return name.endswith(f" {section}") and name.count(" ") == section.count(" ") + 1


def _header(lines: Sequence[str], row: int) -> range:
    """Return where the header above a row stands: from the lead-in to the table's first figures."""
    top = row
    for below, above in pairwise(at for at in range(row, -1, -1) if is_row(lines[at])):
        if _parts_tables(lines[above], lines[above + 1 : below], lines[below]):
            break
        top = above
    end = min(top + 1, row)
    for at in range(end, min(top + HEADER_LINES, row)):
        if _has_figures(lines[at]):
            break
        if is_row(lines[at]) or lines[at].startswith("("):
            end = at + 1
    return range(max(top - 1, 0), end)


def _parts_tables(above: str, between: Sequence[str], below: str) -> bool:
    """Whether the lines between two rows end one table, and do not just label a section of it."""
    if not between:
        return False
    if len(between) > MOST_LABELS or any(line.endswith(".") for line in between):
        return True
    names_columns = bool(re.search(r"\|.*\w", below)) and not _has_figures(below)
    return names_columns and (len(between) > 1 or _has_figures(above))


def _has_figures(row: str) -> bool:
    """Whether a cell after the first holds a number that is neither a year nor a date."""
    return any(re.match(r"\W*\d", cell) and not YEAR.search(cell) for cell in row.split("|")[1:])
