"""The chat's tables grow for months, so no query may read the whole of one."""

from contextlib import nullcontext

from core.chat import inbox, sessions
from core.chat.events import Address, Deletion, Edit, Message
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind, reply_key
from core.store.database import Transaction

ASKED = Message(Address("slack", "C1", "1"), "2", "slack:U1", "text", 10)
SMALL = ("inbox_waiting", "outbox_waiting", "outbox_undecided", "sessions_by_activity")
"""Indexes that hold only what is pending, or whose reading stops at a limit."""


class Planned(Transaction):
    def __init__(self, db):
        self.db, self.steps = db, set()

    async def rows(self, sql, *values):
        plan = await self.db.execute(f"EXPLAIN QUERY PLAN {sql}", *values)
        self.steps |= {(step["detail"], sql) for step in plan}
        return await self.db.execute(sql, *values)

    def transaction(self):
        return nullcontext(self)


async def test_everyday_queries_use_an_index(db):
    db, lane = Planned(db), ASKED.address.session
    for event in (ASKED, Edit(ASKED, 20), Deletion("slack", "C1", "2")):
        await inbox.accept(db, event)
    await inbox.lanes(db, "slack")
    await inbox.waiting(db, lane)
    await inbox.count_attempt(db, ASKED.key)
    await outbox.put(db, reply_key("key"), ASKED.address, Post("text"))
    await outbox.waiting_channels(db, "slack")
    await outbox.next_due(db, "slack", "C1", drafts=True)
    await outbox.post_of_message(db, "slack", "C1", "2")
    await outbox.about(db, PostKind.CARD, 1)
    await outbox.edit(db, await outbox.get(db, reply_key("key")), Post("other text"))
    await outbox.of_kind(db, PostKind.REPORT)
    await outbox.undecided(db, "slack", 10)
    await sessions.recent(db, "slack", 10)
    await sessions.turns(db, lane)
    await sessions.remove(db, ASKED.key)
    await sessions.remove_quotes(db, ASKED.key)
    for table in (inbox, outbox):
        await table.depth(db)
    for table in (inbox, outbox, sessions):
        await table.prune(db, 0)
    scans = [(step, sql) for step, sql in db.steps if step.startswith("SCAN")]
    assert [scan for scan in scans if not scan[0].endswith(SMALL)] == []
