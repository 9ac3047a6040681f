import numpy as np
import pytest

from core.cards import cards, lifecycle
from core.cards.cards import Actor
from core.learning.mining import duplicate_rules
from core.learning.report import report_text
from core.llm.claude import INDEX_MODEL, QUERY_MODEL
from tests.core.learning.conftest import DATE_RULE, HOTELS, LEAVE
from tests.servers.claude import Failure

LEAD = Actor("lead", "Lead")
OTHER_WORDS = "Say when each policy took effect."


async def complain(team, person="ada"):
    return await team.dislike(await team.ask(LEAVE, person))


async def card_in(team, status):
    card = await lifecycle.propose(team.db, DATE_RULE, LEAD)
    await lifecycle.move(team.db, card.id, status, LEAD)
    return card.id


async def test_a_clean_session_costs_no_call(team, model):
    await team.ask(HOTELS, after=await team.ask(LEAVE))
    await team.review()
    assert not model.asked("Lessons")


async def test_a_sessions_windows_take_one_cheap_call_once(team, model):
    model.teaches(DATE_RULE)
    first = await complain(team)
    await team.ask("No, that is the old one.", after=first)
    await team.dislike(await team.ask(HOTELS, after=first))
    await team.review()
    await team.review()
    [request] = model.asked("Lessons")
    assert request.body["model"] == INDEX_MODEL
    assert "that is the old one" in request
    assert HOTELS in request
    assert await team.cards() == [(DATE_RULE, "candidate", 1)]


@pytest.mark.parametrize(
    "unusable", ["not JSON", {"lessons": [{"kind": "rule", "text": "Be brief.", "windows": [9]}]}]
)
async def test_unusable_output_takes_one_strong_call(team, model, unusable):
    outputs = iter([unusable, {"lessons": [{"kind": "rule", "text": DATE_RULE, "windows": [1]}]}])
    model.says["Lessons"] = lambda _: next(outputs)
    await complain(team)
    await team.review()
    assert [r.body["model"] for r in model.asked("Lessons")] == [INDEX_MODEL, QUERY_MODEL]
    assert await team.cards() == [(DATE_RULE, "candidate", 1)]


async def test_output_that_stays_unusable_is_not_paid_for_again(team, model):
    model.says["Lessons"] = "not JSON"
    await complain(team)
    await team.review()
    await team.review()
    assert len(model.asked("Lessons")) == 2


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Say that leave is 30 days.", "fact"),
        ("Call Ada by her first name.", "personal"),
        ("Remind people that hotels are refunded up to 140 euros.", "rule"),
        ("Send people to https://example.com/form first.", "rule"),
    ],
)
async def test_facts_and_the_text_of_documents_become_no_card(team, model, text, kind):
    model.teaches(text, kind=kind)
    await complain(team)
    await team.review()
    assert model.asked("Lessons")
    assert await team.cards() == []


async def test_a_rule_seen_again_reinforces_its_card(team, model):
    model.teaches(DATE_RULE)
    await complain(team)
    await complain(team, "bo")
    await team.review()
    assert not model.asked("Comparison")
    model.teaches(OTHER_WORDS)
    model.relates(1, "same")
    await complain(team, "cy")
    await team.review()
    assert await team.cards() == [(DATE_RULE, "candidate", 3)]


@pytest.mark.parametrize("relation", ["opposite", "supersedes"])
async def test_approving_a_card_retires_the_one_that_it_cannot_stand_beside(team, model, relation):
    old = await card_in(team, "confirmed")
    model.teaches("Never give the date of a policy.")
    model.relates(old, relation)
    await complain(team)
    await team.review(confirm_at=1)
    assert [status for _, status, _ in await team.cards()] == ["confirmed", "candidate"]
    await lifecycle.move(team.db, old + 1, "confirmed", LEAD)
    assert [status for _, status, _ in await team.cards()] == ["retired", "confirmed"]
    for status in ("candidate", "confirmed"):
        await lifecycle.move(team.db, old, status, LEAD)
    assert [status for _, status, _ in await team.cards()] == ["confirmed", "retired"]


@pytest.mark.parametrize("status", ["rejected", "retired"])
async def test_what_a_person_turned_down_does_not_come_back(team, model, status):
    model.teaches(OTHER_WORDS)
    model.relates(await card_in(team, status), "same")
    await complain(team)
    await team.review(confirm_at=1)
    assert await team.cards() == [(DATE_RULE, status, 2)]


@pytest.mark.parametrize("unusable", ["not JSON", {"verdicts": [{"card": 7, "relation": "same"}]}])
async def test_a_rule_waits_for_its_verdict(team, model, unusable):
    rejected = await card_in(team, "rejected")
    model.teaches(OTHER_WORDS)
    model.says["Comparison"] = unusable
    await complain(team)
    await complain(team, "bo")
    await team.review()
    assert len(await team.cards()) == 1
    assert len(model.asked("Comparison")) == 2
    model.relates(rejected, "opposite")
    await team.review()
    assert (await team.cards())[1] == (OTHER_WORDS, "candidate", 2)


async def test_words_and_vectors_both_reach_the_shortlist(team, monkeypatch):
    texts = [f"Follow custom {n}." for n in range(30)] + ["Write dates in full.", "Say when."]
    held = [await lifecycle.propose(team.db, text, LEAD) for text in texts]

    async def embed(texts):
        return np.array([[1.0, 0] if t in (DATE_RULE, "Say when.") else [0, 1.0] for t in texts])

    monkeypatch.setattr(team.desk.library.search, "embed", embed)
    near = await duplicate_rules.shortlist(team.desk.library, DATE_RULE, held)
    assert [card.text for card in near[:2]] == ["Write dates in full.", "Say when."]
    assert len(near) == duplicate_rules.SHORTLIST


async def test_confirm_at_is_off_by_default_and_needs_different_people(team, model):
    model.teaches(DATE_RULE)
    await complain(team)
    await complain(team)
    await team.review(confirm_at=2)
    await complain(team, "bo")
    await team.review()
    assert await team.cards() == [(DATE_RULE, "candidate", 3)]
    report = await team.review(confirm_at=2)
    assert await team.cards() == [(DATE_RULE, "confirmed", 3)]
    assert "which `confirm_at` has put in force" in report_text.text_of(report_text.summary(report))
    await lifecycle.move(team.db, 1, "candidate", LEAD)
    await team.review(confirm_at=2)
    assert await team.cards() == [(DATE_RULE, "candidate", 3)]


async def test_the_cap_stops_the_work_and_keeps_it(team, model):
    ledger = team.desk.claude.ledger

    def teach_and_run_out(_):
        ledger.caps["learning"] = 0
        return {"lessons": [{"kind": "rule", "text": DATE_RULE, "windows": [1]}]}

    model.says["Lessons"] = teach_and_run_out
    model.says["RuleSubject"] = {"is_general": False}
    await complain(team)
    await complain(team, "bo")
    report = await team.review()
    assert "today's learning budget is spent" in report_text.text_of(report_text.summary(report))
    assert report.found.not_previewed == {1: "today's learning budget is spent"}
    assert await team.cards() == [(DATE_RULE, "candidate", 1)]
    assert (await team.ask(HOTELS)).answer.route == "sources"

    ledger.caps["learning"] = 5
    model.teaches(DATE_RULE)
    assert not (await team.review()).found.stopped
    assert len(model.asked("Lessons")) == 2
    assert await team.cards() == [(DATE_RULE, "candidate", 2)]


async def test_an_outage_loses_no_window(team, model):
    model.says["Lessons"] = Failure(401)
    await complain(team)
    assert (await team.review()).found.stopped.kind == "key_refused"
    model.teaches(DATE_RULE)
    await team.review()
    assert (await cards.get(team.db, 1)).text == DATE_RULE
