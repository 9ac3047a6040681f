"""The one way in: picks the reader for a file, applies the limits and cleans what it returns."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from core.library.readers.common.pasted_scans import with_pasted_scans
from core.library.readers.file_types import FAMILY_OF, family_of
from core.library.reading import Block, Reader, Reading, ReadingOptions, Table, Unreadable

__all__ = ["FAMILY_OF", "READER_VERSION", "is_supported", "read"]

READER_VERSION = 1
"""Raise this when readers return other text for the same file, so that files are read again."""
MODULES = {
    "word": "office",
    "slides": "office",
    "json": "json_yaml",
    "yaml": "json_yaml",
    "delimited": "csv_tsv",
    "stub": "cloud_links",
}
"""The others are named after their family. Each is imported when it is first needed."""
UNSEEN = "\0-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff\U000e0000-\U000e007f"
ODD = re.compile(f"[{UNSEEN}\xa0\u2010\u2011\u202f\ufb00-\ufb06\ud800-\udfff]")


def is_supported(path: Path | str) -> bool:
    return Path(path).suffix.lower() in FAMILY_OF


def read(path: Path, options: ReadingOptions) -> Reading:
    if not is_supported(path):
        raise Unreadable(f"unsupported file type ({path.suffix.lower() or 'no extension'})")
    size = path.stat().st_size
    if not size:
        raise Unreadable("empty")
    if size > options.max_file_mb * 2**20:
        raise Unreadable(f"too large: more than {options.max_file_mb} MB (max_file_mb)")
    try:
        family = family_of(path, options)
        module = MODULES.get(family, family)
        reader: Reader = resolve_name(f"core.library.readers.{module}:read_{family}")
        reading = reader(path, options)
        if family in ("word", "slides", "opendocument"):
            reading = with_pasted_scans(reading, path, options)
    except (Unreadable, MemoryError, ImportError):
        raise
    except RecursionError:
        raise Unreadable("too deeply nested") from None
    except Exception as error:
        raise Unreadable("damaged") from error
    return replace(reading, blocks=list(map(_cleaned, reading.blocks)), title=_plain(reading.title))


def _cleaned(block: Block) -> Block:
    if isinstance(block, Table):
        block.header[:], block.rows[:] = map(_plain, block.header), map(_plain, block.rows)
        return block
    text = _plain(block.text)
    return block if text is block.text else replace(block, text=text)


def _plain(text: str) -> str:
    """Without ligatures, and without characters that nobody sees or that cannot be stored."""
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", ODD.sub(_ordinary, text))


def _ordinary(odd: re.Match[str]) -> str:
    letters = unicodedata.normalize("NFKC", re.sub(f"[{UNSEEN}]", "", odd[0]))
    return letters.replace("\u2010", "-").encode(errors="replace").decode()
