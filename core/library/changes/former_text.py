"""Packs the text that a document had before an edit. No index ever sees it."""

import hashlib
import zlib
from collections.abc import Sequence

from pydantic import TypeAdapter

from core.library.documents import Passage

PASSAGES = TypeAdapter(list[Passage], config={"defer_build": True})


def pack(passages: list[Passage]) -> bytes:
    return zlib.compress(PASSAGES.dump_json(passages), 1)


def unpack(packed: bytes) -> list[Passage]:
    return PASSAGES.validate_json(zlib.decompress(packed))


def fingerprint(content: str, passages: Sequence[Passage]) -> str:
    """Returns what two saves of the same text share. A file with no text goes by its bytes."""
    words = " ".join(word for passage in passages for word in passage.text.split())
    return hashlib.sha256(words.encode()).hexdigest() if words else content
