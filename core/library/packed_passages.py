"""Holds all the passages of a file, however many, without an object for each.

No other thread runs while Python collects garbage, frees a list or pickles one. With a hundred
thousand passages, each of these would hold up the event loop for a tenth of a second or more.
"""

import marshal
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import islice, starmap
from operator import attrgetter
from typing import overload

from core.library.documents import Passage

BATCH = 1000
VALUES = attrgetter(*(field.name for field in fields(Passage)))


@dataclass(frozen=True, slots=True)
class _Batch:
    """Python code pickles such a class, which lets other threads run between two batches."""

    packed: bytes

    def unpack(self) -> list[Passage]:
        return list(starmap(Passage, marshal.loads(self.packed)))


class PackedPassages(Sequence[Passage]):
    """A sequence of passages that is unpacked a batch at a time.

    Its length and a short slice are quick. Make it, and go through all of it, only on a thread.
    """

    def __init__(self, passages: Iterable[Passage] = ()) -> None:
        self._first: list[Passage] = []
        """Most files have no more than these, and then nothing is packed."""
        self._batches: list[_Batch] = []
        self._length = 0
        rest = iter(passages)
        while batch := list(islice(rest, BATCH)):
            self.add_batch(batch)

    def add_batch(self, passages: Iterable[Passage]) -> None:
        """Appends `BATCH` passages. Only the last batch may have fewer."""
        batch = list(passages)
        if self._first:
            self._batches.append(_Batch(marshal.dumps(list(map(VALUES, batch)))))
        else:
            self._first = batch
        self._length += len(batch)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Passage]:
        yield from self._first
        for batch in self._batches:
            yield from batch.unpack()

    @overload
    def __getitem__(self, at: int) -> Passage: ...
    @overload
    def __getitem__(self, at: slice) -> list[Passage]: ...
    def __getitem__(self, at: int | slice) -> Passage | list[Passage]:
        places = range(self._length)[at]
        if isinstance(places, int):
            return self._batch(places // BATCH)[places % BATCH]
        batches = {number: self._batch(number) for number in {place // BATCH for place in places}}
        return [batches[place // BATCH][place % BATCH] for place in places]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"PackedPassages({self._length} passages)"

    def _batch(self, number: int) -> list[Passage]:
        return self._batches[number - 1].unpack() if number else self._first
