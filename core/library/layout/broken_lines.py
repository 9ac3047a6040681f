"""Joins the parts of a line that an icon, or another program's OCR, has set apart."""

from core.library.layout.lines import FIGURE, TextLine
from core.library.layout.regions import Region
from core.library.picture_marks import picture_mark

LARGEST_ICON = 40
"""Points in the side of the largest picture that can stand in a line of text."""
WIDEST_SPACE = 1.6
"""In font sizes. A scanner sets each word where it saw it, but in a narrower font."""


def with_icons_marked(lines: list[TextLine], pictures: list[Region]) -> list[TextLine]:
    """Joins a sentence around each icon in it, and marks the icon's place."""
    icons = [p for p in pictures if 5 < p.bottom - p.top < LARGEST_ICON > p.right - p.left]
    for icon in sorted(icons, key=lambda icon: icon.left):
        level = [line for line in lines if line.top < icon.bottom - 3 < line.bottom + 3]
        before = next((li for li in level if -2 < icon.left - li.right < li.size), None)
        after = next((li for li in level if -2 < li.left - icon.right < li.size), None)
        if before and after and (after.text[0].islower() or after.text[0] in ",.;"):
            gap = " " if after.text[0].islower() else ""
            before.extend(after, f" {picture_mark().text}{gap}")
            before.size, before.bold = after.size, before.bold and after.bold
            lines = [line for line in lines if line is not after]
    return lines


def with_words_joined(lines: list[TextLine], regions: list[Region]) -> list[TextLine]:
    """Joins the words of a scan's hidden text, whose wide spaces would pass for columns."""
    joined: list[TextLine] = []
    tables = [region for region in regions if region.column_borders]
    for line in lines:
        if joined and _follows(joined[-1], line, tables):
            joined[-1].extend(line)
        else:
            joined.append(line)
    return joined


def _follows(before: TextLine, after: TextLine, tables: list[Region]) -> bool:
    is_level = abs(before.bottom - after.bottom) < 0.3 * after.size
    gap = after.left - before.right
    if not is_level or gap <= 0 or FIGURE.match(before.text) or FIGURE.match(after.text):
        return False
    for table in tables:
        if table.holds(before) and table.holds(after):
            return not any(before.left < x < after.right for x in table.column_borders)
    return gap < WIDEST_SPACE * after.size
