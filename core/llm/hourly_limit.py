"""Limits how many questions one person may ask in an hour."""

import math

from core.llm.errors import OverRate
from core.store.database import Database, Queries

HOUR = 3600


async def count_question(db: Database, limit: int, person: str, question: str, now: float) -> None:
    """Count a question or raise OverRate. One that is tried again under its id counts once."""
    async with db.transaction() as tx:
        await tx.execute("DELETE FROM admissions WHERE at <= ?", now - HOUR)
        asked = await tx.rows("SELECT * FROM admissions WHERE person = ? ORDER BY at", person)
        if question and any(row["question"] == question for row in asked):
            return
        if len(asked) >= limit:
            wait = asked[-limit]["at"] + HOUR - now
            raise OverRate(limit, math.ceil(wait / 60))
        await tx.execute("INSERT INTO admissions VALUES (?, ?, ?)", person, question, now)


async def erase(db: Queries, person: str) -> None:
    await db.execute("DELETE FROM admissions WHERE person = ?", person)
