"""Says what was asked without loading the answers, which a count or a short list does not need."""

from dataclasses import dataclass

from core.access import OPEN
from core.memory.answers import Outcome, Route
from core.store.database import Queries

OUTCOME = """coalesce(json_extract(answer, '$.declared'), CASE
    WHEN json_array_length(answer, '$.citations') OR json_array_length(answer, '$.files')
    THEN 'answered' ELSE 'not_found' END)"""
"""`Answer.outcome`, for an answer that is no small talk."""


@dataclass(frozen=True, slots=True)
class Asked:
    """An exchange without any of its text."""

    id: int
    at: float
    message: str
    audience: str
    person: str
    route: Route
    outcome: Outcome


async def between(db: Queries, since: float, until: float) -> list[Asked]:
    """Return the questions of a time span. As in a report, greetings and late answers are none."""
    rows = await db.rows(
        f"SELECT id, at, message, audience, person, route, {OUTCOME} FROM traces "
        "WHERE at >= ? AND at < ? AND json_extract(answer, '$.trace.is_late') IS NOT 1 "
        "AND NOT json_extract(answer, '$.trace.small_talk')",
        since,
        until,
    )
    return [Asked(*row) for row in rows]


async def most_repeated(db: Queries, platform: str, limit: int) -> list[int]:
    """Return the ids of a platform's open exchanges whose answers are cached, the most given first.

    Such a question means the same to anyone, and its answer has passed every check.
    """
    rows = await db.rows(
        "SELECT t.id FROM answers a JOIN traces t ON t.id = a.trace "
        "WHERE a.audience = ? AND t.message GLOB ? AND t.message NOT IN disliked "
        "ORDER BY (SELECT count(*) FROM replies WHERE origin = t.message) DESC, t.id DESC LIMIT ?",
        OPEN,
        f"{platform}:*",
        limit,
    )
    return [row["id"] for row in rows]
