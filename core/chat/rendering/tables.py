"""Lays out a table for a chat: in aligned columns if it is narrow, or else as a list."""

from wcwidth import width

from core.chat.rendering.spans import BOLD, Span, plain

TABLE_WIDTH = 60
"""Wider code blocks wrap in a thread's pane, and their columns are lost."""
Row = list[list[Span]]


def fits_columns(rows: list[Row], lines: list[str]) -> bool:
    """Whether a table can be shown as its aligned `lines`. A link does not work in them."""
    has_link = any(span.url for row in rows for cell in row for span in cell)
    return not has_link and width(lines[1]) <= TABLE_WIDTH


def as_list_item(header: Row, row: Row) -> list[Span]:
    """Write one row as a line of prose, with each cell after its heading."""
    spans: list[Span] = []
    for name, cell in zip(map(plain, header), row, strict=True):
        if spans:
            spans.append(Span(" · "))
        if name:
            spans.append(Span(f"{name}: ", BOLD))
        spans += cell or [Span("–")]
    return spans


def aligned(rows: list[list[str]], right: list[bool]) -> list[str]:
    """Lay out the header, a line of dashes and the rows in columns."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, size: int, to_right: bool) -> str:
        padding = " " * (size - width(cell))
        return padding + cell if to_right else cell + padding

    ruled = [rows[0], ["-" * size for size in widths], *rows[1:]]
    return ["  ".join(map(padded, row, widths, right)).rstrip() for row in ruled]
