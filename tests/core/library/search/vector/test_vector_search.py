import asyncio
import shutil

import numpy as np
import pytest

from core.access import Scope
from core.library.library import LibraryOptions
from core.library.search.engine import SearchOptions, open_search
from core.library.search.vector import embedding
from tests.core.library.search.vector.tiny_model import write_tiny_model

FILES = {"a.txt": "Vacation is booked online.", "b.txt": "The vehicle is in the garage."}


@pytest.fixture
def model(tmp_path):
    return write_tiny_model(tmp_path / "model")


@pytest.fixture
def library_options(model):
    return LibraryOptions(search={"embedding_model": str(model)}, ocr={"enabled": False})


@pytest.fixture
def embedded(monkeypatch):
    """Every passage that the model is given."""
    given, encode = [], embedding.Encoder.encode
    monkeypatch.setattr(
        embedding.Encoder, "encode", lambda self, texts: given.extend(texts) or encode(self, texts)
    )
    return given


@pytest.fixture
def another(library, db, home, model):
    def reopen(**options):
        options = SearchOptions(**{"embedding_model": str(model)} | options)
        return open_search(db, home.index, library.workers, options)

    return reopen


async def paths(search, question):
    return [hit.document.path for hit in await search.find(Scope(), question)]


async def test_words_serve_at_once_and_meaning_joins_when_filled(
    library, put_files, finds, another
):
    await put_files(FILES)
    async with another() as reader:
        assert (await finds("vacation"), await paths(reader, "holiday")) == (["a.txt"], [])
        assert (await reader.status()).vectors == 0
        progress = []
        await library.search.fill_vectors(lambda *step: progress.append(step))
        assert await finds("holiday") == await paths(reader, "holiday") == ["a.txt"]
        status = await reader.status()
    assert (status.passages, status.vectors, status.problem) == (2, 2, None)
    assert progress == [(2, 2)]


async def test_an_unrelated_question_finds_nothing(library, put_files, finds):
    await put_files(FILES)
    await library.search.fill_vectors()
    assert await finds("salary") == await finds("zebra") == await finds("") == []


async def test_the_scope_holds_for_meaning(library, put_files, finds):
    hidden = {f"hr/{n}.txt": f"Wages {n}" for n in range(60)}
    await put_files(hidden | {"open.txt": "Wages and a car"})
    await library.search.fill_vectors()
    assert await finds("salary", Scope(hidden=("hr",))) == ["open.txt"]


async def test_a_passage_loses_nothing_for_lacking_a_vector(library, put_files, finds):
    await put_files({"old.txt": "A holiday is nice, and so are many other things in life."})
    await library.search.fill_vectors()
    await put_files({"new.txt": "Holiday carry-over"})
    assert await finds("holiday carry-over") == ["new.txt", "old.txt"]


async def test_an_english_model_is_kept_from_other_languages(library, put_files, finds, another):
    await put_files({"de.txt": "Der Laptop wird von der Firma gestellt.", "en.txt": "A computer."})
    await library.search.fill_vectors()
    assert await finds("notebook") == ["en.txt"]
    assert await finds("Wo ist der Laptop?") == ["de.txt"]
    async with another(multilingual_model=True) as search:
        await search.fill_vectors()
        assert sorted(await paths(search, "notebook")) == ["de.txt", "en.txt"]


async def test_only_changed_text_is_embedded_again(library, put_files, finds, embedded):
    for edit in ("car", "pay", "laptop", "vacation"):
        embedded.clear()
        await put_files({"a.md": f"# One\n\nStays the same.\n\n# Two\n\n{edit}"})
        await library.search.fill_vectors()
    assert [text.split()[-1] for text in embedded] == ["vacation"]
    assert (await finds("holiday"), await finds("automobile")) == (["a.md"], [])


async def test_the_vectors_of_deleted_text_do_not_pile_up(library, home, put_files):
    sizes = []
    for edit in range(9):
        await put_files({"a.txt": f"Vacation {edit}"})
        await library.search.fill_vectors()
        sizes.append(sum(file.stat().st_size for file in home.index.glob("vectors/*.vectors")))
    assert max(sizes) == 2 * sizes[0]


async def test_filling_resumes_after_a_crash(
    library, home, put_files, another, embedded, monkeypatch
):
    monkeypatch.setattr(embedding, "BATCH", 1)
    await put_files({f"{n}.txt": f"Vacation {n}" for n in range(library.workers.count + 2)})

    def stop(*_):
        raise asyncio.CancelledError

    with pytest.raises(asyncio.CancelledError):
        await library.search.fill_vectors(stop)
    with next(home.index.glob("vectors/*.vectors")).open("ab") as file:
        file.write(b"half a record")
    embedded.clear()
    async with another() as restarted:
        await restarted.fill_vectors()
        assert len(embedded) == 2
        hits = await restarted.find(Scope(), "holiday", limit=1000)
    assert len(hits) == library.workers.count + 2


async def test_vectors_of_another_database_are_matched_by_text(
    library, db, put_files, finds, embedded
):
    await put_files(FILES)
    await library.search.fill_vectors()
    await db.execute("DELETE FROM state WHERE name LIKE 'search.%'")
    await db.execute("UPDATE passages SET id = -id")
    await db.execute("UPDATE passages SET id = 3 + id")
    await library.search.sync_keywords()
    embedded.clear()
    await library.search.fill_vectors()
    assert (await finds("holiday"), embedded) == (["a.txt"], [])


async def test_a_deleted_index_or_a_new_model_is_filled_again(library, home, put_files, another):
    await put_files(FILES)
    await library.search.fill_vectors()
    shutil.rmtree(home.index)
    await library.search.sync_keywords()
    await library.search.fill_vectors()
    assert await paths(library.search, "holiday") == ["a.txt"]
    async with another(embedding_model=str(write_tiny_model(home.root / "new", 1))) as search:
        await search.fill_vectors()
        assert await paths(search, "holiday") == ["a.txt"]
    assert len(list(home.index.glob("vectors/*.vectors"))) == 1


async def test_embed_gives_unit_vectors(library):
    car, vehicle, pay = await library.search.embed(["car", "vehicle", "pay"])
    assert np.allclose([car @ vehicle, car @ pay], [1, 0], atol=1e-5)
    assert len(await library.search.embed([])) == 0


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("", "no embedding model is set"),
        ("./missing", "./missing is not a folder with a model.onnx"),
        ("./model", "./model could not be loaded"),
    ],
)
async def test_without_a_model_words_serve_and_status_says_why(
    put_files, another, model, name, problem
):
    await put_files(FILES)
    (model / "model.onnx").write_bytes(b"damaged")
    async with another(embedding_model=name) as search:
        await search.fill_vectors()
        assert await paths(search, "vacation") == ["a.txt"]
        assert await search.embed(["car"]) is None
        assert (await search.status()).problem.startswith(problem)
