"""How what people say in a channel reaches the library, and how it leaves again."""

import asyncio
import math
import signal

import pytest

from adapters.discord import channel_history as discord_history
from adapters.slack.channel_history import SlackHistory
from bot.doctor.live_checks import check_platform
from bot.service import live_settings
from bot.setup import load_setup
from bot.wiring import open_desk
from core.access import OPERATOR_SCOPE
from core.chat import history_reads, inbox
from core.dispatch.access_settings import AccessOptions
from core.dispatch.channel_history import backfill, channels, follower
from tests.adapters.bot import attached
from tests.process import QUICK, Installed
from tests.scenarios.test_conversations import LEAVE
from tests.scenarios.test_live_settings import save
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer
from tests.waiting import eventually

NOTICE = "Channel history is on"
WIFI = "The guest wifi password is tulip."
ABOUT_WIFI = "What is the guest wifi password?"
LISTS = {"slack": "conversations.history", "discord": "list_messages"}
only_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)
only_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(live_settings, "POLL_SECONDS", 0.03)
    monkeypatch.setattr(follower, "POLL_SECONDS", 0.02)
    monkeypatch.setattr(backfill, "POLL_SECONDS", 0.01)
    monkeypatch.setattr(SlackHistory, "pause_seconds", 0)
    monkeypatch.setattr(discord_history.DiscordHistory, "pause_seconds", 0)


@pytest.fixture
def short_pages(chat, monkeypatch):
    chat.page_size = 3
    monkeypatch.setattr(discord_history, "PAGE", 3)


def on(chat, **more):
    return [{"place": chat.place, "index_history": True, **more}]


async def stored(bot, channel=None):
    messages = await bot.desk.library.history.messages(
        bot.chat.qualified(channel or bot.chat.channel)
    )
    return sorted(message.text for message in messages)


async def holds(bot, *texts, channel=None):
    """Wait until the library has just these messages of a channel."""

    async def matches():
        return await stored(bot, channel) == sorted(texts)

    try:
        await eventually(matches, seconds=20)
    except AssertionError:
        assert await stored(bot, channel) == sorted(texts)


async def all_read(bot):
    """Wait until every conversation has been read since the bot connected."""
    [connection] = bot.service.connections
    catch_up = connection._dispatcher.catch_up

    async def is_read():
        indexed = [channel.id for channel in await bot.desk.library.history.channels()]
        has_rows = await bot.desk.db.row("SELECT 1 FROM history_reads")
        due = await history_reads.next_due(bot.desk.db, indexed, catch_up.listening_since)
        return has_rows and not due

    await eventually(is_read)
    await bot.settle()


def notices(chat, channel=None):
    return [post for post in chat.posts(channel) if NOTICE in post.text and not post.thread]


def talk(chat, text, user=None, **how):
    return chat.say(text, user, mention=False, **how)


async def test_only_what_people_say_to_each_other_is_kept_live_or_read_later(bot, chat):
    ann, robot = chat.add_user("Ann Lee"), chat.add_user("Robot", bot=True)
    await bot.start(served=on(chat))
    await all_read(bot)
    first = await talk(chat, "first", ann)
    reply = await talk(chat, f"ask <@{ann}>", thread=first)
    await talk(chat, "beep", robot)
    await bot.ask_directly(LEAVE)
    answer = await bot.ask(LEAVE)
    await bot.ask("And in the first year?", thread=answer, mention=False)
    await bot.settle(await talk(chat, "Thanks!", thread=answer))
    await bot.ask("mute", thread=answer, mention=False)
    await bot.settle(await talk(chat, "muted", thread=answer))
    await talk(chat, "colleague", ann, thread=answer)
    await holds(bot, "first", "ask @Ann Lee", "muted", "colleague")
    assert NOTICE in (await bot.ask("help")).text
    assert "is off here" in (await bot.ask_directly("help")).text

    await chat.edit(first, "edited")
    await chat.delete(reply)
    await holds(bot, "edited", "muted", "colleague")
    assert len(notices(chat)) == 1

    # Turned off and on again, it is all read from the platform, with no help from the outbox.
    await save(bot, served=[{"place": chat.place}])
    await holds(bot)
    assert "Channel history" not in (await bot.ask("help")).text
    await bot.desk.db.execute("DELETE FROM outbox")
    await save(bot, served=on(chat))
    await all_read(bot)
    await holds(bot, "edited", "muted", "colleague")
    assert len(notices(chat)) == 2


async def test_the_past_is_filled_in_and_resumed_and_downtime_is_made_good(
    bot, chat, short_pages, monkeypatch
):
    with chat.days_ago(40):
        old = await talk(chat, "too old")
    with chat.days_ago(10):
        said = [await talk(chat, f"top {n}") for n in range(8)]
        replies = [await talk(chat, f"late {n}", thread=old) for n in range(4)]
    if chat.name == "discord":
        chat.archive(old.id)
    tops, lates = [one.text for one in said], [one.text for one in replies]

    cursors, advance = [], history_reads.advance

    async def advance_until_stopped(db, address, bookmark, reached):
        if reached < math.inf and not address.thread:
            cursors.append(bookmark.cursor)
            if len(cursors) == 2:
                await asyncio.Event().wait()
        await advance(db, address, bookmark, reached)

    monkeypatch.setattr(history_reads, "advance", advance_until_stopped)
    await bot.start(served=on(chat, history_days=30))
    await eventually(lambda: len(cursors) == 2)
    await bot.stop()

    await chat.edit(said[7], "changed")
    await chat.edit(replies[0], "changed too")
    await chat.delete(said[6])
    await chat.delete(replies[1])
    await talk(chat, "missed", thread=old)
    await bot.start()
    await all_read(bot)
    assert cursors[2] == cursors[1], "it goes on with the page that it had not finished"
    await holds(bot, *tops[:6], "changed", "changed too", *lates[2:], "missed")
    assert len(notices(chat)) == 1


@only_slack
async def test_the_backfill_gives_way_to_a_question_and_waits_out_a_limit(bot, chat, monkeypatch):
    with chat.days_ago(10):
        await talk(chat, "earlier")
    await bot.start()
    await eventually(lambda: bot.service.connections[0]._dispatcher.catch_up.is_done)
    may_answer, looks = asyncio.Event(), []
    search, depth = bot.desk.agent.search, inbox.depth

    async def slow_search(question):
        await may_answer.wait()
        return await search(question)

    async def counted_depth(db):
        looks.append(await depth(db))
        return looks[-1]

    monkeypatch.setattr(bot.desk.agent, "search", slow_search)
    question = await chat.say(LEAVE)
    await eventually(lambda: depth(bot.desk.db))
    monkeypatch.setattr(inbox, "depth", counted_depth)
    before = chat.calls[LISTS[chat.name]]
    await save(bot, served=on(chat))
    await eventually(lambda: len(looks) > 10)
    assert chat.calls[LISTS[chat.name]] == before

    chat.fail(429, LISTS[chat.name], retry_after=0.05)
    may_answer.set()
    await bot.reply_to(question)
    await holds(bot, "earlier")


@only_slack
async def test_a_page_that_was_overtaken_by_events_undoes_none(bot, chat, monkeypatch):
    edited, deleted, asked = [await talk(chat, text) for text in ("old", "deleted", "asked")]
    read = SlackHistory.page

    async def overtaken(*arguments):
        page = await read(*arguments)
        await chat.edit(edited, "edited")
        await chat.delete(deleted)
        await chat.edit(asked, f"<@{chat.bot}> help")
        await bot.settle(await talk(chat, "new"))
        return page

    monkeypatch.setattr(SlackHistory, "page", overtaken)
    await bot.start(served=on(chat))
    await all_read(bot)
    assert await stored(bot) == ["edited", "new"]


async def test_a_channel_that_is_left_deleted_or_made_private_is_followed(bot, chat):
    names = ("left", "deleted", "hidden", "left-later", "hidden-later", "off-later")
    ids = {name: chat.add_channel(name) for name in names}
    for channel in ids.values():
        await talk(chat, "something", channel=channel)
    await bot.start(served=on(chat))
    await all_read(bot)

    async def indexed_are(**private):
        found = await bot.desk.library.history.channels()
        return {one.name.replace("-", "_"): one.private for one in found} == private

    await chat.remove_bot(ids["left"])
    await chat.delete_channel(ids["deleted"])
    await chat.make_private(ids["hidden"])
    later = {"left_later": False, "hidden_later": False, "off_later": False}
    await eventually(lambda: indexed_are(general=False, hidden=True, **later))

    await bot.stop()
    await chat.remove_bot(ids["left-later"])
    await chat.make_private(ids["hidden-later"])
    off = {"place": chat.qualified(ids["off-later"]), "index_history": False}
    await bot.start(served=[*on(chat), off])
    await bot.ask(LEAVE)
    assert await indexed_are(general=False, hidden=True, hidden_later=True)
    assert [name for name in names if await stored(bot, ids[name])] == ["hidden", "hidden-later"]
    assert len(await bot.desk.db.rows("SELECT DISTINCT channel FROM history_reads")) == 3


@only_slack
async def test_slack_sharing_and_leaving_unheard_remove_a_channel(bot, chat, monkeypatch):
    ops = chat.add_channel("ops")
    await talk(chat, "here")
    await talk(chat, "there", channel=ops)
    await bot.start(served=on(chat))
    await all_read(bot)
    await holds(bot, "there", channel=ops)
    await chat.share(chat.channel)
    await holds(bot)

    chat.tells_of_leaving = False
    await chat.remove_bot(ops)
    monkeypatch.setattr(channels, "FRESH_SECONDS", 0.05)
    await holds(bot, channel=ops)


@only_slack
async def test_the_notice_waits_out_an_archive_and_comes_again_when_privacy_ends(bot, chat):
    await talk(chat, "earlier")
    chat.channels[chat.channel]["is_archived"] = True
    listed = [{"path": "hr", "channels": [chat.qualified(chat.channel)]}]
    await bot.start(served=on(chat), restricted=listed)
    await all_read(bot)
    chat.channels[chat.channel]["is_archived"] = False
    await save(bot, served=on(chat, history_days=30))
    [promise] = await eventually(lambda: notices(chat))
    assert "only in this channel" in promise.text
    await save(bot, restricted=[{"path": "hr"}])
    [again] = await eventually(lambda: notices(chat)[1:])
    assert "elsewhere too" in again.text


@only_discord
async def test_discord_forums_purges_and_threads(bot, chat):
    forum = chat.add_channel("help", kind=15)
    thread = chat.open_thread(forum, "Printer")
    post = await talk(chat, "It jams.", channel=thread, id=thread)
    await bot.start(served=on(chat))
    await all_read(bot)
    await talk(chat, "Use less paper.", channel=post.id)
    await holds(bot, "Printer\nIt jams.", "Use less paper.", channel=forum)
    [notice] = chat.posts(forum)
    assert NOTICE in notice.text

    await talk(chat, "secret", channel=chat.open_thread(chat.channel, "Secret", kind=12))
    root, *spam = [await talk(chat, text) for text in ("root", "spam", "spam")]
    await talk(chat, "reply", thread=root)
    await holds(bot, "root", "spam", "spam", "reply")
    await chat.purge(*spam)
    await chat.delete_thread(root.id)
    await chat.delete_thread(post.id)
    await holds(bot, "root")
    await holds(bot, channel=forum)


async def test_a_channel_without_it_costs_no_call_and_no_row(bot, chat):
    ops = chat.add_channel("ops")
    await bot.start(
        served=[{"place": chat.place}, {"place": chat.qualified(ops), "index_history": True}]
    )
    await all_read(bot)
    before = chat.calls.copy()
    said = await talk(chat, "chatter")
    await chat.make_private(chat.channel)
    await bot.settle(await talk(chat, "more chatter", thread=said))
    assert chat.calls == before
    assert len(await bot.desk.db.rows("SELECT key FROM inbox")) == 2
    assert not chat.posts()


async def test_what_changed_in_downtime_is_found_before_it_is_cited(bot, chat, monkeypatch):
    ann = chat.add_user("Ann Lee")
    wifi = await talk(chat, WIFI, ann)
    await bot.start(served=on(chat))
    await all_read(bot)
    assert "tulip" in (await bot.ask(ABOUT_WIFI)).text

    # From here on only the check before a citation can find out.
    monkeypatch.setattr(backfill.Backfill, "run", lambda _: asyncio.Event().wait())
    await bot.restart()
    await eventually(lambda: bot.service.connections[0]._dispatcher.catch_up.is_done)
    fetches = {"slack": "conversations.history", "discord": "get_message"}[chat.name]
    chat.fail(503, fetches, times=math.inf)
    assert "tulip" not in (await bot.ask(ABOUT_WIFI)).text
    assert await stored(bot) == [WIFI]
    chat.heal()
    assert "tulip" in (await bot.ask(ABOUT_WIFI)).text
    before = chat.calls[fetches]
    assert "Remembered" in (await bot.ask(ABOUT_WIFI)).text
    assert chat.calls[fetches] == before

    await bot.stop()
    await chat.edit(wifi, WIFI.replace("tulip", "daisy"))
    await bot.start()
    reply = (await bot.ask(ABOUT_WIFI)).text
    assert "daisy" in reply
    assert "tulip" not in reply

    await bot.stop()
    await chat.delete(wifi)
    await bot.start()
    assert "daisy" not in (await bot.ask(ABOUT_WIFI)).text
    assert not await stored(bot)


async def test_a_command_asks_the_platform_too_while_no_service_runs(bot, chat):
    wifi = await talk(chat, WIFI)
    await talk(chat, "Lunch is at noon.")
    await bot.start(served=on(chat))
    await all_read(bot)
    await bot.stop()
    async with open_desk(load_setup(bot.folder)) as desk:
        history = desk.library.history
        messages = await history.messages(chat.qualified(chat.channel))
        assert await history.verifier(messages)
        assert len(await history.messages(messages[0].channel)) == 2
        await chat.delete(wifi)
        assert await history.verifier(messages)
        [hit] = await desk.library.search.find(OPERATOR_SCOPE, "wifi lunch")
        assert hit.passage.text == "Lunch is at noon."
        await chat.make_private(chat.channel)
        assert not await history.verifier(messages)


async def test_doctor_names_what_keeps_a_channel_from_being_read(chat):
    absent = chat.qualified(chat.add_channel("board", private=True, joined=False))
    access = AccessOptions(served=[*on(chat), {"place": absent, "index_history": True}])
    needed = {"slack": "channels:history", "discord": "Read Message History"}[chat.name]

    async def findings():
        async with attached(chat) as idle:
            found = await check_platform(idle.platform, access)
        return [one for one in found if one.subject.startswith("History")]

    whole, board = await findings()
    assert (whole.detail, whole.fix) == ("the bot can read #general", "")
    assert "Invite" in board.fix
    chat.missing.add(needed)
    whole, _ = await findings()
    assert whole.detail == "the bot cannot read #general"
    assert needed in whole.fix


async def test_the_installed_run_cites_a_colleague_and_withdraws_it(claude_server, folder, home):
    (folder / "leave.md").write_text("Everyone gets 25 days of leave a year.")

    async def ask(chat):
        said = await chat.say(ABOUT_WIFI)
        [reply] = await eventually(lambda: [r for r in chat.replies(said) if r.buttons], seconds=90)
        return reply

    async def cited(chat, word, outdated=None):
        """Ask again until the search has caught up with the channel."""
        reply = await ask(chat)
        assert not outdated or outdated not in reply.text
        return word in reply.text and reply

    async with SlackServer() as slack, DiscordServer() as discord:
        chats = (slack, discord)
        environment = slack.env | discord.env | claude_server.environment
        served = [f'[[served]]\nplace = "{c.place}"\nindex_history = true\n' for c in chats]
        settings = f"{QUICK}questions_per_hour = 1000\n{''.join(served)}"
        async with Installed(folder, home.root, environment, settings) as installed:
            await installed.start()
            said = []
            for chat in chats:
                await eventually(lambda chat=chat: notices(chat), seconds=120)
                said.append(await talk(chat, WIFI, chat.add_user("Ann Lee")))
                reply = await eventually(lambda chat=chat: cited(chat, "tulip"))
                assert "Ann Lee in #general" in reply.text.replace("\\", "")
                link = f"{chat.channel}/{said[-1].id.replace('.', '')}"
                assert link in reply.text.replace("/p", "/")
                await chat.edit(said[-1], WIFI.replace("tulip", "daisy"))
                await eventually(lambda reply=reply: "changed" in reply.text)
                await eventually(lambda chat=chat: cited(chat, "daisy", outdated="tulip"))

            await installed.stop(signal.SIGKILL)
            for chat, wifi in zip(chats, said, strict=True):
                await eventually(lambda chat=chat: not chat.listening)
                await chat.delete(wifi)
            await installed.start()
            for chat in chats:
                await chat.connected()
                assert "daisy" not in (await ask(chat)).text
                assert len(notices(chat)) == 1
        assert "tulip" not in installed.log.read_text()
