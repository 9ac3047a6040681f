"""Each table belongs to one package. Others reach it through that package's functions."""

import ast
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from core.store.migrate import migrate

ROOT = Path(__file__).parent.parent
OWNERS = {
    "core/store": "state jobs",
    "core/llm": "calls spend admissions",
    "core/chat": "inbox outbox parts sessions turns history_reads",
    "core/library": """contents documents passages held_back departures departure_marks
        restricted_bytes attachments attachment_files picture_descriptions
        scanned_pages page_layouts word_backlog document_changes
        changes former_texts dropped_texts watches
        history_channels history_messages history_left_out""",
    "core/cards": "cards card_changes observations",
    "core/memory": """traces votes answers replies disliked claims claim_terms disagreements
        quotes notes open_questions saved summaries removals source_views ticks
        answer_keys bearings declined checked_notes corrections cited_messages""",
    "core/learning": """feedback mined sightings verdicts gap_checks topics fills previews
        report_lines""",
}
OWNER_OF = {table: package for package, tables in OWNERS.items() for table in tables.split()}
TABLE = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE|IN)\s+([a-z_]+)\b")
CLAUSE = re.compile(r"\b(?:WHERE|ORDER BY|GROUP BY|SELECT|LIMIT|IS NULL)\b|[=<>] \?|\? IN\b")
SQL_PARAMETER = re.compile(r"^(?:where|condition|clause|sql)$")
RUN_ANY_SQL = ("core/store/", "core/library/sheets/")
"""The connections, and the model's own queries over a spreadsheet."""


def faults_in(path, source):
    """Where a module names another package's table, or lets SQL text cross between packages."""
    tree = ast.parse(source)
    package = "/".join(path.split("/")[:2])
    foreign = {
        alias.asname or alias.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        and node.module.startswith("core.")
        and not node.module.startswith(package.replace("/", "."))
        for alias in node.names
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            for table in TABLE.findall(node.value):
                if OWNER_OF.get(table, package) != package:
                    yield f"{path}:{node.lineno} uses {table}, a table of {OWNER_OF[table]}"
        elif isinstance(node, ast.Call) and ast.unparse(node.func).partition(".")[0] in foreign:
            if any(CLAUSE.search(ast.unparse(given)) for given in [*node.args, *node.keywords]):
                yield f"{path}:{node.lineno} hands SQL to {ast.unparse(node.func)}"
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            is_public = not (node.name.startswith("_") or path.startswith(RUN_ANY_SQL))
            if is_public and any(SQL_PARAMETER.match(given.arg) for given in node.args.args):
                yield f"{path}:{node.lineno} {node.name} takes SQL from its callers"


def test_no_package_runs_sql_on_the_tables_of_another():
    files = [file for top in ("adapters", "bot", "core") for file in (ROOT / top).rglob("*.py")]
    sources = {file.relative_to(ROOT).as_posix(): file.read_text() for file in sorted(files)}
    faults = [fault for path, source in sources.items() for fault in faults_in(path, source)]
    assert not faults, "\n".join(faults)


def test_every_table_has_an_owner(tmp_path):
    migrate(tmp_path / "new.db")
    with closing(sqlite3.connect(tmp_path / "new.db")) as connection:
        rows = connection.execute("SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')")
        assert {name for (name,) in rows} - {"sqlite_sequence"} == set(OWNER_OF)


@pytest.mark.parametrize(
    "source",
    [
        'db.rows("SELECT 1 FROM outbox")',
        'db.rows(f"SELECT {column} FROM claims JOIN documents ON id = document")',
        'from core.chat import inbox\ninbox.select(db, "WHERE key = ?", key)',
        "def select(db, where): ...",
    ],
)
def test_the_check_notices_each_kind_of_fault(source):
    assert len(list(faults_in("core/memory/example.py", source))) == 1
