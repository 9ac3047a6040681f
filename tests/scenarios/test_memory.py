import pytest

from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKind
from tests.core.memory.team import cheap_model
from tests.scenarios.test_conversations import LEAVE
from tests.waiting import eventually

FACT = "The garage code is 4711."
GARAGE = "What is the garage code?"


@pytest.fixture
async def lead(bot, chat, claude_server):
    """An approver, with the bot started."""
    claude_server.structured = cheap_model
    lead, bot.ops = chat.add_user("Lead"), chat.add_channel("ops")
    await bot.start(
        approvers=[chat.qualified(lead)],
        report_channels=[chat.qualified(bot.ops)],
        served=[{"place": chat.place, "owner": chat.qualified(lead)}],
        budget={},
    )
    return lead


async def copies(bot, note=1):
    offers = await outbox.about(bot.desk.db, PostKind.NOTE, note)
    posts = [post for offer in offers for post in bot.chat.posts(offer.address.channel)]
    return [post for post in posts if f"Note {note}" in post.text and " from " in post.text]


async def test_an_answer_is_repeated_filed_and_marked_when_its_source_changes(bot, chat, lead):
    first, again = await bot.ask(LEAVE), await bot.ask(LEAVE)
    assert "Remembered from" in again.text
    wiki = bot.home.wiki / "wiki.md"
    await eventually(lambda: wiki.exists() and "25 days" in wiki.read_text())
    assert "leave.md" in (await bot.ask("wiki leave")).text
    assert "Hit rate: 50%" in (await bot.ask("status")).text
    posts = len(chat.posts())
    bot.write("leave.md", "# Leave\n\nEveryone gets 28 days of leave a year.\n")
    await eventually(lambda: all("has since changed" in reply.text for reply in (first, again)))
    assert (len(chat.posts()), chat.pings) == (posts, [])
    await eventually(lambda: "25 days" not in wiki.read_text())
    assert "28 days" in (await bot.ask(LEAVE)).text


async def test_a_reworded_answer_has_a_button_that_answers_afresh_once(
    bot, chat, lead, claude_server
):
    claude_server.judges["SameNeed"] = {"need": "leave", "wholly_answered_by": [1]}
    await bot.ask(LEAVE)
    question = await chat.say("Days of leave per year?")
    remembered = await bot.reply_to(question)
    assert "First asked as" in remembered.text
    await chat.click(remembered, "afresh")
    await chat.react(remembered, "🔄", user=lead)
    await eventually(lambda: len([r for r in chat.replies(question) if r.buttons]) == 2)
    await bot.settle()
    _, fresh = chat.replies(question)
    assert "25 days" in fresh.text
    assert "Remembered" not in fresh.text
    assert await bot.desk.db.value("SELECT count(*) FROM declined") == 1


async def test_a_note_is_cited_once_an_approver_approves_any_copy(bot, chat, lead):
    await bot.settle(await chat.say(f"remember {FACT}"))
    thread, report, direct = await copies(bot)
    assert report.channel == bot.ops
    await chat.react(thread, "✅")
    await bot.settle()
    assert "4711" not in (await bot.ask(GARAGE)).text
    await chat.react(direct, "✅", user=lead)
    await eventually(lambda: all("Approved by Lead" in p.text for p in (thread, report, direct)))
    await chat.react(report, "❌", user=lead)
    await bot.settle()
    assert "Note 1 from" in (await bot.ask(GARAGE)).text
    assert "Only an approver" in (await bot.ask("forget note 1")).text
    await bot.ask("forget note 1", user=lead)
    assert "4711" not in thread.text + report.text + (await bot.ask(GARAGE)).text


async def test_a_private_note_reaches_only_approvers_and_its_giver(bot, chat, lead):
    await bot.settle(await chat.dm(f"remember {FACT}"))
    _, direct = await copies(bot)
    assert not chat.posts(bot.ops)
    await chat.react(direct, "✅", user=lead)
    await eventually(lambda: "Approved" in direct.text)
    assert "4711" in (await bot.ask_directly(GARAGE)).text
    assert "4711" not in (await bot.ask(GARAGE)).text


async def test_a_rejected_or_deleted_note_is_never_cited(bot, chat, lead):
    await bot.settle(await chat.say(f"remember {FACT}"))
    await bot.settle(said := await chat.say(f"remember {FACT}"))
    rejected, deleted = (await copies(bot))[1], (await copies(bot, 2))[1]
    await chat.react(rejected, "❌", user=lead)
    await chat.delete(said)
    await eventually(lambda: "Rejected by Lead" in rejected.text and "4711" not in deleted.text)
    await chat.react(deleted, "✅", user=lead)
    await bot.settle()
    assert "4711" not in (await bot.ask(GARAGE)).text


async def test_retract_marks_the_reply(bot, chat, lead):
    question = await chat.say(LEAVE)
    reply = await bot.reply_to(question)
    await bot.ask("retract", user=lead, thread=question)
    assert "retracted" in reply.text
    assert "Remembered" not in (await bot.ask(LEAVE)).text


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_without_approvers_remember_says_how_to_name_one(bot):
    await bot.start()
    assert "approvers" in (await bot.ask(f"remember {FACT}")).text
