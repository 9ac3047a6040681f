from core.access import Scope
from core.library.folder.preview import preview_folder
from tests.core.library.folder.test_secret_detection import LOGINS


async def test_a_preview_says_what_indexing_then_does(library, folder, put_files):
    files = {"a.md": "Twenty days.", "b.csv": LOGINS, ".env": "A=1", "c.pdf": "x", "~$d.docx": "x"}
    for path, text in files.items():
        (folder / path).write_text(text)
    shown = await preview_folder(folder, library.options.reading)
    assert [(s.path, s.bytes, s.passages, s.characters) for s in shown.indexed] == [
        ("a.md", 12, 1, 12)
    ]
    assert list(shown.skipped) == ["~$d.docx"]
    assert sorted(file.name for file in folder.iterdir()) == sorted(files)
    await put_files({})
    status = await library.folder_status(Scope())
    assert (shown.held_back, shown.failed) == (status.held_back, status.failed)
