"""Works through the pages that wait for the second pass.

Each page is stored as it is analysed, so a restart loses none. A document is read again once all
its pages are analysed, or sooner for those that a question needed.
"""

import asyncio
import json
from dataclasses import dataclass, field

from core.library.folder.disk_scan import FolderMissing
from core.library.folder.sync.ingest import Ingester
from core.library.folder.sync.parsing import SECONDS, condense
from core.library.folder.sync.rereading import CatalogFile, FileChanged
from core.library.folder.sync.sync_pass import Progress
from core.library.readers.containers.inner_pages import PageFiles
from core.library.reading import Unreadable
from core.library.search.engine import SearchEngine
from core.library.second_pass import SecondPass, count_pages

NEXT_CONTENT = """
    SELECT content FROM page_layouts
    WHERE is_waiting AND content NOT IN (SELECT value FROM json_each(?)) GROUP BY content
    HAVING min(regions IS NOT NULL) OR min(regions IS NOT NULL) FILTER (WHERE wanted_at)
    ORDER BY max(wanted_at) DESC LIMIT 1
"""
NEXT_PAGES = """
    SELECT content, page FROM page_layouts JOIN contents ON hash = content
    WHERE is_waiting AND regions IS NULL AND content NOT IN (SELECT value FROM json_each(?))
    ORDER BY wanted_at DESC, pages NULLS LAST, content, page LIMIT ?
"""
Task = tuple[str, int | None]
"""A content, with the page to analyse, or with None to read it again."""


async def check_layouts(
    ingester: Ingester, search: SearchEngine, on_progress: Progress | None = None
) -> bool:
    """Runs the second pass: first the pages that questions needed, then short documents.

    Progress is counted in pages. Returns whether none was left over.
    """
    queue = _Queue(ingester, search, on_progress)
    await queue.report()
    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(ingester.workers.count):
                group.create_task(queue.work())
    finally:
        for pages in queue.pages.values():
            pages.close()
    return not queue.left_over


@dataclass
class _Queue:
    ingester: Ingester
    search: SearchEngine
    on_progress: Progress | None
    left_over: set[str] = field(default_factory=set)
    running: set[Task] = field(default_factory=set)
    files: dict[str, CatalogFile] = field(default_factory=dict)
    pages: dict[str, PageFiles] = field(default_factory=dict)
    choosing: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def work(self) -> None:
        while task := await self._choose():
            content, page = task
            try:
                if content not in self.files:
                    self.files[content] = await CatalogFile.open(self.ingester, content)
                file = self.files[content]
                await (self._analyse(file, page) if page else self._read_again(file))
            except (FileChanged, FolderMissing, OSError, Unreadable):
                self.left_over.add(content)
            async with self.choosing:
                self.running.remove(task)
            await self.report()

    async def report(self) -> None:
        if self.on_progress:
            waiting, pages = await count_pages(self.ingester.writer.db)
            if waiting or self.files:
                self.on_progress(pages - waiting, pages)

    async def _choose(self) -> Task | None:
        db = self.ingester.writer.db
        async with self.choosing:
            busy = [*self.left_over, *(content for content, page in self.running if not page)]
            rows = await db.rows(
                NEXT_PAGES, json.dumps(list(self.left_over)), len(self.running) + 1
            )
            tasks: list[Task] = [(row["content"], row["page"]) for row in rows]
            if content := await db.value(NEXT_CONTENT, json.dumps(busy)):
                tasks.insert(0, (content, None))
            task = next((task for task in tasks if task not in self.running), None)
            if task:
                self.running.add(task)
            return task

    async def _analyse(self, file: CatalogFile, page: int) -> None:
        second_pass = SecondPass(self.ingester.writer.db, self.ingester.workers)
        pages = PageFiles(file.file, self.ingester.workers, self.ingester.options)
        regions = await second_pass.analyse(self.pages.setdefault(file.content, pages), page)
        await file.check()
        await second_pass.store(file.content, page, regions)

    async def _read_again(self, file: CatalogFile) -> None:
        is_in_use = any(content == file.content and page for content, page in self.running)
        if not is_in_use and (pages := self.pages.pop(file.content, None)):
            pages.close()
        parsed = await file.parse()
        if parsed.scanned:
            reading = await self.ingester.ocr.recall(file.content, parsed.scanned)
            run = self.ingester.workers.run
            parsed = await run(condense, reading, seconds=SECONDS, background=True)
        await file.write(parsed)
        await self.search.sync_keywords()
