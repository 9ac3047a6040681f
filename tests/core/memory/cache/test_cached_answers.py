import asyncio
import time
from dataclasses import replace

import pymupdf
import pytest

from core.chat.events import Sign
from core.chat.normalized_text import wording
from core.dispatch.replies.answer_post import reply_post
from core.dispatch.request import Answered
from core.memory.answers import day_of
from core.memory.history import exchanges
from tests.core.memory.team import (
    BONUS,
    DIRECT,
    DOCUMENTS,
    HOTELS,
    HR,
    LEAVE,
    OPEN,
    PUBLIC,
    RULE,
    WHOLE,
)
from tests.servers.claude import Cite, Failure, Reply, cite_best
from tests.waiting import eventually


def pdf(*pages):
    with pymupdf.open() as document:
        for text in pages:
            document.new_page().insert_text((72, 200), text)
        return document.tobytes()


async def test_the_same_question_costs_nothing_and_shows_its_date(team, claude_server):
    first = await team.ask(LEAVE)
    again = await team.ask("  how many DAYS of  leave does everyone get ?!", person="slack:U0BOB")
    assert (again.route, again.text, again.citations) == ("repeat", first.text, first.citations)
    assert again.remembered_from == day_of(time.time())
    assert (claude_server.count, again.trace.model_calls, again.trace.cost_usd) == (1, 0, 0)
    status = await team.desk.memory.status(OPEN)
    assert (status.hit_rate, status.tokens_saved) == (0.5, first.trace.tokens.total)


@pytest.mark.parametrize("path", ["leave.md", "other.md"])
async def test_an_answer_ends_with_a_line_that_it_did_not_cite(team, claude_server, path):
    line = "Leave days need a signature."
    before = {"leave.md": f"{RULE}\n", "other.md": "Days of leave are listed here.\n"}
    await team.change_files({**before, path: f"{before[path]}\n{line}\n"})
    claude_server.script(Reply(Cite(RULE), f" {line}"))
    assert [await team.route(LEAVE), await team.route(LEAVE)] == ["sources", "repeat"]
    await team.change_files({path: before[path]})
    assert await team.route(LEAVE) == "sources"


async def test_an_answer_of_the_first_release_has_an_outcome_and_is_repeated(team):
    await team.ask(LEAVE)
    await team.desk.db.execute(
        "UPDATE traces SET answer = json_remove(answer, '$.declared', '$.trace.rested_on', "
        "'$.trace.judgements', '$.trace.repairs', '$.trace.marks')"
    )
    await team.change_files({"leave.md": f"{DOCUMENTS['leave.md']}\n\n"})
    again = await team.ask(LEAVE)
    assert (again.route, again.outcome) == ("repeat", "answered")


@pytest.mark.parametrize("outcome", ["not_found", "partial"])
async def test_only_a_whole_answer_is_remembered(team, claude_server, outcome):
    claude_server.script(Reply(f"<{outcome}/>", Cite(RULE)))
    answer = await team.learn(LEAVE)
    assert Sign.ASK_PERSON in reply_post(Answered(LEAVE, answer, None), "", "owner", []).buttons
    assert (await team.claims(LEAVE), await team.route(LEAVE)) == ([], "sources")


@pytest.mark.parametrize(
    "pair",
    [
        ("UK to US", "US to UK"),
        ("Is it covered?", "Is it not covered?"),
        ("Sales in 2022", "Sales in 2023"),
        ("Who knows C++?", "Who knows C?"),
        ("Who knows C#", "Who knows C"),
        ("Is it 1.5?", "Is it 15?"),
        ("What is 10²?", "What is 102?"),
        ("Is it 5%?", "Is it 5?"),
        ("schon", "schön"),
    ],
)
def test_similar_is_not_the_same(pair):
    assert wording(pair[0]) != wording(pair[1])


@pytest.mark.parametrize(
    "question",
    ["How many days of leave today?", "How many days is my leave?", "Who won the match?"],
)
async def test_what_turns_on_the_day_or_the_asker_or_found_nothing_is_asked_again(team, question):
    await team.ask(question)
    assert (await team.ask(question)).trace.model_calls == 1


async def test_passages_from_an_outage_are_not_stored(team, claude_server):
    claude_server.script(Failure(401))
    assert [await team.route(LEAVE), await team.route(LEAVE)] == ["quotes", "sources"]


async def test_earlier_turns_keep_an_answer_out_of_memory_and_memory_out_of_the_answer(team):
    await team.ask(HOTELS, thread="a")
    await team.ask(LEAVE, thread="a")
    assert await team.route(LEAVE) == "sources"
    await team.ask("I work in Lisbon", thread="b")
    assert await team.route(LEAVE, thread="b") == "sources"


async def test_a_threads_opening_question_is_repeated_until_someone_objects(team):
    await team.ask(LEAVE, thread="a")
    await team.ask(HOTELS, thread="a")
    assert await team.route(LEAVE, thread="a") == "repeat"
    await team.ask("That is wrong.", thread="a")
    assert await team.route(LEAVE, thread="a") == "sources"


async def test_a_direct_conversation_starts_anew_after_a_long_silence(team, db):
    await team.ask(LEAVE)
    await team.ask(HOTELS, DIRECT, thread="")
    assert await team.route(LEAVE, DIRECT, thread="") == "sources"
    await db.execute("UPDATE turns SET said_at = said_at - 86400")
    assert await team.route(LEAVE, DIRECT, thread="") == "repeat"


async def test_the_question_that_ends_a_silence_is_stored_for_its_asker_alone(team, db):
    await team.ask(HOTELS, DIRECT, thread="")
    await db.execute("UPDATE turns SET said_at = said_at - 86400")
    routes = [await team.route(LEAVE, DIRECT, thread="") for _ in range(2)]
    assert [*routes, await team.route(LEAVE)] == ["sources", "repeat", "sources"]


async def test_a_follow_up_is_one_after_any_silence(team, db):
    await team.ask("And what about hotels?")
    await team.ask(LEAVE, DIRECT, thread="")
    await db.execute("UPDATE turns SET said_at = said_at - 86400")
    assert await team.route("And what about hotels?", DIRECT, thread="") != "repeat"


async def test_an_attachment_neither_gives_nor_gets_a_cached_answer(team):
    async def ask_with_file(thread):
        scope, text = replace(OPEN, session=f"slack:C0:{thread}"), b"I get 99 days of leave."
        await team.desk.library.attachments.add(scope, thread, "slack:U0ANN", "own.txt", text)
        return await team.route(LEAVE, thread=thread)

    assert [await ask_with_file("a"), await team.route(LEAVE), await ask_with_file("b")] == [
        "sources"
    ] * 3


@pytest.mark.parametrize("times", [1, 2])
async def test_a_thumbs_down_on_the_answer_or_a_repeat_counts_while_it_stands(team, db, times):
    for _ in range(times):
        await team.learn(LEAVE)
    trace = await team.trace()
    await exchanges.vote(db, trace, "slack:U0BOB", is_up=False)
    assert await team.claims(LEAVE) == []
    await exchanges.remove_vote(db, trace, "slack:U0BOB", is_up=False)
    assert await team.route(LEAVE) == "repeat"
    await exchanges.vote(db, trace, "slack:U0BOB", is_up=False)
    assert await team.route(LEAVE) == "sources"


async def test_an_open_answer_is_repeated_in_private_but_not_the_other_way(team):
    await team.ask(LEAVE, DIRECT)
    assert await team.route(LEAVE, DIRECT) == "repeat"
    assert await team.route(LEAVE) == "sources"
    assert await team.route(LEAVE, HR) == "repeat"


async def test_an_answer_that_saw_a_hidden_document_is_not_repeated_even_once_that_is_gone(team):
    await team.change_files({"hr/plans.md": "Leave may be cut."})
    assert [c.path for c in (await team.ask(LEAVE, WHOLE)).citations] == ["leave.md"]
    await team.change_files({"hr/plans.md": None})
    assert await team.route(LEAVE) == "sources"
    await team.ask(BONUS, WHOLE)
    assert await team.route(BONUS) == "none"


async def test_a_wider_scope_gets_the_repeat_only_if_it_finds_nothing_more(team):
    await team.ask(HOTELS, PUBLIC)
    assert await team.route(HOTELS) == "repeat"
    await team.change_files({"hr/directors.md": "Directors get 40 days of leave."})
    await team.ask(LEAVE)
    assert await team.route(LEAVE, HR) == "sources"


@pytest.mark.parametrize(
    "change",
    [
        {"leave.md": DOCUMENTS["leave.md"].replace("25", "28")},
        {"leave.md": None},
        {"leave.md": DOCUMENTS["leave.md"].replace(RULE, f"{RULE}\n\nInterns are exempt.")},
        {"leave.md": DOCUMENTS["leave.md"].replace("# Leave", "# Leave until 2020")},
        {"policy-2027.md": "From 2027 leave is 30 days."},
    ],
)
async def test_a_change_or_an_addition_ends_the_repeat(team, change):
    await team.ask(LEAVE)
    await team.change_files(change)
    assert await team.route(LEAVE) != "repeat"


@pytest.mark.parametrize(
    "change",
    [
        {"menu.md": "Soup on Mondays."},
        {"travel.md": None},
        {"leave.md": "# Welcome\n\nHello.\n\n" + DOCUMENTS["leave.md"].replace("shed", "hut")},
    ],
)
async def test_an_unrelated_change_does_not(team, change):
    await team.ask(LEAVE)
    await team.change_files(change)
    assert [await team.route(LEAVE), await team.route(LEAVE)] == ["repeat", "repeat"]


async def test_a_document_that_comes_into_view_is_an_addition(team):
    await team.change_files({"hr/directors.md": "Directors get 40 days of leave."})
    await team.ask(LEAVE)
    await team.move("hr/directors.md", "directors.md")
    await team.desk.library.restrictions.release("directors.md")
    assert await team.route(LEAVE) == "sources"


async def test_nothing_is_repeated_while_search_is_behind_the_catalog(team, db):
    await team.ask(LEAVE)
    await db.execute("INSERT INTO word_backlog (content) VALUES ('waiting')")
    assert await team.route(LEAVE) == "sources"


async def test_moved_text_keeps_its_answer_with_the_new_page_and_path(team):
    await team.change_files({"leave.md": None, "rules.pdf": pdf(RULE)})
    await team.ask(LEAVE)
    await team.change_files({"rules.pdf": pdf("A foreword.", RULE)})
    await team.move("rules.pdf", "staff/rules.pdf")
    again = await team.ask(LEAVE)
    assert (again.route, again.citations[0].path, again.citations[0].page) == (
        "repeat",
        "staff/rules.pdf",
        2,
    )
    await team.move("staff/rules.pdf", "hr/rules.pdf")
    assert await team.route(LEAVE) == "none"


@pytest.mark.parametrize("path", ["leave.md", "exceptions.md"])
async def test_an_answer_that_a_change_overtook_is_not_repeated(team, claude_server, path):
    async def edit_meanwhile(request):
        old = DOCUMENTS.get(path, "")
        await team.change_files({path: f"{old}\n# More\n\nInterns get no days of leave."})
        return cite_best(request)

    claude_server.script(edit_meanwhile)
    await team.ask(LEAVE)
    assert await team.route(LEAVE) == "sources"


@pytest.mark.parametrize(
    ("question", "scopes", "runs"),
    [
        (LEAVE, [OPEN, OPEN, OPEN, DIRECT], 1),
        ("Who won the match?", [OPEN, OPEN], 1),
        ("How many days is my leave?", [OPEN, OPEN], 2),
        (LEAVE, [DIRECT, OPEN], 2),
        (BONUS, [WHOLE, OPEN], 2),
    ],
)
async def test_the_same_question_at_once_costs_one_run_where_it_may(
    team, claude_server, question, scopes, runs
):
    claude_server.delay = 0.3
    first = asyncio.create_task(team.ask(question, scopes[0]))
    await eventually(lambda: claude_server.count)
    answers = await asyncio.gather(first, *(team.ask(question, scope) for scope in scopes[1:]))
    assert claude_server.count == sum(answer.trace.model_calls for answer in answers) == runs
    assert "90210" not in answers[-1].text


async def test_when_the_first_asker_stops_another_takes_over(team, claude_server):
    claude_server.script(Reply(Cite(RULE), gate=asyncio.Event()))
    first = asyncio.create_task(team.ask(LEAVE))
    await eventually(lambda: claude_server.count)
    others = asyncio.gather(team.route(LEAVE), team.route(LEAVE))
    await asyncio.sleep(0.1)
    first.cancel()
    assert sorted(await others) == ["repeat", "sources"]
