"""Picks the reader for a file, applies the limits and cleans what the reader returns."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from core.library.readers.common.pasted_scans import with_pasted_scans, with_pictures_at_end
from core.library.readers.containers import nesting
from core.library.readers.containers.inner_pages import is_inner
from core.library.readers.file_types import FILE_TYPE_OF, file_type_of
from core.library.reading import Block, Heading, Layouts, Reading, ReadingOptions, Table, Unreadable

READER_VERSION = 4
"""Raise this when readers return other text for the same file, so that files are read again."""
READERS = {
    "pdf": "core.library.readers.containers.portfolio:read_pdf_with_files",
    "word": "core.library.readers.office.word_and_powerpoint:read_word",
    "slides": "core.library.readers.office.word_and_powerpoint:read_slides",
    "workbook": "core.library.readers.workbook.book:read_workbook",
    "opendocument": "core.library.readers.opendocument:read_opendocument",
    "rtf": "core.library.readers.rtf:read_rtf",
    "image": "core.library.readers.image:read_image",
    "markdown": "core.library.readers.markdown:read_markdown",
    "text": "core.library.readers.text:read_text",
    "delimited": "core.library.readers.csv_tsv:read_delimited",
    "html": "core.library.readers.html:read_html",
    "mail": "core.library.readers.containers.mail:read_mail",
    "outlook": "core.library.readers.containers.outlook:read_outlook",
    "mailbox": "core.library.readers.containers.mbox:read_mailbox",
    "zip": "core.library.readers.containers.archive:read_archive",
    "epub": "core.library.readers.epub:read_epub",
    "notebook": "core.library.readers.notebook:read_notebook",
    "transcript": "core.library.readers.transcript:read_transcript",
    "json": "core.library.readers.json_yaml:read_json",
    "yaml": "core.library.readers.json_yaml:read_yaml",
    "stub": "core.library.readers.cloud_links:read_cloud_link",
}
"""The reader for each file type in `file_types.SUFFIXES`, as `module:function`.

Each is imported when it is first needed, so that a process loads only the parsers that it uses.
"""
MAY_HOLD_PASTED_SCANS = ("word", "slides", "opendocument", "workbook")
MAY_HOLD_FILES = ("pdf", "mail", "outlook", "mailbox", "zip")
UNSEEN = "\0-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\U000e0000-\U000e007f"
ODD = re.compile(f"[{UNSEEN}\xa0\u2010\u2011\u202f\ufb00-\ufb06\ud800-\udfff]")


def is_supported(path: Path | str) -> bool:
    """Tells whether there is a reader for the file's extension."""
    return Path(path).suffix.lower() in FILE_TYPE_OF


def reader_for(file_type: str) -> Callable[..., Reading]:
    """Imports and returns the reader of a file type."""
    reader: Callable[..., Reading] = resolve_name(READERS[file_type])
    return reader


def check_size(size: int, options: ReadingOptions) -> None:
    """Raises `Unreadable` if a file has more bytes than the settings allow."""
    if size > options.max_file_mb * 2**20:
        raise Unreadable(f"too large: more than {options.max_file_mb} MB (max_file_mb)")


def read(path: Path, options: ReadingOptions, layouts: Layouts | None = None) -> Reading:
    """Reads a file of any supported type, or raises `Unreadable` with the cause.

    `layouts` is what the second pass has seen of a PDF's pages, or of those inside the file.
    """
    if not is_supported(path):
        raise Unreadable(f"unsupported file type ({path.suffix.lower() or 'no extension'})")
    size = path.stat().st_size
    if not size:
        raise Unreadable("empty")
    check_size(size, options)
    try:
        file_type = file_type_of(path, options)
        reader = reader_for(file_type)
        reading = _read_with(layouts, reader, path, options) if layouts else reader(path, options)
        if file_type == "workbook":
            reading = with_pictures_at_end(reading, path)
        if file_type in MAY_HOLD_PASTED_SCANS:
            reading = with_pasted_scans(reading, path, options)
        if file_type in MAY_HOLD_FILES:
            reading = _with_inner_pages(reading)
    except (Unreadable, MemoryError, ImportError):
        raise
    except RecursionError:
        raise Unreadable("too deeply nested") from None
    except Exception as error:
        raise Unreadable("damaged") from error
    return replace(reading, blocks=list(map(_cleaned, reading.blocks)), title=_plain(reading.title))


def _read_with(
    layouts: Layouts, reader: Callable[..., Reading], path: Path, options: ReadingOptions
) -> Reading:
    own = {page: regions for page, regions in layouts.items() if not is_inner(page)}
    depth, outermost = nesting.current()
    with nesting.nested(depth, outermost if depth else replace(outermost, layouts=layouts)):
        return reader(path, options, own) if own else reader(path, options)


def _with_inner_pages(reading: Reading) -> Reading:
    """Lists the pages inside that are left for OCR or the second pass, after the file's own."""
    if not reading.blocks or reading.blocks[-1].page:
        return reading
    pages = {b.inner.number: b.inner for b in reading.blocks if isinstance(b, Heading) and b.inner}
    doubts = (f"{p.file}: {p.doubt}" for p in pages.values() if p.doubt and not p.is_scan)
    return replace(
        reading,
        caveat=reading.caveat or next(doubts, None),
        scans=reading.scans + [n for n, page in pages.items() if page.is_scan],
        provisional=reading.provisional + [n for n, page in pages.items() if page.is_provisional],
    )


def _cleaned(block: Block) -> Block:
    if isinstance(block, Table):
        block.header[:] = map(_plain, block.header)
        block.rows[:] = map(_plain, block.rows)
        return block
    text = _plain(block.text)
    return block if text is block.text else replace(block, text=text)


def _plain(text: str) -> str:
    """Undoes ligatures, and drops characters that nobody sees or that cannot be stored."""
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", ODD.sub(_ordinary, text))


def _ordinary(odd: re.Match[str]) -> str:
    letters = unicodedata.normalize("NFKC", re.sub(f"[{UNSEEN}]", "", odd[0]))
    return letters.replace("\u2010", "-").encode(errors="replace").decode()
