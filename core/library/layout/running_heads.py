"""Finds what comes back in the margins page after page: running heads, feet and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter

from core.library.layout.lines import TextLine

MARGIN = 0.1
"""The share of a page's height, at the top and at the bottom, in which running heads stand."""
NEARBY = 4
"""Pages within which a line must come back. Left and right pages often differ."""
FRONT_MATTER = 50
"""How far a number among words may be from the page's own. Invoices count up too."""
OPENING_PAGES = 12
"""How many pages a cover and a table of contents may take."""
NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?![\d,]|\.\d)")
BARE = re.compile(r"\W*(\d{1,4}|[A-Z]-\d{1,3})\W*")
Pattern = tuple[str, int | None]
"""A line's text, or that text around a number and how far the number is from the page's own."""


@dataclass
class RunningHeads:
    """The running heads and feet of a document, by page."""

    lines: dict[int, list[TextLine]] = field(default_factory=lambda: defaultdict(list))
    first: dict[int, list[TextLine]] = field(default_factory=lambda: defaultdict(list))
    """Those of `lines` that say something which the pages before did not."""
    printed_numbers: dict[int, str] = field(default_factory=dict)

    def page_numbers(self) -> dict[int, str]:
        """Returns the printed numbers, and those that follow from them.

        The page that opens a chapter often bears none, and on a scan many cannot be read.
        """
        numbers = [(p, int(n)) for p, n in sorted(self.printed_numbers.items()) if n.isdecimal()]
        implied = {page - 1: "1" for page, number in numbers if number == 2 and page > 1}
        for (last, before), (page, number) in pairwise(numbers):
            if page - last == number - before:
                implied |= {last + step: str(before + step) for step in range(1, page - last)}
        return implied | self.printed_numbers

    def restarts(self) -> list[int]:
        """Returns the pages on which a part with its own page numbers begins, such as an annex."""
        numbers = [(p, int(n)) for p, n in sorted(self.printed_numbers.items()) if n.isdecimal()]
        return [
            # Its cover and contents have no numbers.
            last + 1 if page - last <= OPENING_PAGES else page - number + 1
            for (last, before), (page, number) in pairwise(numbers)
            if number < before and number <= 3
        ]


def find_running_heads(
    pages: dict[int, tuple[list[TextLine], float]], body_size: float
) -> RunningHeads:
    """Finds the running heads, given the lines and the height of each page."""
    rows = {page: list(_outer_rows(*pages[page], body_size)) for page in pages}
    seen: dict[Pattern, set[int]] = defaultdict(set)
    for page in rows:
        for line in (line for row in rows[page] for line in row):
            for pattern, _ in _patterns(line.text, page):
                seen[pattern].add(page)
    found = RunningHeads()
    for page in rows:
        nearby = range(page - NEARBY, page + NEARBY + 1)
        for line in (line for row in rows[page] for line in row):
            for pattern, number in _patterns(line.text, page):
                others = seen[pattern].intersection(nearby)
                if len(others) < (2 if number or len(pages) == 2 else 3):
                    continue
                found.lines[page].append(line)
                if number:
                    found.printed_numbers[page] = number
                if page == min(others) and not BARE.fullmatch(line.text):
                    found.first[page].append(line)
                break
    return found


def _outer_rows(lines: list[TextLine], height: float, body_size: float) -> Iterator[list[TextLine]]:
    """Yields the lines at the top of a page, and those at its bottom, that stand apart."""
    if not lines:
        return
    downwards = sorted(lines, key=attrgetter("top"))
    for inwards in (downwards[:7], downwards[:-8:-1]):
        for count, inner in enumerate(inwards[1:], 1):
            last, row = inwards[count - 1], inwards[:count]
            if max(inner.top - last.bottom, last.top - inner.bottom) < 0.6 * last.size:
                continue
            # Three abreast are left, middle and right. More are the header of a table.
            if sum(abs(line.top - last.top) < 2 for line in row) <= 3:
                yield [line for line in row if _may_run(line, height, body_size, count == 1)]
            break


def _may_run(line: TextLine, height: float, body_size: float, is_alone: bool) -> bool:
    # A web page that was printed has its page numbers wherever its text ends.
    if is_alone and BARE.fullmatch(line.text):
        return True
    # Larger type at the top may be a heading. At the foot it only shows that the body is small.
    if line.bottom > (1 - MARGIN) * height:
        return line.size <= 1.5 * body_size
    return line.top < MARGIN * height and line.size <= 1.15 * body_size


def _patterns(text: str, page: int) -> Iterator[tuple[Pattern, str]]:
    """Yields each way in which a line may come back, with the page number that it then holds."""
    bare = BARE.fullmatch(text)
    for number in NUMBER.finditer(text[:200]):
        offset = int(number[0]) - page
        if bare or abs(offset) <= FRONT_MATTER:
            around = f"{text[: number.start()]}#{text[number.end() :]}"
            yield (around, offset), bare[1] if bare else number[0]
    if not bare:
        yield (text, None), ""
