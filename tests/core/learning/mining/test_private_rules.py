"""Where a rule is shown and obeyed when it was learned in a place that not everybody sees."""

from dataclasses import replace

import pytest

from core.access import Scope
from core.cards.cards import Actor
from core.dispatch.approvals.decision import decide_card
from core.dispatch.commands import rule
from core.dispatch.jobs import retention
from core.learning.report import report_text
from tests.core.learning.conftest import BONUS, DATE_RULE, LEAVE

LEAD = Actor("lead", "Lead")
CARRY = "For questions on holidays, mention carry-over."
HR = {"audience": "slack:C0HR", "hidden": ()}


@pytest.fixture
def settings():
    return {"restricted": [{"path": "hr"}]}


@pytest.fixture(autouse=True)
def teaching(model):
    model.teaches(CARRY)


async def rules_in(team, **scope):
    return list((await team.desk.memory.brief(replace(team.open, **scope), LEAVE)).rules)


async def complain_directly(team, *people, **how):
    for person in people:
        await team.dislike(await team.ask_directly(LEAVE, person, **how))


async def test_a_rule_from_a_private_channel_is_shown_and_obeyed_only_there(team):
    await team.dislike(await team.ask(BONUS, **HR))
    report = await team.review()
    assert CARRY in await team.page_for(report, **HR)
    assert "1 card from private conversations" in report_text.text_of(report_text.summary(report))
    await decide_card(team.desk.db, team.desk.home, 1, "confirmed", LEAD)
    await team.review()
    assert "carry" not in team.kept()
    assert await rules_in(team, **HR) == [CARRY]
    assert await rules_in(team) == await rules_in(team, audience="slack:C0HR") == []


async def test_a_rule_from_direct_messages_is_for_everyone_once_three_people_raise_it(team):
    await complain_directly(team, "ada", "bo")
    await complain_directly(team, "hilda", hidden=())
    await team.review()
    assert "carry" not in team.kept()
    await complain_directly(team, "cy")
    await team.review()
    assert await team.cards() == [(CARRY, "candidate", 3), (CARRY, "candidate", 1)]
    assert team.kept().count(CARRY) == 2  # In the report and in its dated copy.
    await decide_card(team.desk.db, team.desk.home, 1, "confirmed", LEAD)
    assert await rules_in(team) == [CARRY]


async def test_no_count_opens_a_rule_with_a_name_in_it(team, model):
    model.teaches("Mention carry-over before Zanzibar.")
    await complain_directly(team, "ada", "bo", "cy")
    await team.review()
    assert "Zanzibar" not in team.kept()


async def test_a_private_card_that_expired_goes_with_its_transcripts(team):
    await complain_directly(team, "ada")
    await team.review()
    await decide_card(team.desk.db, team.desk.home, 1, "retired", LEAD)
    await team.db.execute("UPDATE cards SET changed_at = 0")
    await retention.prune(
        team.desk.library, team.desk.memory, team.desk.home, team.desk.options.retention_days
    )
    assert await team.cards() == []


async def test_a_rule_that_was_approved_for_one_person_spreads_by_no_count(team):
    await complain_directly(team, "ada")
    await team.review(confirm_at=1)
    await complain_directly(team, "bo", "cy", "dee")
    await team.review()
    assert await team.cards() == [(CARRY, "confirmed", 1), (CARRY, "candidate", 3)]
    assert (await rules_in(team), await rules_in(team, audience="ada")) == ([], [CARRY])
    await retention.erase(
        team.desk.library, team.desk.memory, team.desk.claude.ledger, team.desk.home, "ada"
    )
    assert await team.cards() == [(CARRY, "candidate", 3)]


async def test_an_open_rule_keeps_out_of_narrower_places_and_outlives_a_new_restriction(team):
    await team.dislike(await team.ask(LEAVE))
    await team.review(confirm_at=1)
    assert await rules_in(team, hidden=("hr", "board")) == [CARRY]
    assert await rules_in(team, only=("travel.md",)) == []


async def test_a_private_rule_that_is_said_openly_gets_an_open_card_in_the_open_words(team, model):
    model.teaches("Mention carry-over before Zanzibar.")
    await complain_directly(team, "ada")
    await team.review()
    model.teaches(CARRY)
    model.relates(1, "same")
    await team.dislike(await team.ask(LEAVE, "bo"))
    report = await team.review()
    assert "Zanzibar" not in team.kept() + await team.offer(2, report)
    await decide_card(team.desk.db, team.desk.home, 2, "confirmed", LEAD)
    assert [status for _, status, _ in await team.cards()] == ["retired", "confirmed"]


async def test_a_private_rule_retires_none_that_is_for_everyone(team, model):
    await decide_card(
        team.desk.db,
        team.desk.home,
        (await rule.propose(team.desk.db, DATE_RULE, LEAD)).id,
        "confirmed",
        LEAD,
    )
    model.relates(1, "opposite")
    await complain_directly(team, "ada")
    await team.review()
    await decide_card(team.desk.db, team.desk.home, 2, "confirmed", LEAD)
    assert await rules_in(team, audience="ada") == [DATE_RULE, CARRY]
    assert (await team.desk.memory.brief(Scope(), LEAVE)).rules == [DATE_RULE]


async def test_a_rule_about_an_attachment_is_dropped(team):
    first = await team.ask("Hello!")
    await team.desk.library.attachments.add(first.scope, "m", "ada", "a.txt", b"Zanzibar is far.")
    await team.dislike(await team.ask("Is Zanzibar far?", after=first))
    await team.review()
    assert await team.cards() == []
