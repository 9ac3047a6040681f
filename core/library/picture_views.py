"""Renders a page or a picture for the model to look at, within bounds on its size."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Literal, NamedTuple

from core.access import Scope
from core.library.documents import Document, content_hash, extension
from core.library.readers.file_types import FILE_TYPE_OF
from core.library.reading import Unreadable
from core.library.sources import Sources
from core.library.workers import Workers

if TYPE_CHECKING:
    from PIL.Image import Image

Part = Literal["all", "top left", "top right", "bottom left", "bottom right"]
Area = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of a page's width and height."""
DRAWABLE = ("pdf", "image")
"""The file types whose pages can be shown as pictures."""
WITH_PICTURES = ("word", "slides", "opendocument", "workbook")
"""The file types that hold numbered pictures."""
SIDE = 1568
"""The most pixels on a side. No Claude model shrinks a picture for being this long."""
PICTURE_BYTES = 1_000_000
CORNERS: dict[Part, Area] = {
    "top left": (0, 0, 0.6, 0.6),
    "top right": (0.4, 0, 1, 0.6),
    "bottom left": (0, 0.4, 0.6, 1),
    "bottom right": (0.4, 0.4, 1, 1),
}
"""They overlap, so that no label is lost in a cut."""
LABEL, GAP = 32, 8
"""The pixels above each page of a contact sheet, and between them."""


class FileChanged(Unreadable):
    """The file is not as it was indexed, or is out of reach. It may be shown later."""


class Picture(NamedTuple):
    media_type: str
    data: bytes


@dataclass(frozen=True, slots=True)
class PictureViewer:
    """Renders the pages and pictures of the library's documents."""

    sources: Sources
    workers: Workers

    async def view(
        self,
        scope: Scope,
        document: Document,
        number: int,
        part: Part | Area = "all",
        background: bool = False,
    ) -> Picture:
        """Renders a page, or that picture of an Office file. Raises `Unreadable` with the cause."""
        draw = partial(view_of, number=number, part=part)
        return await self._render(scope, document, draw, background)

    async def contact_sheet(
        self, scope: Scope, document: Document, labels: Mapping[int, str]
    ) -> Picture:
        """Renders the pages or pictures of these numbers as one picture, or raises `Unreadable`."""
        return await self._render(scope, document, partial(contact_sheet, labels=labels), False)

    async def _render(
        self, scope: Scope, document: Document, draw: Callable[[Path], Picture], background: bool
    ) -> Picture:
        if not scope.sees(document.path, document.kept_under):
            raise Unreadable("no such file in the folder")
        file = self.sources.file(document.path)
        if file is None:
            raise Unreadable("it is not a file")
        return await self.workers.run(
            _view_unchanged, file, document.content, draw, background=background
        )


def has_pages(name: str) -> bool:
    """Tells whether a file of this name is shown page by page."""
    return FILE_TYPE_OF.get(extension(name)) in DRAWABLE


def may_hold_pictures(name: str) -> bool:
    """Tells whether a file of this name is shown picture by picture."""
    return FILE_TYPE_OF.get(extension(name)) in WITH_PICTURES


def view_of(file: Path, number: int, part: Part | Area = "all") -> Picture:
    """Renders a page or a picture, or a part of it. It runs in a worker."""
    # Imported here, so that only workers load PyMuPDF and Pillow.
    from core.library.ocr.pictures import enlarged, is_pdf, picture
    from core.library.readers.pdf import open_pdf

    if is_pdf(file):
        with open_pdf(file) as document:
            if number > (pages := document.page_count):
                raise Unreadable(f"it ends on page {pages}")
    if part == "all":
        return encoded(picture(file, number, SIDE**2), SIDE)
    area = CORNERS[part] if isinstance(part, str) else part
    return encoded(enlarged(file, number, area, SIDE), SIDE)


def contact_sheet(file: Path, labels: Mapping[int, str]) -> Picture:
    """Renders some pages or pictures side by side, each below its label. It runs in a worker."""
    from PIL import Image, ImageDraw, ImageFont

    from core.library.ocr.pictures import picture

    tiles = [picture(file, number, 2 * SIDE**2 // len(labels)) for number in labels]
    shape = median(tile.width / tile.height for tile in tiles)

    def tile_width(columns: int) -> float:
        rows = math.ceil(len(tiles) / columns)
        return min(SIDE / columns - GAP, (SIDE / rows - LABEL - GAP) * shape)

    columns = max(range(1, len(tiles) + 1), key=tile_width)
    # However thin the pages are, each label has room.
    width = max(int(tile_width(columns)), SIDE // len(tiles) - GAP)
    height = max(int(tile_width(columns) / shape), 1)
    across, down = width + GAP, height + LABEL + GAP
    size = columns * across, math.ceil(len(tiles) / columns) * down
    sheet = Image.new("RGB", size, "dimgray")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(LABEL - GAP)
    for at, (label, tile) in enumerate(zip(labels.values(), tiles, strict=True)):
        left, top = at % columns * across + GAP // 2, at // columns * down
        pen.text((left, top + 2), label, "white", font)
        tile.thumbnail((width, height))
        sheet.paste(tile, (left, top + LABEL))
    return encoded(sheet, SIDE)


def encoded(image: "Image", side: int) -> Picture:
    """Encodes an image without its metadata, in at most `side` pixels and `PICTURE_BYTES`."""
    from core.library.ocr.pictures import as_png

    image.thumbnail((side, side))
    image.info.clear()
    if len(png := as_png(image)) <= PICTURE_BYTES:
        return Picture("image/png", png)
    jpeg = BytesIO()
    image.save(jpeg, "JPEG", quality=80)
    if jpeg.tell() > PICTURE_BYTES:
        return encoded(image, max(image.size) * 3 // 4)
    return Picture("image/jpeg", jpeg.getvalue())


def _view_unchanged(file: Path, content: str, draw: Callable[[Path], Picture]) -> Picture:
    """Renders a file only while it has the bytes that were indexed, and checked for credentials."""
    try:
        if file.is_file() and content_hash(file) == content:
            view = draw(file)
            if content_hash(file) == content:
                return view
    except OSError as error:
        raise FileChanged("it cannot be opened just now") from error
    raise FileChanged("it has just changed")
