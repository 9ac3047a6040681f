"""What people do, as events. Every test holds on each platform."""

import time

import pytest

from core.chat.events import Address, Deletion, Edit, Message, Reaction, Sign
from core.chat.posts import Post
from tests.waiting import eventually


async def test_a_mention_is_addressed_to_its_own_thread(chat, bot):
    before = time.time()
    said = await chat.say("How much leave do I get?")
    heard = await bot.heard(said)
    assert heard == Message(
        Address(chat.name, chat.channel, said.id),
        said.id,
        chat.qualified(chat.user),
        "How much leave do I get?",
        heard.sent_at,
        mentions_bot=True,
    )
    assert before - 1 < heard.sent_at < time.time() + 1


async def test_a_follow_up_has_the_address_of_its_thread(chat, bot):
    question, address = await bot.asked()
    await bot.posted(address=address)
    heard = await bot.heard(await chat.say("And in Spain?", thread=question, mention=False))
    assert (heard.address, heard.mentions_bot, heard.text) == (address, False, "And in Spain?")


async def test_a_reply_under_the_bots_own_post_is_heard(chat, bot):
    report = await bot.posted()
    heard = await bot.heard(await chat.say("Why so few?", thread=report, mention=False))
    assert heard.address == Address(chat.name, chat.channel, report.id)


async def test_a_direct_message_has_no_thread(chat, bot):
    heard = await bot.heard(await chat.dm("Hello"))
    assert heard.direct
    assert heard.address.thread is None
    assert heard.address == await bot.platform.direct_address(chat.qualified(chat.user))


async def test_a_mention_of_someone_else_is_marked(chat, bot):
    said = await chat.say(f"<@{chat.add_user('Other')}> do you know?", mention=False)
    heard = await bot.heard(said)
    assert (heard.mentions_bot, heard.mentions_others) == (False, True)


async def test_bots_are_not_heard(chat, bot):
    other = await chat.say("Deploy finished", user=chat.add_user("Builder", bot=True))
    await chat.edit(other, "Deploy failed")
    own = await bot.posted()
    await bot.platform.edit(bot.top_level(), own.id, Post("Twelve days."))
    await bot.platform.react(bot.top_level(), own.id, Sign.APPROVE)
    assert await bot.settled(object) == []


@pytest.mark.parametrize("text", ["What is this?", ""])
async def test_a_question_with_a_file_is_heard_and_the_file_can_be_read(chat, bot, text):
    heard = await bot.heard(await chat.say(text, files={"screen.png": b"\x89PNG picture"}))
    [upload] = heard.uploads
    assert (heard.text, upload.name, upload.size) == (text, "screen.png", 12)
    assert await bot.platform.download(upload, 12) == b"\x89PNG picture"


async def test_an_edit_carries_the_new_text(chat, bot):
    said, address = await bot.asked()
    await chat.edit(said, "How much sick leave?")
    [edit] = await bot.settled(Edit)
    assert (edit.message.id, edit.message.address) == (said.id, address)
    assert (edit.message.text, edit.message.mentions_bot) == ("How much sick leave?", True)
    assert edit.edited_at >= edit.message.sent_at


async def test_a_link_preview_is_neither_a_question_nor_an_edit(chat, bot):
    said, address = await bot.asked("What does https://docs.example/leave say?")
    answer = await bot.posted(Post("See https://docs.example/leave"), address)
    await chat.preview(said)
    await chat.preview(answer)
    assert set(await bot.settled(object)) == {await bot.heard(said)}


async def test_a_deletion_names_the_message_as_it_was_heard(chat, bot):
    question, address = await bot.asked()
    await bot.posted(address=address)
    follow_up = await chat.say("And in Spain?", thread=question)
    await chat.delete(follow_up)
    await chat.delete(question)
    assert await bot.settled(Deletion) == [
        Deletion(chat.name, chat.channel, said.id) for said in (follow_up, question)
    ]


@pytest.mark.parametrize(
    ("emojis", "sign"),
    [
        (["👍", "👍🏻", "👍🏿"], Sign.UP),
        (["👎", "👎🏽"], Sign.DOWN),
        (["✅", "✔\ufe0f", "☑\ufe0f"], Sign.APPROVE),
        (["❌", "✖\ufe0f", "❎", "⛔", "🚫"], Sign.REJECT),
        (["🔍", "🔎"], Sign.SOURCE),
        (["🙋", "🙋🏾\u200d♀\ufe0f", "🙋\u200d♂\ufe0f"], Sign.ASK_PERSON),
    ],
)
async def test_skin_tones_and_synonyms_mean_the_same(chat, bot, emojis, sign):
    card = await bot.posted()
    for emoji in [*emojis, "🎉"]:
        await chat.react(card, emoji)
    assert [reaction.sign for reaction in await bot.settled(Reaction)] == [sign] * len(emojis)
    assert await bot.platform.reactors(bot.top_level(), card.id) == [
        (chat.qualified(chat.user), sign)
    ]


async def test_a_vote_can_be_taken_back_and_given_again(chat, bot):
    _, address = await bot.asked()
    answer = await bot.posted(address=address)
    await chat.react(answer, "👎")
    await chat.unreact(answer, "👎")
    await chat.react(answer, "👎")
    votes = await bot.settled(Reaction)
    assert [vote.added for vote in votes] == [True, False, True]
    assert len({vote.id for vote in votes}) == 3
    assert {(vote.channel, vote.message, vote.person) for vote in votes} == {
        (chat.channel, answer.id, chat.qualified(chat.user))
    }


async def test_a_redelivered_event_is_equal_to_the_first(chat, bot):
    said, _ = await bot.asked()
    await chat.edit(said, "How much sick leave?")
    await chat.react(said, "👍")
    first = list(await bot.settled(object))
    await chat.redeliver()
    again = (await bot.settled(object))[len(first) :]
    assert {event for event in again if getattr(event, "text", "") != "That is all."} == set(first)


async def test_each_button_is_heard_as_its_sign(chat, bot):
    _, address = await bot.asked()
    answer = await bot.posted(Post("Ten days.", buttons=tuple(Sign)), address)
    for button in answer.buttons:
        await chat.click(answer, button)
    clicks = await bot.settled(Reaction)
    assert [click.sign for click in clicks] == list(Sign)
    assert {(c.channel, c.message, c.clicked) for c in clicks} == {(chat.channel, answer.id, True)}
    await eventually(lambda: not chat.unacknowledged)


async def test_ask_is_heard_acknowledged_and_can_be_answered(chat, bot):
    said = await chat.slash("How much leave do I get?")
    heard = await bot.heard(said)
    assert (heard.slash, heard.mentions_bot, heard.text) == (True, True, "How much leave do I get?")
    assert heard.address == bot.top_level()
    await eventually(lambda: not chat.unacknowledged)
    assert [await bot.posted(address=heard.address)] == chat.replies(said)


async def test_ask_where_the_bot_cannot_post_tells_the_asker(chat, bot):
    await chat.slash("Anyone?", channel=chat.add_channel("elsewhere", joined=False))
    [(user, text)] = await eventually(lambda: chat.whispers)
    assert user == chat.user
    assert "cannot answer here" in text
