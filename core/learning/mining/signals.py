"""Finds the places in a session where something can be learned. No model is involved."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from core.chat import sessions
from core.chat.turns import Turn
from core.learning.mining import feedback_cues
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Queries
from core.store.state import get_state, set_state

Kind = Literal["correction", "thumbs-down", "preference", "rephrasing", "failed check"]
CURSOR = "review.mined"
"""The last turn and exchange before which no signal is unread, votes apart."""
MOST_TURNS = 400
SAME_SITTING_SECONDS = 900
SAME_SUBJECT_SECONDS = 3 * 86400


@dataclass(frozen=True, slots=True)
class Signal:
    """One hint that something was amiss with an answer, and whom it came from."""

    kind: Kind
    person: str
    mark: str
    """Tells it from the other signals on its answer."""
    said: str = ""


@dataclass(frozen=True, slots=True)
class Window:
    """One answer, with what was wrong with it or was said about it."""

    exchange: Exchange
    signals: tuple[Signal, ...]

    @property
    def is_complaint(self) -> bool:
        return any(signal.kind in ("correction", "thumbs-down") for signal in self.signals)


async def position(db: Queries) -> list[int]:
    """Return the ids of the newest turn and the newest exchange, to `advance` to once mined."""
    return [await sessions.last_turn_id(db), await exchanges.last_id(db)]


async def advance(db: Queries, position: list[int]) -> None:
    """Store how far the sessions have been mined."""
    await set_state(db, CURSOR, position)


async def unread(db: Queries) -> list[list[Window]]:
    """Return the unmined windows of each session that has any, sessions with a complaint first."""
    turn, trace = await get_state(db, CURSOR, [0, 0])
    # Most sessions are one question and its answer, and need not be read at all.
    spoken = await sessions.followed_up(db, turn) | await _with_preference(db, turn)
    active = await exchanges.ids_in_sessions(db, spoken)
    active |= await exchanges.ids_with_failed_checks(db, trace)
    active |= await _newly_disliked(db)
    by_session: dict[str | int, list[int]] = defaultdict(list)
    for exchange_id, session in (await exchanges.sessions_of(db, active)).items():
        by_session[session or exchange_id].append(exchange_id)
    found = []
    for ids in by_session.values():
        if windows := await _in_session(db, await exchanges.by_id(db, ids)):
            found.append(windows)
    return sorted(found, key=lambda windows: not any(window.is_complaint for window in windows))


async def mark_read(db: Queries, windows: Sequence[Window]) -> None:
    """Note that the signals of these windows have been mined. Call this in a transaction."""
    for window in windows:
        if not await exchanges.exists(db, window.exchange.id):
            continue
        for signal in window.signals:
            sql = "INSERT OR IGNORE INTO mined VALUES (?, ?)"
            await db.execute(sql, window.exchange.id, signal.mark)


async def corrected(db: Queries, asked: Sequence[Exchange]) -> set[int]:
    """Return the ids of the answers that someone contradicted, whether mined yet or not."""
    by_session = defaultdict(list)
    followed_up = await sessions.followed_up(db)
    for exchange in asked:
        if exchange.scope.session in followed_up:
            by_session[exchange.scope.session].append(exchange)
    found = set()
    for session, own in by_session.items():
        turns = await sessions.turns(db, session, MOST_TURNS)
        found |= {e.id for e, signal in _spoken(own, turns) if signal.kind == "correction"}
    return found


async def _newly_disliked(db: Queries) -> set[int]:
    """Return the ids of the answers with a thumbs-down that has not been mined."""
    disliked = {vote.trace for vote in await exchanges.thumbs_down(db)}
    rows = await db.rows("SELECT trace FROM mined WHERE mark = 'thumbs-down'")
    return disliked - {row["trace"] for row in rows}


async def _with_preference(db: Queries, after: int) -> set[str]:
    """Return the sessions in which someone stated a preference after this turn."""
    said = await sessions.said_after(db, after, feedback_cues.LONGEST)
    return await asyncio.to_thread(
        lambda: {session for session, text in said if feedback_cues.prefers(text)}
    )


async def _in_session(db: Queries, asked: Sequence[Exchange]) -> list[Window]:
    if not asked:
        return []
    ids = [exchange.id for exchange in asked]
    turns = await sessions.turns(db, asked[0].scope.session, MOST_TURNS)
    votes = await exchanges.votes_on(db, ids)
    disliked_by = {vote.trace: vote.person for vote in votes if not vote.is_up}
    sql = "SELECT trace, mark FROM mined WHERE trace IN (SELECT value FROM json_each(?))"
    read = {(row["trace"], row["mark"]) for row in await db.rows(sql, json.dumps(ids))}
    return await asyncio.to_thread(_windows, asked, turns, disliked_by, read)


def _windows(
    asked: Sequence[Exchange],
    turns: Sequence[Turn],
    disliked_by: dict[int, str],
    read: Collection[tuple[int, str]],
) -> list[Window]:
    signals = defaultdict(list)
    for exchange, signal in _spoken(asked, turns):
        signals[exchange.id].append(signal)
    found = []
    for exchange in asked:
        own = signals[exchange.id]
        if exchange.id in disliked_by:
            own.append(Signal("thumbs-down", disliked_by[exchange.id], "thumbs-down"))
        if exchange.answer.trace.failed_checks and exchange.answer.route != "repeat":
            own.append(Signal("failed check", exchange.person, "failed check"))
        if new := tuple(signal for signal in own if (exchange.id, signal.mark) not in read):
            found.append(Window(exchange, new))
    return found


def _spoken(asked: Sequence[Exchange], turns: Sequence[Turn]) -> Iterator[tuple[Exchange, Signal]]:
    """Yield each signal in what people said, with the exchange that it is about."""
    by_id = {e.id: e for e in asked}
    by_message = {e.message: e for e in asked}
    answered = None
    for turn in turns:
        if turn.role == "assistant":
            answered = by_id.get(turn.trace or 0)
            continue
        if turn.is_material:
            continue
        if answered and turn.said_at - answered.at > SAME_SUBJECT_SECONDS:
            answered = None
        # A preference can come with the first question, before there is any answer to fault.
        about = answered or by_message.get(turn.message)
        if about is None:
            continue
        if kind := _kind(turn, answered):
            yield about, Signal(kind, turn.speaker, turn.message, turn.text)


def _kind(turn: Turn, answered: Exchange | None) -> Kind | None:
    if answered and feedback_cues.corrects(turn.text):
        return "correction"
    if feedback_cues.prefers(turn.text):
        return "preference"
    if (
        answered
        and turn.addressed
        and turn.speaker == answered.person
        and turn.said_at - answered.at < SAME_SITTING_SECONDS
        and feedback_cues.rephrases(answered.question, turn.text, bool(answered.answer.citations))
    ):
        return "rephrasing"
    return None
