"""A rate limit, a late upload or a wrong clock delays only what it must, and loses nothing."""

import asyncio
import math

import pytest

from adapters.slack import files
from core.chat.events import Address
from core.chat.posts import File, Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.store.state import get_state
from tests.servers.claude_replies import Cite, Reply
from tests.waiting import eventually

LEAVE = "How many days of leave do I get?"
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)


async def caught_up(bot):
    state = f"catch_up.{bot.chat.name}"

    async def has_listened():
        return (await get_state(bot.desk.db, state, {})).get("heard")

    await eventually(has_listened)


def says(chat, said, words):
    return eventually(lambda: any(words in reply.text for reply in chat.replies(said)))


@on_discord
async def test_a_limit_on_new_threads_delays_only_new_threads(bot, chat):
    await bot.start()
    old = await bot.ask(LEAVE)
    chat.fail(429, "create_thread", retry_after=300, times=math.inf)
    waiting = await chat.say("What is the bonus pool?")
    await eventually(lambda: outbox.depth(bot.desk.db))
    await says(chat, await chat.say("Up to what are hotels refunded?", thread=old), "140")
    assert not chat.replies(waiting)


@on_slack
async def test_a_limit_on_uploads_delays_no_answer(bot, chat):
    await bot.start()
    chat.fail(429, "upload", retry_after=300)
    chart = Post("", file=File("chart.png", b"\x89PNG"))
    await outbox.put(
        bot.desk.db, PostKey(PostKind.REPORT, 1), Address("slack", chat.channel), chart
    )
    await eventually(lambda: chat.calls["files.completeUploadExternal"])
    await says(chat, await chat.say(LEAVE), "25 days")
    assert chat.calls["files.completeUploadExternal"] == 1


@on_slack
async def test_a_file_that_is_shared_late_arrives_once_and_in_its_place(bot, chat, monkeypatch):
    monkeypatch.setattr(files, "POLL_PAUSES", (0,), raising=False)
    await bot.start()
    await caught_up(bot)
    chat.sharing.clear()
    chat.calls.clear()
    posts = [Post("First", file=File("page.png", b"\x89PNG")), Post("Second")]
    for number, post in enumerate(posts):
        key = PostKey(PostKind.REPORT, number)
        await outbox.put(bot.desk.db, key, Address("slack", chat.channel), post)
    await eventually(lambda: chat.calls["conversations.history"] or chat.posts())
    chat.sharing.set()
    await bot.settle()
    assert [(p.text, list(p.files)) for p in chat.posts()] == [
        ("First", ["page.png"]),
        ("Second", []),
    ]


async def test_a_question_asked_during_a_restart_is_answered_on_a_fast_clock(bot, chat):
    chat.set_clock_back(420)
    await bot.start()
    await caught_up(bot)
    await bot.stop()
    unheard = await chat.say(LEAVE)
    await bot.start()
    assert "25 days" in (await bot.reply_to(unheard)).text


@on_slack
async def test_a_catch_up_answers_as_it_goes_and_resumes_where_it_stopped(bot, chat):
    await bot.start()
    await caught_up(bot)
    await bot.stop()
    chat.deaf = True
    people = [chat.add_user(f"Person {number}") for number in range(12)]
    asked = [await chat.dm("help", user=person) for person in people]
    stuck = asked[-1].channel
    chat.fail(429, "history", channel=stuck, retry_after=300)
    await bot.start()
    await eventually(lambda: all(chat.replies(said) for said in asked[:-1]))
    await bot.stop()

    read, take_fault = [], chat.take_fault

    def note(names, channel=None):
        if "conversations.history" in names:
            read.append(channel)
        return take_fault(names, channel)

    chat.take_fault = note
    await bot.start()
    await bot.reply_to(asked[-1])
    assert stuck in read[:4]
    assert all(len(chat.replies(said)) == 1 for said in asked)


@on_discord
async def test_the_thread_of_a_slash_command_has_a_plain_name(bot, chat):
    await bot.start()
    await chat.slash("Is *leave* in hr_ [25]?")
    [thread] = await eventually(lambda: chat.threads_of(chat.place.partition(":")[2]))
    assert thread["name"] == "Asker asked: Is *leave* in hr_ [25]?"


@on_slack
async def test_a_file_that_is_shared_after_a_restart_arrives_once(bot, chat, monkeypatch):
    monkeypatch.setattr(files, "POLL_PAUSES", (0,))
    await bot.start()
    chat.sharing.clear()
    key, post = PostKey(PostKind.REPORT, 1), Post("First", file=File("page.png", b"\x89PNG"))
    await outbox.put(bot.desk.db, key, Address("slack", chat.channel), post)

    async def failures():
        return (await outbox.get(bot.desk.db, key)).failures

    await eventually(failures)
    await bot.restart()
    before = await failures()

    async def was_tried_again():
        return await failures() > before

    await eventually(was_tried_again)
    chat.sharing.set()
    await bot.settle()
    assert chat.calls["files.completeUploadExternal"] == len(chat.posts()) == 1


@on_slack
async def test_a_crowd_is_not_told_that_a_budget_is_spent_while_it_is_not(bot, chat, claude_server):
    gate = asyncio.Event()
    claude_server.respond = lambda _: Reply(Cite("25 days"), gate=gate)
    await bot.start(budget={"daily_usd": 0.1, "background_usd": 0})
    asked = [await chat.say(f"How many days of leave does team {n} get?") for n in range(12)]

    async def estimates_fill_the_cap():
        return not await bot.desk.claude.ledger.left("answers")

    await eventually(estimates_fill_the_cap)
    gate.set()
    await bot.settle(asked[-1])
    for said in asked:
        [reply] = chat.replies(said)
        assert "25 days" in reply.text and "is spent" not in reply.text
