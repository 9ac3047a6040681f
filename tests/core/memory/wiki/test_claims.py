import json

import pytest

from core.agent.method import Method
from core.llm.ledger import Charge
from core.memory.judge import Judge
from core.memory.wiki import claim_extraction, claims
from tests.core.memory.team import (
    BONUS,
    DIRECT,
    DOCUMENTS,
    HOTELS,
    HR,
    LEAVE,
    OPEN,
    PARAPHRASE,
    PUBLIC,
    RULE,
    WHOLE,
    cheap_model,
    filed,
)
from tests.servers.claude import Cite, Failure, Reply, Use


def requests_for(shape, server):
    return [r for r in server.requests if r.schema and r.schema["title"] == shape]


def miss_in_search(team, monkeypatch):
    """From now on the first search finds nothing, as for a question that needs research."""

    async def nothing(*_):
        return []

    monkeypatch.setattr(team.desk.agent, "_method", Method(first_search=nothing))


async def test_a_claim_that_search_also_finds_is_not_shown_or_filed_again(team, claude_server):
    await team.learn(LEAVE)
    assert (await team.learn(PARAPHRASE)).route == "sources"
    assert "<claim" not in claude_server.requests[-1]
    assert "UnusedFacts" not in [request.schema["title"] for request in claude_server.judged]
    assert len(requests_for("Filing", claude_server)) == 1


@pytest.mark.parametrize("judged", [{"unused": [1]}, Reply("not JSON")])
async def test_a_claim_stays_out_unless_it_bears_on_the_question(
    team, claude_server, monkeypatch, judged
):
    await team.learn(LEAVE)
    miss_in_search(team, monkeypatch)
    claude_server.judges["UnusedFacts"] = judged
    assert (await team.ask(PARAPHRASE)).route == "none"
    assert RULE not in claude_server.requests[-1]


@pytest.mark.parametrize("research", [[], [Use("search", query="leave")]])
async def test_a_claim_that_fits_no_better_than_a_hit_is_judged_only_if_it_took_research(
    team, claude_server, research
):
    claude_server.script(*research, Cite(RULE))
    await team.learn(LEAVE)
    await team.change_files({"sick.md": "Days of sick leave are paid."})
    hits = await team.desk.library.search.find(OPEN, "sick")
    judge = Judge(team.desk.claude, Charge("answer"), 60)
    briefing = await team.desk.memory.brief_after_search(
        judge, OPEN, "Days of sick leave?", (), [h for h in hits if h.document.path == "sick.md"]
    )
    checks = [r for r in claude_server.judged if r.schema["title"] == "UnusedFacts"]
    assert len(checks) == len(briefing.claims) == len(research)


async def test_filing_shows_only_alike_claims_with_all_their_quotes(team, claude_server):
    sentences = ["Lost badges are replaced free.", "That needs a police report."]
    rival, other = "Lost badges are never replaced.", "Visitors wear yellow badges in the lobby."
    await team.change_files({"badges.md": " ".join(sentences), "old.md": rival, "lobby.md": other})
    claude_server.script(Cite(sentences[0]), {"claims": [filed(sentences[0], quotes=sentences)]})
    await team.learn("Are lost badges free?")
    for quote, known in ((other, []), (rival, [sentences])):
        claude_server.script(Cite(quote))
        await team.learn(f"Is it true? {quote}")
        shown = json.loads(requests_for("Filing", claude_server)[-1].text)
        assert [claim["quotes"] for claim in shown["known"]] == known
        assert "Leave" in shown["concepts"]


async def test_a_note_hides_only_the_claims_that_it_corrects_while_it_stands(team, claude_server):
    await team.learn(LEAVE)
    await team.learn(HOTELS)
    claude_server.judges["Corrected"] = {"corrected": [1]}
    await team.learn("remember: Leave is now 30 days.", DIRECT)
    assert await team.claims(LEAVE) == [RULE], "a private note corrects nothing for others"
    await team.learn("remember: Leave is now 31 days.")
    assert await team.claims(LEAVE) == []
    assert RULE not in team.wiki_file("wiki.md")
    assert await team.claims(HOTELS)
    await team.learn("forget note 2")
    assert RULE in team.wiki_file("wiki.md")


async def test_a_concept_reads_as_prose_with_its_quotes_folded_away(team, claude_server):
    await team.ask(LEAVE)
    texts = ["Leave is 25 days.", "It is for everyone."]
    claude_server.script({"claims": [filed(RULE, text=text) for text in texts]})
    await team.settle()
    heading, prose, quotes = team.wiki_file("wiki.md").split("\n\n")[2:]
    assert (heading, prose) == ("## Leave", r"Leave is 25 days. \[1\] It is for everyone. \[2\]")
    assert quotes.startswith(f"> [!quote]- Quotes\n> 1. “{RULE}” [[sources/leave.md")


async def test_a_claim_brings_what_search_missed_and_cites_the_document(
    team, claude_server, monkeypatch
):
    await team.ask(LEAVE)
    assert claude_server.count == 1
    await team.settle()
    miss_in_search(team, monkeypatch)
    answer = await team.learn(PARAPHRASE)
    assert (answer.route, answer.trace.model_calls, answer.trace.files_read) == ("wiki", 1, [])
    assert [(c.path, c.quote) for c in answer.citations] == [("leave.md", RULE)]
    assert len(requests_for("Filing", claude_server)) == 1
    assert await team.claims(HOTELS) == []
    status = await team.desk.memory.status(OPEN)
    assert (status.concepts, status.claims, status.hits, status.questions) == (1, 1, 0, 2)


@pytest.mark.parametrize(
    "claim",
    [
        filed("Everyone gets 30 days of leave a year."),
        filed("Hotels are refunded up to 140 euros a night."),
        filed(RULE, quotes=[]),
        filed(RULE, quotes=[" "]),
        filed(RULE, quotes=[RULE, "And a pony."]),
        filed(RULE, text="Everyone gets 26 days."),
        filed(RULE, concept=" - "),
    ],
)
async def test_a_claim_that_its_passage_does_not_prove_is_refused(team, claude_server, claim):
    await team.ask(LEAVE)
    claude_server.script({"claims": [claim, filed(RULE, "Holidays", text="Leave is 25 days.")]})
    await team.settle()
    assert (await team.desk.memory.status(OPEN)).claims == 1
    assert await team.claims(LEAVE) == ["Leave is 25 days."]


@pytest.mark.parametrize(
    ("quote", "right", "wrong"),
    [
        (
            "Leave accrues at 2.5 days a month.",
            "Each month earns 2.5 days.",
            "Each month earns 25 days.",
        ),
        (
            "Leave pay rises by 1.5% a year.",
            "The yearly rise is 1.5 percent.",
            "The yearly rise is 15%.",
        ),
        ("Leave needs 3 weeks of notice.", "The notice is three weeks.", "The notice is 3 months."),
        (
            "Leave pay is 1,200 euros.",
            "In 2026 the pay is 1200 euros.",
            "In 2025 the pay is 1200 euros.",
        ),
    ],
)
async def test_a_claim_is_held_to_the_figure_check(team, claude_server, quote, right, wrong):
    await team.change_files({"leave.md": f"# Leave in 2026\n\n{quote}\n"})
    claude_server.script(Cite(quote, quote))
    await team.ask("What are the rules on leave?")
    claude_server.script({"claims": [filed(quote, text=wrong), filed(quote, text=right)]})
    await team.settle()
    assert [claim.text for claim in await claims.every(team.desk.db, OPEN)] == [right]


async def test_a_fragment_is_held_as_its_whole_sentence_and_found_by_keywords(team, claude_server):
    await team.ask(LEAVE)
    claude_server.script({"claims": [filed("25  days", text=RULE, keywords=["vacation"])]})
    await team.settle()
    assert await team.claims("Vacation?") == [RULE]
    await team.change_files({"leave.md": "# Leave\n\nNobody gets 25 days of leave a year."})
    assert await team.claims("Vacation?") == []


async def test_concepts_merge_link_and_show_disagreement(team, claude_server):
    await team.learn(HOTELS)
    await team.learn(LEAVE)
    rival = "Staff get 28 days of leave."
    await team.change_files({"old.md": rival})
    claude_server.script(Cite(rival))
    await team.ask("What do staff get?")
    claim = filed(rival, "leave", related=["Travel", "Nowhere"], contradicts=[1, 99])
    claude_server.script({"claims": [claim]})
    await team.settle()
    known = json.loads(requests_for("Filing", claude_server)[-1].text)["known"]
    assert [claim["text"] for claim in known] == [RULE]
    page, reply = team.wiki_file("wiki.md"), await team.ask("wiki days of leave")
    assert page.lower().count("## leave") == 1
    assert page.count("**Disagrees**") == reply.count("Disagrees") == 2
    assert all(link in page for link in ("[[#Travel]]", "[[#Leave]]", "[[sources/old.md.md|"))
    assert "nowhere" not in (page + reply).lower()
    assert "See also: Travel" in reply
    assert await team.claims("staff") == [rival, RULE]
    await team.change_files({"old.md": None})
    assert "Disagrees" not in await team.ask("wiki leave")


async def test_filing_the_same_answer_again_adds_nothing(team, claude_server):
    await team.learn(LEAVE)
    await claim_extraction.queue(team.desk.db, await team.trace())
    await team.settle()
    assert len(requests_for("Filing", claude_server)) == 1
    assert await team.claims(LEAVE) == [RULE]


async def test_the_job_waits_for_budget_and_through_an_outage(team, db, claude_server):
    await team.ask(LEAVE)
    await team.desk.claude.ledger.reserve(Charge("wiki"), "any", 100)
    await team.settle()
    assert claude_server.count == 1
    assert await team.route(HOTELS) == "sources"
    await db.execute("DELETE FROM spend")
    for _ in range(claim_extraction.ATTEMPTS + 1):
        claude_server.script(Failure(401))
        await team.desk.memory.maintain_once()
    await team.settle()
    assert (await team.desk.memory.status(OPEN)).claims == 2


async def test_unusable_output_is_given_up_and_blocks_nothing(team, db, claude_server):
    await team.ask(LEAVE)
    await team.ask(HOTELS)
    claude_server.script(*[Reply("not JSON")] * claim_extraction.ATTEMPTS)
    await team.settle()
    assert not await claim_extraction.is_waiting(db)
    assert await team.ask("wiki") == "Say `wiki` and a topic. The newest are: Travel."


async def test_an_edit_withdraws_claims_at_once_and_a_move_keeps_them(team, db, monkeypatch):
    await team.learn(LEAVE)
    await team.change_files({"leave.md": "# Foreword\n\nHello.\n\n" + DOCUMENTS["leave.md"]})
    await team.move("leave.md", "staff/leave.md")
    await team.settle()
    miss_in_search(team, monkeypatch)
    answer = await team.ask(PARAPHRASE)
    assert (answer.route, answer.citations[0].path) == ("wiki", "staff/leave.md")
    await team.change_files({"staff/leave.md": DOCUMENTS["leave.md"].replace("25", "28")})
    assert await team.claims(LEAVE) == []
    await team.settle()
    assert "25 days" not in team.wiki_files()
    assert await db.value("SELECT count(*) FROM claims") == 0


async def test_a_claim_from_an_archived_document_says_so(team):
    await team.learn(LEAVE)
    await team.move("leave.md", "archive/leave.md")
    await team.settle()
    assert "(archived, " in team.wiki_file("wiki.md")
    assert "archived" in await team.ask("wiki leave")
    for question in (LEAVE, PARAPHRASE):
        assert (await team.ask(question)).citations[0].label == "archived"


async def test_claims_stay_within_their_audience_and_paths(team):
    await team.learn(LEAVE, DIRECT)
    await team.learn(BONUS, WHOLE)
    await team.learn(HOTELS)
    seen = {
        scope: [bool(await team.claims(question, scope)) for question in (LEAVE, BONUS, HOTELS)]
        for scope in (OPEN, DIRECT, HR, PUBLIC)
    }
    assert seen == {
        OPEN: [False, False, True],
        DIRECT: [True, False, True],
        HR: [False, True, True],
        PUBLIC: [False, False, False],
    }
    assert "nothing on that" in await team.ask("wiki pay")
    assert "90210" in await team.ask("wiki pay", HR)
    assert (await team.desk.memory.status(OPEN)).claims == 1


async def test_the_writer_of_an_open_claim_sees_nothing_restricted(team, claude_server):
    await team.change_files({"hr/plans.md": "# Falcon\n\nProject Falcon cuts days of leave."})
    await team.learn("What is Project Falcon?", WHOLE)
    claude_server.script(Cite(RULE))
    await team.learn("Before Falcon, how many days of leave?", WHOLE)
    assert "Falcon" not in requests_for("Filing", claude_server)[-1]
    assert await team.claims(LEAVE) == [RULE]


async def test_an_answer_found_wrong_leaves_memory_even_through_its_repeat(team):
    await team.learn(LEAVE)
    await team.learn(PARAPHRASE)
    assert await team.route(LEAVE) == "repeat"
    await team.desk.memory.drop(await team.trace())
    assert await team.claims(LEAVE) == []
    assert await team.route(LEAVE) == "sources"


async def test_an_answer_dropped_while_it_is_filed_leaves_no_claim(team, claude_server):
    async def drop_meanwhile(request):
        await team.desk.memory.drop(await team.trace())
        return cheap_model(request)

    await team.ask(LEAVE)
    claude_server.script(drop_meanwhile)
    await team.settle()
    assert await team.claims(LEAVE) == []


async def test_a_summary_is_made_once_per_content_and_goes_with_it(team, claude_server):
    await team.settle()
    await team.change_files({"copy.md": DOCUMENTS["travel.md"]})
    await team.move("travel.md", "trips.md")
    await team.settle()
    assert len(requests_for("Summary", claude_server)) == 2
    assert team.wiki_file("index.md").count("About Travel Hotels") == 2
    await team.change_files({"trips.md": "Nothing is refunded."})
    documents = await team.desk.library.catalog.documents(WHOLE)
    found = await (await team.desk.memory.brief(OPEN, "")).summaries(documents)
    assert [d.path for d in documents if d.id in found] == ["copy.md", "leave.md"]


async def test_summaries_leave_some_budget_to_the_wiki(team, claude_server):
    await team.desk.claude.ledger.reserve(Charge("summary"), "any", 1.6)
    await team.learn(LEAVE)
    assert await team.claims(LEAVE) == [RULE]
    assert not requests_for("Summary", claude_server)


async def test_a_claim_that_the_model_writes_twice_is_filed_once(team, claude_server):
    claude_server.structured = lambda request: {"claims": [filed(RULE)] * 3}
    await team.learn(LEAVE)
    assert await team.claims(LEAVE) == [RULE]
