import pytest

from core.access import Scope

HIDDEN = {f"hr/{n}.txt": f"Bonus bonus bonus {n}" for n in range(130)}


@pytest.mark.parametrize("others", [0, 30, 140])
@pytest.mark.parametrize("scope", [Scope(hidden=("hr",)), Scope(only=("open",))])
async def test_hidden_documents_use_up_no_places(put_files, finds, scope, others):
    unrelated = {f"open/{n}.txt": f"Note {n}" for n in range(others)}
    await put_files(
        HIDDEN | unrelated | {"open/pay.txt": "Pay may include a bonus, among other things."}
    )
    assert await finds("bonus", scope) == ["open/pay.txt"]


async def test_a_scope_that_sees_nothing_finds_nothing(library, put_files, finds):
    await put_files({"bonus-2025.txt": "Bonus"})
    assert await finds("bonus 2025", Scope(only=())) == []
    assert await library.search.named(Scope(only=()), "bonus-2025.txt") == []


async def test_within_keeps_to_files_and_folders_and_never_widens_the_scope(put_files, finds):
    await put_files({"a/x.txt": "Bonus 1", "ab/y.txt": "Bonus 2", "hr/z.txt": "Bonus 3"})
    assert await finds("bonus", within=["a/"]) == ["a/x.txt"]
    assert await finds("bonus", Scope(hidden=("hr",)), within=["hr", "ab/y.txt"]) == ["ab/y.txt"]


async def test_a_copy_is_shown_by_a_path_that_the_scope_sees(put_files, finds):
    await put_files({"hr/a.txt": "Bonus", "open/longer name.txt": "Bonus"})
    assert await finds("bonus", Scope(hidden=("hr",))) == ["open/longer name.txt"]


async def test_a_label_does_not_betray_a_hidden_version(put_files, labels):
    await put_files({"pay-v1.txt": "Bonus is 5%", "pay-v2.txt": "Bonus is 2%"})
    assert await labels("bonus", Scope(hidden=("pay-v2.txt",))) == [("pay-v1.txt", "")]


@pytest.mark.parametrize("restricted", [("hr",)])
async def test_a_move_changes_what_a_scope_finds(library, folder, put_files, finds):
    scope = Scope(hidden=("hr",))
    await put_files({"pay.txt": "Bonus", "hr/other.txt": "Other"})
    assert await finds("bonus", scope) == ["pay.txt"]
    for old, new in [("pay.txt", "hr/pay.txt"), ("hr/pay.txt", "escaped.txt")]:
        (folder / old).rename(folder / new)
        await library.indexer.sync()
        assert await finds("bonus", scope) == []
        assert await finds("bonus") == [new]


@pytest.mark.parametrize("is_searched_again", [False, True])
async def test_what_a_search_made_of_a_question_holds_only_for_its_scope_and_catalog(
    library, folder, put_files, is_searched_again
):
    async def meant(scope):
        return [one.path for one in (await library.search.analyse(scope, question)).meant]

    question = "What is in bonus-2025.txt?"
    await put_files({"open/bonus-2025.txt": "Bonus"})
    await library.search.find(Scope(), question, will_analyse=True)
    assert await meant(Scope(hidden=("open",))) == []
    assert await meant(Scope()) == await meant(Scope()) == ["open/bonus-2025.txt"]
    await library.search.find(Scope(hidden=("hr",)), question, will_analyse=True)
    (folder / "open").rename(folder / "hr")
    await library.indexer.sync()
    if is_searched_again:
        await library.search.find(Scope(), "something else")
    assert await meant(Scope(hidden=("hr",))) == []


async def test_each_part_of_an_analysis_can_be_asked_for_alone(library, put_files):
    await put_files({"bonus-2025.txt": "The bonus is paid in May."})
    search, question = library.search, "Was steht in der Datei bonus-2025.txt, und für wen?"
    for part in (search.meant, search.surely_meant, search.asked_about):
        assert [one.path for one in await part(Scope(), question)] == ["bonus-2025.txt"]
        assert await part(Scope(only=()), question) == []
    assert await search.language_to_search_in(Scope(), question) == "English"
