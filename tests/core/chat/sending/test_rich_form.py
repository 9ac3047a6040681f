import asyncio
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from core.chat.platform import Refused
from core.chat.posts import File, Post
from core.chat.sending import outbox
from core.chat.sending.indicators import Indicators
from core.chat.sending.post_keys import reply_key
from core.chat.sending.sender import Sender
from core.store.database import open_database
from core.store.migrate import MIGRATIONS
from tests.core.chat.sending.test_delivery import ADDRESS, Board


class RichBoard(Board):
    """It lays out two words to a message, and refuses the message that holds `bad`."""

    def lay_out(self, markdown, small_print):
        words = (markdown + small_print).split()
        pairs = [tuple(words[at : at + 2]) for at in range(0, len(words), 2)]
        return [Post("+".join(pair), pieces=pair) for pair in pairs]

    async def send(self, address, post, key):
        if "bad" in post.pieces:
            raise Refused
        return await super().send(address, post, key)

    async def edit(self, address, message, post):
        if "bad" in post.pieces:
            raise Refused
        await super().edit(address, message, post)


async def deliver(board, post, has_draft=False):
    with tempfile.TemporaryDirectory() as home:
        async with open_database(Path(home, "db")) as db:
            if has_draft:
                await outbox.put(db, reply_key("key"), ADDRESS, Post("draft"), draft=True)
                await Sender(db, board).flush()
            await outbox.put(db, reply_key("key"), ADDRESS, post)
            while await outbox.depth(db):
                await db.execute("UPDATE outbox SET due_at = 0")
                await Sender(db, board).flush()
    return [text for _, text in board.messages.values()]


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from([None, "down", "limited", "lost", "killed"]), max_size=10),
    st.booleans(),
    st.sampled_from(["bad one two", "one two bad", "one two three"]),
)
def test_whatever_fails_one_form_is_shown_once(faults, has_draft, text):
    shown = asyncio.run(deliver(RichBoard(faults), Post(text), has_draft))
    assert shown == (text.split() if "bad" in text else ["one+two", "three"])


async def test_a_platform_without_the_optional_abilities_gets_text_and_single_files():
    class FileBoard(Board):
        async def send(self, address, post, key):
            assert not (post.attachments or post.pieces)
            shown = f"{post.text}📎" if post.file else post.text
            return await super().send(address, Post(shown), key)

    pages = (File("a.png", b"1", "first"), File("b.png", b"2", "second"))
    post = Post("Which? 1.UK sources", small_print_at=11, choices=("UK",), attachments=pages)
    board = FileBoard([])
    assert await deliver(board, post) == ["Which?", "1.UK", "sources", "first📎", "second📎"]
    with Indicators(board).showing(ADDRESS) as indicator:
        await asyncio.sleep(0)
        assert not indicator.is_shown


async def test_indicators_in_one_thread_keep_their_order_and_nobody_waits_for_them():
    calls, answered = [], asyncio.Event()

    class Slow:
        working_seconds = 600

        async def show_working(self, address):
            await answered.wait()
            calls.append("show")
            return True

        async def clear_working(self, address):
            calls.append("clear")

    indicators = Indicators(Slow())
    with indicators.showing(ADDRESS):
        await asyncio.sleep(0)
    with indicators.showing(ADDRESS) as second:
        assert calls == []
        answered.set()
        while not second.is_shown:
            await asyncio.sleep(0)
    await indicators.close()
    assert calls == ["show", "clear", "show", "clear"]


async def test_a_post_that_an_earlier_release_half_sent_is_finished_in_its_form(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db")) as old:
        for step in sorted(MIGRATIONS.glob("*.sql"))[:9]:
            old.executescript(step.read_text())
        old.executescript("""
            PRAGMA user_version = 9;
            INSERT INTO outbox (key, platform, channel, thread, person, post, is_draft, created_at)
            VALUES ('reply:key', 'board', 'C1', '1', '',
                '[{"text":"one two three","buttons":["up"],"reactions":[],"file":null}]', 0, 0);
            INSERT INTO parts VALUES (1, 0, 'sent', '');
        """)
    board = RichBoard([])
    board.messages["sent"] = ("reply:key", "one")
    async with open_database(tmp_path / "db") as db:
        await Sender(db, board).flush()
    assert [text for _, text in board.messages.values()] == ["one", "two", "three"]
