"""A home that an earlier release left in the middle of its work."""

import sqlite3
from contextlib import closing

import pytest

from bot.config.environment import read_environment
from bot.platforms import make_platforms
from core.access import Scope
from core.chat.events import Address
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from core.store.database import open_database
from tests.core.store.stored_home import HOMES
from tests.servers.slack import SlackServer
from tests.waiting import eventually


@pytest.fixture
async def chat():
    async with SlackServer() as server:
        yield server


def load(home, dump, **ids):
    """The dump has `<name>` for each id that the loopback server chooses anew."""
    script = (HOMES / dump).read_text(encoding="utf-8")
    for name, value in ids.items():
        script = script.replace(f"<{name}>", value)
    with closing(sqlite3.connect(home.database)) as connection:
        connection.executescript(script)


async def test_waiting_questions_undelivered_posts_and_posted_cards_go_on(bot, chat, home):
    ops, lead = chat.add_channel("ops"), chat.add_user("Lead")
    slack = make_platforms(read_environment())["slack"]
    for text in ("Card 1", "Note 1"):
        await slack.send(Address("slack", ops), Post(text), text)
    await slack.close()
    card, note = chat.posts(ops)
    answered = await chat.say("How many days of leave does everyone get?")
    waiting = await chat.say("Are hotels refunded?")
    messages = {"card": card.id, "note": note.id, "answered": answered.id, "waiting": waiting.id}
    load(home, "busy-format-9.sql", ops=ops, lead=lead, **messages)

    await bot.start(
        approvers=[chat.qualified(lead)],
        chat={"retention_days": 36_500},
        review={"enabled": False},
    )
    assert "25 days" in (await bot.reply_to(answered)).text
    assert "140 euros" in (await bot.reply_to(waiting)).text

    await chat.react(card, "✅", user=lead)
    await chat.react(note, "✅", user=lead)
    await eventually(lambda: "Approved by Lead" in card.text and "Approved by Lead" in note.text)
    briefing = await bot.desk.memory.brief(Scope(), "Is the office closed?")
    assert briefing.rules == ["Give amounts with their currency."]
    assert [cited.quote for cited in briefing.notes] == ["The office is closed on Fridays."]


@pytest.mark.parametrize(
    ("key", "kind", "subject"),
    [
        ("reply:slack:C1:17.5", PostKind.REPLY, "slack:C1:17.5"),
        ("asked:discord:20:31", PostKind.QUESTION, "discord:20:31"),
        ("source:12:0", PostKind.SOURCE, "12"),
        ("owner:slack:C1:17.12:12", PostKind.ASK_PERSON, "12"),
        ("note:3:slack:C1:17.5", PostKind.NOTE, "3"),
        ("card:12:40:slack:C1", PostKind.CARD, "12"),
        ("review:17.500:slack:C1:chart", PostKind.REPORT, "17.500"),
        ("kept:8:slack:C1", PostKind.HIDDEN_DOCUMENTS, "8"),
        ("alert:17.5:disk:slack:C1", PostKind.ALERT, "17.5"),
        ("refused:reply:slack:C1:17.5", PostKind.REFUSAL, "reply:slack:C1:17.5"),
    ],
)
async def test_each_post_of_format_9_gets_its_kind_and_subject(home, key, kind, subject):
    load(home, "format-9.sql")
    with closing(sqlite3.connect(home.database)) as connection, connection:
        connection.execute(
            "INSERT INTO outbox (key, platform, channel, person, post, is_draft, created_at) "
            """VALUES (?, 'slack', 'C1', '', '[{"text": "Hello"}]', 0, 0)""",
            [key],
        )
    async with open_database(home.database) as db:
        assert [post.key for post in await outbox.about(db, kind, subject)] == [key]
