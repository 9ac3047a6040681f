"""Reads an e-book in the EPUB format, chapter by chapter in reading order."""

from pathlib import Path
from zipfile import ZipFile

from core.library.readers.common import elements
from core.library.readers.common.anydoc_tree import as_blocks, parse
from core.library.reading import LOCKED, Heading, PasswordProtected, Reading, ReadingOptions

RIGHTS = {"META-INF/rights.xml", "META-INF/license.lcpl", "META-INF/sinf.xml"}
"""The licences of Adobe's, Readium's and Apple's copy protection."""


def read_epub(path: Path, options: ReadingOptions) -> Reading:
    with ZipFile(path) as book:
        parts = set(book.namelist())
        if "META-INF/encryption.xml" in parts and parts & RIGHTS:
            raise PasswordProtected(f"{LOCKED}, or under copy protection")
    blocks = as_blocks(parse(path.read_bytes(), "epub"))
    # anydoc gives the book's title as its first heading.
    title = blocks[0].text if blocks and isinstance(blocks[0], Heading) else ""
    return elements.flowing(blocks, title)
