"""The nouns of the library."""

import datetime
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Document:
    id: int
    path: str
    """Relative to the folder, with forward slashes."""
    content: str
    """The hash of its bytes."""
    title: str
    date: datetime.date
    """The date that the file states, or else the day it was last saved."""
    pages: int | None
    problem: str | None
    kept_under: str | None
    revision: int


@dataclass(frozen=True, slots=True)
class Passage:
    """About a thousand characters from one page or section. A line is a paragraph or a row."""

    ordinal: int
    page: int | None
    locator: str
    """How a person finds it: `page 3`, `Leave > Carry-over`, `slide 2` or `Travel!A2:D40`."""
    headings: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Hit:
    document: Document
    passage: Passage
    label: str = ""
    """`draft`, `archived` or `earlier version`, for a document that is not the current one."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """Text that stood in a document. Whatever rests on it is valid while it still does."""

    document: int
    content: str
    ordinal: int
    """The passage that held it."""
    quote: str
    """Empty when the whole content is the evidence, as for a sum over a sheet."""
