"""The `outline` tool, which lets the model choose what to read of a large document."""

import asyncio
from collections.abc import Sequence
from itertools import groupby

from pydantic import PositiveInt

from core.agent.context import AnswerContext
from core.agent.tools.document_lookup import find_attachment, open_document
from core.agent.tools.tool import Tool, ToolError, count_fitting
from core.library.documents import Passage, Section
from core.library.picture_marks import pictures_in

OUTLINE_TOKENS = 5000


class Outline(Tool):
    """A document's headings, pages, slides or sheets, each with the part at which it starts."""

    name = "outline"
    document: str
    start: PositiveInt = 1
    """The part to start at."""

    async def run(self, context: AnswerContext) -> str:
        if file := find_attachment(context, self.document):
            name, problem = file.name, file.problem
            found = await asyncio.to_thread(list, map(_as_section, file.passages))
        else:
            document = await open_document(context, self.document)
            name, problem = document.path, document.problem
            found = await context.library.catalog.outline(context.question.scope, document)
        self.announce(context, f"Looking through {name}")
        if not found:
            raise ToolError(f"Could not read {name}: {problem or 'it holds no text'}.")
        lines = await asyncio.to_thread(self._lines, found)
        return "\n".join([f"{name}: {problem}" if problem else name, *lines])

    def _lines(self, found: Sequence[Section]) -> list[str]:
        found = [section for section in found if section.ordinals.stop >= self.start]
        # A long document shows its upper headings throughout, rather than all of its first pages.
        for depth in (6, 2, 1):
            runs = _runs(found, depth)
            lines = [_entry(run, depth) for run in runs]
            count = count_fitting(lines, OUTLINE_TOKENS)
            if count == len(lines):
                break
        if count < len(lines):
            lines[count:] = [f"It goes on: ask again with start={runs[count][0].ordinals[0] + 1}."]
        return lines


def _as_section(passage: Passage) -> Section:
    ordinals = range(passage.ordinal, passage.ordinal + 1)
    opening = passage.text.partition("\n")[0][:80]
    size, pictures = len(passage.text), pictures_in([passage])
    return Section(passage.headings, passage.locator, ordinals, None, size, opening, pictures)


def _runs(sections: Sequence[Section], depth: int) -> list[list[Section]]:
    """Group neighbouring sections that share their headings down to `depth`."""
    return [list(run) for _, run in groupby(sections, lambda s: s.headings[:depth] or s)]


def _marked(mark: str, pages: list[int]) -> str:
    return f"{mark} on page {', '.join(map(str, pages))}" if pages else mark


def _entry(run: Sequence[Section], depth: int) -> str:
    first, last = run[0], run[-1]
    title = " > ".join(first.headings[:depth])
    place = "" if first.locator == " > ".join(first.headings) else first.locator
    if first.pages and last.pages and last.pages[-1] > first.pages[0]:
        place += f"-{last.pages[-1]}"
    size = f"{sum(section.characters for section in run)} characters"
    pages: dict[str, list[int | None]] = {}
    for mark, page in dict.fromkeys(marked for section in run for marked in section.pictures):
        pages.setdefault(mark, []).append(page)
    pictures = ", ".join(_marked(mark, list(filter(None, on))) for mark, on in pages.items())
    about = "; ".join(filter(None, (place, size, pictures)))
    return f"part {first.ordinals[0] + 1}: {title or first.opening} ({about})"
