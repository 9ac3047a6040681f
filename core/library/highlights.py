"""Shows a quote where it stands: among the words around it, and on a picture of its page."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from core.access import Scope
from core.library.catalog import Catalog
from core.library.documents import Document, Evidence, Hit, content_hash
from core.library.ocr.stored_pages import stored_pages
from core.library.picture_marks import without_marks
from core.library.picture_views import has_pages
from core.library.reading import Unreadable
from core.library.sources import Sources
from core.library.workers import Workers
from core.store.database import Queries

CONTEXT = 300
"""Characters on either side of the quote."""
SHOWN_CONTEXT = 100
"""The same in an excerpt, of which a phone shows several at once."""


@dataclass(frozen=True, slots=True)
class Highlight:
    """A quote with the text around it and, where there is one, a picture of its page."""

    hit: Hit
    """Where the quote stands now."""
    picture: bytes | None
    """A PNG. Only PDFs and images have one, and only while the file is as it was indexed."""
    before: str
    quote: str
    after: str


@dataclass(frozen=True, slots=True)
class Highlighter:
    """Highlights quotes in the library's documents."""

    sources: Sources
    db: Queries
    catalog: Catalog
    workers: Workers

    async def highlight(self, scope: Scope, evidence: Evidence) -> Highlight | None:
        """Shows the quote in place, or returns None if it no longer stands within the scope."""
        [shown] = await self.highlight_all(scope, [evidence])
        return shown

    async def highlight_all(
        self, scope: Scope, evidence: Sequence[Evidence]
    ) -> list[Highlight | None]:
        """Does the same for each quote. Those on one page share a picture that marks them all."""
        found: dict[Evidence, Highlight] = {}
        pages: dict[tuple[Document, int], list[Evidence]] = {}
        for one in dict.fromkeys(evidence):
            if hit := await self.catalog.locate(scope, one):
                found[one] = Highlight(hit, None, *_around(one.quote, hit.passage.text))
                if hit.passage.page and has_pages(hit.document.path):
                    pages.setdefault((hit.document, hit.passage.page), []).append(one)
        for (document, page), there in pages.items():
            picture = await self._picture(document, page, [found[one] for one in there])
            found |= {one: replace(found[one], picture=picture) for one in there}
        return [found.get(one) for one in evidence]

    async def _picture(self, document: Document, page: int, shown: list[Highlight]) -> bytes | None:
        if file := self.sources.file(document.path):
            scan = (await stored_pages(self.db, document.content)).get(page)
            quotes = [(one.before, one.quote, one.after) for one in shown]
            with suppress(Unreadable, OSError):
                return await self.workers.run(_draw, file, document.content, page, scan, quotes)
        return None


def excerpt(text: str, quotes: Sequence[str]) -> list[tuple[str, bool]]:
    """Cuts a passage down to its quotes and their context. Each run says whether it is quoted."""
    spans = sorted(found.span() for quote in quotes if (found := _find(quote, text)))
    runs: list[tuple[str, bool]] = []
    end = 0
    for start, stop in spans:
        if start > end:
            between = text[end:start]
            if not runs:
                between = _ending(between, SHOWN_CONTEXT)
            elif len(between) > 2 * SHOWN_CONTEXT:
                between = (
                    _opening(between, SHOWN_CONTEXT) + " " + _ending(between, SHOWN_CONTEXT)[1:]
                )
            runs.append((between, False))
        elif runs:
            # It overlaps the last quote.
            start, stop = end - len(runs.pop()[0]), max(stop, end)
        runs.append((text[start:stop], True))
        end = stop
    if runs:
        runs.append((_opening(text[end:], SHOWN_CONTEXT), False))
    for quote in quotes:
        if not _find(quote, text):
            runs += [("\n", False), (quote, True)]
    return runs


def _find(quote: str, text: str) -> re.Match[str] | None:
    """Finds a quote, which may have been wrapped differently."""
    return re.search(r"\s*".join(map(re.escape, quote.split())), text)


def _around(quote: str, text: str) -> tuple[str, str, str]:
    """Finds the text before, of and after a quote."""
    found = _find(quote, text)
    if found is None:
        return "", quote, ""
    return _ending(text[: found.start()], CONTEXT), found[0], _opening(text[found.end() :], CONTEXT)


def _opening(text: str, most: int) -> str:
    return text if len(text) <= most else re.sub(r"\s\S{0,30}$", "", text[:most]) + "…"


def _ending(text: str, most: int) -> str:
    return text if len(text) <= most else "…" + re.sub(r"^\S{0,30}\s", "", text[-most:])


def _draw(
    file: Path, content: str, page: int, scan: str | None, quotes: list[tuple[str, str, str]]
) -> bytes | None:
    # Imported here, so that only workers load PyMuPDF and Pillow.
    from core.library.ocr.page_highlight import highlighted_page

    if not file.is_file() or content_hash(file) != content:
        return None
    first, *others = [
        (without_marks(before), without_marks(quote), without_marks(after))
        for before, quote, after in quotes
    ]
    picture = highlighted_page(file, page, scan, *first, others=others)
    return picture if content_hash(file) == content else None
