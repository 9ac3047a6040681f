"""Tells approvers how many documents that were restricted wait to be released."""

from collections.abc import Iterable

import structlog

from core.access import Scope
from core.chat.platform import Platform
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch import announcements
from core.dispatch.access_gate import Gate
from core.dispatch.commands.release import count_documents
from core.library.library import Library
from core.store.state import get_state, set_state

TOLD = "restrictions.told"

log = structlog.get_logger()


async def tell_approvers(library: Library, gate: Gate, platforms: Iterable[Platform]) -> None:
    """Report each newly hidden document once, without its name, which is restricted too."""
    if not library.restrictions.paths or library.indexer.lag:
        return
    hidden = [document.id for document in await library.restrictions.kept(Scope())]
    logged = await get_state(library.db, TOLD, [])
    if hidden != logged:
        await set_state(library.db, TOLD, hidden)
        if new := len(set(hidden) - set(logged)):
            log.warning("documents_kept_hidden", count=new, fix="see `threadlore status`")
    for platform in platforms:
        with announcements.unless_down(platform):
            await _tell_on(library, gate, platform, hidden)


async def _tell_on(library: Library, gate: Gate, platform: Platform, hidden: list[int]) -> None:
    state = f"{TOLD}.{platform.name}"
    told = await get_state(library.db, state, [])
    if hidden == told:
        return
    places = []
    if new := len(set(hidden) - set(told)):
        places += await announcements.approver_directs(gate, platform)
        places += await announcements.report_channels(gate, platform)
    post = Post(_notice(new, len(hidden), bool(library.restrictions.former)))
    revision = await library.catalog.revision()
    async with library.db.transaction() as tx:
        for address, _ in places:
            key = PostKey(PostKind.HIDDEN_DOCUMENTS, revision, address.channel_id)
            await outbox.put(tx, key, address, post)
        await set_state(tx, state, hidden)


def _notice(new: int, waiting: int, has_entry_gone: bool) -> str:
    cause = "left a restricted folder"
    if has_entry_gone:
        cause += " or lost a `[[restricted]]` entry"
    in_all = f" That makes {waiting} in all." if waiting > new else ""
    return (
        f"{count_documents(new)} {cause}, and will stay hidden until released.{in_all} "
        "An approver can send me `release` in a direct message to see which."
    )
