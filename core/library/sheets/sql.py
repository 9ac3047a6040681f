"""Runs one SELECT over one table, in a DuckDB that can reach nothing else."""

import json
import re
from decimal import Decimal

import duckdb

from core.library.reading import as_row
from core.library.sheets.column_types import Field
from core.library.sheets.tables import TABLE, SheetError, TypedTable, quoted

QUERY_SECONDS = 10
MAX_ROWS = 50
MAX_CHARACTERS = 6000
MAX_CELL = 300
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "threads": 1,
    "memory_limit": "512MB",
}


def run_query(table: TypedTable, sql: str, seconds: float = QUERY_SECONDS) -> str:
    """Returns the result as lines of text, then any doubt about the columns that it rests on."""
    used = [field for field in table.fields if _mentions(sql, field)]
    with duckdb.connect(config=CONFIG) as db:
        try:
            _load(db, table)
            db.execute(f"SET max_execution_time = {int(seconds * 1000)}")
            db.execute("SET enable_external_access = false")
            db.execute("SET lock_configuration = true")
            statements = db.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise SheetError("Send exactly one SELECT statement.")
            # A DELETE inside a WITH clause passes for a SELECT.
            db.execute("BEGIN TRANSACTION READ ONLY")
            result = db.execute(sql)
            lines = _lines(
                [column[0] for column in result.description], result.fetchmany(MAX_ROWS + 1)
            )
        except duckdb.InterruptException:
            raise SheetError(f"The query was stopped after {seconds:g} seconds.") from None
        except duckdb.Error as error:
            raise SheetError(_explain(error, table, used)) from None
    doubts = table.doubts[:3] + [doubt for field in used for doubt in field.doubts]
    return "\n".join(lines + [f"Caution: {doubt}" for doubt in doubts])


def _load(db: duckdb.DuckDBPyConnection, table: TypedTable) -> None:
    # One JSON text for each column: binding Python lists is many times slower.
    casts = ", ".join(
        f"""unnest(from_json(?, '["VARCHAR"]'))::{column.type} AS {quoted(column.name)}"""
        for column in table.columns
    )
    values = [json.dumps(column.values) for column in table.columns]
    db.execute(f"CREATE TABLE {TABLE} AS SELECT {casts}", values)


def _mentions(sql: str, field: Field) -> bool:
    name = re.escape(field.name.replace('"', '""'))
    every_column = r"(?:select|distinct|,|\.)\s*\*|columns\s*\(|^\s*from\b|#\d"
    return bool(re.search(rf"(?<!\w){name}(?!\w)|{every_column}", sql, re.IGNORECASE))


def _explain(error: duckdb.Error, table: TypedTable, used: list[Field]) -> str:
    for field in used:
        names = [column.name for column in field.columns]
        if isinstance(error, duckdb.BinderException) and field.name not in names:
            return (
                f"{' '.join(field.doubts)} Use {' or '.join(map(quoted, names))}, and say in "
                f"the answer what you took, or give each result.\n{str(error)[:300]}"
            )
    columns = ", ".join(f"{quoted(column.name)} {column.type}" for column in table.columns)
    return f"{str(error)[:600]}\nThe table is {TABLE}({columns[:MAX_CHARACTERS]})."


def _lines(names: list[str], rows: list[tuple[object, ...]]) -> list[str]:
    lines = [as_row(names)[:MAX_CHARACTERS]]
    room = MAX_CHARACTERS
    for row in rows[:MAX_ROWS]:
        lines.append(as_row([_shown(value) for value in row]))
        room -= len(lines[-1])
        if room < 0:
            lines.pop()
            break
    if len(lines) <= len(rows):
        lines.append(f"(cut after {len(lines) - 1} rows; aggregate or select less to see the rest)")
    return lines if rows else [*lines, "(no rows)"]


def _shown(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case float():
            return f"{value:.15g}"
        case Decimal():
            return f"{value:f}"
    text = str(value)
    return text if len(text) <= MAX_CELL else f"{text[:MAX_CELL]}…"
