"""Parses spreadsheets and describes or queries them, inside a worker process."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.library.documents import content_hash
from core.library.readers.file_types import FILE_TYPE_OF, file_type_of
from core.library.readers.grids.grid import HIDDEN_LABEL, Grid
from core.library.readers.grids.table_regions import regions
from core.library.reading import ReadingOptions
from core.library.sheets.result_files import CHARTS, Output, Rows, as_csv, as_xlsx, is_number
from core.library.sheets.table_names import TablePlace, stem_of, table_names
from core.library.sheets.tables import SheetError, TypedTable, describe, quoted, typed_table

if TYPE_CHECKING:
    from core.library.sheets.sql import Selected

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
    known_as: str = ""
    """A document's path in the library, or an attachment's name."""

    @property
    def name(self) -> str:
        return self.known_as or self.path


@dataclass(frozen=True, slots=True)
class QueryResult:
    """What a query over one or more files gave."""

    sheets: list[str]
    """For each file, the names of the sheets that were read."""
    text: str
    file: bytes = b""
    """The whole result as a table or a chart, if that was asked for."""
    file_rows: int = 0


def describe_file(file: SheetFile, sheet: str) -> str:
    """Describes the named sheet, or as many of the file's sheets as fit if none is named."""
    tables = _tables(file)
    names = [_choose(file, tables, sheet)] if sheet else list(tables)
    parts: list[str] = []
    for index, name in enumerate(names):
        if sum(map(len, parts)) > MAX_DESCRIPTION:
            parts.append(f"More sheets, not described here: {_listed(names[index:])}")
            break
        stem = stem_of(file.name)
        parts.append(
            describe(tables[name](), quoted(f"{stem}.{name}" if tables.keys() - {name} else stem))
        )
    return "\n\n".join(parts)


def query_file(file: SheetFile, sheet: str, sql: str) -> tuple[str, str]:
    """Runs a query over one sheet, and returns the sheet's own name and the result."""
    result = query_files([file], sheet, sql)
    return result.sheets[0], result.text


def query_files(
    files: Sequence[SheetFile], sheet: str, sql: str, output: Output | None = None
) -> QueryResult:
    """Runs a query over the tables of some files. `sheet` chooses the first file's main table."""
    from core.library.sheets.sql import select, tables_in

    parsed = [_tables(file) for file in files]
    names = table_names([(file.name, list(own)) for file, own in zip(files, parsed, strict=True)])
    wanted = tables_in(sql)
    read = {place for name, place in names.items() if name.lower() in wanted}
    # A file that the query seems not to read is loaded too, so that an error can name its table.
    read |= {TablePlace(at, "") for at in range(len(files)) if all(p.file != at for p in read)}
    sheets = {
        place: place.sheet or _main_sheet(files, parsed, place.file, sheet)
        for place in names.values()
        if place in read
    }
    tables = {name: parsed[p.file][sheets[p]]() for name, p in names.items() if p in read}
    selected = select(tables, sql, whole=output is not None)
    used = [
        ", ".join(dict.fromkeys(name for place, name in sheets.items() if place.file == at))
        for at in range(len(files))
    ]
    if output is None or not selected.rows:
        return QueryResult(used, selected.text())
    _check_not_typed(tables, sql, selected, output)
    source = ", ".join(Path(file.name).name for file in files)
    written = _written(selected, output, source)
    return QueryResult(used, selected.text(), written, len(selected.rows))


def _main_sheet(files: Sequence[SheetFile], parsed: Sequence[Tables], at: int, sheet: str) -> str:
    """Finds the sheet that a file's stem stands for."""
    file, tables = files[at], parsed[at]
    if at == 0 and sheet:
        return _choose(file, tables, sheet)
    for name in tables:
        if name.lower() == stem_of(file.name).lower():
            return name
    return next(iter(tables)) if at else _choose(file, tables, "")


def _check_not_typed(
    tables: Mapping[str, TypedTable], sql: str, selected: "Selected", output: Output
) -> None:
    """Refuses a file whose figures stand in the query, and do not come from the tables."""
    from core.library.sheets.sql import rows_without_data, typed_numbers

    rows = rows_without_data(tables, sql, len(selected.rows) + 1)
    made_up = _figures(rows) | (_figures(selected.rows) & typed_numbers(sql))
    is_plotted = output.form in CHARTS and bool(made_up)
    if is_plotted or rows == selected.rows:
        raise SheetError("A file's figures must come from the tables, not be typed into the query.")


def _figures(rows: Rows) -> set[float]:
    """Returns the numbers that a chart of these rows would draw, apart from zero."""
    return {float(value) for row in rows for value in row[1:] if is_number(value) and value}


def _written(selected: "Selected", output: Output, source: str) -> bytes:
    if output.form in CHARTS:
        from core.library.sheets.charts import draw

        return draw(selected.names, selected.rows, output, source)
    return (as_csv if output.form == "csv" else as_xlsx)(selected.names, selected.rows)


def _tables(file: SheetFile) -> Tables:
    _check_unchanged(file)
    return _parsed(file)


@lru_cache(maxsize=1)
def _parsed(file: SheetFile) -> Tables:
    tables: Tables = {}
    for grid in _grids(file):
        for count, region in enumerate(regions(grid), 1):
            name = grid.name or stem_of(file.name)
            name = f"{name} [table {count}]" if count > 1 else name
            tables[name] = cache(partial(typed_table, name, grid, region))
    _check_unchanged(file)
    if not tables:
        raise SheetError(f"{file.name} holds no table.")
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
    raise SheetError(f"{file.name} is not a spreadsheet or a CSV file.")


def _check_unchanged(file: SheetFile) -> None:
    path = (file.folder / file.path).resolve()
    try:
        inside = path.is_relative_to(file.folder.resolve()) and path.is_file()
        unchanged = inside and content_hash(file.folder / file.path) == file.content
    except OSError:
        unchanged = False
    if not unchanged:
        raise SheetError(f"{file.name} has changed or gone since it was indexed. Try again soon.")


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
