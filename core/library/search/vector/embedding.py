"""Embeds the passages and writes the vector index, in the background."""

import asyncio
import hashlib
import json
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from core.library.search.index_fingerprint import IndexFingerprint
from core.library.search.indexed_text import in_context
from core.library.search.vector.encoder import Encoder
from core.library.search.vector.vector_index import Records, VectorIndex, layout, quantise
from core.library.search.vector.vector_search import is_known
from core.library.workers import Workers
from core.store.database import Database

FORMAT = "1"
BATCH = 64
BATCH_SECONDS = 1800
"""Far above what a batch needs, since it runs only when nothing else wants the processor."""
WAITING = """
    SELECT p.id, c.title, p.headings, p.text, p.description
    FROM passages p JOIN contents c ON c.hash = p.content
    WHERE p.id > ? ORDER BY p.id LIMIT ?
"""


class VectorIndexer:
    """Opens the vector index of the present model, and adds the vectors that it lacks."""

    def __init__(self, db: Database, directory: Path, workers: Workers, multilingual: bool) -> None:
        self._db, self._directory, self._workers = db, directory, workers
        self._multilingual = multilingual
        self._fingerprint = IndexFingerprint(db, directory, FORMAT)
        self._writing, self._opening = asyncio.Lock(), threading.Lock()
        self._vectors: VectorIndex | None = None

    def has_begun(self) -> bool:
        """Tells whether any process has started to write a vector index."""
        return bool(self._vectors) or self._directory.exists()

    def vectors(self, encoder: Encoder) -> VectorIndex:
        """Returns the vector index as its file stands now, whichever process writes it."""
        with self._opening:
            if self._vectors is None:
                name = f"{encoder.key}-{'all' if self._multilingual else 'english'}.vectors"
                self._vectors = VectorIndex(self._directory / name, encoder.size)
            self._vectors = self._vectors.current()
            return self._vectors

    async def waiting(self, encoder: Encoder) -> int:
        """Counts the passages that have not been embedded yet."""
        vectors = await asyncio.to_thread(self.vectors, encoder)
        return int(await self._db.value("SELECT count(*) FROM passages WHERE id > ?", vectors.last))

    async def fill(self, encoder: Encoder, on_progress: Callable[[int, int], None] | None) -> None:
        """Embeds every waiting passage, and then drops vectors that are no longer used."""
        async with self._writing:
            done, total = 0, 0
            while True:
                vectors = await self._sound_vectors(encoder)
                rows = await self._db.rows(WAITING, vectors.last, BATCH * self._workers.count)
                if not rows:
                    break
                if done + len(rows) > total:
                    total = done + await self.waiting(encoder)
                texts = [
                    in_context(row["title"], row["headings"], row["text"], row["description"])
                    for row in rows
                ]
                records = await self._records(encoder, vectors, texts)
                records["passage"] = [row["id"] for row in rows]
                # The folder may have been deleted in the meantime, and the earlier records with it.
                if await self._sound_vectors(encoder) is vectors:
                    async with self._fingerprint.renewing():
                        await asyncio.to_thread(vectors.append, records)
                    done += len(rows)
                if on_progress:
                    on_progress(done, max(done, total))
            if done:
                await self._drop_unused(vectors)

    async def _sound_vectors(self, encoder: Encoder) -> VectorIndex:
        """Returns the index, first detaching its vectors if they are another database's."""
        vectors = await asyncio.to_thread(self.vectors, encoder)
        if await self._fingerprint.holds():
            return vectors
        self._directory.mkdir(parents=True, exist_ok=True)
        # The database is another, as after a restore, so the same ids may mean other passages.
        async with self._fingerprint.renewing():
            await asyncio.to_thread(vectors.detach)
            self._drop_other_models(vectors)
        return await asyncio.to_thread(self.vectors, encoder)

    async def _records(
        self, encoder: Encoder, vectors: VectorIndex, texts: Sequence[str]
    ) -> Records:
        """Returns an index record for each text, embedding only those that the index lacks."""
        hashes = [_hash(text) for text in texts]
        rows = np.flatnonzero(await asyncio.to_thread(np.isin, vectors.texts, hashes))
        known = dict(zip(vectors.texts[rows].tolist(), vectors.records[rows], strict=True))
        new = list({text for text, key in zip(texts, hashes, strict=True) if key not in known})
        batches = [
            self._workers.run(
                embed,
                encoder.folder,
                new[start : start + BATCH],
                self._multilingual,
                seconds=BATCH_SECONDS,
                background=True,
            )
            for start in range(0, len(new), BATCH)
        ]
        for made in await asyncio.gather(*batches):
            known.update(zip(made["text"].tolist(), made, strict=True))
        return np.array([known[key] for key in hashes], layout(encoder.size))

    async def _drop_unused(self, vectors: VectorIndex) -> None:
        self._drop_other_models(vectors)
        if len(vectors) > 2 * await self._db.value("SELECT total(passage_count) FROM contents"):
            passages = await self._db.value("SELECT json_group_array(id) FROM passages")
            await asyncio.to_thread(lambda: vectors.keep(json.loads(passages)))

    def _drop_other_models(self, vectors: VectorIndex) -> None:
        for file in set(self._directory.glob("*.vectors")) - {vectors.file}:
            file.unlink()


def _hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


_load = lru_cache(1)(Encoder)


def embed(folder: Path, texts: Sequence[str], multilingual: bool) -> Records:
    """Embeds texts as index records. It runs in a worker, which keeps the model between calls."""
    encoder = _load(folder)
    known = [at for at, text in enumerate(texts) if multilingual or is_known(encoder, text)]
    vectors = np.zeros((len(texts), encoder.size), np.float32)
    vectors[known] = encoder.encode([texts[at] for at in known])
    records = quantise(vectors)
    records["text"] = [_hash(text) for text in texts]
    return records
