"""The same model without Threadlore: list, grep and read, over the same parsed text."""

from core.agent.agent import Agent, AgentOptions, Method
from core.agent.tools.list_documents import ListDocuments
from core.agent.tools.read import Read
from core.learning.bench.grep import Grep
from core.library.library import Library
from core.llm.claude import Claude

ADVICE = """\
- Find the answer with list_documents, grep and read, several calls in one turn where you can. Try \
other words, or the documents' language, before you conclude that nothing is there.
- What grep and read return can be cited. Read around a line if it does not settle the question.
- Prefer the current document to a draft, an archived copy or an earlier version unless that one \
is asked for, and say so when you rely on one."""
METHOD = Method(
    tools=(ListDocuments, Grep, Read),
    first_search=None,
    advice=ADVICE,
    checks_figures=False,
    falls_back=False,
)


def baseline_agent(library: Library, claude: Claude, options: AgentOptions) -> Agent:
    """Build the baseline. It needs more steps, so it has wider bounds, but the same effort."""
    roomy = options.deepened().model_copy(update={"effort": options.effort})
    return Agent(library, claude, roomy, METHOD)
