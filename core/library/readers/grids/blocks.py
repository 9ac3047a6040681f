"""Turns a grid into the headings, paragraphs and tables of a reading."""

from collections.abc import Iterator

from core.library.readers.grids.grid import HIDDEN_COLUMN, HIDDEN_LABEL, HIDDEN_ROW, Grid, Row
from core.library.readers.grids.table_regions import Region, regions
from core.library.reading import Block, Cells, Heading, Paragraph, Table, as_row


def as_blocks(grid: Grid) -> Iterator[Block]:
    if grid.name and (grid.rows or grid.notes):
        yield Heading(f"{grid.name} {HIDDEN_LABEL}" if grid.hidden else grid.name, 1)
    for region in regions(grid):
        yield from (Paragraph(_line(grid, row, row.filled)) for row in region.above)
        columns = region.columns
        edges = grid.letter(columns[0]), grid.letter(columns[-1])
        yield Table(
            header=_header(grid, region),
            rows=[_line(grid, row, [row.cells[i] for i in columns]) for row in region.rows],
            cells=Cells(grid.name, *edges, [row.number for row in region.rows]),
        )
    yield from map(Paragraph, grid.notes)


def _line(grid: Grid, row: Row, cells: list[str]) -> str:
    return as_row([*cells, HIDDEN_ROW] if row.number in grid.hidden_rows else cells)


def _header(grid: Grid, region: Region) -> list[str]:
    """Writes the header's line. A table without one gets it too, if it has a hidden column."""
    labels = []
    for index in region.columns:
        label = region.header[index] if region.header else ""
        labels.append(f"{label} {HIDDEN_COLUMN}" if index in grid.hidden_columns else label)
    return [as_row(labels)] if any(labels) else []
