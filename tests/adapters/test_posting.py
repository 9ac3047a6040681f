"""What the bot says. Every test holds on each platform."""

import math
import time

import pytest

from core.chat.events import Sign
from core.chat.platform import BadToken, Gone, MissingPermission, RateLimited, Unavailable
from core.chat.posts import REMARK_ROOM, File, Post

CHART = File("chart.png", b"\x89PNG chart", "Questions by day. " * 100)
LOUD = (
    "<!channel> <!here> <!everyone> @here @channel @everyone <@{user}> <@&{user}> <!subteam^S1> "
    "`<@{user}> @everyone` https://docs.example/a ![x](https://docs.example/x.png) "
    "[@here](https://docs.example/b)"
)


async def test_a_reply_stands_in_the_thread_and_can_be_edited_and_deleted(chat, bot):
    question, address = await bot.asked()
    draft = await bot.posted(Post("Reading…"), address)
    assert chat.replies(question) == [draft]
    assert draft.thread == question.id
    await bot.platform.edit(address, draft.id, Post("Ten days.", buttons=(Sign.UP, Sign.SOURCE)))
    assert (draft.edits, draft.text, draft.buttons) == (["Reading…"], "Ten days.", ["up", "source"])
    await bot.platform.edit(address, draft.id, Post("Ten days."))
    assert draft.buttons == []
    await bot.platform.delete(address, draft.id)
    assert chat.replies(question) == []
    with pytest.raises(Gone):
        await bot.platform.edit(address, draft.id, Post("Too late."))


@pytest.mark.parametrize("buttons", [(), (Sign.UP,)])
async def test_an_edited_message_is_still_found_by_its_key(chat, idle, buttons):
    chat.keeps_metadata = False  # Slack may drop it, and Discord has none.
    address, since = idle.top_level(), time.time()
    draft = await idle.posted(Post("Reading…"), key="answer")
    answer = Post("Ten days.", buttons=buttons, key="answer")
    await idle.platform.edit(address, draft.id, answer)
    assert await idle.platform.find(address, answer, "answer", since) == draft.id


async def test_a_direct_message_is_answered_in_place(chat, bot):
    said = await chat.dm("Hello")
    assert [await bot.posted(address=(await bot.heard(said)).address)] == chat.replies(said)


async def test_a_reply_can_be_sent_without_listening(chat, bot):
    question, address = await bot.asked()
    await bot.stop()
    assert [await bot.posted(address=address)] == chat.replies(question)


async def test_a_long_answer_is_accepted_in_parts_with_a_remark_and_a_ping(chat, idle):
    code = "\n".join(f"print({line})  # <&> 😀" for line in range(600))
    parts = idle.platform.render("word " * 1500 + f"\n\n```python\n{code}\n```")
    assert len(parts) > 4
    for number, part in enumerate(parts):
        post = Post(part + "x" * REMARK_ROOM, ping=chat.qualified(chat.user))
        said = await idle.posted(post, key=f"part{number}")
        await idle.platform.edit(idle.top_level(), said.id, post)
        assert said.text.count("```") % 2 == 0
    assert "print(599)" in chat.posts()[-1].text


@pytest.mark.parametrize("rendered", [True, False])
async def test_no_text_pings_or_unfurls(chat, idle, rendered):
    text = LOUD.format(user=chat.user)
    [text] = idle.platform.render(text) if rendered else [text]
    await idle.posted(Post(text), key="sent")
    await idle.posted(Post(text, file=CHART), key="beside a file")
    await idle.platform.edit(idle.top_level(), (await idle.posted()).id, Post(text))
    assert (chat.pings, chat.unfurls) == ([], [])


async def test_a_ping_reaches_that_person_alone(chat, idle):
    owner = chat.add_user("Owner")
    await idle.posted(Post(LOUD.format(user=chat.user), ping=chat.qualified(owner)))
    assert chat.pings == [owner]


async def test_a_file_is_posted_in_the_thread(chat, bot):
    question, address = await bot.asked()
    said = await bot.posted(Post("", file=CHART), address)
    assert chat.replies(question) == [said]
    assert said.files == {"chart.png": CHART.data}


@pytest.mark.parametrize(
    "post", [Post("Reading…"), Post("Ten days.", buttons=(Sign.UP,)), Post("", file=CHART)]
)
async def test_a_post_whose_outcome_was_lost_is_found_by_its_key_alone(chat, bot, post):
    question, address = await bot.asked()
    since = time.time()
    assert await bot.platform.find(address, post, "lost", since) is None
    await bot.posted(post, address, "earlier")
    chat.fail("drop", "upload" if post.file else "post", after=True)
    with pytest.raises(Unavailable):
        await bot.platform.send(address, post, "lost")
    await bot.posted(post, address, "later")
    _, lost, _ = chat.replies(question)
    assert await bot.platform.find(address, Post("Other words by now."), "lost", since) == lost.id
    assert await bot.platform.find(address, post, "never sent", since) is None


async def test_a_lost_post_is_found_behind_much_talk(chat, idle):
    since = time.time()
    for _ in range(120):
        await chat.say("Chatter", mention=False)
    lost = await idle.posted(key="lost")
    for _ in range(220):
        await chat.say("Chatter", mention=False)
    assert await idle.platform.find(idle.top_level(), Post(""), "lost", since) == lost.id


async def test_the_bots_emoji_are_ready_to_click_and_do_not_count(chat, idle):
    card = await idle.posted()
    for sign in (Sign.APPROVE, Sign.REJECT, Sign.APPROVE):
        await idle.platform.react(idle.top_level(), card.id, sign)
    assert card.reactions == {"✅": [chat.bot], "❌": [chat.bot]}
    voters = [chat.add_user(f"Voter {number}") for number in range(130)]
    for voter in voters:
        await chat.react(card, "❌", voter)
    assert set(await idle.platform.reactors(idle.top_level(), card.id)) == {
        (chat.qualified(voter), Sign.REJECT) for voter in voters
    }


async def test_a_long_rate_limit_is_handed_to_the_caller_and_spares_other_channels(chat, idle):
    chat.fail(429, "post", channel=chat.channel, retry_after=45, times=math.inf)
    with pytest.raises(RateLimited) as limited:
        await idle.posted()
    assert limited.value.seconds == 45
    assert await idle.posted(address=idle.top_level(chat.add_channel("other")))
    assert chat.posts() == []


async def test_a_failed_post_does_not_block_the_next(chat, idle):
    chat.fail(503, "post")
    with pytest.raises(Unavailable):
        await idle.posted()
    assert [await idle.posted()] == chat.posts()


async def test_a_missing_permission_is_named(chat, idle):
    permission = {"slack": "files:write", "discord": "Attach Files"}[chat.name]
    chat.missing.add(permission)
    with pytest.raises(MissingPermission, match=permission):
        await idle.posted(Post("", file=CHART))


async def test_a_revoked_token_names_its_setting(chat, idle):
    await idle.posted()
    chat.revoked = True
    with pytest.raises(BadToken, match=f"{chat.name.upper()}.*_TOKEN") as refusal:
        await idle.posted(key="another")
    assert not any(value in str(refusal.value) for value in chat.env.values())


async def test_a_link_leads_to_the_message(chat, bot):
    _, address = await bot.asked()
    answer = await bot.posted(address=address)
    link = await bot.platform.link(address, answer.id)
    assert link.startswith("https://")
    assert answer.id.replace(".", "") in link
    assert address.thread in link
