"""`threadlore mcp`, as a client starts it, and the tools without a service."""

import asyncio
import re
from contextlib import AsyncExitStack

import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client

from adapters.mcp import server
from bot.backup import archive
from bot.mcp import clients, stdio, toolbox
from bot.service import locks
from bot.service.service import open_service
from bot.setup import load_setup
from core.agent.tools.find import Find
from core.dispatch.jobs import retention
from core.memory.history import exchanges
from tests.mcp_clients import call, in_process
from tests.process import QUICK
from tests.waiting import eventually

RESTRICTED = '[[restricted]]\npath = "hr"\n'
LEAVE = "How many days of leave does everyone get?"


@pytest.fixture
async def local(threadlore, folder, home):
    """The tools over stdio, with no process between them and the SDK's client."""
    (folder / "hr").mkdir()
    (folder / "hr/pay.md").write_text("The bonus pool is 90210 euros.")
    client = clients.Client(name="local", only=None)
    async with stdio.open_toolbox(load_setup(folder), client) as opened:
        await opened.before_call(None)
        yield opened


async def test_the_printed_lines_work_from_anywhere_with_and_without_a_service(
    threadlore, folder, home, tmp_path, claude_server
):
    (tmp_path / ".env").write_text(
        "".join(f"{name}={value}\n" for name, value in claude_server.environment.items())
    )
    (project := tmp_path / "project").mkdir()
    (project / ".env").write_text("not ours, and not even valid\n")
    printed = await threadlore("mcp", "config", "--json")
    assert claude_server.key not in printed.out
    entry = printed.json["mcpServers"]["threadlore"]
    command = StdioServerParameters(
        command=entry["command"], args=entry["args"], env=entry["env"], cwd=project
    )
    strays = []

    async def on_message(message):
        strays.append(message)

    async with AsyncExitStack() as stack:
        log = stack.enter_context((tmp_path / "log").open("w"))
        # While the lock is taken nothing can be indexed, and the handshake does not need that.
        with locks.try_lock(home, locks.INDEX):
            client = await stack.enter_async_context(
                Client(stdio_client(command, log), mode="legacy", message_handler=on_message)
            )
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        required = {name: tool.input_schema.get("required") for name, tool in tools.items()}
        assert required == {
            "ask": ["question"],
            "search": ["query"],
            "read": ["document"],
            "outline": ["document"],
            "find": ["text"],
            "list_documents": None,
        }
        assert "[1] leave.md, Leave" in await call(client, "ask", question=LEAVE)
        (folder / "leave.md").write_text("# Leave\n\nEveryone gets 300 days of leave a year.\n")
        assert "300 days" in await call(client, "search", query="leave")
        assert (await threadlore("index", "--no-vectors")).status == 0

        async with open_service(load_setup(folder)) as service:
            await eventually(service.desk.is_ready.is_set)
            (folder / "leave.md").write_text("# Leave\n\nEveryone gets 7 days of leave a year.\n")
            assert "7 days" in await call(client, "ask", question=LEAVE)
        (folder / "leave.md").unlink()
        assert "no such document" in await call(client, "read", document="leave.md")
    assert not strays and "Traceback" not in (tmp_path / "log").read_text()


async def test_without_a_key_only_ask_falls_short_and_results_are_bounded(local, folder):
    sections = (f"# Rule {number}\n\n{'Keep the kayak dry. ' * 40}" for number in range(80))
    (folder / "long_rules.md").write_text("\n\n".join(sections))
    async with in_process(local) as client:
        answer = await call(client, "ask", question=LEAVE)
        assert "no Claude API key is set" in answer and toolbox.NO_KEY in answer
        assert "25 days" in answer and "follow up" not in answer

        found = await call(client, "search", query="rule 57 kayak", limit=2, documents=None)
        first, _ = re.findall(r"^long_rules.md; .*part (\d+)$", found, re.MULTILINE)
        read = await call(client, "read", document="long_rules.md", start=int(first))
        assert read.partition("\n")[0] == found.partition("\n")[0]

        parts, start = [], [1]
        while start:
            read = await call(client, "read", document="long_rules", start=int(start[0]))
            assert len(read) < 40_000
            parts += re.findall(r"^> Rule (\d+)$", read, re.MULTILINE)
            start = re.findall(r"read again with start=(\d+)", read)
        assert parts == list(map(str, range(80)))
        assert "part 80: Rule 79" in await call(client, "outline", document="long_rules.md")
        found = await call(client, "find", text="hotels")
        assert found.startswith('Documents that hold "hotels": 1.\ntravel.txt: 1 mention')
        assert (await call(client, "read", document="leave")).startswith("leave.md; Leave; file")


async def test_without_a_service_its_questions_still_pass_retention(local, folder, monkeypatch):
    async with in_process(local) as client:
        await call(client, "ask", question=LEAVE)
    assert await exchanges.count_asked_by(local.desk.db, "mcp:local") == 1
    monkeypatch.setattr(retention, "DAY", 0)
    async with stdio.open_toolbox(load_setup(folder), local.client) as later:
        await later.before_call(None)
    assert await exchanges.count_asked_by(local.desk.db, "mcp:local") == 0


async def test_each_call_follows_the_settings_and_a_mistake_in_them_closes_all(local, folder, home):
    async with in_process(local) as client:
        assert "hr/pay.md" in await call(client, "list_documents")
        for mistake in ("[[restricted", '[[restricted]]\npath = "hrr"'):
            home.settings.write_text(QUICK + mistake)
            assert await call(client, "list_documents") == f"refused: {stdio.BAD_SETTINGS}"
        home.settings.write_text(QUICK + RESTRICTED)
        assert "pay.md" not in await call(client, "list_documents")
        (folder / "hr/pay.md").rename(folder / "pay.md")
        home.settings.write_text(QUICK)
        assert "pay.md" not in await call(client, "list_documents")
        await local.desk.library.restrictions.release("pay.md")
        assert "pay.md" in await call(client, "list_documents")


async def test_a_call_says_when_the_index_is_behind_and_reports_progress(
    local, folder, home, monkeypatch
):
    monkeypatch.setattr(server, "PROGRESS_SECONDS", 0.01)
    reported = asyncio.Event()

    async def on_progress(*_):
        reported.set()

    async with in_process(local) as client:
        (folder / "new.md").write_text("Kayaks are in the shed.")
        with locks.try_lock(home, locks.INDEX):
            with monkeypatch.context() as patch:
                patch.setattr(stdio, "PATIENCE_SECONDS", 0)
                assert (await call(client, "search", query="leave")).startswith(stdio.STILL_READING)
            waiting = asyncio.create_task(
                client.call_tool("search", {"query": "kayaks"}, progress_callback=on_progress)
            )
            await reported.wait()
        assert (await waiting).content[0].text.startswith("new.md")


async def test_bad_calls_are_told_what_is_wrong_and_a_failure_tells_nothing(
    local, monkeypatch, capsys
):
    async def fail(*_):
        raise ValueError("words of a document")

    monkeypatch.setattr(Find, "run", fail)
    async with in_process(local) as client:
        for tool, arguments, cause in [
            ("ask", {"question": "  "}, "question: String should have at least 1"),
            ("ask", {"question": "x" * 20_001}, "question: String should have at most 20000"),
            ("ask", {"question": "And?", "conversation": "abc"}, toolbox.NO_CONVERSATION),
            ("search", {"text": "leave"}, "query: Field required; text: Extra inputs"),
            ("read", {"document": "leave.md", "pages": "last"}, "Give pages as numbers"),
            ("read", {"document": "../home/threadlore.toml"}, "There is no such document"),
            ("find", {"text": "leave"}, server.FAILED),
        ]:
            assert (await call(client, tool, **arguments)).startswith(f"refused: {cause}")
        with pytest.raises(MCPError, match="Use one of: ask, search"):
            await client.call_tool("send_file", {"document": "leave.md"})
    logs = capsys.readouterr().err
    assert "ValueError" in logs and "words of a document" not in logs


async def test_it_sees_further_folders_and_never_syncs_by_outdated_settings(
    local, threadlore, folder, home, tmp_path
):
    (other := tmp_path / "other").mkdir()
    (other / "kayaks.md").write_text("Kayaks are in the shed.")
    entry = f'[[folders]]\nname = "club"\npath = "{other}"\nbase_url = "https://club.example"\n'
    home.settings.write_text(QUICK + entry)
    assert (await threadlore("index", "--no-vectors", "--json")).json["documents"] == 4
    async with in_process(local) as client:
        assert await call(client, "list_documents") == f"refused: {stdio.NEEDS_RESTART}"
    assert await local.desk.db.value("SELECT count(*) FROM documents") == 4

    narrowed = clients.Client(name="local", only=["club"])
    async with (
        stdio.open_toolbox(load_setup(folder), narrowed) as restarted,
        in_process(restarted) as client,
    ):
        found = await call(client, "search", query="kayaks leave")
        assert found.startswith("club/kayaks.md") and "leave.md" not in found
        link = "https://club.example/kayaks.md"
        assert link in found and "shed" in await call(client, "read", document=link)
        other.rename(other.with_name("unmounted"))
        assert await call(client, "search", query="kayaks leave") == f"{toolbox.BEHIND}\n\n{found}"
        archive.back_up(home, tmp_path / "backup.zip")
        await archive.restore(tmp_path / "backup.zip", folder, home, replace=True)
        assert await call(client, "list_documents") == f"refused: {stdio.NEEDS_RESTART}"
