from core.access import Scope


async def test_files_are_found_by_their_words(library, shelve):
    await shelve({"a/leave.md": "# Leave\n\nTwenty days a year.", "b.txt": "Parking is free."})
    assert [h.document.path for h in await library.search.find(Scope(), "parking")] == ["b.txt"]
    await shelve({"b.txt": None})
    assert await library.search.find(Scope(), "parking") == []
    a = await library.attachments.add(Scope("s"), "m", "p", "a.txt", b"hello there")
    assert await library.attachments.best(Scope("s"), "hello") == [(a, a.passages[0])]
