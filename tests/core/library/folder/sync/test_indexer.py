import errno
import os
import shutil

import pytest

from core.access import Scope
from core.library.library import LibraryOptions, open_library
from core.library.readers import registry
from core.library.reading import Paragraph, Reading, Unreadable

LEAVE = "# Leave\n\nEveryone has twenty days of paid leave a year, and may carry five of them over."
STUB = '{"url": "https://drive.example/a"}'
TWO = {"people/leave.md": LEAVE, "parking.txt": "Parking is free."}


async def test_opening_writes_nothing(library, folder, home, db):
    assert await library.search.find(Scope(), "anything") == []
    status = await library.folder_status(Scope())
    assert (status.documents, status.age, status.missing) == (0, None, None)
    assert not home.index.exists() and not list(folder.iterdir())
    assert await db.rows("SELECT * FROM state WHERE name != 'changes.begins'") == []


async def test_added_edited_and_deleted_files_show_in_search(put_files, finds, db):
    await put_files(TWO)
    assert await finds("parking") == ["parking.txt"]
    await put_files({"parking.txt": "Bicycles only."})
    assert (await finds("free"), await finds("bicycles")) == ([], ["parking.txt"])
    await put_files({"parking.txt": None})
    assert await finds("bicycles") == []
    assert await db.value("SELECT count(*) FROM passages") == 1


async def test_an_unchanged_folder_is_no_change(library, put_files, parsed):
    calls = []
    library.indexer.on_change += [lambda: 1 / 0, lambda: calls.append(1)]
    await put_files(TWO)
    before = (await library.catalog.revision(), len(calls), len(parsed))
    assert before[0] == before[1] > 0
    await put_files({})
    assert (await library.catalog.revision(), len(calls), len(parsed)) == before


async def test_progress_counts_the_files_that_changed(library, folder, put_files):
    await put_files(TWO)
    seen = []
    for number in range(120):
        (folder / f"{number}.txt").write_text(f"Note {number}")
    await library.indexer.sync(lambda *both: seen.append(both))
    assert seen[0][0] == 0 and seen[-1][0] == seen[-1][1] >= 120 and seen == sorted(seen)


async def test_an_edit_that_keeps_size_and_time_is_seen(folder, put_files, finds):
    await put_files({"a.txt": "alpha"})
    old = (folder / "a.txt").stat()
    (folder / "a.txt").write_text("omega")
    os.utime(folder / "a.txt", ns=(old.st_atime_ns, old.st_mtime_ns))
    await put_files({})
    assert await finds("omega") == ["a.txt"]


async def test_renamed_moved_and_copied_files_are_not_parsed_again(
    folder, put_files, documents, parsed
):
    await put_files(TWO)
    before = await documents()
    (folder / "people").rename(folder / "staff")
    shutil.copy(folder / "parking.txt", folder / "cars.txt")
    await put_files({"parking.txt": None, "staff/copy.md": LEAVE})
    after = await documents()
    assert sorted(parsed) == ["leave.md", "parking.txt"]
    for old, new in {"people/leave.md": "staff/leave.md", "parking.txt": "cars.txt"}.items():
        assert (after[new].id, after[new].revision) == (before[old].id, before[old].revision)
    assert after["staff/copy.md"].content == after["staff/leave.md"].content
    assert len(after) == 3


@pytest.mark.parametrize(
    "steps",
    [
        [{"people/leave.md": "All new."}],
        [{"people/leave.md": None}, {"people/leave.md": "All new."}],
        [{"people/leave.md": None, "staff/leave.md": "All new."}],
        [{"people/leave.md": None, "holidays.md": f"{LEAVE} Ask first."}],
    ],
    ids=["edited", "saved in two steps", "moved and rewritten", "renamed and edited"],
)
async def test_an_id_follows_its_file(steps, put_files, documents):
    await put_files(TWO)
    old = (await documents())["people/leave.md"]
    for step in steps:
        await put_files(step)
    (new,) = [d for d in (await documents()).values() if d.path != "parking.txt"]
    assert new.id == old.id and new.revision > old.revision


async def test_an_unrelated_file_gets_a_new_id(put_files, documents):
    await put_files(TWO)
    ids = {document.id for document in (await documents()).values()}
    await put_files(
        {"people/leave.md": None, "lunch.md": "Lunch is served from noon in the canteen."}
    )
    assert (await documents())["lunch.md"].id not in ids


async def test_files_that_only_look_moved_get_their_own_text(folder, put_files, finds):
    await put_files({"a.txt": "alpha", "stays.txt": "Here."})
    old = (folder / "a.txt").stat()
    (folder / "b.txt").write_text("omega")
    os.utime(folder / "b.txt", ns=(old.st_atime_ns, old.st_mtime_ns))
    await put_files({"a.txt": None})
    assert (await finds("alpha"), await finds("omega")) == ([], ["b.txt"])


async def test_new_readers_read_again_without_changing_the_document(
    library, put_files, documents, parsed, monkeypatch
):
    await put_files(TWO)
    before, revision = await documents(), await library.catalog.revision()
    monkeypatch.setattr(registry, "READER_VERSION", registry.READER_VERSION + 1)
    await put_files({})
    await put_files({})
    assert len(parsed) == 4
    assert await documents() == before
    assert await library.catalog.revision() > revision


@pytest.mark.parametrize("how", ["gone", "replaced", "emptied"])
async def test_an_unmounted_share_leaves_the_index_alone(
    how, library, folder, put_files, finds, parsed, tmp_path
):
    await put_files(TWO)
    away = tmp_path / "away"
    if how == "emptied":
        away.mkdir()
        for entry in list(folder.iterdir()):
            entry.rename(away / entry.name)
    else:
        folder.rename(away)
    if how == "replaced":
        folder.mkdir()
    await put_files({})
    assert await finds("parking") == ["parking.txt"]
    assert (await library.folder_status(Scope())).missing
    away.replace(folder)
    await put_files({})
    assert (await library.folder_status(Scope())).missing is None
    assert len(parsed) == 2


async def test_a_folder_can_be_emptied_on_purpose(put_files, documents):
    await put_files({"a.txt": "One."})
    await put_files({"a.txt": None})
    assert await documents() == {}
    await put_files({"a.txt": "One.", "b.txt": "Two."})
    await put_files({"a.txt": None, "b.txt": None, ".threadloreignore": ""})
    assert await documents() == {}


@pytest.mark.parametrize(("number", "stays"), [(errno.EIO, True), (errno.EACCES, False)])
async def test_a_subfolder_that_cannot_be_listed_is_reported(
    number, stays, library, put_files, documents, monkeypatch
):
    await put_files(TWO)
    listdir = os.listdir

    def failing(path):
        if str(path).endswith("/people"):
            raise OSError(number, os.strerror(number))
        return listdir(path)

    monkeypatch.setattr(os, "listdir", failing)
    await put_files({})
    assert ("people/leave.md" in await documents()) == stays
    assert (await library.folder_status(Scope())).failed == {"people": os.strerror(number).lower()}
    monkeypatch.setattr(os, "listdir", listdir)
    await put_files({})
    assert (await library.folder_status(Scope())).failed == {}


async def test_bad_files_are_named_once_and_stop_no_other(library, put_files, finds, parsed):
    bad = {"broken.pdf": b"%PDF-1.7 and no more", "empty.md": "", "tool.exe": b"MZ\0\0"}
    await put_files(TWO | bad | {"blank.txt": " \n"})
    await put_files({})
    failed = (await library.folder_status(Scope())).failed
    assert sorted(failed) == sorted([*bad, "blank.txt"])
    assert "empty" in failed["empty.md"] and "unsupported" in failed["tool.exe"]
    assert parsed.count("broken.pdf") == 1
    assert await finds("parking") == ["parking.txt"]
    await put_files({"empty.md": "Filled at last."})
    assert await finds("filled") == ["empty.md"]


async def test_a_file_that_ends_its_worker_spares_its_batch(library, put_files, finds, monkeypatch):
    run = library.workers.run_for_folder

    async def crashing(function, files, *rest, seconds):
        if "bomb.txt" in str(files):
            raise Unreadable("crashed the process that worked on it")
        return await run(function, files, *rest)

    monkeypatch.setattr(library.workers, "run_for_folder", crashing)
    await put_files(TWO | {"bomb.txt": "Boom."})
    assert list((await library.folder_status(Scope())).failed) == ["bomb.txt"]
    assert await finds("parking") == ["parking.txt"]


async def test_a_fault_in_our_own_code_fails_one_file_alone(library, put_files, monkeypatch):
    texts = {"a.txt": None, "b.txt": "Whole."}
    monkeypatch.setattr(registry, "read", lambda file, _: Reading([Paragraph(texts[file.name])]))
    await put_files({"a.txt": "A", "b.txt": "B"})
    status = await library.folder_status(Scope())
    assert (list(status.failed), status.passages) == (["a.txt"], 1)


async def test_a_disk_error_is_not_blamed_on_the_bytes(library, put_files, finds, monkeypatch):
    def failing(file, options):
        raise Unreadable("damaged") from OSError(errno.EIO, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr(registry, "read", failing)
        await put_files({"a.txt": "Parking."})
    assert (await library.folder_status(Scope())).failed == {"a.txt": "input/output error"}
    await put_files({})
    assert await finds("parking") == ["a.txt"]


async def test_text_is_never_stored_under_the_hash_of_other_bytes(put_files, finds, monkeypatch):
    read = registry.read

    def overwritten(file, options):
        if file.read_text() == "first":
            file.write_text("the second")
        return read(file, options)

    with monkeypatch.context() as patch:
        patch.setattr(registry, "read", overwritten)
        await put_files({"a.txt": "first"})
    await put_files({"b.txt": "first"})
    assert (await finds("first"), await finds("second")) == (["b.txt"], ["a.txt"])


async def test_a_huge_file_is_refused_unread_until_the_limit_is_raised(
    folder, home, db, thread_workers
):
    with (folder / "huge.txt").open("wb") as file:
        file.truncate(2**40)
    (folder / "large.txt").write_text("Parking." + "\n" * 2**20)
    for limit, refused in ((1, ["huge.txt", "large.txt"]), (2, ["huge.txt"])):
        options = LibraryOptions(reading={"max_file_mb": limit}, search={"embedding_model": ""})
        async with open_library(folder, home, db, options) as library:
            await library.indexer.sync()
            failed = (await library.folder_status(Scope())).failed
        assert list(failed) == refused and f"{limit} MB" in failed["huge.txt"]


async def test_status_tells_only_of_what_the_scope_sees(library, put_files):
    await put_files(
        TWO | {"hr/pay.md": "Pay.", "hr/bad.pdf": "x", "hr/id_rsa": "x", "hr/a.gdoc": STUB}
    )
    whole = await library.folder_status(Scope())
    assert (whole.documents, whole.stubs) == (5, ["hr/a.gdoc"])
    assert (list(whole.failed), list(whole.held_back)) == (["hr/bad.pdf"], ["hr/id_rsa"])
    part = await library.folder_status(Scope(hidden=("hr",)))
    assert (part.documents, part.passages) == (2, 2)
    assert "hr" not in repr(part) and part.age is not None
