"""Gives each column a type, and each possible reading of an ambiguous one its own name."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

from core.library.readers.grids.dates import DAY_FIRST, MONTH_FIRST, parse_date, parse_duration
from core.library.readers.grids.grid import NOT_CALCULATED, FormattedNumber
from core.library.readers.grids.numbers import COMMA, POINT, Number, parse_number, plain_digits
from core.library.readers.grids.table_regions import PLACEHOLDER

Value = TypeVar("Value", Decimal, datetime.datetime)

MARKS, ORDERS = (POINT, COMMA), (DAY_FIRST, MONTH_FIRST)
ERROR = re.compile(rf"#[A-Z/0_]+[!?]|{NOT_CALCULATED}.*|#{{3,}}", re.DOTALL)
CODE = re.compile(r"0\d+|\d{19,}|\+?0\d[\d ]+")
DATE_NAME = re.compile(r"\b(?:date|datum|fecha)\b|_date|date_", re.IGNORECASE)
EXCEL_EPOCH = datetime.date(1899, 12, 30)
MAX_SCALE = 12


@dataclass(frozen=True, slots=True)
class Column:
    """One column of the table in SQL."""

    name: str
    type: str
    values: list[str | None]
    """As DuckDB casts them to `type`."""
    remark: str = ""


@dataclass(frozen=True, slots=True)
class Field:
    """One column of the sheet, and the columns that stand for it in SQL."""

    name: str
    columns: list[Column]
    doubts: list[str] = field(default_factory=list)
    """What anyone who relies on it has to be told."""


def fields(names: list[str], cells: list[list[str]]) -> list[Field]:
    """Gives each column of a table its type.

    A column that does not show its convention follows the rest of its table.
    """
    parsed = [_parse(name, column) for name, column in zip(names, cells, strict=True)]
    marks = _conventions_shown(n.readings for numbers, _ in parsed for n in numbers if n)
    orders = _conventions_shown(date for _, dates in parsed for date in dates)
    typed = []
    for name, column, (numbers, dates) in zip(names, cells, parsed, strict=True):
        if numbers:
            typed.append(_numbers(name, column, numbers, marks))
        elif dates:
            typed.append(_dates(name, column, dates, orders))
        else:
            typed.append(_durations(name, column) or _text(name, column))
    first_numbers, _ = parsed[0]
    if not first_numbers:
        typed[0] = _with_groups(typed[0])
    return typed


def _parse(
    name: str, cells: list[str]
) -> tuple[list[Number | None], list[dict[str, datetime.datetime]]]:
    """Reads the cells as numbers or as dates, if at least half of the filled ones are such."""
    said = [cell for cell in cells if not PLACEHOLDER.fullmatch(cell) and not ERROR.fullmatch(cell)]
    sample = said[:: len(said) // 500 + 1]
    dated = bool(DATE_NAME.search(name))
    if sample and sum(1 for cell in sample if _date(cell, dated)) * 2 >= len(sample):
        dates = {cell: _date(cell, dated) for cell in set(cells)}
        return [], [dates[cell] for cell in cells]
    number_count = sum(1 for cell in sample if parse_number(cell))
    if sample and number_count * 2 >= len(sample) and not any(map(CODE.fullmatch, said)):
        parse = lru_cache(maxsize=None, typed=True)(parse_number)
        # Two formatted cells can read alike and hold different values.
        return [parse_number(c) if isinstance(c, FormattedNumber) else parse(c) for c in cells], []
    return [], []


def _date(cell: str, dated: bool) -> dict[str, datetime.datetime]:
    """Parses a cell as a date.

    Under a heading that says "date", 20240301 and Excel's day count 45352 are dates too.
    """
    if dated and re.fullmatch(r"[0-9]{8}", cell):
        return parse_date(f"{cell[:4]}-{cell[4:6]}-{cell[6:]}")
    if dated and re.fullmatch(r"[2-6][0-9]{4}", cell):
        return parse_date(str(EXCEL_EPOCH + datetime.timedelta(int(cell))))
    return parse_date(cell)


def _durations(name: str, cells: list[str]) -> Field | None:
    """Adds a column of hours to one that mostly holds times such as `1:30`, or returns None.

    The text stays, since it may as well be a time of day.
    """
    hours = [parse_duration(cell) for cell in cells]
    said = sum(1 for cell in cells if not PLACEHOLDER.fullmatch(cell))
    timed = [cell for cell, value in zip(cells, hours, strict=True) if value is not None]
    if not timed or 2 * len(timed) < said:
        return None
    values = [None if value is None else f"{value:.15f}" for value in hours]
    in_hours = Column(f"{name} (hours)", "DOUBLE", values, "for sums, so 1:30:00 is 1.5")
    strays = [
        cell
        for cell, value in zip(cells, hours, strict=True)
        if value is None and not PLACEHOLDER.fullmatch(cell)
    ]
    doubts = _strays(in_hours.name, strays, "hold something else and count as NULL")
    if short := next((cell for cell in timed if cell.count(":") == 1), None):
        doubts.append(f'Column "{in_hours.name}" takes "{short}" as hours and minutes.')
    return Field(name, [_as_written(name, cells), in_hours], doubts)


def _text(name: str, cells: list[str]) -> Field:
    cells = [unicodedata.normalize("NFC", cell) for cell in cells]
    doubts = _strays(name, [cell for cell in cells if ERROR.fullmatch(cell)], "have no value")
    return Field(name, [_as_written(name, cells)], doubts + _look_alikes(name, cells))


def _look_alikes(name: str, cells: list[str]) -> list[str]:
    """Warns of a value that is spelt in two ways.

    A filter on "Travel" would silently miss "travel".
    """
    seen: dict[str, str] = {}
    for cell in dict.fromkeys(filter(None, cells)):
        key = " ".join(plain_digits(cell).casefold().split()).rstrip(".")
        other = seen.setdefault(key, cell)
        if other != cell:
            return [f'Column "{name}" spells one value as "{other[:60]}" and as "{cell[:60]}".']
    return []


def _with_groups(first: Field) -> Field:
    """Adds a filled-down copy of a first column that is often blank.

    In an outline, a label in the first column also stands for the blank cells below it.
    """
    column = first.columns[0]
    values = column.values
    if (
        len(first.columns) > 1
        or not values
        or not values[0]
        or 3 * values.count(None) < len(values)
    ):
        return first
    filled = values[:1]
    for value in values[1:]:
        filled.append(value or filled[-1])
    name = f"{first.name} (filled down)"
    doubt = (
        f'Column "{first.name}" is often blank. If a blank means "as above", use "{name}" instead.'
    )
    return Field(first.name, [column, Column(name, column.type, filled)], [*first.doubts, doubt])


def _as_written(name: str, cells: list[str]) -> Column:
    return Column(name, "VARCHAR", [cell or None for cell in cells])


def _dates(
    name: str, cells: list[str], dates: list[dict[str, datetime.datetime]], orders: set[str]
) -> Field:
    timed = any(value.time() != datetime.time() for date in dates for value in date.values())
    readings, doubts = _settle(name, cells, dates, ORDERS, _conventions_shown(dates) or orders)
    columns = [
        Column(
            label,
            "TIMESTAMP" if timed else "DATE",
            [str(value if timed else value.date()) if value else None for value in values],
        )
        for label, values in readings.items()
    ]
    return _field(name, cells, columns, doubts, map(bool, dates))


def _numbers(name: str, cells: list[str], numbers: list[Number | None], marks: set[str]) -> Field:
    options = [number.readings if number else {} for number in numbers]
    known = _conventions_shown(options) or _grouped(cells) or marks
    readings, doubts = _settle(name, cells, options, MARKS, known)
    examples = {n.unit: cell for n, cell in zip(numbers, cells, strict=True) if n}
    # A bare amount among euros is in euros, but 0.2 beside 15% may be 20% or 0.2%.
    units = sorted(examples if "%" in examples else examples.keys() - {""}) or [""]
    columns = []
    for label, values in readings.items():
        if len(units) == 1:
            remark = {"": "", "%": "in percent, so 15 is 15%"}.get(units[0], f"in {units[0]}")
            columns.append(_decimals(label, values, remark))
            continue
        for unit in sorted(examples):
            own = [
                v if n and n.unit == unit else None for v, n in zip(values, numbers, strict=True)
            ]
            columns.append(_decimals(f"{label} ({unit or 'no unit'})", own))
    if len(units) > 1:
        one, other = (examples[unit] for unit in units[:2])
        doubts.append(
            f'Column "{name}" mixes units, such as "{one}" and "{other}", which do not add up.'
        )
    return _field(name, cells, columns, doubts, map(bool, numbers))


def _decimals(name: str, values: list[Decimal | None], remark: str = "") -> Column:
    texts = [None if value is None else f"{value:f}" for value in values]
    parts = [text.partition(".") for text in texts if text]
    scale = min(max((len(part[2].rstrip("0")) for part in parts), default=0), MAX_SCALE)
    whole = max((len(part[0]) for part in parts), default=0)
    if whole > 24:
        return Column(name, "DOUBLE", texts, remark)
    if scale:
        return Column(name, f"DECIMAL(38,{max(scale, 2)})", texts, remark)
    return Column(name, "BIGINT" if whole < 10 else "HUGEINT", texts, remark)


def _conventions_shown(options: Iterable[Mapping[str, object]]) -> set[str]:
    """Returns the conventions without which some value could not have been written."""
    return {name for readings in options if len(readings) == 1 for name in readings}


def _grouped(cells: list[str]) -> set[str]:
    """Infers the decimal mark from grouped thousands.

    Where 950 stands beside 1,200, a writer of decimals would have put 950,000 or else 1,2.
    """
    lengths = {len(cell) for cell in cells if cell.isdigit() and cell != "0"}
    if not lengths or max(lengths) > 3:
        return set()
    padded = (re.fullmatch(r"[1-9]\d{0,2}([.,])\d\d0", cell) for cell in cells)
    return {POINT if match[1] == "," else COMMA for match in padded if match}


def _settle(
    name: str,
    cells: list[str],
    options: list[dict[str, Value]],
    conventions: tuple[str, str],
    known: set[str],
) -> tuple[dict[str, list[Value | None]], list[str]]:
    """Returns the column's values by name: one list, or one for each convention if they differ."""

    def read(convention: str) -> list[Value | None]:
        return [each.get(convention, next(iter(each.values()), None)) for each in options]

    ambiguous = next((i for i, each in enumerate(options) if len(set(each.values())) > 1), None)
    if ambiguous is None or len(known) == 1:
        return {name: read(next(iter(known), conventions[0]))}, []
    meanings = " or ".join(
        f"{str(value).removesuffix(' 00:00:00')} ({convention})"
        for convention, value in options[ambiguous].items()
    )
    doubt = f'Column "{name}" is ambiguous: "{cells[ambiguous]}" can mean {meanings}.'
    return {f"{name} ({convention})": read(convention) for convention in conventions}, [doubt]


def _field(
    name: str, cells: list[str], columns: list[Column], doubts: list[str], parsed: Iterable[bool]
) -> Field:
    strays = [
        cell
        for cell, ok in zip(cells, parsed, strict=True)
        if not (ok or PLACEHOLDER.fullmatch(cell))
    ]
    if strays:
        columns = [*columns, _as_written(f"{name} (as written)", cells)]
    return Field(
        name, columns, doubts + _strays(name, strays, "hold something else and count as NULL")
    )


def _strays(name: str, cells: list[str], trouble: str) -> list[str]:
    if not cells:
        return []
    return [f'In column "{name}", {len(cells)} cell(s) {trouble}, such as "{cells[0][:60]}".']
