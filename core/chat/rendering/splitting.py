"""Splits long lines, and packs lines into messages that each fit a platform's limit."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

FENCE = "```"
_SENTENCE_END = re.compile(r"[.!?…]\s+|[。！？]")
_WORD_END = re.compile(r"\s+")


class Boundary(IntEnum):
    """What comes before a line. The higher, the better a place to start a new message."""

    HEADING = 0
    LINE = 1
    ITEM = 2
    BLOCK = 3


@dataclass(frozen=True, slots=True)
class RenderedLine:
    """One line in a platform's markup."""

    text: str
    boundary: Boundary = Boundary.LINE
    opening: str = ""
    """For a line of code, what opens its block, and opens it again in the next message."""


def utf16_length(text: str) -> int:
    """Return the length of text as platforms count it, in UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split_line(text: str, room: int, render: Callable[[int, int], str]) -> Iterator[str]:
    """Split a line into pieces that each fit `room`, after sentences or words where possible.

    `render(start, end)` marks up one range of `text`, so no cut lands inside markup.
    """
    start = 0
    while len(text) - start > room or utf16_length(render(start, len(text))) > room:
        furthest = _furthest_end(start, min(len(text), start + room), room, render)
        end = _best_cut(text, start, furthest)
        while end > start + 1 and utf16_length(render(start, end)) > room:
            end -= 1  # An escape can depend on the next character, so shorter may be longer.
        yield render(start, end)
        if end == len(text):
            return
        start = end
    yield render(start, len(text))


def _furthest_end(start: int, end: int, room: int, render: Callable[[int, int], str]) -> int:
    fitting = bisect_right(
        range(start + 1, end + 1), room, key=lambda at: utf16_length(render(start, at))
    )
    return start + max(1, fitting)


def _best_cut(text: str, start: int, end: int) -> int:
    middle = (start + end) // 2
    for pattern, earliest in ((_SENTENCE_END, middle), (_WORD_END, start + 1)):
        matches = list(pattern.finditer(text, earliest, end))
        if matches:
            return matches[-1].end()
    # An accent stays with its letter, unless the accents alone would fill half a message.
    for at in range(end, middle, -1):
        if at == len(text) or not unicodedata.category(text[at]).startswith("M"):
            return at
    return end


def pack(lines: Sequence[RenderedLine], limit: int) -> list[str]:
    """Join lines into as few messages as good boundaries allow.

    Each line must fit one message, with its fences.
    """
    parts = []
    start = 0
    while start < len(lines):
        end = _end_of_part(lines, start, limit)
        part = lines[start:end]
        if any(line.text.strip() for line in part):
            pieces = map(_joined, [None, *part], part)
            parts.append("".join(pieces) + _closing(part[-1]))
        start = end
    return parts


def _end_of_part(lines: Sequence[RenderedLine], start: int, limit: int) -> int:
    """Choose the line with which the next message begins."""
    size = utf16_length(_joined(None, lines[start]))
    choices = []
    for at in range(start + 1, len(lines)):
        line = lines[at]
        keeps_heading_with_text = line.boundary > Boundary.HEADING
        is_half_full = size >= limit // 2
        choices.append((keeps_heading_with_text, is_half_full, line.boundary, at))
        size += utf16_length(_joined(lines[at - 1], line))
        if size + len(_closing(line)) > limit:
            return max(choices)[-1]
    return len(lines)


def _joined(previous: RenderedLine | None, line: RenderedLine) -> str:
    """Return a line with the gap and the fences that go between it and the previous one."""
    opening = f"{line.opening}\n" if line.opening else ""
    if previous is None:
        return opening + line.text
    if line.boundary is Boundary.LINE and line.opening == previous.opening:
        return f"\n{line.text}"
    gap = "\n\n" if line.boundary is Boundary.BLOCK else "\n"
    return _closing(previous) + gap + opening + line.text


def _closing(line: RenderedLine) -> str:
    return f"\n{FENCE}" if line.opening else ""
