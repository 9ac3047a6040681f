"""Keeps a spreadsheet's long tables out of the first request, since a query reads them better."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from core.library.attachments import is_spreadsheet
from core.library.documents import Passage

LEAST_PASSAGES = 3


@dataclass(frozen=True, slots=True)
class LongTables:
    """The tables of one file that take several passages each."""

    tables: list[tuple[Passage, Passage]]
    """The first and the last passage of each."""

    @classmethod
    def of(cls, name: str, passages: Sequence[Passage]) -> "LongTables":
        """Find them by the header that their passages repeat. Only a spreadsheet has any."""
        if not is_spreadsheet(name):
            return cls([])
        runs = groupby(passages, lambda p: (p.headings, p.text.partition("\n")[0]))
        tables = (_ends(run) for _, run in runs)
        return cls([(a, b) for a, b in tables if b.ordinal - a.ordinal + 1 >= LEAST_PASSAGES])

    def surplus(self, best_first: Iterable[Passage]) -> set[int]:
        """Return the ordinals to leave out: all but each table's best passage.

        That one shows the columns, and is the likeliest to hold a row that is asked for.
        """
        ranked = [passage.ordinal for passage in best_first]
        left_out = set()
        for first, last in self.tables:
            ordinals = range(first.ordinal, last.ordinal + 1)
            left_out.update([ordinal for ordinal in ranked if ordinal in ordinals][1:])
        return left_out

    def describe(self) -> list[str]:
        """Say how far each table runs, and how to read all of it."""
        return [
            f"A table runs from {first.locator} to {last.locator}. Most of its rows are "
            "not shown, so use query_sheet."
            for first, last in self.tables
        ]


def _ends(run: Iterator[Passage]) -> tuple[Passage, Passage]:
    first = next(run)
    return first, max(run, key=attrgetter("ordinal"), default=first)
