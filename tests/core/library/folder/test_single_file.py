import pytest

from core.library.reading import Unreadable
from tests.core.library.folder.test_secret_detection import LOGINS


async def test_a_file_is_read_without_an_index(library, folder, db, tmp_path):
    (folder / "a.md").write_text("# Leave\n\nTwenty days.")
    (tmp_path / "way").symlink_to(folder)
    for path in ("a.md", "./x/../a.md", folder / "a.md", tmp_path / "way/a.md"):
        assert (await library.read_file(path)).text == "Leave\nTwenty days."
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
async def test_reading_is_refused_with_the_cause(path, cause, library, put_files):
    files = {"it/sites.csv": LOGINS, ".env": "A=1", "drafts/a.md": "Text.", "empty.md": ""}
    await put_files(files | {".threadloreignore": "drafts", "../outside.md": "Text."})
    with pytest.raises(Unreadable, match=cause):
        await library.read_file(path)
