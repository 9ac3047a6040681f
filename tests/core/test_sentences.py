import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.sentences import markdown_sentences, sentences


@pytest.mark.parametrize(
    "pieces",
    [
        ["It is $1.5 million.", "Ask Dr. Lee, e.g. by mail!", "Why?"],
        ["Sie verfallen am 31. März.", "Es sind 1,2 Mio. Euro."],
        ["It ended on Dec. 31, 2022.", "It was **25 days.**", "Then run `a. B`."],
        ["Bring your I-94.", "The limit is 25.", "See 38 U.S.C. 1151.", "Ask us."],
        ["Frist: Freitag, 31. März.", "Es liegt im 2. Stock."],
        ["1. Ask your manager.", "Wait."],
        ["Hotel | Max. Rate. Per night | 140"],
    ],
)
def test_where_a_sentence_ends(pieces):
    text = " ".join(pieces)
    assert [text[a:b] for a, b in sentences(text)] == pieces


def test_chinese_needs_no_space():
    assert list(sentences("二十五天。请申请。")) == [(0, 5), (5, 9)]


@given(st.text("aB1 .。!\n\r\t`|~\u2028"), st.sampled_from([sentences, markdown_sentences]))
def test_no_text_is_lost_and_no_piece_is_blank(text, cut):
    pieces = [text[a:b] for a, b in cut(text)]
    assert all(piece.strip() for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())
