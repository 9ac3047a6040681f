"""The one way in: picks the reader for a file, applies the limits and cleans what it returns."""

from pathlib import Path
from pkgutil import resolve_name

from core.library.reading import Reader, Reading, ReadingOptions, Unreadable

READER_VERSION = 1
"""Raise this when readers return other text for the same file, so that files are read again."""

FAMILIES = {
    "markdown": ".md .markdown",
    "text": ".txt .text .log .rst",
    "pdf": ".pdf",
    "image": ".png .jpg .jpeg .tif .tiff .bmp .gif .webp",
    "workbook": ".xlsx .xlsm .xlsb .xltx .xltm .xls .xlt .ods .ots",
    "delimited": ".csv .tsv .tab",
}
FAMILY_OF = {suffix: name for name, suffixes in FAMILIES.items() for suffix in suffixes.split()}


def is_supported(path: Path | str) -> bool:
    return Path(path).suffix.lower() in FAMILY_OF


def read(path: Path, options: ReadingOptions) -> Reading:
    if not is_supported(path):
        raise Unreadable(f"unsupported file type ({path.suffix.lower() or 'no extension'})")
    size = path.stat().st_size
    if not size:
        raise Unreadable("empty")
    if size > options.max_file_mb * 2**20:
        raise Unreadable(f"larger than {options.max_file_mb} MB (max_file_mb)")
    family = FAMILY_OF[path.suffix.lower()]
    reader: Reader = resolve_name(f"core.library.readers.{family}:read_{family}")
    try:
        return reader(path, options)
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        raise Unreadable("damaged") from error
