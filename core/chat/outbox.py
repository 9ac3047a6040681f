"""What the bot has to say, and the messages that it became.

A post has a key. Putting it again under that key edits the messages that it already has.
"""

import sqlite3
import time
from dataclasses import dataclass

from pydantic import ConfigDict, TypeAdapter

from core.chat.events import Address
from core.chat.posts import Post
from core.store.database import Queries

REPLY = "reply:"
OFFERS_EMOJI = "json_extract(post, '$[0].reactions') != '[]'"
"""Spelt exactly as in the index `outbox_undecided`, or that is not used."""
POSTS = TypeAdapter(
    tuple[Post], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
)


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    key: str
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


def reply_key(question: str) -> str:
    return f"{REPLY}{question}"


async def put(
    db: Queries, key: str, address: Address, post: Post, person: str = "", draft: bool = False
) -> None:
    """A draft shows work in progress. It may be dropped, and never replaces a finished post."""
    await db.execute(
        "INSERT INTO outbox (key, platform, channel, thread, person, post, is_draft, created_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE "
        "SET post = excluded.post, is_draft = excluded.is_draft, version = version + 1, "
        "due_at = 0 "
        "WHERE is_draft > excluded.is_draft "
        "OR (is_draft = excluded.is_draft AND post != excluded.post)",
        *(key, address.platform, address.channel, address.thread, person),
        *(POSTS.dump_json((post,)).decode(), draft, time.time()),
    )


async def withdraw_draft(db: Queries, key: str) -> None:
    """Take away a draft that no post will follow."""
    await db.execute(
        "UPDATE outbox SET post = ?, is_draft = 0, version = version + 1 "
        "WHERE key = ? AND is_draft",
        *(POSTS.dump_json((Post(""),)).decode(), key),
    )


async def remark(db: Queries, key: str, line: str) -> None:
    """End a post with one short line, by an edit that notifies nobody. It replaces any other."""
    sql = "UPDATE outbox SET remark = ?1, version = version + 1 WHERE key = ?2 AND remark != ?1"
    await db.execute(sql, line, key)


async def get(db: Queries, key: str) -> Entry | None:
    return await _first(db, "WHERE key = ?", key)


async def is_final(db: Queries, key: str) -> bool:
    return await db.row("SELECT 1 FROM outbox WHERE key = ? AND NOT is_draft", key) is not None


async def behind(db: Queries, platform: str, channel: str, message: str) -> Entry | None:
    """The post that one of the bot's messages belongs to."""
    where = (
        "WHERE id IN (SELECT post FROM parts WHERE message = ?) AND platform = ? AND channel = ?"
    )
    return await _first(db, where, message, platform, channel)


async def starting_with(db: Queries, prefix: str) -> list[Entry]:
    """The posts whose keys share a beginning, such as every copy of one card."""
    return await entries(db, "WHERE key >= ?1 AND key < ?1 || char(1114111) ORDER BY id", prefix)


async def undecided(db: Queries, platform: str, limit: int) -> list[Entry]:
    """The newest posts that still offer emoji to click."""
    where = f"WHERE platform = ? AND {OFFERS_EMOJI} ORDER BY id DESC LIMIT ?"
    return await entries(db, where, platform, limit)


async def waiting_channels(db: Queries, platform: str) -> list[str]:
    sql = "SELECT DISTINCT channel FROM outbox WHERE delivered < version AND platform = ?"
    return [row["channel"] for row in await db.rows(sql, platform)]


async def next_due(db: Queries, platform: str, channel: str, drafts: bool) -> Entry | None:
    """Finished posts go before drafts, and nothing overtakes a finished post in its thread."""
    where = """AS this
        WHERE delivered < version AND platform = ?1 AND channel = ?2 AND due_at <= ?3
        AND is_draft <= ?4 AND NOT EXISTS (
            SELECT 1 FROM outbox WHERE delivered < version AND platform = ?1 AND channel = ?2
            AND id < this.id AND thread IS this.thread AND NOT is_draft AND NOT is_whole
        ) ORDER BY is_draft, id LIMIT 1"""
    return await _first(db, where, platform, channel, time.time(), drafts)


async def postpone(db: Queries, entry: Entry, seconds: float) -> None:
    sql = "UPDATE outbox SET failures = failures + 1, due_at = ? WHERE id = ?"
    await db.execute(sql, time.time() + seconds, entry.id)


async def settle(db: Queries, entry: Entry, shown: bool) -> None:
    """This version is done with. One that was put meanwhile still waits."""
    await db.execute(
        "UPDATE outbox SET delivered = ?, is_whole = is_whole OR ?, failures = 0 WHERE id = ?",
        *(entry.version, shown and not entry.is_draft, entry.id),
    )


async def messages(db: Queries, entry: Entry) -> list[str]:
    rows = await db.rows("SELECT message FROM parts WHERE post = ? ORDER BY ordinal", entry.id)
    return [row["message"] for row in rows]


async def depth(db: Queries) -> int:
    sql = "SELECT count(*) FROM outbox WHERE delivered < version AND NOT is_draft"
    return int(await db.value(sql))


async def erase(db: Queries, person: str) -> None:
    """Drop our copy of what was said to a person. The platform keeps its own."""
    await db.execute("DELETE FROM outbox WHERE person = ?", person)


async def prune(db: Queries, before: float) -> None:
    await db.execute(f"DELETE FROM outbox WHERE created_at < ? AND NOT {OFFERS_EMOJI}", before)


async def entries(db: Queries, where: str, *values: object) -> list[Entry]:
    return [_as_entry(row) for row in await db.rows(f"SELECT * FROM outbox {where}", *values)]


async def _first(db: Queries, where: str, *values: object) -> Entry | None:
    return next(iter(await entries(db, where, *values)), None)


def _as_entry(row: sqlite3.Row) -> Entry:
    return Entry(
        id=row["id"],
        key=row["key"],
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
