import json

import pytest

from bot.answer_output import as_text
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.memory.history import exchanges
from tests.core.memory.team import DIRECT, DOCUMENTS, HOTELS, HR, LEAVE, PARAPHRASE, RULE, WHOLE
from tests.core.memory.test_guidelines import add_card
from tests.servers.claude import Cite, Reply

MATCH = {"need": "leave", "wholly_answered_by": [1]}


@pytest.fixture(autouse=True)
def credulous(claude_server):
    claude_server.judges["SameNeed"] = MATCH


def judged(server, shape):
    return [json.loads(r.text) for r in server.judged if r.schema["title"] == shape]


async def posted(team, key):
    return (await outbox.get(team.desk.db, reply_key(key))).post


async def test_the_same_need_gets_the_answer_with_no_answering_call(team, claude_server):
    first = await team.ask(LEAVE)
    again = await team.ask(PARAPHRASE)
    assert (again.route, again.text, again.citations) == ("reworded", first.text, first.citations)
    assert (claude_server.count, again.trace.model_calls) == (1, 0)
    assert 0 < again.trace.cost_usd < first.trace.cost_usd
    post = await posted(team, team.key)
    assert "Remembered from" in post.text
    assert LEAVE in post.text
    assert "afresh" in post.buttons
    assert LEAVE in as_text(again)
    assert (await team.desk.memory.status(WHOLE)).hits == 1


@pytest.mark.parametrize(
    "reply",
    [
        {**MATCH, "wholly_answered_by": []},
        {**MATCH, "wholly_answered_by": [0, 9]},
        Reply("No JSON"),
    ],
)
async def test_in_doubt_the_question_goes_on_with_the_same_search(
    team, claude_server, monkeypatch, reply
):
    await team.ask(LEAVE)
    claude_server.judges["SameNeed"] = reply
    search, searches = team.desk.library.search, []
    find = search.find
    monkeypatch.setattr(search, "find", lambda *a, **k: searches.append(a) or find(*a, **k))
    answer = await team.ask(PARAPHRASE)
    assert (answer.route, len(searches)) == ("sources", 1)
    assert answer.trace.judgements[0].purpose == "recall"


async def test_code_keeps_these_from_the_judge(team, claude_server):
    await team.ask(LEAVE, thread="a")
    for question in (HOTELS, "Days of leave in 2019?", "Days of leave so far?"):
        assert await team.route(question) == "sources"
    assert judged(claude_server, "SameNeed") == []
    assert await team.route(PARAPHRASE, thread="a") == "sources"


async def test_a_waiting_period_does_not_depend_on_today(team):
    await team.ask(LEAVE)
    assert await team.route("How long until they can take days of leave?") == "reworded"
    assert await team.route("How many days until leave?") == "sources"


async def test_a_private_answer_is_not_given_or_shown_to_the_judge(team, claude_server):
    await team.ask(LEAVE, DIRECT)
    assert await team.route(PARAPHRASE) == "sources"
    assert judged(claude_server, "SameNeed") == []


async def test_the_first_question_is_shown_only_where_it_may_be_seen(team, claude_server):
    await team.ask(LEAVE, WHOLE)
    answer = await team.ask(PARAPHRASE)
    assert (answer.route, answer.first_question) == ("reworded", "")
    assert judged(claude_server, "SameNeed")[0]["earlier"][0]["question"] == ""


async def test_an_answer_that_echoes_a_hidden_question_stays_with_its_readers(team, claude_server):
    claude_server.script(Cite("Despite the layoffs, everyone gets 25 days.", RULE))
    await team.ask("After the layoffs, how many days of leave?", WHOLE)
    assert await team.route(PARAPHRASE, WHOLE) == "reworded"
    assert "layoffs" not in (await team.ask(PARAPHRASE)).text


async def test_a_reworded_reply_is_remarked_on_when_its_quote_changes(team):
    await team.ask(LEAVE)
    assert await team.route(PARAPHRASE) == "reworded"
    await team.change_files({"leave.md": DOCUMENTS["leave.md"].replace("25", "28")})
    await team.settle()
    assert "has since changed" in await team.remark(team.key)


async def test_a_hit_that_the_first_asker_could_not_see_ends_the_match(team):
    await team.change_files({"hr/extra.md": "Managers get a sabbatical."})
    await team.ask(LEAVE)
    assert await team.route("Leave and sabbatical?", HR) == "sources"


@pytest.mark.parametrize(
    "files",
    [{"leave.md": DOCUMENTS["leave.md"].replace("25", "28")}, {"new.md": "Holiday is unlimited."}],
)
async def test_a_change_to_what_either_question_finds_ends_the_match(team, files):
    await team.ask(LEAVE)
    await team.change_files(files)
    assert await team.route("Days of leave or holiday?") == "sources"


async def test_an_answer_dropped_during_the_judgement_is_not_given(team, claude_server):
    await team.ask(LEAVE)
    first = await team.trace()

    async def drop_meanwhile(request):
        await team.desk.memory.drop(first)
        return MATCH

    claude_server.judges["SameNeed"] = drop_meanwhile
    assert await team.route(PARAPHRASE) == "sources"


async def test_a_vote_and_a_retraction_reach_the_first_answer(team, db):
    await team.ask(LEAVE)
    first = team.key
    assert await team.route(PARAPHRASE, thread="b") == "reworded"
    await exchanges.vote(db, await team.trace(), "slack:U0BO", is_up=False)
    assert await team.route("Yearly days of leave?") == "sources"
    await team.learn("retract", thread="b")
    assert "retracted" in await team.remark(first)


async def test_afresh_replaces_the_answer_and_counts_against_the_match(team, claude_server):
    await team.ask(LEAVE)
    for person, question in (("slack:U1", PARAPHRASE), ("slack:U2", "Yearly days of leave?")):
        assert await team.route(question, thread=person, person=person) == "reworded"
        assert await team.route("afresh", thread=person, person=person) == "sources"
        assert await team.route(question) == "repeat"
        await team.desk.db.execute("DELETE FROM answers WHERE trace > 1")
    assert judged(claude_server, "SameNeed")[-1]["earlier"][0]["declined_for"] == [PARAPHRASE]
    assert await team.route("What leave is there?") == "sources"
    assert await team.route(LEAVE) == "repeat"
    assert "no remembered answer" in await team.ask("afresh")


async def test_erasing_the_first_asker_leaves_no_copy_of_their_question(team, db):
    await team.ask(LEAVE, person="slack:U0BO")
    await team.ask(PARAPHRASE)
    await team.desk.memory.erase("slack:U0BO")
    assert (await posted(team, team.key)).text.endswith(".*")
    assert LEAVE not in (await posted(team, team.key)).text
    assert LEAVE not in await db.value("SELECT answer FROM traces WHERE message = ?", team.key)


async def test_a_note_or_card_ends_only_the_answers_that_it_bears_on(team, db, claude_server):
    await team.ask(LEAVE)
    await team.ask(HOTELS)
    claude_server.judges["HarmlessChanges"] = lambda request: {
        "harmless": [1] if LEAVE in request.text else []
    }
    await team.ask("remember: Hotels are no longer refunded.")
    routes = [await team.route(question) for question in (LEAVE, LEAVE, PARAPHRASE, HOTELS)]
    assert routes == ["repeat", "repeat", "reworded", "sources"]
    assert len(judged(claude_server, "HarmlessChanges")) == 2
    await add_card(db, "Give hotel prices in euros.")
    assert [await team.route(LEAVE), await team.route(HOTELS)] == ["repeat", "sources"]
    await db.execute("UPDATE cards SET status = 'retired'")
    assert [await team.route(LEAVE), await team.route(HOTELS)] == ["repeat", "sources"]


async def test_without_a_judgement_a_new_note_ends_the_answer(team, claude_server):
    await team.ask(LEAVE)
    await team.ask("remember: Dogs are welcome.")
    claude_server.judges["HarmlessChanges"] = Reply("No JSON")
    assert await team.route(LEAVE) == "sources"
