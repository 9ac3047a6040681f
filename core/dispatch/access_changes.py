"""Holds answers in progress, and posts that wait to be sent, to the access that applies now."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import NoReturn

import structlog

from core.access import OPEN, Scope
from core.chat import sessions
from core.chat.events import Message
from core.chat.platform import Platform, PlatformError, RateLimited, Unavailable
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKind
from core.chat.turns import Turn
from core.dispatch.access_gate import Asker, Denied, Gate
from core.dispatch.interruption import interrupted_by
from core.dispatch.replies import file_posts
from core.learning import visibility
from core.memory.evidence import evidence_of, locate_all
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Database, Queries

POLL_SECONDS = 2
NO_DOCUMENTS = Scope(only=())
"""The scope of a notice that may be shown anywhere."""
REPLY_WITHHELD = "What may be shown here changed before I could send my reply. Please ask again."
ANSWER_HIDDEN = "(This answer can no longer be shown here.)"
FILE_WITHHELD = "I withheld a file, because it or the access to it has changed. Please ask again."
POST_WITHHELD = "I withheld a post, because what may be shown here changed before it was sent."

log = structlog.get_logger()


class AccessChanged(Unavailable):
    """The asker has lost a right. As after an outage, the question is taken up again."""


@asynccontextmanager
async def unless_access_narrows(
    gate: Gate, platform: Platform, message: Message, asker: Asker
) -> AsyncIterator[None]:
    """Cancel the block and raise `AccessChanged` if the asker loses a right before it ends."""

    async def has_narrowed() -> bool:
        try:
            now = await gate.authorize(
                platform, message.address, message.author, message.direct, message.outside
            )
        except Denied:
            return True
        except PlatformError:
            return False  # The reply is checked again before it is sent.
        return (
            not now.scope.paths.covers(asker.scope.paths)
            or (asker.scope.audience == OPEN and now.scope.audience != OPEN)
            or (asker.is_approver and not now.is_approver)
            or (asker.may_get_files and not now.may_get_files)
            or now.capped_place != asker.capped_place
        )

    async def check() -> None:
        if await has_narrowed():
            raise AccessChanged("access changed while the question was being answered")

    async def watch() -> NoReturn:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            await check()

    async with interrupted_by(watch):
        yield
    await check()


async def clear_to_send(db: Database, gate: Gate, platform: Platform, queued: QueuedPost) -> bool:
    """Tell whether a post may still be shown. If not, put a notice or nothing in its place."""
    if queued.is_whole and queued.kind != PostKind.CARD:
        return True  # Only a card's edits say more than has been shown.
    exchange = await _exchange_behind(db, queued)
    written = queued.post.scope or (exchange and exchange.scope)
    if not written or written == NO_DOCUMENTS:
        return True
    present = await _present_scope(gate, platform, queued, written)
    if queued.kind == PostKind.FILE:
        if present and await _may_send_file(db, gate, platform, queued, written):
            return True
    elif present and await _may_show(db, present, written, exchange):
        return True
    log.warning("post_withheld", kind=queued.kind, channel=queued.address.channel_id)
    async with db.transaction() as tx:
        if await outbox.withhold(tx, queued, _stand_in(queued)) and exchange:
            # Nobody has read it, so no follow-up may build on it.
            await sessions.rewrite(tx, queued.key, REPLY_WITHHELD)
    return False


async def without_hidden_answers(db: Queries, scope: Scope, turns: Sequence[Turn]) -> list[Turn]:
    """Blank the earlier answers in a thread that cite a document which is hidden there now.

    Otherwise the model could repeat them in an answer that is saved or offered elsewhere.
    """
    ids = [turn.trace for turn in turns if turn.trace]
    if not ids:
        return list(turns)
    cited = {exchange.id: _cited(exchange) for exchange in await exchanges.by_id(db, ids)}
    hidden = await visibility.hidden_among(db, scope, set().union(*cited.values()))
    return [
        turn
        if hidden.isdisjoint(cited.get(turn.trace or 0, ()))
        else replace(turn, text=ANSWER_HIDDEN, trace=None)
        for turn in turns
    ]


def _cited(exchange: Exchange) -> set[int]:
    sent = {evidence.document for file in exchange.answer.files for evidence in file.rests_on}
    citations = exchange.answer.citations
    former = {citation.document for citation in citations if citation.document}
    return sent | former | {evidence.document for evidence in evidence_of(citations)}


async def _exchange_behind(db: Queries, queued: QueuedPost) -> Exchange | None:
    if queued.kind == PostKind.REPLY and not queued.is_draft:
        return await exchanges.of_message(db, queued.subject)
    return None


async def _present_scope(
    gate: Gate, platform: Platform, queued: QueuedPost, written: Scope
) -> Scope | None:
    """Return the scope that the post's place has now, or None if it is no longer served."""
    address = queued.address
    try:
        if _is_direct(queued, written):
            return (await gate.authorize(platform, address, written.audience, direct=True)).scope
        if queued.kind in (PostKind.REPLY, PostKind.FILE) and queued.person:
            return (await gate.authorize(platform, address, queued.person, direct=False)).scope
        return await gate.scope_of(platform, address)
    except Denied:
        return None
    except RateLimited as error:
        # The limit is on a lookup, which the sender does not pace. It backs off as in an outage.
        raise Unavailable(str(error)) from error


def _is_direct(queued: QueuedPost, written: Scope) -> bool:
    return written.audience not in (OPEN, queued.address.channel_id, queued.address.session)


async def _may_send_file(
    db: Queries, gate: Gate, platform: Platform, queued: QueuedPost, written: Scope
) -> bool:
    """Tell whether a file's sources are unchanged and in scope, and its place still takes it."""
    exchange = await exchanges.of_message(db, queued.subject)
    if exchange is None:
        return False
    files = enumerate(exchange.answer.files)
    [file] = [f for n, f in files if str(file_posts.key_of(queued.subject, n)) == queued.key]
    asker = await gate.authorize(
        platform, queued.address, queued.person, _is_direct(queued, written)
    )
    found = await locate_all(db, asker.scope, file.rests_on)
    return all(one in found for one in file.rests_on) and (asker.may_get_files or not file.path)


async def _may_show(db: Queries, present: Scope, written: Scope, exchange: Exchange | None) -> bool:
    has_narrowed = not present.paths.covers(written.paths)
    if exchange is None:
        return not has_narrowed
    answer = exchange.answer
    if has_narrowed:
        # An answer is known to rest on certain documents, so another's restriction leaves it be.
        cites_note = any(citation.note for citation in answer.citations)
        return not cites_note and bool(await visibility.contained(db, present, [exchange]))
    cited = _cited(exchange)
    return not (cited and await visibility.hidden_among(db, present, cited))


def _stand_in(queued: QueuedPost) -> Post:
    if queued.is_draft:
        return Post("*Searching the folder…*")
    if queued.kind == PostKind.REPLY:
        return Post(REPLY_WITHHELD, scope=NO_DOCUMENTS)
    if queued.kind == PostKind.FILE:
        return Post(FILE_WITHHELD)
    # A notice under a card's or a note's key could be approved, and a file has its own text post.
    is_silent = queued.post.file or queued.kind in (PostKind.CARD, PostKind.NOTE)
    return Post("" if is_silent else POST_WITHHELD)
