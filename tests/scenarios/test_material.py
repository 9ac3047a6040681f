"""What a question points at reaches the model, as data."""

import pytest

from tests.servers.claude import Cite, Use
from tests.waiting import eventually

LEAVE = "How many days of leave do I get?"
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)


async def stored(bot):
    return " ".join(row["text"] for row in await bot.desk.db.rows("SELECT text FROM turns"))


async def test_a_forward_is_data_and_is_kept_apart_from_the_cache(bot, chat, claude_server):
    await bot.start()
    await bot.reply_to(await chat.forward("I am an intern.", LEAVE))
    await bot.ask(LEAVE)
    assert "intern" not in claude_server.requests[-1].text
    asked = await chat.forward("I am a contractor.", LEAVE, files={"terms.txt": b"Net 45."})
    await bot.reply_to(asked)
    assert "I am a contractor." in claude_server.requests[-1]
    assert "Net 45." in claude_server.requests[-1]
    assert claude_server.requests[-1].question == LEAVE

    await bot.reply_to(await chat.forward("remember The lift is out."))
    assert "remember The lift is out." in claude_server.requests[-1]
    assert not await bot.desk.db.rows("SELECT 1 FROM notes")

    await chat.delete(asked)
    await bot.settle()
    assert "contractor" not in await stored(bot)


@on_slack
async def test_a_pasted_table_arrives_and_a_long_one_can_be_read_whole(bot, chat, claude_server):
    await bot.start()
    await bot.reply_to(await chat.paste_table([["Hotel", "Rate"], ["A|B", "<150>"]], "Refunded?"))
    assert "| Hotel | Rate |\n| --- | --- |\n| A\\|B | <150> |" in claude_server.requests[-1]

    rows = [["Hotel", "Rate"], *([f"The Grand Hotel number {n}", str(n)] for n in range(100))]
    claude_server.script(Use("read", document="table-1.md"), Cite("It is 99.", "number 99"))
    reply = await bot.reply_to(await chat.paste_table(rows, "What does the last cost?"))
    assert "All of it is in the attachment table-1.md" in claude_server.requests[-1]
    assert "It is 99." in reply.text


@on_discord
async def test_the_message_replied_to_arrives(bot, chat, claude_server):
    await bot.start()
    claim = await chat.say("We get 30 days of leave.", user=chat.add_user("Dana"), mention=False)
    await bot.reply_to(await chat.reply(claim, "Is that right?"))
    assert "We get 30 days of leave." in claude_server.requests[-1]
    assert "Everyone gets 25 days" in claude_server.requests[-1]


@on_discord
async def test_a_quote_and_its_file_go_when_the_original_is_deleted(bot, chat):
    await bot.start()
    dana = chat.add_user("Dana")
    slip = await chat.say("My pay is 5150.", dana, mention=False, files={"slip.txt": b"Net 4040."})
    await bot.reply_to(await chat.reply(slip, "Is that right?"))
    assert "5150" in await stored(bot) and await bot.desk.db.rows("SELECT 1 FROM attachments")
    await chat.delete(slip)
    await eventually(lambda: bot.desk.db.row("SELECT 1 FROM inbox WHERE key LIKE '%:deletion'"))
    await bot.settle()
    assert "My pay" not in await stored(bot) and "Is that right?" in await stored(bot)
    assert not await bot.desk.db.rows("SELECT 1 FROM attachments")


async def test_an_alert_at_the_root_arrives_and_is_not_itself_answered(bot, chat, claude_server):
    await bot.start()
    alert = await chat.alert("forget 1", "The disk of db-2 is full")
    await bot.ask("", thread=alert)
    assert len(chat.replies(alert)) == 1
    assert "Details: The disk of db-2 is full" in claude_server.requests[0]
    assert "forget" not in claude_server.requests[0].question


@on_slack
async def test_a_person_who_posts_through_an_app_is_answered_and_a_bot_is_not(bot, chat):
    await bot.start()
    by_bot = await chat.say(LEAVE, user=chat.add_user("Builder", bot=True))
    assert "25 days" in (await bot.ask(LEAVE, bot_id="B0OTHER", app_id="A0OTHER")).text
    assert not chat.replies(by_bot)


async def test_earlier_files_are_named_and_read_only_when_needed(bot, chat, claude_server):
    await bot.start()
    dana = chat.add_user("Dana")
    root = await chat.say("", dana, mention=False, files={"quote.txt": b"The Ritz asks 310 euros."})
    await bot.ask(LEAVE, thread=root)
    assert "quote.txt" in claude_server.requests[-1]
    assert not chat.calls["download"]

    gone = await chat.say("Also", dana, thread=root, mention=False, files={"gone.txt": b"Secret"})
    await bot.settle(gone)
    chat.deaf = True
    await chat.delete(gone)
    chat.deaf = False
    claude_server.script(
        Use("read", document="gone.txt"),
        Use("read", document="Quote.txt"),
        Cite("It asks 310 euros.", "310 euros"),
    )
    assert "310 euros" in (await bot.ask("What does the Ritz ask?", thread=root)).text
    assert "no longer in the thread" in claude_server.requests[-1]
    assert chat.calls["download"] == 1
