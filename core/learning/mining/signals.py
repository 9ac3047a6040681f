"""Finds the places in a session where something can be learned. No model is involved."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from core.chat import sessions
from core.chat.turns import Turn
from core.learning import period
from core.learning.mining import feedback_cues
from core.memory.history.exchanges import Exchange
from core.store.database import Queries
from core.store.state import get_state, set_state

Kind = Literal["correction", "thumbs-down", "preference", "rephrasing", "failed check"]
CURSOR = "review.mined"
"""The last turn and trace before which no signal is unread, votes apart."""
MOST_TURNS = 400
SAME_SITTING_SECONDS = 900
SAME_SUBJECT_SECONDS = 3 * 86400
ACTIVE = """
    SELECT id, session FROM traces WHERE question != '' AND (
        session IN (SELECT value FROM json_each(?))
        OR (id > ? AND json_array_length(answer, '$.trace.failed_checks'))
        OR id IN (
            SELECT trace FROM votes v WHERE NOT is_up
            AND NOT EXISTS (SELECT 1 FROM mined WHERE trace = v.trace AND mark = 'thumbs-down')
        )
    )
"""


@dataclass(frozen=True, slots=True)
class Signal:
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
    sql = "SELECT coalesce((SELECT max(id) FROM turns), 0), coalesce(max(id), 0) FROM traces"
    return list((await db.rows(sql))[0])


async def advance(db: Queries, position: list[int]) -> None:
    await set_state(db, CURSOR, position)


async def unread(db: Queries) -> list[list[Window]]:
    """The windows of each session that has any, those with a complaint first."""
    ids: dict[str | int, list[int]] = defaultdict(list)
    turn, trace = await get_state(db, CURSOR, [0, 0])
    spoken = await _followed_up(db, turn) | await _with_preference(db, turn)
    for row in await db.rows(ACTIVE, json.dumps(list(spoken)), trace):
        ids[row["session"] or row["id"]].append(row["id"])
    found = [await _in_session(db, await period.by_id(db, each)) for each in ids.values()]
    return sorted(filter(None, found), key=lambda ws: not any(w.is_complaint for w in ws))


async def mark_read(db: Queries, windows: Sequence[Window]) -> None:
    for window in windows:
        for signal in window.signals:
            sql = "INSERT OR IGNORE INTO mined SELECT id, ? FROM traces WHERE id = ?"
            await db.execute(sql, signal.mark, window.exchange.id)


async def corrected(db: Queries, exchanges: Sequence[Exchange]) -> set[int]:
    """The answers among these that someone contradicted, whether or not that has been mined."""
    by_session, followed_up = defaultdict(list), await _followed_up(db)
    for exchange in exchanges:
        if exchange.scope.session in followed_up:
            by_session[exchange.scope.session].append(exchange)
    found = set()
    for session, asked in by_session.items():
        turns = await sessions.turns(db, session, MOST_TURNS)
        found |= {e.id for e, signal in _spoken(asked, turns) if signal.kind == "correction"}
    return found


async def _followed_up(db: Queries, after: int = 0) -> set[str]:
    """Most sessions are one question and its answer, and need not be read at all."""
    sql = (
        "SELECT session FROM turns WHERE role = 'user' "
        "GROUP BY session HAVING count(*) > 1 AND max(id) > ?"
    )
    return {row["session"] for row in await db.rows(sql, after)}


async def _with_preference(db: Queries, after: int) -> set[str]:
    sql = "SELECT session, substr(text, 1, ?) FROM turns WHERE role = 'user' AND id > ?"
    rows = await db.rows(sql, feedback_cues.LONGEST, after)
    return await asyncio.to_thread(
        lambda: {session for session, text in rows if feedback_cues.prefers(text)}
    )


async def _in_session(db: Queries, exchanges: Sequence[Exchange]) -> list[Window]:
    if not exchanges:
        return []
    among = "trace IN (SELECT value FROM json_each(?))", json.dumps([e.id for e in exchanges])
    turns = await sessions.turns(db, exchanges[0].scope.session, MOST_TURNS)
    votes = await db.rows(
        f"SELECT trace, person FROM votes WHERE NOT is_up AND {among[0]}", among[1]
    )
    read = await db.rows(f"SELECT trace, mark FROM mined WHERE {among[0]}", among[1])
    disliked_by = dict(map(tuple, votes))
    return await asyncio.to_thread(_windows, exchanges, turns, disliked_by, set(map(tuple, read)))


def _windows(
    exchanges: Sequence[Exchange],
    turns: Sequence[Turn],
    disliked_by: dict[int, str],
    read: Collection[tuple[int, str]],
) -> list[Window]:
    signals = defaultdict(list)
    for exchange, signal in _spoken(exchanges, turns):
        signals[exchange.id].append(signal)
    found = []
    for exchange in exchanges:
        own = signals[exchange.id]
        if exchange.id in disliked_by:
            own.append(Signal("thumbs-down", disliked_by[exchange.id], "thumbs-down"))
        if exchange.answer.trace.failed_checks and exchange.answer.route != "repeat":
            own.append(Signal("failed check", exchange.person, "failed check"))
        if new := tuple(signal for signal in own if (exchange.id, signal.mark) not in read):
            found.append(Window(exchange, new))
    return found


def _spoken(
    exchanges: Sequence[Exchange], turns: Sequence[Turn]
) -> Iterator[tuple[Exchange, Signal]]:
    by_id, by_message = {e.id: e for e in exchanges}, {e.message: e for e in exchanges}
    answered = None
    for turn in turns:
        if turn.role == "assistant":
            answered = by_id.get(turn.trace or 0)
            continue
        if answered and turn.said_at - answered.at > SAME_SUBJECT_SECONDS:
            answered = None
        # A preference can come with the first question, before there is any answer to fault.
        if (about := answered or by_message.get(turn.message)) and (kind := _kind(turn, answered)):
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
