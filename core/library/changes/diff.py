"""Finds the sentences and rows in which two texts differ."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby, takewhile, zip_longest
from operator import attrgetter
from typing import NamedTuple

from core.library.documents import Passage
from core.library.passage_splitter import CONTINUED
from core.library.picture_marks import without_marks
from core.library.workers import Workers
from core.sentences import is_row, sentences

SECONDS = 20


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Sentences that stand together in one passage."""

    passage: Passage
    """That passage, with only these sentences as its text."""
    header: str = ""
    """The first row of their table, if they are rows."""


@dataclass(frozen=True, slots=True)
class Difference:
    """One place at which two texts differ. An insertion has no `old`, a deletion no `new`."""

    old: Excerpt | None
    new: Excerpt | None

    @property
    def text(self) -> str:
        return "\n".join(side.passage.text for side in (self.old, self.new) if side)


@dataclass(frozen=True, slots=True)
class Comparison:
    """How two texts differ."""

    differences: Sequence[Difference] = ()
    caveat: str = ""
    """What could not be compared, and why."""


class _Sentence(NamedTuple):
    passage: Passage
    start: int
    end: int
    words: str


async def compare(workers: Workers, old: Sequence[Passage], new: Sequence[Passage]) -> Comparison:
    """Compares two texts in a worker. Raises `Unreadable` if that takes too long."""
    return Comparison(await workers.run(differences, old, new, seconds=SECONDS))


def differences(old: Sequence[Passage], new: Sequence[Passage]) -> list[Difference]:
    """Returns the differences in reading order. Where lines and pages break is none."""
    before, after = list(_sentences(old)), list(_sentences(new))
    matcher = SequenceMatcher(None, [s.words for s in before], [s.words for s in after])
    found = []
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        gone, come = before[old_start:old_end], after[new_start:new_end]
        if "".join(s.words for s in gone) != "".join(s.words for s in come):
            found += [Difference(*pair) for pair in zip_longest(_excerpts(gone), _excerpts(come))]
    return found


def _sentences(passages: Sequence[Passage]) -> Iterator[_Sentence]:
    previous = ""
    for passage in passages:
        text = passage.text
        for start, end in sentences(text, _repeated_header(text, previous)):
            words = "".join(without_marks(text[start:end].removesuffix(CONTINUED)).split())
            if words:
                yield _Sentence(passage, start, end, words)
        previous = text


def _repeated_header(text: str, previous: str) -> int:
    """Returns the length of the lines that a table repeats because it goes on in a new passage.

    One new row moves all those repetitions, and they must not show as changes.
    """
    earlier = previous.split("\n")
    if not is_row(earlier[-1]):
        return 0
    header = _header(previous)
    known = earlier[: earlier.index(header) + 1]
    repeated = list(takewhile(known.__contains__, text.split("\n")))
    return sum(len(line) + 1 for line in repeated) if header in repeated else 0


def _header(text: str) -> str:
    """Returns the first row of the table with which a text ends."""
    rows = list(takewhile(is_row, reversed(text.split("\n"))))
    return rows[-1] if rows else ""


def _excerpts(run: Sequence[_Sentence]) -> Iterator[Excerpt]:
    for passage, together in groupby(run, attrgetter("passage")):
        first, *rest = together
        text = passage.text[first.start : (rest or [first])[-1].end]
        header = _header(passage.text[: first.end])
        yield Excerpt(replace(passage, text=text), "" if text.startswith(header) else header)
