from hypothesis import given
from hypothesis import strategies as st

from core.library.passage_splitter import CONTINUED, LIMIT, SCRAP, SIZE, split_into_passages
from core.library.reading import Cells, Heading, Paragraph, Reading, Table


def test_a_passage_is_located_by_its_page_or_its_headings():
    blocks = [Heading("Leave", 1), Heading("Sick", 2), Paragraph("Call."), Heading("Pay", 1)]
    assert [p.locator for p in split_into_passages(Reading(blocks))] == ["Leave > Sick", "Pay"]
    slides = Reading([Paragraph("One.", 1), Paragraph("Two.", 2)], unit="slide")
    assert [(p.page, p.locator) for p in split_into_passages(slides)] == [
        (1, "slide 1"),
        (2, "slide 2"),
    ]


def test_a_split_table_repeats_its_header_and_cuts_no_row():
    rows = [f"Trip {n} | {n * 7}" for n in range(400)]
    cells = Cells("Travel", "A", "B", list(range(2, 402)))
    passages = split_into_passages(Reading([Table(["Name | Cost"], rows, cells=cells)]))
    parts = [passage.text.splitlines() for passage in passages]
    assert len(parts) > 1 and {lines[0] for lines in parts} == {"Name | Cost"}
    assert [row for lines in parts for row in lines[1:]] == rows
    assert passages[0].locator == f"Travel!A2:B{len(parts[0])}"


@given(st.lists(st.tuples(st.text("ab .。\n", max_size=30), st.integers(1, 120)), max_size=6))
def test_no_text_is_lost_and_no_passage_is_huge(parts):
    texts = [text * times for text, times in parts]
    passages = split_into_passages(Reading([Paragraph(text) for text in texts]))
    assert "".join("".join(p.text for p in passages).split()) == "".join("".join(texts).split())
    assert all(len(p.text.replace("\n", "")) <= SIZE + 2 * SCRAP for p in passages)
    assert [p.ordinal for p in passages] == list(range(len(passages)))


def test_a_passage_with_no_page_or_heading_is_located_by_its_first_words():
    reading = Reading([Paragraph("x " * 490), Paragraph("Visitors park in bay 17 or 18. " * 9)])
    assert [p.locator for p in split_into_passages(reading)] == [
        "beginning",
        'from "Visitors park in bay 17"',
    ]


TEXTS = st.builds(str.__mul__, st.text("ab |.\n", max_size=5), st.sampled_from([1, 40, 700, 3000]))
BLOCKS = st.one_of(
    st.builds(Heading, TEXTS, st.integers(1, 3)),
    st.builds(Paragraph, TEXTS),
    st.builds(Table, st.lists(TEXTS, max_size=2), st.lists(TEXTS, max_size=3)),
)


@given(st.lists(BLOCKS, max_size=4))
def test_no_passage_passes_the_limit(blocks):
    for passage in split_into_passages(Reading(blocks)):
        assert len(passage.text) <= LIMIT and len(passage.locator) <= 700


def test_a_huge_cell_is_continued_under_its_header():
    passages = split_into_passages(Reading([Table(["Id | Note"], ["7 | " + "word " * 80_000])]))
    assert all(p.text.startswith("Id | Note\n") for p in passages)
    assert all(p.text.endswith(CONTINUED) for p in passages[:-1])
    assert sum(p.text.count("word") for p in passages) == 80_000


def test_each_cell_of_a_wide_table_keeps_its_column_and_its_row():
    header, row = (" | ".join(f"{kind}{n}" for n in range(600)) for kind in ("name", "cell"))
    found = {}
    for passage in split_into_passages(Reading([Table([header], [row])])):
        names, cells = (line.split(" | ") for line in passage.text.splitlines())
        assert cells[0] == "cell0"
        found |= dict(zip(names, cells, strict=True))
    assert found == {f"name{n}": f"cell{n}" for n in range(600)}


def test_headings_and_lead_ins_stay_with_what_follows():
    filler = Paragraph("Words. " * 120, 1)
    blocks = [filler, Heading("Rates", 1, 1), Paragraph("Rates rose. " * 70, 2)]
    blocks += [Paragraph("The following table lists them.", 2), Table(["A | B"], ["1 | 2"] * 30, 2)]
    starts = [p.text.partition("\n")[0][:19] for p in split_into_passages(Reading(blocks))]
    assert starts == ["Words. Words. Words", "Rates", "The following table"]


def texts_of(*blocks):
    return [passage.text for passage in split_into_passages(Reading(list(blocks)))]


@given(st.integers(100, 330))
def test_a_header_stands_once_in_each_passage(count):
    table = Table(["Name | Cost"], [f"Trip number {n} | {n * 7}" for n in range(count)])
    assert {text.count("Name | Cost") for text in texts_of(table)} == {1}


@given(st.integers(20, 130), st.sampled_from([" ", "\n"]))
def test_a_question_stays_with_its_answer(count, gap):
    parts = [
        "Words go on. " * count + "End.",
        "Who pays?",
        "The firm pays " + "all " * 70 + "costs.",
    ]
    assert any(gap.join(parts[1:]) in text for text in texts_of(Paragraph(gap.join(parts))))


def test_no_passage_is_only_a_title():
    first, _ = texts_of(Paragraph("Travel"), Paragraph("Who pays?"), Paragraph("We do. " * 200))
    assert first.startswith("Travel\nWho pays?\nWe do.")


def test_a_long_list_in_one_sentence_is_split_between_its_items():
    first, second = texts_of(Paragraph("Bring " + "a copy of the U.S. form; " * 60))
    assert first.endswith("form;") and second.startswith("a copy")


@given(st.lists(st.integers(1, 150), min_size=1, max_size=5))
def test_a_passage_on_a_page_holds_only_the_section_that_it_names(lengths):
    blocks = []
    for at, length in enumerate(lengths):
        blocks += [Heading(f"Part{at}", 1, 1), Paragraph(f"Part{at} says so. " * length, 1)]
    for passage in split_into_passages(Reading(blocks)):
        assert {word for word in passage.text.split() if "Part" in word} == set(passage.headings)


def test_a_table_below_a_title_keeps_the_lead_in_or_the_unit_above_that():
    table = [Heading("Assets", 2, 1), Table(["A | B"], ["1 | 2"], 1)]
    for above, headings, opening in [
        ("We grew. In euros:", ("Accounts", "Assets", "In euros:"), "Assets"),
        ("(in millions)", ("Accounts", "Assets"), "Accounts\n(in millions)\nAssets"),
    ]:
        blocks = [Heading("Accounts", 1, 1), Paragraph(above, 1), *table]
        last = split_into_passages(Reading(blocks))[-1]
        assert (last.headings, last.text) == (headings, f"{opening}\nA | B\n1 | 2")
