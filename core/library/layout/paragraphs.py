"""Joins wrapped lines into paragraphs, and marks those that look like headings."""

import re
from dataclasses import dataclass
from itertools import pairwise

from core.library.layout.lines import TextLine, space
from core.library.reading import Paragraph

ITEM = re.compile(r"[•●○◦▪■·‣☐☒\ue000-\uf8ff]|[-–*] |\(?\d{1,2}[.)] |\(?[a-z]\) ")
FIELD = re.compile(r"[^:a-z][^:]{1,30}: ")
SOFT_HYPHEN = "\u00ad"
LONGEST_HEADING = 120
LEAST_ITEMS = 5
OPEN_ENDS = (",", "-", " of", " and", " the", " for")


@dataclass(frozen=True, slots=True)
class Label:
    """A short paragraph. It is a heading if it stands out from the rest of its document."""

    text: str
    size: float
    bold: bool
    page: int
    is_aside: bool = False
    """Whether it stands in an inset."""


def paragraphs(lines: list[TextLine], edge: float, text: str, page: int) -> list[Paragraph | Label]:
    """Joins lines into paragraphs, of which the short ones become labels.

    `edge` is where the lines wrap, and `text` is all that stands on the page.
    """
    if not lines:
        return []
    steps = sorted(below.bottom - above.bottom for above, below in pairwise(lines))
    step = steps[len(steps) // 4] if len(steps) > 3 else 0
    groups = [[lines[0]]]
    is_list = _is_list(lines)
    for above, below in pairwise(lines):
        is_item = is_list and below.text[0].isupper() and not below.bold
        if not is_item and _wraps(above, below, edge, step):
            groups[-1].append(below)
        else:
            groups.append([below])
    return [_block(group, text, page) for group in groups]


def _is_list(lines: list[TextLine]) -> bool:
    """Tells a list without bullets, whose longest lines only seem to wrap, from running text."""
    if len(lines) < LEAST_ITEMS:
        return False
    texts = (line.text for line in lines)
    items = sum(t[0].isupper() and not t.isupper() and not t.endswith(OPEN_ENDS) for t in texts)
    return items >= 0.85 * len(lines)


def _wraps(above: TextLine, below: TextLine, edge: float, step: float) -> bool:
    size = below.size
    mid_sentence = below.text[0].islower() and above.text[-1] not in ".:;!?"
    drop = below.bottom - above.bottom
    is_far = drop > (2.1 if mid_sentence else 1.55) * size and drop > min(1.2 * step, 2.6 * size)
    if is_far or ITEM.match(below.text):
        return False
    if not mid_sentence and FIELD.match(below.text) and FIELD.match(above.text):
        return False
    turns_bold = below.bold and not above.bold
    if not mid_sentence and (abs(above.size - size) > 0.15 * size or turns_bold):
        return False
    width = above.right - above.left
    word = min(len(below.text.partition(" ")[0]), 20) + 2
    room = edge - above.right - word * (below.right - below.left) / len(below.text)
    if mid_sentence:
        return room < width
    indented = below.left - above.left > 0.8 * size and above.text[-1] in ".!?。"
    return room < size and width > 12 * size and not indented


def _block(lines: list[TextLine], page_text: str, page: int) -> Paragraph | Label:
    text = lines[0].text
    for line in lines[1:]:
        text = join(text, line.text, page_text)
    text = text.replace(SOFT_HYPHEN, "")
    is_short = len(lines) <= 2 and len(text) <= LONGEST_HEADING
    if is_short or (len(lines) <= 3 and _is_long_title(lines, text)):
        return Label(text, lines[-1].size, lines[0].bold and lines[-1].bold, page)
    return Paragraph(text, page)


def _is_long_title(lines: list[TextLine], text: str) -> bool:
    return len(text) <= 1.5 * LONGEST_HEADING and len(lines) > 1 and all(li.bold for li in lines)


def join(before: str, after: str, page_text: str = "") -> str:
    """Joins two wrapped lines, and drops a hyphen that only splits a word."""
    if before[-1] not in "-\u2010\u00ad" or not before[-2:-1].isalnum():
        return before + space(before, after) + after
    if before[-1] != SOFT_HYPHEN and _splits_a_word(before[:-1], after, page_text):
        return before[:-1] + after
    return before + after


def _splits_a_word(before: str, after: str, page_text: str) -> bool:
    """Tells `adip-iscing` from `long-term`, by other uses on the page or its habit of breaking."""
    start, end = before.rpartition(" ")[2], after.partition(" ")[0].rstrip(".,;:)")
    if not (start[-1].isalpha() and end[:1].islower()) or "-" in start + end:
        return False
    if f"{start}-{end}" in page_text:
        return False
    if start + end in page_text:
        return True
    return page_text.count("-\n") >= 3 and not (
        f" {start} " in page_text and f" {end} " in page_text
    )
