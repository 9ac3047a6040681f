import gc
import pickle
from itertools import count
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from core.access import Scope
from core.library import packed_passages
from core.library.documents import Passage
from core.library.packed_passages import PackedPassages

PASSAGES = st.lists(
    st.builds(
        Passage,
        ordinal=st.integers(0),
        page=st.none() | st.integers(1),
        locator=st.text(max_size=3),
        headings=st.lists(st.text(max_size=3), max_size=2).map(tuple),
        text=st.text(st.characters(), max_size=5),
        is_provisional=st.booleans(),
        description=st.text(max_size=3),
        link=st.text(max_size=3),
    ),
    max_size=10,
)


@given(PASSAGES, st.data())
def test_they_behave_as_the_list_did_after_a_trip_to_a_worker(passages, data):
    with patch.object(packed_passages, "BATCH", 3):
        packed = pickle.loads(pickle.dumps(PackedPassages(passages)))
        part = data.draw(st.slices(len(passages)))
        assert (len(packed), list(packed), packed[part]) == (
            len(passages),
            passages,
            passages[part],
        )
        assert [packed[at] for at in range(-len(passages), len(passages))] == passages * 2


async def test_a_long_file_takes_no_object_for_each_passage(library, put_files, monkeypatch):
    def alive():
        return sum(isinstance(one, Passage) and "yak" in one.text for one in gc.get_objects())

    text = "".join(f"# Day {n}\n\nThe yak ate {n} bales.\n\n" for n in range(200))
    scope = Scope(session="thread")
    await put_files({"farm.md": text})
    await library.attachments.add(scope, "message", "ann", "farm.md", text.encode())
    monkeypatch.setattr(packed_passages, "BATCH", 10)
    gc.collect()
    before = alive()
    document = await library.catalog.document(scope, "farm.md")
    whole = await library.catalog.whole(scope, document)
    [attached] = await library.attachments.of(scope)
    assert alive() - before <= 20
    assert len(whole) == 200
    assert whole == attached.passages == await library.catalog.passages(scope, document)
    assert not await library.catalog.whole(Scope(hidden=("farm.md",)), document)


async def test_a_file_that_is_read_again_meanwhile_is_not_mixed(library, put_files, monkeypatch):
    await put_files({"farm.md": "".join(f"# Day {n}\n\nHay.\n\n" for n in range(25))})
    document = await library.catalog.document(Scope(), "farm.md")
    monkeypatch.setattr(packed_passages, "BATCH", 10)
    rows, calls = library.db.rows, count()

    async def rewritten_after_the_first(*query):
        if next(calls) == 1:
            await library.db.execute("UPDATE passages SET id = id + 100, text = 'Oats.'")
        return await rows(*query)

    monkeypatch.setattr(library.db, "rows", rewritten_after_the_first)
    whole = await library.catalog.whole(Scope(), document)
    assert [passage.text for passage in whole] == ["Oats."] * 25
