"""The `changes` tool, which tells what changed in the folder, or how two documents differ."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from pydantic import Field, NonNegativeInt

from core.agent.citations.citable import as_citation, attachment_citation, narrowed
from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import (
    find_attachment,
    find_channels,
    find_paths,
    open_document,
)
from core.agent.tools.earlier_files import fetch_if_named
from core.agent.tools.tool import Results, Tool, ToolError, count_fitting
from core.figures.matching import Source
from core.library.changes.change import DocumentChange
from core.library.changes.diff import Difference, compare
from core.library.changes.record import midnight
from core.library.documents import Document, Hit, Passage
from core.library.reading import Unreadable
from core.llm.messages import Block
from core.memory.answers import FORMER_TEXT, Citation, day_of
from core.sentences import sentences

PAGE = 50
MOST_COMPARED = 12
MOST_DIFFERENCES = 60
MOST_OPENINGS = 12
OPENING_SENTENCES = 4
TOKENS = 9000
"""The most text that one call quotes, shared among its documents."""
RECORD = "record of changes"

Cite = Callable[[Passage], Citation]


@dataclass(frozen=True, slots=True)
class _Text:
    """A document or an attachment, opened to be compared."""

    name: str
    passages: Sequence[Passage]
    problem: str | None
    cite: Cite


@dataclass(frozen=True, slots=True)
class _Side:
    """How the excerpts from one side of a comparison are shown."""

    cite: Cite
    role: str
    """What the model is told of each excerpt from it."""


class Changes(Tool):
    """What was added, edited, renamed or removed lately, with each edit's old and new sentences.
    With compare_with, the sentences in which two documents or attachments differ."""

    name = "changes"
    days: int = Field(default=7, ge=0, le=3650)
    """Days before today to include."""
    document: str = ""
    """Only this document or folder."""
    compare_with: str = ""
    skip: NonNegativeInt = 0

    async def run(self, context: AnswerContext) -> str | Results:
        context.trace.depends_on.add("folder")
        if self.compare_with:
            self.announce(context, "Comparing two documents")
            blocks, remarks = await self._compare(context)
        else:
            self.announce(context, "Looking at what changed")
            blocks, remarks = await self._list(context)
        remark = "\n".join(remarks)
        context.given.append(Source(remark))
        return Results(blocks, remark) if blocks else remark

    async def _list(self, context: AnswerContext) -> tuple[list[Block], list[str]]:
        if await find_channels(context, self.document):
            raise ToolError("That is a channel. Call read for its latest messages.")
        record, scope = context.library.changes, context.question.scope
        since = midnight(self.days)
        changes = await record.between(scope, since, within=await self._within(context))
        remarks = [_period(changes, since, await record.begins())]
        # Where one document is left, `skip` pages through its differences.
        is_single = len(changes) == 1
        page = changes if is_single else changes[self.skip : self.skip + PAGE]
        if not page:
            return [], remarks
        if self.skip + PAGE < len(changes):
            remarks.append(f"For the older ones, skip {self.skip + PAGE}.")
        context.trace.documents_seen.update(change.id for change in page)
        lines = "\n".join(f"{change.path} was {change.describe()}." for change in page)
        blocks = [context.citable.show(Citation("change", None, None, RECORD, lines))]
        edited = [change for change in page if change.edits]
        compared = edited[:MOST_COMPARED]
        for change in compared:
            skip = self.skip if is_single else 0
            shown, remark = await _show_edit(context, change, skip, len(compared))
            blocks += shown
            remarks.append(f"{change.path}: {remark}")
        added = [c.document for c in page if c.kind == "added" and c.document]
        for document in added[:MOST_OPENINGS]:
            blocks += await _show_opening(context, document)
        if any(change.kind == "removed" for change in page):
            remarks.append("A removed document's text is gone, and no tool can show it.")
        if len(compared) < len(edited):
            remarks.append("For the sentences of another edit, name its document.")
        return blocks, remarks

    async def _within(self, context: AnswerContext) -> list[str]:
        if not self.document:
            return []
        try:
            return await find_paths(context, self.document)
        except ToolError:
            path = self.document.strip("/")
            # A document or folder that was removed is known only to the record.
            if await context.library.changes.between(context.question.scope, 0, within=[path]):
                return [path]
            raise

    async def _compare(self, context: AnswerContext) -> tuple[list[Block], list[str]]:
        if not self.document:
            raise ToolError("Name the first of the two as document.")
        await fetch_if_named(context, self.compare_with)
        first, second = await _open(context, self.document), await _open(context, self.compare_with)
        try:
            comparison = await compare(context.library.workers, first.passages, second.passages)
        except Unreadable as cause:
            raise ToolError(f"They could not be compared: {cause}. Read both.") from None
        sides = _Side(first.cite, "only in the first"), _Side(second.cite, "only in the second")
        blocks, remark = _show(context, comparison.differences, sides, self.skip, shared_by=1)
        remarks = [f"{first.name} and {second.name}: {remark} All other text is the same in both."]
        partly_read = (text for text in (first, second) if text.problem)
        return blocks, remarks + [f"{t.name} was read in part: {t.problem}." for t in partly_read]


def _period(changes: Sequence[DocumentChange], since: float, begins: float) -> str:
    counts = Counter(change.kind for change in changes)
    found = ", ".join(f"{count} {kind}" for kind, count in sorted(counts.items())) or "none"
    text = f"Documents changed from {day_of(since)} to today, {day_of(time.time())}: {found}."
    if begins > since:
        text += f" Say that the record only goes back to {day_of(begins)}."
    return text


async def _open(context: AnswerContext, name: str) -> _Text:
    if file := find_attachment(context, name):
        text = _Text(file.name, file.passages, file.problem, partial(attachment_citation, file))
    else:
        document = await open_document(context, name)
        passages = await context.library.catalog.whole(context.question.scope, document)
        text = _Text(document.path, passages, document.problem, await _citing(context, document))
    if not text.passages:
        raise ToolError(f"{text.name} has no text to compare: {text.problem or 'it is empty'}.")
    return text


async def _citing(context: AnswerContext, document: Document) -> Cite:
    label = await context.library.search.label(context.question.scope, document)
    return lambda passage: as_citation(Hit(document, passage, label))


async def _show_opening(context: AnswerContext, document: Document) -> list[Block]:
    """Make a new document's first sentences citable, if it has any."""
    passages = await context.library.catalog.opening(context.question.scope, document, 1)
    if not passages or not (spans := list(sentences(passages[0].text))):
        return []
    opening = passages[0].text[: spans[:OPENING_SENTENCES][-1][1]]
    cite = await _citing(context, document)
    return [context.citable.show(narrowed(cite(passages[0]), opening), "added; its opening")]


async def _show_edit(
    context: AnswerContext, change: DocumentChange, skip: int, shared_by: int
) -> tuple[list[Block], str]:
    edit = await context.library.changes.edit(context.question.scope, change)
    caveat = edit.comparison.caveat
    if edit.entry is None or change.document is None:
        return [], f"no sentences can be shown, because {caveat}."

    def cite_former(passage: Passage) -> Citation:
        place = (change.path, passage.page, passage.locator)
        return Citation(
            "change", *place, passage.text, label=FORMER_TEXT, change=edit.entry, document=change.id
        )

    cite_present = await _citing(context, change.document)
    sides = _Side(cite_former, "no longer there"), _Side(cite_present, "new text")
    blocks, remark = _show(context, edit.comparison.differences, sides, skip, shared_by)
    return blocks, f"{remark} Note: {caveat}." if caveat else remark


def _show(
    context: AnswerContext,
    differences: Sequence[Difference],
    sides: tuple[_Side, _Side],
    skip: int,
    shared_by: int,
) -> tuple[list[Block], str]:
    """Make as many differences citable as there is room for, and say how many there are."""
    rest = differences[skip : skip + MOST_DIFFERENCES // shared_by]
    shown = rest[: count_fitting((one.text for one in rest), TOKENS // shared_by)]
    blocks = []
    for number, difference in enumerate(shown, skip + 1):
        for excerpt, side in zip((difference.old, difference.new), sides, strict=True):
            if excerpt:
                about = f"difference {number}, {side.role}"
                if excerpt.header:
                    about += f"; columns: {excerpt.header}"
                blocks.append(context.citable.show(side.cite(excerpt.passage), about))
    remark = f"Differences: {len(differences)}."
    if (end := skip + len(shown)) < len(differences):
        remark += f" Those after number {end} are not shown. For more, name it and skip {end}."
    return blocks, remark
