"""Packs the text that a document had before an edit. No index ever sees it."""

import hashlib
import zlib
from collections.abc import Sequence

from pydantic import TypeAdapter

from core.library.documents import Passage
from core.library.packed_passages import PackedPassages
from core.store import json_batches

PASSAGES = TypeAdapter(list[Passage], config={"defer_build": True})


def pack(passages: Sequence[Passage]) -> bytes:
    return zlib.compress(json_batches.dump(passages, PASSAGES.dump_json), 1)


def unpack(packed: bytes) -> PackedPassages:
    return PackedPassages(json_batches.load(zlib.decompress(packed), PASSAGES.validate_json))


def fingerprint(content: str, passages: Sequence[Passage]) -> str:
    """Returns what two saves of the same text share. A file with no text goes by its bytes."""
    texts = (" ".join(passage.text.split()).encode() for passage in passages)
    words = b" ".join(filter(None, texts))
    return hashlib.sha256(words).hexdigest() if words else content
