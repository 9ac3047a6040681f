"""The library's data types: documents, passages, sections, hits and evidence."""

import datetime
import hashlib
from dataclasses import dataclass
from pathlib import Path

MESSAGE_CONTENT = "chat:"
"""How the content of a thread, or of a run of messages, starts. A file's starts with its hash."""


@dataclass(frozen=True, slots=True)
class Document:
    """A file, a thread or a run of messages. It keeps its id when it is edited or renamed."""

    id: int
    path: str
    """Relative to the folder, with forward slashes."""
    content: str
    """What `content_hash` gives for its file."""
    title: str
    date: datetime.date
    """The date that the file states, or else the day on which it was made or last saved."""
    pages: int | None
    problem: str | None
    """Why all or part of its text could not be read."""
    kept_under: str | None
    """The restricted path that it left, and whose restriction holds until it is released."""
    revision: int
    """The catalog's revision at which it got this content."""
    date_is_stated: bool = False
    """Whether `date` stands in its text. Otherwise it is only the file's time."""

    @property
    def is_history(self) -> bool:
        """Whether it holds messages, and is no file."""
        return self.content.startswith(MESSAGE_CONTENT)


@dataclass(frozen=True, slots=True)
class Passage:
    """A piece of a document: about a thousand characters from one page or section.

    Each line of its text is a paragraph or a table's row.
    """

    ordinal: int
    page: int | None
    locator: str
    """How a person finds it: `page 3`, `Leave > Carry-over`, `slide 2` or `Travel!A2:D40`."""
    headings: tuple[str, ...]
    text: str
    is_provisional: bool = False
    """Its page waits for the second pass, so its columns and cells may be out of place."""
    description: str = ""
    """What aids search and is no evidence: a model's line on a picture, or a message's context."""
    link: str = ""
    """For a message, its web address. Its one heading is its author."""


@dataclass(frozen=True, slots=True)
class Section:
    """The passages under one heading, or on one page where there is no heading."""

    headings: tuple[str, ...]
    locator: str
    """The locator of its first passage."""
    ordinals: range
    pages: range | None
    characters: int
    opening: str
    """Its first words."""
    pictures: tuple[tuple[str, int | None], ...] = ()
    """The marks of its pictures and charts, each with its page."""


@dataclass(frozen=True, slots=True)
class Hit:
    """A passage that was found, with its document."""

    document: Document
    passage: Passage
    label: str = ""
    """`draft`, `archived` or `earlier version`, for a document that is not the current one."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """Where a quote stood in the catalog. Whatever rests on it is valid while it still does."""

    document: int
    content: str
    ordinal: int
    """The passage that held it."""
    quote: str
    """Empty when the whole content is the evidence, as for a sum over a sheet."""

    @property
    def is_message(self) -> bool:
        return self.content.startswith(MESSAGE_CONTENT)


def describe_date(date: datetime.date, is_stated: bool) -> str:
    """Words a document's date for the model, so that a file's time cannot pass for a stated one."""
    return f"dated {date}" if is_stated else f"file time {date}"


def content_hash(file: Path) -> str:
    """Returns the hash of a file's bytes, followed by its extension.

    The extension is part of it because it decides how those bytes are read.
    """
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest() + extension(file.name)


def extension(name: str) -> str:
    """Returns a name's extension in lower case and with its dot, or "" if it has none."""
    suffix = Path(name).suffix.lower()
    return suffix if suffix[1:].isalnum() and len(suffix) <= 20 else ""


def digest(content: str) -> str:
    """Returns the part of a content hash that stands for the bytes alone."""
    return content.partition(".")[0]
