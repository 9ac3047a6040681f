"""Transcripts, notebooks, e-books, HEIC photos and equations."""

import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pillow_heif import from_pillow

from tests.core.library.readers.files import docx, lines, locator_of, read, zipped


def vtt(*cues, gap=3):
    def clock(at):
        return f"{at * gap // 60:02}:{at * gap % 60:02}.000"

    blocks = (f"id-{n}\n{clock(n)} --> {clock(n + 1)}\n{cue}" for n, cue in enumerate(cues))
    return "\n\n".join(["WEBVTT", *blocks]) + "\n"


MEETINGS = {
    "teams.vtt": vtt("<v Ada>We launch</v>", "<v Ada>in May.</v>", "<v Bo Li>R&amp;D agrees.</v>"),
    "zoom.vtt": vtt("Ada: We launch", "Ada: in May.", "Bo Li: R&D agrees."),
    "one cue.vtt": vtt("<v.loud Ada>We <i>launch</i>\nin May.</v> <v Bo Li>R&amp;D agrees."),
    "a.srt": "1\r\n00:00:00,500 --> 00:00:02,000\r\nAda: We <i>launch</i>\r\n\r\n"
    "2\r\n00:00:02,000 --> 00:00:04,000\r\nin May.\r\nBo Li: R&D agrees.\r\n",
}


@pytest.mark.parametrize("name", MEETINGS)
def test_a_transcript_reads_as_each_speakers_sentences(name):
    expected = ["00:00:00", "Ada: We launch in May.", "Bo Li: R&D agrees."]
    assert lines(name, MEETINGS[name]) == expected


def test_a_transcript_is_located_by_time():
    assert locator_of("Later", read("a.vtt", vtt("First.", "Later.", gap=75))) == "00:01:15"


def test_a_cue_with_odd_times_is_read_or_counted():
    data = vtt("First.", "Second.", "Third.").replace("00.000 --> 00:03.", "00,000 --> 00:03,")
    assert lines("a.vtt", data) == ["00:00:00", "First. Second. Third."]
    assert "1 of its cues" in read("a.vtt", data.replace("00:09.000", "the end")).problem


def test_rolling_captions_say_each_line_once():
    data = vtt("we<00:00:01.000><c> launch</c>", "we launch", "we launch\nin May")
    assert lines("a.vtt", data) == ["00:00:00", "we launch in May"]


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("AB"), st.integers(1, 60), st.booleans()), min_size=1))
def test_every_word_of_a_transcript_stays_with_its_speaker(cues):
    said = [(who, f"w{n}{'.' if ends else ''}") for who, count, ends in cues for n in range(count)]
    data = vtt(*(f"<v {who}>{word}" for who, word in said), gap=1)
    turns = (line.split(": ") for line in lines("a.vtt", data) if ": " in line)
    assert [(who, word) for who, words in turns for word in words.split()] == said


def test_a_notebook_gives_its_text_code_and_results():
    table = "<table><tr><th>Q</th><th>Churn</th></tr><tr><td>Q1</td><td>3.1</td></tr></table>"
    outputs = [
        {"output_type": "stream", "text": ["\x1b[1m2 rows\x1b[0m\n"]},
        {"output_type": "execute_result", "data": {"text/html": table, "text/plain": "Q Churn"}},
        {"output_type": "display_data", "data": {"image/png": "iVBORw0KGgo="}},
    ]
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": ["# Churn\n", "It fell."]},
        {"cell_type": "code", "metadata": {}, "source": "# load\ndf", "outputs": outputs},
    ]
    data = json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})
    expected = ["Churn", "It fell.", "# load", "df", "Output:", "2 rows", "Q | Churn", "Q1 | 3.1"]
    assert lines("a.ipynb", data) == expected


def test_an_epub_is_read_in_the_order_of_its_spine():
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><body><h1>{}</h1><p>{}</p></body></html>'
    items = (f'<item id="{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in "ab")
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:'
        'container"><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf"><manifest>{"".join(items)}'
        '</manifest><spine><itemref idref="b"/><itemref idref="a"/></spine></package>',
        "a.xhtml": page.format("Leave", "It is 25 days."),
        "b.xhtml": page.format("Welcome", "Hello."),
    }
    assert lines("a.epub", zipped(book)) == ["Welcome", "Hello.", "Leave", "It is 25 days."]


def test_a_heic_photo_is_left_for_ocr():
    photo = io.BytesIO()
    from_pillow(Image.new("RGB", (64, 64), "white")).save(photo)
    assert read("IMG_1.HEIC", photo.getvalue()).scans == [1]


def m(tag, *inside):
    runs = (part if part.startswith("<") else f"<m:r><m:t>{part}</m:t></m:r>" for part in inside)
    return f"<m:{tag}>{''.join(runs)}</m:{tag}>"


EQUATIONS = {
    "(a-b)×2": [m("d", m("e", "a-b")), "×2"],
    "[0|1": [
        m("d", m("dPr", '<m:begChr m:val="["/><m:endChr m:val=""/>'), m("e", "0"), m("e", "1"))
    ],
    "√(a+b)": [m("rad", m("deg"), m("e", "a+b"))],
    "root(3, x)": [m("rad", m("deg", "3"), m("e", "x"))],
    "x_(1)^(2)": [m("sSubSup", m("e", "x"), m("sub", "1"), m("sup", "2"))],
    "∑_(i=1)^(n) (i+1)": [
        m("nary", m("naryPr", '<m:chr m:val="∑"/>'), m("sub", "i=1"), m("sup", "n"), m("e", "i+1"))
    ],
    "log(x)": [m("func", m("fName", "log"), m("e", "x"))],
    "[1, 2; 3, 4]": [m("m", m("mr", m("e", "1"), m("e", "2")), m("mr", m("e", "3"), m("e", "4")))],
}


@pytest.mark.parametrize("expected", EQUATIONS)
def test_an_equation_keeps_its_brackets_and_signs(expected):
    assert expected in lines("a.docx", docx(f"<w:p>{m('oMath', *EQUATIONS[expected])}</w:p>"))
