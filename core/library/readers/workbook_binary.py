"""What calamine drops from an xls or xlsb file, as far as office-oxide gives it."""

import re
from pathlib import Path
from typing import Any, Literal

from office_oxide import Document, OfficeOxideError

from core.library.readers.workbook_cells import Markup

MAX_BYTES = 20 * 2**20
"""office-oxide's tree takes a hundred times the file's size, so larger files go without."""
PERCENT = re.compile(r"-?[\d,]+(\.\d+)?%")
MONEY = re.compile(r"[-(]?([$£€¥]) ?[\d,]+(\.\d+)?\)?")
ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/A")


def binary_markup(path: Path, kind: Literal["xls", "xlsb"]) -> dict[str, Markup]:
    if path.stat().st_size > MAX_BYTES:
        return {}
    try:
        with Document.from_bytes(path.read_bytes(), "xls" if kind == "xls" else "xlsx") as document:
            sections = document.to_ir()["sections"]
    except OfficeOxideError:
        return {}  # calamine names the cause, or reads the values all the same.
    markups = {}
    for section in sections:
        markup = markups[section.get("title") or ""] = Markup()
        for element in section["elements"]:
            if element["type"] != "table":
                place = f"Comment on {element['marker']}: " if element.get("marker") else ""
                markup.notes += [place + text for text in [_text(element)] if text]
            elif kind == "xls":  # Only there does the table keep its empty rows, and so its places.
                _mark(markup, element["rows"])
    return markups


def _mark(markup: Markup, rows: list[dict[str, Any]]) -> None:
    for row, cells in enumerate(rows):
        if any(cell.get("col_span", 1) * cell.get("row_span", 1) > 1 for cell in cells["cells"]):
            continue
        for column, text in enumerate(map(_text, cells["cells"])):
            if ERROR.fullmatch(text):
                markup.blanks[row, column] = text
            elif match := PERCENT.fullmatch(text):
                markup.formats.setdefault(row, {})[column] = f"{_zeros(match[1])}%"
            elif match := MONEY.fullmatch(text):
                markup.formats.setdefault(row, {})[column] = match[1] + _zeros(match[2])


def _zeros(decimals: str | None) -> str:
    return "0" + re.sub(r"\d", "0", decimals or "")


def _text(node: dict[str, Any]) -> str:
    gap = "" if node.get("type") == "paragraph" else " "
    return str(node.get("text") or gap.join(map(_text, node.get("content", []))).strip())
