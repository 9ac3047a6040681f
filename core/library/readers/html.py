"""Reads web pages as a browser would show them without running their scripts."""

import re
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from core.library.readers.common import elements
from core.library.readers.common.decoding import decode
from core.library.reading import Block, Paragraph, Reading, ReadingOptions

UNSEEN = {"script", "style", "template", "iframe", "title", "desc", "datalist", "rp", "-comment"}
HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
BLOCKS = re.compile(
    "address|article|aside|blockquote|button|caption|center|d[dlt]|details|dialog|div|fieldset|"
    "fig.*|footer|form|header|hr|legend|li|main|nav|noscript|p|section|summary|text|textarea"
)
STYLED_AS = {
    "div": re.compile(r"display\s*:\s*(?:block|flex|grid|table-cell)", re.IGNORECASE),
    "sup": re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE),
    "s": re.compile(r"line-through", re.IGNORECASE),
}
"""Editors and mail programs write a styled span where a person would write these tags."""
OPERATORS = {"mfrac": "/", "msup": "^"}
BOLD = ("b", "strong")
MAX_DEPTH = 150
"""Tags that are never closed nest without end. Below this depth only their text is taken."""


def read_html(path: Path, options: ReadingOptions) -> Reading:
    page = LexborHTMLParser(decode(path.read_bytes(), options))
    title = page.css_first("head title")
    return elements.flowing(_blocks(page.body, 0), title.text() if title else "")


def html_blocks(source: str) -> list[Block]:
    """Turns HTML from inside another file, such as mail or Markdown, into blocks."""
    return _blocks(LexborHTMLParser(source).body, 0)


def _blocks(node: LexborNode | None, depth: int) -> list[Block]:
    page = _Page()
    if node is not None:
        page.add_children(node, depth)
    page.end_line()
    return page.blocks


def _is_unseen(node: LexborNode) -> bool:
    if node.tag in UNSEEN or not node.is_element_node:
        return not node.is_text_node
    attributes = node.attributes
    return "hidden" in attributes or bool(HIDDEN.search(attributes.get("style") or ""))


def _tag(node: LexborNode) -> str:
    style = node.attributes.get("style") if node.tag == "span" else None
    styled = (tag for tag, look in STYLED_AS.items() if style and look.search(style))
    return next(styled, node.tag or "")


def _children(node: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in node.iter() if child.tag in tags and not _is_unseen(child)]


def _number(node: LexborNode, name: str, default: int) -> int:
    value = (node.attributes.get(name) or "").strip()
    return int(value) if re.fullmatch(r"-?[0-9]{1,9}", value) else default


class _Page:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._line: list[str] = []
        self._in_bold = False
        self._all_bold = True

    def end_line(self) -> None:
        self.blocks += elements.paragraph("".join(self._line), self._all_bold)
        self._line, self._all_bold = [], True

    def add_children(self, node: LexborNode, depth: int) -> None:
        if depth > MAX_DEPTH:
            node.strip_tags(["script", "style"])
            self._write(node.text(separator=" "))
            return
        for child in node.iter(include_text=True):
            if child.is_text_node:
                self._write(re.sub(r"\s+", " ", child.text_content or ""))
            elif not _is_unseen(child):
                self._add(child, _tag(child), depth + 1)

    def _write(self, text: str) -> None:
        self._line.append(text)
        if text.strip() and not self._in_bold:
            self._all_bold = False

    def _add(self, node: LexborNode, tag: str, depth: int) -> None:
        blocks = _structure(node, tag, depth)
        if blocks is not None:
            self.end_line()
            self.blocks += blocks
            return
        text = _control(node, tag)
        if text is not None:
            self._write(text)
        elif BLOCKS.fullmatch(tag):
            self.end_line()
            self.add_children(node, depth)
            self.end_line()
        else:
            line, start, was_bold = self._line, len(self._line), self._in_bold
            self._in_bold = was_bold or tag in BOLD
            self.add_children(node, depth)
            self._in_bold = was_bold
            if line is self._line and tag in ("sup", "s", "strike", "del"):
                restyle = elements.raised if tag == "sup" else elements.struck
                line[start:] = [restyle("".join(line[start:]))]


def _structure(node: LexborNode, tag: str, depth: int) -> list[Block] | None:
    if re.fullmatch("h[1-6]", tag):
        return elements.heading(elements.flat(_blocks(node, depth)).removesuffix("¶"), int(tag[1]))
    if tag == "pre":
        for line_break in node.css("br"):
            line_break.replace_with("\n")
        text = node.text().rstrip()
        return [Paragraph(text)] if text else []
    if tag in ("ul", "ol") and _children(node, "li"):
        return _list(node, depth)
    return _table(node, depth) if tag == "table" else None


def _list(node: LexborNode, depth: int) -> list[Block]:
    blocks, number = [], _number(node, "start", 1) - 1
    for child in node.iter(include_text=True):
        if _is_unseen(child):
            continue
        if child.tag != "li":
            is_list = child.tag in ("ul", "ol")
            blocks += _list(child, depth + 1) if is_list else _stray(child, depth)
            continue
        number = _number(child, "value", number + 1)
        mark = (
            elements.marker(number, node.attributes.get("type") or "1") if node.tag == "ol" else "-"
        )
        blocks += elements.item(mark, _blocks(child, depth + 1))
    return blocks


def _stray(node: LexborNode, depth: int) -> list[Block]:
    return (
        elements.paragraph(node.text_content or "")
        if node.is_text_node
        else _blocks(node, depth + 1)
    )


def _table(node: LexborNode, depth: int) -> list[Block]:
    groups = [group for tag in ("thead", "tbody", "tfoot") for group in _children(node, tag)]
    rows = [_children(row, "td", "th") for group in groups for row in _children(group, "tr")]
    cells = [
        [
            elements.Cell(_blocks(c, depth + 3), _number(c, "colspan", 1), _number(c, "rowspan", 1))
            for c in row
        ]
        for row in rows
    ]
    above = [block for caption in _children(node, "caption") for block in _blocks(caption, depth)]
    if node.attributes.get("role") == "presentation":
        return above + [block for row in cells for cell in row for block in cell.blocks]
    plain = (at for at, row in enumerate(rows) if any(cell.tag == "td" for cell in row))
    header_rows = sum(len(_children(head, "tr")) for head in _children(node, "thead"))
    return above + elements.table(cells, header_rows or next(plain, 0))


def _control(node: LexborNode, tag: str) -> str | None:
    """What a line break, a picture, a fraction or a form field shows."""
    attributes = node.attributes
    match tag, (attributes.get("type") or "").lower():
        case "br", _:
            return "\n"
        case "img", _:
            return f" {attributes.get('alt') or ''} "
        case "mfrac" | "msup", _:
            return OPERATORS[tag].join(f"({part.text(strip=True)})" for part in node.iter())
        case "select", _:
            chosen = node.css("option[selected]") or node.css("option")[:1]
            return f" {', '.join(option.text() for option in chosen)} "
        case "input", "checkbox" | "radio":
            return " ☒ " if "checked" in attributes else " ☐ "
        case "input", kind:
            return "" if kind in ("hidden", "password") else f" {attributes.get('value') or ''} "
    return None
