"""Turns the words of scanned pages into blocks, with the layout rules of any other page."""

from statistics import median

from core.library.layout.headings import with_headings
from core.library.layout.lines import TextLine, mirror, reads_leftwards
from core.library.layout.pages import lay_out
from core.library.ocr.words import Phrase, direction, load
from core.library.reading import Block, Table

BODY_SIZE = 11
"""Each page is scaled as if its usual text had this size, in points."""


def with_scans(blocks: list[Block], scans: dict[int, str]) -> list[Block]:
    """Adds the blocks of scanned pages to a document's own, in the order of the pages.

    A page's own text, such as a stamp or a comment, stays unless OCR saw it too.
    """
    pieces = [piece for page in sorted(scans) for piece in lay_out(_lines(load(scans[page])), page)]
    seen = dict.fromkeys(scans, "")
    scanned = with_headings(pieces, BODY_SIZE)
    for block in scanned:
        seen[block.page or 0] += _letters(block)
    kept = [b for b in blocks if b.page not in seen or _letters(b) not in seen[b.page]]
    return sorted([*kept, *scanned], key=lambda block: block.page or 0)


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
