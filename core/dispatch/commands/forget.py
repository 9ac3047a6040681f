"""`forget …`: an approver removes a note, a concept of the wiki or an answer from memory."""

import re
from dataclasses import replace
from functools import partial

from core.access import OPEN, Scope
from core.chat.normalized_text import plain
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.dispatch import answering
from core.dispatch.commands.forget_history import HISTORY, forget_history
from core.dispatch.commands.retract import NO_ANSWER
from core.dispatch.desk import Desk
from core.dispatch.request import Request, Response
from core.memory import deletion, notes, saved_answers
from core.memory.cache import cached_answers
from core.memory.cache.same_question import QUESTION_MARKS
from core.memory.history import exchanges
from core.memory.notes import Note
from core.memory.wiki import claims
from core.store.database import Queries

KIND = re.compile(r"(?:the )?(?:(note|answer|concept)\b[\s:#]*)?(.*)", re.DOTALL)
THIS = ("", "this", "that", "it", "this answer", "that answer")
LISTED = 10
NOTHING = (
    "I remember nothing like that here. Say `forget note 12`, `forget` and a concept's name or "
    "a question, or `forget answer` in the answer's thread."
)


class NotRemoved(Exception):
    """Nothing was removed. The message is the reply that says why."""


class NothingLikeThat(NotRemoved):
    """The words name nothing that is remembered."""

    def __init__(self) -> None:
        super().__init__(NOTHING)


async def forget(desk: Desk, request: Request, on_progress: OnProgress) -> Response:
    """Remove what is named. A question that only begins with "forget" is answered instead."""
    if history := HISTORY.fullmatch(request.text):
        return await forget_history(desk.db, request, history["name"])
    try:
        return await deletion.once(desk.db, request.key, partial(_forget, request))
    except NotRemoved as cause:
        if isinstance(cause, NothingLikeThat) and request.text.endswith(QUESTION_MARKS):
            # As in "Forget the UK, what about Germany?"
            asked = replace(request, text=f"Forget {request.text}")
            return await answering.answer(desk, asked, on_progress)
        return str(cause)


async def _forget(request: Request, tx: Queries) -> str:
    """Remove what the request names. The reply is stored, so it does not repeat what that was."""
    scope, whole = request.asker.scope, plain(request.text)
    match = KIND.fullmatch(whole)
    kind, name = match.groups() if match else (None, whole)
    if name in THIS and kind in (None, "answer"):
        if not (exchange := await answering.last_answer(tx, scope)):
            raise NotRemoved(f"{NO_ANSWER} Name the note, concept or question to forget.")
        await deletion.answer(tx, exchange)
        return "I have forgotten my last answer here, and what came from it."
    # A name can itself begin with one of the kinds, as "note taking" does.
    for wanted, words in ((None, whole), (kind, name)):
        if wanted in (None, "answer") and await _forget_answers(tx, scope, words):
            return "I have forgotten the answer to that question, and what came from it."
        if wanted in (None, "concept") and (held := await claims.under(tx, scope, [words])):
            await deletion.some_claims(tx, [claim.id for claim in held])
            return f"I have forgotten that concept. Claims removed: {len(held)}."
    if kind not in (None, "note"):
        raise NothingLikeThat
    note = await _find_note(tx, scope, name, is_named=kind == "note")
    await deletion.note(tx, note)
    return f"I have forgotten note {note}."


async def _forget_answers(tx: Queries, scope: Scope, question: str) -> bool:
    """Forget the cached and saved answers to a question. Returns whether there were any."""
    origins = await cached_answers.origins(tx, scope, question)
    for one in await saved_answers.every(tx):
        if plain(one.question) == question and await saved_answers.is_visible(tx, scope, one):
            origins.append(one.message)
    for origin in origins:
        await deletion.origin(tx, origin)
        if exchange := await exchanges.of_message(tx, origin):
            await deletion.answer(tx, exchange)
    return bool(origins)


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
