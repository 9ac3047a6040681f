"""Shows a quote where it stands: among the words around it, and on a picture of its page."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from core.access import Scope
from core.library.documents import Evidence, Hit, content_hash
from core.library.ocr.words import stored_pages
from core.library.reading import Unreadable

if TYPE_CHECKING:
    from core.library.library import Library

CONTEXT = 300
"""Characters on either side of the quote."""


@dataclass(frozen=True, slots=True)
class Highlight:
    hit: Hit
    """Where the quote stands now."""
    picture: bytes | None
    """A PNG. Only PDFs and images have one, and only while the file is as it was indexed."""
    before: str
    quote: str
    after: str


async def highlight(library: "Library", scope: Scope, evidence: Evidence) -> Highlight | None:
    """None if the evidence no longer resolves in the scope."""
    hit = await library.catalog.locate(scope, evidence)
    if hit is None:
        return None
    document, page, picture = hit.document, hit.passage.page, None
    parts = _around(evidence.quote, hit.passage.text)
    if page and hit.passage.locator.startswith("page"):
        scan = (await stored_pages(library.db, document.content)).get(page)
        file = library.folder / document.path
        with suppress(Unreadable, OSError):
            picture = await library.workers.run(_draw, file, document.content, page, scan, parts)
    return Highlight(hit, picture, *parts)


def _around(quote: str, text: str) -> tuple[str, str, str]:
    """The quote may have been wrapped differently since it was taken."""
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
    from core.library.ocr.page_highlight import marked_page

    if not file.is_file() or content_hash(file) != content:
        return None
    picture = marked_page(file, page, scan, *parts)
    return picture if content_hash(file) == content else None
