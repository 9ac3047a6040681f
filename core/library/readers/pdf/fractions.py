"""Writes the fractions of a formula on one line, since their bars are drawn and not typed."""

from collections.abc import Iterator

import pymupdf
from msgspec.structs import replace

from core.library.layout.lines import TextLine

Bar = tuple[float, float, float]
"""The left end, the right end and the height of a level line."""
THICKEST_BAR = 2


def with_fractions(lines: list[TextLine], page: pymupdf.Page) -> list[TextLine]:
    """Joins `a =` and the two lines of the fraction beside it into `a = (b) / (c)`."""
    signs = [line for line in lines if line.text[-1] == "="]
    if not signs:
        return lines
    bars = list(_bars(page))
    for sign in signs:
        for left, right, level in bars:
            is_level = sign.top - sign.size / 2 < level < sign.bottom
            if not (is_level and -2 < left - sign.right < 3 * sign.size):
                continue
            near = [line for line in lines if abs(_middle(line) - level) < 1.2 * sign.size]
            near = [line for line in near if left < (line.left + line.right) / 2 < right]
            above = [line for line in near if _middle(line) < level]
            below = [line for line in near if _middle(line) >= level]
            if _is_centred(above, left, right) and _is_centred(below, left, right):
                text = f"{sign.text} {_term(above)} / {_term(below)}"
                whole = replace(sign, text=text, right=right)
                lines = [whole if line is sign else line for line in lines if line not in near]
                break
    return lines


def _bars(page: pymupdf.Page) -> Iterator[Bar]:
    for path in page.get_cdrawings():
        left, top, right, bottom = path["rect"]
        if bottom - top <= THICKEST_BAR < right - left:
            yield left, right, (top + bottom) / 2


def _middle(line: TextLine) -> float:
    return (line.top + line.bottom) / 2


def _is_centred(lines: list[TextLine], left: float, right: float) -> bool:
    """Tells a fraction's term from the text near a blank to fill in, or near a table's border."""
    if not lines:
        return False
    before = min(line.left for line in lines) - left
    after = right - max(line.right for line in lines)
    size = lines[0].size
    return min(before, after) > -size and abs(before - after) < 2 * size + 0.1 * (right - left)


def _term(lines: list[TextLine]) -> str:
    text = " ".join(line.text for line in sorted(lines, key=lambda line: line.left))
    return text if text.isalnum() else f"({text})"
