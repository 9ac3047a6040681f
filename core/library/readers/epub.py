"""Reads an e-book in the EPUB format, chapter by chapter in reading order."""

from pathlib import Path

from core.library.readers.common import elements
from core.library.readers.common.anydoc_tree import as_blocks, parse
from core.library.reading import Heading, Reading, ReadingOptions


def read_epub(path: Path, options: ReadingOptions) -> Reading:
    blocks = as_blocks(parse(path.read_bytes(), "epub"))
    # anydoc gives the book's title as its first heading.
    title = blocks[0].text if blocks and isinstance(blocks[0], Heading) else ""
    return elements.flowing(blocks, title)
