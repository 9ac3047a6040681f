"""Finds scans and screenshots in a document or a deck that has next to no text of its own."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from core.library.readers.file_types import is_package
from core.library.reading import Reading, ReadingOptions, Table, Unreadable, check_pages

PICTURE = re.compile(r"(?:\w+/media|Pictures)/[^/]+")
CAPTION = 100
"""Characters that a letterhead or a caption may add to a scan."""
SMALLEST = 400
"""A picture with no side this long, in pixels, is taken for a logo."""


def with_pasted_scans(reading: Reading, path: Path, options: ReadingOptions) -> Reading:
    """Leaves the pictures for OCR. They are counted as pages are, since their place is unknown."""
    if any(isinstance(block, Table) or block.page for block in reading.blocks):
        return reading
    if sum(len(b.text) for b in reading.blocks if not isinstance(b, Table)) > CAPTION:
        return reading
    count = len(_pictures(path))
    if not count:
        return reading
    check_pages(count, options)
    return replace(reading, pages=count, unit="picture", scans=list(range(1, count + 1)))


def pasted_picture(path: Path, number: int) -> io.BytesIO:
    """Returns the bytes of one pasted picture, counted from 1."""
    with ZipFile(path) as package:
        return io.BytesIO(package.read(_pictures(path)[number - 1]))


def _pictures(path: Path) -> list[str]:
    """Lists the large pictures in order.

    Office numbers them as they appear, so image2 comes before image10.
    """
    from core.library.readers.image import open_image

    if not is_package(path):
        return []
    names = []
    with ZipFile(path) as package:
        for name in filter(PICTURE.fullmatch, package.namelist()):
            with suppress(Unreadable), package.open(name) as part, open_image(part) as image:
                if max(image.size) >= SMALLEST:
                    names.append(name)
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(9), name))
