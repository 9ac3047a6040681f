"""Finds a quote again after the text around it has been edited, reflowed or cut differently."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, dropwhile

from core.library.documents import Passage

STRETCH = 2000
"""The passages that are searched at a time."""
OVERLAP = 100
"""More passages than any quote runs over."""
UNSPACED = "\u0e01-\u0eff\u3001-\u30ff\u3400-\u9fff\uff01-\uff5e"
LETTER = f"[^\\W{UNSPACED}]"
# A line can end anywhere in these scripts, so a space beside them means nothing.
GAP = re.compile(f" (?:(?=[{UNSPACED}])|(?<=[{UNSPACED}] ))")
# "50" does not stand in "500", "50.5" or "-50", nor "paid" in "unpaid".
JOINED = (
    rf"(?<={LETTER}){LETTER}|(?<=\d)[.,'’]\d|(?<=\d[.,'’])\d|(?<=[-−])\d"
    rf"|(?<={LETTER})[-'’]{LETTER}|(?<={LETTER}[-'’]){LETTER}"
)


def holder_of(quote: str, passages: Sequence[Passage], near: int) -> Passage | None:
    """Returns the passage that holds a quote, or None.

    Of several, it takes the one nearest to the ordinal `near`. If the quote runs on into later
    passages, their text is appended.
    """
    # Joining and searching all of a huge text at once would stop every other thread.
    found = (
        _holder_in(quote, passages[start : start + STRETCH + OVERLAP], near - start)
        for start in range(0, len(passages), STRETCH)
    )
    return min(filter(None, found), key=lambda one: abs(one.ordinal - near), default=None)


def _holder_in(quote: str, passages: Sequence[Passage], near: int) -> Passage | None:
    bodies, headers = _without_repeated_headers(passages)
    parts = [_flatten(f"{body}\n") for body in bodies]
    for at in range(1, len(parts)):
        if GAP.search(parts[at - 1][-1:] + parts[at][:1]):
            parts[at - 1] = parts[at - 1].rstrip()
    text = "".join(parts)
    starts = [0, *accumulate(map(len, parts))]
    # A quote from the top of a table's second part begins with the header that was repeated there.
    rows = "\n".join(dropwhile(lambda line: line in headers, quote.splitlines()))
    for wanted in (_flatten(quote).strip(), _flatten(rows).strip()):
        spans = [
            (bisect_right(starts, start) - 1, bisect_right(starts, start + len(wanted) - 1))
            for start in _offsets(wanted, text)
        ]
        if spans:
            first, end = min(spans, key=lambda span: abs(span[0] - near))
            whole = "\n".join([passages[first].text, *bodies[first + 1 : end]])
            return replace(passages[first], text=whole)
    return passages[0] if passages and not quote else None


def _offsets(wanted: str, text: str) -> Iterator[int]:
    """Yields each offset at which the wanted text stands as whole words and numbers."""
    start = text.find(wanted) if wanted else -1
    while start >= 0:
        joined = re.compile(JOINED)  # Slow the first time, so it is not done on import.
        if not joined.match(text, start) and not joined.match(text, start + len(wanted)):
            yield start
        start = text.find(wanted, start + 1)


def _without_repeated_headers(passages: Sequence[Passage]) -> tuple[list[str], set[str]]:
    """Returns each passage's text without repeated table headers, and those headers."""
    bodies: list[str] = []
    headers: set[str] = set()
    previous_rows: set[str] = set()
    for passage in passages:
        lines = passage.text.splitlines()
        repeated = []
        for line in lines[:-1]:
            if line not in previous_rows:
                break
            repeated.append(line)
        headers.update(repeated)
        bodies.append("\n".join(lines[len(repeated) :]))
        previous_rows = {line for line in lines if " | " in line}
    return bodies, headers


def _flatten(text: str) -> str:
    return GAP.sub("", re.sub(r"\s+", " ", text).lstrip())
