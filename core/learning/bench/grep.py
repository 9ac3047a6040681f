"""The `grep` tool, which is the baseline's way to find text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import Field, NonNegativeInt

from core.agent.context import AnswerContext
from core.agent.tools.tool import Results, Tool, ToolError
from core.library.catalog import read_passages
from core.library.documents import Hit, Passage
from core.library.reading import Unreadable
from core.library.search.keyword.terms import fold

SECONDS = 20
PAGE = 30
MOST_FILES = 40
AROUND = 250
"""The most characters of a line that are shown on each side of a match."""


class Grep(Tool):
    """Finds the lines that match a regular expression, ignoring case, in the text of every
    document. A line is a paragraph or a table row."""

    name = "grep"
    pattern: str = Field(min_length=1, max_length=500)
    path: str = Field(default="", max_length=500)
    """Only in documents whose path contains this."""
    skip: NonNegativeInt = 0

    async def run(self, context: AnswerContext) -> str | Results:
        self.announce(context, "Searching")
        library = context.library
        documents = await library.catalog.documents(context.question.scope)
        documents = [document for document in documents if fold(self.path) in fold(document.path)]
        if not documents:
            raise ToolError("No document has such a path.")
        contents = [document.content for document in documents]
        try:
            # Only in a process of its own can a pattern that runs away be stopped.
            lines, counts = await library.workers.run(
                scan, library.db.path, contents, self.pattern, self.skip, seconds=SECONDS
            )
        except Unreadable as error:
            raise ToolError(f"That pattern {error}. Simplify it, or give a path.") from None
        remark = f"Matching lines: {counts.total()}."
        if counts.total() > self.skip + PAGE:
            most = counts.most_common(MOST_FILES)
            context.see(documents[index] for index, _ in most)
            files = ", ".join(f"{documents[index].path} ({count})" for index, count in most)
            remark += f" Narrow them, or skip {self.skip + PAGE}. Most are in: {files}"
        blocks = context.show([Hit(documents[index], line) for index, line in lines])
        return Results(blocks, remark) if blocks else remark


def scan(
    database: Path, contents: Sequence[str], pattern: str, skip: int
) -> tuple[list[tuple[int, Passage]], Counter[int]]:
    """Return one page of matching lines, and how many match, by position in `contents`.

    It blocks, and runs in a worker process.
    """
    try:
        compiled = re.compile(pattern, re.IGNORECASE | re.MULTILINE)
    except (re.error, OverflowError) as error:
        raise ToolError(f"That is no regular expression: {error}.") from None
    lines, counts, found = [], Counter[int](), 0
    for index, passage in read_passages(database, contents):
        for line in _matching(compiled, passage.text):
            if skip <= found < skip + PAGE:
                lines.append((index, replace(passage, text=line)))
            counts[index] += 1
            found += 1
    return lines, counts


def _matching(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    if not pattern.search(text):
        return
    for line in text.splitlines():
        if match := pattern.search(line):
            shown = line[max(match.start() - AROUND, 0) : match.end() + AROUND].strip()
            if shown:
                yield shown
