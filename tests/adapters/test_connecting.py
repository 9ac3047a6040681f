"""Connecting, coming back, and checking the set-up. Every test holds on each platform."""

import asyncio

import pytest

from core.chat.platform import BadToken
from tests.adapters.bot import attached
from tests.waiting import eventually


async def test_the_bot_comes_back_after_each_break(chat, bot):
    for _ in range(2):
        await chat.drop_sockets()
        await chat.connected()
        await bot.asked()
        await eventually(lambda: bot.platform.connected)


async def test_an_outage_at_the_start_is_waited_out(chat, idle):
    chat.fail(503, times=2)
    chat.fail(503, "connect")
    await idle.start()
    assert idle.platform.connected
    await idle.asked()


async def test_a_refused_token_ends_listening(chat, idle):
    chat.revoked = True
    with pytest.raises(BadToken):
        await idle.start()
    assert not idle.platform.connected


async def test_a_token_revoked_later_ends_listening(chat, bot):
    chat.revoked = True
    await chat.drop_sockets()
    listening, bot.listening = bot.listening, None
    with pytest.raises(BadToken):
        await listening
    assert not bot.platform.connected


async def test_a_command_is_acknowledged_only_once_it_is_stored(chat, bot):
    storing, stored = asyncio.Event(), asyncio.Event()

    async def accept(event):
        storing.set()
        await stored.wait()

    bot.accept = accept
    await chat.slash("How much leave do I get?")
    await storing.wait()
    await bot.posted()
    assert chat.unacknowledged
    stored.set()
    await eventually(lambda: not chat.unacknowledged)


async def test_an_event_that_could_not_be_stored_asks_for_a_catch_up(chat, bot):
    async def accept(event):
        raise OSError("the disk is full")

    bot.accept, before = accept, bot.connections
    await chat.say("How much leave do I get?")
    await eventually(lambda: bot.connections > before)


async def test_nothing_is_left_running_after_closing(chat):
    before = asyncio.all_tasks()
    async with attached(chat) as bot:
        await bot.start()
        await bot.posted(address=(await bot.asked())[1])
    assert not bot.platform.connected
    await eventually(lambda: asyncio.all_tasks() <= before, seconds=10)


async def test_a_good_set_up_passes_every_check_and_posts_nothing(chat, idle):
    findings = await idle.platform.check([chat.qualified(chat.channel), "other:1"])
    assert [finding for finding in findings if finding.fix] == []
    assert "#general" in findings[-1].detail
    assert any(chat.place in finding.detail for finding in findings)
    assert (chat.posts(), chat.listening) == ([], False)


async def test_the_check_names_a_missing_permission(chat, idle):
    permission = {"slack": "reactions:write", "discord": "Add Reactions"}[chat.name]
    chat.missing.add(permission)
    [failed] = [finding for finding in await idle.platform.check([]) if finding.fix]
    assert permission in failed.detail


async def test_the_check_finds_report_channels_that_the_bot_cannot_use(chat, idle):
    closed = chat.add_channel("closed", joined=False)
    channels = [chat.qualified(channel) for channel in (closed, "404", "#by-name")]
    failed = [finding for finding in await idle.platform.check(channels) if finding.fix]
    assert [finding.subject for finding in failed] == [f"Report channel {c}" for c in channels]


async def test_the_check_tells_a_bad_token_from_an_outage(chat, idle):
    chat.fail(503, times=float("inf"))
    assert all("network" in finding.fix for finding in await idle.platform.check([]))
    chat.heal()
    chat.revoked = True
    [failed] = [finding for finding in await idle.platform.check([]) if finding.fix]
    assert "_TOKEN" in failed.detail
    assert "Copy" in failed.fix
