"""Works through the documents whose scanned pages wait for OCR."""

import asyncio
import json
import sqlite3
from dataclasses import replace

from core.library.folder.disk_scan import FolderMissing
from core.library.folder.sync.ingest import Ingester
from core.library.folder.sync.parsing import SECONDS, Parsed, condense
from core.library.folder.sync.rereading import CatalogFile, FileChanged
from core.library.folder.sync.sync_pass import Progress
from core.library.ocr.scans import OcrUnavailable
from core.library.reading import Unreadable
from core.library.search.engine import SearchEngine
from core.store.state import get_state, set_state

OCR_PROBLEM = "folder.ocr_problem"
CHANGED = "a file changed or went away while it was being read"
WAITING = """
    FROM contents WHERE scans > 0 AND hash NOT IN (SELECT value FROM json_each(?))
"""
NEXT = f"SELECT hash, scans {WAITING} ORDER BY scans, revision DESC LIMIT 1"


async def read_scans(
    ingester: Ingester, search: SearchEngine, on_progress: Progress | None = None
) -> bool:
    """Runs OCR on the documents that wait for it, short and new ones first.

    Progress is counted in pages. Returns whether none was left over.
    """
    if not ingester.ocr.options.enabled:
        return True
    db, choosing = ingester.writer.db, asyncio.Lock()
    taken: set[str] = set()
    problems: list[str] = []
    done = 0

    async def choose() -> sqlite3.Row | None:
        async with choosing:
            if row := await db.row(NEXT, json.dumps(list(taken))):
                taken.add(row["hash"])
            return row

    async def report() -> None:
        if not on_progress:
            return
        total = done + int(await db.value(f"SELECT total(scans) {WAITING}", "[]"))
        if total:
            on_progress(done, total)

    async def work() -> None:
        nonlocal done
        while row := await choose():
            try:
                await _read_and_write(ingester, row["hash"])
            except (OcrUnavailable, FileChanged, OSError, FolderMissing) as cause:
                problems.append(str(cause) if isinstance(cause, OcrUnavailable) else CHANGED)
                continue
            done += row["scans"]
            taken.remove(row["hash"])
            await search.sync_keywords()
            await report()

    await report()
    async with asyncio.TaskGroup() as group:
        for _ in range(ingester.workers.count):
            group.create_task(work())
    problem = problems[0] if problems else None
    if problem != await get_state(db, OCR_PROBLEM):
        await set_state(db, OCR_PROBLEM, problem)
    return not problems


async def _read_and_write(ingester: Ingester, content: str) -> None:
    """Reads one content with OCR and writes it, unless its file changed meanwhile."""
    file = await CatalogFile.open(ingester, content)
    parsed = Parsed()
    try:
        parsed = await file.parse()
        if parsed.scanned:
            reading = await ingester.ocr.complete(
                file.file, content, parsed.scanned, options=ingester.options
            )
            parsed = await ingester.workers.run(condense, reading, seconds=SECONDS, background=True)
    except Unreadable as cause:
        parsed = replace(parsed, problem=f"OCR failed: {cause}", scanned=None)
    await file.write(parsed)
