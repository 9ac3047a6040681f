"""Fills in the pages that a reader left for OCR."""

import asyncio
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from core.library.ocr.options import OcrOptions
from core.library.ocr.server import OcrUnavailable, ask_server, render
from core.library.ocr.stored_pages import store_page, stored_pages
from core.library.readers.containers.inner_pages import PageFiles
from core.library.reading import Reading, ReadingOptions, Unreadable
from core.library.workers import Workers
from core.store.database import Queries

__all__ = ["Ocr", "OcrOptions", "OcrUnavailable"]

PAGE_SECONDS = 600
"""Generous, since background workers yield to everything else on the machine."""
PAGES_AT_ONCE = 4
TURNED_OFF = "OCR is turned off"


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
        # Imported here, so that a command which meets no scan does not load the layout rules.
        from core.library.ocr.merging import merge_scans

        return await merge_scans(self._workers, reading, done, causes, background)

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


def _file_state(file: Path) -> tuple[int, int]:
    stat = file.stat()
    return stat.st_size, stat.st_mtime_ns
