import time
from dataclasses import replace

import pytest

from bot.search_output import saved_answer_hits
from core.dispatch.commands import registry
from core.memory import deletion, notes
from core.memory.history import exchanges
from tests.core.memory.team import (
    DIRECT,
    DOCUMENTS,
    HOTELS,
    HR,
    LEAVE,
    OPEN,
    PARAPHRASE,
    PUBLIC,
    RULE,
)
from tests.servers.claude import Cite

CORRECTION = "Since June leave is 27 days."


async def leads(team, scope=OPEN):
    return (await team.desk.memory.brief(scope, PARAPHRASE)).leads


async def test_save_researches_the_threads_question_and_keeps_it(team, home, claude_server):
    assert "no question here" in await team.ask("save")
    await team.ask(LEAVE, thread="a")
    answer = await team.ask("save", thread="a")
    request, [file] = claude_server.requests[-1], home.outputs.iterdir()
    assert (request.question, request.body["output_config"]["effort"]) == (LEAVE, "high")
    assert f"Saved as wiki/outputs/{file.name}" in answer.text
    assert all(part in file.read_text() for part in (LEAVE, RULE, "leave.md"))
    assert "Saved as" not in (await team.ask(LEAVE)).text
    [hit] = await saved_answer_hits(team.desk.library, team.desk.home, OPEN, PARAPHRASE, 5)
    assert hit["path"] == f"wiki/outputs/{file.name}"


async def test_a_saved_answer_is_a_lead_but_no_evidence(team, claude_server):
    claude_server.script(Cite("The yearly allowance is 25 days.", RULE))
    await team.ask(f"save: {LEAVE}")
    await team.ask(PARAPHRASE)
    request = claude_server.requests[-1]
    assert "yearly allowance" in request
    assert not any("yearly allowance" in block["cited_text"] for block in request.citable())
    assert not await leads(team, PUBLIC)


async def test_a_saved_question_stays_out_of_a_narrower_place_that_sees_its_sources(team):
    await team.ask(f"save: {HOTELS}")
    briefings = [await team.desk.memory.brief(scope, HOTELS) for scope in (OPEN, PUBLIC)]
    assert [len(briefing.leads) for briefing in briefings] == [1, 0]


async def test_a_saved_answer_is_withdrawn_with_its_source(team, home):
    await team.ask(f"save: {LEAVE}")
    await team.change_files({"leave.md": DOCUMENTS["leave.md"].replace("25", "28")})
    assert not await leads(team)
    assert (await team.desk.memory.status(OPEN)).saved_answers == 0
    await team.settle()
    [file] = home.outputs.iterdir()
    assert "Withdrawn" in file.read_text()


async def test_an_answer_without_sources_is_not_saved(team, home):
    assert "Not saved, because it has no sources" in (await team.ask("save: Who won?")).text
    assert not home.outputs.exists()


async def test_save_after_a_crash_does_not_run_again(team, db, home, claude_server):
    first = await team.ask(f"save: {LEAVE}", key="same")
    await db.execute("DELETE FROM traces")
    assert (await team.ask(f"save: {LEAVE}", key="same")).text == first.text
    assert (claude_server.count, len(list(home.outputs.iterdir()))) == (1, 1)


async def test_a_note_is_cited_first_with_its_giver_and_ends_the_repeat(team, claude_server):
    await team.ask(LEAVE)
    await team.ask(f"remember that {CORRECTION}")
    claude_server.script(Cite(CORRECTION))
    [citation] = (await team.ask(LEAVE)).citations
    assert (citation.kind, citation.path, citation.locator) == ("note", None, "Note 1 from Ann")
    assert claude_server.requests[-1].citable()[0]["cited_text"] == CORRECTION
    assert await team.route(LEAVE) == "repeat"
    reply = team.key
    assert await team.ask("forget note 1") == "I have forgotten note 1."
    assert "27" not in (await team.learn(LEAVE)).text
    assert "has since been removed" in await team.remark(reply)


async def test_a_note_stays_in_the_scope_where_it_was_given(team):
    for scope in (OPEN, DIRECT, HR):
        await team.ask(f"remember leave, {scope.audience}", scope)
    seen = {
        scope: {
            n.quote.partition(" ")[2] for n in (await team.desk.memory.brief(scope, LEAVE)).notes
        }
        for scope in (OPEN, DIRECT, HR, PUBLIC)
    }
    assert seen == {
        OPEN: {"open"},
        DIRECT: {"open", DIRECT.audience},
        HR: {"open", HR.audience},
        PUBLIC: set(),
    }
    assert "no note 3" in await team.ask("forget note 3")


async def test_of_many_notes_only_those_on_the_subject_come_along(team):
    await team.ask(f"remember {CORRECTION}")
    for number in range(notes.BRIEFED):
        await team.ask(f"remember Locker {number} sticks.")
    assert [n.quote for n in (await team.desk.memory.brief(OPEN, LEAVE)).notes] == [CORRECTION]
    assert "Several notes match" in await team.ask("forget locker")
    assert await team.ask("forget: the note about locker 3") == "I have forgotten note 5."


async def test_remember_refuses_nothing_and_too_much_and_acts_once(team):
    assert "Say what" in await team.ask("remember")
    assert "at most 2,000" in await team.ask("remember " + "x" * 2001)
    for _ in range(2):
        await team.ask(f"remember {CORRECTION}", key="same")
    assert (await team.desk.memory.status(OPEN)).notes == 1


@pytest.mark.parametrize(
    "words", [LEAVE, f"answer: {LEAVE}", "answer", "Leave", "the concept leave"]
)
async def test_forget_removes_an_answer_or_a_concept_once(team, words):
    await team.learn(HOTELS)
    await team.learn(LEAVE, thread="a")
    reply = await team.ask(f"forget: {words}", thread="a", key="same")
    assert "I have forgotten" in reply
    assert (await team.learn(LEAVE)).route == "sources"
    assert await team.ask(f"forget: {words}", thread="a", key="same") == reply
    assert [await team.route(LEAVE), await team.route(HOTELS)] == ["repeat", "repeat"]


async def test_forget_reaches_only_its_scope_and_leaves_questions_alone(team):
    await team.learn(LEAVE, DIRECT)
    assert "remember nothing like that" in await team.ask("forget leave")
    assert await team.route(LEAVE, DIRECT) == "repeat"
    question = "Forget hotels, how many days of leave?"
    assert await team.route(question) == "sources"
    assert registry.parse(question) == ("", question)


async def test_retract_marks_every_reply_that_gave_the_answer(team):
    assert "no answer in this thread" in await team.ask("retract")
    await team.learn(LEAVE)
    first = team.key
    await team.ask(LEAVE, thread="a")
    repeat = team.key
    await team.ask("retract", thread="a")
    assert "retracted" in await team.remark(repeat)
    await team.change_files({"leave.md": f"{RULE} Really."})
    await team.settle()
    assert "retracted" in await team.remark(first)
    assert await team.route(LEAVE) == "sources"


async def test_a_deleted_question_takes_its_memory_along(team, db, home):
    await team.learn(f"save: {LEAVE}")
    await exchanges.forget_question(db, team.key)
    await deletion.message(db, team.key)
    await team.settle()
    assert LEAVE not in team.wiki_files()
    assert not list(home.outputs.iterdir())
    assert await team.route(LEAVE) == "sources"


async def test_erasing_a_person_leaves_nothing_of_theirs(team, db):
    await team.learn(HOTELS, person="slack:U0BOB")
    await team.learn(f"save: {LEAVE} Zanzibar")
    await team.ask("remember Zanzibar is lovely.")
    await team.desk.memory.erase("slack:U0ANN")
    await exchanges.erase(db, "slack:U0ANN")
    await team.desk.memory.show()
    assert "zanzibar" not in team.wiki_files().lower()
    for table in ("answers", "claims", "claim_terms", "notes", "saved", "jobs", "replies"):
        held = str([tuple(row) for row in await db.rows(f"SELECT * FROM {table}")]).lower()
        assert "zanzibar" not in held
        assert "u0ann" not in held
    assert await team.route(HOTELS) == "repeat"


async def test_retention_ends_private_and_disliked_claims_and_keeps_the_teams(team, db):
    await team.learn(HOTELS)
    await team.learn(LEAVE, DIRECT)
    await team.learn("Where do bicycles go?")
    await exchanges.vote(db, await team.trace(), "slack:U0BOB", is_up=False)
    await team.ask(f"remember {CORRECTION}")
    await notes.propose(db, "waiting", replace(OPEN, session="a"), "slack:U0ANN", "Ann", "Maybe.")
    await team.desk.memory.prune(time.time())
    await exchanges.prune(db, time.time())
    assert [row["title"] for row in await db.rows("SELECT * FROM claims")] == ["Travel"]
    assert [row["text"] for row in await db.rows("SELECT * FROM notes")] == [CORRECTION]
    assert await db.value("SELECT count(*) FROM answers") == 0


@pytest.mark.parametrize("command", ["retract", "forget answer", "save"])
async def test_a_command_means_the_answer_and_not_the_reply_to_a_complaint(
    team, claude_server, command
):
    await team.ask(LEAVE, thread="a")
    claude_server.script("Sorry about that.")
    await team.ask("That is wrong.", thread="a")
    reply = await team.ask(command, thread="a")
    if command == "save":
        assert "how-many-days" in reply.text
    else:
        assert await team.route(LEAVE) == "sources"
