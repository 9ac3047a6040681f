"""Keeps the words of each scanned page in the database, so that no page is recognised twice."""

from core.store.database import Queries


async def stored_pages(db: Queries, content: str) -> dict[int, str]:
    """Returns the stored words of each scanned page of a content, by page number."""
    rows = await db.rows("SELECT page, words FROM scanned_pages WHERE content = ?", content)
    return {row["page"]: row["words"] for row in rows}


async def store_page(db: Queries, content: str, page: int, words: str) -> None:
    """Stores a page's words, unless the folder does not hold the content, as with an attachment."""
    await db.execute(
        "INSERT OR IGNORE INTO scanned_pages SELECT hash, ?, ? FROM contents WHERE hash = ?",
        page,
        words,
        content,
    )
