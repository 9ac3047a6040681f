import asyncio
import random
import shutil
import sqlite3
from contextlib import asynccontextmanager, closing

import pytest
from tantivy import Index

from core.access import Scope
from core.library.library import open_library
from core.library.search.engine import SearchOptions, open_search
from core.library.search.keyword import keyword_index
from core.library.workers import Workers
from core.store.database import open_database


@pytest.fixture
def reopened(folder, home, library_options, thread_workers):
    """The library as another process, or the next start, would open it."""

    @asynccontextmanager
    async def reopen():
        async with (
            open_database(home.database) as db,
            open_library(folder, home, db, library_options) as library,
        ):
            yield library

    return reopen


async def texts(search, question):
    return [hit.passage.text for hit in await search.find(Scope(), question)]


async def test_nothing_is_found_or_written_before_the_first_indexing(library, home, finds):
    assert await finds("anything") == []
    assert not home.index.exists()


async def test_a_reader_beside_the_writer_sees_each_commit(put_files, reopened):
    async with reopened() as reader:
        for text in ("Badge one", "Badge two"):
            await put_files({"a.txt": text})
            assert await texts(reader.search, "badge") == [text]
        await put_files({"a.txt": None, "b.txt": "Other"})
        assert await texts(reader.search, "badge") == []


async def test_old_text_is_gone_before_the_index_is_synced(library, put_files, finds, monkeypatch):
    await put_files({"a.txt": "Badge one", "b.txt": "Badge two"})

    async def never():
        pass

    monkeypatch.setattr(library.search, "sync_keywords", never)
    await put_files({"a.txt": "Key one"})
    assert await finds("badge") == ["b.txt"]


def delete(index):
    shutil.rmtree(index)


def garble(index):
    (index / "words/meta.json").write_text("{")


def truncate(index):
    for file in index.glob("words/*.term"):
        file.unlink()
        file.write_bytes(b"")


@pytest.mark.parametrize("harm", [delete, garble, truncate])
async def test_a_lost_or_damaged_index_only_costs_a_rebuild(home, put_files, reopened, harm):
    await put_files({"a.txt": "Badge"})
    harm(home.index)
    async with reopened() as library:
        assert await texts(library.search, "badge") == []
        await library.indexer.sync()
        assert await texts(library.search, "badge") == ["Badge"]


async def test_an_index_deleted_under_a_running_service_is_rebuilt(home, put_files, finds):
    await put_files({"a.txt": "Badge one"})
    assert await finds("badge") == ["a.txt"]
    delete(home.index)
    assert await finds("badge") == ["a.txt"]
    await put_files({"b.txt": "Badge two"})
    assert sorted(await finds("badge")) == ["a.txt", "b.txt"]


@pytest.mark.parametrize("committed", [False, True])
async def test_a_crash_around_a_commit_is_mended(home, put_files, reopened, monkeypatch, committed):
    await put_files({"a.txt": "Badge one"})
    target = "write_atomically" if committed else "set_state"
    with monkeypatch.context() as patch:
        patch.setattr(f"core.library.search.index_fingerprint.{target}", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await put_files({"a.txt": "Badge two"})
    async with reopened() as restarted:
        await restarted.indexer.sync()
        assert await texts(restarted.search, "badge") == ["Badge two"]
        assert Index.open(str(home.index / "words")).searcher().num_docs == 1


async def test_a_restored_database_gets_an_index_of_its_own(home, put_files, reopened):
    await put_files({"a.txt": "Badge"})
    with (
        closing(sqlite3.connect(home.database)) as database,
        closing(sqlite3.connect("")) as backup,
    ):
        database.backup(backup)
        await put_files({"a.txt": "Key"})
        backup.backup(database)
    async with reopened() as restored:
        await restored.search.sync_keywords()
        assert await texts(restored.search, "badge") == ["Badge"]


async def test_a_worker_process_builds_the_index(db, home, put_files):
    await put_files({"a.txt": "Badge"})
    elsewhere, options = home.root / "other ?#% index", SearchOptions(embedding_model="")
    async with Workers(1) as workers, open_search(db, elsewhere, workers, options) as search:
        await search.sync_keywords()
        assert await texts(search, "badge") == ["Badge"]


async def test_a_search_that_followed_every_change_agrees_with_a_new_one(
    library, put_files, reopened
):
    chance, present = random.Random(0), set()
    paths = [f"{top}/rules-v{n}.txt" for top in ("open", "hr", "archive") for n in (1, 2)]
    for _ in range(25):
        path = chance.choice(paths)
        gone = path in present and chance.random() < 0.4
        present = present - {path} if gone else present | {path}
        await put_files(
            {"keep.txt": "Kept", path: None if gone else f"Badge {chance.randrange(4)}"}
        )
        async with reopened() as new:
            for scope in (Scope(), Scope(hidden=("hr",))):
                hits = await library.search.find(scope, "badge")
                assert hits == await new.search.find(scope, "badge")
                assert bool(hits) == any(map(scope.sees, present))


async def test_a_small_edit_is_indexed_between_the_slices_of_a_large_file(
    library, put_files, home, monkeypatch
):
    monkeypatch.setattr(keyword_index, "SLICE", 3)
    run, written = library.workers.run_for_folder, []
    editing, edited = asyncio.Event(), asyncio.Event()

    async def noting(function, *args, seconds):
        if function is keyword_index.write:
            written.append(args[2][0].rpartition(".")[2])
            editing.set()
            await edited.wait()
        return await run(function, *args, seconds=seconds)

    async def edit():
        await editing.wait()
        library.indexer.on_change.append(edited.set)
        await put_files({"small.md": "Badge"})

    monkeypatch.setattr(library.workers, "run_for_folder", noting)
    guard = asyncio.create_task(library.search.guard_keywords())
    log = "\n\n".join(f"entry{n} " + "nothing happened. " * 60 for n in range(12))
    await asyncio.gather(put_files({"large.log": log}), edit())
    guard.cancel()
    assert written[:3] == ["log", "md", "log"]
    passages = (await library.folder_status(Scope())).passages
    assert Index.open(str(home.index / "words")).searcher().num_docs == passages
    assert await texts(library.search, "entry11")
