"""What a report tells a team lead: gaps, contradictions, wrong answers, cards and the trend."""

import pytest

from core.cards.cards import Actor
from core.chat import sessions
from core.dispatch.approvals.decision import decide_card
from core.learning import erasure
from core.learning.period import WEEK
from core.learning.report import report_text
from core.memory import notes
from core.memory.answers import Answer, Citation
from core.memory.history import exchanges
from core.memory.keyword_ranking import stored_terms
from core.memory.wiki import claims
from core.memory.wiki.claims import NewClaim
from tests.core.learning.conftest import BONUS, DATE_RULE, HOTELS, LEAVE
from tests.core.memory.wiki.test_claims import miss_in_search

PENSION = "Is there a pension?"
HR = {"audience": "slack:C0HR", "hidden": ()}


@pytest.fixture
def settings():
    return {"restricted": [{"path": "hr"}]}


def post_of(report):
    return report_text.text_of(report_text.summary(report))


async def given(team, question, outcome, citations=()):
    answer = Answer("So.", "sources" if citations else "none", citations, declared=outcome)
    trace = await exchanges.add(team.db, question, team.open, "ada", question, answer)
    return await exchanges.get(team.db, trace)


async def claim(team, exchange, citation):
    new = NewClaim("Leave", citation.quote, (citation.evidence,), stored_terms(citation.quote))
    return await claims.add(team.db, exchange.scope, exchange, new)


def settles(model, *words):
    """Have a question count as settled once its passages or notes hold one of these words."""
    model.says["NoGaps"] = lambda data: {
        "no_gaps": [
            {"message": m["message"], "kind": "settled"}
            for m in data["messages"]
            if any(word in str([m["passages"], m["notes"]]) for word in words)
        ]
    }


async def test_counts_and_gaps_go_by_outcome(team):
    cited = (Citation("passage", "leave.md", None, "", "25 days"),)
    await given(team, "Paternity leave?", "not_found", cited)
    await given(team, "Leave and sabbaticals?", "partial", cited)
    await given(team, "Which limit?", "asked_back")
    await given(team, "Book a train", "cannot")
    await given(team, "Sum this up", "chat")
    await team.ask(LEAVE)
    report = await team.review()
    assert {gap.name for gap in report.missing} == {"Paternity leave?", "Leave and sabbaticals?"}
    assert "**20% answered**" in post_of(report)
    assert f"**{report_text.CANNOT}**\n\n- **Book a train**" in post_of(report)


async def test_what_a_restricted_document_or_a_later_note_answers_is_no_gap(team, model):
    settles(model, "90210", "Nest")
    await given(team, BONUS, "not_found")
    await team.ask(PENSION)
    for _ in range(2):
        report = await team.review()
    assert [gap.name for gap in report.missing] == [PENSION]
    assert len(model.asked("NoGaps")) == 1
    assert "90210" not in team.kept()
    note = await notes.propose(team.db, "m", team.open, "bo", "Bo", "Our pension is with Nest.")
    await notes.decide(team.db, note.id, is_approved=True)
    report = await team.review()
    assert report.missing == []
    assert "Not listed: 2 questions that a document or note can answer today" in post_of(report)


async def test_a_colleague_s_answer_stands_beside_its_gap_until_it_is_deleted(team, model):
    model.sorts({"Yes, with <Nest>.": "answer", "Ask Zanzibar.": "answer"})
    asked = await team.ask(PENSION)
    answer = await team.say("Yes, with <Nest>.", after=asked)
    await team.say("One sec", after=asked)
    await team.say("Ask Zanzibar.", after=await team.ask(PENSION, **HR))
    assert "1 question\n  - Bo said: “Yes, with \\<Nest>.”" in post_of(await team.review())
    assert "Nest" in team.kept()
    assert "Zanzibar" not in team.kept()
    await sessions.remove(team.db, answer)
    await erasure.lost(team.desk.library, team.desk.home)
    assert "Nest" not in team.kept()


async def test_the_judge_sees_the_thread_and_only_a_wrong_answer_s_own_claims_go(
    team, model, monkeypatch
):
    first = await team.ask(LEAVE)
    right = await claim(team, first, first.answer.citations[0])
    miss_in_search(team, monkeypatch)
    second = await team.ask("And how many days of leave for interns?", after=first)
    assert second.answer.citations[0].claim == right
    await claim(team, second, second.answer.citations[0])
    model.says["Judgement"] = lambda case: {
        "verdict": "unsupported" if LEAVE in str(case["thread"]) else "sound",
        "reason": "No source names interns.",
    }
    post = post_of(await team.review())
    assert "**Says what no source does.** No source names interns." in post
    assert [one.id for one in await claims.every(team.db, team.open)] == [right]


async def test_contradictions_show_both_quotes_while_they_stand_and_are_in_scope(
    team, model, folder
):
    asked = [await team.ask(LEAVE), await team.ask(HOTELS), await team.ask(BONUS, **HR)]
    leave, hotels, bonus = (exchange.answer.citations[0] for exchange in asked)
    await given(team, "Both?", "answered", (leave, hotels))
    conflicts = [{"quote": 0, "other_quote": 1}, {"quote": 0, "other_quote": 9}]
    model.says["Judgement"] = {"verdict": "sound", "reason": "", "conflicts": conflicts}
    await claims.disagree(
        team.db, await claim(team, asked[0], leave), await claim(team, asked[2], bonus)
    )
    report = await team.review()
    both = f"**leave.md** says “{leave.quote}”, but **travel.md** says “{hotels.quote}”"
    assert both in post_of(report)
    assert "90210" not in team.kept()
    assert f"but **hr/pay.md** says “{bonus.quote}”" in await team.page_for(report, **HR)
    (folder / "travel.md").write_text("# Travel\n\nAsk first.\n")
    await team.desk.library.indexer.sync()
    assert (await team.review()).contradictions == []


async def test_a_card_s_complaint_has_stopped_unless_it_is_about_a_later_answer(team, model):
    model.teaches(DATE_RULE)
    await team.dislike(await team.ask(LEAVE))
    await team.review()
    earlier = await team.ask(HOTELS)
    await decide_card(team.desk.db, team.desk.home, 1, "confirmed", Actor("lead", "Lead"))
    assert "Too early to tell." in post_of(await team.review())
    await team.db.execute("UPDATE traces SET at = at - 5 * 86400")
    await team.db.execute("UPDATE card_changes SET at = at - 5 * 86400")
    await team.dislike(earlier)
    assert "**Stopped:** not raised since its approval." in post_of(await team.review())
    await team.dislike(await team.ask(LEAVE, "bo"))
    assert "**Not stopped:** raised again in 1 conversation." in post_of(await team.review())


async def test_later_weeks_show_the_trend_and_the_topics_asked_most(team, model):
    model.names_all("Benefits")
    for week in ([PENSION], [PENSION, HOTELS], [LEAVE, LEAVE]):
        await team.db.execute("UPDATE traces SET at = at - ?", WEEK + 60)
        for question in week:
            await team.ask(question)
    post = post_of(await team.review())
    assert "Answered, week by week: 0% → 50% → 100%" in post
    assert "**Asked most**\n\n- **Benefits**: 2 questions" in post


async def test_memory_that_only_cost_something_shows_a_loss(team, monkeypatch):
    first = await team.ask(LEAVE)
    await team.desk.memory.maintain_once()
    await claim(team, first, first.answer.citations[0])
    miss_in_search(team, monkeypatch)
    second = await team.ask("How many days of leave a year?")
    [upkeep] = [s for s in await team.desk.claude.ledger.spend() if s.purpose == "wiki"]
    cost = upkeep.input + upkeep.cached + upkeep.output + second.answer.trace.memory_tokens
    cost += sum(j.tokens.total for j in second.answer.trace.judgements if j.purpose == "recall")
    assert (second.answer.route, second.answer.trace.memory_tokens > 0) == ("wiki", True)
    status = await team.desk.memory.status(team.open)
    assert (status.hits, status.tokens_saved) == (0, -cost)
    post = post_of(await team.review())
    assert "0% from memory" in post
    assert f"Memory cost {cost:,} tokens more than it saved" in post
