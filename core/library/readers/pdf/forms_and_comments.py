"""Reads what people add to a finished page: filled form fields and comments."""

from collections.abc import Iterator

import pymupdf
from pymupdf import mupdf

from core.library.reading import Paragraph

TICKED = (mupdf.PDF_WIDGET_TYPE_CHECKBOX, mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
SILENT = (mupdf.PDF_WIDGET_TYPE_BUTTON, mupdf.PDF_WIDGET_TYPE_SIGNATURE)
# Text boxes are drawn on the page, so their words are among its lines already.
DRAWN = (mupdf.PDF_ANNOT_FREE_TEXT, mupdf.PDF_ANNOT_POPUP)


def forms_and_comments(page: pymupdf.Page, number: int) -> list[Paragraph]:
    """Returns a paragraph for each filled field and each comment on a page."""
    # Most pages have neither, and PyMuPDF's own way to tell is slow.
    own = mupdf.ll_pdf_page_from_fz_page(page.this.m_internal)
    if not (own and (mupdf.ll_pdf_first_widget(own) or mupdf.ll_pdf_first_annot(own))):
        return []
    texts = (*_fields(page), *_comments(page))
    return [Paragraph(" ".join(text.split()), number) for text in texts]


def _fields(page: pymupdf.Page) -> Iterator[str]:
    for field in page.widgets():
        name, value = field.field_label or field.field_name or "Field", field.field_value
        if field.field_type in SILENT or not value:
            continue
        if field.field_type not in TICKED:
            yield f"{name}: {', '.join(value) if isinstance(value, list | tuple) else value}"
        elif value != "Off":
            yield f"{name}: ticked" + ("" if value in ("Yes", "On") else f" ({value})")


def _comments(page: pymupdf.Page) -> Iterator[str]:
    for note in page.annots():
        if note.type[0] in DRAWN:
            continue
        if text := note.info["content"].strip():
            author = note.info["title"]
            yield f"Comment by {author}: {text}" if author else f"Comment: {text}"
