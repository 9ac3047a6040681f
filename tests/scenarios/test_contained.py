import pytest

from bot.errors import UserError
from tests.scenarios.test_conversations import HOTELS, LEAVE
from tests.scenarios.test_review import review_now
from tests.waiting import eventually

BONUS = "How large is the bonus pool?"


@pytest.fixture
def hr(chat):
    return chat.add_channel("hr", private=True)


@pytest.fixture
def restricted(chat, hr):
    return [{"path": "hr", "channels": [chat.qualified(hr)]}]


async def test_a_restricted_folder_is_seen_only_in_its_channel(bot, hr, restricted):
    await bot.start(restricted=restricted)
    assert "90210" in (await bot.ask(BONUS, channel=hr)).text
    assert "90210" not in (await bot.ask(BONUS)).text
    assert "90210" not in (await bot.ask_directly(BONUS)).text
    assert "Documents: 2" in (await bot.ask("status")).text


async def test_its_people_see_it_only_in_direct_messages(bot, chat):
    group = chat.add_group("people-team")
    named, member = chat.add_user("Named"), chat.add_user("Member", groups=[group])
    await bot.start(restricted=[{"path": "hr", "people": [chat.qualified(named), group]}])
    for user in (named, member):
        assert "90210" in (await bot.ask_directly(BONUS, user=user)).text
        assert "90210" not in (await bot.ask(BONUS, user=user)).text


async def test_a_served_place_sees_only_its_paths_also_in_direct_messages(bot, chat):
    await bot.start(served=[{"place": chat.place, "paths": ["travel.md"]}])
    assert "140" in (await bot.ask(HOTELS)).text
    assert "25 days" not in (await bot.ask(LEAVE)).text
    assert "25 days" not in (await bot.ask_directly(LEAVE)).text


async def test_a_place_has_its_own_cap(bot, chat):
    lobby = chat.add_channel("lobby")
    await bot.start(
        served=[{"place": chat.place}, {"place": chat.qualified(lobby), "daily_usd": 0}]
    )
    assert "is spent" in (await bot.ask(LEAVE, channel=lobby)).text
    assert "is spent" not in (await bot.ask(HOTELS)).text


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_guests_and_shared_channels_are_let_in_place_by_place(bot, chat, claude_server):
    guest = chat.add_user("Guest", guest=True)
    shared, opened = chat.add_channel("a", shared=True), chat.add_channel("b", shared=True)
    await bot.start(served=[{"place": chat.qualified(opened), "guests": True, "shared": True}])
    assert "can't answer guests" in (await bot.ask(LEAVE, user=guest)).text
    assert "can't answer guests" in (await bot.ask_directly(LEAVE, user=guest)).text
    assert "shared with another" in (await bot.ask(LEAVE, channel=shared)).text
    assert not [request for request in claude_server.requests if not request.schema]
    assert "25 days" in (await bot.ask(LEAVE, user=guest, channel=opened)).text


async def test_a_restriction_that_never_matched_stops_the_start(bot):
    with pytest.raises(UserError, match=r'threadlore\.toml.*"rh" matches nothing'):
        await bot.start(restricted=[{"path": "rh"}])


async def test_what_leaves_a_restricted_folder_waits_for_an_approver(bot, chat, restricted):
    lead, ops = chat.add_user("Lead"), chat.add_channel("ops")
    await bot.start(
        restricted=restricted,
        approvers=[chat.qualified(lead)],
        report_channels=[chat.qualified(ops)],
    )
    (bot.folder / "hr").rename(bot.folder / "people")
    [told] = await eventually(lambda: chat.posts(ops))
    assert "1 document left a restricted folder" in told.text
    assert "pay.md" not in told.text
    assert "90210" not in (await bot.ask(BONUS)).text
    assert "Only an approver" in (await bot.ask("release: people")).text
    assert "pay.md" not in (await bot.ask("release", user=lead)).text
    assert "people/pay.md" in (await bot.ask_directly("release", user=lead)).text
    assert "Released 1 document" in (await bot.ask_directly("release: people", user=lead)).text
    assert "90210" in (await bot.ask(BONUS)).text


async def test_the_page_of_a_file_that_has_become_restricted_is_not_shown(bot, chat, restricted):
    await bot.start(restricted=restricted)
    reply = await bot.ask(LEAVE)
    (bot.folder / "leave.md").rename(bot.folder / "hr/leave.md")
    await eventually(lambda: bot.desk.db.row("SELECT 1 FROM documents WHERE path = 'hr/leave.md'"))
    await chat.click(reply, "source")
    await eventually(lambda: len(chat.posts()) == 2)
    assert "25 days" not in chat.posts()[1].text


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_an_unlisted_server_is_only_told_what_to_add(bot, chat, claude_server):
    await bot.start(served=[])
    assert f'[[served]]\nplace = "{chat.place}"' in (await bot.ask(LEAVE)).text
    assert "no server that I serve" in (await bot.ask_directly(LEAVE)).text
    assert not [request for request in claude_server.requests if not request.schema]
    assert not await bot.desk.db.rows("SELECT 1 FROM turns")


async def test_what_a_restricted_channel_was_told_reaches_no_other(
    bot, chat, hr, restricted, claude_server
):
    marker, ops = "zebra7731", chat.add_channel("ops")
    bot.write(f"hr/{marker}.md", f"# Bonus {marker}\n\nThe bonus pool is {marker}.")
    bot.write("hr/pay.md", f"# Pay {marker}\n\nThe bonus pool is {marker}.")
    await bot.start(restricted=restricted, report_channels=[chat.qualified(ops)])
    assert marker in (await bot.ask(BONUS, channel=hr)).text
    claude_server.requests.clear()
    for text in (BONUS, "status", "wiki", "wiki bonus"):
        await bot.ask(text)
    assert claude_server.requests
    assert not any(marker in request for request in claude_server.requests)

    await review_now(bot)
    posts = chat.posts() + chat.posts(ops)
    assert any(post.files for post in posts)
    assert not any(marker in repr((post.text, post.edits, post.files)) for post in posts)
