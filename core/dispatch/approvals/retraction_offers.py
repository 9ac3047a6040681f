"""Offers the answers that a review found wrong to the approvers, who retract them by an emoji."""

from core.access import Scope
from core.chat.events import Address, Sign
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.learning.report import report_items
from core.learning.report.report import LISTED, Report
from core.memory import deletion
from core.memory.history import exchanges, outdated_replies
from core.store.database import Database, Queries

HOW_TO_DECIDE = (
    "An approver can retract it with ✅, which marks the reply, or let it stand with ❌."
)


async def post_offers(tx: Queries, address: Address, scope: Scope, report: Report) -> None:
    """Post each wrong answer that this channel may see, unless it has been decided on."""
    for fault in report.to_retract[:LISTED]:
        trace = fault.exchange.id
        is_decided = not all(q.post.reactions for q in await _offers(tx, trace))
        if is_decided or not await exchanges.with_question(tx, [trace]):
            continue
        text = f"{report_items.wrong_answer(report, fault)}\n\n{HOW_TO_DECIDE}"
        post = Post(text, reactions=(Sign.APPROVE, Sign.REJECT), scope=scope)
        await outbox.put(tx, PostKey(PostKind.RETRACTION, trace, address.channel_id), address, post)


async def decide(db: Database, exchange_id: int, approver_name: str, is_retracted: bool) -> None:
    """Retract an answer or let it stand, and say so in each offer. The first decision counts."""
    async with db.transaction() as tx:
        waiting = [queued for queued in await _offers(tx, exchange_id) if queued.post.reactions]
        exchange = await exchanges.get(tx, exchange_id)
        if not waiting or exchange is None:
            return
        if is_retracted:
            await deletion.own(tx, exchange)
            await outdated_replies.retract(tx, exchange)
        decision = "✅ Retracted" if is_retracted else "❌ Left standing"
        for queued in waiting:
            text = queued.post.text.removesuffix(HOW_TO_DECIDE)
            post = Post(f"{text}{decision} by {escape(approver_name)}.", scope=queued.post.scope)
            await outbox.edit(tx, queued, post)


async def _offers(db: Queries, exchange_id: int) -> list[outbox.QueuedPost]:
    return await outbox.about(db, PostKind.RETRACTION, exchange_id)
