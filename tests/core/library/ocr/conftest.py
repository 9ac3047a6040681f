from dataclasses import dataclass, field

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from core.library.library import LibraryOptions, open_library
from core.library.ocr.scans import OcrOptions

KEY = "k3y-in-the-address"


@dataclass
class OcrServer:
    """Follows the protocol in docs/formats.md, and sees the same line on every page."""

    url: str = ""
    status: int = 200
    reply: dict = field(
        default_factory=lambda: {"results": [{"text": "Signed in Lyon", "bbox": [40, 40, 320, 70]}]}
    )
    pages: list[bytes] = field(default_factory=list)

    async def answer(self, request):
        assert request.query["key"] == KEY
        self.pages.append((await request.post())["file"].file.read())
        return web.json_response(self.reply, status=self.status)


@pytest.fixture
async def ocr_server():
    ocr, app = OcrServer(), web.Application()
    app.router.add_post("/ocr", ocr.answer)
    async with TestServer(app) as server:
        ocr.url = str(server.make_url(f"/ocr?key={KEY}"))
        yield ocr


@pytest.fixture
def library_with(folder, home, db):
    return lambda **ocr: open_library(folder, home, db, LibraryOptions(ocr=OcrOptions(**ocr)))
