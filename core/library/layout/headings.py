"""Decides which short paragraphs are headings, by bookmarks and by how they stand out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, takewhile

from core.library.figure_blocks import Aside, Caption
from core.library.layout.captions import names_a_figure, with_captions
from core.library.layout.lines import TextLine
from core.library.layout.pages import Piece
from core.library.layout.paragraphs import ITEM, Label
from core.library.layout.running_heads import OPENING_PAGES
from core.library.reading import Block, Heading, Paragraph, Table

LEVELS = 4
NUMBER = re.compile(r"\d+((?:\.\d+)*)\.?(?: |(?=[A-Z][a-z]))")
NUMBERED = re.compile(r"(\w+\s)?(\d{1,2}[A-Z]?|[IVX]+)\b")
REACH = 5
"""How many further pages a heading covers if it is neither large nor numbered."""
WORD = re.compile(r"[^\W\d]{3}|[\u2e80-\u9fff]{2}")
STEP = re.compile(r"\d{1,2} [A-Z].*\.$")
"""A sentence after a bare number, which alone may be bold."""
FILLED_FIELD = re.compile(r"[a-z]: [\d$€£«]")
FULL_STOP = re.compile(r"[a-z]{4}\. ")
LETTERED = re.compile(r"\(?([a-z]|[ivx]+)\) ")
CLAUSE = re.compile(r"((?:\d{1,2}\.)+\d{0,2}) (?:([^.]{3,80}\.) )?")
"""The number of a clause, and the title with which its paragraph may open."""
Style = tuple[int, bool, int]


def count_sizes(lines: Iterable[TextLine], sizes: Counter[float]) -> None:
    """Adds up in `sizes` how much running text is set in each font size."""
    for line in lines:
        if len(line.text) > 20:
            sizes[line.size] += len(line.text)


def with_headings(
    pieces: list[Piece],
    body_size: float,
    bookmarks: Sequence[Heading] = (),
    restarts: Sequence[int] = (),
) -> list[Block]:
    """Turns each label into a heading with a level, or else into a paragraph.

    `restarts` are the pages on which a new part begins, into which no earlier heading reaches.
    """
    placed = _with_bookmarks(pieces, bookmarks)
    labels = [p for p in placed if isinstance(p, Label) and _stands_out(p, body_size)]
    # What comes back page after page is a running head.
    repeats = Counter(label.text for label in labels)
    often = max(3, len({piece.page for piece in pieces}) // 5)
    recurring = {label for label in labels if repeats[label.text] >= often}
    labels = [label for label in labels if label not in recurring]
    captions = set(filter(names_a_figure, labels))
    styles = {label: _style(label) for label in labels if label not in captions}
    marked_levels = max((mark.level for mark in bookmarks), default=0)
    levels = _levels(styles.values(), marked_levels)
    lowest = marked_levels + LEVELS + 1
    end = (pieces[-1].page or 0) if pieces else 0
    contents = _contents_pages(pieces, [1, *restarts])
    blocks: list[Block] = []
    above: list[Label] = []
    for piece in _with_titles_first(placed, recurring, styles):
        if isinstance(piece, Heading):
            above = []
            blocks.append(replace(piece, last_page=piece.page) if piece.page in contents else piece)
        elif not isinstance(piece, Label):
            blocks.append(piece)
        elif style := styles.get(piece):
            if above and _interrupts(above[-1], piece):
                above.pop()
            above = [*takewhile(partial(_encloses, piece, levels), above), piece]
            level = min(levels[style], levels[min(levels)] + len(above) - 1)
            last_page = _last_page(piece, body_size, contents, restarts, end)
            blocks.append(Heading(piece.text, level, piece.page, last_page))
        elif captions and piece in captions:
            last = blocks[-1] if blocks else None
            if isinstance(last, Caption) and last.page == piece.page:
                blocks[-1] = replace(last, text=f"{last.text} {piece.text}")
            else:
                blocks.append(Caption(piece.text, lowest, piece.page))
        else:
            blocks.append((Aside if piece.is_aside else Paragraph)(piece.text, piece.page))
    return with_captions(list(_with_clause_titles(blocks)), lowest)


def _with_titles_first(
    pieces: list[Piece | Heading], recurring: set[Label], styles: dict[Label, Style]
) -> list[Piece | Heading]:
    """Moves a badge that opens a page, such as a rating, below the larger title beside it."""
    pieces = [*pieces]
    for at in range(len(pieces) - 1 if recurring else 0):
        badge, title = pieces[at : at + 2]
        opens_page = at == 0 or pieces[at - 1].page != badge.page
        if not (isinstance(badge, Label) and opens_page and badge.page == title.page):
            continue
        is_larger = isinstance(title, Label) and title in styles and title.size > badge.size
        if badge in recurring and (is_larger or isinstance(title, Heading)):
            pieces[at : at + 2] = title, badge
    return pieces


def _with_clause_titles(blocks: list[Block]) -> Iterator[Block]:
    """Ends a numbered heading at a later clause whose title only opens its paragraph."""
    level = 0
    number: list[int] = []
    for block in blocks:
        if isinstance(block, Heading) and not isinstance(block, Caption):
            clause = CLAUSE.match(block.text)
            level, number = block.level, _clause_number(clause) if clause else []
        elif number and isinstance(block, Paragraph) and (clause := CLAUSE.match(block.text)):
            later = _clause_number(clause)
            if len(later) == len(number) and later <= number:
                number = []  # A list has begun, and higher numbers will be its items.
            elif len(later) == len(number) and clause[2] and _is_in_title_case(clause[2]):
                number = later
                yield Heading(clause[0].rstrip(), level, block.page)
                yield Paragraph(block.text[clause.end() :], block.page)
                continue
        yield block


def _clause_number(clause: re.Match[str]) -> list[int]:
    return [int(part) for part in clause[1].split(".") if part]


def _is_in_title_case(text: str) -> bool:
    """Tells whether more than half of the longer words begin with a capital."""
    words = [word for word in text.split() if len(word) > 3 and word[0].isalpha()]
    return 2 * sum(word[0].isupper() for word in words) > len(words)


def _last_page(
    heading: Label, body_size: float, contents: set[int], restarts: Sequence[int], end: int
) -> int | None:
    """Returns the page beyond which a heading cannot reach, even if no other follows."""
    if heading.page in contents:
        return heading.page
    ends = [start - 1 for start in restarts if start > heading.page]
    if heading.size < 1.15 * body_size and not NUMBERED.match(heading.text):
        ends.append(heading.page + REACH)
    return min((page for page in ends if page < end), default=None)


def _encloses(inner: Label, levels: dict[Style, int], outer: Label) -> bool:
    """Whether a heading's section goes on past another heading.

    Capitals or bold alone are weak signs of rank, so they count only on one page.
    """
    if levels[_style(outer)] >= levels[_style(inner)]:
        return False
    is_chapter = outer.size >= 1.15 * inner.size or bool(NUMBERED.match(outer.text))
    return is_chapter or inner.page == outer.page


def _interrupts(last: Label, heading: Label) -> bool:
    """Tells whether a heading goes on with a numbering that `last`, such as `CAUTION`, broke."""
    number = NUMBER.match(heading.text)
    goes_on = bool(number and number[1] and not number[1].endswith(".1"))
    return goes_on and not NUMBERED.match(last.text) and last.size < 1.15 * heading.size


def _contents_pages(pieces: list[Piece], starts: list[int]) -> set[int]:
    """Finds the tables of contents: pages on which most lines end in a rising page number."""
    last_page = max((piece.page or 0 for piece in pieces), default=0)
    lines: dict[int, list[str]] = defaultdict(list)
    opening = {page for start in starts for page in range(start, start + OPENING_PAGES)}
    for piece in pieces:
        if (page := piece.page or 0) in opening:
            lines[page] += piece.rows if isinstance(piece, Table) else [piece.text]
    pages = set()
    for page, texts in lines.items():
        ends = [text.rpartition(" ")[2] for text in texts]
        numbers = [int(end) for end in ends if end.isdecimal() and len(end) < 5]
        rising = sum(a <= b <= 2 * last_page for a, b in pairwise(numbers))
        if rising >= max(2, 0.4 * len(texts), 0.75 * (len(numbers) - 1)):
            pages.add(page)
    return pages


def _stands_out(label: Label, body_size: float) -> bool:
    text = label.text
    if not (label.size >= 1.18 * body_size or (label.bold and label.size >= 0.95 * body_size)):
        return False
    if _is_plain_text(label, body_size):
        return False
    # A report may head its sections with its findings. Much larger type is another part's body.
    is_finding = label.bold and 1.05 <= label.size / body_size < 1.18 and len(text) > 60
    if is_finding and text[0].isupper() and text[-1] not in ",;":
        return True
    sentence = text[-1] in ".。" and (len(text) > 60 or label.size < 1.18 * body_size)
    if LETTERED.match(text) and text[-1].isalpha():
        return _is_in_title_case(text)
    item = bool(ITEM.match(text)) and not text[0].isdigit()
    if text[0].islower() or text[0] == "(" or text[-1] in ",;" or item or ": " in text[:20]:
        return label.size >= 1.18 * body_size and ": " in text
    # A line counts as bold by its first letter, so a sentence may only open in bold.
    is_title = any(map(str.isdigit, text[:8])) and (len(text) <= 60 or _is_in_title_case(text))
    return bool(WORD.search(text)) and (not sentence or is_title)


def _is_plain_text(label: Label, body_size: float) -> bool:
    """Tells a step, a filled field or a few sentences from a heading in the same type."""
    text = label.text
    if text[0].isdigit():
        return bool(STEP.match(text)) and (len(text) > 30 or not _is_in_title_case(text))
    if label.bold:
        return label.size < 1.18 * body_size and bool(FILLED_FIELD.search(text))
    return bool(FULL_STOP.search(text))


def _style(label: Label) -> Style:
    """Sorts the more prominent first: larger, in capitals, less deeply numbered."""
    number = NUMBER.match(label.text)
    return (
        -round(label.size),
        not _is_in_capitals(label.text),
        number[1].count(".") if number else 0,
    )


def _is_in_capitals(text: str) -> bool:
    """Tells a heading that is set in capitals from an abbreviation such as `COVID-19`."""
    return text.isupper() and (" " in text or (text.isalpha() and len(text) > 5))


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

    A bookmark takes the place of its words on the page. Failing that, it stands above the text
    that opens with them, or else above the page.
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
            start = max(earlier, default=0)
            places = (at for at in range(start, len(page)) if _opens_with(page[at], name))
            page.insert(next(places, start), mark)
    return [piece for number in sorted(pages) for piece in pages[number]]


def _opens_with(piece: Piece | Heading, letters: str) -> bool:
    text = "".join([*piece.header, *piece.rows][:1]) if isinstance(piece, Table) else piece.text
    return _letters(text[: 2 * len(letters) + 10]).startswith(letters)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).casefold()
