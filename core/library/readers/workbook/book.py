"""Reads a spreadsheet into grids. calamine gives the values, and `Markup` the rest."""

import struct
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from core.library.readers.file_types import is_package
from core.library.readers.grids.blocks import as_blocks
from core.library.readers.grids.cell_formats import shown
from core.library.readers.grids.grid import Grid, Row, StoredNumber, check_cells
from core.library.readers.workbook.markup import Markup
from core.library.readers.workbook.ods import ods_markup
from core.library.readers.workbook.xls import add_hidden, binary_markup
from core.library.readers.workbook.xlsb import WORKBOOK, xlsb_markup
from core.library.readers.workbook.xlsx import xlsx_markup
from core.library.reading import PasswordProtected, Reading, ReadingOptions, Unreadable

MOST_HEADER_ROWS = 20
"""Only headers use what a merged cell spreads, so it is not noted further down than this."""


@dataclass(frozen=True, slots=True)
class Workbook:
    """The sheets of a spreadsheet, and the title in its properties."""

    grids: list[Grid]
    title: str


def read_workbook(path: Path, options: ReadingOptions) -> Reading:
    workbook = workbook_grids(path, options)
    return Reading([block for grid in workbook.grids for block in as_blocks(grid)], workbook.title)


def workbook_grids(path: Path, options: ReadingOptions) -> Workbook:
    """Parses a spreadsheet into one grid for each sheet."""
    try:
        markup = _markup(path, options)
        # Given a stream, calamine goes by the content, whatever the extension says.
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            return Workbook(_grids(book, markup, options), book.workbook_properties.title or "")
    except PasswordError:
        raise PasswordProtected from None
    except (CalamineError, zipfile.BadZipFile, SyntaxError, LookupError, struct.error) as error:
        raise Unreadable("damaged") from error


def _markup(path: Path, options: ReadingOptions) -> dict[str, Markup]:
    """Reads the markup of each sheet.

    This comes first, to refuse a huge sheet before calamine sets memory aside for all its cells.
    """
    if not is_package(path):
        markups = binary_markup(path, "xls")
        # calamine names the cause of any damage, or reads the values all the same.
        with suppress(OSError, struct.error, IndexError):
            add_hidden(path, markups)
        return markups
    with zipfile.ZipFile(path) as package:
        if "content.xml" in package.namelist():
            return ods_markup(package, options)
        if WORKBOOK in package.namelist():
            markups = xlsb_markup(package, options)
            for name, other in binary_markup(path, "xlsb").items():
                markups.setdefault(name, Markup()).notes = other.notes
            return markups
        return xlsx_markup(package, options)


def _grids(
    book: CalamineWorkbook, markups: dict[str, Markup], options: ReadingOptions
) -> list[Grid]:
    grids, cells = [], 0
    for about in book.sheets_metadata:
        markup = markups.pop(about.name, Markup())
        hidden = about.visible != SheetVisibleEnum.Visible
        if about.typ != SheetTypeEnum.WorkSheet:
            grids.append(Grid(about.name, [], hidden=hidden, notes=markup.notes))
            continue
        sheet = book.get_sheet_by_name(about.name)
        cells += sheet.height * sheet.width
        check_cells(cells, options)
        grids.append(_grid(sheet, markup, hidden))
    return grids + [Grid(name, [], notes=markup.notes) for name, markup in markups.items()]


def _grid(sheet: CalamineSheet, markup: Markup, hidden: bool) -> Grid:
    corners = [*filter(None, (sheet.start, sheet.end)), *markup.texts]
    left = min((column for _, column in corners), default=0)
    width = max((column for _, column in corners), default=0) - left + 1
    top, start = sheet.start or (0, 0)
    rows: dict[int, list[str]] = {}
    for row, values in enumerate(sheet.to_python(), top):
        if values.count("") < len(values):
            formats = markup.formats.get(row, {})
            cells = rows[row] = [""] * width
            cells[start - left : start - left + len(values)] = (
                shown(value, formats.get(column, "")) for column, value in enumerate(values, start)
            )
    for (row, column), text in markup.texts.items():
        rows.setdefault(row, [""] * width)[column - left] = text
    spans = _fill_merged(rows, left, sheet.merged_cell_ranges or markup.merges)
    filled = [Row(row + 1, cells) for row, cells in sorted(rows.items()) if any(cells)]
    hidden_rows = frozenset(row + 1 for row in markup.hidden_rows)
    hidden_columns = frozenset(
        index for index in range(width) if any(left + index in run for run in markup.hidden_columns)
    )
    return Grid(sheet.name, filled, left, hidden, spans, markup.notes, hidden_rows, hidden_columns)


def _fill_merged(
    rows: dict[int, list[str]], left: int, merges: list[tuple[tuple[int, int], tuple[int, int]]]
) -> dict[tuple[int, int], str]:
    """Repeats a merged label in each row beside it. An amount stays single, to be counted once."""
    spans = {}
    end = max(rows, default=0)
    for (top, first), (bottom, last) in merges:
        cells, index = rows.get(top, []), first - left
        if not 0 <= index < len(cells) or not (text := cells[index]):
            continue
        for row in range(top, min(bottom, end, top + MOST_HEADER_ROWS) + 1):
            for beside in range(index + 1, min(last - left + 1, len(cells))):
                spans[row + 1, beside] = text
        if not isinstance(text, StoredNumber):
            for below in filter(None, map(rows.get, range(top + 1, min(bottom, end) + 1))):
                below[index] = text
    return spans
