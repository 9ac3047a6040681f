"""`forget …`: an approver removes a note, a concept, an answer or a document's former text."""

import re
from dataclasses import dataclass, replace
from functools import partial

from pydantic import TypeAdapter

from core.access import OPEN, Scope
from core.chat.events import Sign
from core.chat.normalized_text import plain
from core.chat.posts import Post
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.chat.rendering.quoting import quoted
from core.chat.sending import outbox
from core.chat.sending.outbox import QueuedPost
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch import answering
from core.dispatch.commands.forget_history import HISTORY, forget_history, named_document
from core.dispatch.commands.retract import NO_ANSWER
from core.dispatch.commands.watch import NotNamed
from core.dispatch.desk import Desk
from core.dispatch.request import Request, Response
from core.memory import deletion, notes, saved_answers
from core.memory.cache import cached_answers
from core.memory.cache.same_question import QUESTION_MARKS
from core.memory.history import exchanges
from core.memory.notes import Note
from core.memory.wiki import claims
from core.store.database import Database, Queries

KIND = re.compile(r"(?:the )?(?:(note|answer|concept)\b[\s:#]*)?(.*)", re.DOTALL)
THIS = ("", "this", "that", "it", "this answer", "that answer")
LISTED = 10
SAY_IT_AGAIN = "To confirm, say it again with a colon after `forget`."
NOTHING = (
    "I remember nothing like that here. Say `forget note 12`, `forget:` and a concept's name or "
    "a question, or `forget answer` in the answer's thread."
)


class NotRemoved(Exception):
    """Nothing was removed. The message is the reply that says why."""


class NothingLikeThat(NotRemoved):
    """The words name nothing that is remembered."""

    def __init__(self) -> None:
        super().__init__(NOTHING)


@dataclass(frozen=True, slots=True)
class Removal:
    """What `forget` found to remove. It holds only ids, so that it can wait to be confirmed."""

    name: str
    note: int | None = None
    claims: tuple[int, ...] = ()
    answers: tuple[str, ...] = ()
    """The keys of their questions."""
    history: int | None = None
    """The id of the document whose former text goes."""


REMOVALS = TypeAdapter(Removal)


async def forget(desk: Desk, request: Request, on_progress: OnProgress | None) -> Response:
    """Remove what is named, or ask first if the words may have been meant otherwise."""
    try:
        if request.is_doubtful:
            return await _ask_first(desk.db, request)
        reply = await deletion.once(desk.db, request.key, partial(_forget, request))
    except (NotRemoved, NotNamed) as cause:
        is_question = request.is_doubtful and request.text.endswith(QUESTION_MARKS)
        if isinstance(cause, NothingLikeThat) and is_question:
            # As in "Forget the UK, what about Germany?"
            asked = replace(request, text=f"Forget {request.text}")
            return await answering.answer(desk, asked, on_progress)
        return str(cause)
    await _empty_log(desk.db)
    return reply


async def decide_removal(db: Database, post: QueuedPost, by: str, is_approved: bool) -> None:
    """Carry out or drop the removal that a post asks about. Only the first decision counts."""
    removal = REMOVALS.validate_json(post.subject)
    async with db.transaction() as tx:
        current = await outbox.post_by_id(tx, post.id)
        if current is None or not current.post.reactions:
            return
        if is_approved:
            decision = f"{await _remove(tx, removal)} ✅ Confirmed by {escape(by)}."
        else:
            decision = f"I have kept {removal.name}. ❌ Declined by {escape(by)}."
        await outbox.edit(tx, current, Post(decision))
    await _empty_log(db)


async def _empty_log(db: Database) -> None:
    """Empty the write-ahead log, whose earlier versions of the pages hold what was removed."""
    await db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


async def _ask_first(db: Database, request: Request) -> str:
    """Say what would be removed. On a platform, an approver's emoji on that reply decides."""
    asker = request.asker
    removal = await _find(db, asker.scope, request.text)
    question = f"Shall I forget {removal.name}?"
    note = await notes.get(db, removal.note) if removal.note else None
    # A number also reaches a private note, whose text is not for those who read here.
    if note and asker.scope.covers(note.scope):
        question += f"\n\n> {quoted(note.text)}"
    if asker.is_operator:
        return f"{question}\n\n{SAY_IT_AGAIN}"
    text = f"{question}\n\nAn approver can confirm with ✅ or decline with ❌."
    post = Post(text, reactions=(Sign.APPROVE, Sign.REJECT), scope=asker.scope)
    about = PostKey(PostKind.REMOVAL, REMOVALS.dump_json(removal).decode())
    async with db.transaction() as tx:
        await outbox.put_as_reply(tx, request.key, about, request.address, post, asker.id)
    return text


async def _forget(request: Request, tx: Queries) -> str:
    return await _remove(tx, await _find(tx, request.asker.scope, request.text))


async def _remove(tx: Queries, removal: Removal) -> str:
    """Remove what was found. The reply is stored, so it does not repeat what that said."""
    for key in removal.answers:
        await deletion.origin(tx, key)
        if exchange := await exchanges.of_message(tx, key):
            await deletion.answer(tx, exchange)
    await deletion.some_claims(tx, removal.claims)
    if removal.note:
        await deletion.note(tx, removal.note)
    if removal.history:
        await forget_history(tx, removal.history)
        return (
            f"I have deleted {removal.name}, and will not keep its present text when it is next "
            "edited. Backups, and messages that I have already sent, keep what they hold."
        )
    return f"I have forgotten {removal.name}."


async def _find(db: Queries, scope: Scope, text: str) -> Removal:
    """Find what the words after `forget` name, or raise `NotRemoved` or `NotNamed`."""
    if history := HISTORY.fullmatch(text):
        document = await named_document(db, scope, history["name"])
        return Removal(f"the former text of {escape(document.path)}", history=document.id)
    whole = plain(text)
    match = KIND.fullmatch(whole)
    kind, name = match.groups() if match else (None, whole)
    if name in THIS and kind in (None, "answer"):
        if not (exchange := await answering.last_answer(db, scope)):
            raise NotRemoved(f"{NO_ANSWER} Name the note, concept or question to forget.")
        return Removal("my last answer here, and what came from it", answers=(exchange.message,))
    # A name can itself begin with one of the kinds, as "note taking" does.
    for wanted, words in ((None, whole), (kind, name)):
        if wanted in (None, "answer") and (keys := await _find_answers(db, scope, words)):
            return Removal("the answer to that question, and what came from it", answers=keys)
        if wanted in (None, "concept") and (held := await claims.under(db, scope, [words])):
            ids = tuple(claim.id for claim in held)
            return Removal(f"that concept (claims: {len(ids)})", claims=ids)
    if kind not in (None, "note"):
        raise NothingLikeThat
    note = await _find_note(db, scope, name, is_named=kind == "note")
    return Removal(f"note {note}", note=note)


async def _find_answers(db: Queries, scope: Scope, question: str) -> tuple[str, ...]:
    """Return the keys under which a question's cached and saved answers were written."""
    origins = await cached_answers.origins(db, scope, question)
    for one in await saved_answers.every(db):
        if plain(one.question) == question and await saved_answers.is_visible(db, scope, one):
            origins.append(one.message)
    return tuple(origins)


async def _find_note(tx: Queries, scope: Scope, words: str, is_named: bool) -> int:
    """Find the id of a note by its number or by its words.

    A number also reaches a private note that this approver was shown.
    """
    if is_named and re.fullmatch(r"[0-9]{1,15}", words):
        note = await notes.get(tx, int(words))
        if note and scope.covers(replace(note.scope, audience=OPEN)):
            return note.id
        raise NotRemoved(f"I have no note {words} here.")
    asked = set(re.findall(r"\w+", words.removeprefix("about ").removeprefix("that ")))
    found = [n for n in await notes.visible(tx, scope) if _matches(n, words, asked)]
    if len(found) > 1:
        lines = [f"- note {n.id}: {escape(' '.join(n.text.split())[:100])}" for n in found[:LISTED]]
        raise NotRemoved(
            "\n".join(["Several notes match. Say `forget note` and a number.", "", *lines])
        )
    if not found:
        raise NothingLikeThat
    return found[0].id


def _matches(note: Note, words: str, asked: set[str]) -> bool:
    text = plain(note.text)
    is_unspaced = not words.isascii() and words in text
    return is_unspaced or (bool(asked) and asked <= set(re.findall(r"\w+", text)))
