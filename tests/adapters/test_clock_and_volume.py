import time

import pytest

from core.chat.clock import skew_of
from core.chat.posts import Post


async def test_a_post_is_found_although_the_hosts_clock_is_fast(chat, idle):
    chat.set_clock_back(420)
    since = time.time()
    posted = await idle.posted()
    assert await idle.platform.find(idle.top_level(), Post(""), "key", since) == posted.id
    assert skew_of(idle.platform) == pytest.approx(420, abs=30)


async def test_a_question_is_caught_up_among_1100_messages_on_either_side(chat, idle):
    async def chatter():
        for _ in range(1100):
            await chat.say("Chatter", mention=False)

    chat.deaf = True
    await chatter()
    since = time.time() - 0.002
    question = await chat.say("How much leave do I get?")
    await chatter()
    assert [message.id for message in await idle.platform.missed(since, [], 1)] == [question.id]
