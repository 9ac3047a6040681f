import pytest

from core.access import Scope
from core.library.secret_detection import credential_by_name, credential_by_text

# Put together here, so that no scanner takes this file for a leak.
KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "MIIEow1BAAKCAQEA" * 4
LOGINS = "Site,User,Password\nmail,ops,Tr0ub4dor&3\nbank,finance,c0rrect-h0rse\n"


@pytest.mark.parametrize(
    "name",
    [
        ".env",
        ".env.production",
        "prod.env",
        "id_ed25519",
        "server.pem",
        "Team.kdbx",
        "passwords.txt",
        "Team Passwords (2024).xlsx",
        "Passwörter.docx",
        "credentials.json",
        "bitwarden_export_2026.csv",
        ".netrc",
        "wifi password.txt",
    ],
)
def test_credentials_are_known_by_name(name):
    assert credential_by_name(name)


@pytest.mark.parametrize(
    "name",
    [
        "password-policy.md",
        "How to reset passwords.docx",
        ".env.example",
        "id_rsa.pub",
        "trade secrets.txt",
        "credentials.pdf",
        "pitch.key",
        "environment.md",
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


async def test_credentials_are_listed_and_never_stored(library, put_files, documents, home):
    await put_files(
        {".env": "A=zebra9", "it/sites.csv": LOGINS, "deploy.key": KEY, "a.md": "Fine."}
    )
    held = (await library.folder_status(Scope())).held_back
    assert list(held) == [".env", "deploy.key", "it/sites.csv"]
    assert list(await documents()) == ["a.md"]
    stored = b"".join(file.read_bytes() for file in home.root.rglob("*") if file.is_file())
    assert b"Fine." in stored
    assert not any(secret in stored for secret in (b"zebra9", b"Tr0ub4dor", b"MIIEow"))


async def test_only_a_line_that_names_a_credential_lets_it_in(put_files, documents, finds):
    await put_files(
        {".env": "A=zebra", "it/sites.csv": LOGINS, "copy.csv": LOGINS, "a.md": "Fine."}
    )
    await put_files({".threadloreignore": "!*.csv\n!it/\n"})
    assert list(await documents()) == ["a.md"]
    await put_files({".threadloreignore": "!it/sites.csv\n!.env\n"})
    assert list(await documents()) == [".env", "a.md", "it/sites.csv"]
    assert await finds("zebra") == [".env"]
    await put_files({".threadloreignore": None})
    assert list(await documents()) == ["a.md"]


async def test_a_document_that_becomes_a_credential_leaves_the_index(put_files, finds):
    await put_files({"notes.txt": "Parking is free."})
    await put_files({"notes.txt": f"Parking is free.\n{KEY}"})
    assert await finds("parking") == []
    await put_files({"notes.txt": "Parking is free."})
    assert await finds("parking") == ["notes.txt"]
