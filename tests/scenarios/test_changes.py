"""Messages that are edited or deleted, at every moment of their life."""

import asyncio

from core.chat import sessions
from tests.scenarios.test_conversations import HOTELS, LEAVE
from tests.scenarios.test_native import shows
from tests.servers.claude import Cite, Reply
from tests.waiting import eventually


async def busy_thread(chat, claude_server):
    """Its first answer waits for the event, and so does all that follows it."""
    gate = asyncio.Event()
    claude_server.script(Reply(Cite("25 days of leave"), gate=gate))
    return await chat.say(LEAVE), gate


async def has_heard(bot, kind, times=1):
    sql = "SELECT count(*) = ? FROM inbox WHERE instr(key, ?)"
    await eventually(lambda: bot.desk.db.value(sql, times, f":{kind}"))


async def test_a_question_edited_while_it_waits_is_answered_as_edited(bot, chat, claude_server):
    await bot.start()
    slow, gate = await busy_thread(chat, claude_server)
    await chat.edit(await chat.say("What about motels?", thread=slow), HOTELS)
    await has_heard(bot, "edit")
    gate.set()
    await bot.settle()
    _, second = chat.replies(slow)
    assert "140 euros" in second.text
    assert not any("motels" in request for request in claude_server.requests)


async def test_a_link_preview_during_the_answer_brings_no_second_one(bot, chat, claude_server):
    await bot.start()
    question, gate = await busy_thread(chat, claude_server)
    await chat.preview(question)
    follow_up = await chat.say(HOTELS, thread=question)
    gate.set()
    await bot.settle(follow_up)
    assert len(chat.posts()) == len(claude_server.requests) == 2


async def test_an_edit_after_the_answer_brings_no_second_one(bot, chat):
    await bot.start()
    question = await chat.say(LEAVE)
    await bot.reply_to(question)
    await chat.edit(question, HOTELS)
    session = f"{chat.qualified(chat.channel)}:{question.id}"

    async def is_rewritten():
        return (await sessions.turns(bot.desk.db, session))[0].text == HOTELS

    await eventually(is_rewritten)
    await bot.settle()
    assert len(chat.posts()) == 1


async def test_a_question_edited_and_then_deleted_is_not_answered(bot, chat, claude_server):
    await bot.start()
    slow, gate = await busy_thread(chat, claude_server)
    regretted = await chat.say("Leave for my knee?", thread=slow)
    await chat.edit(regretted, "Leave for my knee surgery?")
    await has_heard(bot, "edit")
    await chat.delete(regretted)
    await has_heard(bot, "deletion")
    gate.set()
    await bot.settle()
    assert len(chat.replies(slow)) == 1
    assert not any("knee" in request for request in claude_server.requests)


async def test_deleting_a_question_takes_its_draft_away(bot, chat, claude_server):
    await bot.start()
    first = await bot.ask(HOTELS)
    claude_server.script(Reply("Never", gate=asyncio.Event()))
    question = await chat.say(LEAVE, thread=first)
    await shows(chat, question, "Searching")
    await chat.delete(question)
    await eventually(lambda: not chat.replies(question))


async def test_a_deleted_message_leaves_the_session(bot, chat, claude_server):
    await bot.start()
    first = await bot.ask(LEAVE)
    secret = await chat.say("Leave for my knee surgery?", thread=first, files={"n.txt": b"Ward 7"})
    await bot.settle(secret)
    await chat.delete(secret)
    await bot.ask(HOTELS, thread=first)
    request = [r for r in claude_server.requests if not r.schema][-1]
    assert "knee surgery" not in request
    assert not await bot.desk.db.rows("SELECT 1 FROM attachments")
    assert not await bot.desk.db.rows("SELECT 1 FROM traces WHERE question || answer LIKE '%knee%'")


async def test_deleting_what_ask_posted_takes_the_question_out(bot, chat):
    await bot.start()
    await chat.slash("Leave for my knee surgery?")
    await eventually(lambda: any(post.buttons for post in chat.posts()))
    await chat.delete(chat.posts()[0])
    await has_heard(bot, "deletion")
    await bot.settle()
    assert not await bot.desk.db.rows("SELECT 1 FROM turns WHERE text LIKE '%knee%'")


async def test_the_magnifier_quotes_no_attachment_that_was_deleted(bot, chat):
    await bot.start()
    first = await bot.ask(LEAVE)
    files = {"offer.txt": b"The forklift costs 8800 euros."}
    question = await chat.say("What does the forklift cost?", thread=first, files=files)
    reply = await bot.reply_to(question)
    await chat.delete(question)
    await has_heard(bot, "deletion")
    await bot.settle()
    await chat.react(reply, "🔍")
    [shown] = await eventually(lambda: chat.posts()[2:])
    assert "8800" not in shown.text
