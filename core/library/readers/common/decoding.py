"""Turns the bytes of a text file into text."""

import re

import chardet

from core.library.reading import ReadingOptions, Unreadable

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What office computers save in. Rarer encodings only add wrong guesses on short files.
LEGACY = (
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp1257",
    "cp874",
    "cp932",
    "euc-jp",
    "iso-2022-jp",
    "gb18030",
    "big5",
    "cp949",
    "koi8-r",
)
# Logs carry a terminal's colour codes, and fixed-width exports are padded with NUL.
NOISE = re.compile("\x1b\\[[0-9;]*[mK]|\0")


def decode(data: bytes, options: ReadingOptions) -> str:
    """Decodes text in the encoding that its bytes suggest. Binary data raises `Unreadable`."""
    legacy = (options.encoding,) if options.encoding else LEGACY
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=(*UNICODE, *legacy),
        no_match_encoding=legacy[0],
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise Unreadable("binary data, not text")
    return NOISE.sub("", data.decode(encoding, errors="replace"))
