"""What colleagues know: answers in a thread, commands in ordinary words, and late answers."""

import json

import pytest

from core.access import Scope
from core.dispatch.jobs import late_answers
from core.memory import notes
from tests.scenarios.test_conversations import LEAVE
from tests.scenarios.test_memory import FACT, GARAGE
from tests.waiting import eventually

NOTHING = "<not_found/>I found nothing on that."


@pytest.fixture
async def lead(bot, chat, claude_server, monkeypatch):
    """An approver, with the bot started. The test itself runs the job for late answers."""
    monkeypatch.setattr(late_answers, "POLL_SECONDS", 3600)
    claude_server.judges["GivenFacts"] = given_facts
    claude_server.judges["StillMissing"] = still_missing
    lead = chat.add_user("Lead")
    await bot.start(approvers=[chat.qualified(lead)], budget={})
    return lead


def given_facts(request):
    return {"facts": [FACT] if "4711" in json.loads(request.text)["message"]["text"] else []}


def still_missing(request):
    return {"missing": [] if "4711" in str(json.loads(request.text)["new_texts"]) else ["the code"]}


async def unanswered(bot, claude_server):
    usual, claude_server.respond = claude_server.respond, NOTHING
    await bot.reply_to(question := await bot.chat.say(GARAGE))
    claude_server.respond = usual
    return question


async def arrives(bot, path, text):
    bot.write(path, text)
    await bot.desk.library.indexer.sync()
    await look_again(bot)


async def look_again(bot):
    await late_answers.answer_settled(bot.desk)
    await bot.settle()


def calls(claude_server, title):
    return sum(request.title == title for request in claude_server.judged)


async def test_a_colleagues_answer_is_offered_and_chatter_is_not(bot, chat, lead, claude_server):
    question, bo = await unanswered(bot, claude_server), chat.add_user("Bo")
    for text in ("Let me check, one sec", "It's 4711."):
        await bot.settle(said := await chat.say(text, user=bo, thread=question, mention=False))
    _, offer = chat.replies(question)
    assert FACT in offer.text
    assert "from Bo" in offer.text
    assert said.id.replace(".", "") in offer.text
    assert not await notes.visible(bot.desk.db, Scope())
    await chat.react(offer, "✅", user=lead)
    await eventually(lambda: "Approved by Lead" in offer.text)
    await look_again(bot)
    assert (len(chat.replies(question)), chat.pings) == (2, [])
    assert "Note 1 from Bo" in (await bot.ask(GARAGE)).text


async def test_a_correction_is_offered_once_the_answer_is_disliked(bot, chat, lead, claude_server):
    question = await chat.say(LEAVE)
    reply, bo = await bot.reply_to(question), chat.add_user("Bo")
    claude_server.judges["GivenFacts"] = {"facts": ["Everyone gets 72 days of leave."]}
    await bot.settle(await chat.say("27 now", user=bo, thread=question, mention=False))
    assert not calls(claude_server, "GivenFacts")
    await chat.click(reply, "down")
    await eventually(lambda: len(chat.replies(question)) == 2)
    # Nobody wrote the model's figure, so the note keeps to the colleague's words.
    assert "”: 27 now" in chat.replies(question)[1].text


async def test_with_no_key_remember_this_keeps_the_message_above(bot, chat, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    lead, bo = chat.add_user("Lead"), chat.add_user("Bo")
    await bot.start(approvers=[chat.qualified(lead)])
    await bot.reply_to(question := await chat.say(GARAGE))
    assert "my own" in (await bot.ask("remember this", thread=question)).text
    await bot.settle(await chat.say("It's 4711.", user=bo, thread=question, mention=False))
    offer = await bot.ask("remember this", thread=question)
    await chat.react(offer, "✅", user=lead)
    await eventually(lambda: "Approved by Lead" in offer.text)
    [note] = await notes.visible(bot.desk.db, Scope())
    assert (note.name, note.text) == ("Bo", f"In answer to “{GARAGE}”: It's 4711.")

    asking = await bot.ask("forget the garage code", user=lead)
    await chat.react(asking, "✅", user=bo)
    await bot.settle()
    assert await notes.visible(bot.desk.db, Scope())
    await chat.react(asking, "✅", user=lead)
    await eventually(lambda: "forgotten note 1" in asking.text and "4711" not in offer.text)
    assert not await notes.visible(bot.desk.db, Scope())


async def test_ordinary_sentences_are_no_commands(bot, chat, lead, claude_server):
    await bot.reply_to(question := await chat.say(LEAVE))
    asking = await bot.ask("forget that answer", user=lead, thread=question)
    await chat.react(asking, "❌", user=lead)
    await eventually(lambda: "I have kept" in asking.text)
    claude_server.judges["CommandReading"] = {"readings": ["ordinary"]}
    claude_server.respond = "<chat/>As you say."
    for text in ("Rule 4 of the code of conduct", "Remember to include Spain too", "Forget it"):
        assert "As you say" in (await bot.ask(text, user=lead, thread=question)).text
    assert "Remembered" in (await bot.ask(LEAVE)).text
    assert "Note 1" in (await bot.ask(f"remember: {FACT}")).text


async def test_a_new_document_brings_one_late_answer(bot, chat, lead, claude_server):
    question, muted = await unanswered(bot, claude_server), await unanswered(bot, claude_server)
    await bot.ask("mute", thread=muted)
    await arrives(bot, "doors.md", "# Doors\n\nThe garage is painted green.\n")
    await arrives(bot, "tea.md", "# Tea\n\nBring your own mug.\n")
    answering_calls = sum(not request.schema for request in claude_server.requests)
    assert (calls(claude_server, "StillMissing"), answering_calls) == (1, 2)
    await arrives(bot, "garage.md", f"# Garage\n\n{FACT}\n")
    await arrives(bot, "cars.md", "# Cars\n\nThe garage code 4711 opens the gate too.\n")
    _, late = chat.replies(question)
    assert all(words in late.text for words in ("I can now answer", "4711", "garage.md"))
    assert (len(chat.replies(muted)), chat.pings) == (2, [])
    assert (await bot.desk.memory.status(Scope())).questions == 2
    bot.write("garage.md", "# Garage\n\nIt is closed.\n")
    await eventually(lambda: "has since changed" in late.text)


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_late_answers_keep_to_scope_age_and_the_daily_bound(bot, chat, lead, claude_server):
    old, first, second = [await unanswered(bot, claude_server) for _ in range(3)]
    await bot.desk.db.execute("UPDATE traces SET at = at - 15 * 86400 WHERE id = 1")
    await bot.restart(
        approvers=[chat.qualified(lead)],
        restricted=[{"path": "hr"}],
        budget={},
        chat={"late_answers_per_day": 1},
    )
    await arrives(bot, "hr/garage.md", f"# Garage\n\n{FACT}\n")
    assert not calls(claude_server, "StillMissing")
    offer = await bot.ask(f"remember: {FACT}")
    await chat.react(offer, "✅", user=lead)
    await eventually(lambda: "Approved" in offer.text)
    await look_again(bot)
    assert [len(chat.replies(question)) for question in (old, first, second)] == [1, 2, 1]
    assert "Note 1 from" in chat.replies(first)[1].text
