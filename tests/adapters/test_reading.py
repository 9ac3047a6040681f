"""History, people, channels and files. Every test holds on each platform."""

import math
import time
from dataclasses import replace

import pytest

from core.chat.platform import Channel, Person, Refused, Unavailable
from core.chat.posts import Post
from tests.adapters.bot import attached
from tests.waiting import eventually


async def test_history_has_the_root_and_the_latest_of_people_and_this_bot(chat, bot):
    root, address = await bot.asked("Who knows about leave?", mention=False)
    for number in range(230):
        await chat.say(f"Remark {number}", thread=root, mention=False)
    await bot.posted(Post("Ten days."), address)
    await chat.say("Beep", user=chat.add_user("Builder", bot=True), thread=root, mention=False)
    question = await chat.say("Is that right?", thread=root)
    await chat.say("Said afterwards", thread=root, mention=False)
    history = await bot.platform.history(address, question.id, 4)
    assert [(said.text, said.from_bot) for said in history] == [
        ("Who knows about leave?", False),
        ("Remark 228", False),
        ("Remark 229", False),
        ("Ten days.", True),
    ]
    assert {said.address for said in history} == {address}


async def test_nothing_comes_before_a_root(bot):
    root, address = await bot.asked()
    assert await bot.platform.history(address, root.id, 10) == []


async def test_history_of_a_direct_conversation(chat, bot):
    said = [await chat.dm(text) for text in ("one", "two", "three", "four")]
    address = (await bot.heard(said[-1])).address
    assert [m.text for m in await bot.platform.history(address, said[-1].id, 2)] == ["two", "three"]


async def test_what_was_said_during_an_outage_is_found_as_it_would_have_been_heard(chat, bot):
    earlier, address = await bot.asked()
    await bot.posted(address=address)
    talk = await chat.say("Lunch?", mention=False)
    direct = await bot.heard(await chat.dm("Hello"))
    since = direct.sent_at + 0.0015
    await eventually(lambda: time.time() > since + 0.001)
    said = [
        await chat.say("A new question", channel=chat.add_channel("hr", private=True)),
        await chat.say("A follow-up", thread=earlier, mention=False),
        await chat.say("In a thread that the bot never saw", thread=talk),
        await chat.dm("In private", files={"a.txt": b"a"}),
    ]
    await chat.say("Beep", user=chat.add_user("Builder", bot=True))
    heard = [await bot.heard(one) for one in said]
    async with attached(chat) as restarted:
        assert await restarted.platform.missed(since, [address, direct.address], 50) == heard


async def test_chatter_crowds_no_question_out_of_the_catch_up(chat, idle):
    since = time.time() - 1
    question = await chat.say("How much leave do I get?")
    chatter = [await chat.say("Chatter", mention=False) for _ in range(220)]
    missed = await idle.platform.missed(since, [], 3)
    assert [message.id for message in missed] == [said.id for said in (question, *chatter[-2:])]


async def test_a_catch_up_outlasts_a_fault_and_skips_what_it_may_not_read(chat, idle):
    since = time.time() - 1
    closed = chat.add_channel("closed", joined=False)
    await chat.say("Not for the bot", channel=closed)
    question = await chat.say("How much leave do I get?")
    chat.fail(503, "history", channel=chat.channel)
    missed = await idle.platform.missed(since, [idle.top_level(closed)], 10)
    assert [message.id for message in missed] == [question.id]


async def test_an_outage_in_one_channel_is_not_taken_for_silence(chat, idle):
    await chat.say("Here", channel=chat.add_channel("other"))
    await chat.say("And here")
    chat.fail(503, "history", channel=chat.channel, times=math.inf)
    with pytest.raises(Unavailable):
        await idle.platform.missed(time.time() - 60, [], 10)


@pytest.mark.parametrize("listening", [True, False])
async def test_a_person_has_a_name_places_and_the_groups_asked_about(chat, idle, listening):
    if listening:
        await idle.start()
    leads, sales, unasked = (chat.add_group(name) for name in ("leads", "sales", "unasked"))
    lead = chat.qualified(chat.add_user("Team Lead", groups=[leads, unasked]))
    assert await idle.platform.person(lead, [leads, sales, "other:1"]) == Person(
        lead, "Team Lead", groups=frozenset([leads]), places=frozenset([chat.place])
    )


async def test_a_guest_is_not_taken_for_a_member(chat, idle):
    guest = await idle.platform.person(chat.qualified(chat.add_user("Guest", guest=True)))
    assert guest.guest or not guest.places


async def test_a_failed_look_up_is_an_error_and_is_not_remembered(chat, idle):
    chat.fail(503, "person")
    with pytest.raises(Unavailable):
        await idle.platform.person(chat.qualified(chat.user))
    assert (await idle.platform.person(chat.qualified(chat.user))).places == {chat.place}


@pytest.mark.parametrize("private", [True, False])
async def test_a_thread_is_as_private_as_its_channel(chat, bot, private):
    _, address = await bot.asked(channel=chat.add_channel("team", private=private))
    expected = Channel(chat.place, private=private)
    assert await bot.platform.channel(address) == expected
    await bot.posted(address=address)
    assert await bot.platform.channel(address) == expected
    async with attached(chat) as restarted:
        assert await restarted.platform.channel(address) == expected


async def test_a_direct_conversation_is_private(chat, bot):
    heard = await bot.heard(await chat.dm("Hello"))
    assert (await bot.platform.channel(heard.address)).private


async def test_names_replace_ids_but_a_private_channel_stays_unnamed(chat, bot):
    lead, secret = chat.add_user("Team Lead"), chat.add_channel("layoffs", private=True)
    text = f"Did <@{lead}> say in <#{chat.channel}> or <#{secret}> that R&D < 5? <@999>"
    heard = await bot.heard(await chat.say(text))
    assert await bot.platform.readable(heard.text) == (
        "Did @Team Lead say in #general or #private-channel that R&D < 5? @someone"
    )


async def test_a_file_past_the_limit_is_refused_whatever_size_it_claims(chat, bot):
    [upload] = (await bot.heard(await chat.say("", files={"big.pdf": b"x" * 101}))).uploads
    with pytest.raises(Refused, match=r"big\.pdf is larger than the limit of 100 bytes"):
        await bot.platform.download(upload, 100)
    assert chat.calls["download"] == 0
    with pytest.raises(Refused, match="larger than the limit"):
        await bot.platform.download(replace(upload, size=1), 100)


async def test_a_file_is_fetched_from_the_platforms_host_only(chat, bot):
    [upload] = (await bot.heard(await chat.say("", files={"a.txt": b"a"}))).uploads
    async with type(chat)() as elsewhere:
        moved = replace(upload, url=upload.url.replace(chat.url, elsewhere.url))
        with pytest.raises(Refused, match="is not stored"):
            await bot.platform.download(moved, 100)
        assert not elsewhere.calls
