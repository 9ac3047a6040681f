import io

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from PIL import Image

from core.access import Scope
from core.library.library import LibraryOptions, open_library
from core.library.readers import registry
from tests.core.library.readers.files import docx, sample, zipped
from tests.core.library.readers.pictures import png, word_with
from tests.waiting import eventually


def scan(kind="PNG"):
    data = io.BytesIO()
    Image.linear_gradient("L").save(data, kind)
    return data.getvalue()


@pytest.fixture
async def engine():
    async def recognise(request):
        await request.read()
        server.pages += server.status == 200
        results = [{"text": server.text, "bbox": [10, 10, 200, 24]}]
        return web.json_response({"results": results}, status=server.status)

    app = web.Application(client_max_size=2**25)
    app.router.add_post("/", recognise)
    async with TestServer(app) as server:
        server.pages, server.status, server.text = 0, 200, "Invoice for one zebra"
        yield server


@pytest.fixture
def library_options(engine):
    ocr = {"server_url": str(engine.make_url("/"))}
    return LibraryOptions(search={"embedding_model": ""}, ocr=ocr)


async def test_ocr_comes_behind_and_is_done_once(
    library, folder, put_files, finds, documents, engine, monkeypatch
):
    await put_files({"scan.png": scan(), "copy.png": scan()})
    status = await library.folder_status(Scope())
    assert (engine.pages, status.ocr_waiting, status.failed) == (0, 1, {})
    progress = []
    await library.indexer.finish(vectors=False, on_progress=lambda *both: progress.append(both))
    assert progress == [(0, 1), (1, 1)]
    assert (await documents())["scan.png"].problem is None

    monkeypatch.setattr(registry, "READER_VERSION", registry.READER_VERSION + 1)
    (folder / "scan.png").rename(folder / "invoice.png")
    await put_files({"copy.png": None})
    assert await finds("zebra") == ["invoice.png"]
    await library.indexer.finish()
    assert (await library.read_file("invoice.png")).text == engine.text
    assert engine.pages == 1


async def test_a_server_that_is_down_fails_no_file(library, put_files, finds, engine):
    engine.status = 503
    await put_files({"scan.png": scan()})
    await library.indexer.finish()
    status = await library.folder_status(Scope())
    assert (status.ocr_waiting, status.failed) == (1, {}) and "503" in status.ocr_problem
    engine.status = 200
    await library.indexer.finish()
    assert await finds("zebra") == ["scan.png"]


async def test_a_page_that_ocr_refuses_is_not_tried_in_a_loop(library, put_files, engine):
    engine.status = 422
    await put_files({"scan.png": scan()})
    await library.indexer.finish()
    status = await library.folder_status(Scope())
    assert status.ocr_waiting == 0 and "422" in status.failed["scan.png"]


async def test_scans_wait_while_ocr_is_off(library, folder, home, db, finds):
    (folder / "scan.png").write_bytes(scan())
    off = LibraryOptions(search={"embedding_model": ""}, ocr={"enabled": False})
    async with open_library(folder, home, db, off) as without:
        await without.indexer.sync()
        await without.indexer.finish()
        assert "turned off" in (await without.folder_status(Scope())).failed["scan.png"]
    await library.indexer.finish()
    assert await finds("zebra") == ["scan.png"]


async def test_a_scanned_credential_is_held_back(library, put_files, documents, engine, db):
    engine.text = "ghp_" + "a1B2" * 9
    await put_files({"scan.png": scan()})
    await library.indexer.finish()
    await put_files({})
    await library.indexer.finish()
    assert await documents() == {} and await db.rows("SELECT * FROM scanned_pages") == []
    assert list((await library.folder_status(Scope())).held_back) == ["scan.png"]
    assert engine.pages == 1


async def test_the_service_reads_a_scan_that_is_dropped_in(folder, finds, watching):
    (folder / "scan.png").write_bytes(scan())
    assert await eventually(lambda: finds("zebra")) == ["scan.png"]


async def test_an_attached_scan_is_read_and_leaves_no_trace(library, engine, db):
    attachment = await library.attachments.add(Scope("s"), "m", "p", "scan.pdf", scan("PDF"))
    assert [passage.text for passage in attachment.passages] == [engine.text]
    assert await db.rows("SELECT * FROM scanned_pages") == []


@pytest.mark.parametrize("picture", ["word/media/image1.png", "word/media/image1.jpeg"])
async def test_a_scan_that_was_pasted_into_a_word_file_is_read(picture, library, put_files, engine):
    page = io.BytesIO()
    Image.linear_gradient("L").resize((600, 800)).save(page, picture.rpartition(".")[2])
    parts = {picture: page.getvalue(), "word/media/logo.png": scan(), "word/media/a.emf": "x"}
    await put_files({"lease.docx": zipped(parts, docx("<w:p/>"))})
    await put_files({"policy.docx": zipped(parts, sample("policy.docx"))})
    await library.indexer.finish(vectors=False)
    (hit,) = await library.search.find(Scope(), "zebra")
    assert (hit.document.path, hit.passage.locator, engine.pages) == ("lease.docx", "picture 1", 1)


async def test_a_picture_among_the_text_of_a_word_file_is_read(library, put_files, engine):
    await put_files({"returns.docx": word_with({"image1.png": png()})})
    (waiting,) = await library.catalog.documents(Scope())
    assert waiting.problem == "has a picture that may hold text, and OCR is still to come"
    await library.indexer.finish(vectors=False)
    (hit,) = await library.search.find(Scope(), "zebra")
    assert "⟦picture 1⟧\nText in picture 1: Invoice for one zebra" in hit.passage.text
    assert hit.document.problem is None


async def test_an_attachment_waits_for_the_ocr_of_only_its_first_pictures(library, engine):
    data = word_with({f"image{number}.png": png() for number in range(1, 11)})
    attachment = await library.attachments.add(Scope(session="a"), "b", "c", "d.docx", data)
    assert (engine.pages, attachment.problem) == (8, None)
    assert "⟦picture 10⟧" in attachment.passages[-1].text
