"""The confirmed cards, as rules for the agent. Their lifecycle is in `core.learning`."""

from collections.abc import Sequence
from itertools import accumulate

from core.access import Scope
from core.cards.reach import load_reach
from core.library.search.engine import keywords
from core.llm.messages import estimate_tokens
from core.memory.keyword_ranking import best
from core.store.database import Queries

FOUND_RULES = 10


async def confirmed(db: Queries, scope: Scope) -> list[str]:
    """Oldest first. Read for each question, since another process may have confirmed one."""
    sql = "SELECT text, reach FROM cards WHERE status = 'confirmed' ORDER BY changed_at, id"
    return [row["text"] for row in await db.rows(sql) if load_reach(row["reach"]).includes(scope)]


def newest_within(rules: Sequence[str], tokens: int) -> Sequence[str]:
    """The last to be confirmed is always among them."""
    fitting = sum(total <= tokens for total in accumulate(map(estimate_tokens, reversed(rules))))
    return rules[-max(fitting, 1) :]


def about(rules: Sequence[str], topic: str) -> list[str]:
    found = best(set(keywords(topic)), [set(keywords(rule)) for rule in rules], least=1)
    return [rules[index] for index in found[:FOUND_RULES]]
