import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from structlog.testing import capture_logs

from core.access import Scope
from core.library.ocr.scans import OcrOptions
from core.library.ocr.server import OcrUnavailable, ask_server
from core.library.reading import Unreadable
from tests.core.library.ocr.conftest import KEY
from tests.core.library.readers.files import pdf, scanned, with_scan

TYPED = pdf([(20, 40, "Typed page")], size=(200, 100))
MIXED = with_scan(TYPED, scanned(TYPED))


async def texts(library, path):
    document = await library.catalog.document(Scope(), path)
    passages = await library.catalog.passages(Scope(), document)
    return [(passage.page, passage.text) for passage in passages], document.problem


async def test_only_scanned_pages_are_sent_and_only_once(library_with, ocr_server, folder):
    (folder / "deal.pdf").write_bytes(MIXED)
    async with library_with(server_url=ocr_server.url) as library:
        await library.indexer.sync()
        assert (await texts(library, "deal.pdf"))[0] == [(1, "Typed page")]
        assert not ocr_server.pages
        await library.indexer.finish(vectors=False)
        (folder / "copy.pdf").write_bytes(MIXED)
        await library.indexer.sync()
        await library.indexer.finish(vectors=False)
        assert await texts(library, "copy.pdf") == (
            [(1, "Typed page"), (2, "Signed in Lyon")],
            None,
        )
        assert "Signed in Lyon" in (await library.read_file("deal.pdf")).text
    assert [page[:4] for page in ocr_server.pages] == [b"\x89PNG"]


@pytest.mark.parametrize("label", ["North", ""])
async def test_a_scanned_table_with_gaps_is_said_to_be_in_doubt(
    library_with, ocr_server, folder, label
):
    rows = [
        ["Region", "Sales", "Cost"],
        ["South", "30", "9"],
        [label, "12", "5"],
        ["West", "7", "2"],
    ]
    ocr_server.reply = {
        "results": [
            {"text": text, "bbox": [40 + 300 * x, 40 + 40 * y, 140 + 300 * x, 65 + 40 * y]}
            for y, row in enumerate(rows)
            for x, text in enumerate(row)
            if text
        ]
    }
    (folder / "a.png").write_bytes(scanned(TYPED))
    async with library_with(server_url=ocr_server.url) as library:
        await library.indexer.sync()
        await library.indexer.finish(vectors=False)
        ((_, text),), _ = await texts(library, "a.png")
    assert "South | 30" in text
    assert text.endswith("may be out of place⟧") == (not label)


async def test_an_outage_is_explained_without_the_key_and_passes(
    library_with, ocr_server, folder, caplog
):
    (folder / "deal.pdf").write_bytes(MIXED)
    ocr_server.status = 503
    async with library_with(server_url=ocr_server.url) as library:
        with capture_logs() as logs:
            await library.indexer.sync()
            await library.indexer.finish(vectors=False)
            problem = (await library.read_file("deal.pdf")).problem
        record = str([tuple(row) for row in await library.db.rows("SELECT * FROM state")])
        assert "HTTP 503" in problem and "HTTP 503" in record
        assert KEY not in str([logs, caplog.text, problem, record, library.options])
    ocr_server.status = 200
    async with library_with(server_url=ocr_server.url) as library:
        await library.indexer.finish(vectors=False)
        assert (await texts(library, "deal.pdf"))[0][-1] == (2, "Signed in Lyon")


async def test_with_ocr_off_nothing_is_sent_and_the_cause_is_given(
    library_with, ocr_server, folder
):
    (folder / "photo.png").write_bytes(scanned(TYPED))
    async with library_with(enabled=False, server_url=ocr_server.url) as library:
        with pytest.raises(Unreadable, match="scanned, and OCR is turned off"):
            await library.read_file("photo.png")
    assert not ocr_server.pages


async def test_a_refused_page_is_the_files_problem_and_a_bad_reply_the_servers(ocr_server):
    ocr_server.reply = {"words": []}
    with pytest.raises(OcrUnavailable, match="does not follow the protocol"):
        await ask_server(ocr_server.url, b"png", 100)
    ocr_server.status = 413
    with pytest.raises(Unreadable, match="refused it with HTTP 413"):
        await ask_server(ocr_server.url, b"png", 100)


async def test_no_failure_quotes_the_address():
    async def hang_up(request):
        request.transport.close()
        return web.Response()

    app = web.Application()
    app.router.add_post("/", hang_up)
    async with TestServer(app) as server:
        for url in (str(server.make_url(f"/?key={KEY}")), f"no address {KEY}"):
            with pytest.raises(OcrUnavailable) as failure:
                await ask_server(url, b"png", 100)
            assert KEY not in str(failure.value) + repr(OcrOptions(server_url=url))
            assert failure.value.__suppress_context__
