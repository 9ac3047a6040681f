"""Runs one SELECT over some tables, in a DuckDB that can reach nothing else."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import duckdb

from core.library.reading import as_row
from core.library.sheets.column_types import Field
from core.library.sheets.result_files import Rows, as_text
from core.library.sheets.tables import TABLE, SheetError, TypedTable, quoted

QUERY_SECONDS = 10
MAX_ROWS = 50
MAX_CHARACTERS = 6000
MAX_CELL = 300
MAX_FILE_CELLS = 1_000_000
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "threads": 1,
    "memory_limit": "512MB",
}


@dataclass(frozen=True, slots=True)
class Selected:
    """The columns and rows that a query gave, and any doubt about what they rest on."""

    names: list[str]
    rows: Rows
    doubts: list[str]
    is_whole: bool = False
    """Whether `rows` are all of them, however many."""

    def text(self) -> str:
        """Writes the first rows and the doubts, for the model."""
        cautions = [f"Caution: {doubt}" for doubt in self.doubts]
        return "\n".join(_lines(self.names, self.rows, self.is_whole) + cautions)


def run_query(table: TypedTable, sql: str, seconds: float = QUERY_SECONDS) -> str:
    """Runs a query over one table, and returns the result as lines of text."""
    return select({TABLE: table}, sql, seconds=seconds).text()


def select(
    tables: Mapping[str, TypedTable], sql: str, whole: bool = False, seconds: float = QUERY_SECONDS
) -> Selected:
    """Runs a query over tables, given by name. Only a `whole` result has all of its rows."""
    distinct = list({id(table): table for table in tables.values()}.values())
    used = [field for table in distinct for field in table.fields if _mentions(sql, field)]
    try:
        with _executed(tables, sql, seconds) as result:
            names = [column[0] for column in result.description]
            most = MAX_FILE_CELLS // len(names) if whole else MAX_ROWS
            rows = result.fetchmany(most + 1)
    except duckdb.InterruptException:
        raise SheetError(f"The query was stopped after {seconds:g} seconds.") from None
    except duckdb.Error as error:
        raise SheetError(_explain(error, tables, used)) from None
    if whole and len(rows) > most:
        raise SheetError(f"A file holds at most {MAX_FILE_CELLS:,} cells. Select less.")
    doubts = [
        f"In {table.name}: {doubt}" if len(distinct) > 1 else doubt
        for table in distinct
        for doubt in table.doubts[:3] + [d for f in table.fields if f in used for d in f.doubts]
    ]
    return Selected(names, rows, doubts, whole)


def rows_without_data(tables: Mapping[str, TypedTable], sql: str, most: int) -> Rows:
    """Returns what a query gives when its tables are empty, which is what it made up itself."""
    try:
        with _executed(tables, sql, QUERY_SECONDS, are_empty=True) as result:
            return result.fetchmany(most)
    except duckdb.Error:
        return []


def tables_in(sql: str) -> set[str]:
    """Returns the names, in lower case, of the tables that a query reads. It runs nothing."""
    return {str(node["table_name"]).lower() for node in _nodes(sql) if node.get("table_name")}


def typed_numbers(sql: str) -> set[float]:
    """Returns the numbers that a query selects just as they are written in it."""
    selected = (item for node in _nodes(sql) for item in node.get("select_list", ()))
    return {number for item in selected for number in _constant_results(item)}


def _constant_results(expression: dict[str, Any]) -> Iterator[float]:
    match expression:
        case {"class": "CONSTANT", "literal": {"kind": "INTEGER" | "NUMERIC", "text": text}}:
            yield float(text)
        case {"class": "CAST", "child": child}:
            yield from _constant_results(child)
        case {"class": "CASE", "case_checks": checks, "else_expr": otherwise}:
            for result in [*(check["then_expr"] for check in checks), otherwise]:
                yield from _constant_results(result)


def _nodes(sql: str) -> list[dict[str, Any]]:
    """Parses a query, and returns every node of its tree."""
    nodes = []

    def note(node: dict[str, Any]) -> dict[str, Any]:
        nodes.append(node)
        return node

    with duckdb.connect(config={**CONFIG, "enable_external_access": False}) as db:
        [(tree,)] = db.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()
    json.loads(tree, object_hook=note)
    return nodes


@contextmanager
def _executed(
    tables: Mapping[str, TypedTable], sql: str, seconds: float, are_empty: bool = False
) -> Iterator[duckdb.DuckDBPyConnection]:
    with duckdb.connect(config=CONFIG) as db:
        loaded: dict[int, str] = {}
        for name, table in tables.items():
            if first := loaded.get(id(table)):
                db.execute(f"CREATE VIEW {quoted(name)} AS FROM {quoted(first)}")
            else:
                _load(db, name, table, are_empty)
                loaded[id(table)] = name
        db.execute(f"SET max_execution_time = {int(seconds * 1000)}")
        db.execute("SET enable_external_access = false")
        db.execute("SET lock_configuration = true")
        statements = db.extract_statements(sql)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise SheetError("Send exactly one SELECT statement.")
        # A DELETE inside a WITH clause passes for a SELECT.
        db.execute("BEGIN TRANSACTION READ ONLY")
        yield db.execute(sql)


def _load(db: duckdb.DuckDBPyConnection, name: str, table: TypedTable, is_empty: bool) -> None:
    # One JSON text for each column: binding Python lists is many times slower.
    casts = ", ".join(
        f"""unnest(from_json(?, '["VARCHAR"]'))::{column.type} AS {quoted(column.name)}"""
        for column in table.columns
    )
    values = [json.dumps([] if is_empty else column.values) for column in table.columns]
    db.execute(f"CREATE TABLE {quoted(name)} AS SELECT {casts}", values)


def _mentions(sql: str, field: Field) -> bool:
    name = re.escape(field.name.replace('"', '""'))
    every_column = r"(?:select|distinct|,|\.)\s*\*|columns\s*\(|^\s*from\b|#\d"
    return bool(re.search(rf"(?<!\w){name}(?!\w)|{every_column}", sql, re.IGNORECASE))


def _explain(error: duckdb.Error, tables: Mapping[str, TypedTable], used: list[Field]) -> str:
    for field in used:
        names = [column.name for column in field.columns]
        if isinstance(error, duckdb.BinderException) and field.name not in names:
            return (
                f"{' '.join(field.doubts)} Use {' or '.join(map(quoted, names))}, and say in "
                f"the answer what you took, or give each result.\n{str(error)[:300]}"
            )
    lines = [str(error)[:600]]
    for table in {id(table): table for table in tables.values()}.values():
        names = [name for name in reversed(list(tables)) if tables[name] is table]
        called = " or ".join(name if name == TABLE else quoted(name) for name in names)
        columns = ", ".join(f"{quoted(column.name)} {column.type}" for column in table.columns)
        lines.append(f"The table is {called}({columns[:MAX_CHARACTERS]}).")
    return "\n".join(lines)


def _lines(names: list[str], rows: Rows, is_whole: bool) -> list[str]:
    lines = [as_row(names)[:MAX_CHARACTERS]]
    room = MAX_CHARACTERS
    for row in rows[:MAX_ROWS]:
        lines.append(as_row([_shown(value) for value in row]))
        room -= len(lines[-1])
        if room < 0:
            lines.pop()
            break
    shown = len(lines) - 1
    if not rows:
        lines.append("(no rows)")
    elif shown < len(rows) and is_whole:
        lines.append(f"(rows in the file: {len(rows)}; shown here: {shown})")
    elif shown < len(rows):
        lines.append(f"(cut after {shown} rows; aggregate or select less to see the rest)")
    return lines


def _shown(value: object) -> str:
    text = "NULL" if value is None else as_text(value)
    return text if len(text) <= MAX_CELL else f"{text[:MAX_CELL]}…"
