"""The operator's commands, with further folders and drives."""

import tomllib

from bot.init import remotes
from bot.setup import load_setup
from core.library.drives.rclone import Rclone
from tests.core.conftest import ThreadWorkers
from tests.servers.webdav import drive

__all__ = ["drive"]


def add(home, **entry):
    lines = "".join(f'{key} = "{value}"\n' for key, value in entry.items())
    home.settings.write_text(f"{home.settings.read_text()}\n[[folders]]\n{lines}")


async def test_a_drive_is_offered_checked_indexed_and_emptied(
    threadlore, drive, folder, home, monkeypatch
):
    monkeypatch.setattr("core.library.folder.preview.Workers", ThreadWorkers)
    for step in ("key", "platforms", "approvers", "report_channels", "send_files", "owners"):
        monkeypatch.setattr(f"bot.init.steps.choose_{step}", lambda setup: None)
    monkeypatch.setattr("bot.init.restricted_folders.choose_restricted", lambda setup: None)
    drive.write({"Docs/a.md": "Alpaca."})
    (folder / "docs").mkdir()
    answers = ["y", "9", "1", "Nowhere", "1", "Docs", "", "1", "Docs", "handbook", ""]
    finished = await threadlore("init", "--folder", folder, stdin="\n".join(answers) + "\n")
    assert finished.out.count("Not added") == 2, finished.out
    assert tomllib.loads(home.settings.read_text())["folders"] == [
        {"name": "handbook", "remote": "team:Docs"}
    ]

    assert "Drive handbook: team:Docs, entries at its top: 1" in (await threadlore("doctor")).out
    indexed = await threadlore("index", "--no-vectors")
    assert "Drive handbook: documents: 1, last synced" in indexed.out
    drive.write({"Docs/a.md": None})
    refused = await threadlore("index", "--no-vectors")
    assert refused.status == 1
    assert "documents: 1" in refused.out
    assert "--accept-empty" in refused.out
    accepted = await threadlore("index", "--no-vectors", "--accept-empty", "handbook", "--json")
    assert accepted.json["folders"][0]["documents"] == 0


def test_init_asks_for_the_address_of_a_drive_that_gives_no_links(
    threadlore, folder, home, monkeypatch
):
    class SharePoint(Rclone):
        async def _run(self, command, *_):
            said = {"listremotes": "work:", "config": '{"work": {"type": "onedrive"}}'}
            return said.get(command[0], "[]").encode()

    answers = ["1", "", "", "acme.sharepoint.com", "1", "", "", "https://acme.example/HR", ""]
    monkeypatch.setattr(remotes, "Rclone", SharePoint)
    monkeypatch.setattr(remotes, "ask", lambda _: answers.pop(0))
    remotes.choose_remotes(load_setup(folder))
    assert tomllib.loads(home.settings.read_text())["folders"] == [
        {"name": "work", "remote": "work:", "base_url": "https://acme.example/HR"}
    ]


async def test_a_collision_and_a_backup_into_a_further_folder_are_refused(
    threadlore, folder, home, tmp_path
):
    (wiki := tmp_path / "wiki").mkdir()
    (folder / "Wiki").mkdir()
    add(home, name="wiki", path=wiki)
    for command in (["index"], ["search", "leave"]):
        finished = await threadlore(*command)
        assert finished.status == 1
        assert '[[folders]]: The name "wiki" collides' in finished.err
    for command in ("backup", "export"):
        assert "in the shared folder" in (await threadlore(command, wiki)).err
    assert not list(wiki.iterdir())


async def test_a_pasted_link_names_its_document_even_without_a_key(threadlore, home, tmp_path):
    (wiki := tmp_path / "wiki").mkdir()
    (wiki / "interns.md").write_text("Interns get 9 days of leave a year.")
    add(home, name="wiki", path=wiki, base_url="https://wiki.example")
    asked = await threadlore("query", "Days of leave in https://wiki.example/interns.md?", "--json")
    assert [citation["path"] for citation in asked.json["citations"]] == ["wiki/interns.md"]
