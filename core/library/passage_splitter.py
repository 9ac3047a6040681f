"""Splits a reading into passages. Each has one locator, and no row of a table is split."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from core.library.documents import Passage
from core.library.reading import Cells, Heading, Paragraph, Reading, Table

SIZE = 1000
TABLE_SIZE = 2500
SCRAP = 120
"""A closing line as short as this joins the passage before it."""
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


def split_into_passages(reading: Reading) -> list[Passage]:
    """Splits a reading into passages of about `SIZE` characters, or `TABLE_SIZE` for tables."""
    splitter = _Splitter(reading.unit)
    for block in reading.blocks:
        splitter.turn_to(block.page)
        match block:
            case Heading():
                splitter.add_heading(block)
            case Paragraph():
                splitter.add_paragraph(block)
            case Table():
                splitter.add_table(block)
    splitter.close()
    return [replace(p, locator=p.locator or _opening(p)) for p in splitter.passages]


def _opening(passage: Passage) -> str:
    """Makes a locator of a passage's first words, which a person can search the file for."""
    words = " ".join(passage.text.partition("\n")[0].split()[:5])[:40]
    return f'from "{words}"' if passage.ordinal else "beginning"


@dataclass
class _Splitter:
    """Collects lines, and ends a passage when it is full or a page or section ends."""

    unit: str
    passages: list[Passage] = field(default_factory=list)
    page: int | None = None
    headings: list[Heading] = field(default_factory=list)
    waiting: list[Heading] = field(default_factory=list)
    """Headings that go with the text below them, in whichever passage that lands."""
    lines: list[str] = field(default_factory=list)
    size: int = 0

    def turn_to(self, page: int | None) -> None:
        if page != self.page:
            self.close()
            self.page = page

    def add_heading(self, heading: Heading) -> None:
        # On pages the locator is the page, so short sections can share a passage.
        if self.size > (SIZE // 2 if self.page else 0):
            self._flush()
        self.waiting.append(heading)

    def add_paragraph(self, paragraph: Paragraph) -> None:
        for line in paragraph.text.splitlines():
            for piece in _pieces(line):
                if self.size and self.size + len(piece) > SIZE:
                    self._flush()
                self._add([piece])

    def add_table(self, table: Table) -> None:
        # A short lead-in, such as "(in millions)", stays with its table.
        if self.size > (0 if table.cells else SIZE // 2):
            self._flush()
        for start, end in _spans(table.rows):
            if start:
                self._flush()
            self._add([line for line in (*table.header, *table.rows[start:end]) if line])
            if table.cells and table.rows:
                self._flush(_range(table.cells, start, end))

    def close(self) -> None:
        self._add([])
        self._flush()

    def _add(self, lines: list[str]) -> None:
        for heading in self.waiting:
            self.headings = [*(h for h in self.headings if h.level < heading.level), heading]
            self.lines.append(heading.text)
        self.waiting = []
        self.lines += lines
        self.size += sum(map(len, lines))

    def _flush(self, locator: str = "") -> None:
        if text := "\n".join(self.lines).strip():
            headings = tuple(" ".join(heading.text.split()) for heading in self.headings)
            if not locator:
                locator = f"{self.unit} {self.page}" if self.page else " > ".join(headings)
            self._keep(Passage(len(self.passages), self.page, locator, headings, text))
        self.lines, self.size = [], 0

    def _keep(self, passage: Passage) -> None:
        last = self.passages[-1] if self.passages else None
        if last and len(passage.text) <= SCRAP and _continues(last, passage):
            self.passages[-1] = replace(last, text=f"{last.text}\n{passage.text}")
        else:
            self.passages.append(passage)


def _continues(last: Passage, passage: Passage) -> bool:
    same_place = (last.locator, last.headings) == (passage.locator, passage.headings)
    return same_place and len(last.text) < TABLE_SIZE + SIZE


def _pieces(line: str) -> Iterator[str]:
    """Splits a long line at the ends of sentences, into pieces of at most `SIZE`."""
    if len(line) <= SIZE:
        if line.strip():
            yield line
        return
    start = end = 0
    sentence_ends = [gap.end() for gap in SENTENCE_END.finditer(line)]
    for stop in [*sentence_ends, len(line)]:
        if stop - start > SIZE:
            yield from _wrapped(line[start:end])
            start = end
        end = stop
    yield from _wrapped(line[start:])


def _wrapped(text: str) -> list[str]:
    if len(text) > SIZE:
        return textwrap.wrap(text, SIZE, break_on_hyphens=False)
    return [text.strip()] if text.strip() else []


def _spans(rows: list[str]) -> Iterator[tuple[int, int]]:
    """Yields the start and end of each run of rows that fits into one passage."""
    start = size = 0
    for index, row in enumerate(rows):
        if size and size + len(row) > TABLE_SIZE:
            yield start, index
            start, size = index, 0
        size += len(row)
    yield start, len(rows)


def _range(cells: Cells, start: int, end: int) -> str:
    first, last = cells.row_numbers[start], cells.row_numbers[end - 1]
    area = f"{cells.first_column}{first}:{cells.last_column}{last}"
    return f"{cells.sheet}!{area}" if cells.sheet else area
