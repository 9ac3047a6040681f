"""Gathers the places in a session where something can be learned, for the miner."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from core.chat import sessions
from core.learning.mining import feedback
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.store.database import Queries
from core.store.state import get_state, set_state

Kind = Literal["correction", "thumbs-down", "preference", "rephrasing", "follow-up", "failed check"]
CURSOR = "review.mined"
"""The last turn and exchange before which no signal is unread, votes apart."""
SPOKEN: tuple[Kind, ...] = ("correction", "preference", "rephrasing", "follow-up")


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


async def unread_messages(db: Queries) -> list[feedback.Said]:
    """Return what people have said that the model has yet to read."""
    turn, _ = await get_state(db, CURSOR, [0, 0])
    return await feedback.unread(db, turn)


async def unread(db: Queries) -> list[list[Window]]:
    """Return the unmined windows of each session that has any, sessions with a complaint first."""
    _, trace = await get_state(db, CURSOR, [0, 0])
    active = await _newly_spoken_of(db)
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
    return set(await feedback.said_about(db, asked, ["correction"]))


async def _newly_disliked(db: Queries) -> set[int]:
    """Return the ids of the answers with a thumbs-down that has not been mined."""
    disliked = {vote.trace for vote in await exchanges.thumbs_down(db)}
    rows = await db.rows("SELECT trace FROM mined WHERE mark = 'thumbs-down'")
    return disliked - {row["trace"] for row in rows}


async def _newly_spoken_of(db: Queries) -> set[int]:
    """Return the ids of the answers with a complaint or a wish that has not been mined."""
    rows = await db.rows(
        "SELECT trace FROM feedback f WHERE kind IN (SELECT value FROM json_each(?)) "
        "AND NOT EXISTS (SELECT 1 FROM mined WHERE trace = f.trace AND mark = f.message)",
        json.dumps(SPOKEN),
    )
    return {row["trace"] for row in rows}


async def _in_session(db: Queries, asked: Sequence[Exchange]) -> list[Window]:
    ids = [exchange.id for exchange in asked]
    signals: dict[int, list[Signal]] = defaultdict(list)
    for kind in SPOKEN:
        for trace, turns in (await feedback.said_about(db, asked, [kind])).items():
            signals[trace] += [Signal(kind, t.speaker, t.message, t.text) for t in turns]
    disliked_by = {v.trace: v.person for v in await exchanges.votes_on(db, ids) if not v.is_up}
    sql = "SELECT trace, mark FROM mined WHERE trace IN (SELECT value FROM json_each(?))"
    read = {(row["trace"], row["mark"]) for row in await db.rows(sql, json.dumps(ids))}
    found = []
    for exchange in asked:
        own = signals[exchange.id]
        if exchange.id in disliked_by:
            own.append(Signal("thumbs-down", disliked_by[exchange.id], "thumbs-down"))
        if exchange.answer.trace.failed_checks and not exchange.answer.is_from_memory:
            own.append(Signal("failed check", exchange.person, "failed check"))
        if new := tuple(signal for signal in own if (exchange.id, signal.mark) not in read):
            found.append(Window(exchange, new))
    return found
