"""Sessions and traces in files that need no Threadlore to read."""

import datetime
import json
import sqlite3
from collections.abc import AsyncIterator
from pathlib import Path

from core.store.database import Queries

PAGE = 500
TURNS = """
    SELECT * FROM turns WHERE id > ?1 AND ?2 IN ('', speaker) ORDER BY id LIMIT ?3
"""
TRACES = """
    SELECT *, (
        SELECT json_group_array(json_object('person', v.person, 'is_up', is_up))
        FROM votes v WHERE trace = id AND ?2 IN ('', v.person)
    ) AS votes FROM traces WHERE id > ?1 AND ?2 IN ('', person) ORDER BY id LIMIT ?3
"""


async def export(db: Queries, directory: Path, person: str = "") -> dict[str, int]:
    """Returns how many turns and traces were written."""
    directory.mkdir(mode=0o700)
    turns = traces = 0
    with (directory / "sessions.jsonl").open("w", encoding="utf-8") as file:
        async for row in _rows(db, TURNS, person):
            file.write(f"{_json(_turn(row))}\n")
            turns += 1
    with (directory / "traces.json").open("w", encoding="utf-8") as file:
        file.write("[")
        async for row in _rows(db, TRACES, person):
            file.write(f"{',' * bool(traces)}\n{_json(_trace(row))}")
            traces += 1
        file.write("\n]\n")
    return {"turns": turns, "traces": traces}


async def _rows(db: Queries, sql: str, person: str) -> AsyncIterator[sqlite3.Row]:
    last = 0
    while rows := await db.rows(sql, last, person, PAGE):
        for row in rows:
            yield row
        last = rows[-1]["id"]


def _turn(row: sqlite3.Row) -> dict[str, object]:
    return {
        "session": row["session"],
        "at": _time(row["said_at"]),
        "person": row["speaker"],
        **{name: row[name] for name in ("name", "role", "text", "message", "trace")},
        "addressed": bool(row["addressed"]),
    }


def _trace(row: sqlite3.Row) -> dict[str, object]:
    answer = json.loads(row["answer"])
    return {
        **{name: row[name] for name in ("id", "message", "session", "audience", "person")},
        "at": _time(row["at"]),
        "question": row["question"],
        "answer": answer.pop("text"),
        **answer,
        "votes": [{**vote, "is_up": bool(vote["is_up"])} for vote in json.loads(row["votes"])],
    }


def _time(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC).isoformat(timespec="milliseconds")


def _json(value: object) -> str:
    """Many readers would end a line at these three, which JSON lets stand in a string."""
    breaks = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    return json.dumps(value, ensure_ascii=False).translate(breaks)
