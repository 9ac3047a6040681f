"""The nouns of the library."""

import datetime
import hashlib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Document:
    id: int
    path: str
    """Relative to the folder, with forward slashes."""
    content: str
    """What `content_hash` gives for its file."""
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
class Section:
    """The passages under one heading, or on one page where there is no heading."""

    headings: tuple[str, ...]
    locator: str
    """Of its first passage."""
    ordinals: range
    pages: range | None
    characters: int
    opening: str
    """Its first words."""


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


def content_hash(file: Path) -> str:
    """The hash of the bytes, then the extension, which decides how those bytes are read."""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() + extension(file.name)


def extension(name: str) -> str:
    """Lower-cased and with its dot, or empty if the name ends in nothing like one."""
    suffix = Path(name).suffix.lower()
    return suffix if suffix[1:].isalnum() and len(suffix) <= 20 else ""


def digest(content: str) -> str:
    """The part of a content hash that stands for the bytes alone."""
    return content.partition(".")[0]
