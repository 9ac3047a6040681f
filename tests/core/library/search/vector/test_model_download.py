"""Downloads run in a process of their own, since the hub's client reads its settings on import."""

import asyncio
import hashlib
import json
import os
import sys
from pathlib import Path

import pytest
from aiohttp import web

from tests.core.library.search.vector.tiny_model import write_tiny_model

SCRIPT = """
import asyncio, json, pathlib
from core.access import Scope
from core.library.search.engine import SearchOptions, open_search
from core.library.workers import Workers
from core.store.database import open_database

async def main():
    options, index = SearchOptions(embedding_model="team/tiny"), pathlib.Path("index")
    async with open_database(pathlib.Path("db")) as db, Workers(1) as workers:
        problems = []
        for fill in (False, True, False):
            async with open_search(db, index, workers, options) as search:
                await search.find(Scope(), "holiday")
                if fill:
                    await search.fill_vectors()
                problems.append((await search.status()).problem)
    pathlib.Path("problems").write_text(json.dumps(problems))

asyncio.run(main())
"""


@pytest.fixture
async def hub(tmp_path):
    """A loopback hub with one model. Empty its `files` to make it refuse."""
    files = {file.name: file.read_bytes() for file in write_tiny_model(tmp_path / "m").iterdir()}

    async def info(_):
        if not files:
            raise web.HTTPServiceUnavailable
        return web.json_response({"id": "team/tiny", "siblings": [{"rfilename": f} for f in files]})

    async def file(request):
        body = files[request.match_info["name"]]
        headers = {"X-Repo-Commit": "a" * 40, "ETag": hashlib.sha256(body).hexdigest()}
        return web.Response(body=body, headers=headers)

    app = web.Application()
    app.router.add_get("/api/models/team/tiny", info)
    app.router.add_get("/team/tiny/resolve/{revision}/{name}", file)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield f"http://127.0.0.1:{runner.addresses[0][1]}", files
    await runner.cleanup()


async def problems(url):
    """What status says before `fill_vectors`, after it, and at the next start."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": url, "HF_HOME": str(Path("hf").resolve())}
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", SCRIPT, env=environment)
    assert await process.wait() == 0
    return json.loads(Path("problems").read_text())


async def test_only_indexing_downloads_the_model(hub):
    before, after, restarted = await problems(hub[0])
    assert "has not been downloaded yet" in before
    assert after is restarted is None


async def test_a_failed_download_is_remembered_with_its_cause(hub):
    url, files = hub
    files.clear()
    _, after, restarted = await problems(url)
    assert after == restarted
    assert "could not be downloaded" in after
    assert "503" in after
