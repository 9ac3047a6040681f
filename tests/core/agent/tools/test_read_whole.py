import asyncio
import re

from core.access import Scope
from core.agent.whole.key_quotes import KeyQuote, verified
from core.agent.whole.parts import Piece
from core.library.documents import Passage
from core.llm.messages import estimate_tokens
from core.memory.answers import Citation
from core.memory.cache.cached_answers import is_reusable
from tests.core.agent.conftest import LEAVE, TRAVEL, pdf
from tests.servers.claude import Cite, Failure, Use

SMALL = {"request_tokens": 20_000}
WHOLE = Use("read_whole", document="report.md")


def report():
    filler = "The inspectors walked round and wrote down what they saw. " * 25
    return "".join(f"# Area {n}\n\nSite {n} closed. {filler}\n\n" for n in range(40))


def findings(request):
    """Pick each site's sentence, and make one up."""
    found = re.findall(r'passage="(\d+)"[^<]*?(Site \d+ closed)', request.text)
    quotes = [{"passage": int(number), "quote": quote} for number, quote in found]
    return {"quotes": [{"passage": 1, "quote": "Profits trebled."}, *quotes]}


def parts_sent(claude_server):
    return [request for request in claude_server.judged if request.title == "KeyQuotes"]


async def test_every_part_is_read_and_only_true_quotes_are_passed_on(ask, put_files, claude_server):
    await put_files({"report.md": report()})
    claude_server.judges["KeyQuotes"] = findings
    claude_server.script(WHOLE, Cite("Site 39 closed.", "Site 39 "))
    answer = await ask("Hello", SMALL)
    parts, last = parts_sent(claude_server), claude_server.requests[-1]
    for site in range(40):
        assert sum(f"Site {site} closed." in part for part in parts) == 1
        assert f"Site {site} closed." in last
    assert "trebled" not in last
    assert max(estimate_tokens(r.body) for r in (*parts, last)) <= SMALL["request_tokens"]
    assert [(c.path, c.quote) for c in answer.citations] == [("report.md", "Site 39 closed.")]
    assert answer.text.endswith("*I read all of report.md, in 3 parts.*")
    assert [j.purpose for j in answer.trace.judgements].count("part") == 3


async def test_parts_that_fail_or_are_late_are_named(ask, put_files, claude_server):
    async def read(request):
        if "Site 39 " in request:
            await asyncio.Event().wait()
        return Failure(400) if "Site 20 " in request else findings(request)

    await put_files({"report.md": report()})
    claude_server.judges["KeyQuotes"] = read
    claude_server.script("Ready.", WHOLE, Cite("Site 1 closed.", "Site 1 "))
    await ask("Hello")  # Loads the SDK, which would take the next question's time.
    answer = await ask("Hello", SMALL | {"max_seconds": 3})
    assert re.search(r"Area 1\d to Area 2\d .*call failed.* to Area 39 .*time ran", answer.text)
    assert (answer.outcome, is_reusable(answer)) == ("partial", False)


async def test_past_the_cap_nothing_is_read_and_the_cost_is_given(ask, put_files, claude_server):
    await put_files({"a/report.md": report()})
    for name in ("a", "report"):
        claude_server.script(Use("read_whole", document=name), "<cannot/>That is too long.")
        answer = await ask("Hello", SMALL | {"max_summary_usd": 0.001})
        assert re.search(r"would cost about \\?\$0.0\d+, and the limit is \\?\$0.001", answer.text)
    assert not parts_sent(claude_server)


async def test_a_small_folder_is_given_in_full_within_the_scope(ask, put_files, claude_server):
    await put_files(
        {"a/leave.md": LEAVE, "a/torn.pdf": "torn", "a/hr/pay.md": "Bonus.", "b/trips.md": TRAVEL}
    )
    claude_server.script(Use("read_whole", document="a"), Cite("They lapse.", "lapse"))
    answer = await ask("Hello", scope=Scope(hidden=("a/hr",)))
    assert not any(word in claude_server.requests[-1] for word in ("Bonus", "pay.md", "Hotels"))
    assert re.search(r"2 documents.*Not covered: a/torn.pdf", answer.text)
    assert (answer.outcome, is_reusable(answer)) == ("partial", False)
    assert not parts_sent(claude_server)


async def test_some_pages_are_named_as_such(ask, put_files, claude_server):
    await put_files({"guide.pdf": pdf("Open it.", "Fill it in.", "Sign it.")})
    claude_server.script(Use("read_whole", document="guide", pages="2-9"), Cite("Sign it."))
    assert "guide.pdf, page 2 to page 3." in (await ask("Hello")).text
    assert "Open it" not in claude_server.requests[-1]


async def test_text_without_pages_is_on_no_page(ask, put_files, claude_server):
    await put_files({"leave.md": LEAVE})
    claude_server.script(Use("read_whole", document="leave", pages="0-5"), "Nothing.")
    await ask("Hello")
    assert "has no text on such pages" in claude_server.requests[-1]


async def test_a_long_attachment_is_read_in_parts(ask, library, claude_server):
    scope = Scope(session="thread")
    await library.attachments.add(scope, "message", "ann", "report.md", report().encode())
    claude_server.judges["KeyQuotes"] = findings
    claude_server.script(WHOLE, Cite("Site 39 closed.", "Site 39 "))
    answer = await ask("Hello", SMALL, scope)
    assert [citation.kind for citation in answer.citations] == ["attachment"]
    assert "I read all of report.md, in 3 parts." in answer.text


async def test_a_plain_read_that_stops_early_is_owned_up_to(ask, put_files, claude_server):
    await put_files({"report.md": report()})
    claude_server.script(Use("read", document="report.md"), Cite("Site 1 closed.", "Site 1 "))
    assert re.search(r"Area 0 to Area 1\d, but not all of the rest", (await ask("Hello")).text)


def test_a_quote_keeps_its_whole_sentence_and_its_table_header():
    table = "Sales by year:\n| Item | 2024 |\n| Tea | 5 |\n| Jam | 7 |"
    text = f"It rained. We do not expect growth next year. It snowed.\n{table}\n| Oil | 9 |"
    piece = Piece(Passage(0, None, "", (), text), Citation("attachment", "a.md", None, "", text))
    picked = [(1, "expect  growth"), (1, "| Jam | 7 |"), (1, " "), (2, "It rained."), (0, "It")]
    quotes = [KeyQuote(passage=number, quote=quote) for number, quote in picked]
    assert [quote for _, quote in verified([piece], quotes, 1000)] == [
        "We do not expect growth next year.",
        table,
    ]
    assert len(verified([piece], quotes, 50)) == 1
