"""Decides which pictures on a page are worth a mark, and where in the text each mark stands."""

from core.library.layout.lines import FIGURE, TextLine
from core.library.layout.paragraphs import Label
from core.library.layout.regions import Region
from core.library.picture_marks import picture_mark
from core.library.reading import Paragraph, Table

LEAST_PICTURE = 0.015
"""The share of a page below which a picture is taken for an icon."""
MARGIN = 0.11
"""The share of a page's height, at the top and at the bottom, in which logos stand."""
BANNER = 6
"""A picture that is this many times as long as it is thick is a banner or a line of type."""
CHART_FIGURES = 3
"""A picture with this many figures among its labels is called a chart."""


def is_decoration(picture: Region, page_height: float | None) -> bool:
    """Tells a banner or a logo from a picture that carries content."""
    thin, long = sorted((picture.right - picture.left, picture.bottom - picture.top))
    # The coordinates of a page that was turned are negative.
    middle = (picture.top + picture.bottom) / 2 / page_height % 1 if page_height else 0.5
    return long > BANNER * thin or not MARGIN < middle < 1 - MARGIN


def mark_for(labels: list[TextLine], page: int) -> Paragraph:
    """Makes the mark of a picture that has these lines on it."""
    figures = sum(bool(FIGURE.match(line.text)) for line in labels)
    return picture_mark("chart" if figures >= CHART_FIGURES else "picture", page)


def words_above(picture: Region, lines: list[TextLine]) -> str:
    """Returns the nearest line above a picture, which is often its title, or else one beside it."""
    above = [line for line in lines if line.top <= picture.top]
    in_line = [line for line in above if picture.is_in_line_with(line)]
    if in_line:
        # Below a line that spans them both, the text beside the picture may have a new heading.
        span = max(in_line, key=lambda line: line.top)
        above = [line for line in above if line.left < span.right and span.left < line.right]
    return max(above, key=lambda line: line.top).text if above else ""


def place_after(words: str, pieces: list[Label | Paragraph | Table]) -> int:
    """Returns the index after the first piece that holds some words, or else after the last."""
    for after, piece in enumerate(pieces, 1):
        texts = piece.header + piece.rows if isinstance(piece, Table) else [piece.text]
        if words and any(words in text for text in texts):
            return after
    return len(pieces)
