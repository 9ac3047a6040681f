"""Tells each person what has changed in the documents and folders that they watch."""

import time
from collections.abc import Mapping, Sequence

import structlog

from core.access import Scope
from core.chat.platform import Platform, Refused
from core.chat.platform_ids import platform_of
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.rendering.quoting import clipped
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch import announcements
from core.dispatch.access_gate import Denied, Gate
from core.dispatch.commands.watch import name_of
from core.library.changes import watches
from core.library.changes.change import DocumentChange
from core.library.changes.diff import Excerpt
from core.library.changes.record import ChangeRecord
from core.library.changes.watches import Watch

POLL_SECONDS = 5
GATHER_SECONDS = 20
"""How long the first change waits for others that belong to it."""
LISTED = 15
COMPARED = 5
QUOTED = 3
LONGEST_QUOTE = 250

log = structlog.get_logger()


async def tell_watchers(
    record: ChangeRecord, gate: Gate, platforms: Mapping[str, Platform]
) -> None:
    """Queue one direct message for each watch that has news, and has been quiet long enough."""
    now, pause = time.time(), record.options.watch_minutes * 60
    for watch in await watches.due(record.db, now - min(GATHER_SECONDS, pause), now - pause):
        if platform := platforms.get(platform_of(watch.person)):
            with announcements.unless_down(platform):
                await _tell(record, gate, platform, watch)


async def news_for(record: ChangeRecord, person: str, scope: Scope) -> list[str]:
    """Take a person's news at once, for the terminal, where nothing can be sent to them."""
    news = []
    for watch in await watches.of_person(record.db, person):
        last = await watches.last_entry(record.db)
        if last > watch.told:
            news.append(await _message(record, scope, watch, last))
            await watches.advance(record.db, watch, last, has_told=bool(news[-1]))
    return list(filter(None, news))


async def _tell(record: ChangeRecord, gate: Gate, platform: Platform, watch: Watch) -> None:
    last = await watches.last_entry(record.db)
    # Most changes are elsewhere, and those are not worth a call to the platform.
    if not await _changes(record, Scope(), watch, last):
        await watches.advance(record.db, watch, last, has_told=False)
        return
    try:
        address = await platform.direct_address(watch.person)
        scope = (await gate.authorize(platform, address, watch.person, direct=True)).scope
    except (Denied, Refused) as error:
        log.warning("watcher_unreachable", cause=type(error).__name__)
        await watches.advance(record.db, watch, last, has_told=False)
        return
    text = await _message(record, scope, watch, last)
    async with record.db.transaction() as tx:
        if await watches.advance(tx, watch, last, has_told=bool(text)) and text:
            key = PostKey(PostKind.WATCH, watch.id, str(last))
            await outbox.put(tx, key, address, Post(text, scope=scope), watch.person)


async def _changes(
    record: ChangeRecord, scope: Scope, watch: Watch, last: int
) -> list[DocumentChange]:
    within = [watch.path] if watch.path else []
    return await record.numbered(scope, range(watch.told + 1, last + 1), within)


async def _message(record: ChangeRecord, scope: Scope, watch: Watch, last: int) -> str:
    """Write what the scope may know of a watch's news, or nothing."""
    changes = await _changes(record, scope, watch, last)
    if not changes:
        return ""
    # A watched document may have been renamed into a place that the scope does not see.
    where = name_of(watch.path) if watch.document is None else "a document that you watch"
    parts = [f"**Changes in {where}**"]
    compared = [change for change in changes[:LISTED] if change.kind == "edited"][:COMPARED]
    for change in changes[:LISTED]:
        parts.append(f"**{escape(change.path)}** was {escape(change.describe())}.")
        if change in compared:
            parts += await _sentences(record, scope, change)
    if len(changes) > LISTED:
        parts.append(f"And {len(changes) - LISTED} more. Ask me what changed there.")
    return "\n\n".join([*parts, "*`watch` lists your watches, and `unwatch: PATH` ends one.*"])


async def _sentences(record: ChangeRecord, scope: Scope, change: DocumentChange) -> Sequence[str]:
    differences = (await record.edit(scope, change)).comparison.differences
    parts = []
    for difference in differences[:QUOTED]:
        sides = (("Former text", difference.old), ("Now", difference.new))
        parts.append("  \n".join(_quoted(label, side) for label, side in sides if side))
    if len(differences) > QUOTED:
        parts.append(f"And {len(differences) - QUOTED} more. Ask me what changed in it.")
    return parts


def _quoted(label: str, excerpt: Excerpt) -> str:
    text = clipped(" ".join(excerpt.passage.text.split()), LONGEST_QUOTE)
    return f"> *{label}:* {escape(text)}"
