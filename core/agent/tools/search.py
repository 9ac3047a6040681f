"""The `search` tool, which finds passages in the documents and the attachments."""

from pydantic import Field

from core.agent.context import AnswerContext
from core.agent.preparation.conversations import with_conversations
from core.agent.tools.document_lookup import find_attachment, find_paths
from core.agent.tools.tool import Results, Tool
from core.library.attachments import Attachment
from core.library.documents import Hit, Passage
from core.library.message_numbers import time_of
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
        within = [path for name in names for path in await find_paths(context, name)]
        self.announce(context, f"Searching {within[0]}" if len(within) == 1 else "Searching")
        hits: list[Hit] = []
        if within or not self.documents:
            hits = await self._in_folder(context, within)
        repeated = list(filter(context.has_shown, hits))
        blocks = context.show(await with_conversations(context, hits))
        places = list(map(_place, repeated))
        names_attachment = names != self.documents
        if context.attachments and (names_attachment or not self.documents):
            best = await self._in_attachments(context)
            seen = [(file, p) for file, p in best if (file.id, p.ordinal) in context.attached]
            places += [f"{file.name}, {passage.locator}" for file, passage in seen]
            blocks += context.show_attached(best)
        listed = "; ".join(dict.fromkeys(places))
        remark = f"Found again, and already above: {listed}." if places else ""
        if blocks:
            return Results(blocks, remark)
        return remark or "Nothing found."

    async def _in_folder(self, context: AnswerContext, within: list[str]) -> list[Hit]:
        context.searched(answers.SearchQuery(self.query, tuple(within)))
        return await context.library.search.find(
            context.question.scope, self.query, within=within, limit=context.options.passages
        )

    async def _in_attachments(self, context: AnswerContext) -> list[tuple[Attachment, Passage]]:
        limit = context.options.passages if self.documents else MOST_ATTACHED
        return await context.library.attachments.best_among(context.attachments, self.query, limit)


def _place(hit: Hit) -> str:
    """Name a hit as the title of its result does."""
    if hit.document.is_history:
        return f"{hit.passage.locator}, {time_of(hit.passage.ordinal):%Y-%m-%d}"
    return f"{hit.document.path}, {hit.passage.locator}"
