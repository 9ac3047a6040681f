import datetime
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from core.library.reading import ReadingOptions
from tests.core.library.readers.files import lines, locator_of, read

WRAPPED = """Staff who travel for work may claim the cost of a standard
ticket, if they book it at least two weeks before they leave.
- Trains come first"""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Café in Zürich: 5 €", e) for e in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        ("Отпуск составляет двадцать дней", "cp1251"),
        ("休暇は年に二十五日です", "cp932"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(text, encoding, end):
    assert lines("a.txt", f"{text}{end}{end}The end.".encode(encoding)) == [text, "The end."]


def test_the_setting_decides_an_encoding_that_cannot_be_told():
    assert lines("a.txt", "Price £5".encode("cp1252"), encoding="windows-1252") == ["Price £5"]
    assert lines("a.txt", "Price £5", encoding="windows-1252") == ["Price £5"]
    with pytest.raises(ValidationError, match="no encoding is called klingon"):
        ReadingOptions(encoding="klingon")


def test_what_nobody_sees_is_dropped_and_ligatures_are_undone():
    text = "\x1b[32mThe o\ufb03ce\x1b[0m is\xa0open on week\xaddays at the cafe\u0301\u200b."
    assert lines("a.log", text) == ["The office is open on weekdays at the café."]


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_wrapped_prose_is_one_line(name):
    assert lines(name, WRAPPED) == [
        WRAPPED.split("\n-")[0].replace("\n", " "),
        "- Trains come first",
    ]


def test_the_lines_of_a_log_stay_apart():
    log = [f"2024-03-0{day} 10:00:00 the backup of the shared folder ended" for day in (1, 2, 3)]
    assert lines("a.log", "\n".join(log)) == log


def test_underlined_lines_are_headings():
    reading = read("a.txt", "Leave\n=====\n\nCarry-over\n----------\nUp to five days.")
    assert (reading.title, locator_of("five", reading)) == ("Leave", "Leave > Carry-over")


def test_markdown_keeps_its_lists_tables_code_and_footnotes():
    source = (
        "# The **rules**\n\n3. Ask [first](https://example.com)[^1] <!-- draft -->\n\n"
        "| City | Rate |\n|---|---|\n| Paris | 180 |\n\n```\n# no heading\n```\n\n"
        "<p>In <b>HTML</b>.</p>\n\n[^1]: Always.\n"
    )
    assert lines("a.md", source) == [
        *("The rules", "3. Ask [first](https://example.com)[^1]", "City | Rate", "Paris | 180"),
        *("# no heading", "In HTML.", "[^1]: Always."),
    ]
    assert locator_of("Always", read("a.md", source)) == "The rules"


def test_front_matter_gives_the_title_and_the_date():
    reading = read("a.md", "---\ntitle: Leave rules\ndate: 2024-03-01\n---\nFive days.")
    assert (reading.title, reading.date) == ("Leave rules", datetime.date(2024, 3, 1))


def test_json_values_stand_after_their_paths_as_they_were_written():
    source = '{"plan": {"version": 1.10, "tags": ["a", "b"], "free": false}, "by": "Jos\\u00e9"}'
    expected = ["plan.version: 1.10", "plan.tags: a, b", "plan.free: false", "by: José"]
    assert lines("a.json", source) == expected


def test_json_records_are_a_table_under_their_key():
    rates = [{"city": f"Town {n}", "rate": n} for n in range(40)]
    reading = read("a.json", json.dumps({"rates": rates, "owner": "Finance"}))
    assert locator_of("city | rate\nTown 0 | 0", reading) == "rates"
    assert lines("a.jsonl", '{"a": 1}\n{"a": 2, "b": 3}\n') == ["a | b", "1", "2 | 3"]


def test_broken_json_is_read_as_text_and_says_so():
    reading = read("a.json", '{\n"limit": 45,\n}')
    assert '"limit": 45' in reading.blocks[0].text
    assert reading.problem.startswith("not valid JSON at line")


def test_yaml_keeps_its_comments_and_is_located_by_key():
    hosts = "".join(f"    - host-number-{n}\n" for n in range(50))
    source = f'staging:\n  hosts:\n{hosts}  # Minutes.\n  timeout: 010\nowner: "Jos\\xE9"\n'
    reading = read("a.yaml", source)
    assert locator_of("# Minutes.\n  timeout: 010", reading) == "staging > timeout"
    assert locator_of('owner: "José"', reading) == "owner"


def test_yaml_aliases_are_not_expanded():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert lines("a.yaml", "\n".join(["l0: &l0 x", *levels]))[1:] == levels


@pytest.mark.parametrize(
    ("name", "source", "address"),
    [
        ("a.gdoc", '{"doc_id": "1aB", "email": "me@example.com"}', "drive.google.com/open?id=1aB"),
        ("a.gsheet", '{"url": "https://docs.google.com/x"}', "docs.google.com/x"),
        ("a.url", "[InternetShortcut]\r\nURL=https://example.com/a\r\n", "example.com/a"),
        ("a.webloc", "<plist><string>https://example.com/?a&amp;b</string>", "example.com/?a&b"),
    ],
)
def test_a_stub_gives_its_link_and_says_that_its_text_is_missing(name, source, address):
    reading = read(name, source)
    assert reading.blocks[0].text.endswith(f": https://{address}")
    assert "its text is missing" in reading.problem


WORDS = st.from_regex(r"w[a-z]{3,9}", fullmatch=True)
MARKUP = st.sampled_from(["\n", "\n\n", "\n# ", "\n- ", "\n> ", "\n===\n", "\n```\n", " *", "\t"])


@pytest.mark.parametrize("suffix", [".txt", ".md", ".yaml", ".html"])
@given(parts=st.lists(st.tuples(WORDS, MARKUP), min_size=1))
def test_no_word_is_lost_whatever_stands_between_them(suffix, parts):
    text = " ".join(lines(f"a{suffix}", "".join(word + mark for word, mark in parts)))
    assert [word for word, _ in parts if word not in text] == []


def test_prose_that_wraps_before_a_name_is_one_line():
    first, rest = "Nothing at all is released, on any day of the week, during the Kite", "Festival."
    assert lines("a.md", f"{first}\n{rest}") == [f"{first} {rest}"]


@pytest.mark.parametrize(
    "line", ["Effective 13 May 2023. Owner: Finance.", "Updated: May 13, 2023", "Date 13.05.2023."]
)
def test_a_labelled_date_near_the_top_is_the_documents(line):
    assert read("a.md", f"# Policy\n\n{line}\n\nText.").date == datetime.date(2023, 5, 13)


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_heading_that_holds_a_link_names_its_place_by_its_text(name):
    reading = read(name, b"# On [leave](https://example.com/a)\n\nEveryone gets 25 days.")
    assert locator_of("25 days", reading) == "On leave"
