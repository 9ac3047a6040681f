"""Renders a page of a PDF, an image file or a pasted scan as a person would see it."""

import io
import math
from pathlib import Path

import pymupdf
from PIL import Image, ImageOps

from core.library.readers.common.pasted_scans import pasted_picture
from core.library.readers.file_types import is_package
from core.library.readers.image import open_image
from core.library.readers.pdf import open_pdf

PIXELS = 5_000_000
"""A4 or Letter at about 230 dots an inch."""
MOST_PIXELS = 25_000_000
MOST_ZOOM = 3
"""Enlarging a photo further shows nothing more."""


def is_pdf(file: Path) -> bool:
    with file.open("rb") as opened:
        return b"%PDF-" in opened.read(1024)


def picture(file: Path, page: int, pixels: int = PIXELS) -> Image.Image:
    """Renders one page as an RGB picture of at most about `pixels` pixels."""
    if is_pdf(file):
        with open_pdf(file) as document:
            sheet = document[page - 1]
            zoom = math.sqrt(pixels / abs(sheet.rect))
            drawn = sheet.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom))
            return Image.frombytes("RGB", (drawn.width, drawn.height), drawn.samples)
    opened = open_image(pasted_picture(file, page)) if is_package(file) else open_image(file, page)
    with opened as image:
        image.draft(None, fitted(image, pixels))
        upright = _on_white(ImageOps.exif_transpose(_with_square_pixels(image)))
        return upright.resize(fitted(upright, pixels), reducing_gap=2)


def enlarged(file: Path, page: int, area: tuple[float, ...], side: int) -> Image.Image:
    """Renders a part of a page with `side` pixels on its longer side.

    `area` is its left, top, right and bottom, as shares of the page's width and height.
    """

    def box(width: float, height: float) -> list[float]:
        return [share * size for share, size in zip(area, (width, height) * 2, strict=True)]

    if is_pdf(file):
        with open_pdf(file) as document:
            sheet = document[page - 1]
            clip = pymupdf.Rect(box(sheet.rect.width, sheet.rect.height))
            zoom = side / max(clip.width, clip.height)
            drawn = sheet.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), clip=clip)
            return Image.frombytes("RGB", (drawn.width, drawn.height), drawn.samples)
    image = picture(file, page, MOST_PIXELS)
    left, top, right, bottom = box(*image.size)
    zoom = min(side / max(right - left, bottom - top), MOST_ZOOM)
    size = math.ceil((right - left) * zoom), math.ceil((bottom - top) * zoom)
    return image.resize(size, box=(left, top, right, bottom))


def fitted(image: Image.Image, pixels: int, most: float = 1) -> tuple[int, int]:
    """Returns an image's size when scaled to that many pixels, but by no more than `most`."""
    scale = min(most, math.sqrt(pixels / (image.width * image.height)))
    return max(1, round(image.width * scale)), max(1, round(image.height * scale))


def as_png(image: Image.Image) -> bytes:
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=3)
    return png.getvalue()


def _with_square_pixels(image: Image.Image) -> Image.Image:
    """Stretches a fax, which has half as many dots down the page as across it."""
    across, down = image.info.get("dpi", (1, 1))
    if not 1.5 * down < across < 3 * down:
        return image
    return image.resize((image.width, round(image.height * across / down)))


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value / 256)
    if not image.has_transparency_data:
        return image.convert("RGB")
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
