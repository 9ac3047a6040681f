import asyncio

import pymupdf
import pytest

from tests.scenarios.test_conversations import HOTELS, LEAVE
from tests.servers import discord_rules
from tests.servers.claude import Cite, Reply, Use
from tests.waiting import eventually


def shows(chat, question, text):
    return eventually(lambda: any(text in reply.text for reply in chat.replies(question)))


async def test_one_message_shows_the_work_and_then_only_checked_text(bot, chat, claude_server):
    await bot.start()
    reading, writing = asyncio.Event(), asyncio.Event()

    async def after_reading(request):
        await reading.wait()
        right = Cite("You get 25 days. ", "25 days")
        return Reply(right, Cite("Managers get 31 days. ", "25 days"), "That is all.", gate=writing)

    claude_server.script(
        Use("read", document="leave.md"), after_reading, Cite("You get 25 days.", "25")
    )
    question = await chat.say(LEAVE)
    await shows(chat, question, "Reading leave.md")
    reading.set()
    await shows(chat, question, "You get 25 days.")
    await shows(chat, question, "Draft, not yet fully checked")
    writing.set()
    reply = await bot.reply_to(question)
    assert "Sources" in reply.text
    assert not any("31 days" in text for text in [*reply.edits, reply.text])


async def test_stop_drops_the_answer_and_gets_no_reply_of_its_own(bot, chat, claude_server):
    await bot.start()
    claude_server.script(Reply("Never", gate=asyncio.Event()))
    question = await chat.say(LEAVE)
    await eventually(lambda: claude_server.requests)
    await chat.say("stop", thread=question, mention=False)
    assert (await bot.reply_to(question)).text == "Stopped."
    assert "not working on" in (await bot.ask("stop", thread=question)).text


async def test_mute_lasts_until_a_mention(bot, chat):
    await bot.start()
    first = await bot.ask(LEAVE)
    assert "stay quiet" in (await bot.ask("mute", thread=first, mention=False)).text
    await bot.settle(await chat.say(HOTELS, thread=first, mention=False))
    assert len(chat.posts()) == 2
    await bot.ask(HOTELS, thread=first)
    await bot.ask(LEAVE, thread=first, mention=False)


async def test_ask_posts_the_question_and_answers_in_its_thread(bot, chat):
    await bot.start()
    await chat.slash(LEAVE)
    await eventually(lambda: any("25 days" in post.text for post in chat.posts()))
    root, answer = chat.posts()
    assert LEAVE in root.text
    assert answer.thread == root.id
    assert "140" in (await bot.ask(HOTELS, thread=root, mention=False)).text


async def test_a_channel_that_answers_all_is_silent_without_evidence(bot, chat, claude_server):
    helpdesk = chat.add_channel("helpdesk")
    await bot.start(
        served=[{"place": chat.place}, {"place": chat.qualified(helpdesk), "answer_all": True}]
    )
    for text in ("Who won the match?", "Hotels are dear.", "status"):
        await bot.settle(await chat.say(text, channel=helpdesk, mention=False))
    await bot.settle(await chat.say(LEAVE, mention=False))
    assert not chat.posts(helpdesk)
    assert not chat.posts()
    assert "25 days" in (await bot.ask(LEAVE, channel=helpdesk, mention=False)).text
    claude_server.judges["SameNeed"] = {"need": "leave", "wholly_answered_by": [1]}
    reworded = await bot.ask("Days of leave per year?", channel=helpdesk, mention=False)
    assert "First asked as" in reworded.text


async def test_nothing_from_a_document_or_the_model_pings_or_unfurls(bot, chat, claude_server):
    bait = (
        f"<!channel> @everyone <@{chat.user}> ![x](https://example.com/x.png) https://example.com"
    )
    bot.write("@everyone <!here>.md", f"Alarm drill: {bait}")
    await bot.start()
    claude_server.script(Cite(f"The drill says {bait}", "Alarm drill"))
    reply = await bot.ask("What about the alarm drill?")
    await chat.click(reply, "source")
    await eventually(lambda: len(chat.posts()) == 2)
    assert chat.pings == chat.unfurls == []


async def test_a_long_answer_is_split_and_ends_with_its_buttons(bot, chat, claude_server):
    await bot.start()
    claude_server.script(Reply(Cite("25 days of leave"), "\n\nMore words follow here." * 300))
    question = await chat.say(LEAVE)
    await bot.settle(question)
    *others, last = chat.replies(question)
    assert others
    assert not any(part.buttons for part in others)
    assert last.buttons
    assert sum(part.text.count("More words") for part in (*others, last)) == 300


async def test_ask_a_person_pings_the_owner_once(bot, chat):
    owner = chat.add_user("Owner")
    await bot.start(served=[{"place": chat.place, "owner": chat.qualified(owner)}])
    nothing = await bot.ask("Who won the match?")
    assert "Sources" not in nothing.text
    await chat.click(nothing, "ask_person")
    await chat.click(nothing, "ask_person", user=chat.add_user("Other"))
    await eventually(lambda: chat.pings)
    await bot.settle()
    assert chat.pings == [owner]


async def test_a_disliked_answer_offers_a_person_and_votes_can_be_taken_back(bot, chat):
    await bot.start(served=[{"place": chat.place, "owner": chat.qualified(chat.add_user("Owner"))}])
    reply = await bot.ask(LEAVE)
    assert "ask_person" not in reply.buttons

    async def votes_are(*expected):
        return [row[0] for row in await bot.desk.db.rows("SELECT is_up FROM votes")] == [*expected]

    await chat.react(reply, "👎🏽")
    await eventually(lambda: "ask_person" in reply.buttons)
    assert await votes_are(0)
    await chat.unreact(reply, "👎🏽")
    await eventually(votes_are)
    await chat.click(reply, "down")
    await chat.click(reply, "up")
    await eventually(lambda: votes_are(1))


async def test_the_magnifier_posts_the_page_once(bot, chat):
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 72), "Cover")
        pdf.new_page().insert_text((72, 72), "Visitors park in bay 17.")
        bot.write("site plan.pdf", pdf.tobytes())
    await bot.start(chat={"base_url": "https://share.example/team/"})
    reply = await bot.ask("Where do visitors park?")
    assert "https://share.example/team/site%20plan.pdf#page=2" in reply.text
    await chat.react(reply, "🔍")
    await chat.click(reply, "source")
    await eventually(lambda: any(post.files for post in chat.posts()))
    await bot.settle()
    [picture] = [data for post in chat.posts() for data in post.files.values()]
    assert picture.startswith(b"\x89PNG")


async def test_other_formats_show_the_quote_in_its_context(bot, chat, claude_server):
    bot.write("parking.md", "Staff use the yard. Visitors park by the gate. Bikes go inside.")
    await bot.start()
    claude_server.script(Cite("By the gate.", "by the gate"))
    await chat.click(await bot.ask("Where do visitors park?"), "source")
    await eventually(lambda: len(chat.posts()) == 2)
    assert "*Visitors park by the gate.*" in chat.posts()[1].text
    assert "Staff use the yard." in chat.posts()[1].text


async def test_an_attachment_belongs_to_its_session_alone(bot, chat, claude_server):
    await bot.start()
    files = {"offer.txt": b"The forklift costs 8800 euros.", "broken.pdf": b"%PDF-1.7 torn"}
    reply = await bot.ask("What does the forklift cost?", files=files)
    assert "8800" in reply.text
    assert "offer.txt" in reply.text
    assert "could not read broken.pdf" in reply.text
    assert "8800" not in (await bot.ask("What does the forklift cost?")).text
    assert "8800" in (await bot.ask("The forklift costs what?", thread=reply)).text


async def test_help_and_status(bot):
    bot.write("torn.pdf", b"%PDF-1.7 torn")
    await bot.start()
    assert "operates this bot can read them" in (await bot.ask("help")).text
    status = (await bot.ask("Status")).text
    assert "Documents: 4" in status
    assert "torn.pdf" in status
    assert "Spend" not in status


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_ask_in_a_voice_channels_chat_is_answered_in_place(bot, chat):
    lounge = chat.add_channel("lounge", kind=discord_rules.VOICE)
    await bot.start()
    reply = await bot.reply_to(await chat.slash(LEAVE, channel=lounge))
    assert LEAVE in reply.text
    assert "25 days" in reply.text


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_a_forum_posts_title_is_part_of_its_question(bot, chat):
    forum = chat.add_channel("help", kind=discord_rules.FORUM)
    await bot.start()
    assert "25 days" in (await bot.reply_to(await chat.forum_post(forum, LEAVE, ""))).text


async def test_ask_in_a_direct_conversation_repeats_the_question(bot, chat):
    await bot.start()
    reply = await bot.reply_to(await chat.slash(LEAVE, channel=chat.direct_channel(chat.user)))
    assert LEAVE in reply.text
    assert "25 days" in reply.text


async def test_a_question_that_was_stopped_can_be_taken_up_again(bot, chat, claude_server):
    await bot.start()
    claude_server.script(Reply("Never", gate=asyncio.Event()))
    question = await chat.say(LEAVE)
    await eventually(lambda: claude_server.requests)
    await bot.settle(await chat.say("stop", thread=question, mention=False))
    await bot.ask("I meant in Spain", thread=question, mention=False)
    assert LEAVE in claude_server.requests[-1]


async def test_taking_a_raised_hand_away_pings_nobody(bot, chat):
    await bot.start(served=[{"place": chat.place, "owner": chat.qualified(chat.add_user("Owner"))}])
    reply = await bot.ask(LEAVE)
    chat.deaf = True
    await chat.react(reply, "🙋")
    chat.deaf = False
    await chat.unreact(reply, "🙋")
    await eventually(lambda: bot.desk.db.row("SELECT 1 FROM inbox WHERE lane LIKE 'signs:%'"))
    await bot.settle()
    assert not chat.pings
