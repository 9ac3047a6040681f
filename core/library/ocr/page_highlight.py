"""Highlights a quote on the picture of a page, whether its letters were drawn or scanned."""

import cmath
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

import pymupdf
from PIL import Image, ImageChops, ImageDraw

from core.library.ocr.pictures import as_png, is_pdf, picture
from core.library.ocr.words import Word, direction, load
from core.library.readers.pdf import open_pdf
from core.library.readers.pdf.glyphs import raw_lines

PIXELS = 2_000_000
YELLOW = (255, 232, 90)


def highlighted_page(
    file: Path,
    page: int,
    scan: str | None,
    before: str,
    quote: str,
    after: str,
    others: Sequence[tuple[str, str, str]] = (),
) -> bytes:
    """Returns a PNG of the page with the quote in yellow, turned so that most text is upright.

    `scan` is what OCR stored for the page. `before` and `after` tell equal texts apart.
    `others` are further quotes to mark, each with its `before` and `after`.
    """
    glyphs = list(_scanned(scan or "[]"))
    if is_pdf(file):
        glyphs += _drawn(file, page)
    image = picture(file, page, PIXELS)
    ink = Image.new("RGB", image.size, "white")
    pen = ImageDraw.Draw(ink)
    quotes = [(before, quote, after), *others]
    for glyph in (glyph for parts in quotes for glyph in _quoted(glyphs, *parts)):
        corners = (corner * image.width for corner in glyph.corners())
        pen.polygon([(corner.real, corner.imag) for corner in corners], YELLOW)
    quarters = round(cmath.phase(direction(glyphs)) / (math.pi / 2))
    return as_png(ImageChops.multiply(image, ink).rotate(90 * quarters, expand=True))


def _scanned(scan: str) -> Iterator[Word]:
    for phrase in load(scan):
        for word, following in zip(phrase, [*phrase[1:], None], strict=True):
            for at, letter in enumerate(word.text):
                yield word.part(letter, at / len(word.text), (at + 1) / len(word.text))
            yield Word(" ", word.end, following.start if following else word.end, word.height)


def _drawn(file: Path, number: int) -> Iterator[Word]:
    with open_pdf(file) as document:
        page = document[number - 1]
        shown = page.rotation_matrix * (1 / page.rect.width)
        for line, glyphs in raw_lines(page.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP)):
            # Vertical writing runs down a page that is upright all the same.
            turns = 0 if line["wmode"] else round(cmath.phase(complex(*line["dir"])) / math.pi * 2)
            for glyph in glyphs:
                x0, y0, x1, y1 = glyph["bbox"]
                box = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
                corners = [complex(*pymupdf.Point(box[(turns + n) % 4]) * shown) for n in range(4)]
                yield Word.within(corners, glyph["c"])
            yield Word(" ", 0, 0, 0)


def _quoted(glyphs: list[Word], before: str, quote: str, after: str) -> list[Word]:
    """Finds the glyphs of the quote.

    Compares letters and digits alone, since layout changes spaces, hyphens and separators.
    """
    owners = [at for at, glyph in enumerate(glyphs) for _ in _letters(glyph.text)]
    page = "".join(_letters(glyph.text) for glyph in glyphs)
    whole = _letters(before + quote + after)

    def fit(start: int, at: int, length: int) -> tuple[float, int]:
        ahead = _shared(page[start:], whole[at:])
        behind = _shared(page[:start][::-1], whole[:at][::-1])
        box = glyphs[owners[start]]
        # In lines from the nearest mark, since the cells of one row may be drawn far apart.
        gaps = (abs(((box.start - mark.start) / along).imag) for mark in marked)
        lines = min(gaps, default=0) / (box.height or 1)
        nearness = -round(lines) if length < 20 else 0
        return nearness, ahead + behind

    marked: list[Word] = []
    along = direction(glyphs)
    for at, run in sorted(_runs(quote, page), key=lambda found: -len(found[1])):
        at += len(_letters(before))
        starts = [match.start() for match in re.finditer(f"(?={re.escape(run)})", page)]
        start = max(starts, key=lambda start: fit(start, at, len(run)))
        first, last = owners[start], owners[start + len(run) - 1]
        while first and glyphs[first - 1].text in "$€£¥(“\"'-−":
            first -= 1
        while last + 1 < len(glyphs) and glyphs[last + 1].text in "%).,”\"'。":
            last += 1
        marked += [glyph for glyph in glyphs[first : last + 1] if glyph.height]
    return marked


def _runs(quote: str, page: str) -> Iterator[tuple[int, str]]:
    """The longest runs of the quote's words that stand on the page, and where each starts."""
    at, run = 0, ""
    for word in map(_letters, re.findall(r"[\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+", quote)):
        if run + word not in page:
            if run:
                yield at - len(run), run
            run = ""
        if word in page:
            run += word
        at += len(word)
    if run:
        yield at - len(run), run


def _shared(one: str, other: str) -> int:
    """Counts the characters with which both texts start."""
    count = 0
    for a, b in zip(one, other, strict=False):
        if a != b:
            break
        count += 1
    return count


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
