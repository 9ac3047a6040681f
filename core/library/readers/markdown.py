"""Reads Markdown. A paragraph stays as written, so that a quote can be found in the file."""

import re
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from core.library.layout.lines import space
from core.library.layout.paragraphs import ITEM
from core.library.readers.common import elements
from core.library.readers.common.decoding import decode
from core.library.readers.html import html_blocks
from core.library.readers.text import ALIGNED
from core.library.reading import Block, Paragraph, Reading, ReadingOptions, Table, as_row

FRONT_MATTER = re.compile(r"---[ \t]*\n(\w[\w -]*:.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
UNSEEN = re.compile(r"<!--.*?-->|data:\w+/[\w+.-]+;base64,[\w+/=]+", re.DOTALL)
FIELD = re.compile(r"[*_]*\w+(?: \w+){0,2}[*_]*(?::[*_]* | ?= ?)")
SHORT_LINE = 40
WIDEST_WRAP = 120
# With references off, footnotes and the addresses of links stay in the text.
BLOCKS = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table")
BLOCKS.disable(["reference", "inline", "text_join"])
INLINE = MarkdownIt()


def read_markdown(path: Path, options: ReadingOptions) -> Reading:
    source = re.sub(r"\r\n?", "\n", decode(path.read_bytes(), options))
    stated: dict[str, object] = {}
    blocks: list[Block] = []
    if front := FRONT_MATTER.match(source):
        source, blocks = source[front.end() :], [Paragraph(front[1].rstrip())]
        with suppress(yaml.YAMLError, TypeError, ValueError):
            stated = dict(yaml.load(front[1], yaml.BaseLoader))
    blocks += markdown_blocks(source)
    title, date = stated.get("title"), stated.get("date")
    reading = elements.flowing(
        blocks, title if isinstance(title, str) else "", date if isinstance(date, str) else ""
    )
    # Unlike a file's properties, front matter is written by the author.
    return replace(reading, date_is_stated=True)


def markdown_blocks(source: str) -> list[Block]:
    """Turns Markdown into blocks."""
    return _blocks(SyntaxTreeNode(BLOCKS.parse(source)))


def _blocks(node: SyntaxTreeNode) -> list[Block]:
    match node.type:
        case "heading":
            shown = html_blocks(INLINE.renderInline(node.children[0].content))
            return elements.heading(elements.flat(shown), int(node.tag[1]))
        case "inline":
            text = UNSEEN.sub("", node.content).strip()
            return [Paragraph(_unwrapped(text.split("\n")))] if text else []
        case "fence" | "code_block":
            return [Paragraph(node.content.rstrip())]
        case "html_block":
            return html_blocks(node.content)
        case "table":
            header, *rows = (_row(row) for group in node.children for row in group.children)
            return [Table([header] if header else [], list(filter(None, rows)))]
    blocks = [block for child in node.children for block in _blocks(child)]
    return elements.item(_mark(node), blocks) if node.type == "list_item" else blocks


def _unwrapped(lines: list[str]) -> str:
    """Joins a paragraph's lines, as Markdown shows them, unless they are a list in all but name."""
    is_list = all(len(line) < SHORT_LINE and not line.strip()[:1].islower() for line in lines)
    parts = [lines[0].strip()]
    for above, below in pairwise(lines):
        before, words = above.strip(), below.strip()
        is_mid_sentence = words[:1].islower() and not FIELD.match(words)
        # Above a line that nobody has wrapped, a short one is a title or a question.
        is_title = len(words) > max(WIDEST_WRAP, 2 * len(before))
        is_own_line = is_list or is_title or above.endswith(("  ", "\\", ":")) or FIELD.match(words)
        is_aligned = ITEM.match(words) or ALIGNED.search(before) or ALIGNED.search(words)
        if not (before and words) or is_aligned or (is_own_line and not is_mid_sentence):
            parts.append(f"\n{words}")
        else:
            parts.append(space(before, words) + words)
    return "".join(parts)


def _row(row: SyntaxTreeNode) -> str:
    return as_row([re.sub(r"<br ?/?>", " ", elements.flat(_blocks(cell))) for cell in row.children])


def _mark(item: SyntaxTreeNode) -> str:
    return f"{item.info}{item.markup}" if item.info else "-"
