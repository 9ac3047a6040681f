import asyncio
import math
import sqlite3
import time
from types import SimpleNamespace

import pytest

from bot.errors import UserError
from bot.service.service import open_service
from bot.setup import load_setup
from core.chat import inbox
from core.chat.events import Address, Sign
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch import dispatcher
from core.dispatch.jobs import catch_up
from core.store.state import get_state
from tests.scenarios.test_conversations import HOTELS, LEAVE
from tests.scenarios.test_native import shows
from tests.servers.claude import Cite, Reply
from tests.servers.slack import SlackServer
from tests.waiting import eventually

NO_REACTING = {"slack": "reactions:write", "discord": "Add Reactions"}
NO_POSTING = {"slack": "chat:write", "discord": "Send Messages in Threads"}


async def test_a_redelivered_event_is_answered_once(bot, chat):
    await bot.start()
    await bot.ask(LEAVE)
    await chat.redeliver()
    await bot.ask(HOTELS)
    assert len(chat.posts()) == 2


@pytest.mark.parametrize("status", ["drop", 503])
@pytest.mark.parametrize("arrived", [True, False])
async def test_a_post_whose_outcome_is_unknown_stands_once(bot, chat, status, arrived):
    await bot.start()
    chat.fail(status, on="post", after=arrived)
    assert "25 days" in (await bot.ask(LEAVE)).text


async def test_a_slow_channel_holds_up_no_other(bot, chat, claude_server):
    slow = chat.add_channel("slow")
    await bot.start()
    chat.fail(429, on="post", channel=slow, times=math.inf, retry_after=1)
    stuck = await chat.say(LEAVE, channel=slow)
    await eventually(lambda: outbox.depth(bot.desk.db))
    gate = asyncio.Event()
    claude_server.script(Reply(Cite("140 euros"), gate=gate))
    other = await chat.say(HOTELS)
    await eventually(lambda: chat.replies(other), seconds=20)  # Less than drafts are hushed for.
    gate.set()
    await shows(chat, other, "140")
    assert not chat.replies(stuck)
    chat.heal()
    assert "25 days" in (await bot.reply_to(stuck)).text


async def test_replies_keep_their_order_through_an_outage(bot, chat):
    await bot.start()
    chat.fail(503, on="post", times=3)
    first = await chat.say(LEAVE)
    await bot.settle(await chat.say(HOTELS, thread=first))
    assert ["25 days" in reply.text for reply in chat.replies(first)] == [True, False]


async def test_the_answer_is_posted_anew_when_its_draft_was_deleted(bot, chat, claude_server):
    await bot.start()
    gate = asyncio.Event()
    claude_server.script(Reply(Cite("25 days of leave"), gate=gate))
    question = await chat.say(LEAVE)
    [draft] = await eventually(lambda: chat.replies(question))
    await chat.delete(draft)
    chat.fail("drop", on="post", after=True)
    gate.set()
    assert "25 days" in (await bot.reply_to(question)).text


async def test_questions_asked_while_it_was_down_are_caught_up_in_order(bot, chat):
    before = await chat.say("Asked before the bot ever came?")
    await bot.start()
    first = await bot.ask("Who won the match?")
    await bot.stop()
    missed = await chat.say(LEAVE)
    await chat.say(HOTELS, thread=missed, mention=False)
    follow_up = await chat.say(HOTELS, thread=first, mention=False)
    await bot.start()
    await eventually(lambda: len(chat.replies(missed)) == 2)
    assert "140" in (await bot.reply_to(follow_up)).text
    assert ["25 days" in reply.text for reply in chat.replies(missed)] == [True, False]
    assert not chat.replies(before)


async def ask_behind_another(bot, chat, claude_server):
    """Returns a question that waits for the only slot, and the gate that frees it."""
    await bot.start(chat={"answers_at_once": 1})
    gate = asyncio.Event()
    claude_server.script(Reply(Cite("25 days of leave"), gate=gate))
    await chat.say(LEAVE)
    await eventually(lambda: any(not request.schema for request in claude_server.requests))
    return await chat.say(HOTELS), gate


async def test_under_overload_people_are_told_that_they_are_queued(
    bot, chat, claude_server, monkeypatch
):
    monkeypatch.setattr(dispatcher, "QUEUED_SECONDS", 0.1)
    queued, gate = await ask_behind_another(bot, chat, claude_server)
    await shows(chat, queued, "queued")
    gate.set()
    assert "140" in (await bot.reply_to(queued)).text


async def test_a_short_wait_for_a_turn_is_not_told_of(bot, chat, claude_server, monkeypatch):
    monkeypatch.setattr(dispatcher, "QUEUED_SECONDS", 600)
    queued, gate = await ask_behind_another(bot, chat, claude_server)
    await asyncio.sleep(0.4)
    assert not chat.replies(queued)
    gate.set()
    reply = await bot.reply_to(queued)
    assert "140" in reply.text
    assert not any("queued" in earlier for earlier in reply.edits)


async def test_stopping_finishes_what_is_in_flight(bot, chat, claude_server):
    await bot.start()
    gate = asyncio.Event()
    claude_server.script(Reply(Cite("25 days of leave"), gate=gate))
    question = await chat.say(LEAVE)
    await shows(chat, question, "Searching")
    stopping = asyncio.create_task(bot.stop())
    await eventually(lambda: not chat.listening)
    gate.set()
    await stopping
    [reply] = chat.replies(question)
    assert "25 days" in reply.text


@pytest.mark.parametrize(
    ("chat", "fault"), [("slack", "SELECT json('{')"), ("discord", "SELECT ?")], indirect=["chat"]
)
async def test_a_question_that_keeps_failing_is_given_up_and_blocks_nothing(
    bot, chat, monkeypatch, fault
):
    """The first fault is an OperationalError, as a full disk is, but waiting will not cure it."""
    await bot.start()
    answer = bot.desk.agent.answer

    async def fail_on_poison(question, on_progress):
        if "poison" in question.text:
            await bot.desk.db.rows(fault)
        return await answer(question, on_progress)

    monkeypatch.setattr(bot.desk.agent, "answer", fail_on_poison)
    poison = await chat.say("What is poison?")
    await bot.settle(await chat.say(LEAVE, thread=poison))
    apology, reply = chat.replies(poison)
    assert "sorry" in apology.text
    assert "25 days" in reply.text


async def limit_pages(db, most):
    """The limit belongs to a connection, and two of them write."""
    await db.execute(f"PRAGMA max_page_count = {most}")
    db._loop_writer.connection.execute(f"PRAGMA max_page_count = {most}").fetchall()


async def test_a_full_disk_loses_nothing_that_was_accepted(bot, chat, claude_server):
    await bot.start()
    db, gate = bot.desk.db, asyncio.Event()
    claude_server.script(Reply(Cite("25 days of leave"), " More." * 3000, gate=gate))
    claude_server.respond = lambda request: Reply(Cite("25 days of leave"), " More." * 3000)
    question = await chat.say(LEAVE)
    await eventually(lambda: chat.replies(question))
    await db.execute("VACUUM")
    await limit_pages(db, 1)
    with pytest.raises(sqlite3.OperationalError, match="full"):
        await db.execute("INSERT INTO state VALUES ('ballast', zeroblob(1000000))")
    gate.set()
    await eventually(lambda: db.value("SELECT count(*) > 1 FROM calls WHERE purpose = 'answer'"))
    assert await inbox.depth(db) == 1
    await limit_pages(db, 1_000_000)
    await bot.settle()
    assert sum("Sources" in reply.text for reply in chat.replies(question)) == 1


async def test_a_missing_permission_is_named_and_blocks_nothing(bot, chat, capfd):
    await bot.start()
    chat.missing.add(NO_POSTING[chat.name])
    await bot.settle(await chat.say(LEAVE))
    told = "".join(post.text for post in chat.posts()) + "".join(capfd.readouterr())
    assert NO_POSTING[chat.name] in told
    assert not any("25 days" in post.text for post in chat.posts())
    chat.missing.clear()
    assert "140" in (await bot.ask(HOTELS)).text


async def test_a_channel_hears_once_why_its_posts_lack_their_emoji(bot, chat):
    await bot.start()
    chat.missing.add(needed := NO_REACTING[chat.name])
    for key in "ab":
        post = Post("A card", reactions=(Sign.APPROVE,))
        await outbox.put(
            bot.desk.db, PostKey(PostKind.REPORT, key), Address(chat.name, chat.channel), post
        )
    await bot.settle()
    assert [needed in post.text for post in chat.posts()] == [False, False, True]


async def test_a_second_service_on_the_same_home_refuses_to_start(bot):
    await bot.start()
    with pytest.raises(UserError, match="already running"):
        async with open_service(load_setup(bot.folder)):
            pass


async def test_a_question_outlasts_a_token_that_is_refused_for_a_while(bot, chat):
    await bot.start()
    chat.revoked = True
    calls = chat.calls.total()
    question = await chat.say(LEAVE)
    await eventually(lambda: chat.calls.total() > calls + 2)
    chat.revoked = False
    assert "25 days" in (await bot.reply_to(question)).text


async def test_what_was_asked_while_the_machine_slept_is_caught_up(bot, chat, monkeypatch):
    monkeypatch.setattr(catch_up, "NOTE_SECONDS", 0.05)
    await bot.start()
    await bot.ask(HOTELS)
    await eventually(lambda: has_caught_up(bot))
    chat.deaf = True
    unheard = await chat.say(LEAVE)
    later = SimpleNamespace(time=lambda: time.time() + 3600, monotonic=time.monotonic)
    monkeypatch.setattr(catch_up, "time", later)
    assert "25 days" in (await bot.reply_to(unheard)).text


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_a_rate_limit_does_not_send_a_catch_up_back_to_its_start(bot, chat):
    await bot.start()
    card = Post("A card", reactions=(Sign.APPROVE,))
    await outbox.put(bot.desk.db, PostKey(PostKind.CARD, 1), Address(chat.name, chat.channel), card)
    await bot.settle()
    await bot.stop()
    chat.calls.clear()
    chat.fail(429, on="reactions.get", times=2, retry_after=0)
    await bot.start()
    await eventually(lambda: chat.calls["reactions.get"] == 3)
    assert chat.calls["users.conversations"] == 1


async def has_caught_up(bot):
    return (await get_state(bot.desk.db, f"catch_up.{bot.chat.name}", {})).get("heard")


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_an_outage_of_one_platform_holds_up_nothing_on_the_other(bot, chat, monkeypatch):
    async with SlackServer() as slack:
        for name, value in slack.env.items():
            monkeypatch.setenv(name, value)
        slack.fail(503, times=math.inf)
        ops = chat.add_channel("ops")
        await bot.start(
            approvers=[slack.qualified(slack.user)],
            report_channels=[slack.qualified(slack.channel), chat.qualified(ops)],
            restricted=[{"path": "hr"}],
        )
        await shows(chat, await chat.say("remember The lift is slow."), "sent note 1")
        (bot.folder / "hr").rename(bot.folder / "people")
        await eventually(lambda: any("left a restricted" in p.text for p in chat.posts(ops)))
        slack.heal()
        await eventually(lambda: slack.posts(slack.direct_channel(slack.user)))
        await bot.stop()
    assert sum("left a restricted" in post.text for post in chat.posts(ops)) == 1
