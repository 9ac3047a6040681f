import pytest

from core.access import Scope
from core.library import second_pass
from core.library.layout.regions import Region, dump_regions
from core.library.readers import registry
from core.library.reading import Unreadable
from tests.core.library.readers.files import pdf
from tests.waiting import eventually

PROSE = [(72, 200, "Nothing stands side by side here.")]
MENDED = "Head of Finance | Signs Budgets"


def table(word):
    rows = [("Role", word), ("Head of", "Signs"), ("Finance", "Budgets"), ("Clerk", "Files")]
    return [(72 + 200 * x, 200 + 14 * y, row[x]) for y, row in enumerate(rows) for x in (0, 1)]


@pytest.fixture
def analysed(monkeypatch):
    """The pages that the layout model was given. It sees one ruled table on each."""
    pages = []

    def analyse(file, page):
        pages.append((file.name, page))
        if file.name == "odd.pdf":
            raise Unreadable("crashed")
        return dump_regions([Region("table", 60, 180, 400, 250, (203, 231), (250,), True)])

    monkeypatch.setattr("core.library.readers.pdf.layout_model.analyse", analyse)
    return pages


async def waiting(library):
    status = await library.folder_status(Scope())
    return status.layout_waiting, status.layout_pages


async def test_pages_in_doubt_are_read_again_once(library, put_files, analysed, monkeypatch):
    data = pdf(PROSE, table("Duty"))
    await put_files({"a.pdf": data, "copy.pdf": data})
    await library.indexer.finish(vectors=False)
    assert (analysed, await waiting(library)) == ([], (1, 1))
    assert (await library.search.find(Scope(), "clerk"))[0].passage.is_provisional

    await library.indexer.finish()
    monkeypatch.setattr(registry, "READER_VERSION", registry.READER_VERSION + 1)
    await library.indexer.sync()
    await library.indexer.finish()
    passage = (await library.search.find(Scope(), "clerk"))[0].passage
    assert MENDED in passage.text and not passage.is_provisional
    assert MENDED in (await library.read_file("copy.pdf")).text
    assert (analysed, await waiting(library)) == ([("a.pdf", 2)], (0, 1))


async def test_a_page_that_a_question_needs_goes_first_and_a_restart_loses_none(
    library, put_files, analysed
):
    long = pdf(table("Duty"), table("Task"), table("Zebra"))
    await put_files({"short.pdf": pdf(table("Work")), "long.pdf": long})
    await library.second_pass.hurry(await library.search.find(Scope(), "zebra"))
    library.workers.count = 1

    def stop(done, total):
        if done == 2:
            raise InterruptedError

    with pytest.raises(ExceptionGroup):
        await library.indexer.check_layouts(stop)
    assert analysed == [("long.pdf", 3), ("short.pdf", 1)]
    assert MENDED in (await library.search.find(Scope(), "zebra"))[0].passage.text
    await library.indexer.finish()
    assert analysed == [("long.pdf", 3), ("short.pdf", 1), ("long.pdf", 1), ("long.pdf", 2)]


async def test_a_page_that_defeats_the_model_keeps_its_text_and_says_so(
    library, put_files, analysed
):
    await put_files({"odd.pdf": pdf(table("Duty"))})
    await library.indexer.finish()
    (hit,) = await library.search.find(Scope(), "clerk")
    assert "could not be checked" in hit.passage.text
    assert "on page 1" in (await library.folder_status(Scope())).incomplete["odd.pdf"]
    assert await waiting(library) == (0, 1)


async def test_a_file_that_changes_meanwhile_waits_for_the_next_sync(
    library, folder, put_files, analysed, db
):
    await put_files({"a.pdf": pdf(table("Duty"))})
    (folder / "a.pdf").write_bytes(pdf(PROSE))
    assert not await library.indexer.check_layouts()
    await library.indexer.sync()
    assert (analysed, await second_pass.count_pages(db)) == ([], (0, 0))


async def test_the_service_runs_the_pass(library, folder, analysed, watching):
    async def is_mended():
        return any(
            MENDED in hit.passage.text for hit in await library.search.find(Scope(), "clerk")
        )

    (folder / "a.pdf").write_bytes(pdf(table("Duty")))
    assert await eventually(is_mended)
