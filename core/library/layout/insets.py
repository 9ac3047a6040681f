"""Finds the charts and tables that stand beside running text, with their titles and notes."""

from collections.abc import Iterator, Sequence
from statistics import median

from core.library.layout.lines import TextLine
from core.library.layout.regions import Part, Region

TITLE_ROOM = 60
"""Points above a figure in which its title may stand."""
WIDEST_GAP = 100
"""Points between two parts of one inset. A chart may be blank between its lines and its axis."""


def with_insets_apart(parts: list[Part], unseen: Sequence[Region] = ()) -> list[tuple[Part, bool]]:
    """Gathers each inset after the text beside it, and tells of each part whether it is in one.

    The layout model goes to and fro between the two, which would put text under a chart's title.
    `unseen` are the pictures that it has overlooked.
    """
    main: list[Part] = [*parts, *((picture, []) for picture in unseen)]
    insets: list[list[Part]] = []
    for figure in sorted(main, key=lambda part: part[0].top):
        if figure[0].kind in ("table", "picture") and figure in main:
            inset = _inset_around(figure, main)
            main = [part for part in main if part not in inset]
            insets += [inset] if inset else []
    main = [part for part in main if part[0] not in unseen]
    placed = [(part, False) for part in main]
    places = [(_place(inset, main), number) for number, inset in enumerate(insets)]
    for at, number in sorted(places, reverse=True):
        placed[at:at] = [(part, True) for part in insets[number] if part[0] not in unseen]
    return placed


def _inset_around(figure: Part, parts: list[Part]) -> list[Part]:
    """Returns the parts of a figure's inset from the top down, or none if it is in no inset."""
    box = figure[0]
    beside = [line for part in parts if _is_prose(part) for line in _left_of(box, part[1])]
    if len(beside) < 3:
        return []
    size = median(line.size for line in beside)
    gutter = median((line.left + line.right) / 2 for line in beside)
    column = [p for p in parts if p[0].kind != "margin" and p[0].is_in_line_with(box)]
    column.sort(key=lambda part: part[0].top)
    # On a page of two columns, a heading above a figure begins a section.
    if any(p[0].left > gutter and _is_prose(p) and _size(p) > 0.95 * size for p in column):
        return []
    at = column.index(figure)
    above: list[Part] = []
    for part in _adjoining(box, column[:at][::-1], gutter):
        if above and _is_title(above[0], size) and not _is_title(part, size):
            break
        above.insert(0, part)
    below: list[Part] = []
    for part in _adjoining(box, column[at + 1 :], gutter):
        if _is_title(part, size):
            break
        below.append(part)
    return [*above, figure, *below]


def _left_of(box: Region, lines: list[TextLine]) -> list[TextLine]:
    level = [line for line in lines if box.top - TITLE_ROOM < line.top < box.bottom]
    left = [line for line in level if line.right < box.left]
    return left if any(line.bottom > box.top for line in left) or len(left) == len(level) else []


def _adjoining(box: Region, parts: list[Part], gutter: float) -> Iterator[Part]:
    """Yields the parts that follow one another from a box, for as long as they keep to its side."""
    for part in parts:
        region = part[0]
        gap = max(region.top - box.bottom, box.top - region.bottom)
        if gap > WIDEST_GAP:
            return
        if region.left > gutter:
            box = region
            yield part
        elif gap > 0 and not _flows_around(part, box):
            return


def _flows_around(part: Part, box: Region) -> bool:
    """Tells whether a text keeps clear of a box's column where it is nearest to the box."""
    nearest = min(part[1], key=lambda line: abs(line.top - box.top), default=None)
    return nearest is not None and not box.is_in_line_with(nearest)


def _place(inset: list[Part], main: list[Part]) -> int:
    """Returns the index after the text beside an inset, but within its section and no sentence."""
    top, bottom = inset[0][0].top, inset[-1][0].bottom
    place = 0
    for at, (region, lines) in enumerate(main):
        if region.kind == "margin" or region.top >= bottom:
            continue
        if lines and all(line.bold for line in lines) and region.top > top + (bottom - top) / 3:
            break
        place = at + 1
    while place < len(main) and any(line.text[0].islower() for line in main[place][1][:1]):
        place += 1
    return place


def _is_prose(part: Part) -> bool:
    region, lines = part
    long = [line for line in lines if len(line.text) > 20 and not line.bold]
    return region.kind == "text" and len(long) >= 3


def _is_title(part: Part, body_size: float) -> bool:
    region, lines = part
    if region.kind != "text":
        return False
    return _size(part) > (0.95 if all(line.bold for line in lines) else 1.1) * body_size


def _size(part: Part) -> float:
    return median(line.size for line in part[1])
