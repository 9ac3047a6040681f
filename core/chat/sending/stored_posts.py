"""Turns a post into the outbox's columns `post`, `file_sizes` and `file_bytes`, and back.

Files are kept out of the JSON, where encoding a large one would hold up the event loop.
"""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ConfigDict, TypeAdapter

from core.chat.posts import Post
from core.store.database import Queries, snapshot

POSTS = TypeAdapter(
    tuple[Post],
    config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", defer_build=True),
)


def columns_of(post: Post) -> tuple[str, str | None, bytes | None]:
    contents = [file.data for file in post.files]
    if not contents:
        return POSTS.dump_json((post,)).decode(), None, None
    emptied = _with_contents(post, [b""] * len(contents))
    sizes = json.dumps(list(map(len, contents)))
    return POSTS.dump_json((emptied,)).decode(), sizes, b"".join(contents)


async def select(db: Queries, sql: str, *values: object) -> list[tuple[sqlite3.Row, Post]]:
    """Run a query of the outbox that leaves out `file_bytes`, and return each row with its post."""
    rows = await db.rows(sql, *values)
    if not any(row["file_sizes"] for row in rows):
        return [(row, _without_contents(row)) for row in rows]

    def read_with_files(reader: sqlite3.Connection) -> list[tuple[sqlite3.Row, Post]]:
        # The rows are read again, since a post may have been replaced meanwhile.
        with snapshot(reader):
            return [(row, _whole(reader, row)) for row in reader.execute(sql, values).fetchall()]

    return await db.read(read_with_files)


def _without_contents(row: sqlite3.Row) -> Post:
    return POSTS.validate_json(row["post"])[0]


def _whole(reader: sqlite3.Connection, row: sqlite3.Row) -> Post:
    post = _without_contents(row)
    if row["file_sizes"] is None:
        return post
    # A query would copy the bytes while it holds the GIL.
    with reader.blobopen("outbox", "file_bytes", row["id"], readonly=True) as blob:
        return _with_contents(post, [blob.read(size) for size in json.loads(row["file_sizes"])])


def _with_contents(post: Post, contents: Sequence[bytes]) -> Post:
    files = [replace(file, data=data) for file, data in zip(post.files, contents, strict=True)]
    first = files.pop(0) if post.file else None
    return replace(post, file=first, attachments=tuple(files))
