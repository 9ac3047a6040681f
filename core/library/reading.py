"""What every reader returns: a file as the headings, paragraphs and tables that a person sees."""

import codecs
import datetime
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import field_validator

from core.options import Options

LOCKED = "password-protected"
CUT_SHORT = "damaged: the file is cut short, perhaps only partly copied"


class Unreadable(Exception):
    """A file cannot be read. The message is the cause in plain words, such as `damaged`."""


class PasswordProtected(Unreadable):
    """The file is encrypted."""

    def __init__(self, cause: str = LOCKED) -> None:
        super().__init__(cause)


class ReadingOptions(Options):
    encoding: str = ""
    """The encoding of text files that are not UTF-8, such as "cp1252". Empty means detect it."""
    max_file_mb: int = 500
    """Larger files are refused."""
    max_unpacked_mb: int = 2000
    """Office files, archives and mail that unpack to more are refused."""
    max_pages: int = 10_000
    """Files with more pages or slides are refused."""
    max_cells: int = 10_000_000
    """Spreadsheets with more cells are refused."""

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str) -> str:
        if not name:
            return name
        try:
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"no encoding is called {name}") from None


Box = tuple[float, float, float, float]
"""Left, top, right and bottom on the picture of a page, which is 1 wide."""


@dataclass(frozen=True, slots=True)
class InnerPage:
    """A page or a picture of a file inside another, with what `Reading` says of its own pages."""

    number: int
    """As `inner_pages` counts."""
    file: str
    is_scan: bool
    is_provisional: bool
    typed: tuple[Box, ...]
    doubt: str


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    level: int
    page: int | None = None
    last_page: int | None = None
    """The page with which its section ends, if it does so before the next heading."""
    inner: InnerPage | None = field(default=None, compare=False, repr=False)
    """The page that it stands for, in a file inside another."""


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    page: int | None = None


@dataclass(frozen=True, slots=True)
class Cells:
    """Where a table's rows stand in a spreadsheet."""

    sheet: str
    first_column: str
    last_column: str
    row_numbers: list[int]


@dataclass(frozen=True, slots=True)
class Table:
    """A table with one line of text for each row, as `as_row` makes it.

    A table that is split across passages repeats `header` in each.
    """

    header: list[str]
    rows: list[str]
    page: int | None = None
    cells: Cells | None = None
    borders: tuple[float, ...] = field(default=(), compare=False)
    """Where its columns part on the page. They show whether the next page continues it."""
    is_header_bold: bool = field(default=False, compare=False)


Block = Heading | Paragraph | Table
Layouts = Mapping[int, str]
"""What the second pass saw on each page, as the JSON of `dump_regions`."""


@dataclass(frozen=True, slots=True)
class Reading:
    """What a reader made of one file: its blocks in reading order, and facts about it."""

    blocks: list[Block]
    title: str = ""
    date: datetime.date | None = None
    pages: int | None = None
    unit: Literal["page", "slide", "picture"] = "page"
    scans: list[int] = field(default_factory=list)
    """Pages that hold a picture and no text, left for OCR."""
    problem: str | None = None
    """Why part of the text is missing."""
    scans_are_pictures: bool = field(default=False, kw_only=True)
    """Whether `scans` has the numbers of an Office file's pictures, and not of pages."""
    date_is_stated: bool = True
    """False if `date` comes from the file's properties, and not from its text."""
    printed_numbers: dict[int, str] = field(default_factory=dict)
    """The number that is printed on each page that has one."""
    typed: dict[int, list[Box]] = field(default_factory=dict)
    """Where the typed text stands, on those of `scans` that have both."""
    provisional: list[int] = field(default_factory=list)
    """Pages whose layout is in doubt, left for the second pass."""
    doubts: dict[int, str] = field(default_factory=dict)
    """What is unread or unsure on a page. Each of its passages says so."""
    caveat: str | None = None
    """Why text that is all there may have errors. Unlike `problem`, only `status` shows it."""
    is_deck: bool = False
    """Whether its pages are slides, each of which ends its own headings."""


Reader = Callable[[Path, ReadingOptions], Reading]


def as_row(cells: list[str]) -> str:
    """Joins cells into one line of text, with ` | ` between them."""
    return " | ".join([" ".join(cell.split()) for cell in cells]).rstrip("| ")


def check_pages(count: int, options: ReadingOptions) -> None:
    """Raises `Unreadable` if a file has more pages than the settings allow."""
    if count > options.max_pages:
        raise Unreadable(f"too large: has more than {options.max_pages:,} pages (max_pages)")


def on_pages(pages: list[int], doubt: str, lead_in: str = "on page") -> str | None:
    """Says on which pages a doubt holds, for a reading's `problem`. None if there are none."""
    if not pages:
        return None
    more = f" and {len(pages) - 5} more" if len(pages) > 5 else ""
    listed = ", ".join(map(str, pages[:5]))
    return f"{lead_in}{'s' if len(pages) > 1 else ''} {listed}{more}, {doubt}"
