from core.cards.cards import Actor
from core.dispatch.approvals.decision import decide_card
from core.dispatch.commands import rule
from core.learning.period import DAY
from core.learning.report import report_text
from tests.core.learning.conftest import DATE_RULE, HOTELS, LEAVE
from tests.servers.claude import Cite

LEAD = Actor("lead", "Lead")


async def age(db, days):
    await db.execute("UPDATE cards SET changed_at = changed_at - ?", days * DAY)
    await db.execute("UPDATE observations SET at = at - ?", days * DAY)


async def test_a_candidate_expires_and_an_approved_card_is_only_pointed_out(team):
    for text in (DATE_RULE, "Be brief."):
        await rule.propose(team.desk.db, text, LEAD)
    await decide_card(team.desk.db, team.desk.home, 2, "confirmed", LEAD)
    await team.ask(LEAVE)
    await age(team.db, 29)
    assert len((await team.review()).waiting) == 1
    await age(team.db, 62)
    report = await team.review()
    assert [status for _, status, _ in await team.cards()] == ["retired", "confirmed"]
    assert "See whether card 2 can be retired" in report_text.text_of(report_text.summary(report))
    assert (await rule.propose(team.desk.db, DATE_RULE, Actor("bo"))).status == "candidate"


async def test_only_an_approved_rule_steers_and_the_users_text_keeps_its_bytes(team, claude_server):
    own = b"# Ours\r\n\r\nBe kind \xff.\r\n\r\n## Eval Insights\r\n\r\nold\r\n\r\n## More\r\nKept."
    team.desk.home.guidelines.write_bytes(own)
    await rule.propose(team.desk.db, DATE_RULE, LEAD)
    await team.ask(LEAVE)
    assert DATE_RULE not in claude_server.requests[-1]
    await team.review()
    await decide_card(team.desk.db, team.desk.home, 1, "confirmed", LEAD)
    await team.ask(LEAVE)
    assert DATE_RULE in claude_server.requests[-1].system
    assert "Weekly review" not in claude_server.requests[-1]
    written = team.desk.home.guidelines.read_bytes()
    assert written.startswith(own.partition(b"old")[0])
    assert written.endswith(b"\r\n\r\n## More\r\nKept.")
    assert f"- {DATE_RULE} (card 1)".encode() in written
    await decide_card(team.desk.db, team.desk.home, 1, "retired", LEAD)
    await team.ask(HOTELS)
    assert DATE_RULE not in claude_server.requests[-1]
    assert DATE_RULE.encode() not in team.desk.home.guidelines.read_bytes()


async def test_a_preview_shows_both_answers_and_touches_no_memory(team, model, claude_server):
    model.teaches(DATE_RULE)
    await team.dislike(await team.ask(LEAVE))
    tables = ("traces", "answers", "turns", "claims", "jobs", "replies")
    before = [await team.db.value(f"SELECT count(*) FROM {table}") for table in tables]
    claude_server.respond = lambda request: Cite("An undated policy gives 25 days.", "25 days")
    text = await team.offer(1, await team.review())
    assert DATE_RULE in claude_server.requests[-1].system
    assert text.endswith(
        f"**Preview**: “{LEAVE}”\n\nIt got:\n\n> Everyone gets 25 days of leave a year.\n\n"
        "Under this rule:\n\n> An undated policy gives 25 days."
    )
    assert [await team.db.value(f"SELECT count(*) FROM {table}") for table in tables] == before


async def test_long_answers_are_shown_where_they_differ(team, model, claude_server):
    model.teaches(DATE_RULE)
    opening = "Leave is described at some length. " * 20
    claude_server.script(Cite(f"{opening}It is 25 days.", "25 days"))
    await team.dislike(await team.ask(LEAVE))
    claude_server.respond = lambda request: Cite(f"{opening}It is undated.", "25 days")
    text = await team.offer(1, await team.review())
    assert "It is 25 days." in text
    assert "It is undated." in text


async def test_prewiki_files_are_capped_and_a_card_without_one_says_why(team, model, claude_server):
    model.teaches(DATE_RULE, "Be brief.")
    await team.dislike(await team.ask(LEAVE))
    await rule.propose(team.desk.db, "Use bullets.", LEAD)
    await team.review(previews=1)
    calls = claude_server.count
    report = await team.review(previews=1)
    assert claude_server.count == calls
    assert "No preview: there is no question behind it" in await team.offer(1, report)
    assert "**Preview**" in await team.offer(2, report)
    assert "No preview: one review makes at most 1" in await team.offer(3, report)
