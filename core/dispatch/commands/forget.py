"""An approver's `forget` and `retract`."""

import re
from dataclasses import replace
from functools import partial

from core.access import OPEN, Scope
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.dispatch import answering
from core.dispatch.desk import Desk, Request, Response
from core.memory import deletion, notes, saved_answers
from core.memory.cache import cached_answers
from core.memory.cache.same_question import QUESTION_MARKS, plain
from core.memory.history import exchanges, outdated_replies
from core.memory.notes import Note
from core.memory.wiki import claims
from core.store.database import Queries

KIND = re.compile(r"(?:the )?(?:(note|answer|concept)\b[\s:#]*)?(.*)", re.DOTALL)
THIS = ("", "this", "that", "it", "this answer", "that answer")
LISTED = 10
NO_ANSWER = "I have given no answer in this thread."
NOTHING = (
    "I remember nothing like that here. Say `forget note 12`, `forget` and a concept's name or "
    "a question, or `forget answer` in the answer's thread."
)


class NotRemoved(Exception):
    """The message is the reply."""


async def forget(desk: Desk, request: Request, on_progress: OnProgress) -> Response:
    try:
        return await deletion.once(desk.db, request.key, partial(_forget, request))
    except NotRemoved as cause:
        if str(cause) == NOTHING and request.text.endswith(QUESTION_MARKS):
            # "Forget the UK, what about Germany?"
            asked = replace(request, text=f"Forget {request.text}")
            return await answering.answer(desk, asked, on_progress)
        return str(cause)


async def retract(desk: Desk, request: Request, _: OnProgress) -> str:
    async def remove(tx: Queries) -> str:
        if not (exchange := await answering.last_answer(tx, request.asker.scope)):
            return NO_ANSWER
        await deletion.answer(tx, exchange)
        await outdated_replies.retract(tx, exchange)
        return "I have marked my last answer here as wrong, and forgotten what came from it."

    return await deletion.once(desk.db, request.key, remove)


async def _forget(request: Request, tx: Queries) -> str:
    """Replies do not repeat what was removed, since they are stored."""
    scope, whole = request.asker.scope, plain(request.text)
    kind, name = match.groups() if (match := KIND.fullmatch(whole)) else (None, whole)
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
        raise NotRemoved(NOTHING)
    note = await _note(tx, scope, name, is_named=kind == "note")
    await deletion.some_notes(tx, "id = ?", note)
    return f"I have forgotten note {note}."


async def _forget_answers(tx: Queries, scope: Scope, question: str) -> bool:
    origins = await cached_answers.origins(tx, scope, question)
    for one in await saved_answers.select(tx):
        if plain(one.question) == question and await saved_answers.is_visible(tx, scope, one):
            origins.append(one.message)
    for origin in origins:
        await deletion.origin(tx, origin)
        if exchange := await exchanges.of_message(tx, origin):
            await deletion.answer(tx, exchange)
    return bool(origins)


async def _note(tx: Queries, scope: Scope, words: str, is_named: bool) -> int:
    """By its number, which reaches a private one that this approver was shown, or by its words."""
    if is_named and re.fullmatch(r"[0-9]{1,15}", words):
        note = await notes.get(tx, int(words))
        if note and scope.covers(replace(note.scope, audience=OPEN)):
            return note.id
        raise NotRemoved(f"I have no note {words} here.")
    asked = set(re.findall(r"\w+", words.removeprefix("about ").removeprefix("that ")))
    found = [n for n in await notes.visible(tx, scope) if _holds(n, words, asked)]
    if len(found) > 1:
        lines = [f"- note {n.id}: {escape(' '.join(n.text.split())[:100])}" for n in found[:LISTED]]
        raise NotRemoved(
            "\n".join(["Several notes match. Say `forget note` and a number.", "", *lines])
        )
    if not found:
        raise NotRemoved(NOTHING)
    return found[0].id


def _holds(note: Note, words: str, asked: set[str]) -> bool:
    text = plain(note.text)
    is_unspaced = not words.isascii() and words in text
    return is_unspaced or (bool(asked) and asked <= set(re.findall(r"\w+", text)))
