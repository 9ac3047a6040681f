"""Lays out one page."""

from core.library.layout.columns import regions
from core.library.layout.lines import TextLine, into_rows
from core.library.layout.paragraphs import Label, paragraphs
from core.library.layout.tables import as_table, find_tables
from core.library.reading import Paragraph, Table

Piece = Label | Paragraph | Table


def lay_out(lines: list[TextLine], page: int) -> list[Piece]:
    """Returns the page's paragraphs and tables in reading order. It alters `lines`."""
    if not lines:
        return []
    text = "\n".join([line.text for line in lines])
    pieces: list[Piece] = []
    for region in regions(lines):
        rows = into_rows(region)
        edge = max(row[-1].right for row in rows)
        done = 0
        for start, stop in find_tables(rows):
            pieces += paragraphs([row[0] for row in rows[done:start]], edge, text, page)
            pieces.append(as_table(rows[start:stop], page))
            done = stop
        pieces += paragraphs([row[0] for row in rows[done:]], edge, text, page)
    return pieces
