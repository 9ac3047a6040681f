"""Messages become documents, and search finds them below the files."""

import random
from dataclasses import replace

import pytest

from core.access import EVERYTHING, OPERATOR_SCOPE, Scope
from core.agent.citations.citable import as_citation
from core.library.history import grouping
from core.library.history.update import history_update
from tests.core.dispatch.conftest import desk, settings
from tests.core.library.said import BOARD, OPS, START, edited, put, said

__all__ = ["desk", "settings"]


@pytest.fixture
async def library(desk):
    for channel in (OPS, BOARD):
        await desk.library.history.set_channel(channel)
    return desk.library


async def documents(library):
    """The texts of each document, by its id."""
    rows = await library.db.rows(
        "SELECT d.id, text FROM documents d JOIN passages USING (content) ORDER BY ordinal"
    )
    return {one: [text for other, text in rows if other == one] for one, _ in rows}


async def texts(library, question, scope=OPERATOR_SCOPE):
    return [hit.passage.text for hit in await library.search.find(scope, question)]


@pytest.mark.parametrize("seed", range(3))
async def test_threads_and_runs_are_documents_in_whatever_order_they_come(library, seed):
    messages = [said(0, "a"), said(1, "root"), said(2, "b"), said(200, "after a silence")]
    messages += [said(3, "reply", thread=1), said(900, "late reply", thread=1)]
    messages *= 2
    random.Random(seed).shuffle(messages)
    for message in messages:
        await library.history.put([message])
    expected = [["a", "b"], ["root", "reply", "late reply"], ["after a silence"]]
    assert list((await documents(library)).values()) == expected


async def test_a_document_is_bounded_and_a_new_message_rewrites_only_its_own(library):
    await library.history.put([said(minute, f"m{minute}") for minute in reversed(range(70))])
    before = await documents(library)
    assert sorted(map(len, before.values())) == [10, *[grouping.MOST_MESSAGES] * 2]
    passages = "SELECT id FROM passages WHERE text != 'new'"
    ids, files = await library.db.rows(passages), await library.catalog.files_revision()
    await library.history.put([said(70, "new")])
    assert await library.db.rows(passages) == ids
    assert await library.catalog.files_revision() == files
    await library.indexer.sync()
    assert before.items() < (await documents(library)).items()
    assert await library.catalog.documents(EVERYTHING) == []


async def test_evidence_follows_its_message_and_no_other(library):
    await put(library, said(0, "Lunch?"), said(1, "Yes, approved."), said(2, "Bye"))
    hit, *_ = await library.search.find(OPERATOR_SCOPE, "approved")
    evidence = as_citation(hit).evidence
    await library.history.delete(OPS.id, ["0"])
    await put(library, said(3, "Yes, approved.", thread=1, name="Cy"))
    moved = await library.catalog.locate(OPERATOR_SCOPE, evidence)
    assert (moved.passage.locator, grouping.is_thread(moved.document.path)) == ("Bo in #ops", True)
    await library.history.delete(OPS.id, ["1"])
    assert await library.catalog.locate(OPERATOR_SCOPE, evidence) is None


async def test_what_must_not_come_back_or_in_is_turned_away(library):
    kept, gone = said(10, "first words"), said(11, "deleted words")
    await put(library, edited(kept, "half a pair \ud83d"), gone, said(12, "erased", name="Cy"))
    await library.history.delete(OPS.id, [gone.id])
    async with library.db.transaction() as tx, history_update(tx) as history:
        await history.erase("slack:U0CY")
        await history.prune(START + 60)
    elsewhere = replace(said(13, "not indexed"), channel="slack:C0OTHER")
    token = said(14, "use ghp_" + "a1" * 18)
    await put(library, kept, gone, said(12, "erased", name="Cy"), said(0, "old"), elsewhere, token)
    assert list((await documents(library)).values()) == [["half a pair ?"]]
    assert not await library.db.row("SELECT 1 FROM changes UNION SELECT 1 FROM former_texts")


async def test_no_amount_of_chat_outranks_a_document_that_says_as_much(library, folder):
    filler = "The office has plants, a kitchen and a view of the river. " * 10
    (folder / "office.md").write_text(f"{filler}The garage code is 4711.")
    await library.indexer.sync()
    await put(library, *(said(100 * n, "The garage code is 4711.") for n in range(120)))
    first, second, *_ = await library.search.find(OPERATOR_SCOPE, "garage code")
    assert (first.document.path, second.document.is_history) == ("office.md", True)


async def test_a_reply_is_found_by_its_question_and_hidden_once_the_channel_is_private(library):
    await put(library, said(0, "Who has the garage key?"), said(1, "Dee does.", thread=0))
    await put(library, said(2, "The garage is to be sold.", BOARD))
    assert sorted(await texts(library, "garage")) == ["Dee does.", "Who has the garage key?"]
    assert await texts(library, "garage", Scope()) == []
    await library.history.set_channel(replace(OPS, private=True, name="inner"))
    await library.history.make_searchable()
    assert await texts(library, "garage") == []
    assert len(await texts(library, "inner", EVERYTHING)) == 2
    await library.history.remove_channel(OPS.id)
    assert list((await documents(library)).values()) == [["The garage is to be sold."]]
