"""Edits of `threadlore.toml` while the service runs."""

import asyncio
import tomllib

import pytest
import tomlkit

from bot.doctor.settings_checks import check_in_force
from bot.service import live_settings, review_schedule, status_report
from bot.setup import load_setup
from core.chat import sessions
from core.chat.sending import outbox
from core.dispatch import access_changes, pending_settings
from core.dispatch.jobs import retention
from core.learning import period
from tests.scenarios.test_contained import BONUS
from tests.scenarios.test_conversations import HOTELS, LEAVE
from tests.servers.claude_replies import Cite, Reply
from tests.waiting import eventually

HR = [{"path": "hr"}]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(live_settings, "POLL_SECONDS", 0.03)
    monkeypatch.setattr(access_changes, "POLL_SECONDS", 0.03)


async def save(bot, **changes):
    """Change the file, and wait until the service has taken it."""
    before = bot.desk.gate.options
    file = bot.home.settings
    file.write_text(tomlkit.dumps(tomllib.loads(file.read_text()) | changes))
    await eventually(lambda: bot.desk.gate.options != before)


async def test_access_approvers_and_budgets_apply_and_the_rest_is_named(bot, chat):
    lead = chat.add_user("Lead")
    await bot.start()
    assert "90210" in (await bot.ask(BONUS)).text
    await save(bot, restricted=HR, approvers=[chat.qualified(lead)], agent={"max_turns": 3})
    assert "90210" not in (await bot.ask(BONUS)).text
    assert "need a restart: agent.max" in (await bot.ask("status", user=lead)).text
    facts = await status_report.gather(load_setup(bot.folder))
    assert facts["settings"]["need_restart"] == ["agent.max_turns"]
    assert "agent.max_turns" in str(await check_in_force(bot.desk))
    await save(bot, budget={"daily_usd": 0, "background_usd": 0})
    assert "is spent" in (await bot.ask(HOTELS)).text


async def test_a_broken_file_keeps_the_last_good_settings_and_alerts(bot, chat):
    ops = chat.add_channel("ops")
    await bot.start(restricted=HR, report_channels=[chat.qualified(ops)])
    good = bot.home.settings.read_text()

    async def problem_is(words):
        problem = (await pending_settings.load(bot.desk.db)).problem
        return words in problem if problem and words else problem == words

    for text, cause in ((good.replace('"hr"', '"rh"'), "matches nothing"), ("[[", "not valid")):
        bot.home.settings.write_text(text)
        await eventually(lambda cause=cause: problem_is(cause))
        assert list(bot.desk.gate.options.grants) == ["hr"]
    [alert] = await eventually(lambda: chat.posts(ops))
    assert "last good settings" in alert.text and "rh" not in alert.text
    assert "90210" not in (await bot.ask(BONUS)).text
    bot.home.settings.write_text(good)
    await eventually(lambda: problem_is(None))
    bot.home.settings.write_text("[[")
    await eventually(lambda: len(chat.posts(ops)) == 2)


async def test_removed_entries_free_nothing_until_they_are_named(bot, chat):
    lead, lobby = chat.add_user("Lead"), chat.add_channel("lobby")
    place = {"place": chat.qualified(lobby)}
    server = {"place": chat.place}
    served = [server, place | {"paths": ["travel.md"]}]
    await bot.start(restricted=HR, approvers=[chat.qualified(lead)], served=served)
    await save(bot, restricted=[], served=[server])
    assert "90210" not in (await bot.ask(BONUS)).text
    assert "25 days" not in (await bot.ask(LEAVE, channel=lobby)).text
    assert "hr/pay.md" in (await bot.ask_directly("release", user=lead)).text
    assert "Released 1 document" in (await bot.ask("release: hr", user=lead)).text
    await save(bot, served=[server, place])
    assert "90210" in (await bot.ask(BONUS, channel=lobby)).text


async def test_an_answer_in_progress_is_begun_again(bot, chat, claude_server):
    await bot.start()
    claude_server.script(Reply(Cite("90210"), gate=asyncio.Event()))
    question = await chat.say(BONUS)
    await eventually(lambda: claude_server.requests)
    await save(bot, restricted=HR)
    reply = await bot.reply_to(question)
    assert "90210" not in repr((reply.text, reply.edits, claude_server.requests[-1].body))


async def test_a_follow_up_is_not_shown_an_answer_that_is_now_restricted(bot, chat, claude_server):
    await bot.start()
    question = await chat.say(BONUS)
    assert "90210" in (await bot.reply_to(question)).text
    await save(bot, restricted=HR)
    claude_server.requests.clear()
    await bot.ask("Say that again in other words", thread=question)
    assert claude_server.requests
    assert not any("90210" in request for request in claude_server.requests)


async def test_a_reply_that_waits_is_withheld_only_if_it_tells_of_the_restricted(bot, chat):
    await bot.start()
    chat.fail(503, on="post", times=1000)
    secret, harmless = await chat.say(BONUS), await chat.say(LEAVE)

    async def both_wait():
        return await outbox.depth(bot.desk.db) == 2

    await eventually(both_wait)
    await save(bot, restricted=HR)
    chat.heal()
    assert (await bot.reply_to(secret)).text == access_changes.REPLY_WITHHELD
    assert "25 days" in (await bot.reply_to(harmless)).text
    turns = await sessions.turns_after(bot.desk.db, 0, "", 10)
    assert len(turns) == 4 and "90210" not in repr(turns)


async def test_erasing_a_person_leaves_the_rest_of_a_report_that_waits(bot, chat):
    ops, ann, bob = chat.add_channel("ops"), chat.add_user("Ann"), chat.add_user("Bob")
    await bot.start(report_channels=[chat.qualified(ops)])
    await bot.ask("Where do zeppelins moor?", user=ann)
    await bot.ask("Who feeds the axolotl?", user=bob)
    chat.fail(503, on="post", times=1000)
    desk = bot.desk
    await review_schedule.queue(desk.db, period.past_week())
    await eventually(lambda: outbox.depth(desk.db))
    await retention.erase(
        desk.library, desk.memory, desk.claude.ledger, desk.home, chat.qualified(ann)
    )
    chat.heal()
    await bot.settle()
    shown = repr([(post.text, post.files) for post in chat.posts(ops)])
    assert "Weekly review" in shown and "axolotl" in shown and "zeppelins" not in shown
