"""Turns the files inside another file into sections of it, within limits that they all share."""

import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from core.library.documents import extension
from core.library.picture_marks import without_marks
from core.library.readers import registry
from core.library.reading import (
    Block,
    Heading,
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
NOT_READ = "Files inside that were not read"


class TooMuchInside(Unreadable):
    """The files inside pass a limit together, so the outermost file is refused."""


@dataclass
class _Unpacked:
    """How much has been taken out of the outermost file, at any depth."""

    size: int = 0
    files: int = 0


# Readers call each other through the registry, which passes on only a path and the options.
_nesting: ContextVar[tuple[int, _Unpacked] | None] = ContextVar("nesting", default=None)


class Sections:
    """Collects the text of the files inside one file, and what could not be read of them."""

    def __init__(self, options: ReadingOptions, label: str = "") -> None:
        """`label`, such as `Attachment`, stands before the name of each file."""
        self._options, self._label = options, label
        self._depth, self._unpacked = _nesting.get() or (0, _Unpacked())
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
                self.add_reading(name, self._read(name, size, unpack))
            except TooMuchInside:
                raise
            except Unreadable as cause:
                self.leave_out(name, str(cause))

    def add_reading(self, name: str, reading: Reading) -> None:
        """Adds a file that has been read, unless its text shows it to be a credential."""
        if cause := credential_in(reading.blocks):
            self.leave_out(name, held_back(cause))
            return
        has_scans = reading.scans and not reading.scans_are_pictures and reading.unit != "slide"
        problem = reading.problem or ("scanned, and OCR does not reach it" if has_scans else "")
        blocks = list(_as_section(reading))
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
        token = _nesting.set((self._depth + 1, self._unpacked))
        try:
            yield
        finally:
            _nesting.reset(token)

    def _read(self, name: str, size: int, unpack: Callable[[], bytes]) -> Reading:
        registry.check_size(size, self._options)
        with self.deeper(), tempfile.TemporaryDirectory() as folder:
            self._count(size, files=1)
            # The name comes from the file, so it is never used as a path.
            file = Path(folder, f"inner{extension(name)}")
            written = file.write_bytes(unpack())
            self._count(max(written - size, 0), files=0)  # A PDF need not state a true size.
            if file.suffix != ".zip":
                # An Office file is unpacked too. The files of a zip are counted one by one.
                with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as package:
                    self._count(sum(part.file_size for part in package.infolist()), files=0)
            return registry.read(file, self._options)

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


def _as_section(reading: Reading) -> Iterator[Block]:
    """Moves a file's headings below its name, and makes headings of its pages."""
    page = None
    for block in reading.blocks:
        if isinstance(block, Paragraph) and not without_marks(block.text).strip():
            continue  # Nobody can look at a picture inside another file.
        if block.page != page:
            page = block.page
            if page:
                yield Heading(f"{reading.unit} {page}", 2)
        if isinstance(block, Heading):
            # What follows a PDF's pages, such as its own attachments, is on none of them.
            after_pages = reading.pages and not page
            block = replace(block, level=block.level + (1 if after_pages else 3))
        elif isinstance(block, Table):
            block = replace(block, cells=None)
        yield replace(block, page=None)
