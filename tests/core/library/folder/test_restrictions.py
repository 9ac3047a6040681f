import os
import sqlite3

import pytest

from core.access import Scope
from core.library.folder.change_listeners import Listeners
from core.library.folder.restricted_paths import MATCHED
from core.library.folder.restrictions import Restrictions, UnknownRestriction
from core.store.state import set_state

OPEN = Scope(hidden=("hr", "hr/board"))
PAY = "The zebra band pays seventy thousand a year and is reviewed each spring by the board."
FILES = {"hr/pay.md": PAY, "welcome.md": "Welcome."}


@pytest.fixture
def restricted():
    return ("hr", "hr/board")


@pytest.mark.parametrize(
    "steps",
    [
        [{"all/bands.md": PAY, "hr/pay.md": None}],
        [{"all/bands.md": PAY}, {"hr/pay.md": None}],
        [{"hr/pay.md": None}, {"all/bands.md": PAY}],
        [{"all/bands.md": PAY, "hr/pay.md": "Something else now."}],
        [{"all/bands.txt": PAY, "hr/pay.md": None}],
        [{"all/bands.md": f"{PAY} Ask us.", "hr/pay.md": None}],
        [{"all/pay.md": "Zebra, rewritten.", "hr/pay.md": None}],
        [{"welcome.md": PAY, "hr/pay.md": None}],
        [{"welcome.md": f"{PAY} Ask us.", "hr/pay.md": None}],
        [{"a.md": PAY, "hr/pay.md": None}, {"a.md": "Zebra!"}, {"b.md": "Zebra!", "a.md": None}],
    ],
    ids=[
        *("moved", "copied, then deleted", "deleted, then copied", "moved and replaced"),
        *("given another extension", "renamed and edited", "moved and rewritten"),
        *("moved over another", "edited and moved over another", "moved, edited and moved on"),
    ],
)
async def test_a_document_that_leaves_is_never_seen(steps, library, put_files, finds):
    await put_files(FILES)
    for step in steps:
        await put_files(step)
        assert await finds("zebra", OPEN) == []
    (kept,) = await library.restrictions.kept(Scope())
    assert kept.kept_under == "hr" and await finds("zebra") == [kept.path]
    assert await library.restrictions.kept(OPEN) == []


async def test_a_renamed_folder_stays_hidden_until_it_is_released(
    library, folder, put_files, finds
):
    await put_files(FILES | {"hr/bad.pdf": "x", "hr/empty.md": "", "hr/passwords.txt": "x"})
    (folder / "hr").rename(folder / "people")
    await put_files({})
    assert "people" not in repr(await library.folder_status(OPEN))
    revision, calls = await library.catalog.revision(), []
    library.indexer.on_change.append(lambda: calls.append(1))
    assert await library.restrictions.release("welcome.md") == []
    assert await library.restrictions.release("") == []
    assert len(await library.restrictions.release("People/")) == 3
    assert await library.catalog.revision() == revision + 1 and calls == [1]
    await put_files({"people/pay.md": f"{PAY} Edited."})
    assert await finds("zebra", OPEN) == ["people/pay.md"]


async def test_a_released_copy_can_be_moved_and_copied(library, folder, put_files, documents):
    await put_files(FILES)
    await put_files({"a.md": PAY})
    await library.restrictions.release("a.md")
    (folder / "a.md").rename(folder / "b.md")
    await put_files({"c.md": PAY})
    assert list(await documents(OPEN)) == ["b.md", "c.md", "welcome.md"]


async def test_moving_in_hides_and_moving_back_needs_no_release(library, folder, put_files, finds):
    await put_files({"pay.md": PAY, "hr/a.md": "A."})
    for old, new in (("pay.md", "hr/pay.md"), ("hr", "people"), ("people", "HR")):
        (folder / old).rename(folder / new)
        await put_files({})
        assert await finds("zebra", OPEN) == []
    assert await library.restrictions.kept(Scope()) == []


async def test_leaving_an_inner_restriction_counts(folder, put_files, documents):
    await put_files({"hr/board/pay.md": PAY})
    (folder / "hr/board/pay.md").rename(folder / "hr/pay.md")
    await put_files({})
    assert await documents(Scope(hidden=("hr/board",))) == {}


async def test_open_files_are_not_caught_up_in_it(put_files, documents):
    await put_files(FILES | {"hr/form.md": "A form.", "form.md": "A form."})
    await put_files({"hr/welcome.md": "Welcome."})
    await put_files({"hr/form.md": None, "hr/welcome.md": None, "hr/pay.md": None})
    await put_files({"lunch.md": "Lunch is served from noon.", "form.md": "A form.\n"})
    assert list(await documents(OPEN)) == ["form.md", "lunch.md", "welcome.md"]


@pytest.mark.parametrize("path", ["hrr", "/hr", "hr/", "./hr", "hr\\board", "", "..", "link"])
async def test_a_path_that_would_hide_nothing_is_refused(path, db, folder):
    (folder / "hr/board").mkdir(parents=True)
    (folder / "link").symlink_to(folder / "hr")
    with pytest.raises(UnknownRestriction, match="matches nothing"):
        await Restrictions(db, folder, ["hr", path], Listeners()).check()


async def test_a_path_that_once_matched_is_accepted(library, folder):
    with pytest.raises(UnknownRestriction):
        await library.restrictions.check()
    (folder / "HR/Board").mkdir(parents=True)
    await library.restrictions.check()
    (folder / "HR").rename(folder / "people")
    await library.restrictions.check()


@pytest.mark.parametrize("together", [True, False], ids=["while down", "afterwards"])
async def test_a_new_file_in_a_renamed_folder_is_kept_too(together, library, folder, put_files):
    await put_files(FILES | {"hr/leave.md": "Leave.", "hr/form.md": "A form."})
    (folder / "hr").rename(folder / "people")
    if not together:
        await put_files({})
        await library.restrictions.release("people/form.md")
    new = ("people/bonus.md", "people/2025/raises.md", "people/passwords.txt", "lunch/menu.md")
    await put_files({path: f"About {path}" for path in new})
    seen = repr([await library.folder_status(OPEN), await library.catalog.documents(OPEN)])
    assert [path for path in new if path in seen] == ["lunch/menu.md"]
    await library.restrictions.release("people")
    await put_files({"people/later.md": "Later."})
    assert await library.restrictions.kept(Scope()) == []


async def test_one_kept_document_does_not_close_an_open_folder(put_files, documents):
    await put_files(FILES | {"all/lunch.md": "Lunch."})
    await put_files({"all/bands.md": PAY, "bands.md": PAY, "more.md": PAY})
    await put_files({"all/news.md": "News.", "top.md": "Top."})
    assert set(await documents(OPEN)) == {"all/lunch.md", "all/news.md", "top.md", "welcome.md"}


async def test_a_split_entry_frees_only_what_is_named(library, folder, put_files, documents):
    restrictions = library.restrictions
    await put_files({f"hr/{name}.md": name for name in ("board/a", "b", "c", "d")})
    await restrictions.follow({"hr": ["team", "gone"]})
    (folder / "hr/d.md").rename(folder / "d.md")
    await put_files({})
    await restrictions.follow({"hr/board": ["team"]})
    assert [(one.path, one.viewers) for one in restrictions.former] == [("hr", ("team",))]
    assert [d.path for d in await restrictions.kept(Scope())] == ["d.md", "hr/b.md", "hr/c.md"]
    await put_files({"hr/new.md": "New."})
    await restrictions.release("hr/b.md")
    assert list(await documents(restrictions.open_scope)) == ["hr/b.md"]
    await restrictions.release("hr")
    assert len(await documents(restrictions.open_scope)) == 4


async def test_a_home_of_the_first_release_knows_what_its_entries_matched(library, put_files):
    await put_files(FILES)
    await set_state(library.db, MATCHED, ["hr"])
    await library.restrictions.follow({})
    assert library.restrictions.open_scope == Scope(hidden=("hr",))


@pytest.mark.parametrize("step", ["check", "follow"])
async def test_a_new_entry_hides_its_path_though_it_cannot_be_recorded(step, library, put_files):
    await put_files(FILES)
    await library.db.execute("PRAGMA query_only = ON")
    with pytest.raises(sqlite3.OperationalError):
        await getattr(library.restrictions, step)({"welcome.md": []})
    assert not library.restrictions.open_scope.sees("welcome.md")


async def test_a_misspelt_path_is_not_remembered(library):
    await library.restrictions.follow({"rh": []})
    await library.restrictions.follow({})
    assert library.restrictions.paths == []


@pytest.mark.parametrize("others", [{}, {"hr/pay.md": PAY}], ids=["alone", "among documents"])
async def test_what_cannot_be_opened_stays_hidden_when_it_moves(
    others, library, folder, put_files, documents, monkeypatch
):
    listdir = os.listdir

    def refuse_the_locked(path):
        if str(path).endswith("/layoffs"):
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "listdir", refuse_the_locked)
        await put_files({"hr/layoffs/list.md": "List.", "hr/caf\udce9.md": "Odd."} | others)
        (folder / "hr").rename(folder / "people")
        await put_files({})
        assert len((await library.folder_status(Scope())).failed) == 2
        assert "people" not in repr(await library.folder_status(library.restrictions.open_scope))
    (folder / "people/caf\udce9.md").rename(folder / "cafe.md")
    await put_files({})
    assert await documents(library.restrictions.open_scope) == {}
    await library.restrictions.release("people")
    assert "people/layoffs/list.md" in await documents(library.restrictions.open_scope)
