"""Opens a PDF and reads it page by page."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from core.library.layout.headings import count_sizes, with_headings
from core.library.layout.lines import TextLine
from core.library.layout.pages import Piece, lay_out
from core.library.layout.paragraphs import Label
from core.library.layout.running_heads import find_running_heads
from core.library.readers.common.metadata import WORD, stated_date, trusted_title
from core.library.readers.pdf.forms_and_comments import forms_and_comments
from core.library.readers.pdf.text import page_lines
from core.library.reading import (
    CUT_SHORT,
    Heading,
    PasswordProtected,
    Reading,
    ReadingOptions,
    Table,
    Unreadable,
    check_pages,
)

MUPDF_ERRORS = (RuntimeError, ValueError, mupdf.FzErrorBase)
STAMP = 40
"""Characters that a stamp may add to a scan, besides those in its top and bottom margins."""


@contextmanager
def open_pdf(path: Path) -> Iterator[pymupdf.Document]:
    """Opens a PDF, and turns MuPDF's errors into `Unreadable` for as long as it is open."""
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.mupdf_display_warnings(False)
    try:
        with pymupdf.open(path, filetype="pdf") as document:
            if document.needs_pass:
                raise PasswordProtected
            yield document
    except MUPDF_ERRORS as error:
        raise Unreadable(CUT_SHORT if _is_cut_short(path) else "damaged PDF") from error
    finally:
        # PyMuPDF keeps every warning, and a worker lives for thousands of files.
        pymupdf.TOOLS.reset_mupdf_warnings()


def read_pdf(path: Path, options: ReadingOptions) -> Reading:
    """Reads the text of a PDF, and lists the pages that are left for OCR."""
    with open_pdf(path) as document:
        count = document.page_count
        check_pages(count, options)
        pieces: list[Piece] = []
        sizes: Counter[float] = Counter()
        scans, lost = [], []
        margins: dict[int, tuple[list[TextLine], float]] = {}
        for number in range(1, count + 1):
            try:
                found, is_scan = _read_page(document[number - 1], number, sizes, margins)
            except MUPDF_ERRORS:
                lost.append(number)
                continue
            pieces += found
            if is_scan:
                scans.append(number)
            elif not found and document.is_repaired:
                lost.append(number)
        problem = _damage(path, document, lost)
        if not pieces and not scans:
            raise Unreadable(problem or "no text: its pages are blank")
        body_size = max(sizes, key=sizes.__getitem__, default=11)
        first_page = [piece for piece in pieces if piece.page == 1]
        opening = [piece.text for piece in first_page if not isinstance(piece, Table)]
        stated = document.metadata or {}
        return Reading(
            with_headings(pieces, body_size, _bookmarks(document)),
            title=trusted_title(stated.get("title", ""), opening)
            or _largest(first_page, body_size),
            date=stated_date(opening, stated.get("creationDate", "")),
            pages=count,
            scans=scans,
            problem=problem,
            date_is_stated=bool(stated_date(opening)),
            printed_numbers=find_running_heads(margins, body_size).printed_numbers
            | _labels(document),
        )


def _read_page(
    page: pymupdf.Page,
    number: int,
    sizes: Counter[float],
    margins: dict[int, tuple[list[TextLine], float]],
) -> tuple[list[Piece], bool]:
    groups = page_lines(page)
    lines = [line for group in groups for line in group]
    text = "".join([line.text for line in lines])
    # A font that does not say which letters it draws leaves only the picture to read.
    if 2 * text.count("\ufffd") > len(text):
        return list(forms_and_comments(page, number)), True
    count_sizes(lines, sizes)
    margins[number] = lines, page.rect.height
    is_scan = len(text) < 400 and _is_scan(page, lines)
    pieces = [piece for group in groups for piece in lay_out(group, number)]
    return [*pieces, *forms_and_comments(page, number)], is_scan


def _is_scan(page: pymupdf.Page, lines: list[TextLine]) -> bool:
    area = page.rect * page.derotation_matrix
    top, bottom = 0.12 * area.height, 0.88 * area.height
    inside = sum(len(line.text) for line in lines if line.bottom > top and line.top < bottom)
    if inside > STAMP:
        return False
    drawn = page.get_bboxlog()
    pictures = sum(abs(pymupdf.Rect(box) & area) for kind, box in drawn if "fill-im" in kind)
    # Text that was turned into outlines is a path for every letter or word.
    outlines = sum(kind == "fill-path" and box[3] - box[1] > 2 for kind, box in drawn)
    if not lines:
        return bool(pictures > 0.01 * abs(area) or outlines > 10)
    return bool(pictures > (0.5 if inside else 0.2) * abs(area))


def _largest(first_page: list[Piece], body_size: float) -> str:
    labels = [piece for piece in first_page if isinstance(piece, Label)]
    large = [label for label in labels if label.size >= 1.3 * body_size and WORD.search(label.text)]
    largest = [label for label in large if label.size == max(other.size for other in large)]
    return " ".join(label.text for label in largest) if len(largest) <= 2 else ""


def _labels(document: pymupdf.Document) -> dict[int, str]:
    """Returns the page labels, bar those that only repeat a page's position."""
    try:
        labels = [page.get_label() for page in document] if document.get_page_labels() else []
    except (*MUPDF_ERRORS, LookupError):
        return {}
    return {page: label for page, label in enumerate(labels, 1) if label not in ("", str(page))}


def _bookmarks(document: pymupdf.Document) -> list[Heading]:
    try:
        contents = document.get_toc()
    except MUPDF_ERRORS:
        return []
    return [
        Heading(" ".join(title.split()), level, page)
        for level, title, page in contents
        if title.strip() and 1 <= page <= document.page_count
    ]


def _damage(path: Path, document: pymupdf.Document, lost: list[int]) -> str | None:
    cut_short = document.is_repaired and _is_cut_short(path)
    if not lost:
        return CUT_SHORT if cut_short else None
    pages = f"{len(lost)} of {document.page_count} pages could not be read"
    return f"{CUT_SHORT}; {pages}" if cut_short else f"damaged: {pages}"


def _is_cut_short(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1024))
        return b"%%EOF" not in file.read()
