"""A file type that gets a reader is read in an existing home, and when attached in a chat."""

import io

import pytest
from PIL import Image
from pillow_heif import from_pillow

from core.access import Scope
from core.library.library import LibraryOptions
from tests.core.library.readers.files import zipped

EXPORT = zipped({"Laptops.md": "Laptops last 40 months.", ".env": "KEY=hunter2-9x"})


@pytest.fixture
def library_options():
    return LibraryOptions(search={"embedding_model": ""})


async def test_a_file_that_older_readers_refused_is_read_after_an_upgrade(library, folder):
    (folder / "wiki.zip").write_bytes(EXPORT)
    await library.indexer.sync()
    await library.db.execute("DELETE FROM passages")
    await library.db.execute(
        "UPDATE contents SET problem = 'unsupported file type (.zip)', "
        "reader = '0' || substr(reader, instr(reader, '-'))"
    )
    await library.indexer.sync()
    (hit,) = await library.search.find(Scope(), "40 months", limit=1)
    assert (hit.document.path, hit.passage.locator) == ("wiki.zip", "Laptops.md")


async def test_a_zip_and_a_heic_photo_can_be_attached(library):
    scope, photo = Scope("slack:C1:1"), io.BytesIO()
    from_pillow(Image.new("RGB", (64, 64), "white")).save(photo)
    archive = await library.attachments.add(scope, "m1", "ann", "wiki.zip", EXPORT)
    assert archive.passages[0].text == "Laptops.md\nLaptops last 40 months."
    assert "hunter2" not in str(archive)
    added = await library.attachments.add(scope, "m1", "ann", "IMG_1.HEIC", photo.getvalue())
    assert added.picture.media_type == "image/png"
