"""Answers one of a card's questions again under its rule. None of that enters memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.access import Scope
from core.agent.agent import Agent
from core.agent.question import Question
from core.cards import cards, lifecycle, posted_cards
from core.cards.cards import Card
from core.chat import sessions
from core.learning import visibility
from core.learning.proposals import preview_text
from core.llm.ledger import Charge
from core.memory import evidence
from core.memory.answers import Answer
from core.memory.history import exchanges, outdated_replies
from core.memory.history.exchanges import ANSWERS, Exchange
from core.memory.memory import Memory
from core.store.database import Database, Queries


@dataclass(frozen=True, slots=True)
class RulePreview:
    """An exchange, and the answer that its question gets under a card's rule."""

    exchange: Exchange
    answer: Answer
    """The answer under the rule."""
    text: str
    """The Markdown that shows both answers at the end of the card's posts."""


async def behind(db: Queries, card: Card) -> list[Exchange]:
    """Return the exchanges that are a card's evidence, newest first."""
    traces = [seen.trace for seen in await cards.evidence(db, card.id)]
    return list(reversed(await exchanges.by_id(db, traces)))


async def choose(db: Queries, card: Card, scopes: Sequence[Scope]) -> Exchange | None:
    """Pick the card's question that most of these scopes may see, if any may see one."""
    observed = await behind(db, card)
    shown = [e.id for scope in scopes for e in await visibility.shown(db, scope, observed)]
    # A rule shows best on a question that has an answer.
    observed.sort(key=lambda e: (-shown.count(e.id), not e.answer.citations))
    return next((exchange for exchange in observed if exchange.id in shown), None)


async def make(db: Database, agent: Agent, memory: Memory, card: Card, exchange: Exchange) -> bool:
    """Make and store a card's preview. Return False if no whole answer came."""
    turns = await sessions.turns(db, exchange.scope.session)
    messages = [turn.message for turn in turns]
    earlier = turns[: messages.index(exchange.message)] if exchange.message in messages else []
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
    async with db.transaction() as tx:
        # Either may have been deleted while the model wrote.
        if await cards.get(tx, card.id) and await exchanges.exists(tx, exchange.id):
            await _withdraw(tx, card.id)
            await tx.execute(
                "INSERT INTO previews VALUES (?, ?, ?, ?)",
                card.id,
                exchange.id,
                ANSWERS.dump_json(answer).decode(),
                preview_text.render(exchange.question, exchange.answer, answer),
            )
    return True


async def get(db: Queries, scope: Scope, card: int) -> RulePreview | None:
    """Return a card's preview if both of its answers may be shown in the scope."""
    preview = await stored(db, card)
    if preview is None:
        return None
    both = [preview.exchange, replace(preview.exchange, answer=preview.answer)]
    return preview if await visibility.shown(db, scope, both) == both else None


async def stored(db: Queries, card: int) -> RulePreview | None:
    """Return a card's preview, whoever may see it, unless its exchange is gone."""
    row = await db.row("SELECT * FROM previews WHERE card = ?", card)
    if row is None:
        return None
    exchange = await exchanges.get(db, row["trace"])
    if exchange is None:
        return None
    answer = ANSWERS.validate_json(row["answer"])
    text = row["text"] or preview_text.render(exchange.question, exchange.answer, answer)
    return RulePreview(exchange, answer, text)


async def withdraw_lost(db: Database) -> None:
    """Withdraw each preview whose question is gone, or whose documents changed or are hidden."""
    for row in await db.rows("SELECT card, text FROM previews"):
        preview = await stored(db, row["card"])
        if not (preview and await _stands(db, row["card"], preview)):
            async with db.transaction() as tx:
                await _withdraw(tx, row["card"])
        elif not row["text"]:
            # Format 9 stored no text. Each review comes by here before it posts a preview.
            sql = "UPDATE previews SET text = ? WHERE card = ?"
            await db.execute(sql, preview.text, row["card"])


async def _withdraw(tx: Queries, card: int) -> None:
    """Delete a card's preview, if it has one, and take it off the card's posts."""
    deleted = await tx.execute("DELETE FROM previews WHERE card = ? RETURNING text", card)
    if deleted:
        await posted_cards.withdraw_preview(tx, card, deleted[0]["text"])


async def _stands(db: Queries, card: int, preview: RulePreview) -> bool:
    scope = preview.exchange.scope
    quoted = evidence.evidence_of(preview.answer.citations)
    found = await evidence.locate_all(db, scope, quoted)
    return all(one in found for one in quoted) and bool(await get(db, scope, card))
