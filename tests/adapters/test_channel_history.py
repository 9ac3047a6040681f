"""Listing channels and paging through their history, on both platforms."""

import time

import pytest

from adapters.discord import channel_history as discord_history
from core.chat.channel_history import no_pause
from core.chat.events import Address, ChannelChange
from core.chat.platform import MissingPermission
from tests.servers.discord import DiscordServer
from tests.waiting import eventually

MONTH = 30 * 86400


@pytest.fixture(autouse=True)
def short_pages(chat, monkeypatch):
    chat.page_size = 2
    monkeypatch.setattr(discord_history, "PAGE", 2)


async def read(bot, thread=None, channel=None):
    """Return a conversation's pages over the last month."""
    address, since = (
        Address(bot.chat.name, channel or bot.chat.channel, thread),
        time.time() - MONTH,
    )
    reader = bot.platform.channel_history
    pages = [await reader.page(address, since, None, no_pause)]
    while pages[-1].cursor:
        pages.append(await reader.page(address, since, pages[-1].cursor, no_pause))
    return pages


def texts(pages):
    return [said.text for page in pages for said in page.messages]


def threads(pages):
    return {thread for page in pages for thread in page.threads}


async def test_pages_hold_what_people_said_since_a_time(idle, chat):
    ann = chat.add_user("Ann Lee")
    with chat.days_ago(100):
        old, quiet = [await chat.say(text, mention=False) for text in ("old", "quiet")]
        await chat.say("long ago", thread=quiet, mention=False)
    with chat.days_ago(9):
        said = [await chat.say(f"top {n}", ann, mention=False) for n in range(7)]
        await chat.alert("Disk", "is full")
        replies = [await chat.say(f"re {n}", thread=old, mention=False) for n in range(5)]
    await chat.edit(said[0], f"ask <@{chat.user}>")
    for gone in (said[3], said[4], replies[1]):
        await chat.delete(gone)

    pages = await read(idle)
    assert sorted(texts(pages)) == ["ask @Asker", "top 1", "top 2", "top 5", "top 6"]
    assert threads(pages) == {old.id}
    [edited] = [one for page in pages for one in page.messages if one.edited_at]
    assert (edited.name, edited.message.author) == ("Ann Lee", chat.qualified(ann))
    assert edited.link == await idle.platform.link(edited.message.address, said[0].id)
    assert texts(await read(idle, old.id)) == ["old", "re 0", "re 2", "re 3", "re 4"]

    fetch, thread = idle.platform.channel_history.message, Address(chat.name, chat.channel, old.id)
    assert await fetch(idle.top_level(), said[0].id) == edited
    assert (await fetch(thread, old.id)).text == "old"
    assert (await fetch(thread, replies[2].id)).text == "re 2"
    assert await fetch(thread, replies[1].id) is None
    assert await fetch(idle.top_level(), said[3].id) is None


async def test_the_list_of_channels_follows_each_change(bot, chat):
    async def listed():
        return {c.name: c.facts.private for c in await bot.platform.channel_history.channels()}

    ops, spare = chat.add_channel("ops"), chat.add_channel("spare")
    chat.add_channel("board", private=True, joined=False)
    await bot.heard(await chat.dm("Hello"))
    assert await listed() == {"general": False, "ops": False, "spare": False}

    bot.events.clear()
    await chat.make_private(chat.channel)
    await chat.remove_bot(ops)
    await chat.delete_channel(spare)
    changed = {chat.channel, ops, spare}
    await eventually(lambda: {change.channel for change in bot.of(ChannelChange)} == changed)
    assert await listed() == {"general": True}


async def test_a_channel_that_cannot_be_read_never_looks_empty(idle, chat):
    root = await chat.say("root", mention=False)
    await chat.say("reply", thread=root, mention=False)
    needed = {"slack": "channels:history", "discord": "Read Message History"}[chat.name]
    chat.missing.add(needed)
    [channel] = await idle.platform.channel_history.channels()
    assert needed in channel.problem
    for thread in (None, root.id):
        with pytest.raises(MissingPermission, match=needed):
            await read(idle, thread)


@pytest.mark.parametrize("chat", [DiscordServer], indirect=True)
async def test_archived_threads_and_forum_posts_are_found_but_no_private_thread(idle, chat):
    forum = chat.add_channel("help", kind=15)
    posts = [await chat.forum_post(forum, f"Title {n}", "Body") for n in range(6)]
    for post in posts[:5]:
        chat.archive(post.id)
    chat.open_thread(chat.channel, "Secret", kind=12)

    assert threads(await read(idle, channel=forum)) == {post.id for post in posts}
    assert texts(await read(idle, posts[0].id, forum)) == ["Title 0\nBody"]
    assert not threads(await read(idle))
    await chat.delete_thread(posts[5].id)
    assert not texts(await read(idle, posts[5].id, forum))
