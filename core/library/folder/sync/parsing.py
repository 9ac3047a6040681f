"""Turns a file into the passages and facts that the catalog stores. Workers do the work."""

import datetime
import errno
import heapq
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.library.documents import Passage
from core.library.folder.disk_scan import cause_of
from core.library.packed_passages import PackedPassages
from core.library.passage_splitter import LONGEST_NAME, split_into_passages
from core.library.readers import registry
from core.library.reading import Layouts, Reading, ReadingOptions, Unreadable
from core.library.second_pass import FAILED
from core.library.secret_detection import credential_by_name, credential_by_text
from core.library.workers import Workers

SECONDS = 600
SKETCH = 16
SMALL = 64_000
"""The most bytes that a key or an environment file has."""


@dataclass(frozen=True, slots=True)
class Parsed:
    """What was read from one file, or the problem that prevented it."""

    passages: Sequence[Passage] = ()
    title: str = ""
    date: datetime.date | None = None
    pages: int | None = None
    problem: str | None = None
    credential: str | None = None
    sketch: str = ""
    scanned: Reading | None = None
    """The reading, while some of its pages wait for OCR."""
    transient: bool = False
    """The problem lies with the disk or the installation, and not with the file."""
    date_is_stated: bool = False
    printed_numbers: dict[int, str] = field(default_factory=dict)
    provisional: list[int] = field(default_factory=list)
    """The pages that wait for the second pass."""
    caveat: str | None = None


def reader_of(options: ReadingOptions) -> str:
    """Names the readers' version and settings. When that changes, every file is read again."""
    return f"{registry.READER_VERSION}-{zlib.crc32(options.model_dump_json().encode()):x}"


async def parse_batch(workers: Workers, files: list[Path], options: ReadingOptions) -> list[Parsed]:
    """Parses files in one worker. If one hangs or crashes the process, that one alone fails."""
    if not files:
        return []
    try:
        return await workers.run_for_folder(_parse_all, files, options, seconds=SECONDS)
    except Unreadable as cause:
        if len(files) == 1:
            return [Parsed(problem=str(cause))]
        return [parsed for file in files for parsed in await parse_batch(workers, [file], options)]


def _parse_all(files: list[Path], options: ReadingOptions) -> list[Parsed]:
    return [parse(file, options) for file in files]


def parse(file: Path, options: ReadingOptions, layouts: Layouts | None = None) -> Parsed:
    """Reads one file and splits it into passages. A failure becomes the result's `problem`.

    `layouts` is what the second pass has seen of a PDF's pages.
    """
    try:
        if layouts:
            return condense(_read_with_layouts(file, options, layouts))
        is_secret = not registry.is_supported(file) and _is_secret_text(file)
        read = registry.reader_for("text") if is_secret else registry.read
        return condense(read(file, options))
    except (Unreadable, OSError) as error:
        origin = error.__cause__ or error
        # Parsers also raise OSError for bad bytes, with no number or after a seek out of range.
        if isinstance(origin, OSError) and origin.errno not in (None, errno.EINVAL):
            return Parsed(problem=cause_of(origin), transient=True)
        return Parsed(problem=str(error))
    except MemoryError:
        raise
    except Exception as error:  # A fault of ours must not stop the other files either.
        problem = f"its text could not be processed ({type(error).__name__})"
        return Parsed(problem=problem, transient=isinstance(error, ImportError))


def _read_with_layouts(file: Path, options: ReadingOptions, layouts: Layouts) -> Reading:
    try:
        return registry.read(file, options, layouts)
    except Unreadable:
        # The second pass must never cost a document the text that the fast pass gave.
        return registry.read(file, options, dict.fromkeys(layouts, FAILED))


def condense(reading: Reading) -> Parsed:
    """Splits a reading into passages, and checks its text for credentials."""
    passages = split_into_passages(reading)
    text = "\n".join(passage.text for passage in passages)
    parsed = Parsed(
        passages=PackedPassages(passages),
        title=reading.title[:LONGEST_NAME],
        date=reading.date,
        date_is_stated=bool(reading.date) and reading.date_is_stated,
        pages=reading.pages,
        printed_numbers=reading.printed_numbers,
        provisional=reading.provisional,
        caveat=reading.caveat,
        problem=reading.problem or (None if passages else "holds no text"),
        credential=credential_by_text(text),
        sketch=_sketch(text),
    )
    return replace(parsed, scanned=reading) if reading.scans else parsed


def _is_secret_text(file: Path) -> bool:
    """Tells whether a file of an unsupported type is a credential in plain text.

    Keys have any extension or none. They are read so as to be held back, or let in.
    """
    if not 0 < file.stat().st_size <= SMALL:
        return False
    text = file.read_bytes().decode(errors="replace")
    return "\0" not in text and bool(credential_by_name(file.name) or credential_by_text(text))


def _sketch(text: str) -> str:
    """Returns the smallest hashes of a text's runs of three words.

    An edit leaves most of them as they are, so they show which texts are alike.
    """
    words = text[:8000].encode(errors="replace").split()
    runs = {zlib.crc32(b" ".join(words[at : at + 3])) for at in range(len(words) - 2)}
    return " ".join(f"{run:x}" for run in heapq.nsmallest(SKETCH, runs))
