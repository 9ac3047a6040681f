import pytest

from core.agent.prompt import OUTDATED
from tests.core.memory.team import DOCUMENTS, HOTELS, LEAVE

EDITED = {"leave.md": DOCUMENTS["leave.md"].replace("25", "28")}


@pytest.mark.parametrize("change", [EDITED, {"leave.md": None}])
async def test_a_reply_gets_a_line_while_its_quote_is_gone(team, change):
    await team.learn(HOTELS)
    untouched = team.key
    await team.learn(LEAVE)
    await team.change_files(change)
    await team.settle()
    assert "has since changed" in await team.remark(team.key)
    assert await team.remark(untouched) == ""
    await team.change_files(DOCUMENTS)
    await team.settle()
    assert await team.remark(team.key) == ""


async def test_a_move_or_an_edit_elsewhere_is_no_change(team):
    await team.ask(LEAVE)
    await team.move("leave.md", "staff/leave.md")
    await team.change_files({"staff/leave.md": "# New\n\nFirst.\n\n" + DOCUMENTS["leave.md"]})
    await team.settle()
    assert await team.remark(team.key) == ""


async def test_a_new_parser_is_no_change(team, db):
    await team.learn(LEAVE)
    await db.execute("UPDATE passages SET text = replace(text, '25 days', '25days')")
    await db.execute("UPDATE contents SET revision = revision + 1")
    await team.change_files({"menu.md": "Soup."})
    await team.settle()
    assert await team.remark(team.key) == ""
    assert await team.claims(LEAVE) == []


@pytest.mark.parametrize("settings", [{"memory": {"remarks_per_minute": 2}}])
async def test_remarks_are_bounded_in_age_and_rate(team, db):
    keys = [team.key for _ in range(4) if await team.ask(LEAVE)]
    await db.execute("UPDATE traces SET at = at - 31 * 86400 WHERE message = ?", keys[0])
    await team.change_files(EDITED)
    for _ in range(2):
        await team.settle()
        assert [bool(await team.remark(key)) for key in keys] == [False, False, True, True]
    await db.execute("UPDATE replies SET remarked_at = remarked_at - 61")
    await team.settle()
    assert [bool(await team.remark(key)) for key in keys] == [False, True, True, True]


async def test_an_earlier_turn_is_marked_in_the_very_next_request(team, claude_server):
    await team.ask(LEAVE, thread="a")
    await team.ask(HOTELS, thread="a")
    assert OUTDATED not in claude_server.requests[-1].text
    await team.change_files(EDITED)
    await team.ask("Are you sure?", thread="a")
    turns = claude_server.requests[-1].text.split("<turn")[1:]
    assert [OUTDATED in turn for turn in turns] == [False, True, False, False]


async def test_a_turn_is_not_marked_when_its_file_is_only_read_again(team, db, claude_server):
    await team.ask(LEAVE, thread="a")
    await db.execute("UPDATE passages SET text = replace(text, '25 days', '25 | days')")
    await team.ask("Are you sure?", thread="a")
    assert not any(OUTDATED in turn for turn in claude_server.requests[-1].text.split("<turn")[1:])


async def test_an_edited_file_is_judged_once_its_second_pass_is_done(team, db):
    await team.learn(LEAVE)
    await team.change_files(EDITED)
    await db.execute("INSERT INTO page_layouts (content, page) SELECT hash, 1 FROM contents")
    await team.settle()
    assert await team.remark(team.key) == ""
    await db.execute("UPDATE page_layouts SET is_waiting = 0")
    await team.change_files({"menu.md": "Soup."})
    await team.settle()
    assert "has since changed" in await team.remark(team.key)
