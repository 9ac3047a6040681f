"""Recovers what calamine drops from an ods file: formats, errors, merges and notes."""

import re
from itertools import product
from zipfile import ZipFile

from lxml import etree

from core.library.readers.common import elements
from core.library.readers.grids.cell_formats import format_of
from core.library.readers.grids.grid import NOT_CALCULATED, check_cells, letters
from core.library.readers.opendocument import ODF, OFFICE, TEXT, check_unlocked, raised_styles
from core.library.readers.workbook.markup import Markup
from core.library.reading import ReadingOptions

TABLE = ODF.format("table")
DAY_OR_MORE = re.compile(r"-?PT(?:2[4-9]|[3-9]\d|\d{3,})H")
"""calamine gives such a duration as it is stored."""


def ods_markup(package: ZipFile, options: ReadingOptions) -> dict[str, Markup]:
    """Returns the markup of each sheet by its name."""
    check_unlocked(package)
    markups: dict[str, Markup] = {}
    markup, row, width = Markup(), 0, 0
    tags = [f"{TABLE}{name}" for name in ("table", "table-row", "table-column", "shapes")]
    tags.append(f"{OFFICE}automatic-styles")
    raised: set[str] = set()
    column = 0
    with package.open("content.xml") as stream:
        for _, element in etree.iterparse(stream, tag=tags, resolve_entities=False):
            if element.tag == f"{TABLE}table":
                markups[element.get(f"{TABLE}name", "")] = markup
                markup, row, column, width = Markup(), 0, 0, 0
            elif element.tag == f"{TABLE}table-column":
                run = range(column, column + _count(element, "columns-repeated"))
                column = run.stop
                if _is_hidden(element):
                    markup.hidden_columns.append(run)
            elif element.tag == f"{OFFICE}automatic-styles":
                raised = raised_styles([element])
            elif element.tag == f"{TABLE}shapes":
                markup.notes += _paragraphs(element)
            else:
                rows = range(row, row + _count(element, "rows-repeated"))
                row = rows.stop
                for columns, cell in _filled(element):
                    width = max(width, columns.stop)
                    check_cells(rows.stop * width, options)
                    _add_cell(markup, rows, columns, cell, raised)
                    if _is_hidden(element):
                        markup.hidden_rows.update(rows)
            element.clear()
    return markups


def _is_hidden(element: etree._Element) -> bool:
    return element.get(f"{TABLE}visibility", "visible") != "visible"


def _count(element: etree._Element, name: str) -> int:
    return int(element.get(f"{TABLE}number-{name}", 1))


def _filled(row: etree._Element) -> list[tuple[range, etree._Element]]:
    cells, column = [], 0
    for cell in row:
        columns = range(column, column + _count(cell, "columns-repeated"))
        column = columns.stop
        if len(cell) or cell.get(f"{OFFICE}value-type") or cell.get(f"{TABLE}formula"):
            cells.append((columns, cell))
    return cells


def _add_cell(
    markup: Markup, rows: range, columns: range, cell: etree._Element, raised: set[str]
) -> None:
    spans = cell.iterfind("{*}p/{*}span") if raised else ()
    raised_spans = [span for span in spans if span.get(f"{TEXT}style-name") in raised]
    for span in raised_spans:
        span.text = elements.raised(span.text or "")
    text = " ".join("".join(map(str, p.itertext())) for p in cell.iterfind("{*}p"))
    kind, formula = cell.get(f"{OFFICE}value-type"), cell.get(f"{TABLE}formula")
    if formula and (text.startswith(("#", "Err:")) or not (kind or len(cell))):
        markup.texts[rows[0], columns[0]] = (
            text or f"{NOT_CALCULATED} {formula.removeprefix('of:')}"
        )
    elif raised_spans or DAY_OR_MORE.match(cell.get(f"{OFFICE}time-value", "")):
        markup.texts.update(dict.fromkeys(product(rows, columns), text))
    elif code := format_of(text):
        for row in rows:
            markup.formats.setdefault(row, {}).update(dict.fromkeys(columns, code))
    down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
    if down or across:
        markup.merges.append(((rows[0], columns[0]), (rows[0] + down, columns[0] + across)))
    for child in cell:
        if child.tag == f"{OFFICE}annotation":
            place = f"{letters(columns[0])}{rows[0] + 1}"
            markup.notes.append(f"Comment on {place}: {' '.join(_paragraphs(child))}")
        elif not str(child.tag).endswith("}p"):
            markup.notes += _paragraphs(child)


def _paragraphs(element: etree._Element) -> list[str]:
    texts = ("".join(map(str, p.itertext())).strip() for p in element.iter("{*}p"))
    return list(filter(None, texts))
