"""Decides which short paragraphs are headings, by bookmarks and by how they stand out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from core.library.layout.lines import TextLine
from core.library.layout.pages import Piece
from core.library.layout.paragraphs import ITEM, Label
from core.library.reading import Block, Heading, Paragraph

LEVELS = 4
NUMBER = re.compile(r"\d+((?:\.\d+)*)\.? ")
WORD = re.compile(r"[^\W\d]{3}|[\u2e80-\u9fff]{2}")
Style = tuple[int, bool, int]


def count_sizes(lines: Iterable[TextLine], sizes: Counter[float]) -> None:
    """Adds up in `sizes` how much running text is set in each font size."""
    for line in lines:
        if len(line.text) > 20:
            sizes[line.size] += len(line.text)


def with_headings(
    pieces: list[Piece], body_size: float, bookmarks: Sequence[Heading] = ()
) -> list[Block]:
    """Turns each label into a heading with a level, or else into a paragraph."""
    placed = _with_bookmarks(pieces, bookmarks)
    labels = [p for p in placed if isinstance(p, Label) and _stands_out(p, body_size)]
    # What comes back page after page is a running head.
    repeats = Counter(label.text for label in labels)
    often = max(3, len({piece.page for piece in pieces}) // 5)
    styles = {label: _style(label) for label in labels if repeats[label.text] < often}
    levels = _levels(styles.values(), max((mark.level for mark in bookmarks), default=0))
    blocks: list[Block] = []
    for piece in placed:
        if not isinstance(piece, Label):
            blocks.append(piece)
        elif style := styles.get(piece):
            blocks.append(Heading(piece.text, levels[style], piece.page))
        else:
            blocks.append(Paragraph(piece.text, piece.page))
    return blocks


def _stands_out(label: Label, body_size: float) -> bool:
    text = label.text
    if not (label.size >= 1.18 * body_size or (label.bold and label.size >= 0.95 * body_size)):
        return False
    sentence = text[-1] in ".。" and (len(text) > 60 or label.size < 1.18 * body_size)
    item = bool(ITEM.match(text)) and not text[0].isdigit()
    if text[0].islower() or text[0] == "(" or text[-1] in ",;" or item or ": " in text[:20]:
        return label.size >= 1.18 * body_size and ": " in text
    return bool(WORD.search(text)) and (not sentence or any(map(str.isdigit, text[:8])))


def _style(label: Label) -> Style:
    """Sorts the more prominent first: larger, in capitals, less deeply numbered."""
    number = NUMBER.match(label.text)
    return -round(label.size), not label.text.isupper(), number[1].count(".") if number else 0


def _levels(styles: Iterable[Style], below: int) -> dict[Style, int]:
    """Gives each style a heading level.

    A rare style, as on a cover, shares its level with the next.
    """
    counts = Counter(styles)
    levels, level = {}, 1
    for style in sorted(counts):
        levels[style] = below + min(level, LEVELS)
        if counts[style] * 25 >= counts.total():
            level += 1
    return levels


def _with_bookmarks(pieces: list[Piece], bookmarks: Sequence[Heading]) -> list[Piece | Heading]:
    """Adds the bookmarks as headings.

    A bookmark takes the place of its words on the page, or else stands above the page.
    """
    pages: dict[int, list[Piece | Heading]] = defaultdict(list)
    for piece in pieces:
        pages[piece.page or 0].append(piece)
    for mark in bookmarks:
        page, name = pages[mark.page or 0], _letters(mark.text)
        for at, found in enumerate(page):
            if isinstance(found, Label) and name and _letters(found.text) == name:
                page[at] = Heading(found.text, mark.level, mark.page)
                break
        else:
            earlier = [at + 1 for at, block in enumerate(page) if isinstance(block, Heading)]
            page.insert(max(earlier, default=0), mark)
    return [piece for number in sorted(pages) for piece in pages[number]]


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()
