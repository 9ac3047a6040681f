"""Lines packed into messages that each fit a platform's limit."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

FENCE = "```"
_PAUSES = (re.compile(r"[.!?…]\s+|[。！？]"), re.compile(r"\s+"))


class Seam(IntEnum):
    """What comes before a line. The higher, the better a place to start a new message."""

    HEADING = 0
    LINE = 1
    ITEM = 2
    BLOCK = 3


@dataclass(frozen=True, slots=True)
class RenderedLine:
    text: str
    seam: Seam = Seam.LINE
    opening: str = ""
    """For a line of code, what opens its block, and opens it again in the next message."""


def units(text: str) -> int:
    """The length as platforms count it, in UTF-16 units."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def cuts(text: str, room: int, draw: Callable[[int, int], str]) -> Iterator[str]:
    """A line in pieces that each fit `room`, cut after sentences or words where it can be.

    `draw(start, end)` marks up one stretch of `text`, so no cut lands inside markup.
    """
    start = 0
    while len(text) - start > room or units(draw(start, len(text))) > room:
        end = _pause(text, start, _reach(start, min(len(text), start + room), room, draw))
        while end > start + 1 and units(draw(start, end)) > room:
            end -= 1  # An escape can depend on the next character, so shorter may be longer.
        yield draw(start, end)
        if (start := end) == len(text):
            return
    yield draw(start, len(text))


def _reach(start: int, end: int, room: int, draw: Callable[[int, int], str]) -> int:
    fitting = bisect_right(range(start + 1, end + 1), room, key=lambda at: units(draw(start, at)))
    return start + max(1, fitting)


def _pause(text: str, start: int, end: int) -> int:
    for pause, earliest in zip(_PAUSES, ((start + end) // 2, start + 1), strict=True):
        if found := [match.end() for match in pause.finditer(text, earliest, end)]:
            return found[-1]
    while start + 1 < end < len(text) and unicodedata.category(text[end]).startswith("M"):
        end -= 1
    return end


def pack(lines: Sequence[RenderedLine], limit: int) -> list[str]:
    """As few messages as good seams allow. Each line must fit one, with its fences."""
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
    size = units(_joined(None, lines[start]))
    choices = []
    for at in range(start + 1, len(lines)):
        line = lines[at]
        choices.append((line.seam > Seam.HEADING, size >= limit // 2, line.seam, at))
        size += units(_joined(lines[at - 1], line))
        if size + len(_closing(line)) > limit:
            return max(choices)[-1]
    return len(lines)


def _joined(previous: RenderedLine | None, line: RenderedLine) -> str:
    opening = f"{line.opening}\n" if line.opening else ""
    if previous is None:
        return opening + line.text
    if line.seam is Seam.LINE and line.opening == previous.opening:
        return f"\n{line.text}"
    gap = "\n\n" if line.seam is Seam.BLOCK else "\n"
    return _closing(previous) + gap + opening + line.text


def _closing(line: RenderedLine) -> str:
    return f"\n{FENCE}" if line.opening else ""
