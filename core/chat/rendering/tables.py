"""A table, and its plain forms: aligned columns if those fit a phone, or else a list."""

import unicodedata
from dataclasses import dataclass

from core.chat.rendering.spans import BOLD, Span, plain

TABLE_WIDTH = 36
"""Wider code blocks wrap on a phone, and their columns are lost."""
WIDE_SPACE, WIDE_DASH = "\u3000", "\uff0d"
Row = list[list[Span]]


@dataclass(frozen=True, slots=True)
class Table:
    """A parsed table. Its first row is the header, and all rows have as many cells."""

    rows: list[Row]
    right: list[bool]
    """For each column, whether it is aligned to the right."""
    markdown: str = ""

    @property
    def texts(self) -> list[list[str]]:
        return [[plain(cell) for cell in row] for row in self.rows]

    @property
    def needs_prose(self) -> bool:
        """Whether it has links or right-to-left text, which neither code nor a picture can show."""
        spans = (span for row in self.rows for cell in row for span in cell)
        return any(span.url or _is_right_to_left(span.text) for span in spans)

    @property
    def fits_columns(self) -> bool:
        """Whether it can be shown as aligned text."""
        return not self.needs_prose and _width(aligned(self.texts, self.right)[1]) <= TABLE_WIDTH


def as_list_item(header: Row, row: Row) -> list[Span]:
    """Write one row as a line of prose, with each cell after its heading."""
    spans: list[Span] = []
    for name, cell in zip(header, row, strict=True):
        if spans:
            spans.append(Span(" · "))
        if plain(name):
            spans += _isolated([Span(f"{plain(name)}: ", BOLD)])
        spans += _isolated(cell) or [Span("–")]
    return spans


def aligned(rows: list[list[str]], right: list[bool]) -> list[str]:
    """Lay out the header, a line of dashes and the rows in columns.

    Few fonts make a wide character exactly two narrow ones, so each cell of a column is padded to
    the same number of both.
    """
    columns = []
    for cells, to_right in zip(zip(*rows, strict=True), right, strict=True):
        sizes = [_size(cell) for cell in cells]
        most_narrow, most_wide = map(max, zip(*sizes, strict=True))
        column = []
        for cell, (narrow, wide) in zip(cells, sizes, strict=True):
            padding = " " * (most_narrow - narrow) + WIDE_SPACE * (most_wide - wide)
            column.append(padding + cell if to_right else cell + padding)
        column.insert(1, "-" * most_narrow + WIDE_DASH * most_wide)
        columns.append(column)
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def _size(cell: str) -> tuple[int, int]:
    """Count the narrow and the wide characters that a cell shows."""
    whole = _width(cell)
    wide = min(sum(_width(char) == 2 for char in cell), whole // 2)
    return whole - 2 * wide, wide


def _width(text: str) -> int:
    # Imported here, since every command knows `Table` through `Post`, and few lay one out.
    from wcwidth import width

    return width(text)


def _is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(char) in ("R", "AL") for char in text)


def _isolated(spans: list[Span]) -> list[Span]:
    """Keep right-to-left text from changing places with the cells beside it."""
    if not _is_right_to_left(plain(spans)):
        return spans
    return [Span("\u2068"), *spans, Span("\u2069")]
