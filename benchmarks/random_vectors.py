"""Stands in for embedding, which at half a million passages would take hours."""

import numpy as np

from core.library.search.engine import SearchEngine
from core.library.search.vector.vector_index import VectorIndex, quantise
from core.store.database import Database
from core.store.home import Home


async def add_random_vectors(db: Database, home: Home, search: SearchEngine) -> None:
    """Gives a random vector to every passage that has none.

    `fill_vectors` must have embedded one passage before.
    """
    if (sample := await search.embed(["size"])) is None:
        raise RuntimeError((await search.status()).problem)
    file = next(home.index.glob("vectors/*.vectors"))
    last = VectorIndex(file, sample.size).last
    passages = [row[0] for row in await db.rows("SELECT id FROM passages WHERE id > ?", last)]
    random = np.random.default_rng(last)
    with file.open("ab") as stream:
        for ids in np.array_split(np.array(passages), 50):
            vectors = random.standard_normal((len(ids), sample.size), np.float32)
            records = quantise(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
            records["passage"] = records["text"] = ids
            stream.write(records.tobytes())
