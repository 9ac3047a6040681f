"""What else is particular to Discord."""

import time
from pathlib import Path

import pytest
from yarl import URL

from adapters.discord.invitation import PERMISSIONS, invitation_link
from core.chat.events import Deletion, Message, Sign
from core.chat.platform import BadToken, Gone, MissingPermission, RateLimited, Refused
from core.chat.posts import File, Post
from tests.servers import discord_rules as rules
from tests.servers.discord import DiscordServer
from tests.waiting import eventually


async def test_the_bots_own_role_is_a_mention_and_no_other_is(chat, bot):
    leads = chat.add_group("leads").partition(":")[2]
    texts = [f"<@&{chat.bot_role}> Hello", f"<@!{chat.bot}>, Hello", f"<@&{leads}> Hi", "@everyone"]
    heard = [await bot.heard(await chat.say(text, mention=False)) for text in texts]
    assert [(m.mentions_bot, m.mentions_others) for m in heard] == [
        *[(True, False)] * 2,
        *[(False, True)] * 2,
    ]
    assert [await bot.platform.readable(m.text) for m in heard[:3]] == [
        "Hello",
        "Hello",
        "@leads Hi",
    ]
    await bot.stop()
    assert await bot.platform.missed(time.time() - 60, [], 10) == heard


async def test_a_reply_mentions_whom_it_answers(chat, bot):
    replies = [
        await bot.heard(await chat.say("Why?", mention=False, type=19, replies_to=[author]))
        for author in (chat.bot, chat.add_user("Other"))
    ]
    assert [(m.mentions_bot, m.mentions_others) for m in replies] == [(True, False), (False, True)]


async def test_system_messages_and_webhooks_are_not_heard(chat, bot):
    await chat.say("", mention=False, type=7)
    await chat.say("Build passed", webhook_id="5")
    assert await bot.settled(Message) == []


async def test_a_purge_is_a_deletion_of_each_message(chat, bot):
    said = [await chat.say("Spam", mention=False) for _ in range(3)]
    await chat.purge(*said)
    assert [gone.message for gone in await bot.settled(Deletion)] == [one.id for one in said]


async def test_a_break_is_resumed_and_what_was_said_in_it_is_replayed(chat, bot):
    await chat.drop_sockets()
    await bot.asked()
    chat.gateway.ask_to_reconnect()
    await eventually(lambda: chat.gateway.resumed == 2)
    assert (chat.gateway.identified, bot.connections) == (1, 1)


async def test_an_outage_too_long_to_resume_asks_for_a_catch_up(chat, bot):
    chat.gateway.expire()
    said = await chat.say("How much leave do I get?")
    await eventually(lambda: bot.connections == 2)
    assert bot.events == []
    assert [m.id for m in await bot.platform.missed(time.time() - 60, [], 10)] == [said.id]


async def test_a_message_that_could_not_be_stored_asks_for_a_catch_up(chat, bot):
    async def full_disk(event):
        raise OSError

    bot.accept = full_disk
    await chat.say("How much leave do I get?")
    await eventually(lambda: bot.connections == 2)


async def test_a_payload_that_makes_no_sense_is_skipped(chat, bot):
    chat.gateway.emit("MESSAGE_CREATE", {"guild_id": chat.server})
    await bot.asked()
    assert chat.gateway.identified == 1


async def test_the_missing_intent_is_named(chat, idle):
    chat.missing.add(rules.CONTENT)
    with pytest.raises(MissingPermission, match="Message Content Intent"):
        await idle.start()
    [failed] = [finding for finding in await idle.platform.check([]) if finding.fix]
    assert "Message Content Intent" in failed.fix


async def test_the_sdks_own_retry_posts_once(chat, idle):
    chat.fail(502, "post", after=True)
    assert [await idle.posted()] == chat.posts()
    assert chat.calls["create_message"] == 2


async def test_an_answer_with_buttons_has_nothing_hidden_in_its_text(chat, idle):
    said = await idle.posted(Post("Ten days.", buttons=(Sign.UP,)))
    assert chat.payload(said)["content"] == "Ten days."


async def test_a_spent_limit_is_reported_without_a_call_and_spares_other_threads(chat, bot):
    (_, busy), (_, other) = await bot.asked(), await bot.asked()
    chat.rate_limits = True
    draft = await bot.posted(address=busy)
    with pytest.raises(RateLimited):
        for step in range(200):
            await bot.platform.edit(busy, draft.id, Post(f"Step {step}"))
    assert chat.calls["edit_message"] == len(draft.edits)
    # Opening a thread has a limit that resets only after minutes, but is far from spent.
    assert await bot.posted(address=other, key="other")
    for sign in (Sign.APPROVE, Sign.REJECT):
        await bot.platform.react(busy, draft.id, sign)
    assert list(draft.reactions) == ["✅", "❌"]


async def test_a_read_waits_out_a_short_limit(chat, idle):
    chat.fail(429, "person", retry_after=0.05)
    assert (await idle.platform.person(chat.qualified(chat.user))).name == "Asker"


async def test_super_reactions_count(chat, idle):
    card = await idle.posted()
    await chat.react(card, "✅", burst=True)
    assert await idle.platform.reactors(idle.top_level(), card.id) == [
        (chat.qualified(chat.user), Sign.APPROVE)
    ]


async def test_a_person_has_only_the_servers_that_they_are_in(chat, idle):
    community = chat.add_server("Community")
    visitor = await idle.platform.person(chat.qualified(chat.add_user("Visitor", server=community)))
    assert visitor.places == {chat.qualified(community)}


async def test_an_expired_address_is_renewed(chat, bot):
    said = await chat.say("", files={"a.txt": b"text"})
    [upload] = (await bot.heard(said)).uploads
    chat.signature = "2"
    assert await bot.platform.download(upload, 100) == b"text"
    await chat.delete(said)
    with pytest.raises(Gone):
        await bot.platform.download(upload, 100)


async def test_refusals_give_their_cause(chat, idle):
    with pytest.raises(Refused, match="too large"):
        await idle.posted(Post("", file=File("big.png", bytes(rules.FILE_BYTES + 1))))
    chat.fail(200000, "post")
    with pytest.raises(Refused, match="AutoMod"):
        await idle.posted()


async def test_emoji_times_and_commands_read_as_people_see_them(idle):
    text = "<:party:12> <a:wave:13> <t:1767225600:R> </ask:14> <t:99999999999999999999>"
    assert await idle.platform.readable(text) == (
        ":party: :wave: 2026-01-01 00:00 UTC /ask <t:99999999999999999999>"
    )


def test_the_invitation_asks_for_just_the_permissions_that_calls_need():
    query = URL(invitation_link(DiscordServer.token)).query
    assert query["client_id"] == DiscordServer.bot
    assert int(query["permissions"]) == sum(rules.PERMISSIONS.values())
    assert query["scope"].split() == ["bot", "applications.commands"]
    manual = (Path(__file__).parents[3] / "docs/discord.md").read_text()
    assert all(text in manual for text in (query["permissions"], *PERMISSIONS))


@pytest.mark.parametrize("token", ["", "xoxb-123", "client secret", "ünï.cödé"])
def test_what_is_not_a_token_gives_no_invitation(token):
    with pytest.raises(BadToken, match="DISCORD_TOKEN"):
        invitation_link(token)
