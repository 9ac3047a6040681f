"""Packs the text that a document had before an edit. No index ever sees it."""

import hashlib
import zlib
from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter

from core.library.documents import Passage

PASSAGES = TypeAdapter(list[Passage], config={"defer_build": True})
BATCH = 500
"""Passages that are handled in one call. No other thread runs during such a call."""


def pack(passages: list[Passage]) -> bytes:
    """Compresses a JSON array of the passages, with a batch of them on each line."""
    lines = (PASSAGES.dump_json(batch)[1:-1] for batch in _batches(passages))
    return zlib.compress(b"[" + b",\n".join(lines) + b"]", 1)


def unpack(packed: bytes) -> list[Passage]:
    lines = zlib.decompress(packed)[1:-1].split(b",\n")
    return [passage for line in lines for passage in PASSAGES.validate_json(b"[%b]" % line)]


def fingerprint(content: str, passages: Sequence[Passage]) -> str:
    """Returns what two saves of the same text share. A file with no text goes by its bytes."""
    texts = (" ".join(passage.text.split()).encode() for passage in passages)
    words = b" ".join(filter(None, texts))
    return hashlib.sha256(words).hexdigest() if words else content


def _batches(passages: list[Passage]) -> Iterator[list[Passage]]:
    return (passages[start : start + BATCH] for start in range(0, len(passages), BATCH))
