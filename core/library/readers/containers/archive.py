"""Reads a zip archive, such as a wiki's export, as one document with a section for each file."""

import lzma
import re
import zlib
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from core.library.readers.containers.sections import Sections
from core.library.reading import Reading, ReadingOptions, Unreadable
from core.library.secret_detection import credential_by_name

CLUTTER = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX/|~\$|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
"""Hidden files and what a system leaves in folders, which the shared folder leaves out too."""
UTF8_FLAG = 0x800


def read_archive(path: Path, options: ReadingOptions) -> Reading:
    sections = Sections(options)
    with ZipFile(path) as archive:
        for member in sorted(archive.infolist(), key=_name):
            name = _name(member)
            is_clutter = CLUTTER.search(name) and not credential_by_name(PurePosixPath(name).name)
            if member.file_size and not is_clutter:
                sections.add(name, member.file_size, partial(_unpack, archive, member))
    return Reading(sections.take_blocks(), problem=sections.problem)


def _name(member: ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & UTF8_FLAG:
        # macOS and Linux write names in UTF-8 without saying so.
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _unpack(archive: ZipFile, member: ZipInfo) -> bytes:
    try:
        with archive.open(member) as stream:
            # Without a size, zipfile would first inflate all that is there, whatever was declared.
            return stream.read(member.file_size)
    except NotImplementedError:
        raise Unreadable("packed with an unsupported method") from None
    except (BadZipFile, EOFError, zlib.error, lzma.LZMAError):
        raise Unreadable("damaged") from None
