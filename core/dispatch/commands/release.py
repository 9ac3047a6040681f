"""`release`: list the documents that were restricted and stay hidden, or show some again."""

from collections.abc import Sequence

from core.access import Scope
from core.chat.rendering.markdown import escape
from core.dispatch.request import Request
from core.library.documents import Document
from core.library.folder.restrictions import Restrictions

LISTED = 20


async def release(restrictions: Restrictions, request: Request) -> str:
    """Release the path that is given. Without one, list what waits, but only in private."""
    if request.text:
        before = restrictions.open_scope
        released = await restrictions.release(request.text.strip("`\"' "))
        if not released and restrictions.open_scope == before:
            return "Nothing there waits to be released."
        return f"Released {count_documents(len(released))}."
    hidden = await restrictions.kept(Scope())
    if not hidden:
        return "No document waits to be released."
    asker = request.asker
    if asker.is_operator or asker.scope.audience == asker.id:
        return f"{_listed(hidden)}\n\n`release: PATH` shows a document or folder again."
    return f"{count_documents(len(hidden))} can be released. Send me `release` in a direct message."


def count_documents(count: int) -> str:
    """Write "1 document" or "3 documents"."""
    return "1 document" if count == 1 else f"{count} documents"


def _listed(hidden: Sequence[Document]) -> str:
    lines = [f"- {escape(f'{d.path}, from {d.kept_under}')}" for d in hidden[:LISTED]]
    if len(hidden) > LISTED:
        lines.append(f"- and {len(hidden) - LISTED} more")
    return "\n".join(lines)
