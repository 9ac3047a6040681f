"""Lays out a post in Slack's blocks: its tables as tables, and its sources in small print."""

from collections.abc import Iterator
from dataclasses import replace

from adapters.slack.outgoing.message_payloads import PART
from adapters.slack.outgoing.mrkdwn import MRKDWN
from core.chat.posts import Piece, Post, SmallPrint
from core.chat.rendering.markdown import render, split_at_tables
from core.chat.rendering.spans import plain
from core.chat.rendering.tables import Row, Table

MOST_ROWS = 100
MOST_COLUMNS = 20
LONGEST_CELL = 2000
TABLE_CHARACTERS = 9000
"""Slack takes 10,000 in a table's cells."""
MESSAGE_CHARACTERS = 12_000
"""All blocks together fail at about 13,200."""


def lay_out(markdown: str, small_print: str) -> list[Post]:
    """Return a part for each message. A message holds at most one table."""
    pieces: list[Piece] = []
    for stretch in split_at_tables(markdown):
        if isinstance(stretch, Table) and _fits_block(stretch):
            pieces += _in_blocks(stretch)
        else:
            pieces += _render(stretch if isinstance(stretch, str) else stretch.markdown)
    pieces += map(SmallPrint, _render(small_print))
    if all(isinstance(piece, str) for piece in pieces):
        return [Post(text) for text in _render(markdown)]
    messages: list[list[Piece]] = [[]]
    for piece in pieces:
        if not _fit_one_message([*messages[-1], piece]):
            messages.append([])
        messages[-1].append(piece)
    return [Post("\n\n".join(map(_as_text, held)), pieces=tuple(held)) for held in messages]


def _render(markdown: str) -> list[str]:
    return render(markdown, MRKDWN, PART)


def _fits_block(table: Table) -> bool:
    longest_cell = max(len(cell) for row in table.texts for cell in row)
    longest_row = max(map(_characters, table.rows))
    is_short = longest_cell <= LONGEST_CELL and longest_row <= TABLE_CHARACTERS // 2
    return is_short and len(table.right) <= MOST_COLUMNS


def _in_blocks(table: Table) -> Iterator[Table]:
    """Split a long table into several that Slack takes, each with the header."""
    header = table.rows[0]
    rows, size = [header], _characters(header)
    for row in table.rows[1:]:
        if len(rows) == MOST_ROWS or size + _characters(row) > TABLE_CHARACTERS:
            yield replace(table, rows=rows)
            rows, size = [header], _characters(header)
        rows.append(row)
        size += _characters(row)
    yield replace(table, rows=rows)


def _characters(row: Row) -> int:
    return sum(len(plain(cell)) + sum(len(span.url) for span in cell) or 1 for cell in row)


def _fit_one_message(pieces: list[Piece]) -> bool:
    tables = [piece for piece in pieces if isinstance(piece, Table)]
    prose = sum(len(piece) for piece in pieces if isinstance(piece, str))
    small = sum(len(piece.text) for piece in pieces if isinstance(piece, SmallPrint))
    cells = sum(_characters(row) for table in tables for row in table.rows)
    return len(tables) <= 1 and prose <= PART and prose + small + cells <= MESSAGE_CHARACTERS


def _as_text(piece: Piece) -> str:
    """Write a piece for the notification, and for whatever reads a message without its blocks."""
    if isinstance(piece, Table):
        return "\n".join(MRKDWN.text(" | ".join(row)) for row in piece.texts)
    return piece if isinstance(piece, str) else piece.text
