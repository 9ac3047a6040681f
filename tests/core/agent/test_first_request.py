"""What reaches the model besides passages, and what the answer then depends on."""

import datetime
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image

from core.access import Scope
from core.chat.turns import Turn
from core.library.library import LibraryOptions
from core.memory.answers import Citation
from core.memory.briefing import Briefing, KnownClaim, Lead
from tests.core.agent.conftest import pdf
from tests.servers.claude import Cite, Failure, Reply, Use
from tests.servers.claude_rules import all_blocks

pytestmark = pytest.mark.usefixtures("handbook")
RIGHT = Cite("You get 25 days.", "25 days")
NOTE = Citation(
    "note", None, None, "Tom", "Annual leave is 26 days.", datetime.date(2026, 5, 4), note=3
)
THREAD = Scope(session="thread")


@pytest.fixture
def library_options():
    search = {"embedding_model": "", "archived": ["old"]}
    return LibraryOptions(search=search, ocr={"enabled": False})


@pytest.fixture
async def claim(ask, claude_server):
    claude_server.script(RIGHT)
    (citation,) = (await ask("annual leave")).citations
    return KnownClaim("Leave", "Leave is 25 days a year.", (replace(citation, claim=7),))


async def test_a_claim_answers_a_paraphrase_and_cites_the_page(ask, claude_server, claim):
    claude_server.script(RIGHT)
    answer = await ask("How much holiday?", briefing=Briefing(claims=[claim]))
    assert "Leave is 25 days a year." in claude_server.requests[-1]
    assert (answer.route, answer.citations) == ("wiki", claim.citations)


async def test_the_same_quote_among_the_passages_is_still_the_claims(ask, claude_server, claim):
    def cite_last(request):
        copies = [citation for citation in request.citable() if "25 days" in citation["cited_text"]]
        return Cite("You get 25 days.", copies[1])

    claude_server.script(cite_last)
    assert (await ask("annual leave", briefing=Briefing(claims=[claim]))).route == "wiki"


@pytest.mark.parametrize(
    "steps", [[Use("list_documents"), RIGHT], [Reply(RIGHT, Cite(" Ask.", "Requests go"))]]
)
async def test_a_tool_call_or_another_citation_is_no_wiki_hit(ask, claude_server, claim, steps):
    claude_server.script(*steps)
    assert (await ask("annual leave", briefing=Briefing(claims=[claim]))).route == "sources"


async def test_a_claim_whose_quote_has_gone_is_not_sent(ask, claude_server, claim, put_files):
    await put_files({"people/leave.md": None})
    await ask("How much holiday?", briefing=Briefing(claims=[claim]))
    assert "25 days" not in claude_server.requests[-1]


async def test_a_note_comes_first_and_a_saved_answer_cannot_be_cited(ask, claude_server, claim):
    lead = Lead("How much leave?", "It was settled in spring.", claim.citations)
    claude_server.script(Cite("26 days, as Tom noted on 4 May 2026.", "26 days"))
    answer = await ask("annual leave", briefing=Briefing(notes=[NOTE], leads=[lead]))
    request = claude_server.requests[-1]
    assert request.citable()[0]["cited_text"] == NOTE.quote
    assert "settled in spring" in request
    assert not any("spring" in citation["cited_text"] for citation in request.citable())
    assert (answer.route, answer.citations, answer.trace.flawed) == ("sources", (NOTE,), False)


async def test_rules_are_in_the_prompt_or_looked_up(ask, claude_server):
    async def find_rules(topic):
        return [f"Be kind about {topic}."]

    await ask("hotels", briefing=Briefing("Say Sir.", ["Use metric units."]), name="Tom")
    claude_server.script(Use("find_rules", topic="leave"))
    await ask("leave", briefing=Briefing("Say Sir.", ["Use metric units."], find_rules))
    plain, offered, told = claude_server.requests
    assert [part["text"].split()[-1] for part in plain.body["system"][1:]] == ["Sir.", "units."]
    assert plain.body["system"][:2] == offered.body["system"][:2]
    assert all("cache_control" in part for part in plain.body["system"])
    assert ("find_rules" in plain.tools, "find_rules" in offered.tools) == (False, True)
    assert told.tool_results == ["- Be kind about leave."]


async def test_a_figure_that_the_guidelines_ask_for_needs_no_citation(ask, claude_server):
    claude_server.script(Reply(RIGHT, " Questions? Call 4455."))
    answer = await ask("annual leave", briefing=Briefing("End with our number, 4455."))
    assert answer.trace.failed_checks == []


async def test_a_citation_carries_the_date_and_label(ask, claude_server, put_files):
    await put_files({"old/parking-2023.md": "# Parking\n\nParking costs 20 euros."})
    claude_server.script(Cite("In 2023 it cost €20.", "20 euros"))
    answer = await ask("What does parking cost?")
    (citation,) = answer.citations
    assert (citation.label, answer.trace.flawed) == ("archived", False)
    assert f"file time {citation.date}; ARCHIVED" in claude_server.requests[0]


async def test_a_row_is_read_with_its_header_and_not_with_its_neighbours(
    ask, claude_server, put_files
):
    table = "| Item | FY22 (in millions) |\n|---|---|\n| Sales | 9,100 |\n| Capex | 1,577 |\n"
    await put_files({"cash.md": f"# 7.3 Cash flow\n\n{table}"})
    right = Cite("Section 7.3 gives $1.6 billion for 2022.", "1,577")
    claude_server.script(Cite("It was $9.1 billion.", "1,577"), right)
    answer = await ask("What was capex?")
    assert (answer.trace.failed_checks, answer.trace.flawed) == (["9.1 billion"], False)
    assert answer.citations[0].quote.strip("| ") == "Capex | 1,577"


async def test_earlier_turns_are_sent_and_an_outdated_one_is_marked(ask, claude_server):
    history = [
        Turn("user", "How much annual leave after 6 years?", name="Tom"),
        Turn("assistant", "You get 20 days. [1]", outdated=True),
    ]
    claude_server.script("It is 20 days.", Cite("After 6 years it is 25 days.", "25 days"))
    answer = await ask("So how much annual leave?", history=history)
    assert '<turn by="you" outdated=' in claude_server.requests[0]
    assert (answer.trace.depends_on, answer.trace.failed_checks) == ({"history"}, ["20"])
    assert not answer.trace.flawed


@pytest.mark.parametrize(
    ("question", "steps", "depends_on"),
    [
        ("How much annual leave do I get?", [RIGHT], set()),
        ("How do I book my annual leave?", [RIGHT], set()),
        ("What is the current annual leave?", [RIGHT], set()),
        ("What is my annual leave?", [RIGHT], {"asker"}),
        ("annual leave", [Cite("Priya, it is 25 days.", "25 days")], {"asker"}),
        ("annual leave", [Use("search", query="Nair"), RIGHT], {"asker"}),
        ("Can I take annual leave next week?", [RIGHT], {"today"}),
        ("Has annual leave lapsed?", [Use("today"), RIGHT], {"today"}),
    ],
)
async def test_what_an_answer_depends_on(ask, claude_server, question, steps, depends_on):
    claude_server.script(*steps)
    assert (await ask(question, name="Priya Nair")).trace.depends_on == depends_on
    weekday = f"{datetime.datetime.now(datetime.UTC).astimezone():%A}"
    assert (weekday in claude_server.requests[-1]) == ("today" in depends_on)


async def test_an_attachment_belongs_to_its_session(ask, claude_server, library):
    offer = pdf("The offer is 4,200 euros.", "It ends in June.")
    await library.attachments.add(THREAD, "m1", "tom", "offer.pdf", offer)
    claude_server.script(
        Reply(
            Use("outline", document="offer.pdf"),
            Use("read", document="offer.pdf", pages="2"),
            Use("search", query="ends", documents=["offer.pdf"]),
        ),
        Cite("€4,200.", "4,200"),
    )
    answer = await ask("How much is it?", scope=THREAD)
    outline, *again = claude_server.requests[1].tool_results
    assert "June" in outline
    assert ["already above" in result for result in again] == [True, True]
    (citation,) = answer.citations
    assert (citation.kind, citation.path, citation.page) == ("attachment", "offer.pdf", 1)
    assert answer.trace.depends_on == {"attachment"}
    claude_server.script(Use("read", document="offer.pdf"))
    assert not (await ask("How much is it?", scope=Scope(session="other"))).trace.depends_on
    assert "4,200" not in claude_server.requests[-1]


async def test_a_picture_goes_as_a_picture(ask, claude_server, library):
    Image.new("RGB", (80, 80)).save(png := BytesIO(), "PNG")
    await library.attachments.add(THREAD, "m1", "tom", "receipt.png", png.getvalue())
    claude_server.script(Reply("The receipt says €163. ", Cite("The limit is €140.", "140")))
    answer = await ask("Are such hotels refunded?", scope=THREAD)
    assert "image" in [block["type"] for block in all_blocks(claude_server.requests[0].body)]
    assert (answer.trace.flawed, answer.trace.depends_on) == (False, {"attachment"})


@pytest.mark.parametrize("reply", ["I found nothing.", "lease.pdf is damaged.", Failure(401)])
async def test_an_unreadable_file_is_named_with_its_cause_once(
    ask, claude_server, put_files, reply
):
    await put_files({"legal/lease.pdf": b"%PDF-1.4 nonsense"})
    claude_server.script(reply)
    answer = await ask("What does lease.pdf say?")
    assert "legal/lease.pdf: damaged" in claude_server.requests[0]
    assert (answer.text.count("lease.pdf"), answer.text.count("damaged")) == (1, 1)


@pytest.mark.parametrize(
    ("step", "why"),
    [
        (Failure(529), "not responding"),
        (Failure(402), "out of credit"),
        (Reply("Well", stop="refusal"), "declined"),
        (Reply(), "gave no answer"),
    ],
)
async def test_without_claude_the_best_passages_are_quoted(ask, claude_server, step, why):
    claude_server.respond = step
    answer = await ask("How much are hotels refunded?")
    assert (answer.route, answer.citations[0].path) == ("quotes", "travel.md")
    assert why in answer.text
    assert "> Hotels are refunded up to 140 euros" in answer.text
    assert answer.trace.flawed


async def test_a_spent_budget_makes_no_call(ask, claude_server, ledger):
    ledger.caps["answers"] = 0
    answer = await ask("annual leave", briefing=Briefing(notes=[NOTE]))
    assert "budget is spent" in answer.text
    assert (answer.citations[0], claude_server.count) == (NOTE, 0)


@pytest.mark.parametrize("is_attached", [False, True])
async def test_a_long_sheet_comes_with_only_its_best_rows(
    ask, library, put_files, claude_server, is_attached
):
    rows = (f"2026-01-01,{'Juniper' if n == 200 else 'Elm'},{n}.25" for n in range(400))
    orders = "\n".join(["Date,Customer,Amount", *rows])
    if is_attached:
        await library.attachments.add(THREAD, "m1", "tom", "orders.csv", orders.encode())
    else:
        await put_files({"orders.csv": orders})
    claude_server.script("<not_found/>Nothing.")
    await ask("What amount did Juniper pay in orders.csv?", scope=THREAD)
    request = claude_server.requests[-1]
    assert "Juniper | 200.25" in request
    assert ("Elm | 0.25" in request, "Elm | 399.25" in request) == (False, False)
    assert "C401. Most of its rows are not shown" in request
