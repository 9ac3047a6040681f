"""Sends a page to the operator's OCR server. docs/formats.md gives the protocol."""

import re
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, FiniteFloat, ValidationError

from core.library.ocr.words import Phrase, Word, dump
from core.library.reading import Unreadable

SECONDS = 120
REFUSALS = (400, 413, 415, 422)
"""These are about the page. Any other failure is about the server, and may pass."""
Point = tuple[FiniteFloat, FiniteFloat]


class OcrUnavailable(Exception):
    """OCR cannot be done just now. Nothing is wrong with the file, so try again later."""


class _Result(BaseModel):
    text: str
    bbox: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]
    polygon: tuple[Point, Point, Point, Point] | None = None
    confidence: FiniteFloat | None = None


class _Reply(BaseModel):
    results: list[_Result]


def render(file: Path, page: int) -> tuple[bytes, int]:
    """Returns the page as a PNG, and its width. It runs in a worker."""
    from core.library.ocr.pictures import as_png, picture

    image = picture(file, page)
    return as_png(image), image.width


async def ask_server(url: str, png: bytes, width: int) -> str:
    """Has the server read a picture, and returns the words as the JSON of `words.dump`.

    The URL may hold a key, and aiohttp's errors quote it, so none of their text is passed on.
    """
    import aiohttp

    form = aiohttp.FormData()
    form.add_field("file", png, filename="page.png", content_type="image/png")
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(SECONDS)) as client,
            client.post(url, data=form, allow_redirects=False) as response,
        ):
            status, body = response.status, await response.read()
    except (ValueError, aiohttp.NonHttpUrlClientError):
        raise OcrUnavailable("the OCR server's address is not an http or https URL") from None
    except TimeoutError:
        raise OcrUnavailable(f"the OCR server did not answer in {SECONDS} seconds") from None
    except aiohttp.ClientError as error:
        raise OcrUnavailable(f"the OCR server is out of reach ({type(error).__name__})") from None
    if status in REFUSALS:
        raise Unreadable(f"the OCR server refused it with HTTP {status}")
    if status != 200:
        raise OcrUnavailable(f"the OCR server answered with HTTP {status}")
    try:
        results = _Reply.model_validate_json(body).results
    except ValidationError:
        raise OcrUnavailable("the OCR server's reply does not follow the protocol") from None
    return dump([_phrase(result, width) for result in results if result.text.strip()])


def _phrase(result: _Result, width: int) -> Phrase:
    left, top, right, bottom = result.bbox
    corners = result.polygon or ((left, top), (right, top), (right, bottom), (left, bottom))
    box, length = Word.within([complex(*point) / width for point in corners]), len(result.text)
    if result.confidence is not None:
        box = replace(box, confidence=result.confidence)
    return [
        box.part(word[0], word.start() / length, word.end() / length)
        for word in re.finditer(r"\S+", result.text)
    ]
