"""Finds and numbers the pictures that were pasted into an Office file, and leaves them for OCR."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from core.library.picture_marks import picture_mark, picture_numbers, without_marks
from core.library.readers.file_types import is_package
from core.library.reading import (
    Block,
    Heading,
    Reading,
    ReadingOptions,
    Table,
    Unreadable,
    check_pages,
)

PICTURE = re.compile(r"(?:\w+/media|Pictures)/[^/]+")
DRAWINGS = (".emf", ".wmf", ".emz", ".wmz", ".svm")
"""Formats that only Office programs can draw."""
CAPTION = 100
"""Characters that a letterhead or a caption may add to a scan."""
SMALLEST = 400
"""A picture with no side this long, in pixels, is no scan of a page."""
ICON = 200
"""A picture with no side this long is taken for an icon or a logo."""


def marks_by_part(package: ZipFile) -> dict[str, str]:
    """Returns the mark for each picture, by its name in the package. A drawing's has no number."""
    drawings = [name for name in package.namelist() if name.lower().endswith(DRAWINGS)]
    marks = dict.fromkeys(drawings, picture_mark().text)
    for number, name in enumerate(_pictures(package), 1):
        marks[name] = picture_mark(number=number).text
    return marks


def with_pasted_scans(reading: Reading, path: Path, options: ReadingOptions) -> Reading:
    """Leaves the pictures that a reading marks for OCR, and reports those that cannot be read.

    If the file has next to no text, its large pictures are scans, and are counted as its pages.
    """
    if not is_package(path):
        return reading
    with ZipFile(path) as package:
        sizes = list(_pictures(package).values())
    text = "\n".join(map(text_of, reading.blocks))
    if drawings := text.count(picture_mark().text):
        count = "a drawing" if drawings == 1 else f"{drawings} drawings"
        problem = f"has {count} in a format that cannot be read, such as EMF"
        reading = replace(reading, problem="; ".join(filter(None, (reading.problem, problem))))
    numbers = [number for number in picture_numbers(text) if number <= len(sizes)]
    scans = list(range(1, sum(size >= SMALLEST for size in sizes) + 1))
    has_structure = any(isinstance(block, Table) or block.page for block in reading.blocks)
    if scans and not has_structure and len(without_marks(text)) <= CAPTION:
        marks = [picture_mark(page=number, number=number) for number in scans]
        own = [b for b in reading.blocks if not set(picture_numbers(text_of(b))) & set(scans)]
        reading = replace(reading, blocks=[*own, *marks], pages=len(scans), unit="picture")
        numbers = sorted({*numbers, *scans})
    check_pages(len(numbers), options)
    return replace(reading, scans=numbers, scans_are_pictures=True) if numbers else reading


def with_pictures_at_end(reading: Reading, path: Path) -> Reading:
    """Marks a workbook's pictures in a last section, since they float above the cells."""
    if not is_package(path):
        return reading
    with ZipFile(path) as package:
        marks = [picture_mark(number=n) for n in range(1, len(_pictures(package)) + 1)]
    if not marks:
        return reading
    return replace(reading, blocks=[*reading.blocks, Heading("Pictures", 1), *marks])


def pasted_picture(path: Path, number: int) -> io.BytesIO:
    """Returns the bytes of one pasted picture, counted from 1."""
    with ZipFile(path) as package:
        names = list(_pictures(package))
        if not 0 < number <= len(names):
            raise Unreadable(f"has no picture {number}")
        return io.BytesIO(package.read(names[number - 1]))


def text_of(block: Block) -> str:
    """Returns a block's text, with a line for each row of a table."""
    return "\n".join(block.header + block.rows) if isinstance(block, Table) else block.text


def _pictures(package: ZipFile) -> dict[str, int]:
    """Lists the pictures in the order of their numbers, each with its longer side.

    Office numbers them as they appear, so image2 comes before image10. Those too small for a scan
    come last, so that a file of scans has the same numbers for its pages and its pictures.
    """
    sizes = {}
    for name in filter(PICTURE.fullmatch, package.namelist()):
        # Imported here, so that a file without pictures does not load Pillow.
        from core.library.readers.image import open_image

        with suppress(Unreadable), package.open(name) as part, open_image(part) as image:
            if max(image.size) >= ICON:
                sizes[name] = max(image.size)

    def order(name: str) -> tuple[bool, str]:
        return sizes[name] < SMALLEST, re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)

    return {name: sizes[name] for name in sorted(sizes, key=order)}
