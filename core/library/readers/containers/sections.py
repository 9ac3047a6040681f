"""Turns the files inside another file into sections of it, within limits that they all share."""

import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path, PurePosixPath

from core.library.documents import extension
from core.library.picture_marks import without_marks
from core.library.readers import registry
from core.library.readers.containers import nesting
from core.library.readers.containers.inner_pages import FIRST_INNER, file_key, is_inner
from core.library.reading import (
    Block,
    Heading,
    InnerPage,
    Paragraph,
    Reading,
    ReadingOptions,
    Table,
    Unreadable,
)
from core.library.secret_detection import credential_by_name, credential_by_text

MAX_DEPTH = 3
"""A file in a zip has depth 1, and the attachment of a mail in that zip has depth 2."""
MAX_FILES = 10_000
LONGEST_NAME = 200
PROBLEMS_SHOWN = 3
NOT_SCANNED = "this is a picture, whose text has not been read"
NOT_READ = "Files inside that were not read"


class TooMuchInside(Unreadable):
    """The files inside pass a limit together, so the outermost file is refused."""


class Sections:
    """Collects the text of the files inside one file, and what could not be read of them."""

    def __init__(self, options: ReadingOptions, label: str = "") -> None:
        """`label`, such as `Attachment`, stands before the name of each file."""
        self._options, self._label = options, label
        self._depth, self._unpacked = nesting.current()
        self._blocks: list[Block] = []
        self._not_read: list[str] = []
        self.problems: list[str] = []

    @property
    def problem(self) -> str | None:
        """Names the first few problems, and counts the rest."""
        shown, rest = self.problems[:PROBLEMS_SHOWN], self.problems[PROBLEMS_SHOWN:]
        return "; ".join([*shown, f"and {len(rest)} more"] if rest else shown) or None

    def take_blocks(self) -> list[Block]:
        """Returns the sections added since the last call, then a list of the unread files."""
        blocks = self._blocks
        if self._not_read:
            blocks += [Heading(NOT_READ, 1), Paragraph("\n".join(self._not_read))]
        self._blocks, self._not_read = [], []
        return blocks

    def add_bytes(self, name: str, data: bytes) -> None:
        """Adds a file that is already in memory."""
        self.add(name, len(data), lambda: data)

    def add(self, name: str, size: int, unpack: Callable[[], bytes]) -> None:
        """Adds a file. `unpack` is called only if its name and size allow it to be read."""
        name = " ".join(name.split())[-LONGEST_NAME:]
        if cause := credential_by_name(PurePosixPath(name).name):
            self.leave_out(name, held_back(cause))
        elif not registry.is_supported(name):
            self._not_read.append(f"{self._title(name)} (unsupported file type)")
        else:
            try:
                self.add_reading(name, *self._read(name, size, unpack))
            except TooMuchInside:
                raise
            except Unreadable as cause:
                self.leave_out(name, str(cause))

    def add_reading(self, name: str, reading: Reading, key: int = 0) -> None:
        """Adds a file that has been read, unless its text shows it to be a credential.

        `key` numbers its pages, if it has any.
        """
        if cause := credential_in(reading.blocks):
            self.leave_out(name, held_back(cause))
            return
        problem = reading.problem
        blocks = list(_as_section(reading, f"{self._label.lower()} {name}".lstrip(), key))
        if not blocks:
            self.leave_out(name, problem or "holds no text")
            return
        self._blocks += [Heading(self._title(name), 1), *blocks]
        if problem:
            self._report(name, problem)

    def leave_out(self, name: str, cause: str) -> None:
        """Lists a file as unread, in the text and among the problems."""
        self._not_read.append(f"{self._title(name)} ({cause})")
        self._report(name, cause)

    @contextmanager
    def deeper(self) -> Iterator[None]:
        """Wraps the reading of a file inside, and raises `Unreadable` if it lies too deep."""
        if self._depth >= MAX_DEPTH:
            raise Unreadable(f"too deeply nested: more than {MAX_DEPTH} files deep")
        with nesting.nested(self._depth + 1, self._unpacked):
            yield

    def _read(self, name: str, size: int, unpack: Callable[[], bytes]) -> tuple[Reading, int]:
        registry.check_size(size, self._options)
        with self.deeper(), tempfile.TemporaryDirectory() as folder:
            self._count(size, files=1)
            # The name comes from the file, so it is never used as a path.
            file = Path(folder, f"inner{extension(name)}")
            data = unpack()
            written, key = file.write_bytes(data), file_key(data)
            del data
            self._count(max(written - size, 0), files=0)  # A PDF need not state a true size.
            if file.suffix != ".zip":
                # An Office file is unpacked too. The files of a zip are counted one by one.
                with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as package:
                    self._count(sum(part.file_size for part in package.infolist()), files=0)
            seen = self._unpacked.layouts.items()
            layouts = {n - key: regions for n, regions in seen if key < n < key + FIRST_INNER}
            reading = registry.read(file, self._options, layouts)
            if (keep_in := self._unpacked.keep_in) and (reading.scans or reading.provisional):
                self._unpacked.kept[key] = file.replace(keep_in / f"{key}{file.suffix}")
            return reading, key

    def _count(self, size: int, files: int) -> None:
        self._unpacked.size += size
        self._unpacked.files += files
        if self._unpacked.size > self._options.max_unpacked_mb * 2**20:
            limit = f"{self._options.max_unpacked_mb:,} MB (max_unpacked_mb)"
            raise TooMuchInside(f"too large: unpacks to more than {limit}")
        if self._unpacked.files > MAX_FILES:
            raise TooMuchInside(f"too large: holds more than {MAX_FILES:,} files")

    def _title(self, name: str) -> str:
        return f"{self._label}: {name}" if self._label else name

    def _report(self, name: str, problem: str) -> None:
        self.problems.append(f"{self._label.lower()} {name}: {problem}".lstrip())


def credential_in(blocks: list[Block]) -> str | None:
    """Says why the text of some blocks shows them to be a credential, or returns None."""
    texts = ("\n".join(b.header + b.rows) if isinstance(b, Table) else b.text for b in blocks)
    return credential_by_text("\n".join(texts))


def held_back(cause: str) -> str:
    """Words the problem of a part that is left out as a credential."""
    return f"held back as a credential: {cause}"


def unpack_waiting(file: Path, options: ReadingOptions, folder: Path) -> dict[int, Path]:
    """Writes out each file inside that OCR or the second pass may need, and returns them by key."""
    outermost = nesting.Outermost(keep_in=folder)
    with nesting.nested(0, outermost):
        registry.read(file, options)
    return outermost.kept


def is_only_a_mark(block: Block) -> bool:
    """Tells whether a block only marks a picture. Nobody can look at one inside another file."""
    return isinstance(block, Paragraph) and not without_marks(block.text)


def _as_section(reading: Reading, name: str, key: int) -> Iterator[Block]:
    """Moves a file's headings below its name, and makes headings of its pages and pictures."""
    scans, provisional = set(reading.scans), set(reading.provisional)
    own_scans = [number for number in reading.scans if not is_inner(number)]

    def heading(unit: str, number: int, is_scan: bool) -> Heading:
        doubt = reading.doubts.get(number, NOT_SCANNED if is_scan else "")
        typed = tuple(reading.typed.get(number, ()))
        page = InnerPage(key + number, name, is_scan, number in provisional, typed, doubt)
        return Heading(f"{unit} {number}", 2, inner=page)

    blocks = [block for block in reading.blocks if not is_only_a_mark(block)]
    if not reading.scans_are_pictures and own_scans:
        # An empty paragraph gives a page that has no text its place among the others.
        blocks += [Paragraph("", number) for number in own_scans]
        blocks.sort(key=lambda block: block.page or FIRST_INNER)
    for page, run in groupby(blocks, lambda block: block.page):
        if page:
            yield heading(reading.unit, page, page in scans and not reading.scans_are_pictures)
        for block in run:
            if isinstance(block, Heading):
                # What follows a PDF's pages, such as its own attachments, is on none of them.
                after_pages = reading.pages and not page
                level = block.level + (1 if after_pages else 3)
                yield replace(block, level=level, page=None, last_page=None)
            elif isinstance(block, Table):
                yield replace(block, cells=None, page=None)
            elif block.text:
                yield replace(block, page=None)
    if reading.scans_are_pictures:
        yield from (heading("picture", number, True) for number in own_scans)
