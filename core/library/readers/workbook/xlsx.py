"""Recovers what calamine drops from an xlsx file: formats, errors, raised digits and notes.

openpyxl finds no sheets in strict files, and office-oxide gives no cell's address.
"""

import re
from collections.abc import Iterator
from functools import cache
from zipfile import ZipFile

from lxml import etree

from core.library.readers.common import elements
from core.library.readers.common.xml import parse_xml
from core.library.readers.grids.grid import NOT_CALCULATED, check_cells
from core.library.readers.workbook.markup import Markup
from core.library.readers.workbook.notes import sheet_notes
from core.library.readers.workbook.parts import links_of, parse_part
from core.library.reading import ReadingOptions

BUILT_IN = {"1": "0", "2": "0.00", "3": "0", "4": "0.00", "9": "0%", "10": "0.00%"}
BUILT_IN |= {"37": "0", "38": "0", "39": "0.00", "40": "0.00"}
PRINT_CODE = re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|[A-Z])')
PAGE_NUMBER = re.compile(r"(?:Page )?&P(?: ?(?:of|/) ?&N)?")


def xlsx_markup(package: ZipFile, options: ReadingOptions) -> dict[str, Markup]:
    """Returns the markup of each sheet by its name."""
    main = next((part for _, kind, part in links_of(package, "") if kind == "officeDocument"), "")
    workbook, links = parse_part(package, main), list(links_of(package, main))
    styles = next((_styles(package, part) for _, kind, part in links if kind == "styles"), {})
    parts = {key: part for key, _, part in links}
    sheets = {
        sheet.get("name", ""): parts[key]
        for sheet in workbook.iter("{*}sheet")
        for name, key in sheet.items()
        if name.endswith("}id") and key in parts
    }
    _count_cells(package, list(sheets.values()), options)
    stale = any(c.get("fullCalcOnLoad") in ("1", "true") for c in workbook.iter("{*}calcPr"))
    raised = next(
        (_raised_strings(package, p) for _, kind, p in links if kind == "sharedStrings"), {}
    )
    markups = {}
    for name, part in sheets.items():
        markups[name] = _cells(package, part, styles, raised, stale, options)
        markups[name].notes += sheet_notes(package, part)
    return markups


def _styles(package: ZipFile, part: str) -> dict[str, str]:
    root = parse_part(package, part)
    codes = BUILT_IN | {
        entry.get("numFmtId", ""): entry.get("formatCode", "")
        for entry in root.iterfind("{*}numFmts/{*}numFmt")
    }
    styles = (codes.get(xf.get("numFmtId", ""), "") for xf in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): code for index, code in enumerate(styles) if re.search("[0#]", code)}


def _raised_strings(package: ZipFile, part: str) -> dict[str, str]:
    """By their index, the shared strings that have a raised run, such as a footnote mark."""
    data = package.read(part)
    strings = parse_xml(data).iterfind("{*}si") if b"superscript" in data else ()
    texts = map(_with_raised, strings)
    return {str(index): text for index, text in enumerate(texts) if text}


def _with_raised(string: etree._Element) -> str:
    """Returns a string's text with its superscripts, or nothing if it has none."""
    runs = [
        (run.findtext("{*}t", ""), run.find("{*}rPr/{*}vertAlign[@val='superscript']") is not None)
        for run in string.iterchildren("{*}r")
    ]
    if not any(up for _, up in runs):
        return ""
    return "".join(elements.raised(text) if up else text for text, up in runs).strip()


def _count_cells(package: ZipFile, parts: list[str], options: ReadingOptions) -> None:
    """Refuses a file with too many cells. Counting end tags is far quicker than parsing."""
    count = 0
    for part in parts:
        with package.open(part) as stream:
            while chunk := stream.read(2**20):
                count += chunk.count(b"</c>")
                check_cells(count, options)


def _cells(
    package: ZipFile,
    part: str,
    styles: dict[str, str],
    raised: dict[str, str],
    stale: bool,
    options: ReadingOptions,
) -> Markup:
    markup, zeros, calculated = Markup(), {}, False
    rows, columns = [], set()
    for row, cells in _rows(package, part, markup):
        for column, cell in cells:
            columns.add(column)
            if style := styles.get(cell.get("s", "0")):
                markup.formats.setdefault(row, {})[column] = style
            if text := _text(cell, raised):
                markup.texts[row, column] = text
            elif _is_formula(cell):
                if cell.findtext("{*}v") == "0":
                    zeros[row, column] = _not_calculated(cell)
                else:
                    calculated = True
        if cells:
            rows.append(row)
    if rows:
        check_cells((max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1), options)
    if stale and not calculated:
        markup.texts |= zeros  # Programs that cannot calculate write 0, and ask Excel to redo it.
    return markup


def _text(cell: etree._Element, raised: dict[str, str]) -> str:
    """What to show where calamine's value would mislead, and otherwise nothing."""
    kind = cell.get("t")
    match kind:
        case "s":
            return raised.get(cell.findtext("{*}v", ""), "") if raised else ""
        case "inlineStr" if not _is_formula(cell):
            return _with_raised(cell[0])
        case "e":
            return cell.findtext("{*}v") or "#ERROR!"
    if not _is_formula(cell):
        return ""
    value = cell.findtext("{*}v")
    return _not_calculated(cell) if value is None or (not value and kind != "str") else ""


def _is_formula(cell: etree._Element) -> bool:
    return str(cell[0].tag).endswith("}f")


def _not_calculated(cell: etree._Element) -> str:
    return f"{NOT_CALCULATED} ={cell[0].text or '…'}"


def _rows(
    package: ZipFile, part: str, markup: Markup
) -> Iterator[tuple[int, list[tuple[int, etree._Element]]]]:
    """Yields each row's cells that hold something, and adds all else to `markup`."""
    tags = "{*}row", "{*}col", "{*}oddHeader", "{*}oddFooter"
    row = -1
    with package.open(part) as stream:
        for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
            if not str(element.tag).endswith("row"):
                _add_setting(markup, element)
                continue
            number = element.get("r")
            row = int(number) - 1 if number else row + 1
            if _is_hidden(element, "ht"):
                markup.hidden_rows.add(row)
            column, cells = -1, []
            for cell in element:
                address = cell.get("r")
                column = _column(address.rstrip("0123456789")) if address else column + 1
                if len(cell):
                    cells.append((column, cell))
            yield row, cells
            element.clear()


def _add_setting(markup: Markup, element: etree._Element) -> None:
    """Takes in a run of columns, or a printed header or footer."""
    if str(element.tag).endswith("col"):
        if _is_hidden(element, "width"):
            first, last = int(element.get("min", 1)), int(element.get("max", 0))
            markup.hidden_columns.append(range(first - 1, last))
        return
    text = PAGE_NUMBER.sub("", (element.text or "").replace("&&", "\0"))
    if text := " ".join(PRINT_CODE.sub(" ", text).split()).replace("\0", "&"):
        markup.notes.append(text)


def _is_hidden(element: etree._Element, size: str) -> bool:
    return element.get("hidden") in ("1", "true") or element.get(size) == "0"


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1
