"""What reports and cards show of private, restricted, deleted and erased conversations."""

import pytest

from core.cards import cards
from core.cards.cards import Actor
from core.dispatch.approvals.decision import decide_card
from core.dispatch.commands import rule
from core.dispatch.jobs import retention
from core.learning import erasure
from core.learning.proposals import previews
from core.learning.report import report_text
from core.memory.history import exchanges
from tests.core.learning.conftest import BONUS, DATE_RULE, LEAVE
from tests.core.learning.report.test_report import PENSION

SECRETS = ("90210", "bonus", "pay.md", "Zanzibar")


@pytest.fixture
def settings():
    return {"restricted": [{"path": "hr", "channels": ["slack:C0HR"]}]}


@pytest.fixture(autouse=True)
def echoing(model):
    """A model that repeats all that it is shown, wherever it can."""
    model.says["Judgement"] = lambda case: {"verdict": "wrong_citation", "reason": str(case)[:300]}
    model.says["Topics"] = lambda data: {
        "topics": [{"name": q["question"], "questions": [q["number"]]} for q in data["questions"]]
    }


async def test_private_and_restricted_conversations_appear_only_as_counts(team, model):
    model.teaches("Say that the bonus is secret.", DATE_RULE)
    await team.ask(LEAVE)
    await team.dislike(await team.ask(BONUS, audience="slack:C0HR", hidden=()))
    await team.dislike(await team.ask(BONUS, hidden=()))
    await team.dislike(await team.ask_directly("Can I move to Zanzibar?"))
    await team.ask("Is Zanzibar closing?", audience="slack:C0BOARD")
    report = await team.review()
    [general] = report.waiting
    assert (general.text, general.observations) == (DATE_RULE, 3)
    card = await team.offer(general.id, report)
    assert "I do not link to 3 conversations" in card
    assert "No preview: its question comes from a private or restricted conversation" in card
    chart = (team.desk.home.outputs / "eval-chart.png").read_text()
    shown = "\n".join([team.kept(), report_text.text_of(report_text.summary(report)), card, chart])
    assert not [secret for secret in SECRETS if secret in shown]
    assert "**5 questions**" in shown
    assert "2 questions, asked in private" in shown
    assert "3 answers given in private" in shown

    in_hr = await team.page_for(report, audience="slack:C0HR", hidden=())
    assert "hr/pay.md" in in_hr
    assert "Zanzibar" not in in_hr
    assert "leave" not in (await team.page_for(report, only=("travel.md",))).lower()


async def test_a_topic_from_direct_messages_is_named_once_three_people_raise_it(team, model):
    model.names_all("Retirement")
    for person in ("ada", "ada", "bo"):
        await team.ask_directly(PENSION, person)
    await team.ask_directly(PENSION, "hilda", hidden=())
    await team.review()
    assert "Retirement" not in team.kept()
    await team.ask_directly(PENSION, "cy")
    await team.review()
    assert "**Retirement**: 4 questions from 3 people, all in direct messages" in team.kept()
    assert PENSION not in team.kept()


async def test_a_topic_is_not_named_after_what_one_person_wrote(team, model):
    model.names_all("Pension in Zanzibar")
    for person, text in [("ada", PENSION), ("bo", PENSION), ("cy", "A pension in Zanzibar?")]:
        await team.ask_directly(text, person)
    await team.review()
    assert "Zanzibar" not in team.kept()


async def test_open_and_private_questions_never_share_a_request(team, model):
    await team.ask(PENSION)
    await team.ask_directly("Can I move to Zanzibar?")
    await team.review()
    in_open, _ = model.asked("Topics")
    assert PENSION in in_open
    assert "Zanzibar" not in in_open


async def reviewed(team, model):
    model.teaches(DATE_RULE)
    exchange = await team.dislike(await team.ask(LEAVE), "bo")
    await team.ask("Any exceptions to that?", after=exchange)
    await team.review()
    assert LEAVE in team.kept()
    assert await previews.stored(team.db, 1)
    return exchange


async def assert_gone(team):
    assert LEAVE not in team.kept()
    assert "25 days" not in team.kept()
    assert "**2 questions**" in team.kept()
    assert not await team.db.rows("SELECT 1 FROM previews")
    assert not (team.desk.home.outputs / "eval-chart.png").exists()


async def test_a_document_that_becomes_restricted_leaves_the_reports(team, model, folder):
    await reviewed(team, model)
    (folder / "leave.md").rename(folder / "hr/leave.md")
    await team.desk.library.indexer.sync()
    await erasure.lost(team.desk.library, team.desk.home)
    await assert_gone(team)
    await team.review()
    assert not [text for text in ("leave", "exceptions") if text in team.kept()]


async def test_a_question_with_an_attachment_is_only_counted(team):
    first = await team.ask("Hello!")
    await team.desk.library.attachments.add(first.scope, "m", "ada", "a.txt", b"Zanzibar is far.")
    await team.dislike(await team.ask("Is Zanzibar far?", after=first))
    await team.review()
    assert "1 answer given in private" in team.kept()
    assert "Zanzibar" not in team.kept()


async def test_a_deleted_question_leaves_the_reports(team, model):
    await exchanges.forget_question(team.db, (await reviewed(team, model)).message)
    await retention.prune(
        team.desk.library, team.desk.memory, team.desk.home, team.desk.options.retention_days
    )
    await assert_gone(team)


async def test_past_retention_a_card_keeps_only_its_count(team, model):
    await reviewed(team, model)
    for table in ("traces", "observations"):
        await team.db.execute(f"UPDATE {table} SET at = 0")
    await retention.prune(
        team.desk.library, team.desk.memory, team.desk.home, team.desk.options.retention_days
    )
    await assert_gone(team)
    assert await cards.evidence(team.db, 1) == [cards.Observation(None, None, None, "thumbs-down")]


async def test_erasing_a_person_takes_their_questions_proposals_and_name(team, model):
    await reviewed(team, model)
    ada = Actor("ada", "Ada Lovelace")
    await rule.propose(team.desk.db, "Call me Countess.", ada)
    await decide_card(
        team.desk.db,
        team.desk.home,
        (await rule.propose(team.desk.db, "Be brief.", ada)).id,
        "confirmed",
        ada,
    )
    await retention.erase(
        team.desk.library, team.desk.memory, team.desk.claude.ledger, team.desk.home, "ada"
    )
    await assert_gone(team)
    assert await team.cards() == [(DATE_RULE, "candidate", 1), ("Be brief.", "confirmed", 0)]
    assert {change.why for change in await cards.status_changes(team.db, 3)} == {Actor()}


async def test_a_preview_goes_when_the_text_that_it_quotes_does(team, model, folder):
    await reviewed(team, model)
    (folder / "leave.md").write_text("# Leave\n\nEveryone gets 30 days of leave a year.\n")
    await team.desk.library.indexer.sync()
    await erasure.lost(team.desk.library, team.desk.home)
    assert not await previews.stored(team.db, 1)
