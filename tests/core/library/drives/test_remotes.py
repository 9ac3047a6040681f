import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.library.drives.remotes import Remote, parse_remote, shown, without_secrets
from core.library.drives.selection import SYSTEM_FOLDERS, never_listed
from core.library.sources.links import addresses_in, ids_in, link_below, link_by_id, path_below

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
        ("work:", Remote()),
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


@given(st.text(min_size=1), st.sampled_from(["drive", "box", "onedrive"]))
def test_each_link_that_is_written_is_read_back(path, backend):
    assert path_below(SITE, link_below(SITE, path)) == path
    assert "A1!23" in ids_in(backend, link_by_id(backend, "A1!23"))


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
