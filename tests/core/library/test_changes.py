"""What counts as a change, who may know of it, and how long former text is kept."""

import os
import time
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.access import Scope
from core.dispatch.jobs.watch_messages import news_for
from core.library.changes import watches
from core.library.changes.diff import differences
from core.library.changes.record import DAY, drop_history
from core.library.documents import Passage
from core.library.folder.sync.parsing import Parsed
from core.library.library import LibraryOptions

LEAVE = "# Leave\n\nStaff get 25 days. Ask your manager. Days lapse in March.\n"
EDITED = LEAVE.replace("25", "28")
EDIT = [("Staff get 25 days.", "Staff get 28 days.")]


@pytest.fixture
def keep_days():
    return 30


@pytest.fixture
def library_options(keep_days):
    return LibraryOptions(
        search={"embedding_model": ""}, ocr={"enabled": False}, changes={"keep_days": keep_days}
    )


@pytest.fixture
def changed(library):
    async def listed(scope=None):
        return {c.path: c.kind for c in await library.changes.between(scope or Scope(), 0)}

    return listed


@pytest.fixture
def sentences(library):
    async def of(path, scope=None):
        scope = scope or Scope()
        changes = await library.changes.between(scope, 0, within=[path])
        edits = [await library.changes.edit(scope, change) for change in changes]
        return [texts(one) for edit in edits for one in edit.comparison.differences]

    return of


def texts(difference):
    return tuple(side and side.passage.text for side in (difference.old, difference.new))


async def test_each_kind_is_listed_and_edits_add_up(put_files, changed, sentences, folder, library):
    await put_files({"leave.md": LEAVE, "a.md": "Alpha.", "gone.txt": "Something else entirely."})
    (folder / "a.md").rename(folder / "b.md")
    await put_files({"leave.md": LEAVE.replace("25", "260"), "gone.txt": None})
    await put_files({"leave.md": EDITED, "new.md": "Brand new words."})
    kinds = {"leave.md": "edited", "b.md": "renamed", "gone.txt": "removed", "new.md": "added"}
    assert await changed() == kinds
    assert await sentences("leave.md") == EDIT
    assert not await library.search.find(Scope(), "260")


async def test_what_is_no_change(put_files, changed, folder, db):
    await put_files({"leave.md": LEAVE, "a.md": "Alpha.", "b.md": "Beta is here.", "c.txt": "C."})
    (folder / "sub").mkdir()
    (folder / "a.md").rename(folder / "sub/a.md")
    os.utime(folder / "c.txt", (1, 1))
    await db.execute("UPDATE contents SET reader = 'an earlier parser'")
    await put_files({"leave.md": LEAVE.replace("\n", "\r\n"), "b.md": None})
    await put_files({"b.md": "Beta is here.\n", "brief.md": "Here for a moment.", "c.txt": "Typo."})
    await put_files({"brief.md": None, "c.txt": "C."})
    assert await changed() == {}


async def test_a_later_reading_is_no_change_and_may_undo_one(put_files, changed, library, db):
    async def read_as(text, is_provisional=False):
        [document] = await library.catalog.documents(Scope())
        parsed = Parsed(passages=[Passage(0, 1, "page 1", (), text, is_provisional)])
        async with library.indexer._writer.update() as update:
            await update.store(document.content, parsed, "")

    await put_files({"scan.txt": "Fast reading."})
    await read_as("Careful reading.")
    assert await changed() == {}
    await put_files({"scan.txt": "Fast reading.\n\n"})
    await db.execute("UPDATE changes SET awaited = (SELECT content FROM documents)")
    assert await changed() == {"scan.txt": "edited"}
    await read_as("Careful reading.")
    assert await changed() == {}


@pytest.mark.parametrize("keep_days", [0])
async def test_without_the_setting_edits_are_only_listed(put_files, changed, db):
    await put_files({"leave.md": LEAVE})
    await put_files({"leave.md": EDITED})
    assert await changed() == {"leave.md": "edited"}
    assert not await db.rows("SELECT 1 FROM former_texts")


async def test_former_text_goes_with_its_time_and_its_document(put_files, changed, library, db):
    await put_files({"leave.md": LEAVE, "b.md": "One."})
    await put_files({"leave.md": EDITED, "b.md": "Two of them."})
    await put_files({"b.md": None})
    assert await db.value("SELECT count(*) FROM former_texts") == 1
    await db.execute("UPDATE changes SET at = at - ?", 31 * DAY)
    await library.changes.prune(time.time() - 90 * DAY)
    assert not await db.rows("SELECT 1 FROM former_texts")
    assert await changed() == {"leave.md": "edited", "b.md": "removed"}
    await library.changes.prune(time.time())
    assert await changed() == {}


async def test_a_busy_file_keeps_one_text_a_day(put_files, sentences, library, db):
    for text in (LEAVE, "Draft.", "Second draft.", EDITED):
        await put_files({"leave.md": text})
    await db.execute("UPDATE changes SET at = ?", time.time() - DAY)
    await library.changes.prune(0)
    assert await db.value("SELECT count(*) FROM former_texts") == 1
    assert await sentences("leave.md") == EDIT


async def test_a_history_can_be_dropped_before_the_file_is_mended(
    put_files, sentences, library, db
):
    await put_files({"leave.md": "Nothing yet."})
    await put_files({"leave.md": f"{LEAVE}\nThe door opens with swordfish.\n"})
    await drop_history(db, await library.catalog.document(Scope(), "leave.md"))
    await put_files({"leave.md": LEAVE})
    assert await sentences("leave.md") == []
    await put_files({"leave.md": EDITED})
    assert await sentences("leave.md") == EDIT


async def test_a_change_is_seen_only_where_it_was_then_and_is_now(
    put_files, changed, sentences, library, folder
):
    restrictions = library.restrictions
    hr, newcomer = Scope("slack:HR:1", "slack:HR"), Scope("slack:NEW:1", "slack:NEW")
    by_group = Scope("slack:D1", "slack:U1")
    await put_files({"hr/leave.md": LEAVE, "open.md": "Open at first."})
    await restrictions.follow({"hr": ["slack:HR", "slack:SGROUP"]})
    await put_files({"hr/leave.md": EDITED, "open.md": "Open, and edited."})
    everyone = replace(restrictions.open_scope, session="slack:ALL:1")
    assert await changed(everyone) == {"open.md": "edited"}
    assert await sentences("hr", by_group) == EDIT

    (folder / "open.md").rename(folder / "hr/open.md")
    await put_files({})
    assert await changed(everyone) == {}

    await restrictions.follow({"hr": ["slack:HR", "slack:SGROUP", "slack:NEW"]})
    assert (await sentences("hr/leave.md", hr), await sentences("hr/leave.md", newcomer)) == (
        EDIT,
        [],
    )
    await restrictions.follow({})
    await restrictions.release("hr")
    assert await changed(Scope("slack:ALL:1")) == {"hr/open.md": "edited"}
    assert await sentences("hr/leave.md") == EDIT


async def test_a_watch_follows_its_document_and_tells_once(put_files, library, folder, db):
    await put_files({"leave.md": LEAVE, "other.md": "Other."})
    document = await library.catalog.document(Scope(), "leave.md")
    await watches.add(db, "terminal:operator", document.path, document.id)
    (folder / "leave.md").rename(folder / "holidays.md")
    await put_files({})
    await put_files({"holidays.md": EDITED + "\n", "other.md": "Another text."})
    [news] = await news_for(library.changes, "terminal:operator", Scope())
    assert ("renamed from" in news, "25 days" in news, "other" in news) == (True, True, False)
    assert not await news_for(library.changes, "terminal:operator", Scope())


async def test_a_new_row_is_the_only_difference_in_a_long_table(put_files, sentences):
    rows = [f"Supplier {n},{n * 7}\n" for n in range(600)]
    await put_files({"spend.csv": "".join(["Name,Amount\n", *rows])})
    await put_files({"spend.csv": "".join(["Name,Amount\n", *rows[:3], "Acme,12\n", *rows[3:]])})
    assert await sentences("spend.csv") == [(None, "Acme | 12")]


LINES = st.lists(st.sampled_from([f"Rule {name} holds." for name in "abcdefg"]), max_size=12)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(LINES, LINES, st.integers(1, 4))
def test_differences_quote_their_sides_and_ignore_page_breaks(old, new, size):
    def paged(lines, size):
        starts = range(0, len(lines), size)
        return [Passage(n, n, "", (), " ".join(lines[n : n + size])) for n in starts]

    found = list(map(texts, differences(paged(old, 3), paged(new, size))))
    assert bool(found) == (old != new)
    for side, lines, others in ((0, old, new), (1, new, old)):
        quoted = [pair[side] for pair in found if pair[side]]
        assert all(text in " ".join(lines) for text in quoted)
        assert all(line in " ".join(quoted) for line in set(lines) - set(others))
