"""Documents that left a restricted folder stay hidden until an approver releases them."""

from collections.abc import Sequence

import structlog

from core.access import Scope
from core.chat.platform import Platform
from core.chat.posts import Post
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch import announcements
from core.dispatch.desk import Desk, Request
from core.library.documents import Document
from core.store.state import get_state, set_state

TOLD = "restrictions.told"
LISTED = 20

log = structlog.get_logger()


async def tell_approvers(desk: Desk) -> None:
    """Once for each document, and without its name, which is as restricted as its text."""
    if not desk.gate.options.restricted or desk.library.indexer.lag:
        return
    kept = [document.id for document in await desk.library.restrictions.kept(Scope())]
    if kept != (logged := await get_state(desk.db, TOLD, [])):
        await set_state(desk.db, TOLD, kept)
        if new := len(set(kept) - set(logged)):
            log.warning("documents_kept_hidden", count=new, fix="see `threadlore status`")
    for platform in desk.platforms.values():
        with announcements.unless_down(platform):
            await _tell_on(desk, platform, kept)


async def _tell_on(desk: Desk, platform: Platform, kept: list[int]) -> None:
    state = f"{TOLD}.{platform.name}"
    if kept == (told := await get_state(desk.db, state, [])):
        return
    places = []
    if new := len(set(kept) - set(told)):
        places += await announcements.approver_directs(desk, platform)
        places += await announcements.report_channels(desk, platform)
    post = Post(
        f"{_count(new)} left a restricted folder, and will stay hidden until released. "
        "An approver can send me `release` in a direct message to see which."
    )
    revision = await desk.library.catalog.revision()
    async with desk.db.transaction() as tx:
        for address, _ in places:
            key = PostKey(PostKind.HIDDEN_DOCUMENTS, revision, address.channel_id)
            await outbox.put(tx, key, address, post)
        await set_state(tx, state, kept)


async def release(desk: Desk, request: Request, _: OnProgress) -> str:
    restrictions, asker = desk.library.restrictions, request.asker
    if request.text:
        freed = await restrictions.release(request.text.strip("`\"' "))
        return f"Released {_count(len(freed))}." if freed else "Nothing there waits to be released."
    if not (kept := await restrictions.kept(Scope())):
        return "No document waits to be released."
    if request.address.platform in desk.platforms and asker.scope.audience != asker.id:
        return f"{_count(len(kept))} can be released. Send me `release` in a direct message."
    return f"{_listed(kept)}\n\n`release: PATH` shows a document or folder again."


def _listed(kept: Sequence[Document]) -> str:
    lines = [f"- {escape(f'{d.path}, from {d.kept_under}')}" for d in kept[:LISTED]]
    return "\n".join(lines) + (f"\n- and {len(kept) - LISTED} more" if len(kept) > LISTED else "")


def _count(documents: int) -> str:
    return f"{documents} document{'s' * (documents != 1)}"
