"""The search tool."""

from pydantic import Field

from core.access import is_under
from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_attachment
from core.agent.tools.tool import Results, Tool, ToolError
from core.library.documents import Hit
from core.llm.messages import Block
from core.memory import answers

MOST_ATTACHED = 3


class SearchTool(Tool):
    """Finds passages by their words and meaning. Use the words that a document would use."""

    name = "search"
    query: str = Field(min_length=1, max_length=1000)
    documents: list[str] = Field(default=[], max_length=20)
    """Search only these documents, folders or attachments, by path or name."""

    async def run(self, context: AnswerContext) -> str | Results:
        names = [name for name in self.documents if not find_attachment(context, name)]
        within = [path for name in names for path in await _paths(context, name)]
        self.announce(context, f"Searching {within[0]}" if len(within) == 1 else "Searching")
        hits = await self._in_folder(context, within) if within or not self.documents else []
        had = {(hit.document.content, hit.passage.ordinal) for hit in context.hits}
        old = [hit for hit in hits if (hit.document.content, hit.passage.ordinal) in had]
        blocks = context.show([hit for hit in hits if hit not in old])
        if context.attachments and (names != self.documents or not names):
            blocks += await self._in_attachments(context)
        context.see(hit.document for hit in old)
        places = dict.fromkeys(f"{hit.document.path}, {hit.passage.locator}" for hit in old)
        remark = f"Found again, and already above: {'; '.join(places)}." if old else ""
        return Results(blocks, remark) if blocks else remark or "Nothing found."

    async def _in_folder(self, context: AnswerContext, within: list[str]) -> list[Hit]:
        context.searched(answers.SearchQuery(self.query, tuple(within)))
        return await context.library.search.find(
            context.question.scope, self.query, within=within, limit=context.options.passages
        )

    async def _in_attachments(self, context: AnswerContext) -> list[Block]:
        limit = context.options.passages if self.documents else MOST_ATTACHED
        best = await context.library.attachments.best(context.question.scope, self.query, limit)
        return context.show_attached(best)


async def _paths(context: AnswerContext, name: str) -> list[str]:
    """A folder stays a folder, so that running the search again finds what was added to it."""
    found = await context.library.catalog.find(context.question.scope, name)
    if not found:
        raise ToolError("There is no such document or folder. List the documents, or search all.")
    top = name.strip("/")
    if all(is_under(document.path, top) for document in found):
        return ["/".join(found[0].path.split("/")[: top.count("/") + 1])]
    return [document.path for document in found]
