"""Takes the lines of text from a page."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import pymupdf
from pymupdf import mupdf

from core.library.layout.lines import RIGHT_TO_LEFT, TextLine
from core.library.layout.paragraphs import SOFT_HYPHEN
from core.library.layout.regions import GUTTER, Region
from core.library.readers.pdf.glyphs import PageText, is_bold, oriented_text, turning

SCALE = 10
"""MuPDF's JSON has whole numbers only, so it is asked for tenths of a point."""
GAP = re.compile(r" {3,}|(?: ?\.){5,} ?|(?<=[\d)%—]) +(?=\$ |\$$)")
RUNNING_TEXT = 60
"""A part of a line that has more characters is seldom a cell."""
TALLEST_TYPE = 50
"""Points up to which a picture may be a word or a line of a title."""
OVERLONG = re.compile(r"\d,\d{4}$")
SHAPED = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
UNPRINTABLE = re.compile("[\x00-\x1f\u200b\ufeff\ud800-\udfff]")


class _Box(msgspec.Struct, gc=False):
    x: int
    y: int
    w: int
    h: int


class _Font(msgspec.Struct, gc=False):
    name: str
    weight: str
    size: int


class _Line(msgspec.Struct, gc=False):
    """A line in MuPDF's JSON. The font and the origin are those of its first glyph."""

    wmode: int
    bbox: _Box
    font: _Font
    x: int
    y: int
    text: str


class _Block(msgspec.Struct, gc=False):
    type: str
    bbox: _Box
    lines: tuple[_Line, ...] = ()


class _Page(msgspec.Struct):
    blocks: list[_Block]


def page_lines(page: pymupdf.Page) -> list[list[TextLine]]:
    """Returns the lines for each direction in which text runs, the commonest first."""
    return page_text(page).groups


def page_text(page: pymupdf.Page, regions: Sequence[Region] = ()) -> PageText:
    """Returns a page's lines and pictures. Lines are parted at the borders of `regions`."""
    text = page.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_PRESERVE_IMAGES)
    described = _described(text)
    lines = _plain_lines(described) if described and not regions else None
    if lines is None:
        # With pictures in it, MuPDF would copy out each one's bytes beside the glyphs.
        if not described or any(block.type == "image" for block in described.blocks):
            text = page.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP)
        found = oriented_text(text, regions)
    else:
        found = PageText([lines])
    box = text.this.m_internal.mediabox  # `page.rect` costs as much as a paragraph's layout.
    size = box.x1 - box.x0, box.y1 - box.y0
    found.width, found.height = size[::-1] if found.direction[1] else size
    found.groups = list(map(_cleaned, found.groups))
    found.slanted = [" ".join(UNPRINTABLE.sub(" ", words).split()) for words in found.slanted]
    for block in described.blocks if described else ():
        if block.type == "image":
            x, y, width, height = block.bbox.x, block.bbox.y, block.bbox.w, block.bbox.h
            at = pymupdf.Rect(x, y, x + width, y + height) / SCALE * turning(found.direction)
            _add_picture(found.pictures, Region("picture", at.x0, at.y0, at.x1, at.y1))
    found.pictures = _with_titles_whole(found.pictures)
    return found


def _with_titles_whole(pictures: list[Region]) -> list[Region]:
    """Joins low pictures that touch. Type with effects may be stored as a picture for each word."""
    whole: list[Region] = []
    was_low = False
    for new in pictures:
        is_low = new.bottom - new.top <= TALLEST_TYPE
        if is_low and was_low and whole[-1].overlaps(replace(new, top=new.top - GUTTER)):
            last = whole.pop()
            left, top = min(last.left, new.left), min(last.top, new.top)
            right, bottom = max(last.right, new.right), max(last.bottom, new.bottom)
            whole.append(Region("picture", left, top, right, bottom))
        else:
            whole.append(new)
        was_low = is_low
    return whole


def _add_picture(pictures: list[Region], new: Region) -> None:
    """Adds a picture, or lengthens the last. Scanners and printers store a picture in strips."""
    last = pictures[-1] if pictures else None
    is_in_line = last and abs(last.left - new.left) + abs(last.right - new.right) < 1
    if last and is_in_line and min(abs(last.bottom - new.top), abs(new.bottom - last.top)) < 1:
        top, bottom = min(last.top, new.top), max(last.bottom, new.bottom)
        pictures[-1] = replace(last, top=top, bottom=bottom)
    else:
        pictures.append(new)


def _described(text: pymupdf.TextPage) -> _Page | None:
    """Decodes MuPDF's own JSON, which costs a fraction of `extractDICT`."""
    buffer = mupdf.fz_new_buffer(1 << 16)
    output = mupdf.FzOutput(buffer)
    mupdf.fz_print_stext_page_as_json(output, text.this, SCALE)
    output.fz_close_output()
    try:
        return msgspec.json.decode(buffer.fz_buffer_extract(), type=_Page)
    except (msgspec.DecodeError, UnicodeDecodeError):
        return None


def _plain_lines(page: _Page) -> list[TextLine] | None:
    """Takes the lines of an ordinary page the quick way.

    Returns None unless all text is upright, runs left to right, and has no raised digit after a
    figure and no soft hyphen inside a line.
    """
    lines: list[TextLine] = []
    figures: list[_Line] = []
    for block in page.blocks:
        for line in block.lines:
            words = line.text
            if not words or words.isspace():
                continue
            box, font = line.bbox, line.font
            x, y, width, height, rise = box.x, box.y, box.w, box.h, line.y - box.y
            # Upright text starts at the left of its box, on a baseline well below the top.
            if line.wmode or line.x - x > width / 2 + 1 or rise < height / 4:
                return None
            if height > 2.2 * font.size:
                return None
            if not words.isascii():
                has_soft_hyphen = SOFT_HYPHEN in words and SOFT_HYPHEN in words.rstrip()[:-1]
                if has_soft_hyphen or RIGHT_TO_LEFT.search(words):
                    return None
            if words[-2:].isdigit():
                figures.append(line)
            # A line that starts with a raised footnote mark is larger than its first glyph.
            size = font.size if rise > 0.6 * height else max(font.size, round(height / 1.2))
            bold = font.weight == "bold" or is_bold(font.name)
            left, top = x / SCALE, y / SCALE
            right, bottom = left + width / SCALE, top + height / SCALE
            lines.append(TextLine(left, top, right, bottom, words, size / SCALE, bold, len(lines)))
    return None if _has_raised_digit(figures) else lines


def _has_raised_digit(figures: list[_Line]) -> bool:
    """Tells whether a figure may end in a footnote mark.

    A footnote mark makes its line taller than others in that font, or breaks the grouping.
    """
    rises: dict[tuple[str, int], int] = {}
    for line in figures:
        rise = line.y - line.bbox.y
        usual = rises.setdefault((line.font.name, line.font.size), rise)
        if abs(rise - usual) > 1 or OVERLONG.search(line.text):
            return True
    return False


def _cleaned(lines: list[TextLine]) -> list[TextLine]:
    """Cleans the text of lines, and splits them into the cells that spaces or dots set apart."""
    cleaned: list[TextLine] = []
    for line in lines:
        text = line.text
        if not text.isascii():
            text = SHAPED.sub(_unshaped, text.replace("\xa0", " "))
        if not text.isprintable():
            text = UNPRINTABLE.sub("", re.sub(r"\s", " ", text))
        # These cheap tests spare most lines the search for `GAP`.
        has_sign = "$" in text and (" $ " in text or text.endswith(" $"))
        if has_sign or "   " in text or ("." in text and (".." in text or ". ." in text)):
            cleaned += _cells(line, text)
        elif text := text.strip():
            line.text = text.replace("  ", " ")
            cleaned.append(line)
    return cleaned


def _unshaped(run: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", run[0])


def _cells(line: TextLine, text: str) -> list[TextLine]:
    cells: list[TextLine] = []
    start = 0
    gaps = [gap.span() for gap in GAP.finditer(text)]
    gaps.append((len(text), len(text)))
    for end, resume in gaps:
        if words := " ".join(text[start:end].split()):
            left, right = _position(line, text, start), _position(line, text, end)
            cells.append(
                TextLine(
                    left, line.top, right, line.bottom, words, line.size, line.bold, line.order
                )
            )
        start = resume
    # Spaces after the number or title of a paragraph, or after a sentence, make no column.
    if len(cells) == 2 and cells[0].text[-1] in ".)" and len(cells[1].text) > RUNNING_TEXT:
        cells[0].extend(cells.pop())
    return cells


def _position(line: TextLine, text: str, index: int) -> float:
    return line.left + (line.right - line.left) * index / len(text)
