"""Posts are found by their kind and subject, never by the text of their keys."""

from dataclasses import replace
from functools import partial

import pytest

from core.chat.events import Address, Sign
from core.chat.posts import File, Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind, reply_key

THREAD = Address("slack", "C1", "1")
CARD = PostKey(PostKind.CARD, 1)


def texts(posts):
    return [queued.post.text for queued in posts]


async def deliver(db, key):
    await outbox.mark_done(db, await outbox.get(db, key), shown=True)
    return await outbox.get(db, key)


def test_a_key_reads_as_it_does_on_messages_that_are_already_posted():
    assert str(reply_key("slack:C1:2")) == "reply:slack:C1:2"
    assert str(PostKey(PostKind.CARD, 12, "3:slack:C0OPS")) == "card:12:3:slack:C0OPS"


@pytest.mark.parametrize("kind", PostKind)
async def test_a_post_keeps_its_kind_and_its_whole_subject(db, kind):
    key = PostKey(kind, "slack:C1:2", "part")
    await outbox.put(db, key, THREAD, Post("text"))
    queued = await outbox.get(db, key)
    assert queued.kind is kind
    assert (queued.subject, queued.key) == ("slack:C1:2", str(key))


async def test_the_posts_about_a_subject_are_those_of_its_kind_oldest_first(db):
    await outbox.put(db, replace(CARD, part="z"), THREAD, Post("first"))
    await outbox.put(db, replace(CARD, subject=12), THREAD, Post("another card"))
    await outbox.put(db, replace(CARD, kind=PostKind.NOTE), THREAD, Post("a note"))
    await outbox.put(db, replace(CARD, part="a"), Address("discord", "2"), Post("second"))
    assert texts(await outbox.about(db, PostKind.CARD, 1)) == ["first", "second"]
    assert texts(await outbox.about(db, PostKind.CARD, "1")) == ["first", "second"]
    assert await outbox.about(db, PostKind.CARD, 2) == []


async def test_an_edit_is_delivered_at_once_and_changes_only_that_post(db):
    other = replace(CARD, part="other")
    for key in (CARD, other):
        await outbox.put(db, key, THREAD, Post("Pending", reactions=(Sign.APPROVE,)))
        await deliver(db, key)
    card = await outbox.get(db, CARD)
    await outbox.postpone(db, card, 3600)
    await outbox.edit(db, card, Post("Approved"))
    due = await outbox.next_due(db, "slack", "C1", drafts=False)
    assert (due.id, due.kind, due.subject, due.post) == (card.id, CARD.kind, "1", Post("Approved"))
    assert [queued.key for queued in await outbox.undecided(db, "slack", 10)] == [str(other)]


async def test_an_edit_that_changes_nothing_is_not_delivered(db):
    await outbox.put(db, CARD, THREAD, Post("Pending"))
    await outbox.edit(db, await deliver(db, CARD), Post("Pending"))
    assert await outbox.depth(db) == 0


async def test_redacting_a_post_sends_no_edit_and_withholding_spares_a_later_version(db):
    await outbox.put(db, CARD, THREAD, Post("First"))
    first = await deliver(db, CARD)
    await outbox.redact(db, first, Post("Less"))
    assert texts(await outbox.of_kind(db, PostKind.CARD)) == ["Less"]
    assert await outbox.depth(db) == 0
    await outbox.put(db, CARD, THREAD, Post("Second"))
    assert not await outbox.withhold(db, first, Post("Withheld"))
    assert texts(await outbox.of_kind(db, PostKind.CARD)) == ["Second"]


@pytest.mark.parametrize("sizes", [(0,), (5,), (300_000,), (3, 0, 300_000)])
async def test_files_come_back_whole_and_only_other_bytes_make_a_new_version(db, sizes):
    def post_with(filling):
        first, *others = (File(f"{size}.png", filling * size, "A page") for size in sizes)
        return Post("text", file=first, attachments=tuple(others))

    for filling in (b"\xff", b"\xff", b"\0"):
        await outbox.put(db, CARD, THREAD, post_with(filling))
        queued = await outbox.get(db, CARD)
        assert queued.post == post_with(filling)
    assert queued.version == (2 if any(sizes) else 1)
    await outbox.edit(db, queued, queued.post)
    assert await outbox.get(db, CARD) == queued


async def test_no_byte_of_a_file_stays_once_it_is_dropped_withheld_or_redacted(db):
    for take_away in (
        outbox.drop_files,
        partial(outbox.withhold, post=Post("text")),
        partial(outbox.redact, post=Post("text")),
    ):
        await outbox.put(db, CARD, THREAD, Post("text", file=File("a.pdf", b"secret")))
        await take_away(db, await outbox.get(db, CARD))
        assert (await outbox.get(db, CARD)).post == Post("text")
        assert await db.value("SELECT file_bytes FROM outbox") is None


async def test_a_file_that_an_earlier_release_queued_is_read_from_its_json(db):
    await outbox.put(db, CARD, THREAD, Post("text"))
    stored = '[{"text":"text","file":{"name":"a.pdf","data":"_wBh","description":""}}]'
    await db.execute("UPDATE outbox SET post = ?", stored)
    assert (await outbox.get(db, CARD)).post.file == File("a.pdf", b"\xff\0a")
