import io
import random
import time

import pytest
from PIL import Image

from core.access import Scope
from core.library import attachment_ranking
from core.library.library import LibraryOptions

HERE, THERE = Scope("slack:C1:1"), Scope("slack:C1:2")
NOTES = b"# Lunch\n\nAt noon.\n\n# Parking\n\nCars go behind the mill.\n\n# Keys\n\nAt the desk."


@pytest.fixture
def library_options():
    return LibraryOptions(reading={"max_file_mb": 5}, search={"embedding_model": ""})


async def test_an_attachment_belongs_to_its_session_alone(library, folder, home):
    added = await library.attachments.add(HERE, "m1", "ann", "../../notes.md", NOTES)
    assert await library.attachments.add(HERE, "m1", "ann", "../../notes.md", NOTES) == added
    assert await library.attachments.of(HERE) == [added]
    assert [passage.locator for passage in added.passages] == ["Lunch", "Parking", "Keys"]
    assert await library.attachments.of(THERE) == await library.attachments.of(Scope()) == []
    await library.indexer.sync()
    assert await library.search.find(HERE, "mill") == []
    assert not list(folder.parent.rglob("*.md"))


async def test_passages_are_ranked_for_the_question(library):
    await library.attachments.add(HERE, "m1", "ann", "notes.md", NOTES)
    for question, first in (("Where does my car go?", "Parking"), ("Summarise", "Lunch")):
        ((_, passage),) = await library.attachments.best(HERE, question, limit=1)
        assert passage.locator == first
    assert await library.attachments.best(THERE, "car") == []


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("tool.exe", b"MZ\0", "unsupported"),
        ("empty.txt", b"", "empty"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0", "damaged"),
        ("large.txt", b"a" * (5 * 2**20 + 1), "more than 5 MB"),
        (".env", b"A=1", "held back"),
        ("notes.txt", b"ghp_" + b"a1B2" * 9, "held back"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_attachment_is_kept_with_its_cause(name, data, cause, library):
    added = await library.attachments.add(HERE, "m1", "ann", name, data)
    assert cause in added.problem and (added.passages, added.picture) == ([], None)


@pytest.mark.parametrize(
    ("size", "kind", "shown"),
    [((9000, 90), "BMP", ("PNG", (2000, 20))), ((1200, 1000), "PNG", ("JPEG", (1200, 1000)))],
)
async def test_a_picture_is_made_fit_for_the_model(size, kind, shown, library):
    data, noise = io.BytesIO(), random.Random(0).randbytes(size[0] * size[1] * 3)
    Image.frombytes("RGB", size, noise).save(data, kind)
    added = await library.attachments.add(HERE, "m1", "ann", f"a.{kind}", data.getvalue())
    image = Image.open(io.BytesIO(added.picture.data))
    assert (image.format, image.size) == shown
    assert added.picture.media_type == image.get_format_mimetype() and added.problem is None


async def test_attachments_are_removed_by_message_person_and_age(library, home):
    attachments = library.attachments
    for scope, message, person in [(HERE, "1", "a"), (HERE, "2", "b"), (HERE, "3", "a")]:
        await attachments.add(scope, message, person, "a.txt", b"Text.")
    await attachments.add(THERE, "4", "a", "a.txt", b"Text.")
    assert await attachments.remove_message("1") == 1
    assert await attachments.remove_person("b") == 1
    assert [attachment.message for attachment in await attachments.of(HERE)] == ["3"]
    assert await attachments.remove_before(time.time() - 60) == 0
    (home.root / ".attachment-left").mkdir()
    assert await attachments.remove_before(time.time() + 60) == 2
    assert not (home.root / ".attachment-left").exists()


async def test_ranking_in_batches_gives_the_same_order(library, monkeypatch):
    await library.attachments.add(HERE, "m1", "ann", "notes.md", NOTES)
    await library.attachments.add(HERE, "m2", "ann", "more.md", b"The mill has keys.")
    whole = await library.attachments.best(HERE, "keys of the mill")
    monkeypatch.setattr(attachment_ranking, "BATCH", 2)
    assert await library.attachments.best(HERE, "keys of the mill") == whole
    assert [passage.locator for _, passage in whole] == ["beginning", "Parking", "Keys", "Lunch"]
