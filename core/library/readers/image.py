"""Reads pictures. Their text is left for OCR."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from PIL import Image, UnidentifiedImageError
from pillow_heif import register_heif_opener

from core.library.reading import Reading, ReadingOptions, Unreadable, check_pages

FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP", "AVIF", "HEIF")
MAX_MEGAPIXELS = 150
TOO_LARGE = f"too large: the limit for a picture is {MAX_MEGAPIXELS} megapixels"
register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


@contextmanager
def open_image(source: Path | IO[bytes], page: int = 1) -> Iterator[Image.Image]:
    """Opens a picture at a page, and raises `Unreadable` if it is damaged or too large."""
    opened = source.open("rb") if isinstance(source, Path) else nullcontext(source)
    with opened as file, warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(file, formats=FORMATS) as image:
                image.seek(page - 1)
                if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                    raise Unreadable(TOO_LARGE)
                yield image
        except Image.DecompressionBombError as error:
            raise Unreadable(TOO_LARGE) from error
        except UnidentifiedImageError as error:
            raise Unreadable("damaged, or not a picture despite its name") from error
        except (OSError, SyntaxError, EOFError, ValueError, TypeError) as error:
            raise Unreadable("damaged picture, perhaps only partly copied") from error


def read_image(path: Path, options: ReadingOptions) -> Reading:
    with open_image(path) as image:
        # The frames of other formats are an animation or previews, not pages.
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        check_pages(count, options)
        image.draft(None, (256, 256))
        image.load()
    return Reading([], pages=count, scans=list(range(1, count + 1)))
