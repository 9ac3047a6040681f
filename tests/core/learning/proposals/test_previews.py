"""A preview leaves its card's posts when it is withdrawn, whichever format they were posted in."""

import json

import pytest

from core.chat.events import Address, Sign
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.learning.proposals import previews
from core.memory.history import exchanges
from core.store.database import open_database
from tests.core.cards.format_9 import format_9
from tests.core.learning.conftest import DATE_RULE, LEAVE

NO_PREVIEW = "*No preview: what it showed has changed or is hidden now.*"


@pytest.mark.parametrize("is_from_format_9", [False, True])
async def test_a_withdrawn_preview_leaves_the_post(team, model, is_from_format_9):
    model.teaches(DATE_RULE)
    exchange = await team.dislike(await team.ask(LEAVE))
    report = await team.review()
    if is_from_format_9:
        # It was made before the upgrade, and is first posted after it.
        await team.db.execute("UPDATE previews SET text = ''")
        report = await team.review()
    text, key = await team.offer(1, report), PostKey(PostKind.CARD, 1, "1:slack:C0OPS")
    await outbox.put(team.db, key, Address("slack", "C0OPS"), Post(text, reactions=(Sign.APPROVE,)))
    await exchanges.forget_question(team.db, exchange.message)
    await previews.withdraw_lost(team.db)
    post = (await outbox.get(team.db, key)).post
    assert post.text == text[: text.index("**Preview**")] + NO_PREVIEW
    assert post.reactions == (Sign.APPROVE,)


async def test_a_card_posted_under_format_9_loses_its_preview(tmp_path):
    card = "**Card 1**\n\n> Größen in € 👍."
    posted = f"{card}\n\n**Preview**: “Leave?”\n\nIt got:\n\n> 25 days"
    with format_9(tmp_path / "old.db") as connection:
        connection.execute("INSERT INTO previews VALUES (1, 404, '{}')")
        for channel, text in [("C0OPS", posted), ("C0ALL", posted), ("C0NEW", card)]:
            connection.execute(
                "INSERT INTO outbox (key, platform, channel, person, post, is_draft, created_at) "
                "VALUES (?, 'slack', ?, '', ?, 0, 0)",
                (f"card:1:1:slack:{channel}", channel, json.dumps([{"text": text}])),
            )
    async with open_database(tmp_path / "old.db") as db:
        await previews.withdraw_lost(db)
        texts = [queued.post.text for queued in await outbox.about(db, PostKind.CARD, 1)]
    assert texts == [f"{card}\n\n{NO_PREVIEW}", f"{card}\n\n{NO_PREVIEW}", card]
