"""Cuts text into the pieces that are cited and checked: sentences, rows and blocks of code."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

LOOKED_BACK = 12
LINE = re.compile(r"^[^\n]*\S", re.M)
FENCED = re.compile(
    r"^[ \t>]*(`{3,}+|~{3,}+)[^`\n]*\n.*?(?:^[ \t>]*\1[`~]*[ \t]*$|\Z)", re.M | re.S
)
STOP = re.compile(r"[.!?][\"'”’»)*_]*\s+(?=(\S))|[。！？][”」）*_]*(?=(\S))")
ABBREVIATION = re.compile(
    r"(?:^[\s>*_-]*[\d.]+|[:;] \d\d?"
    r"|\b(?i:am|im|vom|zum|zur|beim|bis|ab|de[mnrs]|die|das|jede[mnrs]?) \d\d?"
    r"|\b(?:[^\W\d]|Mrs?|Ms|Dr|Prof|St|Mt|No|Nr|Inc|Ltd|Co|vs|ca|approx|bzw|Mio|Mrd|Art|Abs))$"
)
DAY_AND_MONTH = re.compile(
    r"(?<=\d)\.\s+(?:Januar|Jänner|Februar|März|April|Mai|Ju[nl]i|August|Oktober"
    r"|(?:Sept|Nov|Dez)ember)\b"
)


def sentences(text: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Yield each sentence's span. A line break always ends one, and a row is never cut."""
    for line in LINE.finditer(text, start, len(text) if end is None else end):
        if is_row(line[0]):
            yield line.span()
            continue
        first = counted = line.start()
        backticks = 0
        for stop in STOP.finditer(text, first, line.end()):
            backticks += text.count("`", counted, stop.start())
            counted = stop.start()
            before = text[max(first, counted - LOOKED_BACK - 1) : counted]
            following, inside_code = stop[1] or stop[2], backticks % 2 == 1
            goes_on = following.islower() or following.isdecimal() or inside_code
            is_abbreviated = text[stop.start()] == "." and _is_abbreviation(before)
            if not (goes_on or is_abbreviated or DAY_AND_MONTH.match(text, stop.start())):
                yield first, stop.start() + len(stop[0].rstrip())
                first = stop.end()
        yield first, line.end()


def markdown_sentences(text: str) -> Iterator[Span]:
    """Yield spans as `sentences` does, but keep a fenced block of code whole."""
    start = 0
    for code in FENCED.finditer(text):
        yield from sentences(text, start, code.start())
        yield code.span()
        start = code.end()
    yield from sentences(text, start)


def is_row(line: str) -> bool:
    """Whether a line is a row of a table."""
    return " | " in line or line.lstrip().startswith("|")


def _is_abbreviation(before: str) -> bool:
    """Whether a point belongs to `Dr.`, an initial, a list's `1.` or a German `im 2. Stock`."""
    return bool(ABBREVIATION.search(before, max(len(before) - LOOKED_BACK, 0)))
