import pytest

from tests.adapters.bot import attached
from tests.servers.proxy import proxy_to


@pytest.fixture
async def proxied(chat, monkeypatch):
    async with proxy_to(chat.url) as (address, seen):
        monkeypatch.setenv("HTTPS_PROXY", address)
        yield seen


@pytest.mark.parametrize("exempt", ["", "127.0.0.1"])
async def test_calls_events_and_downloads_obey_the_proxy(chat, proxied, monkeypatch, exempt):
    monkeypatch.setenv("NO_PROXY", exempt)
    async with attached(chat) as bot:
        await bot.start()
        [upload] = (await bot.heard(await chat.say("", files={"a.txt": b"a"}))).uploads
        assert await bot.platform.download(upload, 10) == b"a"
    for path in (b"/users/@me", b"/gateway", b"/attachments/"):
        assert (path in proxied) == (not exempt)
