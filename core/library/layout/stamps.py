"""Tells watermarks and stamps, which lie across a page's text, from that text."""

import re
from collections import Counter

from core.library.layout.lines import TextLine

WORD = re.compile(r"[^\W\d]{3}")
TILES = 4
"""How often a text of ordinary size must stand on a page to be taken for a watermark."""
TRIED = 12
"""Of so many tiles, some will lie across the text."""


def without_stamps(lines: list[TextLine]) -> tuple[list[TextLine], list[str]]:
    """Returns a page's own lines, and the texts that are large or tiled and lie across them."""
    if len(lines) < 3:
        return lines, []
    sizes = sorted([line.size for line in lines])
    usual = sizes[len(lines) // 2]
    counts = Counter([line.text for line in lines if len(line.text) > 7])
    tiled = {text for text, count in counts.items() if count >= TILES and WORD.search(text)}
    if not tiled and sizes[-1] <= 2.5 * usual:
        return lines, []
    suspects = [line for line in lines if line.size > 2.5 * usual or line.text in tiled]
    stamps = {
        line.text for line in suspects[:TRIED] if len(line.text) > 3 and _covers_text(line, lines)
    }
    return [line for line in lines if line.text not in stamps] if stamps else lines, sorted(stamps)


def _covers_text(stamp: TextLine, lines: list[TextLine]) -> bool:
    # The box of a line is taller than its letters, so that those of a tight title overlap.
    margin = 0.3 * (stamp.bottom - stamp.top)
    top, bottom = stamp.top + margin, stamp.bottom - margin
    level = [line for line in lines if line.top < bottom and line.bottom > top]
    return any(
        min(line.bottom, bottom) - max(line.top, top) > 0.4 * line.size
        and min(line.right, stamp.right) - max(line.left, stamp.left) > 3 * line.size
        and stamp.text not in line.text
        and line.size <= 1.5 * stamp.size
        for line in level
    )
