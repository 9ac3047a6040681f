"""Tells a file's type, and so which reader it needs, by its name and its first bytes."""

import re
import zipfile
from pathlib import Path

from core.library.reading import CUT_SHORT, PasswordProtected, ReadingOptions, Unreadable

SUFFIXES = {
    "pdf": ".pdf",
    "word": ".docx .docm .dotx .dotm .doc .dot",
    "slides": ".pptx .pptm .ppsx .potx .ppt .pps .pot",
    "workbook": ".xlsx .xlsm .xlsb .xltx .xltm .xls .xlt .ods .ots",
    "opendocument": ".odt .ott .odp .otp",
    "rtf": ".rtf",
    "image": ".png .jpg .jpeg .tif .tiff .bmp .gif .webp .avif .heic .heif",
    "markdown": ".md .markdown .mdx",
    "text": ".txt .text .log .rst .adoc",
    "transcript": ".vtt .srt",
    "notebook": ".ipynb",
    "epub": ".epub",
    "delimited": ".csv .tsv .tab",
    "html": ".html .htm .xhtml",
    "mail": ".eml .mht .mhtml",
    "outlook": ".msg",
    "mailbox": ".mbox",
    "zip": ".zip",
    "json": ".json .jsonl .ndjson",
    "yaml": ".yaml .yml",
    "stub": ".gdoc .gsheet .gslides .gdraw .gform .gsite .gmap .paper .url .webloc",
}
"""The extensions of each file type. A stub is a link to a document in the cloud."""
FILE_TYPE_OF = {suffix: name for name, suffixes in SUFFIXES.items() for suffix in suffixes.split()}
SIGNED = {
    "pdf": "a PDF",
    "word": "a Word file",
    "slides": "a PowerPoint file",
    "workbook": "a spreadsheet",
    "opendocument": "an OpenDocument file",
    "rtf": "an RTF file",
    "image": "a picture",
    "epub": "an e-book",
    "outlook": "an Outlook message",
    "zip": "a zip archive",
}
"""The file types that a file's bytes prove."""
NAMES = SIGNED | {"html": "a web page", "mail": "mail", "text": "text"}
EXPORTS = {
    ".doc": ("rtf", "html", "mail", "opendocument"),
    ".xls": ("html", "mail"),
    ".rtf": ("word",),
    ".txt": ("rtf",),
    ".csv": ("workbook",),
    ".msg": ("mail",),
    ".eml": ("outlook",),
}
"""Programs export these under another format's name, and Office opens them, so nobody notices."""
SIGNATURES = {
    "pdf": rb"\s*%PDF-",
    "rtf": rb"\s*\{\\rtf",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0{4}|RIFF....WEBP"
    rb"|....ftyp(?:avif|hei[cxms]|hev[cx]|m[is]f1)",
    "html": rb"(?i)(?:<\?xml[^>]*>|<!--[^>]*>|\s)*"
    rb"<(?:!doctype html|html|head|body|meta|table|style|div)\b",
    "mail": rb"(?:[\w-]+: [^\n]*\n){0,5}MIME-Version: ",
}
PARTS = {"word/": "word", "ppt/": "slides", "xl/": "workbook"}
PACKAGE = b"PK\3\4"
COMPOUND = b"\xd0\xcf\x11\xe0"
STREAMS = {"doc": "word", "ppt": "slides", "xlsx": "workbook"}


def file_type_of(path: Path, options: ReadingOptions) -> str:
    """Returns the file's type, which is a key of `SUFFIXES`.

    Raises `Unreadable` for a file that is not what its name says, or that unpacks too far.
    """
    suffix = path.suffix.lower()
    named = FILE_TYPE_OF[suffix]
    with path.open("rb") as file:
        start = file.read(1024).removeprefix(b"\xef\xbb\xbf")
    found = _type_by_bytes(path, start, options)
    if found == named or found in EXPORTS.get(suffix, ()):
        return found
    if named not in SIGNED and found not in SIGNED:
        return named
    if named == "outlook" and not found and re.match(rb"[\w-]+: ", start):
        return "mail"  # Other mail programs save plain messages under this name.
    if named == "pdf" and not found and b"%PDF-" in start:
        return named
    is_text = not re.search(rb"[\0-\x08\x0e-\x1a]", start) or start.startswith(b"\xff\xfe")
    if suffix == ".xls" and not found and is_text and b"\t" in start and b"<?xml" not in start:
        return "delimited"
    if not found and not is_text:
        raise Unreadable(f"damaged, or not {NAMES[named]} despite its name")
    raise Unreadable(f"mislabelled: it is {NAMES[found or 'text']}, but its name ends in {suffix}")


def is_package(path: Path) -> bool:
    """Tells whether a file is a zip archive, as current Office and OpenDocument files are."""
    with path.open("rb") as file:
        return file.read(len(PACKAGE)) == PACKAGE


def _type_by_bytes(path: Path, start: bytes, options: ReadingOptions) -> str:
    if start.startswith(PACKAGE):
        return _package(path, options)
    if start.startswith(COMPOUND):
        return _compound(path)
    for file_type, signature in SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return file_type
    return ""


def _package(path: Path, options: ReadingOptions) -> str:
    try:
        with zipfile.ZipFile(path) as package:
            parts = package.infolist()
            if sum(part.file_size for part in parts) > options.max_unpacked_mb * 2**20:
                limit = f"{options.max_unpacked_mb:,} MB (max_unpacked_mb)"
                raise Unreadable(f"too large: unpacks to more than {limit}")
            if any(part.flag_bits & 1 for part in parts):
                raise PasswordProtected
            kind = package.read("mimetype") if "mimetype" in package.NameToInfo else b""
    except zipfile.BadZipFile as error:
        raise Unreadable(CUT_SHORT) from error
    if b"opendocument" in kind:
        return "workbook" if b"spreadsheet" in kind else "opendocument"
    if b"epub" in kind or "META-INF/container.xml" in package.NameToInfo:
        return "epub"
    if path.suffix.lower() == ".zip" and "[Content_Types].xml" not in package.NameToInfo:
        return "zip"  # Even if one of its folders is called "word".
    tops = {part.filename.replace("\\", "/").partition("/")[0].lower() + "/" for part in parts}
    return next((file_type for top, file_type in PARTS.items() if top in tops), "zip")


def _compound(path: Path) -> str:
    """Tells the type of a legacy Office file. Encrypted current ones have the same container."""
    import anydoc

    data = path.read_bytes()
    if kind := anydoc.format_from_bytes(data):
        return STREAMS.get(kind, "")
    if "__substg1.0_".encode("utf-16-le") in data:
        return "outlook"
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise PasswordProtected
    return ""
