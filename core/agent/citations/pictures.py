"""Makes a picture citable.

The API cites only text. So each picture comes with a search result of one sentence that stands
for it, and the model cites that for whatever it saw.
"""

from dataclasses import replace

from core.library.attachments import Attachment
from core.library.documents import Document, Evidence
from core.memory.answers import Citation

STAND_IN = "Read from the picture."
ABOUT = "stands for the picture: cite it for whatever you see there"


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
