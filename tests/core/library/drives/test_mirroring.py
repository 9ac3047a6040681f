"""A drive's mirror, with the real rclone at both ends."""

import json
import os
import shutil
import sys

import pytest

from core.access import Scope
from core.library.drives import mirror_files
from core.library.folder import rename_tracking
from core.library.library import LibraryOptions, open_library
from tests.servers.webdav import PASSWORD, RCLONE, drive

__all__ = ["drive"]

OPEN = Scope(session="slack:C0", hidden=("team/hr",))
ODD = ["--delete.md", " #1 [draft]* .md", "a＊b é.md", "sub/100% {x}.md"]


def options_with(entry=None, **more):
    entry = {"name": "team", "remote": "team:", **(entry or {})}
    quick = {"search": {"embedding_model": ""}, "ocr": {"enabled": False}}
    return LibraryOptions(**quick, folders=[entry], **more)


@pytest.fixture
def library_options(drive):
    return options_with({"ignore": ["Archive/"]}, reading={"max_file_mb": 1})


async def synced(library, **how):
    """Sync the drive and the index, and return each document's text."""
    await library.drives.sync(**how)
    await library.indexer.sync()
    documents = await library.catalog.documents(Scope())
    return {
        document.path: "".join(p.text for p in await library.catalog.passages(Scope(), document))
        for document in documents
    }


async def problem_of(library, scope=None):
    [named] = (await library.folder_status(scope or Scope())).folders
    return named.problem


async def test_it_follows_the_drive_and_downloads_only_what_it_will_read(library, drive):
    drive.write({name: f"Text {number}." for number, name in enumerate(ODD)})
    drive.write({".threadloreignore": "drafts/", "drafts/a.md": "No.", "Archive/b.md": "No."})
    drive.write({"big.txt": "x" * (2**20 + 1), "id_rsa": "No.", "~$lock.docx": "No."})
    texts = await synced(library)
    assert texts == {f"team/{name}": f"Text {number}." for number, name in enumerate(ODD)}
    requests = drive.requests()
    assert {method for method, _ in requests} == {"PROPFIND", "GET"}
    assert len({path for method, path in requests if method == "GET"}) == len(ODD) + 1
    status = await library.folder_status(Scope())
    assert status.failed == {"team/big.txt": "too large: more than 1 MB (max_file_mb)"}
    assert list(status.held_back) == ["team/id_rsa"]

    link = library.sources.link("team/sub/100% {x}.md")
    assert link == f"{drive.url}/sub/100%25%20%7Bx%7D.md"
    [linked] = await library.catalog.find(Scope(), f"{link}#page=2")
    assert linked.path == "team/sub/100% {x}.md"

    drive.write({ODD[0]: "Text 9.", ODD[1]: None})
    (drive.folder / "sub").rename(drive.folder / "moved")
    texts = await synced(library)
    assert texts == {
        f"team/{ODD[0]}": "Text 9.",
        f"team/{ODD[2]}": "Text 2.",
        "team/moved/100% {x}.md": "Text 3.",
    }
    assert (await library.catalog.document(Scope(), "team/moved/100% {x}.md")).id == linked.id
    assert len([path for method, path in drive.requests() if method == "GET"]) == 2


async def test_an_edit_within_the_listed_second_is_not_missed(library, drive, monkeypatch):
    monkeypatch.setattr(mirror_files, "CLOCK_TICK_NS", 3600 * 10**9)  # However busy the machine.
    file = drive.folder / "a.md"
    file.write_text("One.")
    saved = file.stat().st_mtime_ns
    await library.drives.sync()
    file.write_text("Two.")
    os.utime(file, ns=(saved, saved))
    assert await synced(library) == {"team/a.md": "Two."}


async def test_a_failed_expired_or_empty_listing_empties_nothing(
    library, drive, home, capfd, monkeypatch
):
    drive.write({"a.md": "Stays."})
    [mirror] = library.drives.mirrors
    assert mirror.is_behind()
    kept = await synced(library)
    assert not mirror.is_behind()
    with monkeypatch.context() as patch:
        patch.setenv("RCLONE_CONFIG_TEAM_USER", "expired")
        assert await synced(library) == kept == {"team/a.md": "Stays."}
    assert "401" in await problem_of(library) and mirror.is_behind()
    assert "401" not in await problem_of(library, OPEN)
    drive.write({"a.md": None})
    assert await synced(library) == kept
    assert "suddenly empty" in await problem_of(library)
    shutil.rmtree(home.mirrors)  # As after a restore.
    assert await synced(library) == kept
    assert await synced(library, may_be_empty=["team"]) == {}
    assert await synced(library) == {}
    assert await problem_of(library) is None
    drive.stop()
    await library.drives.sync()
    assert "refused" in await problem_of(library)
    assert PASSWORD not in "".join(capfd.readouterr())


@pytest.mark.parametrize("restricted", [("team/hr",)])
async def test_a_restriction_must_match_before_anything_is_indexed(library, drive):
    await library.restrictions.check()
    drive.write({"people/pay.md": "The bonus pool is large, and it is paid out in May each year."})
    assert await synced(library) == {}
    assert '"team/hr" matches nothing' in await problem_of(library)
    (drive.folder / "people").rename(drive.folder / "hr")
    assert list(await synced(library)) == ["team/hr/pay.md"]
    link = library.sources.link("team/hr/pay.md")
    assert await library.linked_document(Scope(), link)
    assert await library.linked_document(OPEN, link) is None
    edited = "The bonus pool is large, and it is paid out in May each year. Or June."
    drive.write({"hr/pay.md": None, "all/news.md": edited})
    assert list(await synced(library)) == ["team/all/news.md"]
    assert await library.catalog.documents(OPEN) == []


STAND_IN = """#!{python} -S
import json, os, sys, time
script = json.load(open({script!r}))
command = sys.argv[1]
if command == "copy":
    os.chdir(sys.argv[-1].rpartition(":")[2])
    for path in sys.stdin.read().splitlines():
        if path in script["texts"]:
            with open(path, "w") as file:
                file.write(script["texts"][path])
            os.utime(path, (1700000000, 1700000000))
        else:
            script[command] = 1
print(json.dumps(script["listing"] if command == "lsjson" else {{"team": {{"type": "drive"}}}}))
sys.stdout.flush()
time.sleep(script.get("pause", 0) if command == "lsjson" else 0)
for entry in [*script.get("log", []), {{"msg": "no luck"}}]:
    print(json.dumps(entry), file=sys.stderr)
sys.exit(script.get(command, 0))
"""


def listed(path, id, size=-1):
    return {"Path": path, "Size": size, "ModTime": "2023-11-14T22:13:20.000Z", "ID": id}


async def test_what_only_google_drive_lists(tmp_path, folder, home, db, thread_workers):
    """A program stands in for rclone, with the ids, sizes and names that Drive gives."""
    program, script = tmp_path / "rclone", tmp_path / "script.json"
    program.write_text(STAND_IN.format(python=sys.executable, script=str(script)))
    program.chmod(0o700)
    listing = [listed("doc.md", "1Doc"), listed("short.md", "1Target\t1Shortcut")]
    listing += [listed("twice.md", "1First", 3), listed("twice.md", "1Second", 7)]
    listing += [listed("/out.md", "1Out"), listed("locked.md", "1Locked")]
    texts = {"doc.md": "Export.", "short.md": "Target.", "twice.md": "Second."}

    async def after(**played):
        script.write_text(json.dumps({"listing": listing, "texts": texts} | played))
        return await synced(library)

    options = options_with(drives={"rclone": str(program)})
    async with open_library(folder, home, db, options) as library:
        kept = await after()
        assert list(kept.values()) == ["Export.", "Target.", "Second."]
        assert await problem_of(library) == "not every file could be downloaded: no luck"
        assert [library.sources.link(path).partition("?")[2] for path in kept] == [
            f"id={id}" for id in ("1Doc", "1Target", "1Second")
        ]
        pasted = "https://docs.google.com/document/d/1Doc/edit?usp=sharing"
        assert (await library.linked_document(Scope(), pasted)).path == "team/doc.md"
        assert await library.linked_document(Scope(), pasted.replace("google", "other")) is None
        assert sorted((await library.folder_status(Scope())).failed) == [
            "team//out.md",
            "team/locked.md",
            "team/twice.md (duplicate)",
        ]
        assert await after() == kept
        assert await problem_of(library) is None
        log = [{"msg": "error listing: 403 Forbidden", "object": "Board/2026"}]
        assert await after(listing=listing[:1], lsjson=1, log=log) == kept
        assert '"Board/2026" cannot be listed (403 Forbidden)' in await problem_of(library)
        # Its old text is known to be outdated, although the new one cannot be had.
        assert await after(listing=[listed("doc.md", "1New")], texts={}) == {}

    options = options_with(drives={"rclone": str(program), "timeout_minutes": 0.001})
    async with open_library(folder, home, db, options) as library:
        await after(pause=60)
        assert "did not finish" in await problem_of(library)


async def test_a_mirror_follows_its_remote_and_not_its_name(
    drive, folder, home, db, thread_workers
):
    drive.write({"one/a.md": "First.", "two/a.md": "Other."})
    async with open_library(folder, home, db, options_with({"remote": "team:one"})) as library:
        await synced(library)
    drive.requests()
    renamed = options_with({"name": "docs", "remote": "team:one"}, drives={"rclone": RCLONE})
    async with open_library(folder, home, db, renamed) as library:
        assert await synced(library) == {"docs/a.md": "First."}
    assert "GET" not in dict(drive.requests())
    repointed = options_with({"name": "docs", "remote": "team:two"})
    async with open_library(folder, home, db, repointed) as library:
        assert await synced(library) == {"docs/a.md": "Other."}
        library.drives.remove_unused()
    assert [file.read_text() for file in home.mirrors.rglob("*.md")] == ["Other."]


async def test_a_drive_that_is_renamed_and_repointed_is_awaited_however_long_it_takes(
    drive, folder, home, db, thread_workers, monkeypatch
):
    monkeypatch.setattr(rename_tracking, "SECONDS", -1)
    pay = "The bonus pool is large, and it is paid out in May of each year."
    # As with Google's exports, no second download has the bytes of the first.
    drive.write({"one/hr/pay.md": pay, "two/hr/pay.md": f"{pay} Or June."})
    for entry in ({"remote": "team:one"}, {"name": "docs", "remote": "team:two"}):
        async with open_library(folder, home, db, options_with(entry), ["team/hr"]) as library:
            await library.indexer.sync()
            await library.indexer.sync()  # A later scan, while the download goes on.
            assert len(await synced(library)) == 1
            assert await library.catalog.documents(library.restrictions.open_scope) == []
