"""Discord's threads, forums and permissions."""

import time

import pytest

from core.chat.events import Address, Reaction, Sign
from core.chat.platform import Channel, Gone, MissingPermission, Refused
from core.chat.posts import Post
from tests.adapters.bot import attached
from tests.servers import discord_rules as rules


@pytest.mark.parametrize(
    ("question", "name"),
    [
        ("How much\nleave do I get?", "How much leave do I get?"),
        ("", "Question"),
        ("😀" * 80, "😀" * 49 + "…"),
        ("word " * 40, "word " * 18 + "word…"),
        ("Is <@{user}> in <#{channel}>?", "Is @Asker in #general?"),
    ],
)
async def test_the_first_reply_opens_a_thread_named_after_the_question(chat, bot, question, name):
    said, address = await bot.asked(question.format(user=chat.user, channel=chat.channel))
    await bot.posted(address=address)
    await bot.posted(address=address, key="second")
    assert chat.channels[said.id]["name"] == name
    assert len(chat.replies(said)) == 2


async def test_a_name_that_the_server_blocks_gives_way_to_a_plain_one(chat, bot):
    said, address = await bot.asked()
    chat.fail(200001, "create_thread")
    await bot.posted(address=address)
    assert chat.channels[said.id]["name"] == "Question"


async def test_after_a_restart_a_thread_is_opened_once(chat, bot):
    said, address = await bot.asked()
    await bot.stop()
    for key in ("first", "second"):
        async with attached(chat) as restarted:
            await restarted.posted(address=address, key=key)
    assert (chat.channels[said.id]["name"], len(chat.replies(said))) == (said.text[8:], 2)
    assert chat.calls["create_thread"] == 1


async def test_a_thread_that_someone_opened_meanwhile_is_used(chat, bot):
    said, address = await bot.asked()
    await bot.stop()
    await chat.say("Me too", thread=said, mention=False)
    assert [await bot.posted(address=address)] == chat.replies(said)


async def test_a_deleted_question_gets_no_thread(chat, bot):
    said, address = await bot.asked()
    await chat.delete(said)
    with pytest.raises(Gone):
        await bot.posted(address=address)


async def test_a_forum_post_is_a_thread_of_its_forum(chat, bot):
    forum = chat.add_channel("help", private=True, kind=rules.FORUM)
    post = await chat.forum_post(forum, "Leave", "How much leave do I get?")
    address = (await bot.heard(post)).address
    assert address == Address("discord", forum, post.id)
    assert await bot.platform.channel(address) == Channel(chat.place, private=True)
    await bot.posted(address=address)
    follow_up = await chat.say("And in Spain?", thread=post)
    history = await bot.platform.history(address, follow_up.id, 10)
    assert [said.text for said in history] == ["Leave\nHow much leave do I get?", "Ten days."]


async def test_a_voice_channels_chat_is_answered_in_place(chat, bot):
    said, address = await bot.asked(channel=chat.add_channel("lounge", kind=rules.VOICE))
    assert address.thread is None
    assert [await bot.posted(address=address)] == chat.replies(said)


async def test_a_private_thread_is_an_audience_of_its_own(chat, bot):
    thread = chat.open_thread(chat.channel, "Between us", kind=rules.PRIVATE_THREAD)
    _, address = await bot.asked(channel=thread)
    expected = Channel(chat.place, private=True, private_thread=True)
    assert await bot.platform.channel(address) == expected
    assert await bot.platform.readable(f"<#{thread}>") == "#private-channel"
    async with attached(chat) as restarted:
        assert await restarted.platform.channel(address) == expected


@pytest.mark.parametrize("denied", ["View Channel", "Read Message History"])
async def test_a_channel_that_shuts_one_role_out_is_private_at_once(chat, bot, denied):
    assert not (await bot.platform.channel(bot.top_level())).private
    interns = chat.add_group("interns").partition(":")[2]
    chat.overwrite(chat.channel, interns, deny=rules.PERMISSIONS[denied])
    await bot.asked()
    assert (await bot.platform.channel(bot.top_level())).private


async def test_a_server_that_hides_its_channels_by_default(chat, idle):
    chat.servers[chat.server]["everyone"] = 0
    lobby = chat.add_channel("lobby")
    chat.overwrite(lobby, chat.server, allow=rules.VIEW)
    assert (await idle.platform.channel(idle.top_level())).private
    assert not (await idle.platform.channel(idle.top_level(lobby))).private


async def test_a_thread_that_wakes_unannounced_is_traced_to_its_channel(chat, bot):
    said, address = await bot.asked()
    answer = await bot.posted(address=address)
    chat.archive(said.id)
    chat.announces_threads = False
    assert (await bot.heard(await chat.say("And in Spain?", thread=said))).address == address
    await chat.react(answer, "👍")
    assert [vote.channel for vote in await bot.settled(Reaction)] == [chat.channel]


async def test_a_message_in_an_archived_thread_can_be_changed_unless_it_is_locked(chat, bot):
    said, address = await bot.asked()
    card = await bot.posted(address=address)
    chat.archive(said.id)
    await bot.platform.edit(address, card.id, Post("Approved."))
    chat.archive(said.id)
    await bot.platform.react(address, card.id, Sign.APPROVE)
    assert (card.text, list(card.reactions)) == ("Approved.", ["✅"])
    chat.archive(said.id, locked=True)
    with pytest.raises(Refused, match="locked"):
        await bot.platform.edit(address, card.id, Post("Retired."))


async def test_a_known_thread_that_was_archived_since_is_caught_up(chat, bot):
    said, address = await bot.asked()
    await bot.posted(address=address)
    await bot.stop()
    follow_up = await chat.say("And in Spain?", thread=said, mention=False)
    chat.archive(said.id)
    missed = await bot.platform.missed(time.time() - 60, [address], 10)
    assert [message.id for message in missed] == [said.id, follow_up.id]


async def test_a_catch_up_reads_no_quiet_channel(chat, idle):
    await chat.say("Long ago")
    assert await idle.platform.missed(time.time() + 1, [], 10) == []
    assert chat.calls["list_messages"] == 0


async def test_ask_in_a_thread_is_addressed_to_it(chat, bot):
    said, address = await bot.asked()
    await bot.posted(address=address)
    assert (await bot.heard(await chat.slash("And in Spain?", channel=said.id))).address == address


@pytest.mark.parametrize(
    "permission", ["Create Public Threads", "Send Messages in Threads", "View Channel"]
)
async def test_each_permission_that_a_reply_needs_is_named(chat, bot, permission):
    _, address = await bot.asked()
    chat.missing.add(permission)
    with pytest.raises(MissingPermission, match=permission):
        await bot.posted(address=address)
