"""The figures of memory that `status` shows."""

from dataclasses import dataclass

from core.access import Scope
from core.memory import notes, saved_answers, savings
from core.memory.wiki import claims
from core.store.database import Queries


@dataclass(frozen=True, slots=True)
class MemoryStatus:
    """Counts what memory holds for a scope, and how often it has answered."""

    concepts: int
    claims: int
    notes: int
    saved_answers: int
    questions: int
    """This and the rest count every conversation within the retention period."""
    hits: int
    """Answers that took no call of the answering model."""
    hit_rate: float
    tokens_saved: int
    """Net of what memory cost, so it may be negative."""


async def memory_status(db: Queries, scope: Scope) -> MemoryStatus:
    """Count what a scope may see of memory."""
    held = await claims.every(db, scope)
    saved = [await saved_answers.current(db, scope, one) for one in await saved_answers.every(db)]
    sql = "SELECT count(is_hit), total(is_hit) FROM replies"
    questions, hits = map(int, (await db.rows(sql))[0])
    return MemoryStatus(
        concepts=len({claim.concept for claim in held}),
        claims=len(held),
        notes=len(await notes.visible(db, scope)),
        saved_answers=len([one for one in saved if one]),
        questions=questions,
        hits=hits,
        hit_rate=round(hits / max(questions, 1), 4),
        tokens_saved=await savings.net_tokens(db),
    )
