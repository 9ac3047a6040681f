"""Cuts a reading into passages. None crosses a page or a heading, and no row is cut."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from core.library.documents import Passage
from core.library.reading import Cells, Heading, Paragraph, Reading, Table

SIZE = 1000
TABLE_SIZE = 2500
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")


def cut(reading: Reading) -> list[Passage]:
    cutter = _Cutter(reading.unit)
    for block in reading.blocks:
        cutter.turn_to(block.page)
        match block:
            case Heading():
                cutter.add_heading(block)
            case Paragraph():
                cutter.add_paragraph(block)
            case Table():
                cutter.add_table(block)
    cutter.flush()
    return cutter.passages


@dataclass
class _Cutter:
    unit: str
    passages: list[Passage] = field(default_factory=list)
    page: int | None = None
    headings: list[Heading] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    body: int = 0
    """Characters in `lines` besides headings, which wait for the text below them."""

    def turn_to(self, page: int | None) -> None:
        if page != self.page:
            self.flush()
            self.page = page

    def add_heading(self, heading: Heading) -> None:
        # On pages the locator is the page, so short sections can share a passage.
        if self.body > (SIZE // 2 if self.page else 0):
            self.flush()
        self.headings = [*(h for h in self.headings if h.level < heading.level), heading]
        self.lines.append(heading.text)

    def add_paragraph(self, paragraph: Paragraph) -> None:
        for line in paragraph.text.splitlines():
            for piece in _pieces(line):
                if self.body and self.body + len(piece) > SIZE:
                    self.flush()
                self.lines.append(piece)
                self.body += len(piece)

    def add_table(self, table: Table) -> None:
        # A short lead-in, such as "(in millions)", stays with its table.
        if self.body > SIZE // 2 or (table.cells and self.body):
            self.flush()
        for start, end in _spans(table.rows):
            if start:
                self.flush()
            lines = [line for line in (*table.header, *table.rows[start:end]) if line]
            self.lines += lines
            self.body += sum(map(len, lines))
            if table.cells and table.rows:
                self.flush(_range(table.cells, start, end))

    def flush(self, locator: str = "") -> None:
        if text := "\n".join(self.lines).strip():
            headings = tuple(" ".join(heading.text.split()) for heading in self.headings)
            locator = locator or (f"{self.unit} {self.page}" if self.page else " > ".join(headings))
            self.passages.append(Passage(len(self.passages), self.page, locator, headings, text))
        self.lines, self.body = [], 0


def _pieces(line: str) -> Iterator[str]:
    if len(line) <= SIZE:
        if line.strip():
            yield line
        return
    start = end = 0
    for stop in (*(gap.end() for gap in SENTENCE_END.finditer(line)), len(line)):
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
