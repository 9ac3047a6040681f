import asyncio
from contextlib import suppress

import pytest

from core.access import Scope
from core.library.readers import registry


@pytest.fixture
def parsed(monkeypatch):
    """The names of the files that a reader was given, in order."""
    names, read = [], registry.read

    def noting(file, options):
        names.append(file.name)
        return read(file, options)

    monkeypatch.setattr(registry, "read", noting)
    return names


@pytest.fixture
def finds(library):
    async def paths(word, scope=None):
        return sorted({h.document.path for h in await library.search.find(scope or Scope(), word)})

    return paths


@pytest.fixture
def documents(library):
    async def by_path(scope=None):
        return {d.path: d for d in await library.catalog.documents(scope or Scope())}

    return by_path


@pytest.fixture
async def watching(library):
    task = asyncio.create_task(library.indexer.watch())
    yield task
    task.cancel()
    with suppress(asyncio.CancelledError):
        await task
