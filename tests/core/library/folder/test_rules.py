import os
import sys

import pytest

from core.access import Scope
from core.library.folder.credentials import credential_by_name, credential_by_text
from core.library.folder.preview import preview
from core.library.folder.single_file import read_file
from core.library.folder.status import folder_status
from core.library.reading import Unreadable

# Put together here, so that no scanner takes this file for a leak.
KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "MIIEow1BAAKCAQEA" * 4
LOGINS = "Site,User,Password\nmail,ops,Tr0ub4dor&3\nbank,finance,c0rrect-h0rse\n"


@pytest.mark.parametrize(
    "name",
    [
        *(".env", ".env.production", "prod.env", "id_ed25519", "server.pem", "Team.kdbx"),
        *("passwords.txt", "Team Passwords (2024).xlsx", "Passwörter.docx", "credentials.json"),
        *("bitwarden_export_2026.csv", ".netrc", "wifi password.txt"),
    ],
)
def test_credentials_are_known_by_name(name):
    assert credential_by_name(name)


@pytest.mark.parametrize(
    "name",
    [
        *("password-policy.md", "How to reset passwords.docx", ".env.example", "id_rsa.pub"),
        *("trade secrets.txt", "credentials.pdf", "pitch.key", "environment.md"),
    ],
)
def test_a_name_that_only_mentions_them_is_none(name):
    assert credential_by_name(name) is None


@pytest.mark.parametrize(
    "text",
    [
        KEY,
        "Use " + "ghp_" + "a1B2" * 9,
        "DB_HOST=db\nDB_PASSWORD=s3cr3t-p4ss\nAPI_KEY=9f8e7d6c5b4a",
        "Bank\nUser: ops\nPassword: Tr0ub4dor&3\nMail\nUser: it\nPassword: hunter22",
        "Site | Passwort\nmail | Tr0ub4dor&3\nbank | hunter22",
    ],
)
def test_credentials_are_known_by_their_text(text):
    assert credential_by_text(text)


@pytest.mark.parametrize(
    "text",
    [
        "A key begins with -----BEGIN RSA " + "PRIVATE KEY----- and is never shared.",
        "export API_KEY=<your-key>\nexport DB_PASSWORD=$PASSWORD",
        "Password: required\nToken: optional",
        "System | Password\nMail | 12 characters\nVPN | single-sign-on\nWiki | self-service",
        "Set it to " + "ghp_" + "x" * 36,
        "token = request.headers.get('Authorization')\npassword = os.environ['DB_PASSWORD']",
        "Visitors use the guest network.\nPassword: welcome2026",
    ],
)
def test_a_page_about_credentials_is_none(text):
    assert credential_by_text(text) is None


async def test_credentials_are_listed_and_never_stored(library, shelve, documents, home):
    await shelve({".env": "A=zebra9", "it/sites.csv": LOGINS, "deploy.key": KEY, "a.md": "Fine."})
    held = (await folder_status(library, Scope())).held_back
    assert list(held) == [".env", "deploy.key", "it/sites.csv"]
    assert list(await documents()) == ["a.md"]
    stored = b"".join(file.read_bytes() for file in home.root.rglob("*") if file.is_file())
    assert b"Fine." in stored
    assert not any(secret in stored for secret in (b"zebra9", b"Tr0ub4dor", b"MIIEow"))


async def test_only_a_line_that_names_a_credential_lets_it_in(shelve, documents, finds):
    await shelve({".env": "A=zebra", "it/sites.csv": LOGINS, "copy.csv": LOGINS, "a.md": "Fine."})
    await shelve({".threadloreignore": "!*.csv\n!it/\n"})
    assert list(await documents()) == ["a.md"]
    await shelve({".threadloreignore": "!it/sites.csv\n!.env\n"})
    assert list(await documents()) == [".env", "a.md", "it/sites.csv"]
    assert await finds("zebra") == [".env"]
    await shelve({".threadloreignore": None})
    assert list(await documents()) == ["a.md"]


async def test_a_document_that_becomes_a_credential_leaves_the_index(shelve, finds):
    await shelve({"notes.txt": "Parking is free."})
    await shelve({"notes.txt": f"Parking is free.\n{KEY}"})
    assert await finds("parking") == []
    await shelve({"notes.txt": "Parking is free."})
    assert await finds("parking") == ["notes.txt"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_hidden_lock_and_ignored_files_are_skipped(encoding, shelve, documents):
    skipped = [".git/a.md", ".a.md", "~$a.docx", "a.md~", "a.tmp", "Thumbs.db", "entwürfe/a.md"]
    kept = [".github/a.md", "a.md", "keep.log"]
    await shelve(dict.fromkeys([*skipped, "x/A.LOG", *kept], "Text."))
    lines = "Entwürfe/\r\n# a comment\r\n!\r\n*.log\r\n!keep.log\r\n!.github/\r\n[z-a]\r\n"
    await shelve({".threadloreignore": lines.encode(encoding)})
    assert list(await documents()) == kept


async def test_an_unreadable_ignore_file_stops_indexing(library, folder, shelve, documents):
    (folder / ".threadloreignore").mkdir()
    await shelve({"a.md": "Text."})
    assert await documents() == {}
    assert ".threadloreignore" in (await folder_status(library, Scope())).missing


async def test_links_and_pipes_are_never_opened(library, folder, shelve, documents, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.md").write_text("Outside.")
    (folder / "door").symlink_to(tmp_path / "outside")
    (folder / "link.md").symlink_to(tmp_path / "outside/a.md")
    (folder / "inner.md").symlink_to(folder / "hr/pay.md")
    os.mkfifo(folder / "pipe.txt")
    await shelve({"hr/pay.md": "Pay."})
    assert list(await documents()) == ["hr/pay.md"]
    for path in ("door/a.md", "link.md", "inner.md", "pipe.txt"):
        with pytest.raises(Unreadable, match="left out"):
            await read_file(library, path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
async def test_a_name_that_is_not_text_is_reported(library, shelve):
    await shelve({os.fsdecode(b"caf\xe9.md"): "Text.", 'it\'s 100% "odd"\n.md': "Text."})
    status = await folder_status(library, Scope())
    assert status.documents == 1 and "UTF-8" in status.failed["caf?.md"]


async def test_a_file_is_read_without_an_index(library, folder, db, tmp_path):
    (folder / "a.md").write_text("# Leave\n\nTwenty days.")
    (tmp_path / "way").symlink_to(folder)
    for path in ("a.md", "./x/../a.md", folder / "a.md", tmp_path / "way/a.md"):
        assert (await read_file(library, path)).text == "Leave\nTwenty days."
    assert await db.rows("SELECT * FROM contents") == []


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../outside.md", "outside the folder"),
        ("none.md", "no such file"),
        ("a\0.md", "no such file"),
        ("it", "a folder"),
        (".", "a folder"),
        ("it/sites.csv", "held back.*!it/sites.csv"),
        (".env", "held back"),
        ("drafts/a.md", "named in .threadloreignore"),
        ("empty.md", "empty"),
    ],
)
async def test_reading_is_refused_with_the_cause(path, cause, library, shelve):
    files = {"it/sites.csv": LOGINS, ".env": "A=1", "drafts/a.md": "Text.", "empty.md": ""}
    await shelve(files | {".threadloreignore": "drafts", "../outside.md": "Text."})
    with pytest.raises(Unreadable, match=cause):
        await read_file(library, path)


async def test_a_preview_says_what_indexing_then_does(library, folder, shelve):
    files = {"a.md": "Twenty days.", "b.csv": LOGINS, ".env": "A=1", "c.pdf": "x", "~$d.docx": "x"}
    for path, text in files.items():
        (folder / path).write_text(text)
    shown = await preview(folder, library.options)
    assert [(s.path, s.bytes, s.passages, s.characters) for s in shown.indexed] == [
        ("a.md", 12, 1, 12)
    ]
    assert list(shown.skipped) == ["~$d.docx"]
    assert sorted(file.name for file in folder.iterdir()) == sorted(files)
    await shelve({})
    status = await folder_status(library, Scope())
    assert (shown.held_back, shown.failed) == (status.held_back, status.failed)
