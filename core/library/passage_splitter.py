"""Splits a reading into passages. Each has one locator, and at most `LIMIT` characters."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from core.library.documents import Passage
from core.library.figure_blocks import Caption, Resumption
from core.library.reading import Block, Cells, Heading, Paragraph, Reading, Table

SIZE = 1000
TABLE_SIZE = 2500
LIMIT = 5000
"""No passage is longer, whatever its file holds."""
HEADER_SIZE = 1000
"""A table with a longer header is split into groups of columns."""
LEAD_IN = 600
"""The most text that moves to the next passage, to stay with the text that it introduces."""
LONGEST_NAME = 200
"""Of a heading in a passage's path, and of a title."""
CONTINUED = " ⟦continued in the next passage⟧"
CELL_BORDER = " | "
SCRAP = 120
"""A closing line as short as this joins the passage before it."""
SENTENCE_END = re.compile(r"[.!]\s+(?![\sa-z\d§])|[。！]")
"""A question mark is none, so that a question stays with its answer."""
CLAUSE_ENDS = ("? ", "？", "; ", ". ", ", ", " ")
"""Where to split a sentence that is too long for a passage, the best first."""


def split_into_passages(reading: Reading) -> list[Passage]:
    """Splits a reading into passages of about `SIZE` characters, or `TABLE_SIZE` for tables."""
    splitter = _Splitter(reading.unit, reading.is_deck)
    for block in reading.blocks:
        lead_in = splitter.lead_in_left_behind(block)
        splitter.turn_to(block.page)
        match block:
            case Heading():
                splitter.add_heading(block)
            case Paragraph():
                splitter.add_paragraph(block)
            case Table():
                splitter.add_table(block, lead_in)
    splitter.close()
    provisional = set(reading.provisional)
    return [
        Passage(
            passage.ordinal,
            passage.page,
            passage.locator or _opening(passage),
            passage.headings,
            _with_doubt(passage.text, reading.doubts.get(passage.page or 0)),
            is_provisional=passage.is_provisional or passage.page in provisional,
        )
        for passage in splitter.passages
    ]


def _with_doubt(text: str, doubt: str | None) -> str:
    return f"{text}\n⟦{doubt[:LONGEST_NAME]}⟧" if doubt else text


def _opening(passage: Passage) -> str:
    """Makes a locator of a passage's first words, which a person can search the file for."""
    words = " ".join(passage.text.partition("\n")[0].split()[:5])[:40]
    return f'from "{words}"' if passage.ordinal else "beginning"


@dataclass
class _Splitter:
    """Collects lines, and ends a passage when it is full or a page or section ends."""

    unit: str
    is_deck: bool = False
    passages: list[Passage] = field(default_factory=list)
    page: int | None = None
    headings: list[Heading] = field(default_factory=list)
    waiting: list[Heading] = field(default_factory=list)
    """Headings that go with the text below them, in whichever passage that lands."""
    lines: list[str] = field(default_factory=list)
    size: int = 0
    settled: int = 0
    """How many of the lines end with a table, and so cannot move on."""
    caption: str = ""
    """The lead-in of the table in `lines`, if that stands in the passage before."""
    lead_in: str = ""
    """The sentence that introduces the headings in `waiting`."""

    def lead_in_left_behind(self, block: Block) -> str:
        """Returns the sentence that introduces a table from the page before, or above its title.

        It cannot move, since a quote must stand on the page and in the section that it names.
        """
        if self.waiting:
            return self.lead_in
        return "" if block.page == self.page else self._last_lead_in()

    def _last_lead_in(self) -> str:
        line = self.lines[-1] if self.lines and self.page and self.unit == "page" else ""
        return SENTENCE_END.split(line)[-1] if line.endswith((":", "：")) else ""

    def turn_to(self, page: int | None) -> None:
        if page == self.page:
            return
        if self.is_deck and self.page:
            self.close()
            self.headings = []
        # A heading at the foot of a page goes with its text on the next.
        has_text = self.lines or (self.passages and self.passages[-1].page == self.page)
        if self.unit == "page" and has_text and self.page and page == self.page + 1:
            self._flush()
        else:
            self.close()
        self.page = page
        self.headings = [h for h in self.headings if not h.last_page or h.last_page >= (page or 0)]

    def add_heading(self, heading: Heading) -> None:
        if not self.waiting:
            self.lead_in = self._last_lead_in()
        # A passage bears one section's headings, so it holds no other section's text.
        if self.settled or self._has_own_text() or self._ends_page(heading):
            self._flush()
        # A slide inside another file may have nothing but a title.
        leaves_page = any(w.inner and heading.level <= w.level for w in self.waiting)
        if leaves_page or sum(len(waiting.text) + 1 for waiting in self.waiting) > LEAD_IN:
            self.close()
        if len(heading.text) <= LEAD_IN:
            self.waiting.append(heading)
        else:
            self.waiting.append(replace(heading, text=_shortened(heading.text)))
            self.add_paragraph(Paragraph(heading.text))
        if heading.inner and heading.inner.doubt:
            self._add([])  # Even a page without text has a passage, which says why.

    def _has_own_text(self) -> bool:
        """Tells whether the passage holds more than titles and a note such as `(in millions)`."""
        if not (self.size and self.page):
            return bool(self.size)
        last = self.lines[-1]
        is_note = last.startswith("(") and last.endswith(")")
        is_title = len(self.lines) == 1 and last.isupper()
        return not (self.size == len(last) <= SCRAP and (is_note or is_title))

    def _inner_page(self) -> Heading | None:
        """Returns the heading of the present page, in a file inside another."""
        return next((heading for heading in reversed(self.headings) if heading.inner), None)

    def _ends_page(self, heading: Heading) -> bool:
        page = self._inner_page()
        return page is not None and heading.level <= page.level

    def add_paragraph(self, paragraph: Paragraph) -> None:
        if isinstance(paragraph, Resumption):
            self._flush()
            self.headings = [h for h in self.headings if not isinstance(h, Caption)]
        for line in paragraph.text.splitlines():
            if self.size + len(line) > SIZE and self.size > 2 * SCRAP:
                self._flush_before(_introduces, LEAD_IN)
            # What is left is too little for a passage of its own, so the line begins beside it.
            taken = max(0, self.size - SCRAP)
            for index, piece in enumerate(pieces(line, SIZE, taken)):
                if index:
                    self._flush()
                self._add([piece])

    def add_table(self, table: Table, caption: str = "") -> None:
        if self.size and table.cells:
            self._flush()
        elif self.size > SIZE // 2:
            self._flush_before(_may_lead_in, SIZE + 2 * SCRAP)
        is_first = True
        for header, rows in _column_groups(table):
            for start, end, lines in _parts(rows):
                if not is_first:
                    self._flush()
                is_first = False
                self.caption = caption or self.caption
                self._add([line for line in (*header, *lines) if line])
                if table.cells and table.rows:
                    self._flush(_range(table.cells, start, end))
        self.settled = len(self.lines)

    def close(self) -> None:
        self._add([])
        self._flush()

    def _add(self, lines: list[str]) -> None:
        for heading in self.waiting:
            self.headings = [*(h for h in self.headings if h.level < heading.level), heading]
            self.lines.append(heading.text)
        self.waiting, self.lead_in = [], ""
        self.lines += lines
        self.size += sum(map(len, lines))

    def _flush_before(self, belongs_to_next: Callable[[list[str]], bool], most: int) -> None:
        """Ends the passage, but moves its last lines on if they introduce what comes next."""
        start = len(self.lines)
        while start > self.settled and not self.waiting:
            tail = self.lines[start - 1 :]
            if sum(len(line) + 1 for line in tail) > most or not belongs_to_next(tail):
                break
            start -= 1
        moved = self.lines[start:]
        del self.lines[start:]
        self._flush()
        self.lines, self.size = moved, sum(map(len, moved))

    def _flush(self, locator: str = "") -> None:
        names = [heading.text for heading in self.headings]
        if self.caption:
            names.append(self.caption)
        headings = tuple(_shortened(" ".join(name.split())) for name in names)
        if not locator:
            locator = f"{self.unit} {self.page}" if self.page else " > ".join(headings)
        inner = page.inner if (page := self._inner_page()) else None
        doubt, waits = (inner.doubt, inner.is_provisional) if inner else (None, False)
        for piece in pieces("\n".join(self.lines).strip(), LIMIT - 2 * LONGEST_NAME):
            text = _with_doubt(piece, doubt)
            self._keep(Passage(len(self.passages), self.page, locator, headings, text, waits))
        self.lines, self.size, self.settled, self.caption = [], 0, 0, ""

    def _keep(self, passage: Passage) -> None:
        last = self.passages[-1] if self.passages else None
        # The last rows of a table would bring its header along a second time.
        if last and len(passage.text) <= SCRAP and not self.settled and _continues(last, passage):
            self.passages[-1] = replace(last, text=f"{last.text}\n{passage.text}")
        else:
            self.passages.append(passage)


def _introduces(lines: list[str]) -> bool:
    """Tells whether lines are titles, questions or the opening of a list."""
    if sum(map(len, lines)) > 2 * SCRAP:
        return False
    end = lines[0].rstrip("*_ ")[-1:]
    return end in ":?：？" or (len(lines[0]) <= SCRAP and end not in ".!。;⟧")


def _may_lead_in(lines: list[str]) -> bool:
    """Tells whether lines are the last paragraph before a table, with short ones around it."""
    is_short = len(lines[0]) <= SCRAP and not lines[0].endswith(".")
    return is_short or not any(len(line) > SCRAP or line.endswith(".") for line in lines[1:])


def _shortened(text: str, most: int = LONGEST_NAME) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def _continues(last: Passage, passage: Passage) -> bool:
    same_place = (last.locator, last.headings) == (passage.locator, passage.headings)
    return same_place and len(last.text) < TABLE_SIZE + SIZE


def pieces(text: str, most: int, taken: int = 0) -> Iterator[str]:
    """Splits a text into pieces of at most `most` characters. The first has `taken` fewer."""
    if len(text) <= most - taken:
        if text.strip():
            yield text
        return
    start = 0
    while start < len(text):
        end = start + most - taken
        if end < len(text):
            end = _best_break(text, start, end)
        if piece := text[start:end].strip():
            yield piece
        start, taken = end, 0


def _best_break(text: str, start: int, end: int) -> int:
    """Returns the last end of a line or sentence in a span, or else that of a clause or word."""
    if (line_end := text.rfind("\n", start + 1, end + 1)) > 0:
        return line_end
    # A piece must hold more than a title.
    start += SCRAP
    ends = [gap.end() for gap in SENTENCE_END.finditer(text, start, end + 2) if gap.start() < end]
    if ends:
        return ends[-1]
    gaps = (text.rfind(gap, start, end) for gap in CLAUSE_ENDS)
    return next((at + 1 for at in gaps if at > 0), end)


def _column_groups(table: Table) -> Iterator[tuple[list[str], list[str]]]:
    """Yields a table's header and rows: whole, or for one group of its columns after another.

    Each group begins with the first column, which tells the rows apart.
    """
    if sum(len(line) + 1 for line in table.header) <= HEADER_SIZE:
        yield table.header, table.rows
        return
    *above, names = (line.split(CELL_BORDER) for line in table.header)
    if above or any(len(name) > LONGEST_NAME for name in names):
        # What is too long to repeat stands once in full.
        yield [], ["\n".join(table.header)]
    names = [_shortened(name) for name in names]
    rows = [row.split(CELL_BORDER) for row in table.rows] or [[""]]
    starts = [start for start, _ in _spans(names, HEADER_SIZE - LONGEST_NAME, len(CELL_BORDER))]
    for start, end in pairwise([*starts, None]):
        header, *lines = (
            CELL_BORDER.join(([_shortened(cells[0], SCRAP)] if start else []) + cells[start:end])
            for cells in (names, *rows)
        )
        yield [header], lines


def _parts(rows: list[str]) -> Iterator[tuple[int, int, list[str]]]:
    """Yields the start, the end and the lines of each run of rows that fits into one passage.

    Only a row that is too long for a passage of its own is split.
    """
    for start, end in _spans(rows, TABLE_SIZE):
        if end == start or len(rows[start]) <= TABLE_SIZE:
            yield start, end, rows[start:end]
            continue
        for piece, following in pairwise([*pieces(rows[start], TABLE_SIZE), None]):
            yield start, end, [f"{piece}{CONTINUED}" if following else f"{piece}"]


def _spans(texts: list[str], most: int, joint: int = 1) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each run of texts that is at most `most` long when joined."""
    start = size = 0
    for index, text in enumerate(texts):
        if size and size + len(text) > most:
            yield start, index
            start, size = index, 0
        size += len(text) + joint
    yield start, len(texts)


def _range(cells: Cells, start: int, end: int) -> str:
    first, last = cells.row_numbers[start], cells.row_numbers[end - 1]
    area = f"{cells.first_column}{first}:{cells.last_column}{last}"
    return f"{cells.sheet}!{area}" if cells.sheet else area
