"""Groups runs of text into rows and cells, by where their boxes stand."""

import re
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

import msgspec

CURRENCIES = frozenset({"$", "€", "£", "¥", "₹", "US$", "($", "$(", "("})
CLOSERS = frozenset({")", "%", ")%", "%)"})
BULLETS = frozenset("•▪◦\uf0b7\uf0a7")
"""The last two are what Word's symbol fonts give."""
MARKER = re.compile(r"[^\w\s$€£¥]|o|\(\w{1,4}\)|\w{1,2}[.)]|[ivx]+[.)]|\d+(\.\d+)+\.?|\[\d+\]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
FIGURE = re.compile(
    r"(?!(19|20)\d\d\b|\(\d\)$)[-–−+($€£¥ ]*(\.?\d[\d.,' ]*|[-–—]+)[ )%€x*⁰¹²³⁴-⁹]*$"
)
FOOTNOTE = re.compile(r"\([1-9a-z]\)")
CLAUSE = 100
"""Characters from which the text after a number is a clause, however far from it."""
IDEOGRAPH = re.compile("[\u2e80-\u9fff\uff00-\uffef]")


class TextLine(msgspec.Struct, gc=False):
    """A run of text with its box on the page.

    Text runs from `left` to `right`: a turned or right-to-left page is mapped so first.
    """

    left: float
    top: float
    right: float
    bottom: float
    text: str
    size: float
    bold: bool = False
    order: int = 0
    """When it was drawn. Zero throughout on a scan."""

    def extend(self, other: "TextLine", gap: str = " ") -> None:
        """Appends the line that stands to its right."""
        self.text += gap + other.text
        self.right = max(self.right, other.right)


TextRow = list[TextLine]


def into_rows(
    lines: list[TextLine], may_be_justified: bool = True, ruled: Sequence[float] = ()
) -> list[TextRow]:
    """Groups lines into rows from the top down, with one line for each cell.

    `ruled` are the borders that are drawn between columns. They part cells that are more than a
    space apart.
    """
    rows: list[TextRow] = []
    reach = float("-inf")
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        middle = (line.top + line.bottom) / 2
        if middle > reach:
            rows.append([line])
            reach = middle + 0.55 * min(line.size, line.bottom - line.top)
        else:
            rows[-1].append(line)
    if len(rows) == len(lines):
        return rows
    rows = [_cells(row, ruled) if len(row) > 1 else row for row in rows]
    if not may_be_justified:
        return rows
    for at, row in enumerate(rows):
        if len(row) > 1 and _is_justified(row, rows[max(at - 1, 0) : at] + rows[at + 1 : at + 2]):
            for line in row[1:]:
                row[0].extend(line)
            del row[1:]
    return rows


def _is_justified(row: TextRow, neighbours: list[TextRow]) -> bool:
    """Whether its gaps are only spaces, stretched to fill the line. Cells would line up."""
    size = row[0].size
    if any(b.left - a.right > 3 * size or b.bold for a, b in pairwise(row)):
        return False
    words = [word for line in row for word in line.text.split()]
    if 3 * sum(word[0].islower() for word in words) < len(words):
        return False
    near = [other for other in neighbours if abs(other[0].top - row[0].top) < 2.5 * size]
    boxes = [line for other in near for line in other]
    aligned = sum(
        any(
            abs(a.left - b.left) < 0.5 or abs(a.left + a.right - b.left - b.right) < 1
            for b in boxes
        )
        for a in row[1:]
    )
    flush = any(
        abs(other[-1].right - row[-1].right) < 0.25 * size
        and abs(other[0].left - row[0].left) < 4 * size
        for other in near
    )
    return flush and 2 * aligned < len(row) - 1 and len(words) > 3


def _cells(row: TextRow, ruled: Sequence[float]) -> TextRow:
    row.sort(key=attrgetter("left"))
    cells = row[:1]
    for line in row[1:]:
        last = cells[-1]
        gap = line.left - last.right
        if last.text in CURRENCIES:
            # The sign stands at the far edge of its column, so the figure keeps its own box.
            line.text = last.text + line.text
            cells[-1] = line
        elif line.text in CLOSERS and (last.text[-1].isdigit() or last.text[-1] in ")—–-"):
            last.text += line.text
        elif gap < 0 and line.text == last.text:
            continue  # Drawn twice, to look bold.
        elif last.text in BULLETS and gap < 2 * line.size and " " in line.text:
            last.extend(line)  # A list inside a cell makes no column.
            last.size, last.bold = line.size, line.bold
        elif (ruled and gap > 0.3 * last.size and _is_ruled_between(last, line, ruled)) or (
            gap < 0.45 * last.size and _are_two_figures(last, line)
        ):
            cells.append(line)
        elif gap < 0.45 * last.size and line.size < 0.8 * last.size and line.text[0] == "(":
            last.extend(line)  # A footnote mark, and no negative figure.
        elif gap < 0.9 * last.size and _is_footnote_of(last, line):
            last.text += f" {line.text}"
        elif gap < 0.45 * last.size and line.text[0] not in CURRENCIES:
            last.extend(line, "" if abs(gap) < 0.1 * last.size else space(last.text, line.text))
        else:
            cells.append(line)
    if len(cells) == 2 and _may_be_an_item(*cells):
        marker, item = cells
        is_figure = item.text[-1].isdigit() and marker.text not in BULLETS
        could_be_cell = is_figure or len(item.text) < 3
        is_marker = MARKER.fullmatch(marker.text) and not could_be_cell
        if is_marker and not _is_ruled_between(marker, item, ruled):
            item.text, item.left = f"{marker.text} {item.text}", marker.left
            return [item]
    return cells


def _is_footnote_of(figure: TextLine, mark: TextLine) -> bool:
    """Tells a mark from a negative figure, which follows no longer figure as closely."""
    return len(figure.text) > 3 and bool(
        FOOTNOTE.fullmatch(mark.text) and FIGURE.match(figure.text)
    )


def _may_be_an_item(marker: TextLine, item: TextLine) -> bool:
    is_clause = marker.text[-1] == "." and len(item.text) > CLAUSE
    return is_clause or item.left - marker.right < 5 * item.size


def _is_ruled_between(before: TextLine, after: TextLine, ruled: Sequence[float]) -> bool:
    return any(before.right < border < after.left for border in ruled)


def _are_two_figures(before: TextLine, after: TextLine) -> bool:
    """Tells the close labels of a chart or a narrow table from one number drawn in parts."""
    if not (before.text[-1].isdigit() and after.text[0].isdigit()):
        return False
    is_one_run = abs(before.bottom - after.bottom) < 0.05 * after.size
    return not (is_one_run and abs(after.left - before.right) < 0.05 * after.size)


def space(before: str, after: str) -> str:
    """Returns what joins two pieces of a sentence: a space, or nothing in Chinese and Japanese."""
    is_ideograph = before[-1] >= "\u2e80" and IDEOGRAPH.match(before[-1])
    return "" if is_ideograph and IDEOGRAPH.match(after) else " "


def reads_leftwards(text: str) -> bool:
    """Tells whether most of the letters belong to a right-to-left script."""
    return 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def mirror(lines: list[TextLine]) -> None:
    """Flips the boxes of right-to-left text, so that it can be laid out like any other."""
    for line in lines:
        line.left, line.right = -line.right, -line.left
