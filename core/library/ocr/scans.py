"""Fills in the pages that a reader left for OCR."""

import asyncio
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from core.library.ocr.embedded import unread_pictures, with_picture_text
from core.library.ocr.server import OcrUnavailable, ask_server, render
from core.library.ocr.stored_pages import store_page, stored_pages
from core.library.ocr.text import UNSURE, unsure_pages, with_scans
from core.library.readers.containers.inner_pages import PageFiles, is_inner
from core.library.reading import Block, Reading, ReadingOptions, Unreadable, on_pages
from core.library.workers import Workers
from core.options import Options
from core.store.database import Queries

__all__ = ["Ocr", "OcrOptions", "OcrUnavailable"]

PAGE_SECONDS = 600
"""Generous, since background workers yield to everything else on the machine."""
PAGES_AT_ONCE = 4
TURNED_OFF = "OCR is turned off"


class OcrOptions(Options):
    enabled: bool = True
    """Read the text of scans and pictures. Also `OCR_ENABLED`."""
    server_url: str = Field(default="", repr=False)
    """Send scanned pages to this server, not the built-in engine. Also `OCR_SERVER_URL`."""


class Ocr:
    """Reads scanned pages with the built-in engine or the operator's server, and stores them."""

    def __init__(self, db: Queries, workers: Workers, options: OcrOptions) -> None:
        self.db = db
        self._workers = workers
        self.options = options

    async def complete(
        self,
        file: Path,
        content_hash: str,
        reading: Reading,
        background: bool = True,
        options: ReadingOptions | None = None,
    ) -> Reading:
        """Adds the text of its scans to a reading. `problem` explains any that is missing.

        Each page is stored as it is done, so a call after `OcrUnavailable` or a restart resumes.
        Pass `background=False` when a person is waiting. `options` are those of the reading.
        """
        if not reading.scans:
            return reading
        done, missing = await self._stored(content_hash, reading)
        causes = dict.fromkeys(missing, TURNED_OFF)
        if missing and self.options.enabled:
            files = PageFiles(file, self._workers, options or ReadingOptions(), background)
            with closing(files):
                causes = await self._scan(files, content_hash, missing, done)
        return replace(await self._merged(reading, done, causes, background), scans=[])

    async def recall(self, content_hash: str, reading: Reading) -> Reading:
        """Adds what OCR has seen before to a reading. `scans` lists the pages that wait."""
        done, missing = await self._stored(content_hash, reading)
        cause = "OCR is still to come" if self.options.enabled else TURNED_OFF
        merged = await self._merged(reading, done, dict.fromkeys(missing, cause), background=False)
        return replace(merged, scans=missing)

    async def _stored(self, content: str, reading: Reading) -> tuple[dict[int, str], list[int]]:
        stored = await stored_pages(self.db, content)
        done = {page: stored[page] for page in reading.scans if page in stored}
        return done, [page for page in reading.scans if page not in done]

    async def _merged(
        self, reading: Reading, done: dict[int, str], causes: dict[int, str], background: bool
    ) -> Reading:
        if any(map(is_inner, reading.scans)):
            job = (_with_inner_scans, reading, done, causes)
            reading = await self._workers.run(*job, seconds=PAGE_SECONDS, background=background)
            done = {page: words for page, words in done.items() if not is_inner(page)}
            causes = {page: cause for page, cause in causes.items() if not is_inner(page)}
        blocks = reading.blocks
        missing = _missing(causes, reading.pages or 1)
        if reading.scans_are_pictures:
            missing = unread_pictures(causes)
            blocks = await self._with_picture_text(reading, done, background)
        elif done:
            blocks = await self._workers.run(
                with_scans, blocks, done, reading.typed, seconds=PAGE_SECONDS, background=background
            )
        unsure = await asyncio.to_thread(unsure_pages, done) if done else []
        if reading.scans_are_pictures:
            doubts, doubt = reading.doubts, on_pages(unsure, UNSURE, "in picture")
        else:
            doubts = {page: doubt for page, doubt in reading.doubts.items() if page not in done}
            doubts |= dict.fromkeys(unsure, UNSURE)
            doubt = on_pages(unsure, UNSURE)
        problems = [reading.problem, missing, doubt]
        problem = "; ".join(filter(None, problems)) or None
        if not problem and not blocks:
            problem = "OCR found no text"
        return replace(reading, blocks=blocks, problem=problem, doubts=doubts)

    async def _with_picture_text(
        self, reading: Reading, done: dict[int, str], background: bool
    ) -> list[Block]:
        if not done:
            return reading.blocks
        return await self._workers.run(
            with_picture_text, reading, done, seconds=PAGE_SECONDS, background=background
        )

    async def _scan(
        self, files: PageFiles, content: str, pages: list[int], done: dict[int, str]
    ) -> dict[int, str]:
        """Adds to `done`, and returns why the other pages failed."""
        causes: dict[int, str] = {}
        file, waiting = files.file, iter(pages)
        state = await asyncio.to_thread(_file_state, file)

        async def work() -> None:
            for page in waiting:
                try:
                    done[page] = await self._recognise(*await files.locate(page), files.background)
                except Unreadable as error:
                    causes[page] = f"OCR failed: {error}"
                if await asyncio.to_thread(_file_state, file) != state:
                    raise OcrUnavailable("the file changed while it was being read")
                if page in done:
                    await store_page(self.db, content, page, done[page])

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self._workers.count, PAGES_AT_ONCE)):
                    group.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return causes

    async def _recognise(self, file: Path, page: int, background: bool) -> str:
        run = self._workers.run
        if not self.options.server_url:
            return await run(_recognise, file, page, seconds=PAGE_SECONDS, background=background)
        png, width = await run(render, file, page, seconds=PAGE_SECONDS, background=background)
        return await ask_server(self.options.server_url, png, width)


def _recognise(file: Path, page: int) -> str:
    # Imported here, so that only workers load the engine.
    from core.library.ocr.engine import recognise

    return recognise(file, page)


def _with_inner_scans(reading: Reading, scans: dict[int, str], causes: dict[int, str]) -> Reading:
    # Imported here, so that only workers load the readers.
    from core.library.ocr.inside import with_inner_scans

    return with_inner_scans(reading, scans, causes)


def _file_state(file: Path) -> tuple[int, int]:
    stat = file.stat()
    return stat.st_size, stat.st_mtime_ns


def _missing(causes: dict[int, str], pages: int) -> str | None:
    if not causes:
        return None
    cause = causes[min(causes)]
    if len(causes) == pages:
        return f"scanned, and {cause}"
    if len(causes) == 1:
        return f"page {min(causes)} is scanned, and {cause}"
    return f"{len(causes)} of {pages} pages are scanned, and {cause}"
