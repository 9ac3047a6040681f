import pytest

from core.access import Scope
from core.library.library import LibraryOptions
from core.memory.cache.cached_answers import is_reusable
from tests.core.agent.conftest import LEAVE, pdf
from tests.servers.claude import Cite, Reply, Use


@pytest.fixture
def library_options():
    return LibraryOptions(
        search={"embedding_model": ""}, ocr={"enabled": False}, changes={"keep_days": 30}
    )


async def test_find_matches_whole_words_however_they_are_written(library, put_files):
    await put_files(
        {
            "a.md": "File it in Concur. CONCUR's form has a per-diem of 1,200 euros.",
            "b.md": "Concurrent trips concurred. To be or not to be. Room 1200B, per diem.",
            "c.md": "Die Reise für das Café wird von der Firma bezahlt, und das ist in Concur.",
            "d.md": "経費はConcurで精算します。",
            "e.md": "We write C++ here, and see plan c too.",
        }
    )
    expected = {
        "concur": {"a.md": 2, "c.md": 1, "d.md": 1},
        "Per diem": {"a.md": 1, "b.md": 1},
        "1200": {"a.md": 1, "b.md": 1},
        "200": {},
        "not to be": {"b.md": 1},
        "cafe": {"c.md": 1},
        "精算": {"d.md": 1},
        "C++": {"e.md": 1},
        "diem per": {},
    }
    for phrase, counts in expected.items():
        listing = await library.search.occurrences(Scope(), [phrase], [], slice(50))
        assert {one.document.path: one.count for one in listing.documents} == counts, phrase


async def test_find_sees_text_that_the_index_has_yet_to_take_in(library, put_files, monkeypatch):
    await put_files({"a.md": "Concur."})

    async def wait():
        pass

    monkeypatch.setattr(library.search, "sync_keywords", wait)
    await put_files({"b.md": "Concur too."})
    assert (await library.search.occurrences(Scope(), ["Concur"], [], slice(50))).total == 2


async def test_find_pages_through_documents_and_names_the_unread(ask, put_files, claude_server):
    files = {f"notes/{n:02}.md": f"Note {n} is filed in Concur." for n in range(52)}
    guide = pdf("Open Concur. Then log in.", "Nothing here.", "Close Concur.")
    await put_files(files | {"guide.pdf": guide, "torn.pdf": "torn"})
    claude_server.script(
        Use("find", text="Concur"),
        Use("find", text="Concur", document="notes", skip=50),
        Cite("53 documents do. The guide has 2 mentions.", "Open Concur"),
    )
    answer = await ask("Hello")
    first, second = claude_server.requests[-2:]
    assert "2 mentions, at: page 1, page 3" in first
    assert "skip 50" in first
    assert "torn.pdf: " in first
    assert ("Note 49 " in first, "Note 51 " in second) == (False, True)
    assert [(c.path, c.page, c.quote) for c in answer.citations] == [
        ("guide.pdf", 1, "Open Concur.")
    ]
    assert not answer.trace.flawed
    assert not is_reusable(answer)


async def test_two_documents_are_compared(ask, put_files, claude_server):
    await put_files({"uk.md": LEAVE, "us.md": LEAVE.replace("25", "15")})
    claude_server.script(
        Use("changes", document="uk", compare_with="us"), Cite("There it is 15 days.", "15 days")
    )
    answer = await ask("Hello")
    [told] = claude_server.requests[-1].tool_results
    assert ("25 days" in told, "manager" in told) == (True, False)
    assert [(c.path, c.quote) for c in answer.citations] == [
        ("us.md", "Staff get 15 days of annual leave.")
    ]


async def test_find_quotes_each_page_and_its_counts_pass_the_check(ask, put_files, claude_server):
    guide = pdf("Open Concur.", "Nothing.", "Close Concur.")
    await put_files({"guide.pdf": guide, "a.md": "Use Concur. " * 37})
    claude_server.script(
        Use("find", text="Concur"),
        Reply(Cite("It is said 37 times.", "Use Concur"), " ", Cite("Close it.", "Close Concur")),
    )
    answer = await ask("Hello")
    assert [(c.path, c.page) for c in answer.citations] == [("a.md", None), ("guide.pdf", 3)]
    assert not answer.trace.failed_checks


async def test_changes_opens_a_new_document_and_quotes_only_what_differs(
    ask, put_files, library, claude_server
):
    parking = "Visitors park on level 2. Motorbikes are free."
    await put_files({"parking.md": parking, "fax.md": "Dial nine first."})
    (library.folder / "fax.md").unlink()
    await put_files({"parking.md": parking.replace("free", "banned"), "new.md": "Come on Fridays."})
    claude_server.script(Use("changes"), Cite("Come on Fridays.", "Fridays"))
    answer = await ask("Hello")
    request = claude_server.requests[-1]
    assert [(c.path, c.quote) for c in answer.citations] == [("new.md", "Come on Fridays.")]
    assert ("Motorbikes are free" in request, "Visitors" in request) == (True, False)
    assert ("text is gone" in request, "Dial nine" in request) == (True, False)


async def test_a_list_with_no_match_does_not_read_as_an_empty_folder(ask, put_files, claude_server):
    await put_files({"uk.md": LEAVE})
    claude_server.script(Use("list_documents", matching="salaries"), "<not_found/>None.")
    await ask("Hello")
    [told] = claude_server.requests[-1].tool_results
    assert told == "Documents: 1. With those words in the path or title: 0"
