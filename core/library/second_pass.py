"""The second pass: has the layout model look at the pages in doubt, and stores what it saw."""

import asyncio
import json
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from core.library.documents import Hit
from core.library.readers.containers.inner_pages import PageFiles
from core.library.reading import Unreadable
from core.library.workers import Workers
from core.store.database import Queries

PAGE_SECONDS = 600
"""Generous, since background workers yield to everything else on the machine."""
FAILED = "null"
"""The JSON that is stored in place of the regions of a page that defeated the model."""


@dataclass(frozen=True, slots=True)
class SecondPass:
    """Analyses pages in workers. A page of the catalog is analysed once, whatever reads it."""

    db: Queries
    workers: Workers

    async def analyse(self, files: PageFiles, number: int) -> str:
        """Returns a page's regions as JSON, or `FAILED` if the page defeats the model."""
        try:
            file, page = await files.locate(number)
            return await self.workers.run(
                _analyse, file, page, seconds=PAGE_SECONDS, background=files.background
            )
        except Unreadable:
            return FAILED

    async def layouts_now(self, files: PageFiles, content: str, pages: list[int]) -> dict[int, str]:
        """Returns the regions of some pages while a person waits. It stores nothing."""
        layouts = await self.stored(content)
        waiting = iter([page for page in pages if page not in layouts])

        async def work() -> None:
            for page in waiting:
                layouts[page] = await self.analyse(files, page)

        await asyncio.gather(*(work() for _ in range(self.workers.count)))
        return layouts

    async def stored(self, content: str) -> dict[int, str]:
        """Returns the regions of each page of a content that has been analysed."""
        sql = "SELECT page, regions FROM page_layouts WHERE content = ? AND regions IS NOT NULL"
        return {row["page"]: row["regions"] for row in await self.db.rows(sql, content)}

    async def store(self, content: str, page: int, regions: str) -> None:
        sql = "UPDATE page_layouts SET regions = ? WHERE content = ? AND page = ?"
        await self.db.execute(sql, regions, content, page)

    async def hurry(self, hits: Iterable[Hit]) -> None:
        """Moves the pages that a question needs to the front of the queue, if they still wait.

        A passage of a file inside another has no page, so all that waits in there moves.
        """
        pages = {(h.document.content, h.passage.page) for h in hits if h.passage.is_provisional}
        if pages:
            await self.db.execute(
                "UPDATE page_layouts SET wanted_at = ? FROM json_each(?) WHERE is_waiting "
                "AND content = json_extract(value, '$[0]') "
                "AND page = coalesce(json_extract(value, '$[1]'), page)",
                time.time(),
                json.dumps(list(pages)),
            )


async def queue_pages(db: Queries, content: str, pages: list[int]) -> None:
    """Notes which pages of a content wait, in the transaction that stores its passages."""
    listed = json.dumps(pages)
    await db.execute(
        "DELETE FROM page_layouts WHERE content = ? AND regions IS NULL "
        "AND page NOT IN (SELECT value FROM json_each(?))",
        content,
        listed,
    )
    await db.execute("UPDATE page_layouts SET is_waiting = 0 WHERE content = ?", content)
    await db.execute(
        "INSERT INTO page_layouts (content, page) SELECT ?, value FROM json_each(?) WHERE true "
        "ON CONFLICT DO UPDATE SET is_waiting = 1",
        content,
        listed,
    )


async def count_pages(db: Queries, contents: Collection[str] | None = None) -> tuple[int, int]:
    """Returns how many pages wait, and how many are in doubt at all, in these contents or in all.

    A document's last page counts as waiting until its new passages are stored.
    """
    rows = await db.rows(
        "SELECT content, max(sum(regions IS NULL), max(is_waiting)) AS waiting, count(*) AS pages "
        "FROM page_layouts GROUP BY content"
    )
    rows = [row for row in rows if contents is None or row["content"] in contents]
    return sum(row["waiting"] for row in rows), sum(row["pages"] for row in rows)


def _analyse(file: Path, page: int) -> str:
    # Imported here, so that only workers load the model.
    from core.library.readers.pdf.layout_model import analyse

    try:
        return analyse(file, page)
    except (ImportError, MemoryError, OSError, Unreadable):
        raise
    except Exception as error:  # One odd page must not stop the others.
        raise Unreadable(f"the layout model failed ({type(error).__name__})") from error
