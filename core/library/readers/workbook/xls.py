"""Recovers what calamine drops from an xls file, and the notes of an xlsb file."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from olefile import OleFileIO

from core.library.readers.grids.cell_formats import format_of
from core.library.readers.office.oxide_tree import Node, office_tree
from core.library.readers.workbook.markup import Markup
from core.library.reading import PasswordProtected, Unreadable

MAX_BYTES = 20 * 2**20
"""office-oxide's tree takes a hundred times the file's size, so larger files go without."""
ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")
END, COLUMNS, SHEET, ROW = 0x0A, 0x7D, 0x85, 0x208
"""Kinds of record, from Microsoft's [MS-XLS]."""
HIDDEN_ROW = 0x20


def binary_markup(path: Path, kind: Literal["xls", "xlsb"]) -> dict[str, Markup]:
    """Returns the markup of each sheet by its name, or nothing for a large or damaged file."""
    if path.stat().st_size > MAX_BYTES:
        return {}
    try:
        sheets = office_tree(path.read_bytes(), "xls" if kind == "xls" else "xlsx").sections
    except PasswordProtected:
        raise  # calamine would only say that it does not know the format.
    except Unreadable:
        return {}  # calamine names the cause, or reads the values all the same.
    markups = {}
    for sheet in sheets:
        markup = markups[sheet.title] = Markup()
        for node in sheet.elements:
            if node.type != "table":
                place = f"Comment on {node.marker.split()[0]}: " if node.marker.strip() else ""
                if text := _text(node):
                    markup.notes.append(place + text)
            elif kind == "xls":  # Only there does the table keep its empty rows, and so its places.
                _add_rows(markup, node.rows)
    return markups


def add_hidden(path: Path, markups: dict[str, Markup]) -> None:
    """Adds the hidden rows and columns of an Excel 97-2003 file, which no parser here gives."""
    with path.open("rb") as file, OleFileIO(file) as compound:
        stream = compound.openstream("Workbook").read() if compound.exists("Workbook") else b""
    for sheet in (data for kind, data in _records(stream, 0) if kind == SHEET):
        start, length, is_wide = struct.unpack_from("<I2xBB", sheet)
        name = sheet[8:].decode("utf-16-le" if is_wide & 1 else "latin-1", "replace")[:length]
        markup = markups.setdefault(name, Markup())
        for kind, data in _records(stream, start):
            if kind == ROW and data[12] & HIDDEN_ROW:
                markup.hidden_rows.add(int.from_bytes(data[:2], "little"))
            elif kind == COLUMNS and data[8] & 1:
                first, last = struct.unpack_from("<HH", data)
                markup.hidden_columns.append(range(first, last + 1))


def _records(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """Yields the records from a place up to the end of its sheet."""
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        if kind == END:
            return
        yield kind, stream[at + 4 : at + 4 + size]
        at += 4 + size


def _add_rows(markup: Markup, rows: list[Node]) -> None:
    for number, row in enumerate(rows):
        if any(cell.col_span * cell.row_span > 1 for cell in row.cells):
            continue
        for column, text in enumerate(map(_text, row.cells)):
            if ERROR.fullmatch(text):
                markup.texts[number, column] = text
            elif code := format_of(text):
                markup.formats.setdefault(number, {})[column] = code


def _text(node: Node) -> str:
    gap = "" if node.type == "paragraph" else " "
    return node.text or gap.join(map(_text, node.children)).strip()
