"""Asking what changed, dropping a history, and being told of changes."""

import pytest

from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from core.dispatch.jobs import retention, watch_messages
from tests.scenarios.test_review import review_now
from tests.servers.claude import Cite, Reply, Use

LEAVE = "# Leave\n\nEveryone gets {} days of leave a year.\n"


@pytest.fixture
def edit(bot, monkeypatch):
    """Change files, and let the service say what it has to say about that."""
    monkeypatch.setattr(watch_messages, "GATHER_SECONDS", 0)

    async def write_and_tell(files):
        desk = bot.desk
        for path, text in files.items():
            bot.write(path, text)
        await desk.library.indexer.sync()
        await watch_messages.tell_watchers(desk.library.changes, desk.gate, desk.platforms)
        await bot.settle()

    return write_and_tell


async def test_former_text_is_cited_until_an_approver_drops_it(bot, chat, claude_server, edit):
    await bot.start(changes={"keep_days": 30}, approvers=[chat.qualified(chat.user)])
    await edit({"leave.md": LEAVE.format(28).replace("Everyone", "Anyone")})
    claude_server.script(
        Use("changes", days=7),
        Reply(Cite("It is now 28 days. ", "28 days"), Cite("It was 25 days.", "25 days")),
    )
    reply = await bot.ask("What changed this week?")
    assert "former text" in reply.text
    assert "unsupported" not in reply.text
    await chat.react(reply, "🔍")
    await bot.settle()
    assert "Everyone gets 25 days" in chat.posts()[-1].text

    asked = await bot.ask("forget history leave.md")
    assert "Shall I forget the former text" in asked.text
    assert await bot.desk.db.row("SELECT 1 FROM traces WHERE answer LIKE '%25 days%'")
    await chat.react(asked, "✅")
    await bot.settle()
    assert any("deleted the former text" in post.text for post in chat.posts())
    stored = b"".join(file.read_bytes() for file in bot.home.root.glob("threadlore.db*"))
    assert b"25 days" not in stored


async def test_the_weekly_report_has_the_changes_that_its_channel_may_see(bot, chat, edit):
    ops = chat.add_channel("ops")
    await bot.start(restricted=[{"path": "hr"}], report_channels=[chat.qualified(ops)])
    await edit({"leave.md": LEAVE.format(280), "hr/pay.md": "The bonus pool is empty."})
    await review_now(bot)
    report = chat.posts(ops)[0].text
    assert ("edited on" in report, "leave" in report, "pay" in report) == (True, True, False)


async def test_a_watch_gathers_changes_within_the_scope_until_it_ends(bot, chat, edit):
    await bot.start(changes={"keep_days": 30}, restricted=[{"path": "hr"}])
    desk = bot.desk
    assert "no such document" in (await bot.ask("watch: hr")).text
    asked = await chat.dm("watch: /")
    await bot.reply_to(asked)

    await edit({"hr/pay.md": "The bonus pool is empty."})
    await edit({"leave.md": LEAVE.format(26)})
    await edit({"leave.md": LEAVE.format(270)})
    await edit({"leave.md": LEAVE.format(28), "new.md": "A new page."})
    _, first = chat.replies(asked)
    assert ("25 days" in first.text, "26 days" in first.text) == (True, True)

    await desk.db.execute("UPDATE watches SET told_at = 0")
    await edit({})
    *_, second = chat.replies(asked)
    assert all(words in second.text for words in ("2 times", "26 days", "28 days", "added"))
    assert not any("pay" in post.text or "270" in post.text for post in (first, second))

    await bot.ask("watch: travel")
    assert "travel" in (await bot.ask("watch")).text
    assert "no longer" in (await bot.ask("unwatch: travel.md")).text
    assert await desk.db.value("SELECT count(*) FROM watches") == 1
    person = chat.qualified(chat.user)
    await retention.erase(desk.library, desk.memory, desk.claude.ledger, desk.home, person)
    assert not await desk.db.rows("SELECT 1 FROM watches")
    assert not await outbox.of_kind(desk.db, PostKind.WATCH)
