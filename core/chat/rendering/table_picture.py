"""Draws a table as pictures, for a platform that has no tables of its own."""

import io
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont
from wcwidth import width, wrap

from core.chat.rendering.tables import Table

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
REGULAR, BOLD = "DejaVuSans.ttf", "DejaVuSans-Bold.ttf"
EAST_ASIAN = "cjk"
"""PyMuPDF's name for its font of Chinese, Japanese and Korean, which has no bold."""
TEXT_SIZE, LINE_HEIGHT, PADDING = 28, 36, 14
INK, HEADER, STRIPE, RULE = "#1d1c1d", "#dfe7ee", "#f5f7f9", "#c5ccd3"
LETTERS_ACROSS = 48
"""Cells are wrapped to about this many letters in all, which a phone shows without zooming."""
LONGEST_WORD = 24
LONGEST_CELL = 400
MOST_COLUMNS = 12
LINES_PER_PICTURE = 40
MOST_PICTURES = 4

Font = ImageFont.FreeTypeFont
Lines = list[list[str]]
"""The lines of each cell in a row."""


def pictures(table: Table) -> list[bytes]:
    """Draw a table as PNGs, each with the header. There are none if it would not be legible."""
    texts = table.texts
    cells = [cell for row in texts for cell in row]
    if len(table.right) > MOST_COLUMNS or max(map(len, cells)) > LONGEST_CELL:
        return []
    names = _fonts_for("".join(cells))
    if table.needs_prose or names is None:
        return []
    widths = _letters_per_column(texts)
    header, *rows = [list(map(_wrapped, row, widths)) for row in texts]
    batches = _batches(rows)
    if len(batches) > MOST_PICTURES:
        return []
    bold, regular = (ImageFont.truetype(io.BytesIO(_font_file(one)), TEXT_SIZE) for one in names)
    return [_draw([header, *batch], table.right, bold, regular) for batch in batches]


def _fonts_for(text: str) -> tuple[str, str] | None:
    """Name the fonts for the header and the rows, if any have every character of the text."""
    for names in ((BOLD, REGULAR), (EAST_ASIAN, EAST_ASIAN)):
        if all(_letters(name).issuperset(text) for name in names):
            return names
    return None


@cache
def _font_file(name: str) -> bytes:
    if name != EAST_ASIAN:
        return (FONTS / name).read_bytes()
    import pymupdf  # Here, because otherwise only the workers load it.

    return bytes(pymupdf.Font(name).buffer)


@cache
def _letters(name: str) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(io.BytesIO(_font_file(name))).get_charmap()))


def _letters_per_column(texts: list[list[str]]) -> list[int]:
    """Narrow the widest columns until the table fits, but break no ordinary word."""
    columns = list(zip(*texts, strict=True))
    widths = [max(1, *map(width, column)) for column in columns]
    words = [" ".join(column).split() for column in columns]
    least = [max(map(_unbroken, column), default=1) for column in words]
    while sum(widths) > max(LETTERS_ACROSS, sum(least)):
        widest = max(range(len(widths)), key=lambda at: (widths[at] > least[at], widths[at]))
        widths[widest] -= 1
    return widths


def _unbroken(word: str) -> int:
    """Return the room that a word needs. East Asian text has no spaces, and breaks anywhere."""
    return min(width(word), LONGEST_WORD if width(word) <= len(word) else LONGEST_WORD // 2)


def _wrapped(cell: str, letters: int) -> list[str]:
    return wrap(cell, max(letters, 1), break_on_hyphens=False) or [""]


def _batches(rows: list[Lines]) -> list[list[Lines]]:
    batches: list[list[Lines]] = [[]]
    lines = 0
    for row in rows:
        height = max(map(len, row))
        if lines and lines + height > LINES_PER_PICTURE:
            batches.append([])
            lines = 0
        batches[-1].append(row)
        lines += height
    return batches


def _draw(rows: list[Lines], right: list[bool], bold: Font, regular: Font) -> bytes:
    fonts = [bold] + [regular] * (len(rows) - 1)
    lengths = [
        [max(map(font.getlength, cell)) for cell in row]
        for row, font in zip(rows, fonts, strict=True)
    ]
    widths = [round(max(column)) + 2 * PADDING for column in zip(*lengths, strict=True)]
    heights = [max(map(len, row)) * LINE_HEIGHT + 2 * PADDING for row in rows]
    image = Image.new("RGB", (sum(widths), sum(heights)), "white")
    pen = ImageDraw.Draw(image)
    top = 0
    for number, (row, font, height) in enumerate(zip(rows, fonts, heights, strict=True)):
        if number % 2 == 0:
            pen.rectangle((0, top, image.width, top + height), STRIPE if number else HEADER)
        pen.line((0, top, image.width, top), RULE)
        left = 0
        for cell, across, to_right in zip(row, widths, right, strict=True):
            x, anchor = (left + across - PADDING, "ra") if to_right else (left + PADDING, "la")
            for index, line in enumerate(cell):
                pen.text((x, top + PADDING + index * LINE_HEIGHT), line, INK, font, anchor)
            left += across
        top += height
    picture = io.BytesIO()
    image.save(picture, "PNG")
    return picture.getvalue()
