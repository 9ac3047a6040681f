import pytest

from bot.backup import archive
from bot.mcp import clients, tokens
from bot.setup import load_setup
from bot.wiring import open_desk
from core.access import Scope
from core.store.home import Home
from tests.core.conftest import thread_workers

__all__ = ["thread_workers"]

BASE = 'search.embedding_model = ""\n# A remark.\n'
HR = '[[restricted]]\npath = "hr"\nchannels = ["slack:C0HR"]\n'


@pytest.mark.parametrize("last_saved", [BASE + HR, "[[", None], ids=["good", "broken", "lost"])
async def test_newer_restrictions_outlast_a_restore(
    last_saved, folder, home, tmp_path, monkeypatch, thread_workers
):
    async def open_documents():
        async with open_desk(load_setup(folder)) as desk:
            library = desk.library
            await library.indexer.sync()
            return [
                d.path for d in await library.catalog.documents(library.restrictions.open_scope)
            ]

    monkeypatch.setenv("THREADLORE_HOME", str(home.root))
    (folder / "hr").mkdir()
    for path in ("hr/pay.md", "hr/old.md", "open.md"):
        (folder / path).write_text(f"About {path}")
    home.settings.write_text(BASE)
    await open_documents()
    archive.back_up(home, tmp_path / "backup.zip")

    home.settings.write_text(BASE + HR)
    (folder / "hr/new.md").write_text("Written since.")
    await open_documents()
    for name in ("old.md", "new.md"):
        (folder / "hr" / name).rename(folder / name)
    await open_documents()
    (folder / "new.md").write_text("Rewritten while the service was down.")
    home.settings.write_text(last_saved) if last_saved else home.settings.unlink()

    told = []
    await archive.restore(tmp_path / "backup.zip", folder, home, True, told.append)
    assert told[0].endswith(": hr.") and told[1].startswith("2 documents left")
    assert "# A remark." in home.settings.read_text()
    assert await open_documents() == ["open.md"]


@pytest.mark.parametrize("is_split", [True, False], ids=["split", "lost"])
async def test_a_restore_gives_back_only_the_grants_that_were_last_in_force(
    is_split, folder, home, tmp_path, monkeypatch, thread_workers
):
    async def grants():
        async with open_desk(load_setup(folder)) as desk:
            assert not desk.library.restrictions.open_scope.sees("hr/reviews.md")
            return desk.gate.options.grants

    monkeypatch.setenv("THREADLORE_HOME", str(home.root))
    (folder / "hr/pay").mkdir(parents=True)
    home.settings.write_text(BASE + HR)
    in_force = await grants()
    archive.back_up(home, tmp_path / "backup.zip")
    if is_split:
        home.settings.write_text(BASE + HR.replace('"hr"', '"hr/pay"').replace("C0HR", "C0PAY"))
        in_force = await grants()
    else:
        home.settings.unlink()
    await archive.restore(tmp_path / "backup.zip", folder, home, True)
    assert await grants() == in_force


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        ('report_channels = ["slack:C1", "slack:C3"]\n', ("slack:C1", "slack:C3")),
        ("report_channels = []\n", ()),
        ('approvers = ["slack:U1"]\n', ()),
        ("", ("slack:C1", "slack:C2")),
    ],
    ids=["replaced", "emptied", "line removed", "new home"],
)
async def test_a_report_channel_that_was_dropped_does_not_come_back(
    present, expected, folder, home, db, tmp_path, monkeypatch
):
    home.settings.write_text('report_channels = ["slack:C1", "slack:C2"]\n[ocr]\nenabled = false\n')
    archive.back_up(home, tmp_path / "backup.zip")
    other, told = Home(tmp_path / "other"), []
    other.root.mkdir()
    other.settings.write_text(present)
    await archive.restore(tmp_path / "backup.zip", folder, other, True, told.append)
    monkeypatch.setenv("THREADLORE_HOME", str(other.root))
    assert load_setup(folder).settings.report_channels == expected
    assert any("slack:C2" in line for line in told) == bool(present)


@pytest.mark.parametrize("since", ["edited", "lost", "new home"])
async def test_a_folder_or_an_endpoint_that_was_taken_out_does_not_come_back(
    since, folder, home, tmp_path, monkeypatch, thread_workers
):
    def entry(name, place, more=""):
        (tmp_path / place).mkdir(exist_ok=True)
        (tmp_path / place / "a.md").write_text(f"About {place}")
        return f'[[folders]]\nname = "{name}"\npath = "{tmp_path / place}"\n{more}\n'

    async def paths(settings=None):
        if settings:
            home.settings.write_text(BASE + settings)
        async with open_desk(load_setup(folder)) as desk:
            await desk.library.indexer.sync()
            return [document.path for document in await desk.library.catalog.documents(Scope())]

    monkeypatch.setenv("THREADLORE_HOME", str(home.root))
    await paths("mcp.http = true\nmcp.port = 0\n" + entry("board", "one") + entry("wiki", "two"))
    archive.back_up(home, tmp_path / "backup.zip")
    if since == "new home":
        home = Home(tmp_path / "other")
        home.root.mkdir()
        monkeypatch.setenv("THREADLORE_HOME", str(home.root))
        await paths(entry("pages", "two"))
    else:
        tokens.create(home, clients.Client(name="editor", only=None))
        await paths(entry("wiki", "two", 'ignore = ["a.md"]') + entry("new", "three"))
    if since == "lost":
        home.settings.unlink()

    told = []
    await archive.restore(tmp_path / "backup.zip", folder, home, True, told.append)
    assert (await paths(), load_setup(folder).settings.mcp.http) == {
        "edited": (["new/a.md"], False),
        "lost": (["wiki/a.md"], True),
        "new home": (["board/a.md", "pages/a.md"], True),
    }[since]
    assert any(line.endswith("left out: board.") for line in told) == (since != "new home")
