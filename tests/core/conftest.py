import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.library.library import LibraryOptions, open_library
from core.library.workers import Workers
from tests.servers.claude_fixtures import claude, claude_server, ledger

__all__ = ["claude", "claude_server", "ledger"]

THREAD = ThreadPoolExecutor(1)  # One, since PyMuPDF is not safe in several.


class ThreadWorkers(Workers):
    """Spares a test the start of processes. What could not be sent to one still fails."""

    async def run(self, function, *args, seconds=None, background=False):
        function, args = pickle.loads(pickle.dumps((function, args)))
        return await asyncio.wrap_future(THREAD.submit(function, *args))

    run_for_folder = run


@pytest.fixture
def thread_workers(monkeypatch):
    monkeypatch.setattr("core.library.library.Workers", ThreadWorkers)


@pytest.fixture
def library_options():
    return LibraryOptions(search={"embedding_model": ""}, ocr={"enabled": False})


@pytest.fixture
def restricted():
    return ()


@pytest.fixture
async def library(folder, home, db, library_options, restricted, thread_workers):
    """Write files into `folder`, then `await library.indexer.sync()`.

    Override the fixtures `library_options` and `restricted` to change what it is opened with.
    """
    async with open_library(folder, home, db, library_options, restricted) as opened:
        yield opened


@pytest.fixture
def put_files(library, folder):
    """`await put_files({"hr/pay.md": "text", "old.md": None})` writes or deletes, then indexes."""

    async def write_and_index(files):
        for path, data in files.items():
            file = folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            if data is None:
                file.unlink()
            else:
                file.write_bytes(data.encode() if isinstance(data, str) else data)
        await library.indexer.sync()

    return write_and_index
