"""Finds a quote again after the text around it has been edited, reflowed or cut differently."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, dropwhile, takewhile

from core.library.documents import Passage

UNSPACED = "\u0e01-\u0eff\u3001-\u30ff\u3400-\u9fff\uff01-\uff5e"
LETTER = f"[^\\W{UNSPACED}]"
# A line can end anywhere in these scripts, so a space beside them means nothing.
GAP = re.compile(f" (?:(?=[{UNSPACED}])|(?<=[{UNSPACED}] ))")
# "50" does not stand in "500", "50.5" or "-50", nor "paid" in "unpaid".
JOINED = re.compile(
    rf"(?<={LETTER}){LETTER}|(?<=\d)[.,'’]\d|(?<=\d[.,'’])\d|(?<=[-−])\d"
    rf"|(?<={LETTER})[-'’]{LETTER}|(?<={LETTER}[-'’]){LETTER}"
)


def holder_of(quote: str, passages: Sequence[Passage], near: int) -> Passage | None:
    """The passage nearest to an ordinal that holds the quote, with any that the quote runs into."""
    bodies, headers = _without_repeated_headers(passages)
    parts = [_flat(f"{body}\n") for body in bodies]
    for at in range(1, len(parts)):
        if GAP.search(parts[at - 1][-1:] + parts[at][:1]):
            parts[at - 1] = parts[at - 1].rstrip()
    text, starts = "".join(parts), [0, *accumulate(map(len, parts))]
    # A quote from the top of a table's second part begins with the header that was repeated there.
    rows = "\n".join(dropwhile(headers.__contains__, quote.splitlines()))
    for wanted in (_flat(quote).strip(), _flat(rows).strip()):
        spans = [
            (bisect_right(starts, start) - 1, bisect_right(starts, start + len(wanted) - 1))
            for start in _places(wanted, text)
        ]
        if spans:
            first, end = min(spans, key=lambda span: abs(span[0] - near))
            whole = "\n".join([passages[first].text, *bodies[first + 1 : end]])
            return replace(passages[first], text=whole)
    return passages[0] if passages and not quote else None


def _places(wanted: str, text: str) -> Iterator[int]:
    start = text.find(wanted) if wanted else -1
    while start >= 0:
        if not JOINED.match(text, start) and not JOINED.match(text, start + len(wanted)):
            yield start
        start = text.find(wanted, start + 1)


def _without_repeated_headers(passages: Sequence[Passage]) -> tuple[list[str], set[str]]:
    bodies, headers, rows = [], set[str](), set[str]()
    for passage in passages:
        lines = passage.text.splitlines()
        repeated = list(takewhile(rows.__contains__, lines[:-1]))
        headers.update(repeated)
        bodies.append("\n".join(lines[len(repeated) :]))
        rows = {line for line in lines if " | " in line}
    return bodies, headers


def _flat(text: str) -> str:
    return GAP.sub("", re.sub(r"\s+", " ", text).lstrip())
