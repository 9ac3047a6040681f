"""Carries what a catalog hides over into an older one, which is being restored in its place."""

import json
import sqlite3
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from core.access import is_under
from core.library.catalog import Catalog, raise_revision
from core.library.folder import restricted_paths
from core.library.folder.restricted_paths import MATCHED, RECORD, RECORDS, RestrictedPath
from core.library.folder.sync.sync_state import FAILED
from core.library.folder.unopened_paths import FOLLOWED
from core.store.database import Transaction
from core.store.state import EVERY_STATE, get_state, set_state


@dataclass(slots=True)
class Hidden:
    """All that a database knows about what is restricted."""

    state: dict[str, Any] = field(default_factory=dict)
    documents: list[sqlite3.Row] = field(default_factory=list)
    held_back: list[sqlite3.Row] = field(default_factory=list)
    restricted_bytes: list[sqlite3.Row] = field(default_factory=list)
    is_whole: bool = True
    """False if the database is so damaged that some of this could not be read."""

    @property
    def record(self) -> list[RestrictedPath]:
        if RECORD in self.state:
            return RECORDS.validate_python(self.state[RECORD])
        kept = {row["kept_under"] for row in self.documents if row["kept_under"]}
        return [RestrictedPath(path) for path in sorted({*self.state.get(MATCHED, []), *kept})]

    @property
    def kept(self) -> int:
        """How many documents have left a restricted path and wait for release."""
        return sum(1 for row in self.documents if row["kept_under"])


def read_hidden(database: Path) -> Hidden:
    """Read a database of any format without changing it, as far as its damage allows."""
    hidden = Hidden()
    if not database.exists():
        return hidden

    def rows(query: str) -> list[sqlite3.Row]:
        with suppress(sqlite3.DatabaseError), closing(_open(database)) as connection:
            return connection.execute(query).fetchall()
        hidden.is_whole = False
        return []

    hidden.state = {name: json.loads(value) for name, value in rows(EVERY_STATE)}
    hidden.documents = rows(
        "SELECT path, content, size, modified_ns, kept_under, sketch "
        "FROM documents JOIN contents ON hash = content"
    )
    hidden.held_back = rows(
        "SELECT path, cause, content, reader, size, modified_ns, changed_ns, kept_under "
        "FROM held_back"
    )
    hidden.restricted_bytes = rows("SELECT digest, under FROM restricted_bytes")
    return hidden


def _open(database: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{database.resolve().as_uri()}?mode=ro", uri=True)
    connection.row_factory = sqlite3.Row
    return connection


async def carry_over(db: Transaction, newer: Hidden) -> None:
    """Make a restored catalog hide all that the newer one did, as well as what it hides itself."""
    record = newer.record
    tops = sorted((one.path for one in record), key=len, reverse=True)
    older = restricted_paths.unlisted(await restricted_paths.load(db), tops)
    await restricted_paths.store(db, [*older, *record])
    if not tops:
        return
    await set_state(db, MATCHED, sorted({*await get_state(db, MATCHED, []), *tops}))
    for name in (FAILED, FOLLOWED):
        await set_state(db, name, newer.state.get(name, {}))
    remember = "REPLACE INTO restricted_bytes VALUES (?, ?)"
    await db.execute_many(remember, map(tuple, newer.restricted_bytes))
    await db.execute_many(
        "REPLACE INTO held_back (path, cause, content, reader, size, modified_ns, changed_ns, "
        "kept_under) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [tuple(row) for row in newer.held_back if row["kept_under"]],
    )
    await raise_revision(db)
    revision = await Catalog(db).revision()
    paths = {row["path"] for row in newer.documents}
    for row in newer.documents:
        if row["kept_under"] or any(is_under(row["path"], top) for top in tops):
            await _enter(db, row, paths, revision)


async def _enter(db: Transaction, row: sqlite3.Row, paths: set[str], revision: int) -> None:
    """Put a hidden document where it last was, so that the next sync follows it from there.

    A text that the backup lacks is entered as unread, which has that sync read it.
    """
    content = row["content"]
    await db.execute(
        "INSERT OR IGNORE INTO contents (hash, revision, sketch) VALUES (?, ?, ?)",
        content,
        revision,
        row["sketch"],
    )
    for old in await db.rows("SELECT id, path FROM documents WHERE content = ?", content):
        if old["path"] not in paths:
            sql = "UPDATE OR IGNORE documents SET path = ? WHERE id = ?"
            await db.execute(sql, row["path"], old["id"])
    replaced = await db.value("SELECT content FROM documents WHERE path = ?", row["path"])
    await db.execute(
        "INSERT INTO documents (path, content, size, modified_ns, kept_under, revision) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (path) DO UPDATE SET "
        "(content, size, modified_ns, changed_ns, kept_under, revision) = "
        "(?2, ?3, ?4, 0, coalesce(?5, kept_under), iif(content = ?2, revision, ?6))",
        row["path"],
        content,
        row["size"],
        row["modified_ns"],
        row["kept_under"],
        revision,
    )
    await db.execute(
        "DELETE FROM contents WHERE hash = ?1 "
        "AND NOT EXISTS (SELECT 1 FROM documents WHERE content = ?1)",
        replaced,
    )
