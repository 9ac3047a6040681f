"""Parses a spreadsheet and describes or queries it, inside a worker process."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

from core.library.documents import content_hash
from core.library.readers.file_types import FILE_TYPE_OF, file_type_of
from core.library.readers.grids.grid import HIDDEN_LABEL, Grid
from core.library.readers.grids.table_regions import regions
from core.library.reading import ReadingOptions
from core.library.sheets.tables import SheetError, TypedTable, describe, typed_table

MAX_DESCRIPTION = 12_000
KEEP_SECONDS = 300
"""A description is followed by queries, so a worker keeps the last file for this long."""
Tables = dict[str, Callable[[], TypedTable]]
"""By name. Each is typed when it is first asked for."""


@dataclass(frozen=True, slots=True)
class SheetFile:
    """Tells a worker which spreadsheet to open."""

    folder: Path
    path: str
    content: str
    """The hash that it was indexed with."""
    options: ReadingOptions


def describe_file(file: SheetFile, sheet: str) -> str:
    """Describes the named sheet, or as many of the file's sheets as fit if none is named."""
    tables = _tables(file)
    names = [_choose(file, tables, sheet)] if sheet else list(tables)
    parts: list[str] = []
    for index, name in enumerate(names):
        if sum(map(len, parts)) > MAX_DESCRIPTION:
            parts.append(f"More sheets, not described here: {_listed(names[index:])}")
            break
        parts.append(describe(tables[name]()))
    return "\n\n".join(parts)


def query_file(file: SheetFile, sheet: str, sql: str) -> tuple[str, str]:
    """Runs a query over one sheet, and returns the sheet's own name and the result."""
    from core.library.sheets.sql import run_query

    tables = _tables(file)
    name = _choose(file, tables, sheet)
    return name, run_query(tables[name](), sql)


def _tables(file: SheetFile) -> Tables:
    _check_unchanged(file)
    return _parsed(file)


@lru_cache(maxsize=1)
def _parsed(file: SheetFile) -> Tables:
    tables: Tables = {}
    for grid in _grids(file):
        for count, region in enumerate(regions(grid), 1):
            name = grid.name or Path(file.path).stem
            name = f"{name} [table {count}]" if count > 1 else name
            tables[name] = cache(partial(typed_table, name, grid, region))
    _check_unchanged(file)
    if not tables:
        raise SheetError(f"{file.path} holds no table.")
    expiry = threading.Timer(KEEP_SECONDS, _parsed.cache_clear)
    expiry.daemon = True
    expiry.start()
    return tables


def _grids(file: SheetFile) -> list[Grid]:
    from core.library.readers.csv_tsv import delimited_grid
    from core.library.readers.workbook import workbook_grids

    path = file.folder / file.path
    if path.suffix.lower() in FILE_TYPE_OF:
        file_type = file_type_of(path, file.options)
        if file_type == "workbook":
            return workbook_grids(path, file.options).grids
        if file_type == "delimited":
            return [delimited_grid(path, file.options)]
    raise SheetError(f"{file.path} is not a spreadsheet or a CSV file.")


def _check_unchanged(file: SheetFile) -> None:
    path = (file.folder / file.path).resolve()
    try:
        inside = path.is_relative_to(file.folder.resolve()) and path.is_file()
        unchanged = inside and content_hash(file.folder / file.path) == file.content
    except OSError:
        unchanged = False
    if not unchanged:
        raise SheetError(f"{file.path} has changed or gone since it was indexed. Try again soon.")


def _choose(file: SheetFile, tables: Tables, wanted: str) -> str:
    for name in tables:
        if name.strip().casefold() == wanted.removesuffix(HIDDEN_LABEL).strip().casefold():
            return name
    first, *others = tables
    # A CSV file has no sheets, so no name can be the wrong one.
    if not others and (
        not wanted or file_type_of(file.folder / file.path, file.options) == "delimited"
    ):
        return first
    raise SheetError(f"Name one of these sheets: {_listed(list(tables))}")


def _listed(names: list[str]) -> str:
    return ", ".join(f'"{name}"' for name in names[:100])
