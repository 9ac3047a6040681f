import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.library.search.keyword.languages import language_of
from core.library.search.keyword.name_tokens import name_tokens
from core.library.search.keyword.terms import indexed, keywords, terms, words


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("How many days of leave do I get?", "english"),
        ("Wie viele Tage Urlaub habe ich?", "german"),
        ("Quel est le délai pour les notes de frais ?", "french"),
        ("Сколько дней отпуска у меня и у него?", "russian"),
        ("Ile dni urlopu przysługuje pracownikom?", "other"),
        ("door code", "english"),
        ("war room", "english"),
        ("", "english"),
    ],
)
def test_a_language_is_told_by_its_stop_words(text, language):
    assert language_of(words(text)) == language


def test_keywords_drop_stop_words_unless_they_are_names():
    assert keywords("What is it for?") == []
    assert keywords("Who runs IT in the US?") == ["run", "it", "us"]
    assert keywords("clause 4(a)") == ["claus", "4", "a"]


def test_case_accents_and_thousands_separators_make_no_difference():
    assert terms("CAFÉ Łódź 12,500", "other") == terms("cafe lodz 12500", "other")


def test_unspaced_scripts_give_characters_and_pairs():
    assert terms("年假A4") == ["年", "假", "年假", "a", "4"]


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("Acme's second quarter of FY22", "ACME_Q2_2022"),
        ("the 10-K", "10K"),
        ("1st July", "01-07"),
        ("version 3", "v3"),
    ],
)
def test_name_tokens_have_one_spelling(spoken, written):
    assert name_tokens(spoken) == name_tokens(written) != []


@given(st.text())
def test_what_a_question_looks_up_is_what_its_text_is_indexed_by(text):
    language = language_of(words(text))
    assert set(indexed(text, language).split()) <= set(terms(text, language))


def test_a_footnote_mark_is_no_digit_of_its_figure():
    assert terms("83,190²") == terms("83190 2")
