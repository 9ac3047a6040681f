"""Counts the tokens that memory saved, net of those that it cost."""

import math

from core.llm.ledger import tokens_spent
from core.memory.answers import Answer
from core.store.database import Queries

RECALL = "recall"
"""The purpose of a judgement that looks for a remembered answer."""


def of_answer(answer: Answer, first_cost: int | None) -> int:
    """Return what memory saved on one answer, which is negative if it only added to the requests.

    `first_cost` is the tokens that a remembered answer took when it was written.
    """
    trace = answer.trace
    if first_cost is not None:
        return first_cost - trace.tokens.total
    looking = sum(one.tokens.total for one in trace.judgements if one.purpose == RECALL)
    return -trace.memory_tokens - looking


async def net_tokens(db: Queries, since: float = 0, until: float = math.inf) -> int:
    """Return what memory saved on the kept answers of a time span, less the wiki's upkeep."""
    sql = (
        "SELECT total(tokens_saved), min(at) FROM replies JOIN traces ON id = trace "
        "WHERE at >= ? AND at < ?"
    )
    saved, first = (await db.rows(sql, since, until))[0]
    if first is None:
        return 0
    return int(saved) - await tokens_spent(db, "wiki", since or first, until)
