"""Moves a table's source numbers from its last column, where they would seem to be about that."""

import re

from core.chat.rendering.markdown import split_at_tables
from core.chat.rendering.tables import Table

ROW_END = re.compile(r" ((?:\[\d+\])++) \|$")
CELL_BORDER = re.compile(r"(?<!\\)\|")


def with_marks_in_first_column(markdown: str) -> str:
    """Put each row's numbers after its name. If all rows share them, they go in the header."""
    stretches = split_at_tables(markdown)
    return "\n".join(_moved(one) if isinstance(one, Table) else one for one in stretches).strip()


def _moved(table: Table) -> str:
    header, rule, *rows = table.markdown.split("\n")
    numbers = [_numbers(row) for row in rows]
    is_shared = len(rows) > 1 and len(set(numbers)) == 1 and numbers[0] != ""
    if is_shared and _numbers(header) in ("", numbers[0]):
        return "\n".join([_marked(header, numbers[0]), rule, *map(_unmarked, rows)])
    return "\n".join([_marked(header, _numbers(header)), rule, *map(_marked, rows, numbers)])


def _numbers(row: str) -> str:
    found = ROW_END.search(row)
    return found[1] if found else ""


def _unmarked(row: str) -> str:
    return ROW_END.sub(" |", row)


def _marked(row: str, numbers: str) -> str:
    """Write a row with these numbers at the end of its first cell, and none in its last."""
    bare = _unmarked(row).strip()
    border = CELL_BORDER.search(bare, 1)
    if not (numbers and border):
        return row
    return f"{bare[: border.start()].rstrip()} {numbers} {bare[border.start() :]}"
