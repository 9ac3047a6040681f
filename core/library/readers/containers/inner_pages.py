"""Numbers the pages of the files inside another file, for OCR and the second pass.

Both work on a content's pages by number. A page inside gets a number far above any real page's,
made of a key for its file's bytes and of its page in that file. So it is queued, stored and
resumed like any other.
"""

import asyncio
import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from core.library.reading import ReadingOptions, Unreadable
from core.library.workers import Workers

FIRST_INNER = 2**20
"""Lower numbers are those of a file's own pages."""
SECONDS = 600


def file_key(data: bytes) -> int:
    """Returns the number to which the pages of a file inside are added. It fits SQLite's range."""
    return (int.from_bytes(hashlib.sha256(data).digest()[:5]) + 1) * FIRST_INNER


def is_inner(number: int) -> bool:
    """Tells whether a number is that of a page in a file inside."""
    return number >= FIRST_INNER


@dataclass
class PageFiles:
    """Finds the file and the page behind a number. The files inside are unpacked when needed."""

    file: Path
    workers: Workers
    options: ReadingOptions
    background: bool = True
    _folder: TemporaryDirectory[str] | None = None
    _unpacked: dict[int, Path] | None = None
    _unpacking: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def locate(self, number: int) -> tuple[Path, int]:
        """Returns a file and a page of it, or raises `Unreadable`."""
        if not is_inner(number):
            return self.file, number
        async with self._unpacking:
            if self._unpacked is None:
                self._folder = self._folder or TemporaryDirectory()
                job = (_unpack, self.file, self.options, Path(self._folder.name))
                self._unpacked = {}  # After a failure, the other pages do not try again.
                run = self.workers.run
                self._unpacked = await run(*job, seconds=SECONDS, background=self.background)
        page = number % FIRST_INNER
        if number - page not in self._unpacked:
            raise Unreadable("it could not be unpacked")
        return self._unpacked[number - page], page

    def close(self) -> None:
        """Deletes what was unpacked."""
        if self._folder:
            self._folder.cleanup()
        self._folder = self._unpacked = None


def _unpack(file: Path, options: ReadingOptions, folder: Path) -> dict[int, Path]:
    # Imported here, so that only workers load the readers.
    from core.library.readers.containers.sections import unpack_waiting

    return unpack_waiting(file, options, folder)
