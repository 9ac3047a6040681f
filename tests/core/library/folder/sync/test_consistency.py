"""Whatever happens on disk, and wherever the process dies, the index ends up saying the same."""

import asyncio
import random
import shutil
import signal
import sys
from pathlib import Path

import pytest

from core.access import Scope
from core.library.documents import content_hash

WORDS = ["alpaca", "bison", "camel", "dingo", "eland", "ferret"]
SECRET = "zebra"
FOLDERS = ["a", "b", "a/c", "hr"]
OPEN = Scope(hidden=("hr",))

DYING = """
import asyncio, os, pathlib, sys
from core.library.folder.sync.catalog_writer import CatalogUpdate
from core.library.library import LibraryOptions, open_library
from core.library.search.engine import SearchEngine
from core.store.database import open_database
from core.store.home import Home

async def main(folder, home, method, calls):
    owner = SearchEngine if method == "sync_keywords" else CatalogUpdate
    real, left = getattr(owner, method), iter(range(int(calls)))
    async def dying(*args):
        if next(left, None) is None:
            os.kill(os.getpid(), 9)
        return await real(*args)
    setattr(owner, method, dying)
    home, options = Home(pathlib.Path(home)), LibraryOptions(search={"embedding_model": ""})
    async with open_database(home.database) as db:
        async with open_library(pathlib.Path(folder), home, db, options, ["hr"]) as library:
            await library.indexer.sync()

asyncio.run(main(*sys.argv[1:]))
"""


@pytest.fixture
def restricted():
    return ("hr",)


async def assert_agreement(library):
    files = {f.relative_to(library.folder).as_posix(): f for f in library.folder.rglob("*.txt")}
    documents = await library.catalog.documents(Scope())
    assert {d.path: d.content for d in documents} == {p: content_hash(f) for p, f in files.items()}
    for document in documents:
        passages = await library.catalog.passages(Scope(), document)
        assert [passage.text for passage in passages] == [files[document.path].read_text()]
    for word in WORDS:
        hits = await library.search.find(Scope(), word, limit=200)
        texts = {file.read_text() for file in files.values()}
        assert sorted(hit.passage.text for hit in hits) == sorted(t for t in texts if word in t)
    orphans = "SELECT * FROM contents WHERE hash NOT IN (SELECT content FROM documents)"
    assert await library.db.rows(orphans) == []
    assert await library.search.find(OPEN, SECRET) == []


def disturb(folder, chance):
    """One thing that people do to a share. The secret word is only ever typed inside hr."""
    target = folder / chance.choice(FOLDERS) / f"{chance.choice('xyz')}.txt"
    target.parent.mkdir(parents=True, exist_ok=True)
    source = chance.choice(sorted(folder.glob("*/**/*.txt")) or [target])
    action = chance.choice(["write", "write", "save", "copy", "move", "delete", "move folder"])
    if action in ("write", "save") or source == target:
        draft = target.with_suffix(".tmp") if action == "save" else target
        draft.write_text(f"{chance.choice(WORDS)} {chance.randrange(10 ** chance.randint(1, 3))}")
        draft.replace(target)
    elif action == "copy":
        shutil.copy(source, target)
    elif action == "move":
        source.replace(target)
    elif action == "delete":
        source.unlink()
    else:
        old, new = (folder / name for name in chance.sample(["a", "b", "hr"], 2))
        if old.exists():
            shutil.rmtree(new, ignore_errors=True)
            old.rename(new)


@pytest.mark.parametrize("seed", range(3))
async def test_the_index_follows_any_sequence_of_changes(seed, library, folder, put_files):
    chance = random.Random(seed)
    await put_files({"stays.txt": "Here."})
    for step in range(12):
        await put_files({f"hr/{chance.choice('xyz')}.txt": f"{SECRET} {step}"})
        for _ in range(chance.randint(1, 6)):
            disturb(folder, chance)
        await put_files({})
        await assert_agreement(library)


async def test_syncs_that_overlap_with_changes_end_in_agreement(library, folder, put_files):
    chance, syncs = random.Random(0), []
    await put_files({"stays.txt": "Here."})
    for _ in range(60):
        disturb(folder, chance)
        syncs.append(asyncio.create_task(library.indexer.sync()))
        await asyncio.sleep(chance.random() / 100)
    await asyncio.gather(*syncs)
    await assert_agreement(library)


@pytest.mark.parametrize(("method", "calls"), [("place", 70), ("remove", 1), ("sync_keywords", 0)])
async def test_a_crash_while_indexing_is_made_good(method, calls, library, folder, home, put_files):
    await put_files({"hr/pay.txt": f"{SECRET} pay", "gone.txt": "bison", "edited.txt": "camel"})
    (folder / "hr").rename(folder / "people")
    (folder / "people/pay.txt").write_text(f"{SECRET} pay, raised")
    (folder / "edited.txt").write_text("dingo again")
    (folder / "gone.txt").unlink()
    for number in range(120):
        (folder / f"{number}.txt").write_text(f"{WORDS[number % 6]} {number}")
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-c", DYING, folder, home.root, method, str(calls)),
        cwd=Path(__file__).parents[5],
    )
    assert await process.wait() == -signal.SIGKILL
    await put_files({})
    await assert_agreement(library)
