"""Makes one name for each column of a table out of a header of several lines."""

from itertools import pairwise

from core.library.layout.grid import column_extents, place
from core.library.layout.lines import TextLine, TextRow
from core.library.reading import as_row

Groups = list[TextLine | None]
"""For each column, the cell that names its group."""


def header_lines(rows: list[TextRow], body: list[TextRow], borders: list[float]) -> list[str]:
    """Stacks wrapped names, and puts the name of a group before that of each of its columns.

    A line whose columns are not plain to see stays apart, since a guess would mislabel figures.
    """
    lines: list[str] = []
    names: list[str] = []
    last: TextRow = []
    upper: TextRow = []
    groups: Groups = []
    are_groups_wrapped = False
    for row, higher in pairwise([*reversed(rows), []]):
        if not lines and not names and len(row) > 1:
            names, last, upper = place(row, borders), row, row
            continue
        above: list[str] = []
        # Groups may stand in larger groups, though they have made the names differ.
        repeating = place(last, borders) if _any_spans(groups) else names
        found = _groups(row, higher, repeating, [last, *body], borders) if names else []
        tops = _wrapped_groups(row, groups, are_groups_wrapped) if names else []
        if tops and found in ([], tops):
            above, are_groups_wrapped = _texts(row, tops), True
        elif names:
            groups, are_groups_wrapped = found, False
            above = _texts(row, groups) or _wrapped(row, last, borders)
            above = above or _wrapped(row, upper, borders)
        if above:
            names = [f"{text} {name}".strip() for text, name in zip(above, names, strict=True)]
            # What stands above the name of a group is not the upper line of one column's name.
            upper = row if sum(map(bool, above)) <= len(row) else last
        else:
            lines += [as_row(names), as_row([cell.text for cell in row])]
            names = []
    return [line for line in (as_row(names), *reversed(lines)) if line]


def _any_spans(groups: Groups) -> bool:
    return any(group and group is following for group, following in pairwise(groups))


def _texts(row: TextRow, groups: Groups) -> list[str]:
    """Returns the text above each column. What is no group's name stands above the first."""
    if not groups:
        return []
    first = " ".join(cell.text for cell in row if cell not in groups)
    return [first, *(group.text if group else "" for group in groups[1:])]


def _wrapped_groups(row: TextRow, groups: Groups, are_wrapped: bool) -> Groups:
    """Returns a row's cell for each column, if each cell is the upper line of a group's name."""
    names = [group for at, group in enumerate(groups) if group and group is not groups[at - 1]]
    if not _any_spans(groups):
        return []  # Each names one column, so a cell above it may span its neighbours too.
    above: Groups = [None] * len(groups)
    for cell in row:
        below = [name for name in names if name.left < cell.right and cell.left < name.right]
        if len(below) != 1 or not _aligned(cell, below[0], may_be_centred=True):
            return []
        # One cell above the middle group may as well stand above them all.
        if len(row) == 1 and not are_wrapped and below[0] not in (names[0], names[-1]):
            return []
        above = [
            cell if group is below[0] else old for group, old in zip(groups, above, strict=True)
        ]
    return above


def _groups(
    row: TextRow, higher: TextRow, names: list[str], below: list[TextRow], borders: list[float]
) -> Groups:
    """Returns each column's group, if a row's cells are centred over runs of repeating names."""
    if len(set(names[1:])) == len(names) - 1:
        return []
    extents = column_extents(below, borders)
    cells = [cell for cell in row if cell.right > extents[1][0]]
    if len(cells) < 2:
        return []
    if len({cell.text for cell in cells}) == 1 and not _end_names(cells, higher, below[0]):
        return []
    if runs := _by_repeats(cells, names, extents):
        return runs
    slack = (extents[-1][1] - extents[1][0]) / (len(extents) - 1) / 2
    groups: Groups = [None]
    for cell in cells:
        rest = extents[len(groups) :]
        # A cell that is centred over its group stands as far from its end as from its start.
        misses = [abs(cell.left + cell.right - rest[0][0] - right) for _, right in rest]
        if not misses or min(misses) > slack:
            return []
        groups += [cell] * (misses.index(min(misses)) + 1)
    return groups + [None] * (len(names) - len(groups))


def _by_repeats(cells: TextRow, names: list[str], extents: list[tuple[float, float]]) -> Groups:
    """Returns each column's group, if the same run of names stands below each cell."""
    width = (len(names) - 1) // len(cells)
    if width < 2 or names[1:] != names[1 : width + 1] * len(cells) or len(set(names[1:])) < width:
        return []
    groups: Groups = [None]
    for cell in cells:
        run = extents[len(groups) : len(groups) + width]
        # Figures stand flush right, so a centred cell may stand well to their left.
        if not run[0][0] < (cell.left + cell.right) / 2 < run[-1][0]:
            return []
        groups += [cell] * width
    return groups


def _end_names(cells: TextRow, higher: TextRow, below: TextRow) -> bool:
    """Tells whether cells that say the same are the last lines of the names of groups.

    Each must then stand under an upper line, and not right above the name of one column.
    """
    return all(
        any(_aligned(upper, cell, True) for upper in higher)
        and not any(_aligned(cell, name, True) for name in below)
        for cell in cells
    )


def _wrapped(row: TextRow, last: TextRow, borders: list[float]) -> list[str]:
    """Returns a row's text for each column, if each of its cells is the upper line of one name."""
    texts = place(row, borders)
    cells = [cell for cell in row if borders and cell.right > borders[0]]
    if any(_spans_years(cell, cells, last) for cell in cells):
        return []
    if len(cells) == len(borders) == sum(map(bool, texts[1:])):
        return texts
    # One cell that is centred over a name may as well be centred over three, unless at an end.
    may_be_centred = len(cells) > 1 or (len(borders) > 1 and bool(texts[1] or texts[-1]))
    is_wrapped = bool(cells) and row[-1].bold == last[-1].bold
    is_wrapped &= all(any(_aligned(a, b, may_be_centred) for b in last) for a in cells)
    repeats = len({cell.text for cell in last}) < len(last)
    are_groups = (
        repeats and len({cell.text for cell in cells}) > 1 and 2 * len(cells) <= len(borders)
    )
    return texts if is_wrapped and not are_groups else []


def _spans_years(cell: TextLine, row: TextRow, below: TextRow) -> bool:
    """Tells whether a cell stands alone above the middle one of three years."""
    for years in zip(below, below[1:], below[2:], strict=False):
        if all(year.text.isdecimal() for year in years) and _aligned(cell, years[1], True):
            return sum(years[0].left < c.right and c.left < years[2].right for c in row) == 1
    return False


def _aligned(upper: TextLine, lower: TextLine, may_be_centred: bool) -> bool:
    left, right = upper.left - lower.left, upper.right - lower.right
    is_centred = may_be_centred and abs(left + right) < 1.5 * lower.size
    return is_centred or min(abs(left), abs(right)) < 0.2 * lower.size
