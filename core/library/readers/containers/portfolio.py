"""Reads a PDF together with the files that are embedded in it or pinned to its pages."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import pymupdf

from core.library.readers.containers.sections import Sections
from core.library.readers.pdf.document import MUPDF_ERRORS, open_pdf, read_open_pdf
from core.library.reading import Block, Layouts, Reading, ReadingOptions, Unreadable


def read_pdf_with_files(
    path: Path, options: ReadingOptions, layouts: Layouts | None = None
) -> Reading:
    """Reads a PDF's pages, and then each file inside it as a section."""
    sections = Sections(options, "Attachment")
    inside: list[Block] = []
    try:
        with open_pdf(path) as document:
            _add_files(document, sections, options)
            inside = sections.take_blocks()
            reading = read_open_pdf(document, path, options, layouts)
    except Unreadable as cause:
        if not inside:
            raise
        reading = Reading([], problem=str(cause))
    problem = "; ".join(filter(None, (reading.problem, sections.problem))) or None
    return replace(reading, blocks=reading.blocks + inside, problem=problem)


def _add_files(document: pymupdf.Document, sections: Sections, options: ReadingOptions) -> None:
    try:
        _add_embedded(document, sections)
        if document.page_count <= options.max_pages:
            _add_pinned(document, sections)
    except MUPDF_ERRORS:
        if not document.is_repaired:  # Otherwise the pages' reader names the damage.
            sections.problems.append("damaged: the files inside it could not be read")


def _add_embedded(document: pymupdf.Document, sections: Sections) -> None:
    for index in range(document.embfile_count()):
        about = document.embfile_info(index)
        name = about["ufilename"] or about["filename"] or about["name"]
        sections.add(name, max(about["size"], 0), partial(document.embfile_get, index))


def _add_pinned(document: pymupdf.Document, sections: Sections) -> None:
    for number in range(document.page_count):
        for xref, kind, _ in document.page_annot_xrefs(number):
            if kind == pymupdf.mupdf.PDF_ANNOT_FILE_ATTACHMENT:
                page = document[number]
                pin = page.load_annot(xref)
                about = pin.file_info
                sections.add(about["filename"], max(about["size"], 0), pin.get_file)
