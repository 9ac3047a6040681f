"""Markdown."""

from pathlib import Path

from markdown_it import MarkdownIt

from core.library.readers.decoding import decode
from core.library.reading import Block, Heading, Paragraph, Reading, ReadingOptions


def read_markdown(path: Path, options: ReadingOptions) -> Reading:
    tokens = MarkdownIt().parse(decode(path.read_bytes(), options))
    blocks: list[Block] = []
    for before, token in zip([*tokens[:1], *tokens], tokens, strict=False):
        if before.type == "heading_open" and token.content:
            blocks.append(Heading(token.content, int(before.tag[1])))
        elif token.content:
            blocks.append(Paragraph(token.content))
    return Reading(blocks)
