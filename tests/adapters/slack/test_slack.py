"""What is particular to Slack."""

import time
from dataclasses import replace

import pytest

from core.chat.events import Deletion, Message
from core.chat.platform import BadToken, Gone, MissingPermission, RateLimited, Refused, Unavailable
from core.chat.posts import Post
from tests.adapters.bot import attached
from tests.waiting import eventually


async def test_both_events_of_a_mention_are_one_message_and_cost_no_call(chat, bot):
    before = chat.calls.total()
    await chat.say("One")
    await chat.say("Two", files={"a.txt": b"a"})
    heard = await bot.settled(Message)
    assert (len(heard), len(set(heard)), len({message.key for message in heard})) == (4, 2, 2)
    assert chat.calls.total() == before


async def test_only_what_people_say_is_a_message(chat, bot):
    root, _ = await bot.asked(mention=False)
    await chat.say("has joined the channel", mention=False, subtype="channel_join")
    await chat.say(
        "Also sent to the channel", thread=root, mention=False, subtype="thread_broadcast"
    )
    assert [heard.text for heard in await bot.settled(Message)][1:] == ["Also sent to the channel"]
    await eventually(lambda: not chat.unacknowledged)


async def test_an_event_that_could_not_be_stored_is_delivered_again(chat, bot):
    async def full_disk(event):
        del bot.accept
        raise OSError

    chat.sockets.retry_seconds = [0.05]
    bot.accept = full_disk
    assert await bot.heard(await chat.dm("Hello"))


async def test_a_payload_that_makes_no_sense_is_acknowledged_and_dropped(chat, bot):
    await chat.sockets.deliver("events_api", {"event": {"type": "reaction_added"}})
    assert await bot.settled(object) == []
    await eventually(lambda: not chat.unacknowledged)


async def test_a_refresh_opens_the_new_socket_before_closing_the_old(chat, bot):
    await chat.sockets.refresh()
    said = []
    while bot.connections < 2:
        said.append(await chat.dm("Still there?"))
        await bot.heard(said[-1])
        assert bot.platform.connected
    await eventually(lambda: len(chat.sockets.open) == 1)


async def test_every_new_socket_asks_for_a_catch_up(chat, bot):
    await chat.drop_sockets()
    await eventually(lambda: bot.connections == 2)


async def test_swapped_tokens_are_named(chat):
    async with attached(chat, SLACK_APP_TOKEN=chat.bot_token) as bot:
        with pytest.raises(BadToken, match=r"SLACK_APP_TOKEN.*connections:write"):
            await bot.start()


async def test_another_organisation_is_marked_in_events_people_and_channels(chat, bot):
    outsider = chat.add_user("Outsider", team="T0OTHER")
    assert (await bot.heard(await chat.say("Hello", user=outsider))).outside
    person = await bot.platform.person(chat.qualified(outsider))
    assert (person.guest, person.places) == (True, frozenset())
    assert not (await bot.platform.channel(bot.top_level())).shared
    await chat.share(chat.channel)
    assert (await bot.heard(await chat.say("Hello"))).outside
    assert (await bot.platform.channel(bot.top_level())).shared


async def test_a_deleted_root_with_replies_is_a_deletion(chat, bot):
    root, address = await bot.asked()
    await bot.posted(address=address)
    await chat.delete(root)
    assert [deletion.message for deletion in await bot.settled(Deletion)] == [root.id]


async def test_a_reply_to_a_deleted_question_is_found_at_the_top_level(chat, bot):
    root, address = await bot.asked()
    await chat.delete(root)
    said = await bot.posted(address=address)
    assert await bot.platform.find(address, Post(""), "key", time.time()) == said.id


async def test_a_post_is_found_though_slack_drops_metadata_and_cuts_pages_short(chat, idle):
    chat.keeps_metadata, chat.page_size = False, 2
    said = [await idle.posted(key=f"key{number}") for number in range(5)]
    assert await idle.platform.find(idle.top_level(), Post(""), "key0", time.time()) == said[0].id


async def test_the_sign_in_page_is_not_taken_for_a_file(chat, bot):
    files = {"screen.png": b"\x89PNG", "page.html": b"<!DOCTYPE html><p>Leave</p>"}
    picture, page = (await bot.heard(await chat.say("", files=files))).uploads
    assert await bot.platform.download(page, 1000) == files["page.html"]
    chat.missing.add("files:read")
    for upload in (picture, page):
        with pytest.raises(MissingPermission, match="files:read"):
            await bot.platform.download(upload, 1000)


async def test_a_stub_of_a_file_is_looked_up(chat, bot):
    [upload] = (await bot.heard(await chat.say("", files={"a.txt": b"text"}))).uploads
    assert await bot.platform.download(replace(upload, url="", size=0), 100) == b"text"


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("is_archived", Gone),
        ("not_in_channel", MissingPermission),
        ("restricted_action_thread_locked", Refused),
        ("internal_error", Unavailable),
        (500, Unavailable),
    ],
)
async def test_slacks_errors_are_told_apart(chat, idle, code, error):
    chat.fail(code, "post")
    with pytest.raises(error) as raised:
        await idle.posted()
    assert raised.type is error


async def test_a_burst_of_posts_meets_the_limit_of_its_channel(chat, idle):
    chat.rate_limits = True
    with pytest.raises(RateLimited):
        for number in range(200):
            await idle.posted(key=f"key{number}")


async def test_links_and_broadcasts_read_as_people_see_them(idle):
    text = "<!here> <http://notes.md|notes.md> <https://docs.example/?a&amp;b|the plan> &amp;lt;"
    assert await idle.platform.readable(text) == (
        "@here notes.md the plan (https://docs.example/?a&b) &lt;"
    )


async def test_a_private_channel_stays_unnamed_though_slack_gives_its_name(chat, idle):
    secret = chat.add_channel("layoffs", private=True)
    unseen = chat.add_channel("merger", private=True, joined=False)
    text = f"<#{chat.channel}|general> <#{secret}|layoffs> <#{unseen}|merger>"
    assert await idle.platform.readable(text) == "#general #private-channel #channel"
