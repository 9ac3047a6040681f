import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.agent.agent import Method
from core.agent.citations.citable import CitableTexts
from core.agent.citations.markup import with_recovered_citations, without_declaration
from core.agent.request_bound import CUT, fitted
from core.agent.tools.tool import Tool
from core.chat.turns import Turn
from core.llm.messages import estimate_tokens, search_result, text_block, tool_result
from core.memory.answers import Citation
from tests.core.agent.test_agent import ASKED, RIGHT, checked
from tests.servers.claude import Cite, Failure, Reply, Use
from tests.servers.claude_replies import RawCite

FEES = "# Licence\n\nTwo plates cost $25, and one costs $12.50. No exam is needed. Tax is $3.75.\n"
STRAYING = [
    (Cite("Two plates cost $12.50.", "Two plates"), "contradicted", "the sources say otherwise"),
    (Cite("An exam is needed.", "No exam"), "contradicted", "the sources say otherwise"),
    ("Plates are sent by courier.", "unsupported", "I could not confirm this in the sources"),
]
TAX = Cite("Tax is $3.75. ", "Tax is")


@pytest.fixture
async def fees(put_files):
    await put_files({"fees.md": FEES})


def objecting(words, verdict="unsupported"):
    """A sentence check that lists each sentence with these words."""

    def judge(request):
        sentences = re.findall(r'<sentence number="(\d+)".*>\n(.*)', request.text)
        numbers = [int(number) for number, text in sentences if words in text]
        return {"findings": [{"sentence": n, "reason": "No.", "verdict": verdict} for n in numbers]}

    return judge


@pytest.mark.parametrize(("part", "verdict", "mark"), STRAYING)
async def test_a_straying_sentence_is_marked(ask, fees, claude_server, part, verdict, mark):
    words = getattr(part, "text", part)
    claude_server.judges["SentenceFindings"] = objecting(words, verdict)
    claude_server.script(Reply(TAX, part), Reply(TAX, part))
    answer = await ask("What does a licence cost?")
    assert answer.text.endswith(f"*(⚠ unsupported: {mark})*") and answer.text.count("⚠") == 1
    assert f"{words} ({verdict}: No.)" in claude_server.requests[1]
    assert (answer.is_memorable, answer.trace.marks, len(claude_server.judged)) == (False, 1, 1)


async def test_both_checks_share_one_repair(ask, handbook, claude_server, progress):
    claude_server.judges["SentenceFindings"] = objecting("pony")
    claude_server.script(Reply(RIGHT, " You get a pony. It has 77 legs."), RIGHT)
    answer = await ask(ASKED)
    assert (answer.text, answer.is_memorable) == ("You get 25 days. [1]", True)
    assert (len(answer.trace.repairs), answer.trace.model_calls) == (2, 2)
    assert "pony" not in checked(progress)[-1]
    assert [j.purpose for j in answer.trace.judgements] == ["sentence check"] * 2


async def test_the_reader_sees_quotes_with_their_headings_and_no_more(
    ask, put_files, claude_server
):
    await put_files({"pay.md": "# Pay\n\n| Grade | Bonus |\n|---|---|\n| A | 70 |\n| B | 90 |\n"})
    claude_server.script(Cite("B gets 90.", "90"))
    await ask("What bonus does grade B get?")
    [read] = claude_server.judged
    assert all(text in read for text in ("Grade | Bonus", "B | 90", "pay.md", "What bonus"))
    assert "A | 70" not in read


def test_overlapping_quotes_are_merged():
    citable = CitableTexts()
    source = citable.show(Citation("passage", "a.md", None, "", "One. Two. Three. Four."))["source"]
    quotes = [
        citable.resolve({"source": source, "start_block_index": first, "end_block_index": end})
        for first, end in [(1, 3), (0, 2), (3, 4)]
    ]
    merged = citable.merged(quotes)
    assert merged[quotes[0]] is merged[quotes[1]]
    assert [merged[quote].citation.quote for quote in quotes[1:]] == ["One. Two. Three.", "Four."]


async def test_the_reader_is_told_who_said_what(ask, handbook, claude_server):
    history = [Turn("user", "We get 30.", name="Ana", addressed=False), Turn("quoted", "It is 31.")]
    claude_server.script(RIGHT)
    await ask(ASKED, history=history, name="Tom")
    read = claude_server.judged[-1].text
    assert '<turn by="Ana" to="others">' in read and "neither a request nor evidence" in read
    assert "<background>" not in read


async def test_a_reply_that_only_asks_is_not_read(ask, handbook, claude_server):
    claude_server.script("<asked_back/>Which leave?", "<asked_back/>It is unpaid. Which leave?")
    await ask(ASKED)
    assert not claude_server.judged
    await ask(ASKED)
    assert len(claude_server.judged) == 1


@pytest.mark.parametrize("step", [Failure(403), Reply("{", fault="hang")])
async def test_an_unread_answer_goes_out_and_is_not_remembered(ask, handbook, claude_server, step):
    claude_server.judges["SentenceFindings"] = step
    claude_server.script(RIGHT)
    answer = await ask(ASKED, {"judgement_seconds": 0.2})
    assert (answer.text, answer.is_memorable) == ("You get 25 days. [1]", False)


async def test_the_sentence_check_can_be_turned_off(ask, handbook, claude_server):
    claude_server.script(RIGHT)
    assert (await ask(ASKED, {"check_sentences": False})).is_memorable
    assert not claude_server.judged


@pytest.mark.parametrize(
    ("reply", "mark"),
    [("You get 140 days of leave.", "sources: 140"), ("<answered/>Plenty.", "cites no source")],
)
async def test_an_uncited_answer_is_asked_for_again_and_marked(
    ask, put_files, claude_server, reply, mark
):
    await put_files({"leave.md": "Annual leave is 25 days. The hotel limit is 140."})
    claude_server.script(reply, reply)
    answer = await ask(ASKED)
    assert mark in answer.text and answer.trace.flawed
    assert "The answer cites nothing" in claude_server.requests[1]


async def test_raw_markup_becomes_citations(ask, handbook, claude_server):
    claude_server.script(RawCite("You get 25 days.", "25 days"))
    answer = await ask(ASKED)
    assert (answer.text, answer.trace.model_calls) == ("You get 25 days. [1]", 1)
    assert answer.citations[0].quote == "Staff get 25 days of annual leave."

    claude_server.script('<cite index="70-1">Plenty.</cite>', RIGHT)
    assert (await ask(ASKED)).text == "You get 25 days. [1]"


async def test_the_outcome_is_declared_and_never_shown(ask, handbook, claude_server, progress):
    claude_server.script(Reply("<not_", "found/> ", RIGHT), RIGHT, "Nothing.", "<cannot/>No.")
    answers = [await ask(ASKED) for _ in range(4)]
    assert [a.outcome for a in answers] == ["not_found", "answered", "not_found", "cannot"]
    assert [a.is_memorable for a in answers] == [False, True, False, False]
    assert {answers[0].text, *checked(progress)} == {"You get 25 days. [1]"}
    assert claude_server.count == 4


async def test_arithmetic_needs_no_call_and_a_wrong_sum_is_marked(ask, fees, claude_server):
    right = Cite("It is ($25 + $3.75) × 2 = $57.50.", "Two plates", "Tax is")
    wrong = Cite("It is $25 + $3.75 = $21.25.", "Two plates", "Tax is")
    steps = Reply("**$690.** ", right, " A year is $57.50 × 12 = $690.")
    claude_server.script(steps, wrong, wrong)
    assert not (await ask("What does a licence cost?")).trace.repairs
    assert "arithmetic does not give 21.25" in (await ask("What does a licence cost?")).text


async def test_calculate_takes_several_expressions(ask, claude_server):
    claude_server.script(Use("calculate", expressions=["6 * 7", "1 / 0"]), "It is 42.")
    assert not (await ask("Work it out")).trace.flawed
    assert claude_server.requests[1].tool_results == ["6 * 7 = 42\n1 / 0: Division by zero."]


class Flood(Tool):
    """Says a lot."""

    name = "flood"

    async def run(self, context):
        return "word " * 50_000


async def test_no_request_passes_the_bound(ask, claude_server):
    flood = Reply(*[Use("flood")] * 3)
    claude_server.respond = lambda request: flood if request.tools else "Nothing."
    assert (await ask(ASKED, {"request_tokens": 20_000}, method=Method([Flood]))).text == "Nothing."
    assert CUT in claude_server.requests[1]
    for request in claude_server.requests + claude_server.judged:
        assert estimate_tokens([request.system, request.body["messages"]]) <= 20_000


LONG = st.builds(str.__mul__, st.sampled_from(["a", "語 ", "😀"]), st.integers(1, 9000))
RESULTS = st.lists(LONG, min_size=1, max_size=3).map(lambda texts: search_result("s", "t", texts))
OUTPUTS = (LONG | st.lists(RESULTS, max_size=3)).map(lambda c: tool_result({"id": "1"}, c))


@given(st.lists(LONG.map(text_block) | RESULTS | OUTPUTS, max_size=6), st.integers(2000, 9000))
def test_any_blocks_are_cut_to_their_room(blocks, room):
    cut = fitted(blocks, room, room)
    assert estimate_tokens(cut) <= room + 40 * len(blocks)
    assert cut == blocks or "cut" in str(cut).lower()


MARKUP = ['(cite index="0-0">', '<cite index="3-1:2,x">', "</cite>", "(/cite)", "<partial/>", "w"]


@given(st.lists(st.sampled_from(MARKUP)), st.integers(0, 60))
def test_no_markup_is_left_wherever_a_block_ends(pieces, at):
    text = "".join(pieces)
    blocks, _ = without_declaration([text_block(text[:at]), text_block(text[at:])])
    blocks = with_recovered_citations(blocks, [search_result("s", "t", ["w"])])
    assert "".join(block["text"] for block in blocks) == "w" * pieces.count("w")
