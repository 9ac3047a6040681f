"""Finds damage in a Tantivy index, which opens a damaged file and then panics or finds nothing."""

import json
import struct
import zlib
from pathlib import Path

TRAILER = struct.Struct("<II")
"""Each file ends with a footer in JSON, then the footer's length and a magic number."""
SUFFIXES = ("idx", "pos", "term", "store", "fast", "fieldnorm")
CHUNK = 1 << 20


class Checksums:
    """Compares an index's files with their checksums. A file is read again only if it changed."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._sound: set[tuple[str, int, int]] = set()

    def hold(self) -> bool:
        """Tells whether every file of the last commit is whole. Nobody may write meanwhile."""
        sound = set()
        try:
            for file in self._files():
                status = file.stat()
                state = (file.name, status.st_size, status.st_ctime_ns)
                if state not in self._sound and not _is_whole(file, status.st_size):
                    return False
                sound.add(state)
        except (FileNotFoundError, ValueError, LookupError, TypeError, struct.error):
            return False
        self._sound = sound
        return True

    def forget(self) -> None:
        """Has every file read again, since a failing disk changes no file's times."""
        self._sound = set()

    def _files(self) -> list[Path]:
        names = []
        for segment in json.loads((self._directory / "meta.json").read_bytes())["segments"]:
            stem = segment["segment_id"].replace("-", "")
            names += [f"{stem}.{suffix}" for suffix in SUFFIXES]
            if deletes := segment["deletes"]:
                names.append(f"{stem}.{deletes['opstamp']}.del")
        return [self._directory / name for name in names]


def _is_whole(file: Path, size: int) -> bool:
    with file.open("rb") as stream:
        stream.seek(max(size - TRAILER.size, 0))
        footer_size, _ = TRAILER.unpack(stream.read())
        body_size = size - TRAILER.size - footer_size
        if body_size < 0:
            return False
        stream.seek(0)
        checksum = 0
        for start in range(0, body_size, CHUNK):
            checksum = zlib.crc32(stream.read(min(CHUNK, body_size - start)), checksum)
        return bool(json.loads(stream.read(footer_size))["crc"] == checksum)
