"""Answers that rest on what someone said: how they are cited, remembered and withdrawn."""

import datetime
import json
from dataclasses import replace

import pytest

from bot.answer_output import as_json, as_text
from bot.backup.erase import erase
from bot.backup.export import export
from core.access import Scope, history_path
from core.agent.tools import channel_reading
from core.chat.turns import Turn
from core.dispatch.access_changes import ANSWER_HIDDEN, without_hidden_answers
from core.dispatch.approvals.decision import decide_note
from core.dispatch.jobs import retention
from core.dispatch.message_check import LEFT_OUT
from core.dispatch.replies.source_lines import source_list
from core.memory import notes
from core.memory.history.outdated_replies import REMARKS
from tests.core.library.said import BOARD, OPS, edited, put, said
from tests.core.memory.team import LEAVE, OPEN
from tests.servers.claude import Cite, Reply, Use

HERE = replace(OPEN, history=(history_path(OPS.place),))
GARAGE = "What is the garage code?"
CODE = said(1, "The garage code is zebra4711.")


@pytest.fixture
async def library(team):
    library = team.desk.library
    for channel in (OPS, BOARD):
        await library.history.set_channel(channel)
    await put(library, CODE)
    return library


async def dump(library, *but):
    tables = await library.db.rows("SELECT name FROM sqlite_schema WHERE type = 'table'")
    names = [name for (name,) in tables if name not in but]
    return repr([list(map(tuple, await library.db.rows(f"SELECT * FROM {n}"))) for n in names])


async def test_a_message_is_cited_with_author_channel_date_and_link(team, library, claude_server):
    await put(library, said(2, "Sorry, it ends in 12.", thread=1, name="Cy"))
    claude_server.script(
        Reply(Cite("Bo gave a code, ", "zebra"), Cite("Cy corrected it.", "Sorry"))
    )
    answer = await team.learn(GARAGE, HERE)
    request = claude_server.requests[0]
    assert "MESSAGE is what one person said" in request.system
    assert [result["title"].partition(";")[0] for result in request.results] == [
        "MESSAGE from Bo in #ops",
        "MESSAGE from Cy in #ops",
    ]
    assert f"It was said after: {CODE.text}" in claude_server.judged[-1].text
    day = datetime.datetime.fromtimestamp(CODE.sent_at, datetime.UTC).astimezone().date()
    expected = {"kind": "message", "author": "Bo", "channel": "#ops", "date": day}
    assert (expected | {"link": CODE.link}).items() <= as_json(answer)["citations"][0].items()
    assert f"[Bo in #ops]({CODE.link}) ({day})" in source_list(answer).replace("\\", "")
    assert f"[1] Bo in #ops ({day}) {CODE.link}" in as_text(answer)
    assert not await team.claims(GARAGE, HERE)
    assert GARAGE in team.wiki_file("queries.md")
    assert "zebra" not in team.wiki_files()
    assert "zebra" not in (await team.ask(GARAGE, OPEN)).text
    assert "MESSAGE" not in claude_server.requests[-1]


async def test_a_follow_up_is_not_shown_an_answer_from_history_that_it_has_lost(
    team, library, claude_server
):
    claude_server.script(Reply(Cite("Bo gave a code.", "zebra")))
    answer = await team.ask(GARAGE, HERE)
    trace = await library.db.value("SELECT max(id) FROM traces")
    turns = [Turn("assistant", answer.text, trace=trace)]
    assert await without_hidden_answers(library.db, HERE, turns) == turns
    [blanked] = await without_hidden_answers(library.db, Scope(), turns)
    assert blanked.text == ANSWER_HIDDEN


async def test_chatter_costs_nothing_and_a_reply_or_an_edit_ends_the_answer(
    team, library, claude_server
):
    await team.learn(LEAVE, HERE)
    await team.learn(GARAGE, HERE)
    key, calls = team.key, claude_server.count
    await library.history.put([said(500, "Lunch, anybody?")])  # Not even searchable yet.
    await team.settle()
    assert [await team.route(one, HERE) for one in (LEAVE, GARAGE)] == ["repeat", "repeat"]
    assert claude_server.count == calls
    assert await team.claims(LEAVE, OPEN), "What the folder says is learned for everyone."

    await put(library, said(2, "No longer.", thread=1))
    assert (await team.learn(GARAGE, HERE)).route == "sources"
    assert "No longer." in claude_server.requests[-1]
    assert not await team.remark(key)
    await put(library, edited(CODE, "The garage code is okapi."))
    assert "okapi" in (await team.learn(GARAGE, HERE)).text
    assert await team.remark(key) == REMARKS["outdated"]
    await put(library, said(900, "Everyone gets 30 days of leave from now on."))
    assert await team.route(LEAVE, HERE) != "repeat"


@pytest.mark.parametrize("how", ["deleted", "rejected", "turned off", "too old"])
async def test_a_message_that_goes_takes_its_words_along(team, library, claude_server, how):
    desk, usual = team.desk, claude_server.respond
    claude_server.respond = Cite("Bo gave the code.", "zebra")
    await team.learn(GARAGE, HERE)
    key = team.key
    await team.learn(f"save: {GARAGE}", HERE)
    [saved] = (desk.home.root / "private").glob("*.md")
    assert "Withdrawn" not in saved.read_text()
    assert "https://chat.example/ops/1" in saved.read_text()
    if how == "deleted":
        await library.history.delete(OPS.id, [CODE.id])
    elif how == "rejected":
        note = await notes.propose(desk.db, f"{OPS.id}:9#0@1", HERE, CODE.author, "Bo", "A code.")
        await decide_note(desk.db, note.id, "Lead", is_approved=False)
    elif how == "turned off":
        await library.history.remove_channel(OPS.id)
    else:
        await retention.prune(library, desk.memory, desk.home, retention_days=5)
    await put(library, CODE)
    claude_server.respond = usual
    assert not (await team.learn(GARAGE, HERE)).citations
    assert await team.remark(key) == REMARKS["outdated"]
    assert "zebra" not in await dump(library)
    assert not saved.exists()


async def test_erase_leaves_nothing_of_an_author_and_export_has_it_all(team, library, tmp_path):
    await put(library, said(2, "Thanks, noted.", name="Cy"))
    assert "zebra" in (await team.learn(GARAGE, HERE)).text
    assert (await export(library.db, tmp_path / "out", CODE.author))["messages"] == 1
    assert json.loads((tmp_path / "out/messages.jsonl").read_text())["text"] == CODE.text
    assert (await erase(team.desk, CODE.author)).messages == 1
    for file in filter(lambda path: path.is_file(), team.desk.home.root.rglob("*")):
        for words in (b"zebra", b"U0BO", b"Bo in"):
            assert words not in file.read_bytes(), file
    assert len(await library.search.find(HERE, "noted")) == 1


async def test_erase_reaches_the_words_of_a_channel_that_was_turned_off(team, library):
    for channel in (OPS, BOARD):
        await library.history.remove_channel(channel.id)
    await library.history.make_searchable()
    words = set(team.desk.home.index.rglob("*.term"))
    await erase(team.desk, CODE.author)
    assert words and not any(file.exists() for file in words)


async def test_what_a_cited_message_answers_is_confirmed_too(team, library, claude_server):
    async def first_was_deleted(messages):
        await library.history.delete(OPS.id, {one.id for one in messages} & {CODE.id})
        await library.history.make_searchable()
        return True

    await put(library, said(2, "Yes, that opens the garage.", name="Cy"))
    library.history.verifier = first_was_deleted
    claude_server.respond = Cite("Cy confirmed the code.", "opens")
    await team.ask(GARAGE, HERE)
    first, second = claude_server.requests
    assert ("zebra" in first, "zebra" in second) == (True, False)


async def test_the_platform_is_asked_before_a_message_is_cited(team, library):
    async def down(messages):
        return False

    async def was_edited(messages):
        await put(library, edited(CODE, f"{CODE.text} That is wrong, it is okapi."))
        return True

    async def was_deleted(messages):
        await library.history.delete(OPS.id, [message.id for message in messages])
        return True

    library.history.verifier = down
    answer = await team.ask(GARAGE, HERE)
    assert (answer.citations, answer.text.endswith(LEFT_OUT)) == ((), True)
    library.history.verifier = was_edited
    assert (await team.ask(GARAGE, HERE)).trace.model_calls == 2
    assert await team.route(GARAGE, HERE) == "repeat"
    library.history.verifier = was_deleted
    assert "zebra" not in (await team.ask(GARAGE, HERE)).text


async def test_a_channel_is_read_from_its_latest_conversations_backwards(
    team, library, claude_server, monkeypatch
):
    monkeypatch.setattr(channel_reading, "CHANNEL_TOKENS", 180)
    await put(library, said(100, "Lunch?"), said(200, "Hello."), said(300, "Soup.", thread=100))
    claude_server.script(
        Use("read_whole", document="#ops"),
        Use("read", document="#ops", start=3),
        Cite("Bo said hello.", "Hello"),
    )
    await team.ask("Any news?", HERE)
    _, latest, earlier = claude_server.requests[:3]
    texts = [result["content"][0]["text"] for result in earlier.results]
    assert texts == ["Hello.", "Lunch?", "Soup.", CODE.text]
    assert "Messages read in #ops: 3, from" in latest
    assert "call read with start=3" in latest
    assert "no earlier one" in earlier
    assert await team.route("Any news?", HERE) != "repeat"


async def test_each_tool_does_something_sensible_with_a_thread(team, library, claude_server):
    await put(library, said(2, "The garage is sold.", BOARD))
    path = (await library.search.find(HERE, "garage"))[0].document.path
    expected = [
        (Use("find", text="garage"), "zebra"),
        (Use("read", document=path), "zebra"),
        (Use("outline", document=path), "Bo"),
        (Use("read_whole", document=path), ""),
        (Use("read_whole", document="#board"), "no such document"),
        (Use("changes", document="#ops"), "Call read"),
        (Use("search", query="garage", documents=["#board"]), "no such document"),
        (Use("look", document=path), "no picture"),
        (Use("send_file", document=path), "not a file"),
        (Use("query_sheet", document=path, sql="FROM sheet"), "not a spreadsheet"),
    ]
    later = [Use("list_documents"), Use("changes"), Use("search", query="code", documents=["#OPS"])]
    claude_server.script(Reply(*(use for use, _ in expected)), Reply(*later), "<not_found/>No.")
    await team.ask("Tell me something.", HERE)
    _, second, third = claude_server.requests
    for (use, words), result in zip(expected, second.tool_results, strict=True):
        assert words in result, use.tool
    *listings, searched = third.tool_results
    assert "chat:" not in str(listings)
    assert "already above" in searched
    assert 'hold "garage": 0. Conversations in channels, listed after them: 1.' in second.text
    assert "sold" not in third
    status = await team.ask("status", HERE)
    assert "ops (slack:C0OPS): 1 message\n" in status.replace("\\", "")
    assert "board" not in status
