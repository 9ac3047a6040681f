"""Recovers what calamine drops from an xls or xlsb file, as far as office-oxide gives it."""

import re
from pathlib import Path
from typing import Literal

from core.library.readers.grids.cell_formats import format_of
from core.library.readers.office.oxide_tree import Node, office_tree
from core.library.readers.workbook.markup import Markup
from core.library.reading import PasswordProtected, Unreadable

MAX_BYTES = 20 * 2**20
"""office-oxide's tree takes a hundred times the file's size, so larger files go without."""
ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")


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
