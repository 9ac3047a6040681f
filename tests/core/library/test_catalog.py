from dataclasses import replace
from unittest.mock import patch

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.access import Scope
from core.library import quote_matching
from core.library.documents import Evidence, Passage
from core.library.passage_splitter import split_into_passages
from core.library.quote_matching import holder_of
from core.library.reading import Heading, Paragraph, Reading, Table

QUOTE = "Meals are paid up to 50 euros a day. Keep the receipts."
POLICY = f"# Travel\n\nBook early.\n\n## Meals\n\n{QUOTE}\n"


@pytest.fixture
async def evidence(library, put_files):
    await put_files({"travel.md": POLICY, "other.md": "Other."})
    document = await library.catalog.document(Scope(), "travel.md")
    return Evidence(document.id, document.content, 1, QUOTE)


@pytest.mark.parametrize(
    ("steps", "path"),
    [
        ([{"travel.md": f"# New\n\nFirst.\n\n{POLICY}"}], "travel.md"),
        ([{"travel.md": POLICY.replace(" up to ", "\n\nup  to\u00a0")}], "travel.md"),
        ([{"travel.md": "Filler. " * 120 + QUOTE + " More." * 40}], "travel.md"),
        ([{"travel.md": None, "trips/rules.md": POLICY}], "trips/rules.md"),
        ([{"copy.md": POLICY}, {"travel.md": None}], "copy.md"),
        ([{"travel.md": POLICY.replace("50", "60")}], None),
        ([{"travel.md": POLICY.replace("Keep", "Never keep")}], None),
        ([{"copy.md": POLICY}, {"travel.md": POLICY.replace("50", "60")}], None),
        ([{"travel.md": None}], None),
        ([{"travel.md": None, "hr/travel.md": POLICY}], None),
    ],
)
async def test_a_quote_resolves_while_it_stands(steps, path, library, put_files, evidence):
    for step in steps:
        await put_files(step)
    hit = await library.catalog.locate(Scope(hidden=("hr",)), evidence)
    assert (hit and hit.document.path) == path
    assert not hit or QUOTE in " ".join(hit.passage.text.split())


async def test_a_whole_file_as_evidence_survives_a_rename_but_no_edit(library, put_files, evidence):
    whole = Evidence(evidence.document, evidence.content, 0, "")
    await put_files({"travel.md": None, "trips.md": POLICY})
    assert (await library.catalog.locate(Scope(), whole)).document.path == "trips.md"
    await put_files({"trips.md": f"{POLICY}More."})
    assert await library.catalog.locate(Scope(), whole) is None


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("Limit | 50", "Limit | 500"),
        ("Limit | 50", "Limit | 50.5"),
        ("Limit | 50", "Limit | 50,000"),
        ("500 a day", "1,500 a day"),
        ("5% growth", "-5% growth"),
        ("paid leave", "unpaid leave"),
        ("refundable fare", "non-refundable fare"),
        ("You can", "You can't"),
        ("12 5", "125"),
    ],
)
def test_part_of_a_word_or_a_number_is_not_the_quote(quote, text):
    assert holder_of(quote, split_into_passages(Reading([Paragraph(text)])), 0) is None
    assert holder_of(quote, split_into_passages(Reading([Paragraph(f"{text}. So: {quote}.")])), 0)


SENTENCES = [f"Rule {n} covers case {n * 7} and no other. " for n in range(90)]
CHINESE = [f"第{n}条规定适用于所有员工和承包商以及访客。" for n in range(150)]
ROWS = [f"Item {n} | {n * 13} | bought for the office in the spring" for n in range(150)]


@given(st.integers(0, 60), st.sampled_from([SENTENCES, CHINESE, ROWS]))
def test_every_passage_is_found_after_an_edit_above_it(added, parts):
    def passages(above):
        if parts is ROWS:
            return split_into_passages(Reading([Table(["Name | Cost | Note"], [*above, *parts])]))
        return split_into_passages(Reading([Paragraph("".join([*above, *parts]))]))

    after = passages([f"New | {n} | row. " for n in range(added)])
    for passage in passages([]):
        assert holder_of(passage.text, after, passage.ordinal)
        assert not holder_of(passage.text.replace("1", "2"), after, passage.ordinal)


def test_a_quote_that_moved_has_its_new_page():
    pages = [Heading("Intro", 1, 1), Paragraph("Hello.", 1), Paragraph(QUOTE, 2)]
    assert holder_of(QUOTE, split_into_passages(Reading(pages)), 0).locator == "page 2"


def titled_pdf(title):
    with pymupdf.open() as document:
        document.new_page().insert_text((72, 72), title)
        document.set_metadata({"title": title})
        return document.tobytes()


PATHS = ["people/Leave-Policy.pdf", "old/leave-policy-2023.md", "Überblick.txt", "hr/pay.md"]


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("people/Leave-Policy.pdf", [0]),
        ("`./People\\leave-policy.pdf`", [0]),
        ("/mnt/share/people/Leave-Policy.pdf", [0]),
        ("leave-policy", [0]),
        ("leave%20policy.docx", [0]),
        ("people/", [0]),
        ("Time off", [0]),
        ("policy", [1, 0]),
        ("2023 leave polcy", [1]),
        ("uberblick", [2]),
        ("leave policy 2024", []),
        ("hr/pay.md", []),
        ("pay", []),
        ("", []),
        ("%", []),
        ("\ud800\0", []),
    ],
)
async def test_documents_are_found_by_a_loose_name(name, found, library, put_files):
    await put_files(dict.fromkeys(PATHS, "Text.") | {PATHS[0]: titled_pdf("Time off")})
    documents = await library.catalog.find(Scope(hidden=("hr",)), name)
    assert [document.path for document in documents] == [PATHS[at] for at in found]


async def test_an_outline_lists_the_sections(library, put_files):
    await put_files({"hr/travel.md": POLICY + "More words. " * 150})
    document = await library.catalog.document(Scope(), "hr/travel.md")
    first, second = await library.catalog.outline(Scope(), document)
    assert (first.headings, first.opening, first.ordinals) == (("Travel",), "Book early.", range(1))
    assert second.locator == "Travel > Meals" and len(second.ordinals) > 1
    assert await library.catalog.outline(Scope(hidden=("hr",)), document) == []


@given(st.integers(0, 28), st.integers(0, 29))
def test_a_quote_is_found_across_the_stretches_of_a_long_document(at, near):
    passages = [Passage(n, None, "", (), f"Step {n} ends.") for n in range(30)]
    with patch.multiple(quote_matching, STRETCH=4, OVERLAP=1):
        assert holder_of(f"{at} ends. Step {at + 1}", passages, near).ordinal == at
        twice = [replace(p, text="Twice.") if p.ordinal in (at, 17) else p for p in passages]
        distance = abs(holder_of("Twice.", twice, near).ordinal - near)
        assert distance == min(abs(at - near), abs(17 - near))
