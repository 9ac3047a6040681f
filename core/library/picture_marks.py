"""Marks where a picture or chart stands in a document's text, so that the model can look at it.

A mark is a paragraph such as `⟦chart⟧` or `⟦picture 3⟧`. Being text, it needs nothing of its own
in passages, the catalog or attachments.
"""

import re
from collections.abc import Iterable
from typing import Literal

from core.library.documents import Passage
from core.library.reading import Paragraph

MARK = re.compile(r"⟦(?:picture|chart)(?: (\d{1,6}))?⟧")
DOUBT = re.compile(r"⟦[^⟦⟧]{40,}⟧$")
"""What a passage says of its page if that is unread or unsure. All other marks are shorter."""


def picture_mark(
    kind: Literal["picture", "chart"] = "picture",
    page: int | None = None,
    number: int | None = None,
) -> Paragraph:
    """Makes a mark. Only a picture in an Office file has a number: the others go by their page."""
    return Paragraph(f"⟦{kind} {number}⟧" if number else f"⟦{kind}⟧", page)


def pictures_in(passages: Iterable[Passage]) -> tuple[tuple[str, int | None], ...]:
    """Lists the marks in some passages, each with its page, for an outline."""
    places = ((mark[0], p.page) for p in passages for mark in MARK.finditer(p.text))
    return tuple(dict.fromkeys(places))


def picture_numbers(text: str) -> list[int]:
    """Returns the numbers of the pictures that a text marks, each once."""
    return list(dict.fromkeys(int(number) for number in MARK.findall(text) if number))


def ends_in_doubt(text: str) -> bool:
    """Tells whether a passage warns that its page may not have been read rightly."""
    return bool(DOUBT.search(text))


def without_marks(text: str) -> str:
    """Returns only the document's own words."""
    return MARK.sub("", text).strip()
