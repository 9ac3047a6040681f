"""Works through the documents whose scanned pages wait for OCR."""

import asyncio
import json
import sqlite3
from dataclasses import replace

from core.library.documents import content_hash
from core.library.folder.sync.disk_scan import FileState, FolderMissing, file_state, scan_disk
from core.library.folder.sync.ingest import Ingester
from core.library.folder.sync.parsing import SECONDS, Parsed, condense, parse, reader_of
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
NEXT = f"""
    SELECT hash, scans, (SELECT min(path) FROM documents WHERE content = hash) AS path
    {WAITING} ORDER BY scans, revision DESC LIMIT 1
"""


async def read_scans(
    intake: Ingester, search: SearchEngine, on_progress: Progress | None = None
) -> bool:
    """Short and new documents first. Progress is in pages. Returns whether none was left."""
    if not intake.ocr.options.enabled:
        return True
    db, choosing = intake.record.db, asyncio.Lock()
    taken: set[str] = set()
    problems: list[str] = []
    done = 0

    async def choose() -> sqlite3.Row | None:
        async with choosing:
            if row := await db.row(NEXT, json.dumps(list(taken))):
                taken.add(row["hash"])
            return row

    async def report() -> None:
        if on_progress and (
            total := done + int(await db.value(f"SELECT total(scans) {WAITING}", "[]"))
        ):
            on_progress(done, total)

    async def work() -> None:
        nonlocal done
        while row := await choose():
            try:
                await _complete(intake, row)
            except (OcrUnavailable, OSError, FolderMissing) as cause:
                problems.append(str(cause) if isinstance(cause, OcrUnavailable) else CHANGED)
                continue
            done += row["scans"]
            taken.remove(row["hash"])
            await search.sync_keywords()
            await report()

    await report()
    async with asyncio.TaskGroup() as group:
        for _ in range(intake.workers.count):
            group.create_task(work())
    if (problem := next(iter(problems), None)) != await get_state(db, OCR_PROBLEM):
        await set_state(db, OCR_PROBLEM, problem)
    return not problems


async def _complete(intake: Ingester, row: sqlite3.Row) -> None:
    file, content, run = intake.folder / row["path"], row["hash"], intake.workers.run
    version = await asyncio.to_thread(file_state, file)
    if version is None or await asyncio.to_thread(content_hash, file) != content:
        raise OcrUnavailable(CHANGED)
    parsed = Parsed()
    try:
        parsed = await run(parse, file, intake.options, seconds=SECONDS, background=True)
        if parsed.scanned:
            reading = await intake.ocr.complete(file, content, parsed.scanned)
            parsed = await run(condense, reading, seconds=SECONDS, background=True)
    except Unreadable as cause:
        parsed = replace(parsed, problem=f"OCR failed: {cause}", scanned=None)
    found = await asyncio.to_thread(scan_disk, intake.folder, [row["path"]])
    if parsed.passing or found.files.get(row["path"]) != version:
        raise OcrUnavailable(CHANGED)
    reader = reader_of(intake.options)
    async with intake.record.turn, intake.record.change() as change:
        documents = await change.db.rows("SELECT * FROM documents WHERE content = ?", content)
        if documents:
            await change.store(content, parsed, reader)
        for document in documents:
            if parsed.credential and not found.rules.allows(document["path"]):
                recorded = FileState(*(document[name] for name in FileState._fields))
                await change.hold_back(
                    document["path"], recorded, parsed.credential, content, reader
                )
