"""Shows a quote where it stands: among the words around it, and on a picture of its page."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.access import Scope
from core.library.catalog import Catalog
from core.library.documents import Evidence, Hit, content_hash
from core.library.ocr.stored_pages import stored_pages
from core.library.picture_marks import without_marks
from core.library.picture_views import has_pages
from core.library.reading import Unreadable
from core.library.sources import Sources
from core.library.workers import Workers
from core.store.database import Queries

CONTEXT = 300
"""Characters on either side of the quote."""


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
        hit = await self.catalog.locate(scope, evidence)
        if hit is None:
            return None
        document, page = hit.document, hit.passage.page
        parts = _around(evidence.quote, hit.passage.text)
        picture = None
        file = self.sources.file(document.path)
        if file and page and has_pages(document.path):
            scan = (await stored_pages(self.db, document.content)).get(page)
            with suppress(Unreadable, OSError):
                picture = await self.workers.run(_draw, file, document.content, page, scan, parts)
        return Highlight(hit, picture, *parts)


def _around(quote: str, text: str) -> tuple[str, str, str]:
    """Finds the text before, of and after a quote, which may have been wrapped differently."""
    found = re.search(r"\s*".join(map(re.escape, quote.split())), text)
    if found is None:
        return "", quote, ""
    before, after = text[: found.start()], text[found.end() :]
    if len(before) > CONTEXT:
        before = "…" + re.sub(r"^\S{0,30}\s", "", before[-CONTEXT:])
    if len(after) > CONTEXT:
        after = re.sub(r"\s\S{0,30}$", "", after[:CONTEXT]) + "…"
    return before, found[0], after


def _draw(
    file: Path, content: str, page: int, scan: str | None, parts: tuple[str, str, str]
) -> bytes | None:
    # Imported here, so that only workers load PyMuPDF and Pillow.
    from core.library.ocr.page_highlight import highlighted_page

    if not file.is_file() or content_hash(file) != content:
        return None
    picture = highlighted_page(file, page, scan, *map(without_marks, parts))
    return picture if content_hash(file) == content else None
