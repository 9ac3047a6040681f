"""Tables, small sources, 🔍 and the indicator."""

import asyncio
import io

import numpy as np
import pymupdf
from PIL import Image

from core.dispatch.replies import progress_message
from core.library.ocr.page_highlight import YELLOW
from tests.scenarios.test_conversations import HOTELS, LEAVE
from tests.servers import slack_blocks
from tests.servers.claude import Cite, Reply, Use
from tests.waiting import eventually

RATES = """# Rates

| Region | Hotel a night | Meals a day | Who approves |
|---|---|---|---|
| London and Paris | 240 | 70 | The head of department |
| Rest of Europe | 180 | 50 | Your manager |
"""
ASK_RATES = "What are the hotel rates by region?"
RULES = ["Badges are worn", "Doors stay shut", "Guests sign in", "Alarms are tested"]


def rates_table(gate=None):
    return Reply(
        "The limits depend on the region.\n\n",
        "| Region | Hotel a night | Meals a day | Who approves |\n|---|--:|--:|---|\n",
        Cite("| London and Paris | 240 | 70 | The head of department |\n", "London"),
        Cite("| Rest of Europe | 180 | | <!channel> @everyone |\n", "Rest of Europe"),
        "\n",
        gate=gate,
    )


def tables_of(said):
    blocks = said.raw["fields"].get("blocks", ())
    return [slack_blocks.cells(block) for block in blocks if block["type"] == "table"]


def handbook():
    """Four rules on its second page and one on each of six more, printed from 11 on."""
    with pymupdf.open() as pdf:
        pdf.new_page().insert_text((72, 72), "Cover")
        lines = "\n\n\n\n".join(f"{rule} for site security." for rule in RULES)
        pdf.new_page().insert_text((72, 72), lines)
        for gate in "ABCDEF":
            pdf.new_page().insert_text((72, 72), f"Gate {gate} has site security at night.")
        pdf.set_page_labels([{"startpage": 1, "prefix": "", "style": "D", "firstpagenum": 11}])
        return pdf.tobytes()


def marked_lines(png):
    is_marked = (np.asarray(Image.open(io.BytesIO(png))) == YELLOW).all(axis=2).any(axis=1)
    return np.count_nonzero(np.diff(is_marked.astype(int)) == 1)


async def test_a_draft_becomes_a_table_and_a_refused_table_goes_out_plain(bot, chat, claude_server):
    bot.write("rates.md", RATES)
    await bot.start()
    writing = asyncio.Event()
    claude_server.script(rates_table(writing))
    question = await chat.say(ASK_RATES)
    await eventually(lambda: chat.replies(question))
    writing.set()
    await bot.settle(question)
    reply, last = chat.replies(question)[0], chat.replies(question)[-1]
    assert reply.edits
    if chat.name == "slack":
        [[header, _, row]] = tables_of(reply)
        assert header == ["Region [1]", "Hotel a night", "Meals a day", "Who approves"]
        assert row == ["Rest of Europe", "180", "\u00a0", "<!channel> @everyone"]
        assert "rates.md" in reply.raw["fields"]["blocks"][-2]["elements"][0]["text"]
    else:
        assert list(reply.files) == ["table-1.png", "table.txt"]
        assert b"London and Paris            240" in reply.files["table.txt"]
        assert last.text == "-# **Sources**\n-# [1] rates.md, Rates"

    # An edit leaves the table as it is.
    await chat.click(last, "down")
    await eventually(lambda: "ask_person" in last.buttons)
    assert tables_of(reply) or len(reply.files) == 2

    if chat.name == "slack":
        chat.refused_blocks.add("table")
    else:
        chat.missing.add("Attach Files")
    claude_server.script(rates_table())
    plain = await bot.ask("Hotel and meal limits for each region?")
    assert not (tables_of(plain) or plain.files)
    assert "London and Paris · " in plain.text
    assert "rates.md" in plain.text
    assert chat.pings == []


async def test_the_magnifier_marks_every_quote_of_every_source_in_one_message(
    bot, chat, claude_server
):
    bot.write("handbook.pdf", handbook())
    bot.write(
        "keys.md",
        "# Locks\n\nKeys for site security hang inside. Ask Bo. Site security wants them back.",
    )
    await bot.start(agent={"passages": 12})
    gates = [f"Gate {gate}" for gate in "ABCDEF"]
    cited = [*RULES, *gates, "hang inside", "wants them back"]
    claude_server.script(Reply(*(Cite(f"- {words}.\n", words) for words in cited)))
    reply = await bot.ask("What are the rules for site security?")
    assert "handbook.pdf, pages 11, 12, 13, 14, 15, 16, 17 (2, 3," in reply.text
    assert reply.text.count("handbook.pdf") == 1

    chat.fail("drop", "upload", after=True)
    await chat.click(reply, "source")
    await eventually(lambda: len(chat.posts()) > 1)
    await bot.settle()
    _, shown = chat.posts()
    assert [marked_lines(png) for png in shown.files.values()] == [4, 1, 1, 1, 1, 1, 1]
    assert all(f"handbook.pdf, page {page}" in shown.text for page in range(11, 18))
    assert "hang inside.*" in shown.text
    assert "wants them back.*" in shown.text
    assert shown.text.count("Ask Bo.") == shown.text.count("Locks") == 1

    # Where pictures are refused, the words still come.
    chat.missing |= {"files:write", "Attach Files"}
    claude_server.script(Cite("It is guarded.", "Gate A"))
    reply = await bot.ask("Is gate A guarded at night?")
    await chat.click(reply, "source")
    await eventually(lambda: "could not post a file" in chat.posts()[-1].text)
    assert "> Gate A has site security at night." in chat.posts()[-2].text


async def test_a_question_in_a_crowd_gets_no_draft_and_one_after_it_does(
    bot, chat, claude_server, monkeypatch
):
    monkeypatch.setattr(progress_message, "CROWD", 1)
    monkeypatch.setattr(progress_message, "QUICK_SECONDS", 0.2)
    await bot.start()
    writing = asyncio.Event()

    async def ask_slowly(question, words):
        thread = await chat.say("Anyone around?", mention=False)
        calls = len(claude_server.requests)
        claude_server.script(Use("search", query=words), Reply(Cite(words, words), gate=writing))
        said = await chat.say(question, thread=thread)
        await eventually(lambda: len(claude_server.requests) == calls + 2)
        return said

    first = await ask_slowly(HOTELS, "140")
    second = await ask_slowly(LEAVE, "25 days")
    await eventually(lambda: chat.replies(first))
    await asyncio.sleep(0.4)
    assert len(chat.posts()) == 1
    writing.set()
    assert not (await bot.reply_to(second)).edits

    writing.clear()
    third = await ask_slowly("How much holiday is there?", "25 days")
    await eventually(lambda: chat.replies(third))
    writing.set()
    assert (await bot.reply_to(third)).edits


async def test_a_question_in_a_crowd_gets_a_draft_once_its_indicator_fails(
    bot, chat, claude_server, monkeypatch
):
    monkeypatch.setattr(progress_message, "CROWD", 0)
    monkeypatch.setattr(progress_message, "QUICK_SECONDS", 0.2)
    await bot.start()
    platform = bot.desk.platforms[chat.name]
    platform.working_seconds = platform.edit_seconds = 0.1
    writing = asyncio.Event()
    claude_server.script(Reply(Cite("You get 25 days.", "25 days"), gate=writing))
    question = await chat.say(LEAVE, thread=await chat.say("Anyone around?", mention=False))
    await eventually(lambda: chat.working)
    await asyncio.sleep(0.4)
    chat.fail(403 if chat.name == "discord" else "no_permission", "working")
    await eventually(lambda: any("Searching" in said.text for said in chat.replies(question)))
    writing.set()
    assert "25 days" in (await bot.reply_to(question)).text


async def test_the_indicator_stands_in_for_an_empty_draft_and_cannot_fail_an_answer(
    bot, chat, claude_server, monkeypatch
):
    monkeypatch.setattr(progress_message, "QUICK_SECONDS", 0.2)
    monkeypatch.setattr(progress_message, "INDICATOR_SECONDS", 600)
    await bot.start()
    bot.desk.platforms[chat.name].working_seconds = 0.1
    thread = await chat.say("Anyone around?", mention=False)
    thinking = asyncio.Event()

    async def slowly(request):
        await thinking.wait()
        return Cite("You get 25 days.", "25 days")

    claude_server.script(slowly)
    question = await chat.say(LEAVE, thread=thread)
    place = (chat.channel, thread.id)
    lapses = await eventually(lambda: chat.working.get(place))
    await eventually(lambda: chat.working[place] > lapses + 0.4)
    assert chat.posts() == []
    bot.desk.platforms[chat.name].working_seconds = 600
    await asyncio.sleep(0.15)
    thinking.set()
    await bot.reply_to(question)
    await eventually(lambda: not chat.working)

    chat.fail(403 if chat.name == "discord" else "no_permission", "working")
    answering = asyncio.Event()
    claude_server.script(Reply(Cite("Up to 140 euros.", "140"), gate=answering))
    question = await chat.say(HOTELS)
    await eventually(lambda: any("Searching" in said.text for said in chat.replies(question)))
    answering.set()
    assert "140" in (await bot.reply_to(question)).text
