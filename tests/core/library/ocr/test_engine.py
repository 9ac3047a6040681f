"""The real engine, on pictures small enough to be quick."""

from pathlib import Path

import pytest

from core.library.ocr.engine import recognise
from core.library.ocr.text import with_scans
from core.library.reading import Paragraph, Table
from tests.core.library.readers.files import pdf, scanned

PAGE = pdf(
    [
        (15, 25, "Hotels are paid up to these rates."),
        *[(15, 70, "City"), (130, 70, "Rate"), (15, 88, "Paris"), (130, 88, "180")],
    ],
    size=(200, 105),
)


@pytest.mark.parametrize("degrees", [0, 7, 90, 180, 266])
def test_a_scan_is_read_however_it_lay(degrees):
    Path("a.png").write_bytes(scanned(PAGE, degrees))
    assert with_scans([], {1: recognise(Path("a.png"), 1)}) == [
        Paragraph("Hotels are paid up to these rates.", 1),
        Table(["City | Rate"], ["Paris | 180"], 1),
    ]


def test_a_blank_picture_has_no_words():
    Path("a.png").write_bytes(scanned(pdf([], size=(50, 50))))
    assert recognise(Path("a.png"), 1) == "[]"
