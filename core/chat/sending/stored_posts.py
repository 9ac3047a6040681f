"""Turns a post into the outbox's columns `post`, `file_sizes` and `file_bytes`, and back.

Files are kept out of the JSON, where encoding a large one would hold up the event loop.
"""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from pydantic import ConfigDict, TypeAdapter

from core.chat.posts import Post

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


def post_in(row: sqlite3.Row) -> Post:
    """Return a row's post. If it has files, they are empty."""
    return POSTS.validate_json(row["post"])[0]


def post_with_files(reader: sqlite3.Connection, row: sqlite3.Row) -> Post:
    """Return a row's whole post. Call this in the snapshot in which the row was read."""
    post = post_in(row)
    if row["file_sizes"] is None:
        return post
    # A query would copy the bytes while it holds the GIL.
    with reader.blobopen("outbox", "file_bytes", row["id"], readonly=True) as blob:
        return _with_contents(post, [blob.read(size) for size in json.loads(row["file_sizes"])])


def _with_contents(post: Post, contents: Sequence[bytes]) -> Post:
    files = [replace(file, data=data) for file, data in zip(post.files, contents, strict=True)]
    first = files.pop(0) if post.file else None
    return replace(post, file=first, attachments=tuple(files))
