"""Lays out one page: by the places of its lines alone, or by the regions of the second pass."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from core.library.figure_blocks import Aside
from core.library.layout.columns import regions as find_columns
from core.library.layout.figures import is_decoration, mark_for
from core.library.layout.grid import with_merged_cells_repeated
from core.library.layout.insets import with_insets_apart
from core.library.layout.lines import FIGURE, TextLine, TextRow, into_rows
from core.library.layout.paragraphs import Label, join, paragraphs
from core.library.layout.regions import Region, share_out
from core.library.layout.tables import as_table, find_tables, stacked_tables, with_groups_repeated
from core.library.reading import Paragraph, Table

SECTION_NUMBER = re.compile(r"(\w+ )?\d{1,2}(\.\d+)*[A-Z]?\.?")
OPEN_SENTENCE = 60
"""A text with more characters and no full stop may go on in the next region."""
Piece = Label | Paragraph | Table


def lay_out(lines: list[TextLine], page: int) -> list[Piece]:
    """Returns the page's paragraphs and tables in reading order. It alters `lines`."""
    return lay_out_quickly(lines, page)[0]


def lay_out_quickly(lines: list[TextLine], page: int) -> tuple[list[Piece], bool]:
    """Does what `lay_out` does, and also tells whether the layout is in doubt.

    It is in doubt wherever text stands side by side.
    """
    if not lines:
        return [], False
    text = "\n".join([line.text for line in lines])
    columns = find_columns(lines)
    pieces = [piece for column in columns for piece in _flowing(into_rows(column), text, page)]
    return pieces, len(columns) > 1 or any(isinstance(piece, Table) for piece in pieces)


def lay_out_regions(
    lines: list[TextLine],
    regions: list[Region],
    page: int,
    least_picture: float,
    height: float | None = None,
    unseen: Sequence[Region] = (),
) -> tuple[list[Piece], list[Piece]]:
    """Returns the pieces of a page's body, and those of its margins.

    A picture is marked if its area is at least `least_picture`. `height` is the page's.
    `unseen` are pictures that `regions` lack, and that the caller marks.
    """
    text = "\n".join([line.text for line in lines])
    body: list[Piece] = []
    margins: list[Piece] = []
    parts = with_insets_apart(share_out(lines, regions), unseen)
    insets = [region for (region, _), is_inset in parts if is_inset]
    for (region, held), is_inset in parts:
        start = len(body)
        is_picture = region.kind == "picture" and region.area >= least_picture
        if is_picture and not is_decoration(region, height):
            body.append(mark_for(held, page))
        if not held:
            continue
        if region.kind == "table":
            cells = with_merged_cells_repeated(held, region)
            ruled = region.column_borders if region.is_ruled else ()
            rows = into_rows(cells, may_be_justified=False, ruled=ruled)
            body += _tables(rows, text, page, region)
        elif region.kind == "margin" and len(held) <= 3 and not any(line.bold for line in held):
            margins += [Paragraph(line.text, page) for line in held]
        elif region.kind == "picture":
            body += [part for piece in lay_out(held, page) for part in as_labels(piece)]
        else:
            # Text that flows around an inset wraps early beside it.
            edges = [inset.left for inset in insets if not is_inset and inset.overlaps(region)]
            for column in find_columns(held):
                rows = list(map(_with_spaces_closed, into_rows(column)))
                body += _flowing(rows, text, page, min(edges, default=math.inf))
        if is_inset:
            body[start:] = map(_as_aside, body[start:])
    return _with_groups_repeated(_with_sentences_whole(body)), margins


def _with_groups_repeated(pieces: list[Piece]) -> list[Piece]:
    for at in range(1, len(pieces)):
        above, below = pieces[at - 1 : at + 1]
        if isinstance(above, Table) and isinstance(below, Table):
            pieces[at] = with_groups_repeated(below, above)
    return pieces


def _as_aside(piece: Piece) -> Piece:
    if isinstance(piece, Label):
        return replace(piece, is_aside=True)
    return Aside(piece.text, piece.page) if isinstance(piece, Paragraph) else piece


def _with_sentences_whole(pieces: list[Piece]) -> list[Piece]:
    """Joins a sentence that runs on from one region into the next, as at the foot of a column."""
    whole: list[Piece] = []
    for piece in pieces:
        last = whole[-1] if whole else None
        if isinstance(last, Label) and not (last.bold or last.is_aside):
            last = Paragraph(last.text, last.page)
        if isinstance(last, Paragraph) and not isinstance(piece, Table):
            is_open = len(last.text) > OPEN_SENTENCE and last.text[-1] not in ".:;!?"
            if is_open and piece.text[:2].isalpha() and piece.text[0].islower():
                whole[-1] = replace(last, text=join(last.text, piece.text))
                continue
        whole.append(piece)
    return whole


def as_labels(piece: Piece) -> list[Piece]:
    """Lists the labels of a chart as text, since columns would tie its figures to wrong names.

    A table that is full has only been taken for a picture.
    """
    if not isinstance(piece, Table):
        return [piece]
    rows = [[c.strip() for c in row.split("|") if c.strip()] for row in piece.header + piece.rows]
    cells = sum(map(len, rows))
    if len(rows) > 2 and cells >= 0.8 * len(rows) * (len(piece.borders) + 1):
        return [piece]
    return [Paragraph("; ".join(row), piece.page) for row in rows]


def _with_spaces_closed(row: TextRow) -> TextRow:
    """Joins the parts of a line of running text that only wide spaces set apart."""
    if any(b.left - a.right > 1.2 * a.size or FIGURE.match(b.text) for a, b in pairwise(row)):
        return row
    for line in row[1:]:
        row[0].extend(line)
    return row[:1]


def _flowing(rows: list[TextRow], text: str, page: int, edge: float = math.inf) -> list[Piece]:
    edge = min(edge, max([row[-1].right for row in rows]))
    pieces: list[Piece] = []
    done = 0
    for start, stop in find_tables(rows):
        pieces += paragraphs([row[0] for row in rows[done:start]], edge, text, page)
        pieces += _tables(rows[start:stop], text, page)
        done = stop
    return [*pieces, *paragraphs([row[0] for row in rows[done:]], edge, text, page)]


def _is_numbered_title(row: TextRow) -> bool:
    """Tells whether a row is a heading that a tab sets apart from its number, such as `Item 7.`"""
    if len(row) != 2 or not (row[0].bold and row[1].bold):
        return False
    return bool(SECTION_NUMBER.fullmatch(row[0].text)) and row[1].text[0].isalpha()


def _is_title(row: TextRow, below: list[TextRow]) -> bool:
    """Tells whether a table's box has taken in the heading above it, which is set larger."""
    cells = [cell for other in below if len(other) > 1 for cell in other]
    return len(row) == 1 and row[0].bold and all(row[0].size > 1.05 * c.size for c in cells)


def _tables(rows: list[TextRow], text: str, page: int, grid: Region | None = None) -> list[Piece]:
    edge = max(row[-1].right for row in rows)
    if len(rows) == 1 and _is_numbered_title(rows[0]):
        number, title = rows[0]
        number.extend(title)
        rows = [[number]]
    if all(len(row) == 1 for row in rows):
        return [*paragraphs([row[0] for row in rows], edge, text, page)]
    pieces: list[Piece] = []
    if grid and _is_title(rows[0], rows[1:]):
        pieces += paragraphs(rows[0], edge, text, page)
        rows = rows[1:]
    for lead_in, table in stacked_tables(rows):
        pieces += paragraphs(lead_in, edge, text, page)
        pieces.append(as_table(table, page, grid))
    return pieces
