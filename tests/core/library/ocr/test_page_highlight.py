import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from core.access import Scope
from core.library.documents import Evidence
from core.library.highlights import Highlighter
from core.library.ocr.page_highlight import YELLOW, highlighted_page
from tests.core.library.readers.files import pdf, scanned

ROWS = [
    *[(20, 30, "Paris"), (120, 30, "180 a night")],
    *[(20, 60, "Lyon"), (120, 60, "180 a night")],
]


def marked(png, width=200):
    """The box around all that is yellow, on a page that is `width` wide."""
    pixels = np.asarray(Image.open(io.BytesIO(png)))
    rows, columns = np.nonzero((pixels == YELLOW).all(axis=2))
    edges = columns.min(), rows.min(), columns.max(), rows.max()
    return [edge * width / pixels.shape[1] for edge in edges]


async def highlight(library, scope, evidence):
    highlighter = Highlighter(library.sources, library.db, library.catalog, library.workers)
    return await highlighter.highlight(scope, evidence)


async def evidence_for(library, path, quote):
    await library.indexer.sync()
    await library.indexer.finish(vectors=False)
    document = await library.catalog.document(Scope(), path)
    passages = await library.catalog.passages(Scope(), document)
    ordinal = next(passage.ordinal for passage in passages if quote in passage.text)
    return Evidence(document.id, document.content, ordinal, quote)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_of_two_equal_texts_the_quoted_one_is_marked_on_an_upright_page(turn):
    Path("a.pdf").write_bytes(pdf(ROWS, size=(200, 100), turn=turn))
    png = highlighted_page(
        Path("a.pdf"), 1, None, "Paris | 180 a night\nLyon | ", "180 a night", ""
    )
    assert marked(png) == pytest.approx([120, 48, 175, 63], abs=2)


def test_a_row_is_marked_although_its_table_was_drawn_a_column_at_a_time():
    Path("a.pdf").write_bytes(pdf(sorted(ROWS), size=(200, 100)))
    png = highlighted_page(
        Path("a.pdf"), 1, None, "", "Paris | 180 a night", "\nLyon | 180 a night"
    )
    assert marked(png) == pytest.approx([20, 18, 175, 33], abs=2)


async def test_a_pdf_has_a_picture_while_it_is_unchanged_and_in_scope(library, folder):
    (folder / "rates.pdf").write_bytes(pdf([(20, 30, "Cover")], ROWS, size=(200, 100)))
    evidence = await evidence_for(library, "rates.pdf", "Lyon")
    shown = await library.highlight(Scope(), evidence)
    assert shown.hit.passage.page == 2
    assert marked(shown.picture) == pytest.approx([20, 48, 44, 63], abs=2)
    assert await library.highlight(Scope(hidden=("rates.pdf",)), evidence) is None

    (folder / "rates.pdf").write_bytes(pdf([], [(20, 30, "Nice")]))
    assert (await library.highlight(Scope(), evidence)).picture is None
    await library.indexer.sync()
    assert await library.highlight(Scope(), evidence) is None


async def test_a_scan_is_marked_by_its_word_boxes(library_with, ocr_server, folder):
    (folder / "photo.png").write_bytes(scanned(pdf([], size=(200, 100))))
    async with library_with(server_url=ocr_server.url) as library:
        shown = await library.highlight(Scope(), await evidence_for(library, "photo.png", "Lyon"))
    assert marked(shown.picture, width=400) == pytest.approx([240, 40, 320, 70], abs=2)


async def test_other_formats_show_the_quote_among_its_words(library, folder):
    (folder / "leave.md").write_text("Early words. " * 30 + "Five days carry over. Ask first.")
    evidence = await evidence_for(library, "leave.md", "Five days carry over.")
    shown = await library.highlight(Scope(), evidence)
    assert (shown.picture, shown.quote, shown.after) == (None, evidence.quote, " Ask first.")
    assert shown.before.startswith(("…Early", "…words")) and len(shown.before) < 310
