"""The `read` tool, which gives a document in parts so that a large one is never sent whole."""

import asyncio
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from pydantic import Field, PositiveInt

from core.agent.context import AnswerContext
from core.agent.tools.channel_reading import read_channel
from core.agent.tools.document_lookup import find_attachment, find_channels, open_document
from core.agent.tools.tool import Results, Tool, ToolError, count_fitting
from core.library.documents import Hit, Passage
from core.library.packed_passages import PackedPassages
from core.library.search.keyword.terms import fold
from core.llm.messages import Block

READ_TOKENS = 8000
PAGES = re.compile(r"(\d{1,6})(?:\s*[-–]\s*(\d{1,6}))?")


class Read(Tool):
    """Reads a document or an attachment: some pages or slides, one section or sheet, or else from
    its start. A long read stops and says where to go on."""

    name = "read"
    document: str
    pages: str = Field(default="", max_length=100)
    """Such as "3" or "12-14, 40", counted from the start of the file as in the results."""
    section: str = Field(default="", max_length=500)
    """A heading, or the name of a sheet."""
    start: PositiveInt = 1
    """The number of the part to start at."""

    async def run(self, context: AnswerContext) -> str | Results:
        if file := find_attachment(context, self.document):
            passages, rest = await self._choose(context, file.name, file.passages, file.problem)
            self.announce(context, f"Reading {file.name}{_place(passages)}")
            blocks = context.show_attached((file, p) for p in passages)
            return _results(file.name, blocks, passages, rest)
        if channels := await find_channels(context, self.document):
            self.announce(context, f"Reading {channels[0].title}")
            return await read_channel(context, channels, self.start)
        document = await open_document(context, self.document)
        library, scope = context.library, context.question.scope
        wanted = page_ranges(self.pages)
        span = None
        if wanted and document.pages:
            span = range(min(pages.start for pages in wanted), max(pages.stop for pages in wanted))
        found = await library.catalog.whole(scope, document, span)
        if wanted and document.pages and not found and not document.problem:
            raise ToolError(f"There is no text there. {document.path} has {document.pages} pages.")
        passages, rest = await self._choose(context, document.path, found, document.problem)
        self.announce(context, f"Reading {document.path}{_place(passages)}")
        label = await library.search.label(scope, document)
        blocks = context.show([Hit(document, p, label) for p in passages])
        return _results(document.path, blocks, passages, rest)

    async def _choose(
        self, context: AnswerContext, name: str, passages: Sequence[Passage], problem: str | None
    ) -> tuple[list[Passage], str]:
        """Return the passages that are wanted and fit, and a remark on what is missing."""
        if not passages:
            raise ToolError(f"Could not read {name}: {problem or 'it holds no text'}.")
        wanted = page_ranges(self.pages)
        if not wanted and not self.section.strip() and self.start == 1:
            context.coverage.begin(name, passages)
        passages = await asyncio.to_thread(self._asked_for, passages, wanted)
        if not passages:
            raise ToolError(f"{name} has no such page, section or part.")
        count = count_fitting((passage.text for passage in passages), READ_TOKENS)
        context.coverage.go_on(name, passages[:count])
        remarks = [f"Part of {name} is missing: {problem}."] if problem else []
        if count < len(passages):
            start, same = passages[count].ordinal + 1, " and the same pages" if wanted else ""
            remarks.append(f"{name} goes on: read again with start={start}{same}.")
        return list(passages[:count]), " ".join(remarks)

    def _asked_for(self, passages: Sequence[Passage], pages: Sequence[range]) -> Sequence[Passage]:
        if pages and passages[0].page:
            passages = PackedPassages(on_pages(pages, passages))
        if self.section.strip():
            passages = _in_section(passages, self.section)
        if self.start > 1:
            passages = PackedPassages(p for p in passages if p.ordinal + 1 >= self.start)
        return passages


def page_ranges(pages: str) -> list[range]:
    """Read pages as the model gives them, such as `12-14, 40`, or raise ToolError."""
    bounds = [sorted((int(a), int(b or a))) for a, b in PAGES.findall(pages)]
    if pages.strip() and not bounds:
        raise ToolError('Give pages as numbers, such as "3" or "12-14, 40".')
    return [range(first, last + 1) for first, last in bounds]


def on_pages(pages: Sequence[range], passages: Iterable[Passage]) -> Iterator[Passage]:
    """Keep the passages on these pages, or all of them if no page is given."""
    return (p for p in passages if not pages or (p.page and any(p.page in r for r in pages)))


def _results(
    name: str, blocks: list[Block], passages: Sequence[Passage], rest: str
) -> str | Results:
    """Return what is new to the model, and say so if it has seen some or all of it."""
    what = f"{name}{_place(passages)}"
    if not blocks:
        return f"All that you asked for of {what} is already above. {rest}".strip()
    seen = f"The other parts of {what} are already above." if len(blocks) < len(passages) else ""
    return Results(blocks, f"{seen} {rest}".strip())


def _in_section(passages: Sequence[Passage], section: str) -> Sequence[Passage]:
    """Keep the passages under a heading of just that name, or else one with those words."""
    name, words = section.strip().casefold(), " ".join(fold(section).split())

    def is_exact(passage: Passage) -> bool:
        # Of several titles in a row a passage may bear only the last, so its lines count too.
        names = [*passage.headings, passage.locator.partition("!")[0], *passage.text.splitlines()]
        return any(one.strip().casefold() == name for one in names)

    def is_loose(passage: Passage) -> bool:
        return words in fold(f"{' > '.join(passage.headings)}\n{passage.locator}")

    return PackedPassages(filter(is_exact, passages)) or PackedPassages(filter(is_loose, passages))


def _place(passages: Sequence[Passage]) -> str:
    """Say where the passages are, such as `, pages 3-5, 9`, for a progress message."""
    first, last = passages[0], passages[-1]
    if first.page and first.page != last.page:
        pages = sorted({passage.page for passage in passages if passage.page})
        in_a_row = groupby(enumerate(pages), lambda pair: pair[1] - pair[0])
        runs = ([page for _, page in run] for _, run in in_a_row)
        listed = (f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
        return f", {first.locator.split()[0]}s {', '.join(listed)}"
    return f", {first.locator}" if first.locator and first.locator == last.locator else ""
