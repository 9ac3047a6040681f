"""Gives a table's bare numbers the unit that their row or column states: `Notice (weeks) | 3`."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace

from core.figures.figure import Amount, Figure
from core.figures.vocabulary import CURRENCIES, DURATIONS
from core.sentences import is_row

UNIT = re.compile(
    rf"(?:\((?:in )?|\bin )({DURATIONS.pattern}|{CURRENCIES.pattern})\)?[\s*:]{{0,4}}$", re.I
)
CELL = re.compile(r"[^|]+")
LONGEST_UNIT = 30


def with_table_units(figures: list[Figure], text: str, surroundings: str) -> list[Figure]:
    """Return the figures of `text`, with units for those that stand alone in a cell.

    A column's header may stand in `surroundings`.
    """
    cells = list(_cells_with_units(text, surroundings)) if "|" in text else []
    starts = [start for start, _, _ in cells]
    found = []
    for figure in figures:
        index = bisect(starts, figure.start) - 1
        if index >= 0 and figure.end <= cells[index][1]:
            unit = cells[index][2]
            meanings = (_in_unit(m, unit) if isinstance(m, Amount) else m for m in figure.meanings)
            figure = replace(figure, meanings=tuple(meanings))
        found.append(figure)
    return found


def _cells_with_units(text: str, surroundings: str) -> Iterator[tuple[int, int, str]]:
    """Yield the start, end and unit of each cell without words whose row or column has a unit."""
    columns = _column_units(f"{surroundings}\n\n{text}")
    for row in re.finditer(r"[^\n]+", text):
        cells = list(CELL.finditer(text, *row.span()))
        own = columns.get(row[0].strip(), [])
        row_unit = _unit_of(cells[0][0]) if cells else ""
        for index, cell in enumerate(cells):
            unit = (own[index] if len(own) == len(cells) else "") or row_unit
            if unit and not re.search(r"[^\W\d]", cell[0]):
                yield cell.start(), cell.end(), unit


def _column_units(text: str) -> dict[str, list[str]]:
    """Find, for each row, the units that the first row of its table states."""
    found: dict[str, list[str]] = {}
    header = None
    for line in text.splitlines():
        if not is_row(line):
            header = None
        elif header is None:
            header = [_unit_of(cell) for cell in CELL.findall(line)]
        else:
            found.setdefault(line.strip(), header)
    return found


def _unit_of(label: str) -> str:
    stated = UNIT.search(label[-LONGEST_UNIT:])
    return stated[1] if stated else ""


def _in_unit(amount: Amount, unit: str) -> Amount:
    if amount.units:
        return amount
    return replace(
        amount, duration=DURATIONS.meaning(unit), currency=CURRENCIES.meaning(unit) or ""
    )
