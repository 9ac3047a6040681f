"""What is asked often and is not in the wiki, which the review then files."""

import pytest

from core.learning.report import report_text
from core.memory import deletion
from core.memory.wiki import claims
from tests.core.learning.conftest import HOTELS, LEAVE
from tests.core.memory.team import RULE, filed

PEOPLE = ("ada", "bo", "cy")


async def fill(team, model):
    """The first filing finds nothing. Returns the report, and what the open wiki then holds."""
    await team.desk.memory.maintain_once(thorough=True)
    model.names_all("Leave")
    model.says["Filing"] = {"claims": [filed(RULE)]}
    page = report_text.text_of(report_text.full(await team.review(sample=0)))
    await team.desk.memory.maintain_once()
    return page, [claim.text for claim in await claims.every(team.db, team.open)]


@pytest.mark.parametrize("question", [LEAVE, "How many days is my leave?"])
async def test_it_is_filed_whether_or_not_the_answer_was_stored(team, model, question):
    for person in PEOPLE:
        await team.ask(question, person)
    page, held = await fill(team, model)
    assert "**Leave**: 3 questions from 3 people. I am filing it." in page
    assert held == [RULE]
    assert not (await team.review(sample=0)).unfiled


async def test_what_was_forgotten_on_purpose_does_not_come_back(team, model):
    asked = [await team.ask(LEAVE, person) for person in PEOPLE]
    await deletion.answer(team.db, asked[0])
    page, held = await fill(team, model)
    assert "I cannot file it yet." in page
    assert held == []


async def test_nor_does_a_concept_that_an_approver_forgot(team, model):
    model.says["Filing"] = {"claims": [filed(RULE)]}
    for person in PEOPLE:
        await team.ask("How many days is my leave?", person)
    await team.desk.memory.maintain_once()
    await deletion.some_claims(team.db, [c.id for c in await claims.every(team.db, team.open)])
    assert (await fill(team, model))[1] == []


async def test_what_three_people_ask_directly_is_filed_for_all_without_their_words(team, model):
    for person in PEOPLE:
        await team.ask_directly(f"{LEAVE} zanzibar", person)
    _, held = await fill(team, model)
    assert held == [RULE]
    assert "zanzibar" not in model.asked("Filing")[-1]


async def test_a_passage_that_fewer_asked_about_directly_is_not(team, model):
    for person, question in zip(PEOPLE, (LEAVE, LEAVE, HOTELS), strict=True):
        await team.ask_directly(question, person)
    assert (await fill(team, model))[1] == []
