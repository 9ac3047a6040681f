import os
import sys

import pytest

from core.access import Scope
from core.library.reading import Unreadable


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_hidden_lock_and_ignored_files_are_skipped(encoding, put_files, documents):
    skipped = [".git/a.md", ".a.md", "~$a.docx", "a.md~", "a.tmp", "Thumbs.db", "entwürfe/a.md"]
    kept = [".github/a.md", "a.md", "keep.log"]
    await put_files(dict.fromkeys([*skipped, "x/A.LOG", *kept], "Text."))
    lines = "Entwürfe/\r\n# a comment\r\n!\r\n*.log\r\n!keep.log\r\n!.github/\r\n[z-a]\r\n"
    await put_files({".threadloreignore": lines.encode(encoding)})
    assert list(await documents()) == kept


async def test_an_unreadable_ignore_file_stops_indexing(library, folder, put_files, documents):
    (folder / ".threadloreignore").mkdir()
    await put_files({"a.md": "Text."})
    assert await documents() == {}
    assert ".threadloreignore" in (await library.folder_status(Scope())).missing


async def test_links_and_pipes_are_never_opened(library, folder, put_files, documents, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.md").write_text("Outside.")
    (folder / "door").symlink_to(tmp_path / "outside")
    (folder / "link.md").symlink_to(tmp_path / "outside/a.md")
    (folder / "inner.md").symlink_to(folder / "hr/pay.md")
    os.mkfifo(folder / "pipe.txt")
    await put_files({"hr/pay.md": "Pay."})
    assert list(await documents()) == ["hr/pay.md"]
    for path in ("door/a.md", "link.md", "inner.md", "pipe.txt"):
        with pytest.raises(Unreadable, match="left out"):
            await library.read_file(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
async def test_a_name_that_is_not_text_is_reported(library, put_files):
    await put_files({os.fsdecode(b"caf\xe9.md"): "Text.", 'it\'s 100% "odd"\n.md': "Text."})
    status = await library.folder_status(Scope())
    assert status.documents == 1 and "UTF-8" in status.failed["caf?.md"]
