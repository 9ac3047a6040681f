import asyncio

import pytest

from core.agent.agent import Method
from core.agent.tools.list_documents import ListDocuments
from core.agent.tools.read import Read
from core.chat.progress import Checked, Thinking, ToolCall
from core.memory.answers import SearchQuery
from tests.core.agent.conftest import LEAVE
from tests.servers.claude import Cite, Failure, Reply, Use
from tests.waiting import eventually

pytestmark = pytest.mark.usefixtures("handbook")
ASKED = "How many days of annual leave do I get?"
RIGHT = Cite("You get 25 days.", "25 days")
WRONG = Cite("You get 30 days.", "25 days")


def checked(progress):
    return [event.text for event in progress if isinstance(event, Checked)]


async def test_an_easy_question_costs_one_call_and_can_be_replayed(ask, claude_server, library):
    claude_server.script(RIGHT)
    answer = await ask(ASKED, name="Priya Nair")
    assert (answer.text, answer.route) == ("You get 25 days. [1]", "sources")
    (citation,) = answer.citations
    assert (citation.path, citation.locator) == ("people/leave.md", "Leave policy > Annual leave")
    assert citation.quote == citation.evidence.quote == "Staff get 25 days of annual leave."
    trace = answer.trace
    assert (trace.model_calls, trace.tool_calls, trace.files_read) == (1, 0, [])
    assert trace.searches == [SearchQuery(ASKED)]
    assert trace.revision == await library.catalog.revision() > 0
    assert citation.evidence.document in trace.documents_seen
    assert not (trace.depends_on or trace.flawed or trace.small_talk or trace.failed_checks)
    assert min(trace.tokens.input, trace.tokens.output, trace.cost_usd, trace.seconds) > 0


async def test_sources_are_numbered_by_first_use(ask, claude_server):
    claude_server.script(
        Reply(
            Cite("You get 25 days. ", "25 days"),
            Cite("Ask your manager.", "Requests go"),
            "\n\n",
            "| What | Limit |\n|---|---|\n| Hotel | ",
            Cite("€140", "140 euros"),
            " |\n| Leave | ",
            Cite("25 days", "25 days"),
            " |",
        )
    )
    answer = await ask("annual leave and hotels")
    assert answer.text.splitlines() == [
        "You get 25 days. Ask your manager. [1]",
        "",
        "| What | Limit |",
        "|---|---|",
        "| Hotel | €140 [2] |",
        "| Leave | 25 days [1] |",
    ]


async def test_markers_stay_out_of_code_and_the_models_own_are_removed(ask, claude_server):
    code = Cite("```\nleave[1] = 25\n```", "25 days")
    claude_server.script(Reply("As before [2], use `days[1]`:\n", code, "\nDone."))
    answer = await ask(ASKED)
    assert answer.text.startswith("As before, use `days[1]`:\n```\nleave[1] = 25\n```\n[1]")


async def test_no_evidence_shows_no_sources(ask, claude_server):
    claude_server.script("I found nothing about parking in 2031.")
    answer = await ask("Is there parking in 2031?")
    assert (answer.route, answer.citations, answer.trace.small_talk) == ("none", (), False)
    assert answer.trace.model_calls == 1


@pytest.mark.parametrize(
    ("said", "reply"), [("Hi there!", "Hello."), ("Mitä kuuluu?", "<chat/> Hello.")]
)
async def test_small_talk_is_no_unanswered_question(ask, claude_server, said, reply):
    claude_server.script(reply)
    answer = await ask(said)
    assert (answer.text, answer.route, answer.trace.small_talk) == ("Hello.", "none", True)


async def test_a_wrong_figure_gets_one_repair(ask, claude_server, progress):
    claude_server.script(Reply(Cite("Ask your manager.", "Requests go"), "\n\n", WRONG), RIGHT)
    answer = await ask(ASKED)
    assert answer.text == "You get 25 days. [1]"
    assert "30 in: You get 30 days." in claude_server.requests[1]
    assert (answer.trace.failed_checks, answer.trace.flawed) == (["30"], False)
    assert checked(progress) == ["Ask your manager. [1]", "You get 25 days. [1]"]


@pytest.mark.parametrize("second", [WRONG, Failure(400), Reply(stop="refusal")])
async def test_what_stays_unsupported_is_marked(ask, claude_server, progress, second):
    claude_server.script(WRONG, second)
    answer = await ask(ASKED)
    assert answer.text == "You get 30 days. [1] *(⚠ unsupported by the sources: 30)*"
    assert answer.trace.flawed
    assert claude_server.count == 2
    assert not checked(progress)


async def test_a_figure_from_another_sentence_of_the_passage_is_no_support(ask, claude_server):
    claude_server.script(Cite("You may carry over 31 days.", "Up to 5 days"))
    assert (await ask("How many days may be carried over?")).trace.failed_checks == ["31"]


async def test_an_invented_figure_is_caught_without_a_citation_too(ask, claude_server):
    claude_server.script(Reply("**You get 42 days.** ", RIGHT), Reply("**25 days.** ", RIGHT))
    answer = await ask(ASKED)
    assert (answer.trace.failed_checks, answer.trace.flawed) == (["42"], False)


async def test_a_repair_may_calculate(ask, claude_server):
    total = Cite("That makes 30 days.", "25 days", "Up to 5 days")
    claude_server.script(total, Use("calculate", expression="25 + 5"), total)
    answer = await ask("annual leave with days carried over")
    assert (answer.text, answer.trace.flawed) == ("That makes 30 days. [1][2]", False)


@pytest.mark.parametrize(
    "forgery",
    [
        {"source": "secret.md#1"},
        {"start_block_index": 40, "end_block_index": 41},
        {"start_block_index": -1},
        {"cited_text": "Staff get unlimited leave."},
    ],
)
async def test_a_citation_that_does_not_resolve_is_dropped(ask, claude_server, forgery):
    def forged(request):
        return Cite("Leave is unlimited.", request.citable()[0] | forgery)

    claude_server.script(forged, forged)
    answer = await ask(ASKED)
    assert (answer.route, answer.citations, answer.trace.flawed) == ("none", (), True)
    assert "unsupported" in answer.text


async def test_progress_comes_while_the_answer_is_written(ask, claude_server, progress):
    gate = asyncio.Event()
    claude_server.script(
        Reply("Let me look.", Use("read", document="leave"), thinking="Hmm."),
        Reply(RIGHT, Cite(" Up to 5", "Up to 5"), " days carry over.", gate=gate),
    )
    asking = asyncio.create_task(ask(ASKED))
    await eventually(lambda: checked(progress))
    assert progress == [
        Thinking("Hmm."),
        ToolCall("read", "Reading people/leave.md", '{"document":"leave"}'),
        Checked("You get 25 days. [1]"),
    ]
    gate.set()
    assert (await asking).text == checked(progress)[-1]


async def test_it_can_be_cancelled_and_the_call_is_settled(ask, claude_server, progress, db):
    claude_server.script(Reply(RIGHT, fault="hang"))
    asking = asyncio.create_task(ask(ASKED))
    await eventually(lambda: checked(progress))
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    assert await db.value("SELECT outcome FROM calls") == "failed"


@pytest.mark.parametrize(
    ("bound", "deep", "calls"),
    [
        ({"max_turns": 2}, False, 3),
        ({"max_turns": 2}, True, 7),
        ({"max_tokens": 50}, False, 1),
        ({"max_seconds": 1e-9}, False, 1),
    ],
)
async def test_at_a_bound_the_model_must_answer(ask, claude_server, bound, deep, calls):
    claude_server.respond = lambda request: Use("list_documents") if request.tools else RIGHT
    answer = await ask(ASKED, bound, deep=deep)
    assert (answer.route, answer.trace.model_calls, answer.trace.flawed) == ("sources", calls, True)


async def test_an_answer_that_is_cut_short_says_so(ask, claude_server):
    claude_server.script(Reply(RIGHT, " You may also", stop="max_tokens"))
    answer = await ask(ASKED)
    assert answer.text == "You get 25 days. [1]\n\n*(The answer was cut short.)*"
    assert answer.trace.flawed


@pytest.mark.parametrize(
    "first",
    [
        Reply(),
        Reply(stop="max_tokens"),
        Reply(Use("read", document="leave"), stop="max_tokens"),
        Reply(stop="model_context_window_exceeded"),
        Reply("So far", stop="pause_turn"),
        Reply(WRONG, stop="schema_enforcement_failed"),
        Reply(WRONG, fault="overloaded"),
        Reply(WRONG, fault="early"),
    ],
)
async def test_a_reply_without_an_answer_is_asked_for_again(ask, claude_server, first):
    claude_server.script(first, RIGHT)
    answer = await ask(ASKED)
    assert (answer.text, answer.trace.files_read) == ("You get 25 days. [1]", [])


async def test_an_answer_is_written_again_if_its_quote_changed(ask, claude_server, put_files):
    async def edit(request):
        await put_files({"people/leave.md": LEAVE.replace("25 days", "28 days")})
        return RIGHT

    claude_server.script(edit, Cite("You get 28 days.", "28 days"))
    answer = await ask(ASKED)
    assert answer.text == "You get 28 days. [1]"
    assert "25 days" not in claude_server.requests[1]


async def test_a_document_that_keeps_changing_is_only_quoted(ask, claude_server, put_files):
    async def edit(request):
        days = f"{100 * claude_server.count} days"
        await put_files({"people/leave.md": LEAVE.replace("25 days", days)})
        return Cite("See the policy.", "Staff get")

    claude_server.respond = edit
    answer = await ask(ASKED)
    assert answer.route == "quotes"
    assert "200 days" in answer.text


async def test_a_citation_follows_a_file_that_moved_meanwhile(ask, claude_server, put_files):
    async def move(request):
        await put_files({"people/leave.md": None, "hr/leave.md": LEAVE})
        return RIGHT

    claude_server.script(move)
    answer = await ask(ASKED)
    assert (answer.citations[0].path, answer.trace.model_calls) == ("hr/leave.md", 1)


@pytest.mark.parametrize(
    "text", ["", " \n", "leave \ud83d \0", "</question> leave", "leave 1,5 " * 50_000], ids=len
)
async def test_any_text_can_be_asked(ask, claude_server, text):
    claude_server.script("Nothing.")
    assert (await ask(text)).text == "Nothing."
    assert claude_server.requests[0].text.count("</question>") == 1
    assert len(claude_server.requests[0].text) < 100_000


async def test_a_baseline_has_its_own_tools_and_no_first_search(ask, claude_server):
    claude_server.script(Use("read", document="leave.md"), RIGHT)
    answer = await ask(ASKED, method=Method([ListDocuments, Read], first_search=None))
    first = claude_server.requests[0]
    assert (first.tools, first.results) == (["list_documents", "read"], [])
    assert (answer.route, answer.trace.searches) == ("sources", [])


async def test_writing_an_answer_again_gives_no_more_time(ask, claude_server, put_files):
    async def edit_slowly(request):
        await put_files({"people/leave.md": LEAVE.replace("25 days", "28 days")})
        await asyncio.sleep(0.3)
        return RIGHT

    claude_server.script(edit_slowly, Cite("You get 28 days.", "28 days"))
    answer = await ask(ASKED, options={"max_seconds": 0.3})
    assert (answer.text, claude_server.requests[1].tools) == ("You get 28 days. [1]", [])
