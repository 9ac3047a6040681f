"""Reads the rules of the approved cards, which steer the agent's answers."""

from collections.abc import Sequence
from itertools import accumulate

from core.access import Scope
from core.cards.reach import load_reach
from core.llm.messages import estimate_tokens
from core.store.database import Queries


async def in_force(db: Queries, scope: Scope) -> list[str]:
    """Return the approved rules that apply in a scope, oldest first.

    They are read for each question, since another process may have approved one.
    """
    sql = "SELECT text, reach FROM cards WHERE status = 'confirmed' ORDER BY changed_at, id"
    return [row["text"] for row in await db.rows(sql) if load_reach(row["reach"]).includes(scope)]


async def retired(db: Queries, scope: Scope) -> list[str]:
    """Return the rules that would apply in a scope if their cards were not retired."""
    sql = "SELECT text, reach FROM cards WHERE status = 'retired'"
    return [row["text"] for row in await db.rows(sql) if load_reach(row["reach"]).includes(scope)]


def newest_within(rules: Sequence[str], tokens: int) -> Sequence[str]:
    """Return the newest rules that fit in this many tokens, and always the last to be approved."""
    totals = accumulate(estimate_tokens(rule) for rule in reversed(rules))
    fitting = len([total for total in totals if total <= tokens])
    return rules[-max(fitting, 1) :]
