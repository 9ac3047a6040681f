"""Turns a grid into the headings, paragraphs and tables of a reading."""

from collections.abc import Iterator

from core.library.readers.grids.grid import HIDDEN_LABEL, Grid
from core.library.readers.grids.table_regions import regions
from core.library.reading import Block, Cells, Heading, Paragraph, Table, as_row


def as_blocks(grid: Grid) -> Iterator[Block]:
    if grid.name and (grid.rows or grid.notes):
        yield Heading(f"{grid.name} {HIDDEN_LABEL}" if grid.hidden else grid.name, 1)
    for region in regions(grid):
        yield from (Paragraph(as_row(row.filled)) for row in region.above)
        columns = region.columns
        edges = grid.letter(columns[0]), grid.letter(columns[-1])
        yield Table(
            header=[as_row([region.header[i] for i in columns])] if region.header else [],
            rows=[as_row([row.cells[i] for i in columns]) for row in region.rows],
            cells=Cells(grid.name, *edges, [row.number for row in region.rows]),
        )
    yield from map(Paragraph, grid.notes)
