"""Reads PDF files."""

from core.library.readers.pdf.document import open_pdf, read_pdf

__all__ = ["open_pdf", "read_pdf"]
