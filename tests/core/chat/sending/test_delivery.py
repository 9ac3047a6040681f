import asyncio
import contextlib
import itertools
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.chat.events import Address
from core.chat.platform import Gone, RateLimited, Unavailable
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.chat.sending.sender import Sender
from core.store.database import open_database

ADDRESS = Address("board", "C1", "1")


class Board:
    """A platform in a dict, where each call may fail before or after it takes effect."""

    name = "board"

    def __init__(self, faults):
        self.faults, self.messages, self.ids = faults, {}, itertools.count()

    @contextlib.contextmanager
    def call(self):
        fault = self.faults.pop() if self.faults else None
        if fault in ("down", "limited"):
            raise Unavailable if fault == "down" else RateLimited(0)
        yield
        if fault in ("lost", "killed"):
            raise Unavailable if fault == "lost" else asyncio.CancelledError

    def render(self, markdown):
        return markdown.split()

    async def send(self, address, post, key):
        with self.call():
            self.messages[message := str(next(self.ids))] = (key, post.text)
        return message

    async def find(self, address, post, key, since):
        with self.call():
            return next((m for m, (known, _) in self.messages.items() if known == key), None)

    async def edit(self, address, message, post):
        with self.call():
            if message not in self.messages:
                raise Gone
            self.messages[message] = (post.key, post.text)

    async def delete(self, address, message):
        with self.call():
            self.messages.pop(message, None)


async def deliver(faults, drafts, draft_is_deleted, text):
    board = Board(faults)
    with tempfile.TemporaryDirectory() as home:
        async with open_database(Path(home, "db")) as db:
            for number in range(drafts):
                await outbox.put(db, reply_key("key"), ADDRESS, Post(f"draft{number}"), draft=True)
                await Sender(db, board).flush()
            if draft_is_deleted:
                board.messages.clear()
            await outbox.put(db, reply_key("key"), ADDRESS, Post(text))
            await outbox.put(db, reply_key("key"), ADDRESS, Post("late-draft"), draft=True)
            while await outbox.depth(db):
                await db.execute("UPDATE outbox SET due_at = 0")
                await Sender(db, board).flush()
    return [text for _, text in board.messages.values()]


@given(
    st.lists(st.sampled_from([None, "down", "limited", "lost", "killed"]), max_size=10),
    st.integers(0, 2),
    st.booleans(),
    st.sampled_from(["", "one", "one two three"]),
)
def test_whatever_fails_each_part_is_shown_once_and_no_draft_is_left(faults, drafts, deleted, text):
    assert asyncio.run(deliver(faults, drafts, deleted, text)) == text.split()


@pytest.mark.parametrize("faults", [[], ["down", None], ["killed", None, None]])
async def test_after_a_restore_no_part_that_was_sent_since_is_sent_again(db, faults):
    board = Board([])
    for text, draft in (("draft", True), ("one two three", False)):
        await outbox.put(db, reply_key("key"), ADDRESS, Post(text), draft=draft)
        await Sender(db, board).flush()
    await db.execute("DELETE FROM parts")
    await db.execute("UPDATE outbox SET delivered = 0, is_whole = 0")
    await outbox.assume_interrupted(db)
    board.faults = list(faults)
    while await outbox.depth(db):
        await db.execute("UPDATE outbox SET due_at = 0")
        await Sender(db, board).flush()
    assert [text for _, text in board.messages.values()] == ["one", "two", "three"]
