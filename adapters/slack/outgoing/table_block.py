"""Writes a table as Slack's table block. Slack finds no mention and no markup in its cells."""

from adapters.slack.api import Json
from core.chat.rendering.spans import BOLD, Span, plain
from core.chat.rendering.tables import Table

STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
EMPTY = "\u00a0"
"""Slack refuses the whole message if a cell has no text."""


def table_block(table: Table) -> Json:
    header, *body = table.rows
    rows = [[_cell(cell, BOLD) for cell in header], *([_cell(c) for c in row] for row in body)]
    columns = [{"align": "right" if right else "left", "is_wrapped": True} for right in table.right]
    return {"type": "table", "rows": rows, "column_settings": columns}


def _cell(spans: list[Span], styles: frozenset[str] = frozenset()) -> Json:
    if not plain(spans).strip():
        return {"type": "raw_text", "text": EMPTY}
    if not (styles or any(span.styles or span.code or span.url for span in spans)):
        return {"type": "raw_text", "text": plain(spans)}
    elements = [_element(span, styles) for span in spans if span.text]
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


def _element(span: Span, styles: frozenset[str]) -> Json:
    element: Json = {"type": "text", "text": span.text}
    if span.url:
        element |= {"type": "link", "url": span.url}
    names = [STYLES[style] for style in sorted(span.styles | styles)]
    if span.code:
        names.append("code")
    return {**element, "style": dict.fromkeys(names, True)} if names else element
