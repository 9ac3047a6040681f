"""What calamine drops from an xlsx file: formats, errors, comments, text boxes and charts.

openpyxl finds no sheets in strict files, and office-oxide gives no cell's address.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from zipfile import ZipFile

from lxml import etree

from core.library.readers.workbook.cells import Markup
from core.library.reading import ReadingOptions
from core.library.sheets.grid import NOT_CALCULATED, check_cells

BUILT_IN = {"1": "0", "2": "0.00", "3": "0", "4": "0.00", "9": "0%", "10": "0.00%"}
PRINT_CODE = re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|[A-Z])')
PAGE_NUMBER = re.compile(r"(?:Page )?&P(?: ?(?:of|/) ?&N)?")
PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)


def xlsx_markup(package: ZipFile, options: ReadingOptions) -> dict[str, Markup]:
    main = next((part for _, kind, part in _links(package, "") if kind == "officeDocument"), "")
    workbook, links = _parse(package, main), list(_links(package, main))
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
    markups = {}
    for name, part in sheets.items():
        markups[name] = _cells(package, part, styles, stale, options)
        markups[name].notes += _notes(package, part)
    return markups


def _parse(package: ZipFile, part: str) -> etree._Element:
    return etree.fromstring(package.read(part), PARSER)


def _links(package: ZipFile, part: str) -> Iterator[tuple[str, str, str]]:
    """The id, kind and path of each part that `part` refers to."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    for link in _parse(package, listing) if listing in package.NameToInfo else ():
        target = posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/")
        if target in package.NameToInfo:
            yield link.get("Id", ""), posixpath.basename(link.get("Type", "")), target


def _styles(package: ZipFile, part: str) -> dict[str, str]:
    root = _parse(package, part)
    codes = BUILT_IN | {
        entry.get("numFmtId", ""): entry.get("formatCode", "")
        for entry in root.iterfind("{*}numFmts/{*}numFmt")
    }
    styles = (codes.get(xf.get("numFmtId", ""), "") for xf in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): code for index, code in enumerate(styles) if re.search("[0#]", code)}


def _count_cells(package: ZipFile, parts: list[str], options: ReadingOptions) -> None:
    """Counting end tags is far quicker than parsing."""
    count = 0
    for part in parts:
        with package.open(part) as stream:
            while chunk := stream.read(2**20):
                count += chunk.count(b"</c>")
                check_cells(count, options)


def _cells(
    package: ZipFile, part: str, styles: dict[str, str], stale: bool, options: ReadingOptions
) -> Markup:
    markup, zeros, calculated = Markup(), {}, False
    rows, columns = [], set()
    for row, cells in _rows(package, part, markup.notes):
        for column, cell in cells:
            columns.add(column)
            if style := styles.get(cell.get("s", "0")):
                markup.formats.setdefault(row, {})[column] = style
            if cell.get("t") == "e":
                markup.blanks[row, column] = cell.findtext("{*}v") or "#ERROR!"
            elif str(cell[0].tag).endswith("}f"):
                value, label = cell.findtext("{*}v"), f"{NOT_CALCULATED} ={cell[0].text or '…'}"
                if value is None or (not value and cell.get("t") != "str"):
                    markup.blanks[row, column] = label
                elif value == "0":
                    zeros[row, column] = label
                else:
                    calculated = True
        if cells:
            rows.append(row)
    if rows:
        check_cells((max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1), options)
    if stale and not calculated:
        markup.blanks |= zeros  # Programs that cannot calculate write 0, and ask Excel to redo it.
    return markup


def _rows(
    package: ZipFile, part: str, notes: list[str]
) -> Iterator[tuple[int, list[tuple[int, etree._Element]]]]:
    """Each row's cells that hold something. Printed headers and footers go to `notes`."""
    tags = "{*}row", "{*}oddHeader", "{*}oddFooter"
    row = -1
    with package.open(part) as stream:
        for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
            if not str(element.tag).endswith("row"):
                text = PAGE_NUMBER.sub("", (element.text or "").replace("&&", "\0"))
                notes += filter(
                    None, [" ".join(PRINT_CODE.sub(" ", text).split()).replace("\0", "&")]
                )
                continue
            row, column, cells = int(element.get("r") or row + 2) - 1, -1, []
            for cell in element:
                address = cell.get("r")
                column = _column(address.rstrip("0123456789")) if address else column + 1
                if len(cell):
                    cells.append((column, cell))
            yield row, cells
            element.clear()


@cache
def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1])) - 1


def _notes(package: ZipFile, part: str) -> Iterator[str]:
    links = list(_links(package, part))
    threaded = set()
    for thread in (_parse(package, to) for _, kind, to in links if kind == "threadedComment"):
        for comment in thread.iter("{*}threadedComment"):
            threaded.add(comment.get("ref"))
            yield f"Comment on {comment.get('ref')}: {comment.findtext('{*}text')}"
    for _, kind, target in links:
        if kind == "comments":
            for comment in _parse(package, target).iter("{*}comment"):
                if comment.get("ref") not in threaded:
                    yield f"Comment on {comment.get('ref')}: {_text(comment)}"
        elif kind == "drawing":
            yield from _drawn(package, target)


def _drawn(package: ZipFile, part: str) -> Iterator[str]:
    yield from _paragraphs(_parse(package, part))
    for _, kind, target in _links(package, part):
        if kind == "diagramData":
            yield from _paragraphs(_parse(package, target))
        elif kind in ("chart", "chartEx"):
            chart = _parse(package, target)
            names = (name.text for name in chart.iterfind(".//{*}tx//{*}v") if name.text)
            if labels := dict.fromkeys([*_paragraphs(chart), *names]):
                yield f"Chart: {'; '.join(labels)}"


def _paragraphs(root: etree._Element) -> Iterator[str]:
    etree.strip_elements(root, "{*}Fallback")
    return filter(None, map(_text, root.iter("{*}p")))


def _text(element: etree._Element) -> str:
    runs = (run.text or " " for run in element.iter("{*}t", "{*}br"))
    return " ".join("".join(runs).split())
