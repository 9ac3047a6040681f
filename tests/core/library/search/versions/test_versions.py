import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import handbook_set
from core.access import Scope
from core.library.library import LibraryOptions
from core.library.search.version_names import read_version
from core.library.search.versions import current_version

# The outdated ones match the question better, so only their standing can put them below.
CONFLICTING = {
    "people/leave-policy.md": "Everyone has thirty days of annual leave, as we have agreed.",
    "people/leave-policy-2021.md": "Annual leave days: annual leave is 22 days.",
    "people/leave-policy DRAFT.md": "Annual leave days: annual leave is 35 days.",
    "archive/leave-policy-2019.md": "Annual leave days: annual leave is 20 days.",
}
ALIKE = "This handbook tells all of the staff how we work together here. The desk budget is {}."


async def test_the_current_version_comes_first_and_the_others_are_labelled(put_files, labels):
    await put_files(CONFLICTING)
    first, *rest = await labels("How many days of annual leave?")
    assert first == ("people/leave-policy.md", "")
    assert dict(rest) == {
        "people/leave-policy-2021.md": "earlier version",
        "people/leave-policy DRAFT.md": "draft",
        "archive/leave-policy-2019.md": "archived",
    }


@pytest.mark.parametrize(
    ("question", "paths"),
    [
        ("How many days of leave did we have in 2021?", ["people/leave-policy-2021.md"]),
        ("annual leave in the 2019 policy", ["archive/leave-policy-2019.md"]),
        ("How many days does the draft give?", ["people/leave-policy DRAFT.md"]),
        ("days in the old leave policy", [path for path in CONFLICTING if "-20" in path]),
        ("How do I draft a request for annual leave?", ["people/leave-policy.md"]),
        ("How old must I be for annual leave?", ["people/leave-policy.md"]),
        ("Does leave from my previous employer count?", ["people/leave-policy.md"]),
    ],
)
async def test_a_question_can_ask_for_another_version(put_files, finds, question, paths):
    await put_files(CONFLICTING)
    assert (await finds(question))[0] in paths


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("handbook_v2.md", "handbook_v10.md"),
        ("handbook.md", "handbook v2.md"),
        ("handbook v1.2.md", "handbook version 1.10.txt"),
        ("handbook.md", "handbook FINAL.md"),
        ("2023/handbook.md", "2024/handbook.md"),
        ("handbook-2024-03-01.md", "handbook-2024-11-20.md"),
        ("Handbook March 2024.md", "Handbook June 2024.md"),
        ("old-handbook.md", "handbook.md"),
        ("old rules/handbook.md", "rules/handbook.md"),
    ],
)
async def test_earlier_versions_are_told_by_their_names(put_files, labels, old, new):
    await put_files({new: ALIKE.format("now set at 500 euros")})
    await put_files({old: ALIKE.format(300)})
    assert await labels("desk budget") == [(new, ""), (old, "earlier version")]


@pytest.mark.parametrize(
    "paths",
    [
        ("minutes-2026-01-05.md", "minutes-2026-02-02.md"),
        ("acme/contract-v1.md", "bluefin/contract-v2.md"),
        ("how-to-draft-a-contract.md", "old-age-pension.md"),
        ("new-hires.md", "hires.md"),
        ("archive-policy.md", "policy.md"),
    ],
)
async def test_documents_that_only_look_like_versions_are_not_labelled(put_files, labels, paths):
    await put_files(
        dict(zip(paths, ["We agreed on a budget.", "No budget is left now."], strict=True))
    )
    assert dict(await labels("budget")) == dict.fromkeys(paths, "")


async def test_many_old_versions_cannot_bury_the_current_one(put_files, finds):
    old = {f"rules-v{n}.txt": f"Desk budget: desk budget {n}" for n in range(1, 70)}
    await put_files(old | {"rules-v70.txt": ALIKE.format(500)})
    assert (await finds("desk budget"))[0] == "rules-v70.txt"
    assert (await finds("desk budget in version 12"))[0] == "rules-v12.txt"


async def test_an_archived_document_is_still_found_when_it_alone_answers(put_files, labels):
    await put_files({"Archiv/fax.txt": "The fax number is 12.", "phone.txt": "Dial 0 first."})
    assert await labels("fax number") == [("Archiv/fax.txt", "archived")]


async def test_a_version_is_current_again_once_its_successor_goes(library, put_files):
    await put_files({"rules-v1.txt": "One", "rules-v2.txt": "Two"})
    first = await library.catalog.document(Scope(), "rules-v1.txt")
    assert await library.search.label(Scope(), first) == "earlier version"
    await put_files({"rules-v2.txt": None})
    assert await library.search.label(Scope(), first) == ""


async def test_copies_and_exports_take_one_place(put_files, finds):
    text = "The desk budget is 500."
    copies = {"archive/r.txt": text, "rules.txt": text, "team/backup of it.txt": text}
    await put_files(copies | {"rules.md": text, "Copy of rules (1).txt": text + "\n"})
    assert len(await finds("desk budget")) == 1


async def test_the_same_clause_in_two_documents_takes_two(put_files, finds):
    text = "# Notice\n\nThirty days.\n\n# Party\n\n{}"
    await put_files({f"{firm}/contract.md": text.format(firm) for firm in ("acme", "bluefin")})
    assert len(await finds("notice")) == 2


MARKED = LibraryOptions(
    search={"embedding_model": "", "authoritative": ["Policies/"], "archived": ["policies/attic"]},
    ocr={"enabled": False},
)


@pytest.mark.parametrize("library_options", [MARKED])
async def test_operators_mark_folders_as_authoritative_or_archived(put_files, labels):
    await put_files(
        {
            "policies/desks-v2.txt": "The desk budget is 500, all told.",
            "policies/desks-v1.txt": "For some years now the desk budget has stood at 400 euros.",
            "chat/notes.txt": "Desk budget 900?",
            "policies/attic/furniture.txt": "The desk budget was once 100 marks, give or take.",
        }
    )
    first, second, *rest = await labels("desk budget")
    assert (first, second) == (("policies/desks-v2.txt", ""), ("chat/notes.txt", ""))
    assert sorted(label for _, label in rest) == ["archived", "earlier version"]


@pytest.mark.parametrize("title", ["DRAFT: Desks", "Desks (draft)", "Desks – Draft"])
def test_a_title_can_say_draft(title):
    assert read_version("desks.docx", title).label == "draft"
    assert read_version("desks.docx", "Draft beer").label == ""


@given(st.text(min_size=1), st.text())
def test_any_path_shares_its_base_name_with_its_archived_copy(path, title):
    archived = read_version(f"archive/{path}", title)
    assert archived.base_name == read_version(path, title).base_name
    assert archived.label


async def test_the_handbook_set_gets_its_labels_and_first_hits(library, put_files, finds):
    await put_files(handbook_set.FILES)
    documents = await library.catalog.documents(Scope())
    found = {document.path: await library.search.label(Scope(), document) for document in documents}
    assert {path: label for path, label in found.items() if label} == handbook_set.LABELS
    for question in handbook_set.QUESTIONS:
        paths = await finds(question.text, limit=3)
        assert paths[0] == question.file, question.text
        assert not question.current or question.current in paths, question.text


async def test_a_version_replaces_another_on_the_day_it_comes_into_force(
    put_files, labels, monkeypatch
):
    await put_files({"desks-2020.md": ALIKE.format(300), "desks-2098.md": ALIKE.format(500)})
    assert await labels("desk budget") == [("desks-2020.md", ""), ("desks-2098.md", "")]
    monkeypatch.setattr(current_version, "today", lambda: datetime.date(2098, 1, 1))
    assert await labels("desk budget") == [
        ("desks-2098.md", ""),
        ("desks-2020.md", "earlier version"),
    ]
