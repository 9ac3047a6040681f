"""One of a card's questions, answered again under its rule. Nothing of that is remembered."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from core.access import Scope
from core.agent.agent import Agent
from core.agent.question import Question
from core.cards import cards, lifecycle, posted_cards
from core.cards.cards import Card
from core.chat import sessions
from core.learning import period, visibility
from core.llm.ledger import Charge
from core.memory import evidence
from core.memory.answers import Answer
from core.memory.history import outdated_replies
from core.memory.history.exchanges import ANSWERS, Exchange
from core.memory.memory import Memory
from core.store.database import Database, Queries


@dataclass(frozen=True, slots=True)
class Preview:
    exchange: Exchange
    answer: Answer
    """Under the rule."""


async def behind(db: Queries, card: Card) -> list[Exchange]:
    """The exchanges that are a card's evidence, newest first."""
    traces = [seen.trace for seen in await cards.evidence(db, card.id)]
    return list(reversed(await period.by_id(db, traces)))


async def choose(db: Queries, card: Card, scopes: Sequence[Scope]) -> Exchange | None:
    """The question that most of these scopes may see, if any may see one."""
    exchanges = await behind(db, card)
    shown = [e.id for scope in scopes for e in await visibility.shown(db, scope, exchanges)]
    # A rule shows best on a question that has an answer.
    exchanges.sort(key=lambda e: (-shown.count(e.id), not e.answer.citations))
    return next((exchange for exchange in exchanges if exchange.id in shown), None)


async def make(db: Queries, agent: Agent, memory: Memory, card: Card, exchange: Exchange) -> bool:
    """False if no whole answer came."""
    turns = await sessions.turns(db, exchange.scope.session)
    is_there = any(turn.message == exchange.message for turn in turns)
    earlier = list(
        takewhile(lambda turn: turn.message != exchange.message, turns if is_there else ())
    )
    # Without its session, the scope reaches no file that was attached there later.
    scope = replace(exchange.scope, session="")
    history = await outdated_replies.mark_outdated_turns(db, scope, earlier)
    briefing = await memory.brief(scope, exchange.question, history)
    replaced = {rival.text for rival in await lifecycle.rivals(db, card)}
    rules = [*(rule for rule in briefing.rules if rule not in replaced), card.text]
    trial = replace(briefing, rules=rules)
    answer = await agent.answer(
        Question(exchange.question, scope, Charge("trial"), history, briefing=trial)
    )
    if answer.route == "quotes" or (answer.route == "none" and answer.trace.flawed):
        return False
    await db.execute(
        "REPLACE INTO previews SELECT c.id, t.id, ? FROM cards c, traces t "
        "WHERE c.id = ? AND t.id = ?",
        *(ANSWERS.dump_json(answer).decode(), card.id, exchange.id),
    )
    return True


async def get(db: Queries, scope: Scope, card: int) -> Preview | None:
    """If both of its answers may be shown in the scope."""
    if not (preview := await stored(db, card)):
        return None
    both = [preview.exchange, replace(preview.exchange, answer=preview.answer)]
    return preview if await visibility.shown(db, scope, both) == both else None


async def stored(db: Queries, card: int) -> Preview | None:
    for row in await db.rows("SELECT * FROM previews WHERE card = ?", card):
        for exchange in await period.by_id(db, [row["trace"]]):
            return Preview(exchange, ANSWERS.validate_json(row["answer"]))
    return None


async def withdraw_lost(db: Database) -> None:
    """Those whose question is gone, or whose documents have changed or are hidden now."""
    for row in await db.rows("SELECT card FROM previews"):
        preview = await stored(db, row["card"])
        if not (preview and await _stands(db, row["card"], preview)):
            async with db.transaction() as tx:
                await tx.execute("DELETE FROM previews WHERE card = ?", row["card"])
                await posted_cards.withdraw_preview(tx, row["card"])


async def _stands(db: Queries, card: int, preview: Preview) -> bool:
    scope, quoted = preview.exchange.scope, evidence.evidence_of(preview.answer.citations)
    found = await evidence.locate_all(db, scope, quoted)
    return all(one in found for one in quoted) and bool(await get(db, scope, card))
