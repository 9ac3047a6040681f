"""Stores and searches the files that people attach to a question.

Each belongs to one session, and to no search index.
"""

import asyncio
import hashlib
import json
import shutil
import sqlite3
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from core.access import Scope
from core.library.attachment_ranking import best_of
from core.library.documents import Passage, extension
from core.library.folder.single_file import parse_now
from core.library.folder.sync.parsing import Parsed
from core.library.ocr.scans import Ocr
from core.library.packed_passages import PackedPassages
from core.library.picture_marks import picture_numbers
from core.library.picture_views import (
    Area,
    Part,
    Picture,
    contact_sheet,
    encoded,
    has_pages,
    may_hold_pictures,
    view_of,
)
from core.library.readers.file_types import FILE_TYPE_OF
from core.library.reading import ReadingOptions, Unreadable
from core.library.secret_detection import credential_by_name
from core.library.workers import Workers
from core.store import json_batches
from core.store.database import Database

SCRATCH = ".attachment-"
PICTURES_WHILE_WAITING = 8
"""OCR takes a second or more for each, and the model can look at the others."""
PICTURE_SIDE = 2000
"""The Claude API takes no more in a request with many pictures."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """What was read from an attached file: its passages, or a picture for the model."""

    id: int
    message: str
    name: str
    passages: Sequence[Passage]
    picture: Picture | None
    problem: str | None
    """Why all or part of it could not be read."""


@dataclass(frozen=True, slots=True)
class Attachments:
    """Reads, stores, ranks and removes the attachments of all sessions."""

    db: Database
    scratch: Path
    """Where a file lies while it is read."""
    workers: Workers
    ocr: Ocr
    options: ReadingOptions

    async def add(
        self, scope: Scope, message: str, person: str, name: str, data: bytes
    ) -> Attachment:
        """Reads an attached file, and stores its text or picture.

        The file itself is kept only if it has pages, pictures or sheets. Adding it again changes
        nothing.
        """
        name = name.encode(errors="replace").decode()
        key = (scope.session, message, name, await asyncio.to_thread(_digest, data))
        where = "session = ? AND message = ? AND name = ? AND digest = ?"
        if known := await self._select(where, *key):
            return known[0]
        parsed, picture = await self._read(name, data)
        passages = await asyncio.to_thread(json_batches.dump, parsed.passages, _as_array)
        is_kept = await asyncio.to_thread(_has_more_to_see, name, parsed)
        media_type, picture_data = picture or (None, None)
        values = (
            *key,
            person,
            time.time(),
            parsed.problem,
            len(passages),
            media_type,
            picture_data,
        )
        async with self.db.transaction() as tx:
            added = await tx.value(
                "INSERT OR IGNORE INTO attachments (session, message, name, digest, person, "
                "added_at, problem, passages, media_type, picture) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, CAST(zeroblob(?) AS TEXT), ?, ?) RETURNING id",
                *values,
            )
            if added:
                await tx.write_blob("attachments", "passages", added, passages)
            if added and is_kept:
                await tx.execute(
                    "INSERT INTO attachment_files VALUES (?, zeroblob(?))", added, len(data)
                )
                await tx.write_blob("attachment_files", "data", added, data)
        return (await self._select(where, *key))[0]

    async def of(self, scope: Scope) -> list[Attachment]:
        """Returns the attachments of the scope's session, oldest first."""
        return await self._select("session = ?", scope.session)

    async def has_any(self, scope: Scope) -> bool:
        """Tells whether the scope's session has an attachment, without reading one."""
        sql = "SELECT 1 FROM attachments WHERE session = ? LIMIT 1"
        return await self.db.row(sql, scope.session) is not None

    async def best(
        self, scope: Scope, question: str, limit: int = 10
    ) -> list[tuple[Attachment, Passage]]:
        """Returns the attached passages that fit a question best.

        Opening passages fill up the list, as "sum this up" needs.
        """
        return await self.best_among(await self.of(scope), question, limit)

    async def best_among(
        self, files: Sequence[Attachment], question: str, limit: int
    ) -> list[tuple[Attachment, Passage]]:
        """Returns the same for attachments that have been read already, oldest first."""
        if not files:
            return []
        files = files[::-1]
        passages = [file.passages for file in files]
        return [(files[at], p) for at, p in await best_of(self.workers, passages, question, limit)]

    async def view(
        self, scope: Scope, attachment: Attachment, number: int, part: Part | Area = "all"
    ) -> Picture:
        """Renders a page, or that picture of an Office file. Raises `Unreadable` with the cause."""
        if attachment.picture and number > 1:
            raise Unreadable("it ends on page 1")
        async with self.opened(scope, attachment) as file:
            return await self.workers.run(view_of, file, number, part)

    async def contact_sheet(
        self, scope: Scope, attachment: Attachment, labels: Mapping[int, str]
    ) -> Picture:
        """Renders the pages or pictures of these numbers as one picture, or raises `Unreadable`."""
        async with self.opened(scope, attachment) as file:
            return await self.workers.run(contact_sheet, file, labels)

    @asynccontextmanager
    async def opened(self, scope: Scope, attachment: Attachment) -> AsyncIterator[Path]:
        """Puts a kept file on the disk while the block runs, or raises `Unreadable`."""
        sql = "SELECT picture FROM attachments WHERE id = ? AND session = ?"
        data = None
        if row := await self.db.row(sql, attachment.id, scope.session):
            data = (
                await self.db.read_blob("attachment_files", "data", attachment.id) or row["picture"]
            )
        if data is None:
            raise Unreadable(attachment.problem or "only its text was kept, so attach it again")
        async with self._on_disk(attachment.name, data) as file:
            yield file

    async def remove_message(self, message: str) -> int:
        """Removes the attachments of one message, and returns their number."""
        return await self._remove("message = ?", message)

    async def remove_person(self, person: str) -> int:
        """Removes all that one person attached, and returns their number."""
        return await self._remove("person = ?", person)

    async def remove_before(self, moment: float) -> int:
        """Removes the attachments added before a moment, and returns their number.

        It also clears away files that a crash left behind while they were read.
        """
        for directory in self.scratch.glob(f"{SCRATCH}*"):
            if directory.stat().st_mtime < moment:
                shutil.rmtree(directory, ignore_errors=True)
        return await self._remove("added_at < ?", moment)

    async def _read(self, name: str, data: bytes) -> tuple[Parsed, Picture | None]:
        if len(data) > self.options.max_file_mb << 20:
            limit = f"{self.options.max_file_mb} MB (max_file_mb)"
            return Parsed(problem=f"too large: more than {limit}"), None
        parsed, picture = Parsed(credential=credential_by_name(name)), None
        if not parsed.credential:
            async with self._on_disk(name, data) as file:
                try:
                    if FILE_TYPE_OF.get(file.suffix) == "image":
                        picture = await self.workers.run(_as_picture, file, self.options)
                    if not picture:
                        parsed = await parse_now(
                            file,
                            self.workers,
                            self.ocr,
                            self.options,
                            most_pictures=PICTURES_WHILE_WAITING,
                        )
                except Unreadable as cause:
                    parsed = Parsed(problem=str(cause))
        if parsed.credential:
            return Parsed(problem=f"held back as a credential ({parsed.credential})"), None
        return parsed, picture

    @asynccontextmanager
    async def _on_disk(self, name: str, data: bytes) -> AsyncIterator[Path]:
        with TemporaryDirectory(prefix=SCRATCH, dir=self.scratch) as directory:
            file = Path(directory, f"attachment{extension(name)}")
            await asyncio.to_thread(file.write_bytes, data)
            yield file

    async def _select(self, where: str, *values: object) -> list[Attachment]:
        rows = await self.db.rows(
            "SELECT id, message, name, problem, media_type, picture FROM attachments "
            f"WHERE {where} ORDER BY id",
            *values,
        )
        return [
            await asyncio.to_thread(_as_attachment, row, passages)
            for row in rows
            if (passages := await self.db.read_blob("attachments", "passages", row["id"]))
        ]

    async def _remove(self, where: str, *values: object) -> int:
        sql = f"DELETE FROM attachments WHERE {where} RETURNING id"
        return len(await self.db.execute(sql, *values))


def is_spreadsheet(name: str) -> bool:
    """Tells whether a file of this name is a workbook or a CSV file."""
    return FILE_TYPE_OF.get(extension(name)) in ("workbook", "delimited")


def _has_more_to_see(name: str, parsed: Parsed) -> bool:
    """Tells whether a file that was read has pages, pictures or sheets. A credential has none."""
    if is_spreadsheet(name):
        return bool(parsed.passages)
    if has_pages(name):
        return bool(parsed.pages)
    return may_hold_pictures(name) and any(picture_numbers(p.text) for p in parsed.passages)


def _as_attachment(row: sqlite3.Row, passages: bytes) -> Attachment:
    return Attachment(
        id=row["id"],
        message=row["message"],
        name=row["name"],
        passages=PackedPassages(json_batches.load(passages, _from_array)),
        picture=Picture(row["media_type"], row["picture"]) if row["picture"] else None,
        problem=row["problem"],
    )


def _from_array(array: bytes) -> list[Passage]:
    return [
        Passage(ordinal, page, locator, tuple(headings), text)
        for ordinal, page, locator, headings, text in json.loads(array)
    ]


def _as_array(passages: list[Passage]) -> bytes:
    fields = [(p.ordinal, p.page, p.locator, p.headings, p.text) for p in passages]
    return json.dumps(fields).encode()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _as_picture(file: Path, options: ReadingOptions) -> Picture | None:
    """Converts an image for the model: upright, small enough and without its metadata.

    Returns None for a fax of several pages, which is read as text.
    """
    from core.library.ocr.pictures import picture
    from core.library.readers.registry import read

    if read(file, options).pages != 1:
        return None
    return encoded(picture(file, 1), PICTURE_SIDE)
