"""The ledger's account of what was spent on each day, for whom and on what."""

import datetime
from dataclasses import dataclass

from core.store.database import Queries

ASKED_FOR = ("answer", "save", "note")
"""The purposes of the calls that somebody's message brings about. The rest is background."""


@dataclass(frozen=True, slots=True)
class Cost:
    """The dollars of one day's calls that were booked alike."""

    day: str
    purpose: str
    person: str
    """Empty for nobody, and for someone who was erased."""
    question: str
    """The key of the message, which goes when its person is erased."""
    usd: float

    @property
    def is_background(self) -> bool:
        return self.purpose not in ASKED_FOR


async def between(db: Queries, first: datetime.date, last: datetime.date) -> list[Cost]:
    """Return all that was spent from one day to another, both included."""
    rows = await db.rows(
        "SELECT day, purpose, person, question, total(usd) FROM calls WHERE day BETWEEN ? AND ? "
        "GROUP BY day, purpose, person, question",
        first.isoformat(),
        last.isoformat(),
    )
    return [Cost(*row) for row in rows]


async def move(db: Queries, channel: str, to: str) -> None:
    """Book the calls for one channel's messages under another name, and forget which messages."""
    sql = "UPDATE calls SET question = ? || ':' WHERE instr(question, ? || ':') = 1"
    await db.execute(sql, to, channel)
