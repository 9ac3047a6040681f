"""The `find` tool, which lists every document that holds a word or phrase."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, NonNegativeInt

from core.agent.citations.citable import as_citation
from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_paths, unread_causes
from core.agent.tools.tool import Results, Tool, ToolError
from core.figures.matching import Source
from core.library.documents import Hit
from core.library.search.keyword.occurrences import Listing, Occurrences
from core.llm.messages import Block

PAGE = 50
PLACES = 500
"""The most pages and sections that one call names, shared among its documents."""
MOST_UNREAD = 20
UNREAD = (
    "Unless the question is about other documents only, say that these could not be read, or only "
    "in part"
)

Phrase = Annotated[str, Field(min_length=1, max_length=200)]


class Find(Tool):
    """Lists every document and page that holds a word or phrase, with counts. It matches whole
    words in any case."""

    name = "find"
    text: Phrase
    also: list[Phrase] = Field(default=[], max_length=10)
    """Other forms that count, such as the plural."""
    document: str = ""
    """Only this document or folder. Give it whenever the question is about one."""
    skip: NonNegativeInt = 0

    async def run(self, context: AnswerContext) -> str | Results:
        phrases = [phrase.strip('"“” ') for phrase in (self.text, *self.also)]
        if not all(any(map(str.isalnum, phrase)) for phrase in phrases):
            raise ToolError("Give a word, a number or a phrase.")
        within = await find_paths(context, self.document) if self.document else []
        self.announce(context, "Finding every mention")
        context.trace.depends_on.add("folder")
        listing = await context.library.search.occurrences(
            context.question.scope, phrases, within, slice(self.skip, self.skip + PAGE)
        )
        most_places = PLACES // max(len(listing.documents), 1)
        blocks = [block for one in listing.documents for block in await _show(context, one)]
        counts = (_mentions(one, most_places) for one in listing.documents)
        unread = await _unread(context, within)
        summary = "\n".join([self._count(context, phrases, within, listing), *counts, unread])
        # Code made these counts, so both checks accept them beside any quote.
        context.given.append(Source(summary))
        return Results(blocks, summary) if blocks else summary

    def _count(
        self,
        context: AnswerContext,
        phrases: Sequence[str],
        within: Sequence[str],
        listing: Listing,
    ) -> str:
        wanted = " or ".join(f'"{phrase}"' for phrase in phrases)
        where = f" in {', '.join(within)}" if within else ""
        text = f"Documents{where} that hold {wanted}: {listing.total - listing.conversations}."
        if context.question.scope.history:
            text += f" Conversations in channels, listed after them: {listing.conversations}."
        shown = self.skip + len(listing.documents)
        if shown < listing.total:
            text += f" These are numbers {self.skip + 1} to {shown}. For more, skip {shown}."
        return text


async def _show(context: AnswerContext, found: Occurrences) -> list[Block]:
    """Make one document's lines citable."""
    context.see([found.document])
    label = await context.library.search.label(context.question.scope, found.document)
    hits = (Hit(found.document, line, label) for line in found.lines)
    return [context.citable.show(as_citation(hit)) for hit in hits]


def _mentions(found: Occurrences, most_places: int) -> str:
    """Give one document's count and places."""
    about = "1 mention" if found.count == 1 else f"{found.count} mentions"
    if len(found.places) > 1:
        about += f", at: {', '.join(found.places[:most_places])}"
    if rest := found.places[most_places:]:
        about += f" and {len(rest)} more places"
    return f"{found.document.path}: {about}"


async def _unread(context: AnswerContext, within: Sequence[str]) -> str:
    """Say which text was not looked through, since the phrase may stand there too."""
    library, scope = context.library, context.question.scope
    status = await library.folder_status(scope)
    causes = unread_causes(status, within)
    paths = list(causes)
    lines = [f"{path}: {causes[path]}" for path in paths[:MOST_UNREAD]]
    for path in paths[:MOST_UNREAD]:
        if document := await library.catalog.document(scope, path):
            context.see([document])
    if len(paths) > MOST_UNREAD:
        lines.append(f"and {len(paths) - MOST_UNREAD} more")
    if lines:
        lines.insert(0, f"{UNREAD} ({len(paths)}):")
    if status.is_behind or library.indexer.lag:
        lines.append("The index is behind the folder just now, so new files may be missing.")
    return "\n".join(lines) or "Every document could be read."
