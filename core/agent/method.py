"""How the agent goes about a question. Only a benchmark departs from the defaults."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from core.access import Scope
from core.agent import prompt
from core.agent.first_search import first_search
from core.agent.tools.calculate import Calculate
from core.agent.tools.changes import Changes
from core.agent.tools.describe_sheet import DescribeSheet
from core.agent.tools.find import Find
from core.agent.tools.list_documents import ListDocuments
from core.agent.tools.look import Look
from core.agent.tools.outline import Outline
from core.agent.tools.query_sheet import QuerySheet
from core.agent.tools.read import Read
from core.agent.tools.read_whole import ReadWhole
from core.agent.tools.search import SearchTool
from core.agent.tools.send_file import SendFile
from core.agent.tools.today import Today
from core.agent.tools.tool import Tool
from core.chat.turns import Turn
from core.library.documents import Hit
from core.library.library import Library

FirstSearch = Callable[[Library, Scope, str, Sequence[Turn], int], Awaitable[list[Hit]]]
TOOLS = (
    SearchTool,
    Read,
    ReadWhole,
    Outline,
    Look,
    ListDocuments,
    Find,
    Changes,
    DescribeSheet,
    QuerySheet,
    SendFile,
    Calculate,
    Today,
)


@dataclass(frozen=True, slots=True)
class Method:
    """The tools, first search, advice and checks that the agent works with."""

    tools: Sequence[type[Tool]] = TOOLS
    first_search: FirstSearch | None = first_search
    advice: str = prompt.ADVICE
    """The part of the system prompt that says how to find an answer with these tools."""
    checks_figures: bool = True
    """Whether figures and sentences are checked, and faults repaired."""
    falls_back: bool = True
    """Whether trouble with Claude gives the best passages, or is raised."""
