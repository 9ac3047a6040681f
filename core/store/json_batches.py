"""Writes and reads a long JSON array in batches, since one long call would hold the GIL.

Each batch has a line of its own, and the whole is still one array.
"""

from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from itertools import islice
from typing import TypeVar

BATCH = 500

T = TypeVar("T")


def dump(items: Iterable[T], as_array: Callable[[list[T]], bytes]) -> bytes:
    """Write the items as one array. `as_array` must write no line break."""
    pieces, rest = [b"["], iter(items)
    while batch := list(islice(rest, BATCH)):
        if len(pieces) > 1:
            pieces.append(b",\n")
        pieces.append(as_array(batch)[1:-1])
    return b"".join([*pieces, b"]"])


def load(array: bytes, from_array: Callable[[bytes], list[T]]) -> Iterator[T]:
    """Read what `dump` wrote, or an array on a single line."""
    for number, line in enumerate(BytesIO(array)):
        opened = line if number == 0 else b"[" + line
        yield from from_array(opened[:-2] + b"]" if line.endswith(b",\n") else opened)
