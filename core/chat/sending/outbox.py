"""The outbox, which keeps the bot's posts and the ids of the messages that they became.

A post has a key. Putting it again under that key edits the messages that it already has.
"""

import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass

from core.chat.events import Address, Message
from core.chat.posts import Post
from core.chat.sending.post_keys import PostKey, PostKind, reply_key
from core.chat.sending.stored_posts import columns_of, post_in, post_with_files
from core.store.database import Queries, snapshot

OFFERS_EMOJI = "json_extract(post, '$[0].reactions') != '[]'"
"""This must be spelt exactly as in the index `outbox_undecided`, or SQLite does not use that."""
COLUMNS = (
    "id, key, kind, subject, platform, channel, thread, person, post, file_sizes, remark, "
    "is_draft, is_whole, is_plain, version, delivered, sending_since, fresh_starts, failures, "
    "created_at"
)
CONTENT = "post, file_sizes, file_bytes"
NEW_CONTENT = "excluded.post, excluded.file_sizes, excluded.file_bytes"


@dataclass(frozen=True, slots=True)
class QueuedPost:
    """A post in the outbox, with how far its delivery has come."""

    id: int
    key: str
    kind: PostKind
    subject: str
    address: Address
    person: str
    """Whom it answers, if anyone."""
    post: Post
    remark: str
    is_draft: bool
    is_whole: bool
    """Whether a version that is not a draft has been shown."""
    is_settled: bool
    """Whether its latest version was shown, or refused."""
    version: int
    sending_since: float | None
    """If set, a message may have arrived since this time whose id is not stored."""
    fresh_starts: int
    """How often its draft was lost, so that it had to be sent under a new key."""
    failures: int
    created_at: float
    is_plain: bool = False
    """Whether it keeps to the plain form, because the platform refused the rich one."""


async def put(
    db: Queries, key: PostKey, address: Address, post: Post, person: str = "", draft: bool = False
) -> None:
    """Queue a post, or replace the one that has this key.

    A draft shows work in progress. It may be dropped, and never replaces a finished post.
    """
    await db.execute(
        "INSERT INTO outbox "
        f"(key, kind, subject, platform, channel, thread, person, {CONTENT}, is_draft, created_at) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE "
        f"SET ({CONTENT}) = ({NEW_CONTENT}), is_draft = excluded.is_draft, "
        "version = version + 1, due_at = 0 "
        "WHERE is_draft > excluded.is_draft "
        f"OR (is_draft = excluded.is_draft AND ({CONTENT}) IS NOT ({NEW_CONTENT}))",
        str(key),
        key.kind,
        str(key.subject),
        address.platform,
        address.channel,
        address.thread,
        person,
        *columns_of(post),
        draft,
        time.time(),
    )


async def put_as_reply(
    db: Queries, question: str, about: PostKey, address: Address, post: Post, person: str
) -> None:
    """Queue a post of another kind, such as a note's offer, as the one reply to a message."""
    key = reply_key(question)
    await put(db, key, address, post, person)
    sql = "UPDATE outbox SET kind = ?, subject = ?, person = ? WHERE key = ?"
    await db.execute(sql, about.kind, str(about.subject), person, str(key))


async def edit(db: Queries, queued: QueuedPost, post: Post) -> None:
    """Replace a finished post. Its messages on the platform are edited to match."""
    await db.execute(
        f"UPDATE outbox SET ({CONTENT}) = (?1, ?2, ?3), version = version + 1, due_at = 0 "
        f"WHERE id = ?4 AND ({CONTENT}) IS NOT (?1, ?2, ?3)",
        *columns_of(post),
        queued.id,
    )


async def withhold(db: Queries, queued: QueuedPost, post: Post) -> bool:
    """Put a post in place of this version of another. Returns False if a later one is there."""
    sql = (
        f"UPDATE outbox SET ({CONTENT}) = (?, ?, ?), version = version + 1 "
        "WHERE id = ? AND version = ? RETURNING 1"
    )
    return bool(await db.execute(sql, *columns_of(post), queued.id, queued.version))


async def redact(db: Queries, queued: QueuedPost, post: Post) -> None:
    """Replace our copy of a post. What has been sent of it stays on the platform as it is."""
    sql = f"UPDATE outbox SET ({CONTENT}) = (?, ?, ?) WHERE id = ?"
    await db.execute(sql, *columns_of(post), queued.id)


async def drop_files(db: Queries, queued: QueuedPost) -> None:
    """Delete our copy of a post's files, and leave the rest of it as it is by now."""
    await db.execute(
        "UPDATE outbox SET post = json_remove(post, '$[0].file', '$[0].attachments'), "
        "file_sizes = NULL, file_bytes = NULL WHERE id = ?",
        queued.id,
    )


async def withdraw_draft(db: Queries, key: PostKey) -> None:
    """Take away a draft that no post will follow."""
    await db.execute(
        f"UPDATE outbox SET ({CONTENT}) = (?, ?, ?), is_draft = 0, version = version + 1 "
        "WHERE key = ? AND is_draft",
        *columns_of(Post("")),
        str(key),
    )


async def remark(db: Queries, key: PostKey, line: str) -> None:
    """End a post with one short line, by an edit that notifies nobody. It replaces any other."""
    sql = "UPDATE outbox SET remark = ?1, version = version + 1 WHERE key = ?2 AND remark != ?1"
    await db.execute(sql, line, str(key))


async def get(db: Queries, key: PostKey) -> QueuedPost | None:
    return await _first(db, "WHERE key = ?", str(key))


async def post_by_id(db: Queries, post: int) -> QueuedPost | None:
    return await _first(db, "WHERE id = ?", post)


async def is_final(db: Queries, key: PostKey) -> bool:
    """Whether a post that is not a draft has been put under this key."""
    return await db.row("SELECT 1 FROM outbox WHERE key = ? AND NOT is_draft", str(key)) is not None


async def post_of_message(
    db: Queries, platform: str, channel: str, message: str
) -> QueuedPost | None:
    """Return the post that one of the bot's messages belongs to."""
    where = (
        "WHERE id IN (SELECT post FROM parts WHERE message = ?) AND platform = ? AND channel = ?"
    )
    return await _first(db, where, message, platform, channel)


async def about(db: Queries, kind: PostKind, subject: str | int) -> list[QueuedPost]:
    """List the posts of one kind about a subject, oldest first, such as a card in each channel."""
    return await _select(db, "WHERE kind = ? AND subject = ? ORDER BY id", kind, str(subject))


async def of_kind(db: Queries, kind: PostKind) -> list[QueuedPost]:
    """List all posts of one kind, oldest first."""
    return await _select(db, "WHERE kind = ? ORDER BY id", kind)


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
        message.sent_at,
        str(key),
    )


async def undecided(db: Queries, platform: str, limit: int) -> list[QueuedPost]:
    """List the newest posts that still offer emoji to click."""
    where = f"WHERE platform = ? AND {OFFERS_EMOJI} ORDER BY id DESC LIMIT ?"
    return await _select(db, where, platform, limit)


async def waiting_channels(db: Queries, platform: str) -> list[str]:
    """List a platform's channels that have a post to deliver."""
    sql = "SELECT DISTINCT channel FROM outbox WHERE delivered < version AND platform = ?"
    return [row["channel"] for row in await db.rows(sql, platform)]


async def next_due(
    db: Queries,
    platform: str,
    channel: str,
    drafts: bool = True,
    held: Sequence[int] = (),
    held_drafts: Sequence[int] = (),
) -> QueuedPost | None:
    """Return the post to deliver next in a channel, which may be a draft only if `drafts` is set.

    Finished posts go before drafts, and nothing overtakes a finished post in its thread. The ids
    in `held` are passed over, and so are those in `held_drafts` while they are drafts.
    """
    ids, draft_ids = (", ".join(map(str, posts)) for posts in (held, held_drafts))
    where = f"""AS this
        WHERE delivered < version AND platform = ?1 AND channel = ?2 AND due_at <= ?3
        AND is_draft <= ?4 AND id NOT IN ({ids})
        AND NOT (is_draft AND id IN ({draft_ids})) AND NOT EXISTS (
            SELECT 1 FROM outbox WHERE delivered < version AND platform = ?1 AND channel = ?2
            AND id < this.id AND thread IS this.thread AND NOT is_draft AND NOT is_whole
        ) ORDER BY is_draft, id LIMIT 1"""
    return await _first(db, where, platform, channel, time.time(), drafts)


async def postpone(db: Queries, queued: QueuedPost, seconds: float) -> None:
    """Count a failed delivery, and hold the post back for `seconds`."""
    sql = "UPDATE outbox SET failures = failures + 1, due_at = ? WHERE id = ?"
    await db.execute(sql, time.time() + seconds, queued.id)


async def mark_done(db: Queries, queued: QueuedPost, shown: bool) -> None:
    """Record that this version was shown or given up. One that was put meanwhile still waits."""
    await db.execute(
        "UPDATE outbox SET delivered = ?, is_whole = is_whole OR ?, failures = 0 WHERE id = ?",
        queued.version,
        shown and not queued.is_draft,
        queued.id,
    )


async def messages(db: Queries, queued: QueuedPost) -> list[str]:
    """List the ids of the messages that a post became, in order."""
    rows = await db.rows("SELECT message FROM parts WHERE post = ? ORDER BY ordinal", queued.id)
    return [row["message"] for row in rows]


async def depth(db: Queries) -> int:
    """Count the finished posts that wait to be delivered."""
    sql = "SELECT count(*) FROM outbox WHERE delivered < version AND NOT is_draft"
    return int(await db.value(sql))


async def oldest_unsent_reply(db: Queries, platform: str) -> float | None:
    """Return when the oldest finished reply that nobody has seen yet was begun, if there is one."""
    begun: float | None = await db.value(
        "SELECT min(created_at) FROM outbox WHERE delivered < version AND platform = ? "
        "AND +kind = ? AND NOT is_draft AND NOT is_whole",
        platform,
        PostKind.REPLY,
    )
    return begun


async def erase(db: Queries, person: str) -> None:
    """Drop our copy of what was said to a person. The platform keeps its own."""
    await db.execute("DELETE FROM outbox WHERE person = ?", person)


async def prune(db: Queries, before: float) -> None:
    """Delete the posts from before a time, except offers that still wait for a decision."""
    sql = f"DELETE FROM outbox WHERE created_at < ? AND (NOT {OFFERS_EMOJI} OR kind = ?)"
    await db.execute(sql, before, PostKind.REMOVAL)


async def _select(db: Queries, where: str, *values: object) -> list[QueuedPost]:
    sql = f"SELECT {COLUMNS} FROM outbox {where}"
    rows = await db.rows(sql, *values)
    if not any(row["file_sizes"] for row in rows):
        return [_as_queued_post(row, post_in(row)) for row in rows]

    def read_with_files(reader: sqlite3.Connection) -> list[QueuedPost]:
        # The rows are read again, since a post may have been replaced meanwhile.
        with snapshot(reader):
            again = reader.execute(sql, values).fetchall()
            return [_as_queued_post(row, post_with_files(reader, row)) for row in again]

    return await db.read(read_with_files)


async def _first(db: Queries, where: str, *values: object) -> QueuedPost | None:
    found = await _select(db, where, *values)
    return found[0] if found else None


def _as_queued_post(row: sqlite3.Row, post: Post) -> QueuedPost:
    return QueuedPost(
        id=row["id"],
        key=row["key"],
        kind=PostKind(row["kind"]),
        subject=row["subject"],
        address=Address(row["platform"], row["channel"], row["thread"]),
        person=row["person"],
        post=post,
        remark=row["remark"],
        is_draft=bool(row["is_draft"]),
        is_whole=bool(row["is_whole"]),
        is_settled=row["delivered"] >= row["version"],
        version=row["version"],
        sending_since=row["sending_since"],
        fresh_starts=row["fresh_starts"],
        failures=row["failures"],
        created_at=row["created_at"],
        is_plain=bool(row["is_plain"]),
    )
