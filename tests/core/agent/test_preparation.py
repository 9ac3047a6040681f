"""What the first request carries so that one call is enough."""

import pymupdf
import pytest

from core.access import Scope
from core.agent.citations.citable import CitableTexts
from core.agent.preparation.outline_text import brief_outline
from core.chat.turns import Turn
from core.library.documents import Section
from core.memory.answers import Citation
from core.memory.history import exchanges
from tests.core.agent.conftest import pdf
from tests.servers.claude import Cite, Failure, Reply, Use

pytestmark = pytest.mark.usefixtures("handbook")
GERMAN = "Wie viel wird für die Übernachtung erstattet?"
BURIED = (
    "Assume that you are a careful accountant who has been asked to help a colleague. What may a "
    "room cost? Give the figure in euros, and round it to a whole number."
)


def shown(request):
    return [citation["cited_text"].strip() for citation in request.citable()]


def manual(pages):
    document = pymupdf.open()
    for page in range(1, pages + 1):
        document.new_page().insert_text((72, 200), f"Step {page} turns valve {page * 7}.")
    document.set_page_labels([{"startpage": 2, "prefix": "", "style": "D", "firstpagenum": 1}])
    return document.tobytes()


async def test_a_short_named_document_comes_whole(ask, claude_server):
    await ask("Summarise leave.md", options={"passages": 1})
    request = claude_server.requests[0]
    assert {"Requests go to your manager.", "They lapse on 31 March."} <= set(shown(request))
    assert "All of its text" in request


async def test_a_named_page_comes_by_both_numbers_with_the_outline(ask, claude_server, put_files):
    await put_files({"9f3ac01b.pdf": manual(70)})
    await ask("What is on page 17 of 9f3ac01b.pdf?", options={"passages": 2})
    request = claude_server.requests[0]
    assert shown(request)[:2] == ["Step 17 turns valve 119.", "Step 19 turns valve 133."]
    for fact in ("It has 70 pages.", "Page 19 of the file is printed as page 17.", "p70: Step 70"):
        assert fact in request
    assert "Picture: 9f3ac01b.pdf, page 19 (printed as 17)" in request
    assert "Picture: 9f3ac01b.pdf, page 17 (printed as 15)" in request


@pytest.mark.parametrize("question", [GERMAN, BURIED, "What is the B&B cap?"])
async def test_the_cheap_model_writes_a_poor_search_anew(ask, claude_server, put_files, question):
    await put_files({"de/kantine.md": "Die Kantine ist für die Gäste da, und wird viel besucht."})
    claude_server.judges["Searches"] = {"searches": ["hotels refunded"]}
    answer = await ask(question)
    assert any("140 euros" in text for text in shown(claude_server.requests[0])[:3])
    assert "hotels refunded" in [search.text for search in answer.trace.searches]


async def test_an_ordinary_question_does_not_wait_for_the_cheap_model(
    ask, claude_server, put_files
):
    await put_files({"vpn.md": "The VPN is at vpn.example.com."})
    for question in ("How much annual leave do I get?", "Where is the VPN?", "FY2024 hotels"):
        await ask(question)
    assert "Searches" not in [request.title for request in claude_server.judged]


async def test_without_the_cheap_model_the_question_is_the_search(ask, claude_server):
    claude_server.judges["Searches"] = Failure(400)
    await ask("Are B&B hotels refunded?")
    assert any("140 euros" in text for text in shown(claude_server.requests[0]))


async def test_another_firms_unread_file_is_not_mentioned(ask, put_files):
    reports = {"bluefin-2022-report.pdf": b"%PDF-", "acme-2021-report.pdf": pdf("Sales rose.")}
    await put_files(reports)
    assert "bluefin" not in (await ask("What is in Acme's 2022 report?")).text
    assert "could not read bluefin" in (await ask("What is in Bluefin's 2022 report?")).text


async def test_an_earlier_answer_keeps_its_sources_and_query(
    ask, claude_server, put_files, library
):
    await put_files({"pay/sales.csv": "region,amount\nNorth,5\nNorth,7\n"})
    sql = "SELECT sum(amount) AS total FROM sheet"
    claude_server.script(Use("query_sheet", document="sales", sql=sql), Cite("It is 12.", "12"))
    answer = await ask("What is the total?")
    trace = await exchanges.add(library.db, "m1", Scope(), "tom", "What is the total?", answer)
    history = [Turn("user", "What is the total?"), Turn("assistant", answer.text, trace=trace)]
    await ask("Make a chart of that", history=history)
    request = claude_server.requests[-1]
    assert "[1] pay/sales.csv" in request
    assert any(sql in text for text in shown(request))
    await ask("Make a chart of that", history=history, scope=Scope(hidden=("pay",)))
    assert "sales.csv" not in claude_server.requests[-1]


async def test_an_earlier_answer_does_not_support_itself(ask, claude_server, library):
    claude_server.script(Cite("You get 25 days.", "25"), "You get 25 days.", "You get 25 days.")
    answer = await ask("How much leave do I get?")
    trace = await exchanges.add(library.db, "m1", Scope(), "tom", "How much leave?", answer)
    history = [Turn("user", "How much leave?"), Turn("assistant", answer.text, trace=trace)]
    again = await ask("Are you sure?", history=history)
    assert again.trace.flawed
    assert not [read for read in claude_server.judged if "<background>" in read.text]


async def test_no_passage_and_no_table_header_is_shown_twice(ask, claude_server, put_files):
    rows = "".join(f"| Item number {n} | {n + 1000} |\n" for n in range(300))
    await put_files({"costs.md": f"# Costs\n\n| Item | 2022 (in millions) |\n|---|---|\n{rows}"})
    claude_server.script(Use("read", document="costs.md"), Cite("$1,119 million in 2022.", "1119"))
    answer = await ask("What is the last item in costs.md?")
    request = claude_server.requests[1]
    rows_shown = [text for text in shown(request) if "Item" in text]
    assert len(rows_shown) == len(set(rows_shown)) == 301
    assert request.tool_results == ["All that you asked for of costs.md, Costs is already above."]
    assert (answer.trace.failed_checks, answer.citations[0].path) == ([], "costs.md")


async def test_a_name_that_is_only_the_subject_brings_no_whole_document(
    ask, claude_server, put_files
):
    steps = "".join(f"## Step {n}\n\nFill in box {n}. {'Then wait. ' * 40}\n\n" for n in range(12))
    await put_files({"direct-deposit.md": f"# Direct deposit\n\n{steps}"})
    for question in ("How do I set up direct deposit?", "What is in direct-deposit.md?"):
        await ask(question, options={"passages": 2})
    few, whole = ([t for t in shown(request) if "box" in t] for request in claude_server.requests)
    assert len(few) <= 2 and whole == [f"Fill in box {n}." for n in range(12)]


async def test_text_that_many_files_share_leaves_room_for_other_text(ask, claude_server, put_files):
    footer = "Parking permits are issued by the front desk. " * 6
    files = {f"{name}.md": f"# {name}\n\n{footer}" for name in ("north", "south", "east", "west")}
    await put_files({**files, "cars.md": "Parking permits cost 9 euros."})
    await ask("parking permits", options={"passages": 3})
    assert "Parking permits cost 9 euros." in shown(claude_server.requests[0])


async def test_the_sentence_check_gets_only_the_outline_that_is_used(ask, claude_server, put_files):
    await put_files({"9f3ac01b.pdf": manual(70)})
    claude_server.script(Reply(Cite("It turns valve 133.", "133"), " There is more on page 64."))
    answer = await ask("What is on page 17 of 9f3ac01b.pdf?", options={"passages": 2})
    read = claude_server.judged[-1].text
    assert "p64: Step 64" in read and "p65" not in read and not answer.trace.repairs


@pytest.mark.parametrize("tokens", [60, 100, 150])
def test_a_thinned_outline_reaches_the_last_page(tokens):
    sections = [Section(("Part",), "", range(n, n + 1), None, 9, "", ()) for n in range(300)]
    assert brief_outline(sections, tokens)[-2] == "part 300: Part"


def test_a_doubt_is_given_once_for_the_passages_of_a_page():
    doubt = "⟦this page is a scan, so check exact figures against its picture⟧"
    citable = CitableTexts()
    first, second, third = (
        citable.show(Citation("passage", "a.pdf", page, f"page {page}", f"Words.\n{doubt}"))
        for page in (1, 1, 2)
    )
    assert doubt not in str(citable.abridged(second, first, goes_on=True))
    assert doubt in str(citable.abridged(third, second, goes_on=True))
