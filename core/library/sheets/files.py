"""The part of a question over a spreadsheet that runs in a worker process."""

from dataclasses import dataclass
from pathlib import Path

from core.library.documents import content_hash
from core.library.readers.families import FAMILY_OF, family_of
from core.library.reading import ReadingOptions
from core.library.sheets.grid import Grid
from core.library.sheets.layout import Region, regions
from core.library.sheets.tables import SheetError, describe, typed_table

MAX_DESCRIPTION = 12_000


@dataclass(frozen=True, slots=True)
class SheetFile:
    folder: Path
    path: str
    content: str
    """The hash that it was indexed with."""
    options: ReadingOptions


def describe_file(file: SheetFile, sheet: str) -> str:
    tables = _tables(file)
    names = [_choose(tables, sheet)] if sheet else list(tables)
    parts: list[str] = []
    for index, name in enumerate(names):
        if sum(map(len, parts)) > MAX_DESCRIPTION:
            parts.append(f"More sheets, not described here: {_listed(names[index:])}")
            break
        parts.append(describe(typed_table(name, *tables[name])))
    return "\n\n".join(parts)


def query_file(file: SheetFile, sheet: str, sql: str) -> tuple[str, str]:
    """The sheet's own name, and the result."""
    from core.library.sheets.sql import run_query

    tables = _tables(file)
    name = _choose(tables, sheet)
    return name, run_query(typed_table(name, *tables[name]), sql)


def _tables(file: SheetFile) -> dict[str, tuple[Grid, Region]]:
    tables: dict[str, tuple[Grid, Region]] = {}
    for grid in _indexed_grids(file):
        for count, region in enumerate(regions(grid), 1):
            name = grid.name or Path(file.path).stem
            tables[f"{name} [table {count}]" if count > 1 else name] = grid, region
    if not tables:
        raise SheetError(f"{file.path} holds no table.")
    return tables


def _indexed_grids(file: SheetFile) -> list[Grid]:
    from core.library.readers.delimited import delimited_grid
    from core.library.readers.workbook import workbook_grids

    path = file.folder / file.path
    _check_unchanged(file)
    family = path.suffix.lower() in FAMILY_OF and family_of(path, file.options)
    if family not in ("workbook", "delimited"):
        raise SheetError(f"{file.path} is not a spreadsheet or a CSV file.")
    if family == "workbook":
        grids = workbook_grids(path, file.options).grids
    else:
        grids = [delimited_grid(path, file.options)]
    _check_unchanged(file)
    return grids


def _check_unchanged(file: SheetFile) -> None:
    path = (file.folder / file.path).resolve()
    try:
        inside = path.is_relative_to(file.folder.resolve()) and path.is_file()
        unchanged = inside and content_hash(file.folder / file.path) == file.content
    except OSError:
        unchanged = False
    if not unchanged:
        raise SheetError(f"{file.path} has changed or gone since it was indexed. Try again soon.")


def _choose(tables: dict[str, tuple[Grid, Region]], wanted: str) -> str:
    for name in tables:
        if name.strip().casefold() == wanted.removesuffix("(hidden sheet)").strip().casefold():
            return name
    (first, (grid, _)), *others = tables.items()
    if not others and not (wanted and grid.name):
        return first
    raise SheetError(f"Name one of these sheets: {_listed(list(tables))}")


def _listed(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names[:100])
