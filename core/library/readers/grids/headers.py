"""Joins the rows of a stacked header, so that each column's name has all its groups."""

from collections import Counter
from collections.abc import Collection

from core.library.readers.grids.grid import Grid, Row


def groups_over(
    grid: Grid, upper: Row, lower: Row, record: Row, figure_columns: Collection[int]
) -> list[str] | None:
    """Returns the group of each column, if `upper` groups the labels in `lower`, or else None.

    `record` is any row of the table's data.
    """
    if lower.number != upper.number + 1:
        return None
    merged, below = _spread(grid, upper), _spread(grid, lower)
    spanned = any(
        group and label and (upper.number, index) in grid.spans
        for index, (group, label) in enumerate(zip(merged, below, strict=True))
    )
    if spanned:
        # One label that starts at the table's left edge is its title.
        start = upper.cells.index(upper.filled[0]) if upper.filled else 0
        is_title = len(upper.filled) <= 1 and not any(
            any(row.cells[:start]) for row in (lower, record)
        )
        return None if is_title else merged
    return _unmerged_groups(upper, lower, figure_columns)


def _spread(grid: Grid, row: Row) -> list[str]:
    """Returns a row's cells, with a merged label in each column that it covers."""
    cells = row.cells[:1]
    for index, cell in enumerate(row.cells[1:], 1):
        # A merged cell of the table beside this one has no start in this row.
        is_covered = grid.spans.get((row.number, index)) == cells[-1]
        cells.append(cells[-1] if is_covered else cell)
    return cells


def _unmerged_groups(upper: Row, lower: Row, figure_columns: Collection[int]) -> list[str] | None:
    """Finds groups without merged cells, as in a CSV file, by the labels that repeat below them.

    A group's name stands over each of its columns, or only over the first.
    """
    labels = {i: lower.cells[i] for i in figure_columns if lower.cells[i]}
    counts = Counter(labels.values())
    repeated = [i for i, label in labels.items() if counts[label] > 1]
    groups: list[str] = []
    for index, cell in enumerate(upper.cells):
        carries_on = index in labels and index - 1 in labels
        groups.append(cell or (groups[-1] if carries_on else ""))
    named = Counter(groups[i] for i in labels)
    tells_apart = len({(groups[i], labels[i]) for i in repeated}) > len(
        {*map(labels.get, repeated)}
    )
    if tells_apart and all(groups[i] for i in repeated) and max(named.values()) > 1:
        return groups
    return None


def joined(levels: list[list[str]]) -> list[str]:
    """Names each column by its labels from the top down, each of them once."""
    return [" ".join(filter(None, dict.fromkeys(labels))) for labels in zip(*levels, strict=True)]
