"""Finds the regions of one page, with PyMuPDF's layout model and the lines that are drawn.

Only the model's boxes and grids are used. Its own text splits words at the borders of columns.
"""

import functools
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pymupdf

from core.library.layout.regions import Kind, Region, dump_regions
from core.library.readers.pdf.document import open_pdf
from core.library.readers.pdf.glyphs import turning
from core.library.readers.pdf.page import large_pictures
from core.library.readers.pdf.text import page_text

KINDS: dict[str, Kind] = {
    "table": "table",
    "picture": "picture",
    "page-header": "margin",
    "page-footer": "margin",
}
ROTATIONS = {(1, 0): 0, (0, -1): 90, (-1, 0): 180, (0, 1): 270}
MOST_STROKES = 3000
"""A page with more is a drawing, in which the search for ruled tables would take minutes."""
PAPER = 0.6
"""The share of a scan that is light. A photograph has less."""


def analyse(file: Path, number: int) -> str:
    """Returns a page's regions in reading order, as the JSON of `dump_regions`."""
    with open_pdf(file) as document:
        page = document[number - 1]
        text = page_text(page)
        page.set_rotation(0)
        area = abs(page.rect)
        scans = [replace(p, kind="scan") for p in large_pictures(text, area)]
        # The model needs upright text. The page is turned in memory only.
        origin = (page.rect * turning(text.direction)).top_left
        if rotation := ROTATIONS[text.direction]:
            page.set_rotation(rotation)
            page.remove_rotation()
        scans = [scan for scan in scans if _is_paper(page, _moved(scan, -origin.x, -origin.y))]
        regions = list(map(_as_region, _model()(page, return_raw=True)))
        for table in _ruled_tables(page):
            regions = _with_ruled(regions, table)
        return dump_regions([*(_moved(region, origin.x, origin.y) for region in regions), *scans])


@functools.cache
def _model() -> Callable[..., list[dict[str, Any]]]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    usual = onnxruntime.SessionOptions

    def on_one_thread() -> Any:
        options = usual()
        options.intra_op_num_threads = 1
        return options

    # The package loads its models as it is imported, and has no setting for their threads.
    onnxruntime.SessionOptions = on_one_thread
    try:
        import pymupdf.layout
    finally:
        onnxruntime.SessionOptions = usual
    assert pymupdf._get_layout
    return pymupdf._get_layout


def _as_region(group: dict[str, Any]) -> Region:
    left, top, right, bottom = map(float, group["group_bbox"][:4])
    region = Region(KINDS.get(group["class_name"], "text"), left, top, right, bottom)
    if grid := group.get("table_grid"):
        rows = tuple(sorted(top + float(y) for y in grid.h_lines))
        columns = tuple(sorted(left + float(x) for x in grid.v_lines))
        return replace(region, row_borders=rows, column_borders=columns)
    return region


def _ruled_tables(page: pymupdf.Page) -> Iterator[Region]:
    strokes = sum(len(path["items"]) for path in page.get_cdrawings())
    if not 0 < strokes <= MOST_STROKES:
        return
    for table in page.find_tables(strategy="lines_strict", use_layout=False).tables:
        cells = table.cells
        columns = sorted({round(cell[0], 1) for cell in cells})[1:]
        rows = sorted({round(cell[1], 1) for cell in cells})[1:]
        filled = [sum(map(bool, row)) for row in table.extract()]
        # Frames and the gridlines of a chart have few cells with text beside another.
        if (
            columns
            and rows
            and 2 * sum(count > 1 for count in filled) >= sum(map(bool, filled)) > 1
        ):
            left, top, right, bottom = table.bbox
            boxes = (Region("text", *cell) for cell in cells)
            merged = tuple(b for b in boxes if any(b.top + 1 < y < b.bottom - 1 for y in rows))
            grid = tuple(rows), tuple(columns)
            yield Region("table", left, top, right, bottom, *grid, is_ruled=True, merged=merged)


def _with_ruled(regions: list[Region], ruled: Region) -> list[Region]:
    """Puts a ruled table in the place of what the model saw there."""
    inside = [region for region in regions if ruled.holds(region) or region.holds(ruled)]
    if any(r.area > 1.5 * ruled.area and r.kind in ("table", "picture") for r in inside):
        return regions  # Only a part of it is ruled.
    below = [at for at, region in enumerate(regions) if region in inside or region.top > ruled.top]
    at = regions.index(inside[0]) if inside else min(below, default=len(regions))
    # What reaches beyond the table keeps the lines that stand there.
    rest = [r for r in regions[at:] if r not in inside or r.kind == "text"]
    return [*regions[:at], ruled, *rest]


def _is_paper(page: pymupdf.Page, picture: Region) -> bool:
    box = pymupdf.Rect(picture.left, picture.top, picture.right, picture.bottom)
    shades = page.get_pixmap(clip=box, colorspace=pymupdf.csGRAY, dpi=50).samples
    light = sum(shade > 170 for shade in shades)
    return PAPER * len(shades) < light and min(shades) < 170


def _moved(region: Region, x: float, y: float) -> Region:
    return replace(
        region,
        left=round(region.left + x, 1),
        top=round(region.top + y, 1),
        right=round(region.right + x, 1),
        bottom=round(region.bottom + y, 1),
        row_borders=tuple(round(border + y, 1) for border in region.row_borders),
        column_borders=tuple(round(border + x, 1) for border in region.column_borders),
        merged=tuple(_moved(cell, x, y) for cell in region.merged),
    )
