"""The installed command as its own process, on both platforms at once."""

import json
import signal

import pymupdf
import pytest

from tests.process import QUICK, Installed
from tests.servers.discord import DiscordServer
from tests.servers.slack import SlackServer
from tests.waiting import eventually

LEAVE = "How many days of leave does everyone get?"


@pytest.fixture
async def chats():
    async with SlackServer() as slack, DiscordServer() as discord:
        yield slack, discord


@pytest.fixture
async def installed(chats, claude_server, folder, home):
    with pymupdf.open() as pdf:
        for text in ("Handbook", "Everyone gets 25 days of leave.", "Hotels cost up to 140 euros."):
            pdf.new_page().insert_text((72, 72), text)
        pdf.save(folder / "handbook.pdf")
    slack, discord = chats
    environment = slack.env | discord.env | claude_server.environment
    settings = f'{QUICK}[[served]]\nplace = "{discord.place}"\n'
    async with Installed(folder, home.root, environment, settings) as installed:
        yield installed


async def answer(chat, text, **how):
    said = await chat.say(text, **how)
    [reply] = await eventually(lambda: [r for r in chat.replies(said) if r.buttons], seconds=90)
    return reply


async def test_it_answers_restarts_and_follows_the_folder(installed, chats, claude_server, folder):
    await installed.start()
    threads = []
    for chat in chats:
        await chat.connected()
        threads.append(await answer(chat, LEAVE))
        assert "handbook.pdf, page 2" in threads[-1].text
    assert await installed.stop() == 0

    await installed.start()
    for chat, thread in zip(chats, threads, strict=True):
        await chat.connected()
        reply = await answer(chat, "And what do hotels cost?", thread=thread, mention=False)
        assert "handbook.pdf, page 3" in reply.text
        assert LEAVE in [request for request in claude_server.requests if not request.schema][-1]

    (folder / "parking.txt").write_text("Visitors park in bay 17.")
    found = (await installed.command("search", "visitors", "--json")).json
    assert found["hits"][0]["path"] == "parking.txt"
    assert "parking.txt" in (await answer(chats[0], "Where do visitors park?")).text

    status = (await installed.command("status", "--json")).json
    assert status["platforms"] == {"slack": "connected", "discord": "connected"}
    second = await installed.command("run")
    assert second.status == 1
    assert "already running" in second.err

    await installed.stop(signal.SIGKILL)
    logged = installed.log.read_text()
    assert any(json.loads(line)["event"] == "answered" for line in logged.splitlines())
    for private in ("days of leave", "Visitors", chats[0].bot_token, claude_server.key):
        assert private not in logged


async def test_one_bad_token_leaves_the_other_platform_running(installed, chats):
    slack, discord = chats
    slack.revoked = True
    await installed.start()
    await discord.connected()
    assert "25 days" in (await answer(discord, LEAVE)).text
    assert "SLACK_BOT_TOKEN" in (await installed.command("status")).out
