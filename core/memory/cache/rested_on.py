"""Notes the text that an answer rests on as checksums, and tells later whether all of it stands."""

import asyncio
import zlib
from collections.abc import Iterable, Mapping, Sequence

from core.access import Scope
from core.library.catalog import Catalog
from core.library.documents import Document, Passage
from core.memory.answers import Citation
from core.sentences import sentences


def checksum(text: str) -> int:
    """Return a checksum of a text that leaves its white space out."""
    return zlib.crc32("".join(text.split()).encode(errors="replace"))


def checksums_by_document(texts: Iterable[Citation]) -> dict[int, set[int]]:
    """Return a checksum of each sentence and row of these passages, by the id of its document."""
    found: dict[int, set[int]] = {}
    for text in texts:
        if text.kind in ("passage", "message") and text.evidence:
            found.setdefault(text.evidence.document, set()).update(_of_sentences(text.quote))
    return found


async def still_stands(
    catalog: Catalog,
    scope: Scope,
    rested_on: Mapping[int, set[int]],
    since: int,
    copies: Mapping[int, Document],
) -> bool:
    """Tell whether each document holds all that it did at the revision `since`.

    `copies` stand in for documents that are gone.
    """
    current = {d.id: d for d in await catalog.documents_by_id(scope, list(rested_on))}
    documents = {**copies, **current}
    read_at = await catalog.content_revisions({d.content for d in documents.values()})
    for document_id, checksums in rested_on.items():
        document = documents.get(document_id)
        if document is None:
            return False
        if max(document.revision, read_at.get(document.content, 0)) > since:
            passages = await catalog.whole(scope, document)
            if await asyncio.to_thread(_missing, checksums, passages):
                return False
    return True


async def are_unchanged(catalog: Catalog, scope: Scope, ids: set[int], since: int) -> bool:
    """Tell whether each document is there just as it was at the revision `since`."""
    documents = await catalog.documents_by_id(scope, list(ids))
    read_at = await catalog.content_revisions({document.content for document in documents})
    revisions = [*read_at.values(), *(document.revision for document in documents)]
    return len(documents) == len(ids) and all(revision <= since for revision in revisions)


def _missing(checksums: set[int], passages: Sequence[Passage]) -> set[int]:
    """Return those that no passage has. Lines and headings count, as in the first release."""
    missing = set(checksums)
    for passage in passages:
        missing -= _of_sentences(passage.text)
        missing -= set(map(checksum, (*passage.headings, *passage.text.splitlines())))
    return missing


def _of_sentences(text: str) -> set[int]:
    return {checksum(text[start:end]) for start, end in sentences(text)}
