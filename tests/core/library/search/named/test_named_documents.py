import json

import pymupdf
import pytest

from core.access import Scope

REPORT = "# Results\n\nRevenue was {}.\n\n# People\n\nHeadcount grew."
REPORTS = {
    f"{firm}_{year}_report.md": REPORT.format(year * len(firm))
    for firm in ("ACME", "BLUEFIN")
    for year in (2021, 2022, 2023)
}


def pdf(*pages):
    with pymupdf.open() as document:
        for text in pages:
            document.new_page().insert_text((72, 72), text)
        return document.tobytes()


@pytest.fixture
def named(library):
    async def paths(question):
        return [document.path for document in await library.search.named(Scope(), question)]

    return paths


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("What was Acme's revenue in 2022?", "ACME_2022_report.md"),
        ("acme revenue fy21", "ACME_2021_report.md"),
        ("What was Blue Fin's FY2022 revenue?", "BLUEFIN_2022_report.md"),
        ("How did Acme's revenue change from 2021 to 2022?", "ACME_2022_report.md"),
        ("revenue in bluefin_2021_report.md", "BLUEFIN_2021_report.md"),
    ],
)
async def test_the_named_document_is_searched_first(library, put_files, question, path):
    await put_files(REPORTS)
    first = (await library.search.find(Scope(), question))[0]
    assert first.document.path == path
    assert "Revenue" in first.passage.text


async def test_a_follow_up_keeps_the_name_and_may_change_the_year(put_files, finds):
    await put_files(REPORTS)
    history = [("user", "What was Bluefin's revenue in 2022?"), ("assistant", "14154.")]
    assert (await finds("And the headcount?", history=history))[0] == "BLUEFIN_2022_report.md"
    assert (await finds("And in 2021?", history=history))[0] == "BLUEFIN_2021_report.md"


async def test_a_document_is_named_by_its_first_page(put_files, finds):
    covers = [
        f"{firm} annual report {year}" for firm in ("Acme", "Bluefin") for year in (2021, 2022)
    ]
    await put_files(
        {f"scan{n}.pdf": pdf(cover, f"Revenue was {n}.") for n, cover in enumerate(covers)}
    )
    assert (await finds("What was Bluefin's revenue in 2021?"))[:2] == ["scan2.pdf"] * 2


async def test_a_misleading_name_does_not_hide_the_best_passage(put_files, finds):
    rows = "".join(f"# Trip {n}\n\nHotel, {n} euros\n\n" for n in range(40))
    await put_files({"expenses-2026.md": rows, "rules.md": "The hotel limit for expenses is 150."})
    assert "rules.md" in await finds("What is the hotel limit for expenses in 2026?")


async def test_a_folder_and_name_pick_one_of_many_alike(put_files, finds):
    firms = ["acme", *(f"firm{letter}" for letter in "abcdefghijklmnopqrst")]
    text = "# Parties\n\nUs and them.\n\n# Termination\n\n{} days."
    await put_files(
        {f"{firm}/contract.md": text.format(n) for n, firm in enumerate(reversed(firms))}
    )
    assert "acme/contract.md" in await finds("termination in the acme contract", limit=5)


async def test_a_file_is_found_by_a_name_that_its_text_never_says(put_files, finds):
    await put_files(
        {"org-chart.txt": "Ada leads Bo.", "a.txt": "The chart of accounts is in a.txt"}
    )
    assert "org-chart.txt" in await finds("Where is the org chart?")
    assert (await finds("org-chart.txt"))[0] == "org-chart.txt"


async def test_stubs_and_unreadable_files_are_found_by_name(put_files, finds, named):
    stub = json.dumps({"url": "https://docs.example.com/d/1", "doc_id": "1"})
    await put_files(
        {"Roadmap ideas.gdoc": stub, "budget-forecast.pdf": b"%PDF-", "年度预算.pdf": b""}
    )
    assert await finds("roadmap ideas") == ["Roadmap ideas.gdoc"]
    assert await named("What does the budget forecast say?") == ["budget-forecast.pdf"]
    assert await named("年度预算是多少？") == ["年度预算.pdf"]


async def test_a_word_or_a_year_alone_names_nothing(put_files, named):
    await put_files(REPORTS | {"travel-booking-guide.md": "Book early."})
    assert await named("Who may travel?") == []
    assert await named("What happened in 2022?") == []


@pytest.mark.parametrize("name", ["9f3ac01b77.md", "9f3ac01b77"])
async def test_other_files_do_not_crowd_a_file_that_is_named_in_full(put_files, finds, name):
    others = {f"other{n}.txt": f"The hotel limit in city {n} is high." for n in range(9)}
    await put_files(others | {"9f3ac01b77.md": "Rooms may cost 140."})
    first, *rest = await finds(f"In {name}: what is the hotel limit?")
    assert (first, len(rest)) == ("9f3ac01b77.md", 2)


async def test_the_last_digits_of_a_number_in_a_name_find_the_file(put_files, finds):
    await put_files({"scan-20240007733.txt": "Paid in full.", "other.txt": "Not paid."})
    assert await finds("7733") == ["scan-20240007733.txt"]


async def test_of_too_many_equal_names_the_latest_are_tried(put_files, named, monkeypatch):
    monkeypatch.setattr("core.library.search.named.named_documents.CANDIDATES", 2)
    for team in "abcdefghijkl":
        await put_files({f"team-{team}x/holiday-plan.txt": f"Closed for {team}."})
    assert await named("holiday plan") == ["team-kx/holiday-plan.txt", "team-lx/holiday-plan.txt"]
