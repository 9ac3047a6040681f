"""Writes a query's whole result as a CSV file or a workbook, in which text is never a formula."""

import csv
import datetime
import io
import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Literal, TypeGuard

from core.library.sheets.tables import SheetError

if TYPE_CHECKING:
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

Form = Literal["csv", "xlsx", "bar", "line"]
Rows = Sequence[tuple[object, ...]]
CHARTS = ("bar", "line")
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
EXCEL_DIGITS = 15
EXCEL_FIRST_YEAR = 1900
WIDEST_COLUMN = 60
MEASURED_ROWS = 200


@dataclass(frozen=True, slots=True)
class Output:
    """The file that is to be made of a query's result."""

    form: Form
    title: str

    @property
    def extension(self) -> str:
        return "png" if self.form in CHARTS else self.form


def is_number(value: object) -> TypeGuard[int | float | Decimal]:
    """Tells whether a value is a finite number."""
    is_numeric = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
    return is_numeric and math.isfinite(value)  # type: ignore[arg-type]


def as_text(value: object) -> str:
    """Writes a value with no exponent on a decimal, and no binary noise on a float."""
    match value:
        case None:
            return ""
        case float():
            return f"{value:.15g}"
        case Decimal():
            return f"{value:f}"
    return str(value)


def as_csv(names: Sequence[str], rows: Rows) -> bytes:
    """Writes a CSV file, with the byte order mark by which Excel knows UTF-8."""
    text = io.StringIO()
    # Unquoted, a cell is split at its semicolons where those separate, and could start a formula.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_csv_cell, row) for row in [names, *rows])
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(value: object) -> str | Decimal:
    text = as_text(value)
    if is_number(value):
        return Decimal(text)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text


def as_xlsx(names: Sequence[str], rows: Rows) -> bytes:
    """Writes a workbook with one sheet, whose numbers and dates keep their types."""
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet("Result")
        bold = book.add_format({"bold": True, "bottom": 1})
        for column, name in enumerate(names):
            values = [row[column] for row in rows]
            style = book.add_format({"num_format": _number_format(values)})
            _write(sheet, 0, column, name, bold)
            for row, value in enumerate(values, 1):
                _write(sheet, row, column, value, style)
            longest = max(len(as_text(value)) for value in [name, *values[:MEASURED_ROWS]])
            sheet.set_column(column, column, min(longest + 4, WIDEST_COLUMN))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows), len(names) - 1)
    return file.getvalue()


def _number_format(values: Sequence[object]) -> str:
    match next((value for value in values if value is not None), None):
        case datetime.datetime():
            return "yyyy-mm-dd hh:mm:ss"
        case datetime.date():
            return "yyyy-mm-dd"
        case Decimal() as number if places := as_text(number).partition(".")[2]:
            return "0." + "0" * len(places)
    return "General"


def _write(sheet: "Worksheet", row: int, column: int, value: object, style: "Format") -> None:
    if value is None:
        return
    text = as_text(value)
    if isinstance(value, bool):
        failure = sheet.write_boolean(row, column, value, style)
    elif is_number(value) and Decimal(f"{value:.{EXCEL_DIGITS}g}") == Decimal(text):
        failure = sheet.write_number(row, column, value, style)
    elif isinstance(value, datetime.date) and value.year >= EXCEL_FIRST_YEAR:
        failure = sheet.write_datetime(row, column, value, style)
    elif text.startswith("<r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        failure = sheet.write_rich_string(row, column, *text[:2], text[2:], style)
    else:
        failure = sheet.write_string(row, column, text, style)
    if failure:
        raise SheetError(f"Row {row} is too long or too wide for a workbook. Attach it as csv.")
