import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.memory.guidelines import read_guidelines, write_insights
from tests.core.memory.team import LEAVE, OPEN

ENCODINGS = [
    (b"", "utf-8"),
    (b"", "cp1252"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
LINES = ["", "Be kind.", "# Top", "## Tone", "### Low", "```", "~~~", "<!--", "-->", "#tag", "é"]
texts = st.lists(st.sampled_from([*LINES, "## Eval Insights"]), max_size=8).map("\n".join)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("mark", "encoding"), ENCODINGS)
def test_only_the_bots_section_is_rewritten(home, mark, encoding, newline):
    def file(insights):
        text = f"# Café \t\n\n## Eval Insights\n\n{insights}\n\n## Tone\nBe kind."
        return mark + text.replace("\n", newline).encode(encoding)

    home.guidelines.write_bytes(file("old\n### Gaps\nolder"))
    home.guidelines.chmod(0o640)
    write_insights(home.guidelines, "new")
    assert home.guidelines.read_bytes() == file("new")
    assert home.guidelines.stat().st_mode & 0o777 == 0o640
    assert read_guidelines(home.guidelines).endswith("\n\n## Tone\nBe kind.")
    assert "new" not in read_guidelines(home.guidelines)


def test_comments_are_left_out_and_a_heading_in_a_fence_or_comment_is_not_the_section(home):
    own = "<!-- hint\n## Eval Insights\n-->Be brief.\n```\n## Eval Insights\nExample\n```"
    home.guidelines.write_text(own)
    write_insights(home.guidelines, "figures")
    assert home.guidelines.read_text() == f"{own}\n\n## Eval Insights\n\nfigures\n"
    assert read_guidelines(home.guidelines) == "Be brief.\n```\n## Eval Insights\nExample\n```"


def test_a_missing_file_is_made_and_a_link_stays_a_link(home, tmp_path):
    assert read_guidelines(home.guidelines) == ""
    home.guidelines.symlink_to(tmp_path / "shared.md")
    write_insights(home.guidelines, "figures")
    assert home.guidelines.is_symlink()
    assert (tmp_path / "shared.md").read_text() == "## Eval Insights\n\nfigures\n"


@given(own=st.lists(st.sampled_from(LINES), max_size=8).map("\n".join), first=texts, second=texts)
def test_no_insights_reach_the_model_or_change_the_users_text(tmp_path_factory, own, first, second):
    file = tmp_path_factory.mktemp("home") / "guidelines.md"
    file.write_text(own, encoding="utf-8")
    before = read_guidelines(file)
    write_insights(file, f"{first}\nFIRST")
    write_insights(file, f"{second}\nSECOND")
    assert file.read_text(encoding="utf-8").startswith(own)
    assert "FIRST" not in file.read_text(encoding="utf-8")
    assert read_guidelines(file) == before


async def add_card(db, text, status="confirmed", at=0):
    sql = "INSERT INTO cards (text, status, created_at, changed_at) VALUES (?, ?, 0, ?)"
    await db.execute(sql, text, status, at)


async def test_an_edit_applies_at_once_and_ends_repeats(team, home, claude_server):
    await team.ask(LEAVE)
    write_insights(home.guidelines, "Eleven questions this week.")
    assert await team.route(LEAVE) == "repeat"
    home.guidelines.write_text("Speak like a sailor.\n" + home.guidelines.read_text())
    assert await team.route(LEAVE) == "sources"
    assert "like a sailor" in claude_server.requests[-1].system
    assert "Eleven" not in claude_server.requests[-1]


async def test_a_card_approved_elsewhere_is_in_the_next_request(team, db, claude_server):
    await team.ask(LEAVE)
    await add_card(db, "Use emoji.", "candidate")
    assert await team.route(LEAVE) == "repeat"
    await add_card(db, "Name the year.")
    assert await team.route(LEAVE) == "sources"
    assert "Name the year." in claude_server.requests[-1].system
    assert "Use emoji" not in claude_server.requests[-1]


async def test_rules_past_the_budget_are_looked_up(team, db):
    await add_card(db, "Give hotel prices in euros.")
    assert (await team.desk.memory.brief(OPEN, LEAVE)).find_rules is None
    for number in range(1, 40):
        await add_card(db, f"Rule {number}: " + "be thorough " * 20, at=number)
    briefing = await team.desk.memory.brief(OPEN, LEAVE)
    assert 1 < len(briefing.rules) < 39
    assert briefing.rules[-1].startswith("Rule 39")
    assert await briefing.find_rules("hotels") == ["Give hotel prices in euros."]
