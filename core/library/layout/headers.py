"""Makes one name for each column of a table out of a header of several lines."""

from core.library.layout.grid import column_extents, place
from core.library.layout.lines import TextLine, TextRow
from core.library.reading import as_row


def header_lines(rows: list[TextRow], body: list[TextRow], borders: list[float]) -> list[str]:
    """Stacks wrapped names, and puts the name of a group before that of each of its columns.

    A line whose columns are not plain to see stays apart, since a guess would mislabel figures.
    """
    lines: list[str] = []
    names: list[str] = []
    last: TextRow = []
    upper: TextRow = []
    for row in reversed(rows):
        if not lines and not names and len(row) > 1:
            names, last, upper = place(row, borders), row, row
            continue
        above = names and (
            _groups(row, names, [last, *body], borders)
            or _wrapped(row, last, borders)
            or _wrapped(row, upper, borders)
        )
        if above:
            names = [f"{text} {name}".strip() for text, name in zip(above, names, strict=True)]
            # What stands above the name of a group is not the upper line of one column's name.
            upper = row if sum(map(bool, above)) <= len(row) else last
        else:
            lines += [as_row(names), as_row([cell.text for cell in row])]
            names = []
    return [line for line in (as_row(names), *reversed(lines)) if line]


def _groups(
    row: TextRow, names: list[str], below: list[TextRow], borders: list[float]
) -> list[str]:
    """Returns each column's group, if a row's cells are centred over runs of repeating names."""
    if len(set(names[1:])) == len(names) - 1:
        return []
    extents = column_extents(below, borders)
    cells = [cell for cell in row if cell.right > extents[1][0]]
    if len({cell.text for cell in cells}) < 2:
        return []
    slack = (extents[-1][1] - extents[1][0]) / (len(extents) - 1) / 2
    groups = [" ".join(cell.text for cell in row[: len(row) - len(cells)])]
    for cell in cells:
        rest = extents[len(groups) :]
        # A cell that is centred over its group stands as far from its end as from its start.
        misses = [abs(cell.left + cell.right - rest[0][0] - right) for _, right in rest]
        if not misses or min(misses) > slack:
            return []
        groups += [cell.text] * (misses.index(min(misses)) + 1)
    return groups + [""] * (len(names) - len(groups))


def _wrapped(row: TextRow, last: TextRow, borders: list[float]) -> list[str]:
    """Returns a row's text for each column, if each of its cells is the upper line of one name."""
    texts = place(row, borders)
    cells = [cell for cell in row if borders and cell.right > borders[0]]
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


def _aligned(upper: TextLine, lower: TextLine, may_be_centred: bool) -> bool:
    left, right = upper.left - lower.left, upper.right - lower.right
    is_centred = may_be_centred and abs(left + right) < 1.5 * lower.size
    return is_centred or min(abs(left), abs(right)) < 0.2 * lower.size
