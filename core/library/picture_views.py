"""Renders a page or a picture for the model to look at, within bounds on its size."""

from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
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
DRAWABLE = ("pdf", "image")
"""The file types whose pages can be shown as pictures."""
WITH_PICTURES = ("word", "slides", "opendocument", "workbook")
"""The file types that hold numbered pictures."""
SIDE = 1568
"""The most pixels on a side. No Claude model shrinks a picture for being this long."""
PICTURE_BYTES = 1_000_000
PART = 0.6
"""The share of each side that a part covers. Parts overlap, so that no label is lost in a cut."""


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
        part: Part = "all",
        background: bool = False,
    ) -> Picture:
        """Renders a page, or that picture of an Office file. Raises `Unreadable` with the cause."""
        if not scope.sees(document.path, document.kept_under):
            raise Unreadable("no such file in the folder")
        file = self.sources.file(document.path)
        if file is None:
            raise Unreadable("it is not a file")
        return await self.workers.run(
            _view_unchanged, file, document.content, number, part, background=background
        )


def has_pages(name: str) -> bool:
    """Tells whether a file of this name is shown page by page."""
    return FILE_TYPE_OF.get(extension(name)) in DRAWABLE


def may_hold_pictures(name: str) -> bool:
    """Tells whether a file of this name is shown picture by picture."""
    return FILE_TYPE_OF.get(extension(name)) in WITH_PICTURES


def view_of(file: Path, number: int, part: Part = "all") -> Picture:
    """Renders a page or a picture, or a part of it. It runs in a worker."""
    # Imported here, so that only workers load PyMuPDF and Pillow.
    from core.library.ocr.pictures import is_pdf, picture
    from core.library.readers.pdf import open_pdf

    if is_pdf(file):
        with open_pdf(file) as document:
            if number > (pages := document.page_count):
                raise Unreadable(f"it ends on page {pages}")
    if part == "all":
        return encoded(picture(file, number, SIDE**2), SIDE)
    image = picture(file, number, round((SIDE / PART) ** 2))
    width, height = round(image.width * PART), round(image.height * PART)
    left = image.width - width if part.endswith("right") else 0
    top = image.height - height if part.startswith("bottom") else 0
    return encoded(image.crop((left, top, left + width, top + height)), SIDE)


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


def _view_unchanged(file: Path, content: str, number: int, part: Part) -> Picture:
    """Renders a file only while it has the bytes that were indexed, and checked for credentials."""
    try:
        if file.is_file() and content_hash(file) == content:
            view = view_of(file, number, part)
            if content_hash(file) == content:
                return view
    except OSError as error:
        raise FileChanged("it cannot be opened just now") from error
    raise FileChanged("it has just changed")
