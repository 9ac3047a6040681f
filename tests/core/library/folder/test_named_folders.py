"""Further folders beside the main one."""

import asyncio
import shutil
import threading
from contextlib import asynccontextmanager

import pytest
from pydantic import ValidationError

from core.access import Scope
from core.library.folder import mount_check
from core.library.folder.named_folders import FolderCollision
from core.library.library import LibraryOptions, open_library
from core.library.originals import read_original
from tests.waiting import eventually

PAY = "The bonus pool is large, and it is paid out in May of each year."


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


async def paths(library, scope=None):
    return [document.path for document in await library.catalog.documents(scope or Scope())]


@pytest.fixture
def wiki(tmp_path):
    write(tmp_path / "elsewhere", {"a.md": "Alpaca.", "b.md": "Bison."})
    return tmp_path / "elsewhere"


@pytest.fixture
def opened(folder, home, db, thread_workers):
    """`opened(wiki=path)` opens the library with that entry, and syncs it."""

    @asynccontextmanager
    async def open_and_sync(restricted=(), more=None, **places):
        entries = [{"name": name, "path": str(at), **(more or {})} for name, at in places.items()]
        quick = {"search": {"embedding_model": ""}, "ocr": {"enabled": False}}
        options = LibraryOptions(**quick, folders=entries)
        async with open_library(folder, home, db, options, restricted) as library:
            await library.restrictions.follow(dict.fromkeys(restricted, ()))
            await library.indexer.sync()
            yield library

    return open_and_sync


async def test_each_is_ignored_linked_and_read_on_its_own(opened, folder, wiki):
    write(folder, {".threadloreignore": "a.md\nwiki/", "a.md": "No.", "b.md": "Main."})
    write(wiki, {".threadloreignore": "b.md", "old/c.md": "No.", "t.csv": "Room,Seats\nA,4\nB,9"})
    more = {"base_url": "https://wiki.example/", "ignore": ["old/"]}
    async with opened(wiki=wiki, more=more) as library:
        assert await paths(library) == ["b.md", "wiki/a.md", "wiki/t.csv"]
        assert library.sources.link("wiki/a.md") == "https://wiki.example/a.md"
        assert library.sources.link("b.md") == ""
        for given in ("wiki/a.md", wiki / "a.md"):
            read = await library.read_file(given)
            assert (read.path, read.text) == ("wiki/a.md", "Alpaca.")
        table = await library.linked_document(Scope(), "https://wiki.example/t.csv")
        assert (
            "13" in (await library.query_sheet(Scope(), table, "", "SELECT sum(Seats) FROM t")).text
        )
        assert read_original(library.sources, table, 100).startswith(b"Room")


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ([{"name": "Wiki", "path": "/a"}, {"name": "wiki", "remote": "b:"}], "collides"),
        ([{"name": "a/b", "path": "/a"}], "cannot name a folder"),
        ([{"name": "..", "path": "/a"}], "cannot name a folder"),
        ([{"name": "a"}], "either a path or a remote"),
        ([{"name": "a", "path": "/a", "remote": "a:"}], "either a path or a remote"),
        ([{"name": "a", "path": "docs"}], "not a full path"),
        ([{"name": "a", "remote": "--config=x:"}], "not an rclone path"),
        ([{"name": "a", "path": "/a", "base_url": "wiki.example"}], "write it like"),
        ([{"name": "a", "path": "/a", "base_url": "https://ann:pw@wiki.example"}], "no password"),
    ],
)
def test_a_faulty_entry_is_refused(entries, cause):
    with pytest.raises(ValidationError, match=cause):
        LibraryOptions(folders=entries)


async def test_folders_that_overlap_are_refused(opened, folder, home, wiki, tmp_path):
    (tmp_path / "link").symlink_to(wiki)
    for other in (folder / "sub", tmp_path, home.root / "private", wiki / "sub", tmp_path / "link"):
        with pytest.raises(FolderCollision, match="do not overlap"):
            async with opened(wiki=wiki, other=other):
                pass


async def test_a_name_in_the_main_folder_is_an_error_or_if_later_left_out(opened, folder, wiki):
    write(folder, {"Wiki/planted.md": "Planted."})
    with pytest.raises(FolderCollision, match='"wiki" collides'):
        async with opened(wiki=wiki):
            pass
    (folder / "Wiki").rename(folder / "notes")
    async with opened(wiki=wiki):
        (folder / "notes").rename(folder / "Wiki")
    async with opened(wiki=wiki) as library:
        assert await paths(library) == ["wiki/a.md", "wiki/b.md"]
        assert list((await library.folder_status(Scope())).failed) == ["./Wiki"]


async def test_one_that_is_missing_or_hangs_holds_up_no_other(opened, folder, wiki, monkeypatch):
    write(folder, {"1.md": "One.", "2.md": "Two."})
    async with opened(wiki=wiki) as library:
        wiki.rename(away := wiki.with_name("away"))
        wiki.mkdir()
        write(folder, {"3.md": "Three."})
        await library.indexer.sync()
        assert await paths(library) == ["1.md", "2.md", "3.md", "wiki/a.md", "wiki/b.md"]
        status = await library.folder_status(Scope())
        assert (status.missing, "empty" in status.folders[0].problem) == (None, True)
        assert (await library.folder_status(Scope(hidden=("wiki",)))).folders == ()

        away.replace(wiki)
        (wiki / "b.md").unlink()
        folder.rename(away)
        await library.indexer.sync()
        assert await paths(library) == ["1.md", "2.md", "3.md", "wiki/a.md"]

        away.rename(folder)
        (folder / "3.md").unlink()
        answers, probe = threading.Event(), mount_check._probe
        monkeypatch.setattr(mount_check, "SECONDS", 0.5)
        monkeypatch.setattr(
            mount_check, "_probe", lambda root: (root != wiki or answers.wait()) and probe(root)
        )
        await library.indexer.sync()
        assert await paths(library) == ["1.md", "2.md", "wiki/a.md"]
        answers.set()


async def test_renaming_or_removing_an_entry_widens_nothing(opened, wiki, db):
    async with opened(["hr"], hr=wiki) as library:
        ids = [document.id for document in await library.catalog.documents(Scope())]
    write(wiki, {"new/c.md": "Camel.", "d.md": "Dingo.", "e.md": "Eland.", "f.md": "Ferret."})
    async with opened(people=wiki) as library:
        assert len(await paths(library, Scope(only=("people",)))) == 6
        assert [document.id for document in await library.catalog.documents(Scope())][:2] == ids
        assert await paths(library, library.restrictions.open_scope) == []
    async with opened() as library:  # The main folder is empty, and must not pass for missing.
        assert await paths(library) == []
    async with opened(again=wiki) as library:
        assert await paths(library, library.restrictions.open_scope) == []
        assert await db.rows("SELECT * FROM changes WHERE kind = 'added'") == []


async def test_a_file_that_is_edited_and_moved_out_of_a_restricted_path_stays_hidden(
    opened, folder, wiki
):
    write(folder, {"hr/pay.md": PAY, "open.md": "Open."})
    async with opened(["hr"], wiki=wiki) as library:
        shutil.rmtree(folder / "hr")
        write(wiki, {"news.md": f"{PAY} Or June."})
        await library.indexer.sync_paths(["wiki/news.md"], live=True)
        await library.indexer.sync()
        assert [document.path for document in await library.restrictions.kept(Scope())] == [
            "wiki/news.md"
        ]


async def test_each_is_watched(opened, folder, wiki):
    async with opened(wiki=wiki) as library:
        watching = asyncio.create_task(library.indexer.watch())
        for step in ("first", "second"):
            write(wiki, {f"{step}.md": f"Wiki {step}."})
            write(folder, {f"{step}.md": f"Main {step}.", f"wiki/{step}-planted.md": "Planted."})

            async def has_both(step=step):
                return {f"{step}.md", f"wiki/{step}.md"} <= set(await paths(library))

            await eventually(has_both)
        assert len(await paths(library)) == 6
        watching.cancel()
        await asyncio.wait([watching])
