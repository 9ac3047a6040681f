"""Exports sessions, exchanges and channel history to files that need no Threadlore to read."""

import datetime
import json
from collections import defaultdict
from collections.abc import AsyncIterator
from pathlib import Path

from core.chat import sessions
from core.library.history.stored import every_message
from core.memory.history import exchanges
from core.memory.history.exchanges import ANSWERS
from core.store.database import Queries

PAGE = 500


async def export(db: Queries, directory: Path, person: str = "") -> dict[str, int]:
    """Write everyone's turns, exchanges and messages, or one person's. Return how many of each."""
    directory.mkdir(mode=0o700)
    turns = traces = 0
    with (directory / "sessions.jsonl").open("w", encoding="utf-8") as file:
        async for turn in _turns(db, person):
            file.write(f"{_json(turn)}\n")
            turns += 1
    with (directory / "traces.json").open("w", encoding="utf-8") as file:
        file.write("[")
        async for exchange in _exchanges(db, person):
            if traces:
                file.write(",")
            file.write(f"\n{_json(exchange)}")
            traces += 1
        file.write("\n]\n")
    counts = {"turns": turns, "traces": traces}
    if await anext(every_message(db, person), None):
        counts["messages"] = await _write_messages(db, directory / "messages.jsonl", person)
    return counts


async def _write_messages(db: Queries, path: Path, person: str) -> int:
    count = 0
    with path.open("w", encoding="utf-8") as file:
        async for message in every_message(db, person):
            fields = {
                "channel": message.channel,
                "thread": message.thread,
                "message": message.key,
                "at": _time(message.sent_at),
                "person": message.author,
                "name": message.name,
                "text": message.text,
                "link": message.link,
            }
            file.write(f"{_json(fields)}\n")
            count += 1
    return count


async def _turns(db: Queries, person: str) -> AsyncIterator[dict[str, object]]:
    last = 0
    while page := await sessions.turns_after(db, last, person, PAGE):
        for session, turn in page:
            yield {
                "session": session,
                "at": _time(turn.said_at),
                "person": turn.speaker,
                "name": turn.name,
                "role": turn.role,
                "text": turn.text,
                "message": turn.message,
                "trace": turn.trace,
                "addressed": turn.addressed,
            }
            last = turn.id


async def _exchanges(db: Queries, person: str) -> AsyncIterator[dict[str, object]]:
    last = 0
    while page := await exchanges.page_after(db, last, person, PAGE):
        votes = defaultdict(list)
        for vote in await exchanges.votes_on(db, [exchange.id for exchange in page]):
            if not person or vote.person == person:
                votes[vote.trace].append({"person": vote.person, "is_up": vote.is_up})
        for exchange in page:
            answer = ANSWERS.dump_python(exchange.answer, mode="json")
            yield {
                "id": exchange.id,
                "message": exchange.message,
                "session": exchange.scope.session,
                "audience": exchange.scope.audience,
                "person": exchange.person,
                "at": _time(exchange.at),
                "question": exchange.question,
                "answer": answer.pop("text"),
                **answer,
                "votes": votes[exchange.id],
            }
        last = page[-1].id


def _time(seconds: float) -> str:
    return datetime.datetime.fromtimestamp(seconds, datetime.UTC).isoformat(timespec="milliseconds")


def _json(value: object) -> str:
    """Return JSON on one line. It escapes three line breaks that JSON lets stand in a string."""
    breaks = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
    return json.dumps(value, ensure_ascii=False).translate(breaks)
