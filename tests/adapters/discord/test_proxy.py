import asyncio

import pytest
from yarl import URL

from tests.adapters.bot import attached


@pytest.fixture
async def proxied(chat, monkeypatch):
    """What went through HTTPS_PROXY, which passes everything on to the loopback Discord."""
    seen = bytearray()

    async def pipe(reader, writer):
        while data := await reader.read(65536):
            seen.extend(data)
            writer.write(data)
        writer.close()

    async def serve(reader, writer):
        back, onward = await asyncio.open_connection("127.0.0.1", URL(chat.url).port)
        await asyncio.gather(pipe(reader, onward), pipe(back, writer), return_exceptions=True)

    proxy = await asyncio.start_server(serve, "127.0.0.1", 0)
    monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
    yield seen
    proxy.close()


@pytest.mark.parametrize("exempt", ["", "127.0.0.1"])
async def test_calls_events_and_downloads_obey_the_proxy(chat, proxied, monkeypatch, exempt):
    monkeypatch.setenv("NO_PROXY", exempt)
    async with attached(chat) as bot:
        await bot.start()
        [upload] = (await bot.heard(await chat.say("", files={"a.txt": b"a"}))).uploads
        assert await bot.platform.download(upload, 10) == b"a"
    for path in (b"/users/@me", b"/gateway", b"/attachments/"):
        assert (path in proxied) == (not exempt)
