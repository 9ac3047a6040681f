"""Recovers what calamine drops from an xlsb file: formats, errors, merges and what is hidden.

No library gives these. The records are described in Microsoft's [MS-XLSB].
"""

import struct
from collections.abc import Iterator
from zipfile import ZipFile

from core.library.readers.grids.grid import check_cells
from core.library.readers.workbook.markup import Markup
from core.library.readers.workbook.parts import links_of
from core.library.readers.workbook.xlsx import BUILT_IN
from core.library.reading import ReadingOptions

WORKBOOK = "xl/workbook.bin"
ROW, NUMBER_FORMAT, STYLE, COLUMNS, SHEET, MERGE, CELL_STYLES = 0, 44, 47, 60, 156, 176, 617
CELLS, NUMBER_CELLS, ERROR_CELLS = range(2, 12), (2, 5, 9), (3, 11)
HIDDEN_ROW = 0x10
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!"}


def xlsb_markup(package: ZipFile, options: ReadingOptions) -> dict[str, Markup]:
    """Returns the markup of each sheet by its name."""
    links = list(links_of(package, WORKBOOK))
    parts = {key: part for key, _, part in links}
    styles = next((_styles(package.read(p)) for _, kind, p in links if kind == "styles"), {})
    markups = {}
    for kind, data in _records(package.read(WORKBOOK)):
        if kind == SHEET:
            key, end = _string(data, 8)
            if key in parts:
                markups[_string(data, end)[0]] = _sheet(package.read(parts[key]), styles, options)
    return markups


def _styles(part: bytes) -> dict[int, str]:
    """Returns the number format of each cell style that has one, by the style's index."""
    codes = {int(key): code for key, code in BUILT_IN.items()}
    formats: list[int] = []
    for kind, data in _records(part):
        if kind == NUMBER_FORMAT:
            codes[int.from_bytes(data[:2], "little")] = _string(data, 2)[0]
        elif kind == CELL_STYLES:
            formats = []  # Those before are named styles, to which no cell points.
        elif kind == STYLE:
            formats.append(int.from_bytes(data[2:4], "little"))
    found = (codes.get(key, "") for key in formats)
    return {index: code for index, code in enumerate(found) if "0" in code or "#" in code}


def _sheet(part: bytes, styles: dict[int, str], options: ReadingOptions) -> Markup:
    markup, row = Markup(), 0
    rows, columns = set(), set()
    for kind, data in _records(part):
        if kind == ROW:
            (row,) = struct.unpack_from("<I", data)
            if data[11] & HIDDEN_ROW:
                markup.hidden_rows.add(row)
        elif kind in CELLS:
            column, style = struct.unpack_from("<II", data)
            rows.add(row)
            columns.add(column)
            if kind in ERROR_CELLS:
                markup.texts[row, column] = ERRORS.get(data[8], "#N/A")
            elif kind in NUMBER_CELLS and (code := styles.get(style & 0xFFFFFF)):
                markup.formats.setdefault(row, {})[column] = code
        elif kind == COLUMNS and data[16] & 1:
            first, last = struct.unpack_from("<II", data)
            markup.hidden_columns.append(range(first, last + 1))
        elif kind == MERGE:
            top, bottom, first, last = struct.unpack_from("<4I", data)
            markup.merges.append(((top, first), (bottom, last)))
    if rows:
        check_cells((max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1), options)
    return markup


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(part):
        kind, at = _varint(part, at)
        size, at = _varint(part, at)
        yield kind, part[at : at + size]
        at += size


def _varint(part: bytes, at: int) -> tuple[int, int]:
    """Returns a number of up to four bytes with seven bits each, and where it ends."""
    value = 0
    for place, byte in enumerate(part[at : at + 4]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise SyntaxError("a record is cut short")


def _string(data: bytes, at: int) -> tuple[str, int]:
    end = at + 4 + 2 * int.from_bytes(data[at : at + 4], "little")
    return data[at + 4 : end].decode("utf-16-le", errors="replace"), end
