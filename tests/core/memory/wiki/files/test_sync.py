import re
import shutil

import pytest

from core.library.folder.sync.indexer import Indexer
from core.memory import evidence
from core.memory.wiki.files import source_pages, sync
from tests.core.memory.team import BONUS, DIRECT, HOTELS, HR, LEAVE, OPEN, RULE, WHOLE


async def test_wiki_files_are_written_after_the_answer(team, home):
    await team.ask(LEAVE)
    await team.ask(HOTELS)
    assert not home.wiki.exists()
    await team.settle()
    assert team.wiki_file("queries.md").index(HOTELS) < team.wiki_file("queries.md").index(LEAVE)
    assert f"“{RULE}” [[sources/leave.md.md|leave.md]], Leave (20" in team.wiki_file("wiki.md")
    assert "| [[sources/leave.md.md\\|leave.md]] | 20" in team.wiki_file("index.md")
    assert RULE in team.wiki_file("sources/leave.md.md")


async def test_wiki_files_hold_nothing_private_or_restricted(team):
    await team.learn(f"{LEAVE} Zanzibar", DIRECT)
    await team.learn(BONUS, HR)
    await team.learn(BONUS, WHOLE)
    await team.learn(f"save: {BONUS}", WHOLE)
    await team.learn(f"save: {LEAVE} Zanzibar", DIRECT)
    assert not any(
        word in team.wiki_files().lower() for word in ("zanzibar", "bonus", "90210", "pay")
    )
    assert RULE not in team.wiki_file("wiki.md")


async def test_a_move_into_a_restricted_folder_takes_all_that_was_derived(team, home):
    await team.move("travel.md", "trips/travel.md")
    await team.learn(f"save: {HOTELS}")
    assert team.wiki_files().count("140") >= 4
    await team.move("trips/travel.md", "hr/travel.md")
    await team.settle()
    assert not any(word in team.wiki_files() for word in ("140 euros", "travel.md", "trips"))
    assert len(list((home.root / "private").iterdir())) == 1


async def test_only_what_is_behind_or_missing_is_written(team, home):
    await team.learn(LEAVE)
    index = (home.wiki / "index.md").stat()
    await team.learn(LEAVE)
    assert (home.wiki / "index.md").stat().st_mtime_ns == index.st_mtime_ns
    before = team.wiki_files()
    shutil.rmtree(home.wiki)
    await team.settle()
    assert team.wiki_files() == before


async def test_odd_names_and_questions_stay_text(team, home):
    await team.change_files(
        {"a|b#[c].md": "One ![x](http://example.org/x.png)", f"{'n' * 251}.txt": "Two"}
    )
    await team.learn("Leave | days\n# heading <img src=x> [[link]]?")
    assert len(list((home.wiki / "sources").iterdir())) == 4
    assert not re.search(r"(?<!\\)!\[x]\(", team.wiki_files())
    for name, columns in (("index.md", 4), ("queries.md", 3)):
        rows = team.wiki_file(name).splitlines()[4:]
        assert {row.replace("\\|", "").count("|") for row in rows} == {columns + 1}
    assert " <img" not in team.wiki_file("queries.md")


async def test_a_file_s_name_is_no_markup_in_the_index(team):
    await team.change_files({"<img src=x>\x1b[2J.md": "One"})
    await team.settle()
    assert "img src=x" in team.wiki_file("index.md")
    assert not re.search(r"(?<!\\)<img|\x1b", team.wiki_file("index.md"))


async def test_the_wiki_looks_up_only_the_claims_that_a_change_touches(team, monkeypatch):
    await team.learn(LEAVE)
    looked_up, locate_all = [], evidence.locate_all

    async def counting(db, scope, wanted):
        looked_up.extend(wanted := list(wanted))
        return await locate_all(db, scope, wanted)

    await team.learn(HOTELS)
    monkeypatch.setattr(evidence, "locate_all", counting)
    await team.move("travel.md", "trips.md")
    await team.settle()
    assert RULE in team.wiki_file("wiki.md")
    assert "[[sources/trips.md.md|trips.md]]" in team.wiki_file("wiki.md")
    assert [one.quote[:6] for one in looked_up] == ["Hotels"]


async def test_a_file_s_name_stays_text(team):
    await team.move("leave.md", "<img src=x onerror=y>\x1b[2J\x9b.md")
    await team.learn(LEAVE)
    assert "img src=x" in team.wiki_file("index.md")
    assert not re.search(r"(?<!\\)<img|[\x1b\x9b]", team.wiki_files())


@pytest.mark.parametrize("then", ["deleted", "moved", "edited", "late"])
async def test_an_import_puts_off_the_lists_only_while_they_show_nothing_stale(
    team, monkeypatch, then
):
    await team.settle()
    monkeypatch.setattr(Indexer, "lag", 1)
    (team.folder / "new.md").write_text("Yaks are welcome.")
    await team.desk.library.indexer.sync_paths(["new.md"], live=False)
    await team.settle()
    assert "new.md" not in team.wiki_files()
    if then == "moved":
        await team.move("travel.md", "hr/travel.md")
    elif then == "late":
        monkeypatch.setattr(sync, "IMPORT_SECONDS", 0)
    else:
        await team.change_files({"travel.md": "Stay at home." if then == "edited" else None})
    await team.settle()
    assert "Yaks" in team.wiki_file("sources/new.md.md")
    assert ("140 euros" in team.wiki_files()) == (then == "late")


async def test_a_backlog_of_pages_is_dropped_when_the_scope_or_the_folder_changes(team, home):
    library, root, backlog = team.desk.library, home.wiki / "sources", source_pages.Backlog()

    async def settle(scope, seconds):
        await source_pages.settle(library, scope, root, seconds, backlog)
        return [name for name, _, _ in backlog.pages]

    assert await settle(WHOLE, -1) == ["hr/pay.md.md", "leave.md.md", "travel.md.md"]
    assert await settle(OPEN, -1) == ["leave.md.md", "travel.md.md"]
    await team.move("travel.md", "hr/travel.md")
    assert await settle(OPEN, 60) == []
    assert [page.name for page in root.rglob("*")] == ["leave.md.md"]


async def test_the_newest_document_s_deletion_is_no_growth(team):
    catalog = team.desk.library.catalog
    await team.change_files({"new.md": "Yaks are welcome."})
    before = await catalog.extent()
    await team.change_files({"new.md": None})
    assert (await catalog.extent()).last_document == before.last_document
    assert not await catalog.has_only_grown(before)
