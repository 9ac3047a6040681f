import pytest

from bot.doctor.findings import as_text
from bot.doctor.live_checks import check_platform
from bot.doctor.post_checks import check_posting
from core.dispatch.access_settings import AccessOptions
from tests.adapters.conftest import chat, idle

__all__ = ["chat", "idle"]


async def failed_steps(chat, idle, channel):
    found = await check_posting(idle.platform, chat.qualified(channel))
    return [finding.subject.rpartition(", ")[2] for finding in found if finding.fix]


async def test_every_step_works_and_nothing_is_left(chat, idle):
    assert await failed_steps(chat, idle, chat.channel) == []
    assert [said.deleted for said in chat.messages.values()] == [True] * 4


async def test_a_refused_upload_is_named_and_the_message_is_still_deleted(chat, idle):
    chat.missing |= {"files:write", "Attach Files"}
    assert await failed_steps(chat, idle, chat.channel) == ["upload", "read back"]
    assert not chat.posts()


async def test_a_channel_that_the_bot_is_not_in_fails_once(chat, idle):
    assert await failed_steps(chat, idle, chat.add_channel("closed", joined=False)) == ["post"]


@pytest.mark.parametrize(("seconds", "named"), [(0, False), (420, True)])
async def test_a_wrong_clock_is_named(chat, idle, seconds, named):
    chat.set_clock_back(seconds)
    found = await check_platform(idle.platform, AccessOptions())
    assert any("seconds ahead of" in as_text(finding) for finding in found) == named
