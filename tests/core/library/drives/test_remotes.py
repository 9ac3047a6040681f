from base64 import urlsafe_b64encode
from dataclasses import replace
from uuid import UUID

import pytest

from core.library.drives.remotes import Remote, parse_remote, shown, without_secrets
from core.library.drives.selection import SYSTEM_FOLDERS, never_listed
from core.library.sources.links import (
    addresses_in,
    id_in_links,
    ids_in,
    link_below,
    link_by_id,
    path_below,
)
from core.library.sources.mirror import Manifest, Mirror, MirroredFile

CONFIGURED = {
    "g": {"type": "drive", "token": "secret"},
    "docs": {"type": "alias", "remote": "cloud:Team"},
    "loop": {"type": "alias", "remote": "loop:"},
    "cloud": {"type": "webdav", "url": "https://ann:pw@cloud.example/dav/"},
    "work": {"type": "onedrive", "drive_type": "documentLibrary"},
    "own": {"type": "onedrive", "drive_type": "personal"},
    "drop": {"type": "dropbox"},
}
IN_LIBRARY = "%2Fsites%2FHR%2FShared%20Documents"
SITE = "https://acme.sharepoint.com/sites/HR/Shared%20Documents"


@pytest.mark.parametrize(
    ("remote", "expected"),
    [
        ("g:Handbook", Remote("drive")),
        ("g,shared_with_me:", Remote("drive")),
        ("own:", Remote("onedrive")),
        ("work:", Remote("sharepoint")),
        ("docs:A b", Remote("", "https://cloud.example/dav/Team/A%20b")),
        (":webdav,url='http://host:8/x',pass=a:y", Remote("", "http://host:8/x/y")),
        ("drop:Team", Remote("", "https://www.dropbox.com/preview/Team")),
        ("loop:", Remote()),
        ("/srv/files", Remote()),
    ],
)
def test_a_remote_says_how_its_files_are_linked(remote, expected):
    assert parse_remote(remote, CONFIGURED, {}) == expected


@pytest.mark.parametrize(
    ("base", "url"),
    [
        (SITE, f"{SITE}/Pay/a%20b.docx?web=1"),
        (SITE, SITE.replace("/sites", "/:w:/r/sites") + "/Pay/a%20b.docx?d=w1&csf=1"),
        (SITE, f"{SITE}/Forms/AllItems.aspx?id={IN_LIBRARY}%2FPay%2Fa%20b%2Edocx&p=1"),
        (
            "https://www.dropbox.com/preview/Team/",
            "https://www.dropbox.com/home/Team/Pay?preview=a+b.docx",
        ),
    ],
)
def test_a_pasted_link_gives_the_path(base, url):
    [pasted] = addresses_in(f"What does this say ({url})?")
    assert path_below(base, pasted) == "Pay/a b.docx"
    assert path_below(f"{base.rstrip('/')}-old", pasted) is None


@pytest.mark.parametrize("path", ["a b/100% é.md", "a?id=/b#c&d+e", "%20/:w:/r/漢\t."])
def test_a_link_by_path_is_read_back(path):
    assert path_below(SITE, link_below(SITE, path)) == path


@pytest.mark.parametrize("backend", ["drive", "box", "onedrive"])
def test_a_link_by_id_is_read_back(backend):
    assert "A1!23" in ids_in(backend, link_by_id(backend, "A1!23"))


def test_sharepoint_goes_by_the_guid_in_the_listed_id(tmp_path):
    """The id and its GUID are the example in Microsoft Graph's reference for a driveItem."""
    listed = "b!drive#01NKDM7HMOJTVYMDOSXFDK2QJDXCDI3WUK"
    guid = "86EB4C8E-D20D-46B9-AD41-23B8868DDA8A"
    files = {
        "a b.docx": MirroredFile(version="", id=id_in_links(listed)),
        "c.pdf": MirroredFile(version="", id=id_in_links("b!drive#01" + "A" * 32)),
    }
    mirror = Mirror("hr", tmp_path / "files", SITE, remote="work:")
    mirror.manifest_file.write_text(Manifest(backend="sharepoint", files=files).model_dump_json())
    durable = f"{SITE}/a%20b.docx?d=w86eb4c8ed20d46b9ad4123b8868dda8a&web=1"
    assert [mirror.link(path) for path in files] == [durable, f"{SITE}/c.pdf"]

    without_address = replace(mirror, base_url="")
    assert without_address.link("a b.docx") == ""
    site = "https://acme.sharepoint.com"
    shared = UUID(guid).bytes_le + b"\1" + bytes(range(16))
    tokens = [urlsafe_b64encode(kind + shared).decode().rstrip("=") for kind in (b"\x11", b"!\0")]
    for pasted in (
        durable.replace("a%20b", "its%20former%20name"),
        f"{site}/:w:/r/sites/HR/_layouts/15/Doc.aspx?sourcedoc=%7B{guid}%7D&file=x.docx",
        f"{site}/sites/HR/_layouts/15/download.aspx?UniqueId={guid.replace('-', '%2D')}",
        *(f"{site}/:w:/s/HR/{token}?e=Ab12Cd" for token in tokens),
    ):
        assert without_address.named_by(pasted) == ["a b.docx"], pasted
    assert without_address.named_by(f"{site}/:w:/s/HR/{'E' * 46}?d=w{'-' * 32}") == []


@pytest.mark.parametrize(
    "message",
    [
        'Failed for ":webdav,url=\\"http://h\\",pass=hunter2:x": no',
        'Get "https://ann:hunter2@h/token?refresh_token=hunter2": refused',
        'cannot fetch token: 400 Response: {"refresh_token": "hunter2"}',
        "bad key hunter2hunter2hunter2hunter2",
    ],
)
def test_no_message_repeats_a_secret(message):
    remote = ':webdav,url="http://h",pass=hunter2:x'
    said = without_secrets(message, remote)
    assert said.startswith(message[:3])
    assert "hunter2" not in said
    assert shown(remote) == ":webdav:x"


def test_only_plainly_ignored_folders_are_never_listed():
    patterns = never_listed(["Old/", "/Top/", "a/b/", "*.tmp", "x*/", "# c/"])
    assert patterns[len(SYSTEM_FOLDERS) :] == ["Old/**", "/Top/**", "/a/b/**"]
    assert never_listed(["Old/", "!keep/Old/"]) == list(SYSTEM_FOLDERS)
