"""Keeps track of the reworded answers in whose place someone asked for a fresh one."""

import sqlite3

from core.access import Scope
from core.chat.normalized_text import plain
from core.memory.evidence import load_scope
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Queries

LOOKED_BACK = 200
REWORDED = """
    SELECT id, question, scope, origin FROM traces JOIN replies ON trace = id
    WHERE route = 'reworded' AND audience = ? ORDER BY id DESC LIMIT ?
"""


async def matches(db: Queries, scope: Scope, question: str) -> list[sqlite3.Row]:
    """Return the `id` and `origin` of each reworded answer to a question here, newest first."""
    rows = await db.rows(REWORDED, scope.audience, LOOKED_BACK)
    return [
        row
        for row in rows
        if plain(row["question"]) == plain(question) and scope.covers(load_scope(row["scope"]))
    ]


async def decline(db: Queries, scope: Scope, question: str) -> None:
    """Count against the match that this audience was last given for a question, if there is one."""
    if given := await matches(db, scope, question):
        sql = "INSERT OR IGNORE INTO declined SELECT trace FROM replies WHERE trace = ?"
        await db.execute(sql, given[0]["id"])


async def of(db: Queries, origin: str) -> list[Exchange]:
    """Return the declined replies that gave the answer to the question with this key."""
    sql = "SELECT trace FROM replies JOIN declined USING (trace) WHERE origin = ?"
    return await exchanges.by_id(db, [row["trace"] for row in await db.rows(sql, origin)])
