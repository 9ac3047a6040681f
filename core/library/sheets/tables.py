"""Makes a typed table of a region of a sheet, and writes the description that the model reads."""

from dataclasses import dataclass, replace

from core.library.readers.grids.grid import Grid, Row
from core.library.readers.grids.table_regions import Region
from core.library.reading import as_row
from core.library.sheets.column_types import Column, Field, fields
from core.library.sheets.records import records

TABLE = "sheet"
HIDDEN_FLAG = "hidden_row"
SAMPLES = 4
CATEGORIES = 12
MAX_LEFT_OUT = 12


class SheetError(Exception):
    """A sheet cannot be described or queried.

    The message tells the model what is wrong and what it can do about it.
    """


@dataclass(frozen=True, slots=True)
class TypedTable:
    """A table that is ready for SQL, with the rows that were left out of it and why."""

    name: str
    fields: list[Field]
    left_out: list[tuple[Row, str]]
    doubts: list[str]
    """Those about rows, which bear on every query."""

    @property
    def columns(self) -> list[Column]:
        return [column for field in self.fields for column in field.columns]


def typed_table(name: str, grid: Grid, region: Region) -> TypedTable:
    """Drops a region's totals and notes, and gives each column a name and a type."""
    found = records(region)
    cells = [[row.cells[index] for row in found.rows] for index in region.columns]
    names = _names(grid, region)
    typed = [
        _as_hidden(field) if index in grid.hidden_columns else field
        for index, field in zip(region.columns, fields(names, cells), strict=True)
    ]
    doubts = [f'The sheet "{grid.name}" is hidden in its workbook.'] if grid.hidden else []
    hidden = [row.number in grid.hidden_rows for row in found.rows]
    if any(hidden):
        flag = HIDDEN_FLAG
        while flag in map(str.casefold, names):
            flag += "_"
        typed.append(Field(flag, [Column(flag, "BOOLEAN", [str(h).lower() for h in hidden])]))
        doubts.append(
            f"{sum(hidden)} row(s) are hidden or filtered out in the sheet. They count like any "
            f"other, unless a query has WHERE NOT {quoted(flag)}."
        )
    return TypedTable(
        name=name,
        fields=typed,
        left_out=[*((row, "title") for row in region.above), *found.left_out],
        doubts=doubts + found.doubts + _overflow(region, found.rows),
    )


def _as_hidden(field: Field) -> Field:
    return replace(field, doubts=[f'Column "{field.name}" is hidden in the sheet.', *field.doubts])


def _names(grid: Grid, region: Region) -> list[str]:
    names: dict[str, str] = {}
    for index in region.columns:
        label = " ".join(region.header[index].split()) if region.header else ""
        name = label or f"column {grid.letter(index)}"
        while name.casefold() in names:
            name = f"{name} (column {grid.letter(index)})"
        names[name.casefold()] = name
    return list(names.values())


def _overflow(region: Region, rows: list[Row]) -> list[str]:
    """Warns of rows that are wider than the header.

    A separator that should have been quoted pushes the rest of its row past the header.
    """
    end = max((i + 1 for i, label in enumerate(region.header) if label), default=0)
    long = [row for row in rows if any(row.cells[end:])] if end else []
    if not long:
        return []
    row = long[0]
    return [
        f"{len(long)} row(s) have more cells than the header, so their values may stand in the "
        f"wrong columns, such as row {row.number}: {_short(as_row(row.cells), 120)}"
    ]


def quoted(name: str) -> str:
    """Quotes a column's name for SQL."""
    return '"' + name.replace('"', '""') + '"'


def describe(table: TypedTable, called: str = TABLE) -> str:
    """Lists a table's columns, sample values, left-out rows and cautions for the model."""
    count = len(table.columns[0].values)
    lines = [f'Sheet "{table.name}": {count} rows. In SQL its table is called {called}. Columns:']
    lines += [f"- {_column(column)}" for column in table.columns]
    if table.left_out:
        lines.append(f"Left out of the table ({len(table.left_out)}):")
        lines += [
            f"- row {row.number}, {reason}: {_short(as_row(row.filled), 120)}"
            for row, reason in table.left_out[:MAX_LEFT_OUT]
        ]
    doubts = table.doubts[:MAX_LEFT_OUT] + [d for field in table.fields for d in field.doubts]
    return "\n".join(lines + [f"Caution: {doubt}" for doubt in doubts])


def _column(column: Column) -> str:
    distinct = [value for value in dict.fromkeys(column.values) if value is not None]
    facts = [column.remark] if column.remark else []
    if column.type in ("DATE", "TIMESTAMP") and distinct:
        facts.append(f"from {min(distinct)} to {max(distinct)}")
    elif column.type == "VARCHAR" and 0 < len(distinct) <= CATEGORIES:
        facts.append("values: " + ", ".join(repr(_short(value)) for value in distinct))
    elif distinct:
        samples = (repr(_short(v)) if column.type == "VARCHAR" else v for v in distinct[:SAMPLES])
        facts.append(f"{len(distinct)} distinct, such as {', '.join(samples)}")
    if empty := column.values.count(None):
        facts.append(f"{empty} NULL")
    return f"{quoted(column.name)} {column.type}: {'; '.join(facts)}"


def _short(text: str, limit: int = 60) -> str:
    return str(text) if len(text) <= limit else f"{text[:limit]}…"
