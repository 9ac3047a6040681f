"""Makes a picture citable.

The API cites only text. So each picture comes with a search result of one sentence that stands
for it, and the model cites that for whatever it saw.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from core.library.attachments import Attachment
from core.library.documents import Document, Evidence
from core.llm.messages import Block
from core.memory.answers import Citation

STAND_IN = "Read from the picture."
ABOUT = "stands for the picture: cite it for whatever you see there"
MOST_UNCITED = 4


@dataclass(frozen=True, slots=True)
class ShownPicture:
    """An image that the model has been shown."""

    image: Block
    label: str
    """Its file and place, and which part of that it shows."""
    citations: tuple[Citation, ...]
    """What stands for it. A contact sheet has one for each page."""
    is_unasked: bool = False
    """Whether it came with the question only because it might help."""


def pictures_behind(
    shown: Sequence[ShownPicture], citations: Iterable[Citation]
) -> list[ShownPicture]:
    """Return the pictures that an answer may rest on.

    Those are the cited ones, and all others of their files that the model asked for, since a count
    rests on the pages that show nothing too. If it cites none, they are the last that were asked
    for or attached.
    """
    cited = {citation for citation in citations if citation.kind == "picture"}
    files = {(citation.path, citation.attachment) for citation in cited}
    kept = [p for p in shown if not p.is_unasked or cited.intersection(p.citations)]
    if not cited:
        return kept[-MOST_UNCITED:]
    return [p for p in kept if (p.citations[0].path, p.citations[0].attachment) in files]


def page_label(page: int, printed: Mapping[int, str]) -> str:
    """Name a page by its place in the file, and by the number on it where that differs."""
    number = printed.get(page, str(page))
    return f"page {page}" if number == str(page) else f"page {page} (printed as {number})"


def picture_citation(
    source: Document | Attachment,
    page: int | None = 1,
    locator: str = "page 1",
    number: int | None = None,
) -> Citation:
    """Cite a page as it looks, or the picture of that number in an Office file."""
    citation = Citation("picture", None, page, locator, STAND_IN, picture=number)
    if isinstance(source, Attachment):
        return replace(citation, path=source.name, attachment=source.id)
    # No words are quoted, so the evidence is the whole content, and any change withdraws it.
    evidence = Evidence(source.id, source.content, 0, "")
    citation = replace(citation, date=source.date, date_is_stated=source.date_is_stated)
    return replace(citation, path=source.path, evidence=evidence)


def hint(description: str) -> str:
    """Word a picture's description for the title of the search result that marks it."""
    words = "; ".join(description.splitlines())
    return f"a guess at its picture, which is no evidence: {words}" if words else ""
