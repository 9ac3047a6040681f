"""Spares a table the same source numbers at the end of every row."""

import re

from core.chat.rendering.markdown import split_at_tables
from core.chat.rendering.tables import Table

ROW_END = re.compile(r" ((?:\[\d+\])+) \|$")


def marked_once(markdown: str) -> str:
    """Where all rows of a table cite the same sources, move their numbers into its header."""
    stretches = split_at_tables(markdown)
    return "\n".join(_moved(one) if isinstance(one, Table) else one for one in stretches).strip()


def _moved(table: Table) -> str:
    header, rule, *rows = table.markdown.split("\n")
    numbers = {found[1] if (found := ROW_END.search(row)) else "" for row in rows}
    if len(rows) < 2 or len(numbers) > 1 or "" in numbers or not header.endswith("|"):
        return table.markdown
    ending = f" {numbers.pop()} |"
    if not header.endswith(ending):
        header = header.removesuffix("|").rstrip() + ending
    return "\n".join([header, rule, *(ROW_END.sub(" |", row) for row in rows)])
