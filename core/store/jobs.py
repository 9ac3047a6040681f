"""A durable queue of work for whoever holds the home's lock. A job stays until it is done."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from core.store.database import Queries


@dataclass(frozen=True, slots=True)
class Job:
    """One attempt at a piece of queued work."""

    id: int
    payload: Any
    attempts: int
    """Counting this one. An attempt is counted first, so that a crash counts too."""


async def queue_job(db: Queries, kind: str, payload: object = None) -> int:
    """Add a job with a payload that JSON can hold, and return its id."""
    sql = "INSERT INTO jobs (kind, payload) VALUES (?, ?) RETURNING id"
    return int((await db.execute(sql, kind, json.dumps(payload)))[0]["id"])


async def take_job(db: Queries, kind: str) -> Job | None:
    """Start an attempt at the oldest job of a kind that is due. Each kind has one taker."""
    sql = "SELECT * FROM jobs WHERE kind = ? AND due_at <= ? ORDER BY id LIMIT 1"
    row = await db.row(sql, kind, time.time())
    if row is None:
        return None
    await db.execute("UPDATE jobs SET attempts = attempts + 1 WHERE id = ?", row["id"])
    return Job(row["id"], json.loads(row["payload"]), row["attempts"] + 1)


async def postpone_job(db: Queries, job: Job, seconds: float) -> None:
    """Put a job back that could not start, without counting the attempt."""
    sql = "UPDATE jobs SET due_at = ?, attempts = ? WHERE id = ?"
    await db.execute(sql, time.time() + seconds, job.attempts - 1, job.id)


async def finish_job(db: Queries, job_id: int) -> None:
    """Remove a job. Call this in the transaction that stores its result, so it is done once."""
    await db.execute("DELETE FROM jobs WHERE id = ?", job_id)


async def is_waiting(db: Queries, job_id: int) -> bool:
    """Tell whether a job is still in the queue, neither finished nor cancelled."""
    return await db.row("SELECT 1 FROM jobs WHERE id = ?", job_id) is not None


async def any_waiting(db: Queries, kind: str) -> bool:
    """Tell whether a job of this kind is unfinished, whether or not it is due."""
    return await db.row("SELECT 1 FROM jobs WHERE kind = ? LIMIT 1", kind) is not None


async def any_begun(db: Queries, kind: str) -> bool:
    """Tell whether an unfinished job of this kind has been taken."""
    return await db.row("SELECT 1 FROM jobs WHERE kind = ? AND attempts", kind) is not None


async def cancel_jobs(db: Queries, kind: str, field: str, values: Iterable[int]) -> None:
    """Remove the jobs of one kind whose payload has one of these values in a field."""
    await db.execute(
        "DELETE FROM jobs WHERE kind = ? "
        "AND json_extract(payload, ?) IN (SELECT value FROM json_each(?))",
        kind,
        f"$.{field}",
        json.dumps(list(values)),
    )


async def cancel_all_jobs(db: Queries) -> None:
    await db.execute("DELETE FROM jobs")
