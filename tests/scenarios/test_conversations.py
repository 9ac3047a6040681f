import asyncio

from core.chat.events import Address
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import PostKey, PostKind
from core.dispatch.replies import progress_message
from tests.servers.claude import Cite, Failure, Reply
from tests.waiting import eventually

LEAVE = "How many days of leave does everyone get?"
HOTELS = "How much are hotels refunded?"


async def test_a_mention_is_answered_in_its_thread_with_its_source(bot, chat, monkeypatch):
    monkeypatch.setattr(progress_message, "QUICK_SECONDS", 600)  # Quick on any machine.
    await bot.start()
    question = await chat.say(LEAVE)
    reply = await bot.reply_to(question)
    assert reply.thread == question.id
    assert "25 days" in reply.text
    assert "leave.md, Leave" in reply.text
    assert reply.buttons == ["up", "down", "source"]
    assert not reply.edits


async def test_a_message_without_a_mention_is_neither_answered_nor_kept(bot, chat):
    await bot.start()
    await bot.settle(await chat.say(LEAVE, mention=False))
    assert not chat.posts()
    assert not await bot.desk.db.rows("SELECT * FROM turns")


async def test_direct_messages_are_one_conversation(bot, chat, claude_server):
    await bot.start()
    await bot.ask_directly(LEAVE)
    assert "140 euros" in (await bot.ask_directly(HOTELS)).text
    assert LEAVE in claude_server.requests[-1]


async def test_a_follow_up_needs_no_mention_and_survives_a_restart(bot, chat, claude_server):
    await bot.start()
    first = await bot.ask(LEAVE)
    await bot.restart()
    assert "140 euros" in (await bot.ask(HOTELS, thread=first, mention=False)).text
    assert LEAVE in claude_server.requests[-1]


async def test_once_another_speaks_it_takes_a_mention_again(bot, chat, claude_server):
    await bot.start()
    colleague = chat.add_user("Colleague")
    first = await bot.ask(LEAVE)
    await chat.say("Ours is the Lisbon office", user=colleague, thread=first, mention=False)
    aside = await chat.say(HOTELS, thread=first, mention=False)
    await bot.settle(aside)
    assert len(chat.posts()) == 1

    await bot.ask("And hotels?", user=colleague, thread=first)
    assert "Ours is the Lisbon office" in claude_server.requests[-1]
    assert "Colleague" in claude_server.requests[-1]
    await bot.ask("Hotels per night?", user=colleague, thread=first, mention=False)


async def test_thanks_cost_no_reply_and_no_call(bot, chat, claude_server):
    await bot.start()
    first = await bot.ask(LEAVE)
    calls = len([r for r in claude_server.requests if not r.schema])
    await chat.say("Thanks a lot! 🙏", thread=first, mention=False)
    await bot.settle(await chat.say("ok, thank you", thread=first))
    assert len(chat.posts()) == 1
    assert len([r for r in claude_server.requests if not r.schema]) == calls
    await bot.ask(HOTELS, thread=first, mention=False)


async def test_mentioned_mid_thread_it_first_reads_the_thread(bot, chat, claude_server):
    await bot.start()
    root = await chat.say("Planning the Porto trip", mention=False)
    await chat.say("We need four rooms", user=chat.add_user("Planner"), thread=root, mention=False)
    await bot.ask(HOTELS, thread=root)
    [request] = [r for r in claude_server.requests if not r.schema]
    assert "Planning the Porto trip" in request
    assert "We need four rooms" in request


async def test_a_bare_mention_asks_the_message_above_it(bot, chat):
    await bot.start()
    root = await chat.say(LEAVE, mention=False)
    assert "25 days" in (await bot.ask("", user=chat.add_user("Helper"), thread=root)).text
    assert "Who can read this" in (await bot.ask("")).text


async def test_threads_run_side_by_side_and_turns_in_order(bot, chat, claude_server):
    await bot.start()
    gate = asyncio.Event()
    claude_server.script(Reply(Cite("25 days of leave"), gate=gate))
    slow = await chat.say(LEAVE)
    await eventually(lambda: claude_server.requests)
    follow_up = await chat.say("And hotels a night?", thread=slow, mention=False)
    other = await chat.say(HOTELS)
    await eventually(lambda: any("140" in reply.text for reply in chat.replies(other)))
    gate.set()
    await bot.settle(follow_up)
    first, second = chat.replies(slow)
    assert "25 days" in first.text
    assert "140 euros" in second.text


async def test_with_claude_down_the_reply_is_passages_and_why(bot, claude_server):
    await bot.start()
    claude_server.respond = lambda request: Failure(529)
    reply = await bot.ask(LEAVE)
    assert "25 days" in reply.text
    assert "leave.md" in reply.text
    assert "not responding" in reply.text


async def test_a_person_past_the_hourly_limit_is_told_so(bot, chat):
    await bot.start(questions_per_hour=1)
    await bot.ask(LEAVE)
    assert "hourly limit" in (await bot.ask(HOTELS)).text
    assert "140" in (await bot.ask(HOTELS, user=chat.add_user("Another"))).text


async def test_a_file_dropped_into_the_folder_is_answered_from(bot):
    await bot.start()
    bot.write("parking.txt", "Visitors park in bay 17.")
    await eventually(lambda: bot.desk.db.row("SELECT 1 FROM documents WHERE path = 'parking.txt'"))
    await eventually(lambda: not bot.desk.library.indexer.lag)
    assert "parking.txt" in (await bot.ask("Where do visitors park?")).text


async def test_a_reply_under_the_bots_own_post_is_answered(bot, chat):
    await bot.start()
    await outbox.put(
        bot.desk.db,
        PostKey(PostKind.ALERT, "news"),
        Address(chat.name, chat.channel),
        Post("Weekly news"),
    )
    [news] = await eventually(chat.posts)
    await bot.settle()
    assert "25 days" in (await bot.ask(LEAVE, thread=news, mention=False)).text


async def test_other_bots_are_ignored(bot, chat):
    await bot.start()
    await chat.say(HOTELS, user=chat.add_user("Robot", bot=True))
    await bot.ask(LEAVE)
    assert len(chat.posts()) == 1
