"""Turns the words of scanned pages into blocks, with the layout rules of any other page."""

import math
from collections.abc import Collection
from statistics import median

from core.library.layout.figures import CHART_FIGURES
from core.library.layout.headings import with_headings
from core.library.layout.legibility import is_gibberish
from core.library.layout.lines import FIGURE, TextLine, mirror, reads_leftwards
from core.library.layout.pages import Piece, as_labels, lay_out
from core.library.layout.paragraphs import Label
from core.library.ocr.words import Phrase, Word, direction, load
from core.library.picture_marks import MARK, picture_mark
from core.library.reading import Block, Box, Paragraph, Table

UNSURE = "OCR is unsure of the text, so words and figures may be wrong or missing"
SCATTERED = "this page is a scan, and its labels and figures may be out of place"
SURE = 0.85
UNSURE_SHARE = 0.2
"""A page is in doubt if more of its text than this has a confidence below `SURE`."""
POSTER = 0.1
"""A page is a poster if a larger share of its lines has twice the usual size."""
BODY_SIZE = 11
"""Each page is scaled as if its usual text had this size, in points."""


def with_scans(
    blocks: list[Block], scans: dict[int, str], typed: dict[int, list[Box]] | None = None
) -> list[Block]:
    """Adds the blocks of scanned pages to a document's own, in the order of the pages.

    A page's own text, such as a stamp or a comment, stays unless OCR saw it too. Within the boxes
    of `typed` it always stays, and what OCR saw there is left out.
    """
    typed = typed or {}
    pieces: list[Piece] = []
    for page in sorted(scans):
        phrases = [p for p in load(scans[page]) if p[0].text and not _is_in(p, typed.get(page, []))]
        for piece in _laid_out(_lines(phrases), page):
            # Large letters in a picture do not begin a section of the text around it.
            if page in typed and isinstance(piece, Label):
                pieces.append(Paragraph(piece.text, page))
            else:
                pieces.append(piece)
    seen = dict.fromkeys(scans.keys() - typed.keys(), "")
    scanned = with_headings(pieces, BODY_SIZE)
    for block in scanned:
        if block.page in seen:
            seen[block.page] += _letters(block)
    kept = [b for b in blocks if b.page not in seen or _letters(b) not in seen[b.page]]
    # The files inside a PDF have no page, and follow its last.
    last = max((block.page or 0 for block in blocks), default=0) and math.inf
    return sorted([*kept, *scanned], key=lambda block: block.page or last)


def _laid_out(lines: list[TextLine], page: int) -> list[Piece]:
    """Lays out a scan, and marks a poster or a chart. A poster has no tables."""
    is_poster = sum(line.size >= 2 * BODY_SIZE for line in lines) > max(2, POSTER * len(lines))
    pieces = lay_out(lines, page)
    is_chart = _stray_figures(pieces) >= CHART_FIGURES
    if is_poster and any(isinstance(piece, Table) for piece in pieces):
        pieces = [part for piece in pieces for part in as_labels(piece)]
    elif not is_chart:
        return pieces
    return [picture_mark("picture", page), *pieces]


def _stray_figures(pieces: list[Piece]) -> int:
    """Counts the figures that stand in neither a sentence nor a full table, as those of a chart."""
    loose = (part for piece in pieces for part in as_labels(piece) if not isinstance(part, Table))
    return sum(bool(FIGURE.match(label)) for part in loose for label in part.text.split("; "))


def scattered_pages(blocks: list[Block], scans: Collection[int]) -> set[int]:
    """Returns the scans that look like a chart or a poster, or have a table with gaps.

    No layout model sees a scan, so the labels of a chart can pass for a table.
    """

    def is_scattered(block: Block) -> bool:
        if isinstance(block, Table):
            return any(not cell.strip() for row in block.rows for cell in row.split("|"))
        return bool(MARK.fullmatch(block.text))

    return {b.page for b in blocks if b.page and b.page in scans and is_scattered(b)}


def unsure_pages(scans: dict[int, str]) -> list[int]:
    """Returns the pages of which OCR could not read a good part, or read as gibberish."""
    pages = []
    for page in sorted(scans):
        words = [word for phrase in load(scans[page]) for word in phrase]
        length = sum(abs(word.end - word.start) for word in words)
        unsure = sum(abs(word.end - word.start) for word in words if word.confidence < SURE)
        text = " ".join(word.text for word in words)
        if text.strip() and (unsure > UNSURE_SHARE * length or is_gibberish(text)):
            pages.append(page)
    return pages


def _is_in(phrase: Phrase, boxes: list[Box]) -> bool:
    def is_inside(word: Word) -> bool:
        middle = (word.start + word.end) / 2
        return any(a <= middle.real <= c and b <= middle.imag <= d for a, b, c, d in boxes)

    return 2 * sum(map(is_inside, phrase)) > len(phrase)


def _lines(phrases: list[Phrase]) -> list[TextLine]:
    """Makes level lines of the phrases, however the page lay on the scanner."""
    words = [word for phrase in phrases for word in phrase]
    if not words:
        return []
    usual = median(word.height for word in words) or 1
    scale = 1.2 * BODY_SIZE / usual
    level = scale / direction(words)
    lines = []
    for phrase in phrases:
        start, end = phrase[0].start * level, phrase[-1].end * level
        # Boxes grow and shrink with their letters, so only a large difference is another size.
        ratio = phrase[0].height / usual
        size = BODY_SIZE * (round(ratio * 2) / 2 if ratio > 1.4 else 1)
        top, text = (start + end).imag / 2 - 0.6 * size, " ".join(word.text for word in phrase)
        lines.append(TextLine(start.real, top, end.real, top + 1.2 * size, text, size))
    if reads_leftwards("".join(line.text for line in lines)):
        mirror(lines)
    return lines


def _letters(block: Block) -> str:
    text = "".join(block.header + block.rows) if isinstance(block, Table) else block.text
    return "".join(filter(str.isalnum, text))
