import json
import re
from dataclasses import replace

import pytest

from core.access import Scope
from core.agent.agent import AgentOptions
from core.agent.method import TOOLS
from core.agent.question import Question
from core.learning.bench import grep
from core.learning.bench.baseline import baseline_agent
from core.library.workers import Workers
from core.llm.ledger import Charge
from tests.servers.claude import Cite, Use


@pytest.fixture
async def ask(library, put_files, claude, claude_server):
    await put_files(
        {
            "leave.md": "# Leave\n\nStaff get 25 days.\n\nAsk first.\n",
            "hr/pay.md": "Pay rises after 90 days.\n",
            "log.md": "\n\n".join(f"Entry {n} {'a' * 60}!" for n in range(35)),
        }
    )

    async def answer(*steps, scope=None, library=library):
        claude_server.script(*steps)
        question = Question("How much leave?", scope or Scope(), Charge("bench"))
        return await baseline_agent(library, claude, AgentOptions()).answer(question)

    return answer


async def test_it_is_told_of_no_tool_that_it_lacks(ask, claude_server):
    await ask("Nothing.")
    [request] = claude_server.requests
    assert (request.tools, request.results) == (["list_documents", "grep", "read"], [])
    told = set(re.findall(r"\w+", request.system + json.dumps(request.body["tools"])))
    assert told & {"query", *(tool.name for tool in TOOLS)} == {"list_documents", "read"}


async def test_a_line_from_grep_can_be_cited(ask):
    answer = await ask(Use("grep", pattern=r"^STAFF.*\d+"), Cite("You get 25 days.", "25 days"))
    assert [(c.path, c.quote) for c in answer.citations] == [("leave.md", "Staff get 25 days.")]


async def test_it_pays_for_no_repair_of_a_sum(ask):
    answer = await ask(Use("grep", pattern="Staff"), Cite("Two years give 50 days.", "25 days"))
    assert (answer.text, answer.trace.model_calls) == ("Two years give 50 days. [1]", 2)


async def test_grep_keeps_to_the_scope_and_the_path(ask, claude_server):
    await ask(Use("grep", pattern="days"), "Done.", scope=Scope(hidden=("hr",)))
    assert "25 days" in claude_server.requests[-1]
    assert "pay.md" not in claude_server.requests[-1]
    await ask(Use("grep", pattern="days", path="HR/"), "Done.")
    assert [result["source"] for result in claude_server.requests[-1].results] == ["hr/pay.md#1"]


async def test_many_lines_come_a_page_at_a_time(ask, claude_server):
    await ask(Use("grep", pattern="entry"), Use("grep", pattern="entry", skip=30), "Done.")
    first, second = claude_server.requests[1:]
    assert (len(first.results), len(second.results)) == (30, 35)
    assert "Matching lines: 35. Narrow them, or skip 30. Most are in: log.md (35)" in first


@pytest.mark.parametrize("pattern", ["(days", "a{99999999999999999999}"])
async def test_a_broken_pattern_is_explained(ask, claude_server, pattern):
    await ask(Use("grep", pattern=pattern), "Done.")
    assert "no regular expression" in claude_server.requests[-1].tool_results[0]


async def test_a_pattern_that_runs_away_is_stopped(ask, claude_server, library, monkeypatch):
    monkeypatch.setattr(grep, "SECONDS", 1)
    async with Workers() as workers:
        steps = (Use("grep", pattern="(a+)+$"), "Done.")
        answer = await ask(*steps, library=replace(library, workers=workers))
    assert "took longer than 1 seconds" in claude_server.requests[-1].tool_results[0]
    assert answer.text == "Done."
