"""MCP over the running service's HTTP endpoint, with the SDK's own client."""

import asyncio
import base64
import socket

import aiohttp
import pytest
from mcp import MCPError

from adapters.mcp import http
from bot.backup import archive
from bot.backup.erase import erase
from bot.errors import UserError
from bot.mcp import endpoint, tokens, toolbox
from core.memory.history import exchanges
from tests.mcp_clients import HTTP, call, conversation_of, new_token, over_http, url_of
from tests.scenarios.test_review import review_now
from tests.servers.claude import Use, cite_best
from tests.waiting import eventually

pytestmark = pytest.mark.parametrize("chat", ["slack"], indirect=True)

LEAVE = "How many days of leave does everyone get?"
BONUS = "How large is the bonus pool?"
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


async def status_of(home, token, body=PING, **headers):
    usual = {"Authorization": f"Bearer {token}", "Accept": "application/json, text/event-stream"}
    async with (
        aiohttp.ClientSession() as session,
        session.post(url_of(home), json=body, headers=usual | headers) as response,
    ):
        await response.read()
        return response.status


async def test_a_question_goes_the_way_of_any_other(bot, chat, claude_server, home):
    bot.write("rooms.csv", "Room,Seats\nAttic,4\nCellar,9\n")
    ops = chat.add_channel("ops")
    await bot.start(mcp=HTTP, restricted=[{"path": "hr"}], report_channels=[chat.qualified(ops)])
    db = bot.desk.db
    async with (
        over_http(home, new_token(home, "editor")) as editor,
        over_http(home, new_token(home, "people", allow=["hr"]), mode="legacy") as people,
    ):
        answer = await call(editor, "ask", question=LEAVE)
        assert "Sources:\n[1] leave.md, Leave" in answer
        assert "> Everyone gets 25 days of leave a year." in answer
        assert await db.value("SELECT total(usd) FROM calls WHERE person = 'mcp:editor'") > 0
        assert "Remembered from" in (await bot.ask(LEAVE)).text
        assert "Remembered from" in await call(people, "ask", question=LEAVE)
        assert "Remembered" not in await call(editor, "ask", question=LEAVE, afresh=True)

        follow_up = {"question": "And hotels?", "conversation": conversation_of(answer)}
        await call(editor, "ask", **follow_up)
        assert LEAVE in claude_server.requests[-1]
        assert toolbox.NO_CONVERSATION in await call(people, "ask", **follow_up)

        bot.write("leave.md", "# Leave\n\nEveryone gets 30 days of leave a year.\n")
        await bot.desk.library.indexer.sync()
        assert "30 days" in await call(editor, "ask", question=LEAVE)

        # What a client with more paths asks stays its own, even if it rests on open documents.
        assert "90210" in await call(people, "ask", question=BONUS)
        assert "90210" not in await call(editor, "ask", question=BONUS)
        await call(people, "ask", question="Are hotels refunded?")
        assert "Remembered" not in await call(editor, "ask", question="Are hotels refunded?")

        claude_server.script("<not_found/>I found nothing on that.")
        await call(editor, "ask", question="remember: where are the kayaks stored?")
        assert not await db.value("SELECT count(*) FROM notes")
        claude_server.script("<not_found/>I found nothing on that.")
        await call(people, "ask", question="Who is getting severance?")

        query = Use("query_sheet", document="rooms.csv", sql="FROM sheet", attach="csv")
        claude_server.script(query, "Here it is.")
        _, table = (await editor.call_tool("ask", {"question": "Rooms as a file?"})).content
        assert b"Attic" in base64.b64decode(table.resource.blob)

    await review_now(bot)
    report = repr([(post.text, post.files) for post in chat.posts(ops)])
    assert "kayaks" in report and "severance" not in report

    assert (await erase(bot.desk, "mcp:people")).traces == 4
    assert [record.client.name for record in tokens.load(home)] == ["editor"]
    assert b"severance" not in home.database.read_bytes()


async def test_a_token_has_its_own_paths_and_limit_until_it_is_revoked(
    bot, claude_server, home, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(endpoint, "LOOKUPS_PER_QUESTION", 3)
    await bot.start(mcp=HTTP, questions_per_hour=1)
    narrow, wide = new_token(home, "narrow", ["leave.md"]), new_token(home, "wide", per_hour=9)
    archive.back_up(home, tmp_path / "backup.zip")
    async with over_http(home, narrow) as client:
        assert "Documents: 1\nleave.md" in await call(client, "list_documents")
        assert "no such document" in await call(client, "read", document="travel.md")
        assert "25 days" in await call(client, "ask", question=LEAVE)
        assert "hourly limit of questions (1)" in await call(client, "ask", question=LEAVE)
        assert "25 days" in await call(client, "search", query="leave")
        assert "hourly limit of searches" in await call(client, "search", query="leave")

    async def restricted_meanwhile(request):
        with home.settings.open("a") as settings:
            settings.write('\n[[restricted]]\npath = "hr"\n')
        await eventually(lambda: bot.desk.library.restrictions.paths)
        return cite_best(request)

    def revoked_meanwhile(request):
        tokens.revoke(home, "wide")
        return cite_best(request)

    async with over_http(home, wide) as client:
        assert "90210" in await call(client, "read", document="pay")
        claude_server.script(restricted_meanwhile)
        assert await call(client, "ask", question=BONUS) == f"refused: {toolbox.ACCESS_CHANGED}"
        assert "no such document" in await call(client, "read", document="pay")
        claude_server.script(revoked_meanwhile)
        assert await call(client, "ask", question="Hotels?") == f"refused: {endpoint.REVOKED}"
        with pytest.raises(MCPError, match="missing, wrong or revoked"):
            await call(client, "search", query="leave")
    assert await exchanges.count_asked_by(bot.desk.db, "mcp:wide") == 0
    assert await status_of(home, wide) == 401

    await bot.stop()
    await archive.restore(tmp_path / "backup.zip", bot.folder, home, replace=True)
    await bot.start()
    assert [await status_of(home, token) for token in (narrow, wide)] == [200, 401]
    stored = b"".join(file.read_bytes() for file in home.root.rglob("*") if file.is_file())
    for token in (narrow, wide):
        assert token.encode() not in stored
    logs = capsys.readouterr().err
    assert "mcp_served" in logs and tokens.PREFIX not in logs


async def test_the_endpoint_is_off_unless_asked_for_and_turns_bad_requests_away(
    bot, home, monkeypatch
):
    await bot.start()
    assert bot.service.mcp is None and not (home.root / "mcp.url").exists()
    await bot.stop()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(UserError, match=f"port {port}: Address already in use. Change mcp"):
            await bot.start(mcp={"http": True, "port": port})

    # The first attempt to serve fails, and the supervisor makes another on the same port.
    attempts = [None, http.serve_http]
    monkeypatch.setattr(endpoint, "serve_http", lambda *given: attempts.pop(0)(*given))
    monkeypatch.setattr(endpoint, "CHECK_SECONDS", 0.05)
    await bot.start(mcp={"http": True, "port": port, "allowed_hosts": ["lore.example"]})
    assert url_of(home) == f"http://127.0.0.1:{port}/mcp"
    token = new_token(home, "editor")
    statuses = await asyncio.gather(
        status_of(home, token),
        status_of(home, token, Host="lore.example", Origin="https://lore.example"),
        status_of(home, ""),
        status_of(home, tokens.load(home)[0].sha256),
        status_of(home, token, Host="other.example"),
        status_of(home, token, Origin="https://other.example"),
        status_of(home, token, {"padding": "x" * http.MAX_BODY_BYTES}),
    )
    assert statuses == [200, 200, 401, 401, 421, 403, 413]

    # A record that has lost its paths does not stand for all paths.
    file = home.root / tokens.FILE
    file.write_text(file.read_text().replace('"only": null,', ""))
    assert await status_of(home, token) == 401
    await eventually(lambda: endpoint.UNREADABLE in bot.service.supervisor.problems.values())
