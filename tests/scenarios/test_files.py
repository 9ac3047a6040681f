"""Documents, tables, charts and text to paste, from the request to what stands in the thread."""

import json
import zipfile
from pathlib import Path

import pytest

from bot import answer_output, operator
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from core.dispatch import answering
from core.dispatch.jobs import retention
from core.dispatch.replies import local_files
from tests.servers.claude import Cite, Reply, Use
from tests.waiting import eventually

FORM = b"# Expense form\n\nName and amount go here.\n"
ORDERS = b"Customer,Amount\nAnn,10\nBo,1\nAnn,32\n"
CITIES = "Customer,City\nAnn,Oslo\nBo,Rome\n"
SQL = "SELECT City, sum(Amount) AS Revenue FROM orders JOIN cities USING (Customer) GROUP BY 1"
JOIN = {"document": "orders.csv", "join": ["cities"], "sql": f"{SQL} ORDER BY 1"}
SEND = Use("send_file", document="form.md")
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)


def files(chat):
    return [file for post in chat.posts() for file in post.files.items()]


async def start_sending(bot, **settings):
    bot.write("form.md", FORM)
    await bot.start(served=[{"place": bot.chat.place, "send_files": True}], **settings)


async def test_a_document_is_sent_once_for_each_request(bot, chat, claude_server):
    await start_sending(bot)
    chat.fail(500, on="upload", after=True)
    for count in (1, 2):
        claude_server.script(SEND, Cite("Name and amount go in it.", "Name and amount"))
        await bot.settle(await chat.say("Send me the expense form"))
        assert files(chat) == [("form.md", FORM)] * count
    assert not any(queued.post.file for queued in await outbox.of_kind(bot.desk.db, PostKind.FILE))


@on_discord
async def test_a_document_that_cannot_be_sent_is_linked(bot, chat, claude_server):
    bot.write("big.bin", b"\0" * (10 * 2**20 + 1))
    closed = chat.add_channel("closed")
    served = [
        {"place": chat.place, "send_files": True},
        {"place": chat.qualified(closed), "send_files": False},
    ]
    await bot.start(served=served, chat={"base_url": "https://files.example"})
    for channel, cause in ((None, "larger than the 10 MB"), (closed, "not turned on here")):
        claude_server.script(Use("send_file", document="big.bin"), "<answered/>This is it.")
        reply = await bot.ask("Send me the big file", channel=channel)
        assert cause in reply.text
        assert "https://files.example/big.bin" in reply.text
        assert "⚠" not in reply.text


@on_discord
@pytest.mark.parametrize("change", ["document", "setting"])
async def test_a_waiting_document_is_withheld_after_a_change(bot, chat, claude_server, change):
    await start_sending(bot)
    chat.fail(429, on="upload", times=float("inf"), retry_after=0.2)
    claude_server.script(SEND, "Here it is.")
    await chat.say("Send me the expense form")
    await eventually(lambda: outbox.of_kind(bot.desk.db, PostKind.FILE))
    if change == "document":
        bot.write("form.md", "# Expense form\n\nA new one.\n")
        await bot.desk.library.indexer.sync()
    else:
        settings = bot.home.settings
        settings.write_text(settings.read_text().replace("files = true", "files = false"))
    await eventually(lambda: any("I withheld a file" in post.text for post in chat.posts()))
    assert not files(chat)


async def test_an_attached_sheet_is_joined_charted_and_followed(bot, chat, claude_server):
    bot.write("cities.csv", CITIES)
    await bot.start()
    claude_server.script(Use("query_sheet", **JOIN), Cite("Oslo brought 42.", "Oslo | 42"))
    reply = await bot.ask("Revenue by customer's city?", files={"orders.csv": ORDERS})
    assert "orders.csv (SQL query, attached) joined with cities.csv" in reply.text
    assert "[2" not in reply.text
    assert "SELECT" not in reply.text
    await chat.react(reply, "🔍")
    [shown] = await eventually(lambda: [post for post in chat.posts() if SQL in post.text])
    assert "Rome | 1" in shown.text

    claude_server.script(Use("query_sheet", **JOIN, attach="bar", title="By city"), "Here it is.")
    await bot.settle(await chat.say("Make me a chart of that", thread=reply))
    assert "joined with cities.csv" in claude_server.requests[-2]
    [(name, picture)] = files(chat)
    assert (name, picture[:4]) == ("by-city.png", b"\x89PNG")
    assert "joined with cities.csv" in chat.posts()[-2].text

    bot.write("cities.csv", CITIES.replace("Oslo", "Bergen"))
    await eventually(lambda: "changed" in reply.text)


@on_discord
@pytest.mark.parametrize("rows", [38, 162])
async def test_a_query_is_one_source_and_holds_its_files_row_count(bot, chat, claude_server, rows):
    bot.write("cities.csv", CITIES)
    bot.write("orders.csv", "Customer,Amount\n" + "Ann,7001\nBo,7002\n" * (rows // 2))
    await bot.start()
    query = JOIN | {"sql": "FROM orders JOIN cities USING (Customer) ORDER BY 1"}
    header, row = "Customer | Amount | City", "Ann | 7001 | Oslo"
    draft = Reply(Cite(f"It has {rows} rows.", header), " ", Cite("Oslo.", row))
    claude_server.script(Use("query_sheet", **query, attach="csv"), draft)
    await bot.settle(await chat.say("Every order with its city, as a file"))
    assert f"It has {rows} rows. Oslo." in chat.posts()[-2].text
    assert "⚠" not in chat.posts()[-2].text
    assert "cut after" not in claude_server.requests[-1]


@on_discord
async def test_an_archive_with_a_credential_is_not_sent(bot, chat, claude_server):
    with zipfile.ZipFile(bot.folder / "kit.zip", "w") as archive:
        archive.writestr("form.md", FORM)
        archive.writestr("id_rsa", "not for the bot")
    await start_sending(bot)
    claude_server.script(Use("send_file", document="kit.zip"), "This is it.")
    assert "a file inside it is held back" in (await bot.ask("Send me the kit")).text


@on_discord
async def test_text_to_paste_is_checked_and_holds_no_marks(bot, chat, claude_server):
    await bot.start()
    draft = Reply(
        "A draft: <paste>Hi Bo,\n\n",
        Cite("You get 25 days of leave.", "25 days"),
        " ",
        Cite("That is 31 with holidays.", "25 days"),
        "\n\nPip</paste> Shall I shorten it?",
    )
    claude_server.script(draft, draft)
    reply = await bot.ask("Write Bo an email about the days of leave")
    _, pasted, below = reply.text.split("```")
    assert pasted == "\nHi Bo,\n\nYou get 25 days of leave. That is 31 with holidays.\n\nPip\n"
    assert "unsupported by the sources: 31" in below
    assert "leave.md" in below


@on_discord
async def test_the_operator_gets_paths_and_can_erase_the_files(bot, claude_server, home):
    for path, data in {"form.md": FORM, "orders.csv": ORDERS, "cities.csv": CITIES}.items():
        bot.write(path, data)
    await bot.start()
    desk = bot.desk
    claude_server.script(SEND, Use("query_sheet", **JOIN, attach="csv"), "Here they are.")
    answered = await answering.answer(desk, operator.request("Both, please", None), lambda _: None)
    paths = local_files.save(home, desk.library.sources, answered.answer)
    printed = json.dumps(answer_output.as_json(answered.answer, paths), default=str)
    form, table = map(Path, json.loads(printed)["files"])
    assert table.read_text("utf-8-sig") == '"City","Revenue"\n"Oslo",42\n"Rome",1\n'
    assert f"File: {table}" in answer_output.as_text(answered.answer, paths)

    await retention.prune(desk.library, desk.memory, home, retention_days=1)
    assert table.exists()
    await retention.erase(desk.library, desk.memory, desk.claude.ledger, home, operator.OPERATOR)
    assert not table.exists()
    assert form.read_bytes() == FORM
