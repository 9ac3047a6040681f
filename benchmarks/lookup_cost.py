"""Counts the uncached tokens of a plain lookup with all tools, and with the first release's.

The loopback Claude answers, and does the accounting: the tools and the system prompt are cached
after their first use, and all else is not.
"""

from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.evaluation_sets import open_set, read_questions
from benchmarks.results import Result
from core.access import Scope
from core.agent import prompt
from core.agent.agent import Agent, AgentOptions
from core.agent.method import TOOLS, Method
from core.agent.question import Question
from core.library.library import Library
from core.llm.claude import INDEX_MODEL, QUERY_MODEL, Claude
from core.llm.ledger import Charge, Ledger, LedgerOptions
from tests.servers.claude import ClaudeServer

FIRST_TOOLS = (
    *("search", "read", "outline", "list_documents"),
    *("describe_sheet", "query_sheet", "calculate", "today"),
)
FIRST_PROMPT_CHARACTERS = 1889
QUESTIONS = 30
MOST = 1.1


@dataclass(frozen=True, slots=True)
class Cost:
    """The mean input tokens of a lookup."""

    uncached: float
    cached: float
    judgements: float
    """The uncached tokens of the cheap model, which `uncached` leaves out."""


async def measure(data: Path) -> list[Result]:
    pages = data / "help-pages"
    questions = [q.text for q in read_questions(pages) if not q.history][: QUESTIONS + 1]
    first_tools = [tool for tool in TOOLS if tool.name in FIRST_TOOLS]
    first_prompt = ["x" * FIRST_PROMPT_CHARACTERS]  # Only its size counts.
    async with open_set(pages, vectors=False) as library:
        now = await _cost(library, Method(), questions)
        with patch.object(prompt, "system_prompt", return_value=first_prompt):
            first = await _cost(library, Method(first_tools), questions)
    ratio = now.uncached / first.uncached
    return [
        Result(
            f"Uncached input tokens of the answering model in a plain lookup, {len(TOOLS)} tools",
            f"{now.uncached:,.0f}, besides {now.cached:,.0f} cached and "
            f"{now.judgements:,.0f} of the cheap model",
            f"{first.uncached:,.0f}, besides {first.cached:,.0f} cached, with the first release's "
            f"{len(FIRST_TOOLS)} tools and size of prompt ({ratio:.2f}x)",
            f"at most {MOST}x",
            met=ratio <= MOST,
        )
    ]


async def _cost(library: Library, method: Method, questions: list[str]) -> Cost:
    """Ask the questions in turn. The first only fills the cache, and is not counted."""
    async with ClaudeServer(keep=1) as server:
        ledger = Ledger(library.db, LedgerOptions())
        claude = Claude(server.key, server.url, QUERY_MODEL, INDEX_MODEL, ledger)
        await claude.connect()
        agent = Agent(library, claude, AgentOptions(), method)
        answers = [await agent.answer(Question(q, Scope(), Charge("bench"))) for q in questions]
        await claude.close()
    traces = [answer.trace for answer in answers[1:]]
    judgements = [[judgement.tokens for judgement in trace.judgements] for trace in traces]
    cheap = mean(sum(tokens.input for tokens in own) for own in judgements)
    cheap_cached = mean(sum(tokens.cached for tokens in own) for own in judgements)
    return Cost(
        uncached=mean(trace.tokens.input for trace in traces) - cheap,
        cached=mean(trace.tokens.cached for trace in traces) - cheap_cached,
        judgements=cheap,
    )
