"""Writes a thread or a run into the catalog, as a document with a passage for each message."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Sequence

from core.library.documents import MESSAGE_CONTENT, Passage
from core.library.history.grouping import answered_by, messages_of
from core.library.history.messages import IndexedChannel, one_line
from core.library.message_numbers import PIECES, time_of
from core.library.passage_splitter import SIZE, pieces
from core.store.database import Transaction

CONTEXT = 160
"""How much of an earlier message is indexed with a later one."""


async def write_document(
    tx: Transaction, channel: IndexedChannel, name: str, revision: int
) -> None:
    """Makes a document say what its messages say now. One that has none left is removed.

    The record of changes is passed by, so nothing is kept as former text.
    """
    path = f"{channel.path}/{name}"
    passages = list(_passages(channel, await messages_of(tx, channel.id, name)))
    content = _content(passages)
    old = await tx.value("SELECT content FROM documents WHERE path = ?", path)
    if content == old:
        return
    if passages:
        await _store_content(tx, content, channel, passages, revision)
        await tx.execute(
            "INSERT INTO documents (path, content, size, modified_ns, revision) "
            "VALUES (?1, ?2, 0, 0, ?3) "
            "ON CONFLICT (path) DO UPDATE SET content = ?2, revision = ?3",
            path,
            content,
            revision,
        )
    else:
        await tx.execute("DELETE FROM documents WHERE path = ?", path)
    await tx.execute("DELETE FROM contents WHERE hash = ?", old)


async def _store_content(
    tx: Transaction,
    content: str,
    channel: IndexedChannel,
    passages: Sequence[Passage],
    revision: int,
) -> None:
    await tx.execute(
        "INSERT INTO contents (hash, title, date, date_is_stated, revision, passage_count) "
        "VALUES (?, ?, ?, 1, ?, ?)",
        content,
        channel.title,
        time_of(passages[-1].ordinal).date().isoformat(),
        revision,
        len(passages),
    )
    await tx.execute_many(
        "INSERT INTO passages (content, ordinal, locator, headings, text, description, link) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (content, p.ordinal, p.locator, p.headings[0], p.text, p.description, p.link)
            for p in passages
        ],
    )


def _passages(channel: IndexedChannel, messages: Sequence[sqlite3.Row]) -> Iterator[Passage]:
    """Yields the passages of each message. No passage holds the words of two people."""
    for at, message in enumerate(messages):
        author = one_line(message["name"]) or "Someone"
        # "Yes, until Friday" is found only by the words of what it answers.
        answered = answered_by(message, messages[:at])
        context = "\n".join(dict.fromkeys(one_line(one["text"][:CONTEXT]) for one in answered))
        for piece, text in zip(range(PIECES), pieces(message["text"], SIZE), strict=False):
            yield Passage(
                ordinal=message["number"] * PIECES + piece,
                page=None,
                locator=f"{author} in {channel.title}",
                headings=(author,),
                text=text,
                description="" if piece else context,
                link=message["link"],
            )


def _content(passages: Sequence[Passage]) -> str:
    said = json.dumps([(p.ordinal, p.locator, p.text, p.description, p.link) for p in passages])
    return MESSAGE_CONTENT + hashlib.sha256(said.encode()).hexdigest()[:32]
