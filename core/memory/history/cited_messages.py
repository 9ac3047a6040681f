"""Takes a message's words out of the stored answers that quote it, once the message has gone."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace

from core.chat import sessions
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind, reply_key
from core.library.history import stored
from core.library.message_numbers import PIECES
from core.memory.answers import Answer, Citation
from core.memory.history import exchanges
from core.memory.history.exchanges import ANSWERS, Exchange
from core.store.database import Database, Queries

GONE = "(This message is no longer kept.)"
ERASED = "(This quoted someone whose messages have been erased.)"


def numbers_of(citations: Iterable[Citation]) -> set[int]:
    """Return the numbers of the messages that these citations quote."""
    return {citation.message for citation in citations if citation.message is not None}


async def add(db: Queries, exchange: Exchange) -> None:
    """Note which messages an answer quotes."""
    for number in numbers_of(exchange.answer.citations):
        await db.execute("INSERT INTO cited_messages VALUES (?, ?)", exchange.id, number)


async def withdraw_gone(db: Database) -> None:
    """Delete the quotes of messages that have gone, and the cached and saved answers with them.

    The reply itself stays, as it does in its channel, and gets its remark like any other.
    """
    cited = {row[0] for row in await db.rows("SELECT DISTINCT number FROM cited_messages")}
    cited = cited.union(*(await _cited_by_saved(db)).values())
    if gone := cited - (await stored.revisions(db, cited)).keys():
        async with db.transaction() as tx:
            await _withdraw(tx, gone)


async def erase(tx: Queries, numbers: Collection[int]) -> None:
    """Delete the quotes of an erased person's messages, and our copies of the replies too."""
    for exchange in await _withdraw(tx, set(numbers)):
        answer = replace(exchange.answer, text=ERASED, citations=())
        await _rewrite(tx, exchange, answer)
        await sessions.rewrite(tx, str(reply_key(exchange.message)), ERASED)
        for queued in await outbox.about(tx, PostKind.REPLY, exchange.message):
            await outbox.redact(tx, queued, Post(ERASED))


async def _withdraw(tx: Queries, gone: set[int]) -> list[Exchange]:
    """Take these messages out of memory, and return the exchanges that quoted them."""
    for saved, cited in (await _cited_by_saved(tx)).items():
        if cited & gone:
            await tx.execute("DELETE FROM saved WHERE id = ?", saved)
    numbers = json.dumps(list(gone))
    await tx.execute(
        f"UPDATE quotes SET quote = ? WHERE ordinal / {PIECES} IN (SELECT value FROM json_each(?))",
        GONE,
        numbers,
    )
    rows = await tx.execute(
        "DELETE FROM cited_messages WHERE number IN (SELECT value FROM json_each(?)) "
        "RETURNING trace",
        numbers,
    )
    quoting = await exchanges.by_id(tx, [row["trace"] for row in rows])
    for exchange in quoting:
        citations = (_emptied(c) if c.message in gone else c for c in exchange.answer.citations)
        await _rewrite(tx, exchange, replace(exchange.answer, citations=tuple(citations)))
        await tx.execute("DELETE FROM answers WHERE trace = ?", exchange.id)
        for queued in await outbox.about(tx, PostKind.SOURCE, exchange.id):
            await outbox.redact(tx, queued, Post(GONE))
    return quoting


def _emptied(citation: Citation) -> Citation:
    evidence = replace(citation.evidence, quote=GONE) if citation.evidence else None
    return replace(citation, quote=GONE, evidence=evidence)


async def _rewrite(tx: Queries, exchange: Exchange, answer: Answer) -> None:
    # What the checks objected to may repeat the words.
    answer = replace(answer, trace=replace(answer.trace, repairs=[], failed_checks=[]))
    sql = "UPDATE traces SET answer = ? WHERE id = ?"
    await tx.execute(sql, ANSWERS.dump_json(answer).decode(), exchange.id)


async def _cited_by_saved(db: Queries) -> dict[int, set[int]]:
    """Return the messages that each saved answer quotes. It outlives its exchange."""
    rows = await db.rows("""SELECT id, answer FROM saved WHERE instr(answer, '"kind":"message"')""")
    return {row["id"]: numbers_of(ANSWERS.validate_json(row["answer"]).citations) for row in rows}
