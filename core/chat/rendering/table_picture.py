"""Draws a table as pictures, for a platform that has no tables of its own."""

import io
import textwrap
from functools import cache
from pathlib import Path

import matplotlib
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

from core.chat.rendering.tables import Table

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
REGULAR, BOLD = str(FONTS / "DejaVuSans.ttf"), str(FONTS / "DejaVuSans-Bold.ttf")
TEXT_SIZE, LINE_HEIGHT, PADDING = 28, 36, 14
INK, HEADER, STRIPE, RULE = "#1d1c1d", "#dfe7ee", "#f5f7f9", "#c5ccd3"
LETTERS_ACROSS = 48
"""Cells are wrapped to about this many letters in all, which a phone shows without zooming."""
LONGEST_WORD = 24
LONGEST_CELL = 400
MOST_COLUMNS = 12
LINES_PER_PICTURE = 40
MOST_PICTURES = 4

Lines = list[list[str]]
"""The lines of each cell in a row."""


def pictures(table: Table) -> list[bytes]:
    """Draw a table as PNGs, each with the header. There are none if it would not be legible."""
    texts = table.texts
    cells = [cell for row in texts for cell in row]
    if len(table.right) > MOST_COLUMNS or max(map(len, cells)) > LONGEST_CELL:
        return []
    if table.needs_prose or not _letters().issuperset("".join(cells)):
        return []
    widths = _letters_per_column(texts)
    header, *rows = [list(map(_wrapped, row, widths)) for row in texts]
    batches = _batches(rows)
    if len(batches) > MOST_PICTURES:
        return []
    return [_draw([header, *batch], table.right) for batch in batches]


@cache
def _letters() -> frozenset[str]:
    """Return the characters that both fonts have."""
    regular, bold = (FT2Font(font).get_charmap().keys() for font in (REGULAR, BOLD))
    return frozenset(map(chr, regular & bold))


def _letters_per_column(texts: list[list[str]]) -> list[int]:
    """Narrow the widest columns until the table fits, but break no ordinary word."""
    columns = list(zip(*texts, strict=True))
    widths = [max(1, *map(len, column)) for column in columns]
    words = [" ".join(column).split() for column in columns]
    least = [min(max(map(len, column), default=1), LONGEST_WORD) for column in words]
    while sum(widths) > max(LETTERS_ACROSS, sum(least)):
        widest = max(range(len(widths)), key=lambda at: (widths[at] > least[at], widths[at]))
        widths[widest] -= 1
    return widths


def _wrapped(cell: str, letters: int) -> list[str]:
    return textwrap.wrap(cell, letters, break_on_hyphens=False) or [""]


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


def _draw(rows: list[Lines], right: list[bool]) -> bytes:
    fonts = [ImageFont.truetype(BOLD, TEXT_SIZE)]
    fonts += [ImageFont.truetype(REGULAR, TEXT_SIZE)] * (len(rows) - 1)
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
        for cell, width, to_right in zip(row, widths, right, strict=True):
            x, anchor = (left + width - PADDING, "ra") if to_right else (left + PADDING, "la")
            for index, line in enumerate(cell):
                pen.text((x, top + PADDING + index * LINE_HEIGHT), line, INK, font, anchor)
            left += width
        top += height
    picture = io.BytesIO()
    image.save(picture, "PNG")
    return picture.getvalue()
