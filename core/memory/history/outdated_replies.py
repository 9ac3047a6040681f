"""Tracks whether each answer that people have read still holds, and remarks on it if not."""

import json
import time
from collections.abc import Sequence
from dataclasses import replace

from core.access import Scope
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.chat.turns import Turn
from core.library.catalog import Catalog
from core.memory.evidence import evidence_of, locate_all
from core.memory.history import quote_tracking
from core.memory.history.exchanges import Exchange
from core.memory.options import MemoryOptions
from core.store.database import Database, Queries

REMARKS = {
    "": "",
    "outdated": "⚠️ The text that this answer quotes has since changed or gone. Ask again.",
    "forgotten": "⚠️ A note that this answer cites has since been removed. Ask again.",
    "retracted": "⚠️ An approver has retracted this answer as wrong.",
}
DAY = 86400
PAGE = 200


async def add(db: Queries, exchange: Exchange, origin: str, tokens_saved: int) -> None:
    """Start tracking a reply. `origin` is the key of the question that it was written for."""
    answer = exchange.answer
    is_counted = not (answer.trace.small_talk or answer.trace.is_late)
    is_hit = answer.is_from_memory if is_counted else None
    await db.execute(
        "INSERT INTO replies (trace, origin, is_hit, tokens_saved) VALUES (?, ?, ?, ?)",
        exchange.id,
        origin,
        is_hit,
        tokens_saved,
    )
    if exchange.scope.session:
        await quote_tracking.add(db, evidence_of(answer.citations), reply=exchange.id)


async def origin_of(db: Queries, exchange: Exchange) -> str:
    """Return the key of the question that an answer was first written for."""
    sql = "SELECT origin FROM replies WHERE trace = ?"
    return await db.value(sql, exchange.id) or exchange.message


async def fileable(db: Queries, exchange: Exchange) -> int | None:
    """Return the id of the exchange that an answer was written for, to file claims from.

    The result is None if the answer was disliked or taken out of memory.
    """
    exchange_id: int | None = await db.value(
        "SELECT trace FROM replies JOIN traces ON id = trace "
        "WHERE message = ? AND NOT is_dropped AND origin NOT IN disliked",
        await origin_of(db, exchange),
    )
    return exchange_id


async def mark_outdated_turns(db: Queries, scope: Scope, turns: Sequence[Turn]) -> list[Turn]:
    """Return the same turns, with `outdated` set on the answers that no longer hold."""
    ids = [turn.trace for turn in turns if turn.trace]
    if not ids:
        return list(turns)
    rows = await db.rows(
        "SELECT * FROM replies LEFT JOIN quotes ON reply = trace "
        "WHERE trace IN (SELECT value FROM json_each(?))",
        json.dumps(ids),
    )
    outdated = {row["trace"] for row in rows if row["standing"]}
    quoted = [
        (r["trace"], quote_tracking.as_evidence(r))
        for r in rows
        if r["reply"] and not r["standing"]
    ]
    found = await locate_all(db, scope, (one for _, one in quoted))
    lost = [(trace, one) for trace, one in quoted if one not in found]
    if lost:
        # The same bytes may have been read again in other words. That is no change.
        documents = await Catalog(db).documents_by_id(scope, [one.document for _, one in lost])
        same = {(document.id, document.content) for document in documents}
        outdated |= {trace for trace, one in lost if (one.document, one.content) not in same}
    return [replace(turn, outdated=turn.trace in outdated) for turn in turns]


async def retract(db: Queries, exchange: Exchange) -> None:
    """Mark a reply as wrong at once. Others that gave the same answer follow with `remark`."""
    sql = "UPDATE replies SET standing = 'retracted' WHERE origin = ?"
    await db.execute(sql, await origin_of(db, exchange))
    await db.execute("UPDATE replies SET remarked = standing WHERE trace = ?", exchange.id)
    await outbox.remark(db, reply_key(exchange.message), REMARKS["retracted"])


async def is_retracted(db: Queries, exchange_id: int) -> bool:
    sql = "SELECT 1 FROM replies WHERE trace = ? AND standing = 'retracted'"
    return await db.row(sql, exchange_id) is not None


async def lose_note(db: Queries, note: int) -> None:
    """Mark the replies that cite a note which has been removed."""
    await db.execute(
        "UPDATE replies SET standing = 'forgotten' WHERE standing != 'retracted' AND trace IN ("
        "SELECT t.id FROM traces t, json_each(t.answer, '$.citations') "
        "WHERE json_extract(value, '$.note') = ?)",
        note,
    )


async def remark(db: Database, options: MemoryOptions) -> None:
    """Add a line to each reply that no longer holds, newest first and within the rate.

    The line is taken off again if the quoted text comes back.
    """
    due = f"""SELECT trace, standing, message, at FROM replies JOIN traces ON id = trace
        WHERE standing != remarked ORDER BY trace DESC LIMIT {PAGE}"""
    if not await db.row(due):
        return
    now = time.time()
    async with db.transaction() as tx:
        sql = "SELECT count(*) FROM replies WHERE remarked_at > ?"
        allowed = options.remarks_per_minute - await tx.value(sql, now - 60)
        for row in await tx.rows(due):
            key = reply_key(row["message"])
            at = None
            is_recent = now - row["at"] < options.remark_days * DAY
            if is_recent and await outbox.is_final(tx, key):
                if allowed <= 0:
                    return
                allowed = allowed - 1
                at = now
                await outbox.remark(tx, key, REMARKS[row["standing"]])
            sql = "UPDATE replies SET remarked = standing, remarked_at = ? WHERE trace = ?"
            await tx.execute(sql, at, row["trace"])
