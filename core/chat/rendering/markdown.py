"""Parses Markdown, and writes its blocks in a platform's dialect."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

from core.chat.rendering import tables
from core.chat.rendering.escaping import escape
from core.chat.rendering.spans import BOLD, Dialect, Span, render_spans, spans_of
from core.chat.rendering.splitting import (
    FENCE,
    Boundary,
    RenderedLine,
    pack,
    split_line,
    utf16_length,
)

__all__ = ["Dialect", "escape", "render", "split_at_tables"]

_DEEPEST_INDENT = 12

_PRODUCT = re.compile(r"(?<=\d)\*{1,2}(?=\d)")


def render(markdown: str, dialect: Dialect, limit: int) -> list[str]:
    """Turn Markdown into messages of at most `limit` UTF-16 units.

    No message is empty, so blank text gives none.
    """
    markdown = re.sub(r"\r\n?", "\n", markdown)
    try:
        return _messages(markdown, dialect, limit)
    except RecursionError:
        # Hundreds of nested emphases are nobody's formatting, so they are shown as text.
        return _messages(escape(markdown), dialect, limit)


def _messages(markdown: str, dialect: Dialect, limit: int) -> list[str]:
    writer = _BlockWriter(dialect, limit, markdown.split("\n"))
    tree = SyntaxTreeNode(_PARSER.parse(markdown))
    return pack(list(writer.blocks(tree.children)), limit)


def split_at_tables(markdown: str) -> list[str | tables.Table]:
    """Split Markdown into its tables and the text around them. One in a list or quote is text."""
    if "|" not in markdown:
        return [markdown]
    lines = re.split(r"\r\n?|\n", markdown)
    try:
        nodes = SyntaxTreeNode(_PARSER.parse("\n".join(lines))).children
        found = [(node.map, _parse_table(node, lines)) for node in nodes if node.type == "table"]
    except RecursionError:
        return [markdown]
    stretches: list[str | tables.Table] = []
    end = 0
    for place, table in found:
        if place and table and len(table.rows) > 1:
            stretches += ["\n".join(lines[end : place[0]]), table]
            end = place[1]
    return [*stretches, "\n".join(lines[end:])]


def _parse_table(node: SyntaxTreeNode, source: list[str]) -> tables.Table | None:
    """Return a table, or None if it has cells without a heading, which the parser drops."""
    rows = [row for section in node.children for row in section.children]
    cells = [[list(spans_of(cell.children[0])) for cell in row.children] for row in rows]
    written = source[slice(*node.map or (0, 0))]
    if any(len(escapedSplit(line.strip(" >|"))) > len(cells[0]) for line in written):
        return None
    right = ["right" in str(cell.attrs.get("style")) for cell in rows[0].children]
    return tables.Table(cells, right, "\n".join(written))


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Allow web and mail links. Any other link stays the text that it was written as."""
        return url.lower().startswith(("http://", "https://", "mailto:"))


def _product(state: StateInline, silent: bool) -> bool:
    """Keep the asterisks in `5*3*2` as text. As emphasis it would read 532."""
    match = _PRODUCT.match(state.src, state.pos, state.posMax)
    if not match:
        return False
    if not silent:
        state.pending += match[0]
    state.pos = match.end()
    return True


# This preset reads HTML as text. References are off, or `[1]: leave.pdf` would vanish.
_PARSER = _Parser("js-default").disable("reference")
_PARSER.inline.ruler.before("emphasis", "product", _product)


@dataclass(frozen=True, slots=True)
class _BlockWriter:
    """Writes blocks at one depth of quotes and lists."""

    dialect: Dialect
    limit: int
    source: list[str]
    quote: str = ""
    indent: str = ""

    def blocks(self, nodes: Sequence[SyntaxTreeNode]) -> Iterator[RenderedLine]:
        between = Boundary.ITEM if self.indent else Boundary.BLOCK
        boundary = between
        for before, node in zip([None, *nodes], nodes, strict=False):
            if lines := list(self._block(node)):
                # A quote's bar sets it off, and a blank line would part it from its lead-in.
                if node.type == "blockquote" and before and before.type == "paragraph":
                    boundary = Boundary.HEADING
                yield replace(lines[0], boundary=boundary)
                yield from lines[1:]
                boundary = Boundary.HEADING if node.type == "heading" else between

    def _block(self, node: SyntaxTreeNode) -> Iterator[RenderedLine]:
        match node.type:
            case "paragraph":
                yield from self._prose(list(spans_of(node.children[0])))
            case "heading":
                yield from self._heading(node)
            case "blockquote":
                yield from replace(self, quote="> ").blocks(node.children)
            case "bullet_list":
                for item in node.children:
                    yield from self._item(item, f"{self.dialect.bullet} ")
            case "ordered_list":
                for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                    yield from self._item(item, f"{number}. ")
            case "fence" | "code_block":
                yield from self._fenced(node)
            case "table":
                yield from self._table(node)
            case "hr":
                yield from self._prose([Span("———")])

    def _prose(self, spans: list[Span], marker: str = "") -> Iterator[RenderedLine]:
        margin = self.quote + self.indent
        lines = render_spans(spans, self.dialect, self.limit - utf16_length(margin + marker))
        if marker and not lines:
            lines = [""]
        for line in lines:
            yield RenderedLine((margin + marker + line).rstrip())
            marker = " " * len(marker)

    def _heading(self, node: SyntaxTreeNode) -> Iterator[RenderedLine]:
        level = int(node.tag[1])
        spans = list(spans_of(node.children[0]))
        if spans and level <= self.dialect.headings and not self.indent:
            return self._prose(spans, "#" * level + " ")
        return self._prose(list(spans_of(node.children[0], BOLD)))

    def _item(self, item: SyntaxTreeNode, marker: str) -> Iterator[RenderedLine]:
        rest = item.children
        spans: list[Span] = []
        if rest and rest[0].type == "paragraph":
            spans, rest = list(spans_of(rest[0].children[0])), rest[1:]
        first, *others = self._prose(spans, marker)
        yield replace(first, boundary=Boundary.ITEM)
        yield from others
        indent = (self.indent + " " * max(3, len(marker)))[:_DEEPEST_INDENT]
        yield from replace(self, indent=indent).blocks(rest)

    def _fenced(self, node: SyntaxTreeNode) -> Iterator[RenderedLine]:
        lines = node.content.rstrip().split("\n")
        language = node.info.strip()
        if not re.fullmatch(r"[A-Za-z0-9+#-]{0,20}", language):
            # Not a language: someone began their text on the fence's own line.
            lines, language = [language, *lines], ""
        if any(lines):
            yield from self._code(lines, FENCE + (language if self.dialect.languages else ""))

    def _code(self, lines: Sequence[str], opening: str = FENCE) -> Iterator[RenderedLine]:
        """Write a code block at the margin, since platforms nest none in lists or quotes."""
        room = self.limit - utf16_length(f"{opening}\n\n{FENCE}")
        for line in lines:
            for piece in self._code_pieces(line, room):
                yield RenderedLine(piece, opening=opening)

    def _code_pieces(self, line: str, room: int) -> Iterator[str]:
        return split_line(line, room, lambda start, end: self._literal(line[start:end]))

    def _literal(self, code: str) -> str:
        # Nothing escapes a fence inside a block, so a zero-width space breaks it up.
        return self.dialect.code(re.sub("(?<=``)(?=`)", "\u200b", code))

    def _table(self, node: SyntaxTreeNode) -> Iterator[RenderedLine]:
        table = _parse_table(node, self.source)
        if table is None:
            return self._code(self.source[slice(*node.map or (0, 0))])
        header, *rows = table.rows
        if rows and not table.fits_columns:
            return self._table_as_list(header, rows)
        grid = tables.aligned(table.texts, table.right)
        opening = "\n".join([FENCE, *map(self._literal, grid[:2])])
        if rows and utf16_length(opening) < self.limit // 2:
            return self._code(grid[2:], opening)
        return self._code(grid)

    def _table_as_list(self, header: tables.Row, rows: list[tables.Row]) -> Iterator[RenderedLine]:
        for row in rows:
            yield from self._prose(tables.as_list_item(header, row), f"{self.dialect.bullet} ")
