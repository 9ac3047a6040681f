"""Opens a PDF and reads it page by page."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pymupdf
from pymupdf import mupdf

from core.library.layout.headings import count_sizes, with_headings
from core.library.layout.pages import Piece
from core.library.layout.paragraphs import Label
from core.library.layout.regions import Region, load_regions
from core.library.layout.running_heads import RunningHeads, find_running_heads
from core.library.layout.tables import continued
from core.library.readers.common.metadata import WORD, stated_date, trusted_title
from core.library.readers.pdf.page import PdfPage, add_drawings, read_page
from core.library.reading import (
    CUT_SHORT,
    Heading,
    Layouts,
    Paragraph,
    PasswordProtected,
    Reading,
    ReadingOptions,
    Table,
    Unreadable,
    check_pages,
    on_pages,
)

MUPDF_ERRORS = (RuntimeError, ValueError, mupdf.FzErrorBase)
SCREENS = (4 / 3, 16 / 10, 16 / 9)
NOT_YET_SCANNED = "part of this page is a picture, whose text has not been read"
RECOGNISED = "this page is a scan, so check exact figures against its picture"
SCANNERS_TEXT = "the text is what another program read from a scan, and may have errors"
UNCHECKED = "the layout could not be checked, so cells and columns may be out of place"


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


def read_pdf(path: Path, options: ReadingOptions, layouts: Layouts | None = None) -> Reading:
    """Reads the text of a PDF, and lists the pages that are left for OCR or the second pass.

    `layouts` is what the second pass has seen so far.
    """
    with open_pdf(path) as document:
        return read_open_pdf(document, path, options, layouts)


def read_open_pdf(
    document: pymupdf.Document, path: Path, options: ReadingOptions, layouts: Layouts | None
) -> Reading:
    """Does what `read_pdf` does, inside `open_pdf`."""
    regions = {number: load_regions(stored) for number, stored in (layouts or {}).items()}
    count = document.page_count
    check_pages(count, options)
    pages, lost = _read_pages(document, regions)
    scans = [page.number for page in pages if page.is_scan]
    sizes: Counter[float] = Counter()
    count_sizes([line for page in pages for line in page.lines], sizes)
    body_size = max(sizes, key=sizes.__getitem__, default=11)
    heads = find_running_heads({p.number: (p.lines, p.height) for p in pages}, body_size)
    pieces, in_doubt = _lay_out(pages, heads)
    damage = _damage(path, document, lost)
    if not pieces and not scans:
        raise Unreadable(damage or "no text: its pages are blank")
    unchecked = [number for number in in_doubt if number in regions and regions[number] is None]
    recognised = [page.number for page in pages if page.is_recognised]
    first_page = [piece for piece in pieces if piece.page == 1]
    opening = [piece.text for piece in first_page if not isinstance(piece, Table)]
    stated = document.metadata or {}
    return Reading(
        with_headings(pieces, body_size, _bookmarks(document), heads.restarts()),
        title=trusted_title(stated.get("title", ""), opening) or _largest(first_page, body_size),
        date=stated_date(opening, stated.get("creationDate", "")),
        pages=count,
        scans=scans,
        problem="; ".join(filter(None, (damage, on_pages(unchecked, UNCHECKED)))) or None,
        caveat=on_pages(recognised, SCANNERS_TEXT),
        date_is_stated=bool(stated_date(opening)),
        printed_numbers=heads.page_numbers() | _labels(document),
        is_deck=all(map(_is_slide, pages)),
        typed={page.number: page.typed for page in pages if page.typed},
        provisional=[number for number in in_doubt if number not in regions],
        doubts=dict.fromkeys(recognised, RECOGNISED)
        | dict.fromkeys(unchecked, UNCHECKED)
        | dict.fromkeys(scans, NOT_YET_SCANNED),
    )


def _read_pages(
    document: pymupdf.Document, regions: dict[int, list[Region] | None]
) -> tuple[list[PdfPage], list[int]]:
    """Returns the pages that can be read, and the numbers of the others."""
    pages, lost = [], []
    for number in range(1, document.page_count + 1):
        try:
            loaded = document.load_page(number - 1)
            page = read_page(loaded, number, regions.get(number))
            if any(regions.values()):
                add_drawings(loaded, page)
        except MUPDF_ERRORS:
            lost.append(number)
            continue
        pages.append(page)
        if not (page.lines or page.additions or page.is_scan) and document.is_repaired:
            lost.append(number)
    return pages, lost


def _lay_out(pages: list[PdfPage], heads: RunningHeads) -> tuple[list[Piece], list[int]]:
    """Returns the pieces of all pages, and the pages whose layout is in doubt.

    A running head or a watermark stands once, apart from the text, where it first appears.
    """
    pieces: list[Piece] = []
    in_doubt = []
    stamps: list[str] = []
    last: Piece | None = None
    for page in pages:
        number = page.number
        if running := set(map(id, heads.lines.get(number, ()))):
            page.lines[:] = [line for line in page.lines if id(line) not in running]
        body, aside, is_in_doubt = page.lay_out()
        if body and isinstance(body[0], Table) and isinstance(last, Table):
            body[0] = continued(body[0], last)
        last = body[-1] if body else None
        first = heads.first.get(number, ())
        above = [line.text for line in first if line.top < page.height / 2]
        below = [line.text for line in first if line.top >= page.height / 2]
        below += _new_stamps(page.stamps, stamps)
        stamps = page.stamps
        pieces += [Paragraph(text, number) for text in above]
        pieces += [*body, *aside, *(Paragraph(text, number) for text in below)]
        if is_in_doubt:
            in_doubt.append(number)
    return pieces, in_doubt


def _new_stamps(stamps: list[str], before: list[str]) -> list[str]:
    """Leaves out repeats, and tiles that the edge of the page has cut."""
    new: list[str] = []
    for stamp in sorted(dict.fromkeys(stamps), key=len, reverse=True):
        is_cut = len(stamps) > len(set(stamps)) and any(stamp in whole for whole in new[:5])
        if stamp not in before and not is_cut:
            new.append(stamp)
    return new


def _is_slide(page: PdfPage) -> bool:
    """Tells whether a page has the shape of a screen, which no common size of paper has."""
    return any(abs(page.text.width - shape * page.height) < 0.01 * page.height for shape in SCREENS)


def _largest(first_page: list[Piece], body_size: float) -> str:
    labels = [piece for piece in first_page if isinstance(piece, Label)]
    large = [label for label in labels if label.size >= 1.3 * body_size and WORD.search(label.text)]
    largest = [label for label in large if label.size == max(other.size for other in large)]
    return " ".join(label.text for label in largest) if len(largest) <= 2 else ""


def _labels(document: pymupdf.Document) -> dict[int, str]:
    """Returns the page labels, bar those that only repeat a page's position."""
    try:
        labels = (
            [page.get_label() for page in document.pages()] if document.get_page_labels() else []
        )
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
