"""The vector index: a file with one quantised vector a passage, in the order of their ids."""

import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from core.library.search.passage_selection import PassageSelection
from core.library.search.vector.encoder import Floats

SHORTLIST = 1000
FAR = 1 << 14
CHUNK = 20_000
NO_FILE = (0, 0, 0)

Records = NDArray[np.void]
Integers = NDArray[np.int64]


def layout(size: int) -> np.dtype[np.void]:
    """Returns the type of one record in the file, for vectors of this size.

    `text` is a hash of what was embedded. A `scale` of 0 means that there is no vector.
    """
    signs = ("signs", "<u8", (math.ceil(size / 64),))
    fields = [("passage", "<i8"), ("text", "<i8"), signs, ("scale", "<f8"), ("bytes", "i1", size)]
    return np.dtype(fields)


def quantise(vectors: Floats) -> Records:
    """Turns vectors into records that hold one byte, and one sign bit, for each dimension."""
    count, size = vectors.shape
    records = np.zeros(count, layout(size))
    records["scale"] = np.abs(vectors).max(axis=1) / 127
    records["bytes"] = np.rint(vectors / np.maximum(records["scale"], 1e-12)[:, None])
    records["signs"] = _signs_of(vectors)
    return records


def _signs_of(vectors: Floats) -> NDArray[np.uint64]:
    count, size = vectors.shape
    bits = np.zeros((count, size + -size % 64), np.bool_)
    bits[:, :size] = vectors > 0
    return np.packbits(bits, axis=1).view("<u8")


class VectorIndex:
    """The index file at one moment. The signs are held in memory and the bytes are mapped."""

    def __init__(self, file: Path, size: int, before: "VectorIndex | None" = None) -> None:
        """Opens the file, reading only what has been added since `before`.

        The index ends before the first damaged record, so the passages from there on are embedded
        again.
        """
        self.file, self.size = file, size
        self.records: Records = np.zeros(0, layout(size))
        self._file_state = NO_FILE
        if file.exists():
            with file.open("rb") as stream:
                status = os.fstat(stream.fileno())
                self._file_state = _state_of(status)
                if count := status.st_size // self.records.itemsize:
                    self.records = np.asarray(np.memmap(stream, layout(size), "r", shape=count))
        if before and not before._has_grown_into(self):
            before = None  # The file was rewritten, so nothing that was read from it holds.
        start = len(before) if before else 0
        sound = start + _count_sound(self.records[start:], before.last if before else 0)
        self._is_damaged = sound < len(self)
        self.records = self.records[:sound]
        added = self.records[start:]
        columns = [added["passage"], added["text"], added["scale"] > 0, added["signs"].T]
        if before:
            kept = [before.passages, before.texts, before._present, before._signs]
            columns = [np.concatenate(pair, axis=-1) for pair in zip(kept, columns, strict=True)]
        self.passages: Integers = np.ascontiguousarray(columns[0])
        self.texts: Integers = np.ascontiguousarray(columns[1])
        self._present: NDArray[np.bool_] = columns[2]
        self._signs: NDArray[np.uint64] = np.ascontiguousarray(columns[3])
        self._penalties: WeakKeyDictionary[PassageSelection, NDArray[np.uint16]] = (
            WeakKeyDictionary()
        )

    def __len__(self) -> int:
        return len(self.records)

    @property
    def last(self) -> int:
        """The id up to which every passage has its record."""
        return int(self.passages[-1]) if len(self) else 0

    def current(self) -> "VectorIndex":
        """Returns this index, or a new one if the file has changed."""
        try:
            file_state = _state_of(self.file.stat())
        except FileNotFoundError:
            file_state = NO_FILE
        return self if file_state == self._file_state else VectorIndex(self.file, self.size, self)

    def _has_grown_into(self, later: "VectorIndex") -> bool:
        return self._file_state[0] == later._file_state[0] and len(self) < len(later)

    def covers(self, passages: Sequence[int]) -> list[bool]:
        """Tells for each passage whether it has a vector."""
        if not len(self):
            return [False] * len(passages)
        rows = np.searchsorted(self.passages, passages).clip(max=len(self) - 1)
        return list((self.passages[rows] == passages) & self._present[rows])

    def nearest(
        self, vector: Floats, among: PassageSelection, depth: int
    ) -> list[tuple[int, float]]:
        """Returns the selected passages nearest to a vector, with their cosines.

        The signs pick a shortlist, and the bytes rank it.
        """
        starts = np.searchsorted(self.passages, among.starts)
        counts = np.searchsorted(self.passages, among.stops) - starts
        if counts.sum() <= 2 * SHORTLIST:
            rows = _rows(starts, counts)
        else:
            if among not in self._penalties:
                penalty = np.full(len(self), FAR, np.uint16)
                penalty[_rows(starts, counts)] = 0
                penalty[~self._present] = FAR
                self._penalties[among] = penalty
            rows = self._shortlist(vector, self._penalties[among])
        rows = rows[self._present[rows]]
        cosines = np.einsum("ij,j->i", self.records["bytes"][rows], vector)
        cosines = cosines * self.records["scale"][rows]
        best = np.argsort(-cosines, kind="stable")[:depth]
        return list(zip(self.passages[rows[best]].tolist(), cosines[best].tolist(), strict=True))

    def _shortlist(self, vector: Floats, penalty: NDArray[np.uint16]) -> Integers:
        signs, distances = _signs_of(vector[None])[0], penalty.copy()
        # In pieces that stay in the processor's cache.
        for start in range(0, len(self), CHUNK):
            differing = np.bitwise_count(self._signs[:, start : start + CHUNK] ^ signs[:, None])
            distances[start : start + CHUNK] += differing.sum(axis=0, dtype=np.uint16)
        # One in sixteen is enough to tell how far the shortlist reaches, with some to spare.
        reach = SHORTLIST // 10
        furthest = min(int(np.partition(distances[::16], reach)[reach]), FAR - 1)
        rows = np.flatnonzero(distances <= furthest)
        return np.sort(rows[np.argsort(distances[rows], kind="stable")[:SHORTLIST]])

    def append(self, records: Records) -> None:
        if self._is_damaged:
            # Cutting the file short would crash whoever has it mapped.
            self._rewrite(np.arange(len(self)), detached=False)
        with self.file.open("ab") as stream:
            # A crash or a full disk may have left part of a record.
            stream.truncate(self.records.nbytes)
            stream.write(records.tobytes())
            stream.flush()
            os.fsync(stream.fileno())

    def keep(self, passages: Iterable[int]) -> None:
        """Rewrites the file with the records of these passages only."""
        self._rewrite(np.flatnonzero(np.isin(self.passages, list(passages))), detached=False)

    def detach(self) -> None:
        """Detaches every vector from its passage, and keeps it for reuse by its text."""
        self._rewrite(np.arange(len(self)), detached=True)

    def _rewrite(self, rows: Integers, detached: bool) -> None:
        new_file = self.file.with_suffix(".new")
        with new_file.open("wb") as stream:
            for start in range(0, len(rows), CHUNK):
                records = self.records[rows[start : start + CHUNK]]
                if detached:
                    records["passage"] = 0
                stream.write(records.tobytes())
            stream.flush()
            os.fsync(stream.fileno())
        new_file.replace(self.file)


def _state_of(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _count_sound(records: Records, last_passage: int) -> int:
    """Counts the records before the first that cannot be as it was written."""
    in_order = np.diff(records["passage"], prepend=last_passage) >= 0
    zeroed = (records["passage"] == 0) & (records["text"] == 0)
    sound = in_order & ~zeroed & (records["scale"] >= 0) & (records["scale"] <= 1)
    return len(records) if sound.all() else int(sound.argmin())


def _rows(starts: Integers, counts: Integers) -> Integers:
    """Returns every row number in these ranges."""
    offsets: Integers = np.repeat(starts - counts.cumsum() + counts, counts)
    return offsets + np.arange(len(offsets))
