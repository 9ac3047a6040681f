import asyncio
import shutil
import threading

import pytest

from core.access import Scope
from core.library.library import LibraryOptions
from tests.waiting import eventually


@pytest.fixture
def polling():
    return False


@pytest.fixture
def library_options(polling):
    return LibraryOptions(
        folder={"polling": polling, "poll_seconds": 0.05},
        search={"embedding_model": ""},
        ocr={"enabled": False},
    )


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr("core.library.folder.watcher.QUIET_SECONDS", 0.03)
    monkeypatch.setattr("core.library.folder.watcher.TICK_SECONDS", 0.05)


@pytest.fixture
def shows(finds, watching):
    async def wait(word, *paths):
        async def does():
            assert not watching.done()
            return await finds(word) == list(paths)

        await eventually(does)

    return wait


@pytest.mark.parametrize("polling", [False, True])
async def test_changes_show_in_search(library, folder, shows, documents, tmp_path):
    (folder / "stays.md").write_text("Welcome.")
    await shows("welcome", "stays.md")
    (folder / "a/b").mkdir(parents=True)
    (folder / "a/b/c.md").write_text("Alpaca.")
    await shows("alpaca", "a/b/c.md")
    first = (await documents())["a/b/c.md"]
    (folder / "a/b/c.tmp").write_text("Bison.")
    (folder / "a/b/c.md").rename(folder / "a/b/old.tmp")
    (folder / "a/b/c.tmp").rename(folder / "a/b/c.md")
    await shows("bison", "a/b/c.md")
    (folder / "a").rename(folder / "z")
    await shows("bison", "z/b/c.md")
    (folder / "z/b/c.md").write_text("Camel.")
    await shows("camel", "z/b/c.md")
    assert (await documents())["z/b/c.md"].id == first.id
    (folder / ".threadloreignore").write_text("b/")
    await shows("camel")
    (folder / ".threadloreignore").unlink()
    await shows("camel", "z/b/c.md")
    (folder / "z").rename(tmp_path / "out")
    await shows("camel")
    await eventually(lambda: library.indexer.lag == 0)


async def test_a_slow_copy_ends_up_whole(folder, shows):
    with (folder / "slow.txt").open("w", buffering=1) as file:
        file.write("Alpaca.\n")
        await shows("alpaca", "slow.txt")
        file.write("Bison.\n")
    await shows("bison", "slow.txt")


async def test_watching_goes_on_after_the_share_comes_back(library, folder, shows, tmp_path):
    async def is_missing():
        return (await library.folder_status(Scope())).missing

    (folder / "a.md").write_text("Alpaca.")
    await shows("alpaca", "a.md")
    folder.rename(tmp_path / "away")
    await eventually(is_missing)
    await shows("alpaca", "a.md")
    shutil.copytree(tmp_path / "away", folder)
    for word in ("bison", "camel"):
        (folder / "b.md").write_text(word)
        await shows(word, "b.md")


async def test_an_edit_does_not_wait_for_an_import(library, folder, shows, monkeypatch):
    run, finish = library.workers.run_for_folder, asyncio.Event()

    async def slowly(function, files, *rest, seconds):
        if "/bulk" in str(files):
            await finish.wait()
        return await run(function, files, *rest)

    monkeypatch.setattr(library.workers, "run_for_folder", slowly)
    (folder / "a.md").write_text("Alpaca.")
    (folder / "b.md").write_text("Bison.")
    await shows("alpaca bison", "a.md", "b.md")
    for number in range(300):
        (folder / f"bulk{number}.txt").write_text(f"Item{number}")
    await eventually(lambda: library.indexer.lag > 0.5)
    (folder / "a.md").write_text("Camel.")
    (folder / "b.md").unlink()
    await shows("camel bison", "a.md")
    finish.set()
    await library.indexer.sync()
    assert (await library.folder_status(Scope())).documents == 301


async def test_a_folder_that_cannot_be_watched_is_polled(folder, monkeypatch, library, finds):
    def refuse(*_, **__):
        raise OSError(28, "inotify watch limit reached")

    monkeypatch.setattr("core.library.folder.watcher.Observer.schedule", refuse)
    task = asyncio.create_task(library.indexer.watch())
    for word in ("alpaca", "bison"):
        (folder / "a.md").write_text(word)
        await eventually(lambda word=word: finds(word))
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


async def test_a_folder_that_could_not_be_watched_at_first_is_watched_later(
    folder, shows, monkeypatch
):
    inotify = pytest.importorskip("watchdog.observers.inotify").InotifyWatchGroup
    (folder / "first.md").write_text("Welcome.")
    await shows("welcome", "first.md")
    with monkeypatch.context() as patch:
        patch.setattr(inotify, "_add_callback", lambda *_: None)  # As for an unreadable folder.
        (folder / "late").mkdir()
        (folder / "first.md").write_text("Hello.")
        await shows("hello", "first.md")
    (folder / "late/a.md").write_text("Alpaca.")
    (folder / "late").chmod(0o755)
    await shows("alpaca", "late/a.md")
    for word in ("bison", "camel"):
        (folder / "late/a.md").write_text(word)
        await shows(word, "late/a.md")


async def test_folders_nested_too_deeply_to_watch_are_polled(folder, shows, monkeypatch):
    def too_deep(_):
        raise RecursionError

    monkeypatch.setattr("core.library.folder.watcher.Observer.start", too_deep)
    for word in ("alpaca", "bison"):
        (folder / "a.md").write_text(word)
        await shows(word, "a.md")


async def test_status_lists_a_linked_folder(library, folder, tmp_path):
    (folder / "a.md").write_text("Alpaca.")
    (folder / "linked").symlink_to(tmp_path)
    await library.indexer.sync()
    failed = (await library.folder_status(Scope())).failed
    assert failed == {"linked": "a link, and links are not followed"}


async def test_watching_goes_on_after_the_reader_of_file_events_has_ended(folder, shows):
    inotify = pytest.importorskip("watchdog.observers.inotify_c").InotifyFD
    (folder / "a.md").write_text("Alpaca.")
    await shows("alpaca", "a.md")
    [reader] = [thread for thread in threading.enumerate() if isinstance(thread, inotify)]
    reader.stop()
    for word in ("bison", "camel"):
        (folder / "a.md").write_text(word)
        await shows(word, "a.md")
