"""The tools that find a way through one document, so that a large one is never sent whole."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from pydantic import Field, PositiveInt

from core.agent.context import AnswerContext
from core.agent.tools.tool import Results, Tool, ToolError, find_attachment, find_document
from core.library.documents import Document, Hit, Passage, Section
from core.library.search.keyword.terms import fold
from core.llm.messages import estimate_tokens

READ_TOKENS = 8000
OUTLINE_TOKENS = 5000
PAGES = re.compile(r"(\d{1,6})(?:\s*[-–]\s*(\d{1,6}))?")


class Read(Tool):
    """Reads a document or an attachment: some pages or slides, one section or sheet, or else from
    its start. A long read stops and says where to go on."""

    name = "read"
    document: str
    pages: str = Field(default="", max_length=100)
    """Such as "3" or "12-14, 40"."""
    section: str = Field(default="", max_length=500)
    """A heading, or the name of a sheet."""
    start: PositiveInt = 1
    """The number of the part to start at."""

    async def run(self, inquiry: AnswerContext) -> Results:
        if file := find_attachment(inquiry, self.document):
            passages, rest = self._choose(file.name, file.passages, file.problem)
            self.announce(inquiry, f"Reading {file.name}{_place(passages)}")
            return Results(inquiry.show_attached((file, p) for p in passages), rest)
        document = await _open(inquiry, self.document)
        library, scope = inquiry.library, inquiry.question.scope
        wanted = self._pages()
        span = range(min(r.start for r in wanted), max(r.stop for r in wanted)) if wanted else None
        found = await library.catalog.passages(scope, document, span if document.pages else None)
        if wanted and document.pages and not found and not document.problem:
            raise ToolError(f"There is no text there. {document.path} has {document.pages} pages.")
        passages, rest = self._choose(document.path, found, document.problem)
        self.announce(inquiry, f"Reading {document.path}{_place(passages)}")
        label = await library.search.label(scope, document)
        return Results(inquiry.show([Hit(document, p, label) for p in passages]), rest)

    def _pages(self) -> list[range]:
        bounds = [sorted((int(a), int(b or a))) for a, b in PAGES.findall(self.pages)]
        if self.pages.strip() and not bounds:
            raise ToolError('Give pages as numbers, such as "3" or "12-14, 40".')
        return [range(first, last + 1) for first, last in bounds]

    def _choose(
        self, name: str, passages: Sequence[Passage], problem: str | None
    ) -> tuple[list[Passage], str]:
        """Those that are wanted and fit, and a remark on what is missing."""
        if not passages:
            raise ToolError(f"Could not read {name}: {problem or 'it holds no text'}.")
        if (wanted := self._pages()) and passages[0].page:
            passages = [p for p in passages if any(p.page in pages for pages in wanted)]
        if self.section.strip():
            passages = _in_section(passages, self.section)
        passages = [passage for passage in passages if passage.ordinal + 1 >= self.start]
        if not passages:
            raise ToolError(f"{name} has no such page, section or part.")
        count = _fitting((passage.text for passage in passages), READ_TOKENS)
        remarks = [f"Part of {name} is missing: {problem}."] if problem else []
        if count < len(passages):
            remarks.append(f"{name} goes on: read again with start={passages[count].ordinal + 1}.")
        return list(passages[:count]), " ".join(remarks)


class Outline(Tool):
    """A document's headings, pages, slides or sheets, each with the part at which it starts."""

    name = "outline"
    document: str
    start: PositiveInt = 1
    """The part to start at."""

    async def run(self, inquiry: AnswerContext) -> str:
        if file := find_attachment(inquiry, self.document):
            name, problem, found = file.name, file.problem, list(map(_as_section, file.passages))
        else:
            document = await _open(inquiry, self.document)
            name, problem = document.path, document.problem
            found = await inquiry.library.catalog.outline(inquiry.question.scope, document)
        self.announce(inquiry, f"Looking through {name}")
        if not found:
            raise ToolError(f"Could not read {name}: {problem or 'it holds no text'}.")
        found = [section for section in found if section.ordinals.stop >= self.start]
        # A long document shows its upper headings throughout, rather than all of its first pages.
        for depth in (6, 2, 1):
            runs = _runs(found, depth)
            lines = [_entry(run, depth) for run in runs]
            if (count := _fitting(lines, OUTLINE_TOKENS)) == len(lines):
                break
        if count < len(lines):
            lines[count:] = [f"It goes on: ask again with start={runs[count][0].ordinals[0] + 1}."]
        return "\n".join([f"{name}: {problem}" if problem else name, *lines])


async def _open(inquiry: AnswerContext, name: str) -> Document:
    document = await find_document(inquiry, name)
    inquiry.open(document)
    if document.problem and document not in inquiry.unreadable:
        inquiry.unreadable.append(document)
    return document


def _in_section(passages: Sequence[Passage], section: str) -> list[Passage]:
    """Under a heading of just that name, or else wherever the words stand in a heading."""
    wanted = " ".join(fold(section).split())
    exact, loose = [], []
    for passage in passages:
        # On a page, short sections share a passage, so a heading may be only a line of its text.
        names = [*passage.headings, passage.locator.partition("!")[0], *passage.text.splitlines()]
        if any(name.strip().casefold() == section.strip().casefold() for name in names):
            exact.append(passage)
        elif not exact and wanted in fold(f"{' > '.join(passage.headings)}\n{passage.locator}"):
            loose.append(passage)
    return exact or loose


def _fitting(texts: Iterable[str], tokens: int) -> int:
    count = 0
    for text in texts:
        tokens -= estimate_tokens(text) + 1
        if tokens < 0 and count:
            break
        count += 1
    return count


def _place(passages: Sequence[Passage]) -> str:
    first, last = passages[0], passages[-1]
    if first.page and first.page != last.page:
        return f", {first.locator.split()[0]}s {first.page}-{last.page}"
    return f", {first.locator}" if first.locator and first.locator == last.locator else ""


def _as_section(passage: Passage) -> Section:
    ordinals = range(passage.ordinal, passage.ordinal + 1)
    opening = passage.text.partition("\n")[0][:80]
    return Section(passage.headings, passage.locator, ordinals, None, len(passage.text), opening)


def _runs(sections: Sequence[Section], depth: int) -> list[list[Section]]:
    return [list(run) for _, run in groupby(sections, lambda s: s.headings[:depth] or s)]


def _entry(run: Sequence[Section], depth: int) -> str:
    first, last = run[0], run[-1]
    title = " > ".join(first.headings[:depth])
    place = "" if first.locator == " > ".join(first.headings) else first.locator
    if first.pages and last.pages and last.pages[-1] > first.pages[0]:
        place += f"-{last.pages[-1]}"
    size = f"{sum(section.characters for section in run)} characters"
    about = "; ".join(filter(None, (place, size)))
    return f"part {first.ordinals[0] + 1}: {title or first.opening} ({about})"
