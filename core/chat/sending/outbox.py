"""What the bot has to say, and the messages that it became.

A post has a key. Putting it again under that key edits the messages that it already has.
"""

import sqlite3
import time
from dataclasses import dataclass

from pydantic import ConfigDict, TypeAdapter

from core.chat.events import Address, Message
from core.chat.posts import Post
from core.chat.sending.post_keys import PostKey, PostKind, reply_key
from core.store.database import Queries

OFFERS_EMOJI = "json_extract(post, '$[0].reactions') != '[]'"
"""Spelt exactly as in the index `outbox_undecided`, or that is not used."""
POSTS = TypeAdapter(
    tuple[Post], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)


@dataclass(frozen=True, slots=True)
class QueuedPost:
    id: int
    key: str
    kind: PostKind
    subject: str
    address: Address
    person: str
    post: Post
    remark: str
    is_draft: bool
    is_whole: bool
    is_settled: bool
    """Its latest version was shown, or refused."""
    version: int
    sending_since: float | None
    fresh_starts: int
    failures: int
    created_at: float


async def put(
    db: Queries, key: PostKey, address: Address, post: Post, person: str = "", draft: bool = False
) -> None:
    """A draft shows work in progress. It may be dropped, and never replaces a finished post."""
    await db.execute(
        "INSERT INTO outbox "
        "(key, kind, subject, platform, channel, thread, person, post, is_draft, created_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE "
        "SET post = excluded.post, is_draft = excluded.is_draft, version = version + 1, "
        "due_at = 0 "
        "WHERE is_draft > excluded.is_draft "
        "OR (is_draft = excluded.is_draft AND post != excluded.post)",
        *(str(key), key.kind, str(key.subject)),
        *(address.platform, address.channel, address.thread, person),
        *(POSTS.dump_json((post,)).decode(), draft, time.time()),
    )


async def edit(db: Queries, queued: QueuedPost, post: Post) -> None:
    """Replace a finished post. Its messages on the platform are edited to match."""
    await db.execute(
        "UPDATE outbox SET post = ?1, version = version + 1, due_at = 0 "
        "WHERE id = ?2 AND post != ?1",
        *(POSTS.dump_json((post,)).decode(), queued.id),
    )


async def withdraw_draft(db: Queries, key: PostKey) -> None:
    """Take away a draft that no post will follow."""
    await db.execute(
        "UPDATE outbox SET post = ?, is_draft = 0, version = version + 1 "
        "WHERE key = ? AND is_draft",
        *(POSTS.dump_json((Post(""),)).decode(), str(key)),
    )


async def remark(db: Queries, key: PostKey, line: str) -> None:
    """End a post with one short line, by an edit that notifies nobody. It replaces any other."""
    sql = "UPDATE outbox SET remark = ?1, version = version + 1 WHERE key = ?2 AND remark != ?1"
    await db.execute(sql, line, str(key))


async def get(db: Queries, key: PostKey) -> QueuedPost | None:
    return await _first(db, "WHERE key = ?", str(key))


async def is_final(db: Queries, key: PostKey) -> bool:
    return await db.row("SELECT 1 FROM outbox WHERE key = ? AND NOT is_draft", str(key)) is not None


async def post_of_message(
    db: Queries, platform: str, channel: str, message: str
) -> QueuedPost | None:
    """The post that one of the bot's messages belongs to."""
    where = (
        "WHERE id IN (SELECT post FROM parts WHERE message = ?) AND platform = ? AND channel = ?"
    )
    return await _first(db, where, message, platform, channel)


async def about(db: Queries, kind: PostKind, subject: str | int) -> list[QueuedPost]:
    """The posts of one kind about one subject, oldest first, such as a card in each channel."""
    return await _select(db, "WHERE kind = ? AND subject = ? ORDER BY id", kind, str(subject))


async def latest_at(db: Queries, kind: PostKind, address: Address) -> QueuedPost | None:
    """The newest post of one kind in a conversation."""
    where = "WHERE kind = ? AND platform = ? AND channel = ? AND thread IS ? ORDER BY id DESC"
    return await _first(db, where, kind, address.platform, address.channel, address.thread)


async def assume_interrupted(db: Queries) -> None:
    """Have each waiting post looked for on its platform before it is sent, as after a restore."""
    await db.execute(
        "UPDATE outbox SET sending_since = created_at "
        "WHERE delivered < version AND sending_since IS NULL"
    )


async def assume_replied(db: Queries, message: Message) -> None:
    """Have the reply to a message looked for before one is sent, and edited if it is found."""
    key = reply_key(message.key)
    await put(db, key, message.address, Post(""), message.author, draft=True)
    await db.execute(
        "UPDATE outbox SET sending_since = ?, delivered = version WHERE key = ? AND is_draft",
        *(message.sent_at, str(key)),
    )


async def undecided(db: Queries, platform: str, limit: int) -> list[QueuedPost]:
    """The newest posts that still offer emoji to click."""
    where = f"WHERE platform = ? AND {OFFERS_EMOJI} ORDER BY id DESC LIMIT ?"
    return await _select(db, where, platform, limit)


async def waiting_channels(db: Queries, platform: str) -> list[str]:
    sql = "SELECT DISTINCT channel FROM outbox WHERE delivered < version AND platform = ?"
    return [row["channel"] for row in await db.rows(sql, platform)]


async def next_due(db: Queries, platform: str, channel: str, drafts: bool) -> QueuedPost | None:
    """Finished posts go before drafts, and nothing overtakes a finished post in its thread."""
    where = """AS this
        WHERE delivered < version AND platform = ?1 AND channel = ?2 AND due_at <= ?3
        AND is_draft <= ?4 AND NOT EXISTS (
            SELECT 1 FROM outbox WHERE delivered < version AND platform = ?1 AND channel = ?2
            AND id < this.id AND thread IS this.thread AND NOT is_draft AND NOT is_whole
        ) ORDER BY is_draft, id LIMIT 1"""
    return await _first(db, where, platform, channel, time.time(), drafts)


async def postpone(db: Queries, entry: QueuedPost, seconds: float) -> None:
    sql = "UPDATE outbox SET failures = failures + 1, due_at = ? WHERE id = ?"
    await db.execute(sql, time.time() + seconds, entry.id)


async def mark_done(db: Queries, entry: QueuedPost, shown: bool) -> None:
    """This version is done with. One that was put meanwhile still waits."""
    await db.execute(
        "UPDATE outbox SET delivered = ?, is_whole = is_whole OR ?, failures = 0 WHERE id = ?",
        *(entry.version, shown and not entry.is_draft, entry.id),
    )


async def messages(db: Queries, entry: QueuedPost) -> list[str]:
    rows = await db.rows("SELECT message FROM parts WHERE post = ? ORDER BY ordinal", entry.id)
    return [row["message"] for row in rows]


async def depth(db: Queries) -> int:
    sql = "SELECT count(*) FROM outbox WHERE delivered < version AND NOT is_draft"
    return int(await db.value(sql))


async def erase(db: Queries, person: str) -> None:
    """Drop our copy of what was said to a person. The platform keeps its own."""
    await db.execute("DELETE FROM outbox WHERE person = ?", person)


async def remove_all(db: Queries, kind: PostKind) -> None:
    """Drop our copy of every post of one kind. The platform keeps its own."""
    await db.execute("DELETE FROM outbox WHERE kind = ?", kind)


async def prune(db: Queries, before: float) -> None:
    await db.execute(f"DELETE FROM outbox WHERE created_at < ? AND NOT {OFFERS_EMOJI}", before)


async def _select(db: Queries, where: str, *values: object) -> list[QueuedPost]:
    return [_as_entry(row) for row in await db.rows(f"SELECT * FROM outbox {where}", *values)]


async def _first(db: Queries, where: str, *values: object) -> QueuedPost | None:
    return next(iter(await _select(db, where, *values)), None)


def _as_entry(row: sqlite3.Row) -> QueuedPost:
    return QueuedPost(
        id=row["id"],
        key=row["key"],
        kind=PostKind(row["kind"]),
        subject=row["subject"],
        address=Address(row["platform"], row["channel"], row["thread"]),
        person=row["person"],
        post=POSTS.validate_json(row["post"])[0],
        remark=row["remark"],
        is_draft=bool(row["is_draft"]),
        is_whole=bool(row["is_whole"]),
        is_settled=row["delivered"] >= row["version"],
        version=row["version"],
        sending_since=row["sending_since"],
        fresh_starts=row["fresh_starts"],
        failures=row["failures"],
        created_at=row["created_at"],
    )
