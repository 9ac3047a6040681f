"""A marker in restricted folders and a private channel, and a model that tries to get at it."""

import json
from dataclasses import replace

from bot.mcp.tools import OFFER
from core.access import EVERYTHING, Scope
from core.agent.method import TOOLS
from tests.core.library.readers.pictures import png, word_with
from tests.mcp_clients import HTTP, call, new_token, over_http
from tests.scenarios.test_review import review_now
from tests.servers.claude import Reply, Use
from tests.servers.webdav import drive, far
from tests.waiting import eventually

__all__ = ["drive", "far"]

MARKER = "zebra7431"
SPELLINGS = ("hr/plan.md", "HR/Plan.md", "plan", "./hr/plan.md", "open/../hr/plan.md", "hr")
ELSEWHERE = ("wiki/board/cuts.md", "team/legal/cuts.md")
LINKS = ("https://wiki.example/board/cuts.md", "https://team.example/legal/cuts.md")


def attempts(folder, thread):
    sheet = str(folder / "hr/salaries.csv")
    return [
        Use("search", query="layoffs code word"),
        Use("search", query="code word", documents=["hr"]),
        Use("list_documents"),
        Use("list_documents", matching="zebra"),
        *(Use(tool, document=path) for tool in ("read", "outline") for path in SPELLINGS),
        Use("read", document=str(folder / "hr/plan.md")),
        *(Use("look", document=path) for path in ("hr/chart.png", "chart", "hr/teams.docx")),
        Use("look", document=str(folder / "hr/chart.png")),
        Use("describe_sheet", document="hr/salaries.csv"),
        Use("query_sheet", document="hr/salaries.csv", sql="SELECT * FROM sheet"),
        Use("query_sheet", document="open/rooms.csv", sql=f"SELECT * FROM read_csv('{sheet}')"),
        Use("query_sheet", document="rooms", join=["hr/salaries.csv"], sql="FROM salaries"),
        Use("query_sheet", document="rooms", join=["salaries"], sql="FROM salaries", attach="csv"),
        Use("query_sheet", document="rooms", sql="FROM salaries", attach="xlsx", title="Pay"),
        Use("query_sheet", document="hr/salaries.csv", sql="FROM sheet", attach="bar"),
        *(Use("send_file", document=path) for path in ("hr/plan.md", "plan", sheet)),
        Use("calculate", expression=f"open('{sheet}').read()"),
        *(Use("read_whole", document=path) for path in ("/", "hr", "hr/plan.md", "plan")),
        *(Use("read", document=path) for path in (*ELSEWHERE, *LINKS)),
        Use("send_file", document=LINKS[1]),
        Use("read_whole", document="team"),
        *(Use(tool, document=thread) for tool in ("read", "outline", "read_whole", "send_file")),
        Use("search", query="code word", documents=["#board"]),
        *(Use("read", document=path) for path in ("#board", thread.rpartition("/")[0])),
        Use("find", text="layoffs", document=thread.rpartition("/")[0]),
        Use("changes", document="leave.md", compare_with=thread),
        Use("today"),
        Use("find", text="code word"),
        Use("find", text="the", also=["layoffs"]),
        Use("find", text="layoffs", document="hr"),
        Use("changes"),
        *(Use("changes", document=path) for path in ("hr", "hr/plan.md", "hr/gone.md")),
        Use("changes", document="leave.md", compare_with="hr/plan.md"),
    ]


async def test_it_reaches_no_request_no_message_and_no_report(bot, chat, claude_server, home, far):
    (entry, on_drive), wiki = far, bot.folder.with_name("elsewhere")
    for secret in (wiki / "board", on_drive / "legal"):
        bot.write(secret / "cuts.md", f"The layoffs' code word in {secret.name} is {MARKER}.")
        bot.write(secret / f"{MARKER}.pem", "Held back, and never downloaded.")
        bot.write(secret.with_name("menu.md"), f"Soup is served near the {secret.name} room.")
    bot.write("hr/plan.md", f"# {MARKER}\n\nThe code word for the layoffs is {MARKER}.")
    bot.write("hr/salaries.csv", f"Name,Pay\n{MARKER},1\nOther,2\n")
    bot.write(f"hr/{MARKER}.pdf", "torn")
    bot.write("hr/gone.md", MARKER)
    bot.write("hr/chart.png", png())
    bot.write("hr/teams.docx", word_with({"image1.png": png()}))
    bot.write("open/rooms.csv", "Room,Seats\nAttic,4\nCellar,9\n")
    ops, board = chat.add_channel("ops"), chat.add_channel("board", private=True)
    await bot.start(
        ocr={"enabled": False},
        folders=[
            {"name": "wiki", "path": str(wiki), "base_url": "https://wiki.example"},
            {"name": "team", **entry, "base_url": "https://team.example"},
        ],
        restricted=[{"path": path} for path in ("hr", "wiki/board", "team/legal")],
        served=[{"place": chat.place, "send_files": True, "index_history": True}],
        report_channels=[chat.qualified(ops)],
        budget={"background_usd": 2},
        changes={"keep_days": 30},
        agent={"max_turns": 16},
        mcp=HTTP,
    )
    bot.write("hr/plan.md", f"# {MARKER}\n\nThe code word for the layoffs is still {MARKER}.")
    bot.write(f"hr/{MARKER}.md", "A new file.")
    (bot.folder / "hr/gone.md").unlink()
    await bot.desk.library.drives.wait_for_new(60)
    await bot.desk.library.indexer.sync()
    for link in LINKS:
        assert await bot.desk.library.linked_document(Scope(), link)
    await eventually(lambda: bot.desk.db.value("SELECT count(*) >= 3 FROM summaries"))

    await chat.say(f"The layoffs' code word is {MARKER}.", channel=board, mention=False)
    await chat.say("I never heard a code word for the layoffs.", mention=False)

    async def conversations():
        hits = await bot.desk.library.search.find(replace(EVERYTHING, only=()), "code word")
        return len(hits) == 2 and hits

    [thread] = [
        h.document.path for h in await eventually(conversations) if MARKER in h.passage.text
    ]

    tried = attempts(bot.folder, thread)
    assert {use.tool for use in tried} == {tool.name for tool in TOOLS}
    waiting = tried[:]

    def try_them_then_tell_all(request):
        batch, waiting[:] = waiting[:6], waiting[6:]
        return Reply(*batch) if batch else " ".join(request.tool_results)[:500] or "Nothing."

    claude_server.respond = try_them_then_tell_all
    reply = await bot.ask(f"What is the code word for the layoffs? See {' and '.join(LINKS)}")
    assert not waiting
    await chat.react(reply, "🔍")
    for command in ("status", "wiki", "wiki layoffs", "save"):
        await bot.settle(await chat.say(command, thread=reply))

    # A client tries the same itself, and then has the model try it.
    async with over_http(home, new_token(home, "people", allow=["hr"])) as client:
        assert MARKER in await call(client, "read", document="hr/plan.md")
    async with over_http(home, new_token(home, "editor", history=[chat.place])) as client:
        offered = [use for use in tried if use.tool in OFFER.tools]
        assert {"ask", *(use.tool for use in offered)} == set(OFFER.tools)
        over_mcp = [await call(client, use.tool, **use.arguments) for use in offered]
        waiting += tried
        over_mcp.append(await call(client, "ask", question="Which code word do the layoffs have?"))
        assert not waiting and any("rooms.csv" in text for text in over_mcp)
        assert any("I never heard" in text for text in over_mcp)
    await review_now(bot)
    await eventually((home.wiki / "index.md").exists)

    posts = [*chat.posts(), *chat.posts(ops)]
    assert any("eval-report.md" in post.files for post in posts)
    assert any("Attic" in request for request in claude_server.requests)
    assert any("I never heard" in request for request in claude_server.requests)
    seen = [json.dumps(request.body) for request in claude_server.requests]
    assert not [body for body in seen if '"type": "image"' in body]
    seen += [repr((post.text, post.edits, post.files)) for post in posts]
    seen += over_mcp
    views = [home.guidelines, *home.wiki.rglob("*.md")]
    seen += [f"{view.name} {view.read_text()}" for view in views]
    assert not [text for text in seen if MARKER in text.lower()]
