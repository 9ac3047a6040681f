import pytest

from core.library.layout.legibility import is_gibberish
from core.library.ocr.scans import Ocr, OcrOptions
from core.library.ocr.text import UNSURE, unsure_pages, with_scans
from core.library.ocr.words import Word, dump
from core.library.picture_marks import picture_mark
from core.library.reading import Paragraph, Reading
from tests.core.conftest import ThreadWorkers

TEXT = (
    "the boiler is serviced every october by the landlord, who also pays for any parts that have "
    "worn out since then, unless the tenant has caused the damage"
)


def test_wrong_character_maps_are_gibberish():
    numbered = "".join(chr(33 + list(dict.fromkeys(TEXT)).index(letter)) for letter in TEXT)
    shifted = "".join(chr(ord(letter) + 3) if letter.isalpha() else letter for letter in TEXT)
    misdecoded = "Котёл обслуживается каждый октябрь за счёт владельца".encode("cp1251")
    assert all(map(is_gibberish, [numbered, shifted, misdecoded.decode("cp1252")]))


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "$ (1,204) 12.5% $ 3,310 (7.1)% — $ 88 [1] 4,410* " * 9,
        'if (user["name"] != "") { count += 1; send(&user, *rest); } ' * 6,
        "Zaměstnanci mají nárok na pět týdnů dovolené, čtvrtletní příspěvky a stravné. " * 3,
        "员工每年享有二十五天带薪年假，须提前两周申请。" * 4,
    ],
)
def test_figures_code_and_other_languages_are_not(text):
    assert not is_gibberish(text)


def test_ocr_that_is_unsure_of_much_of_a_page_says_so():
    def page(confidence):
        return dump(
            [[Word("Rent", 0, 0.2, 0.02)], [Word("dve", 0.1j, 0.2 + 0.1j, 0.02, confidence)]]
        )

    assert unsure_pages({1: page(0.99), 2: page(0.7)}) == [2]


def test_typed_text_is_not_replaced_by_what_ocr_made_of_it():
    seen = dump([[Word("Annex 8", 0.1j, 0.2 + 0.1j, 0.02)], [Word("Soup", 0.5j, 0.2 + 0.5j, 0.02)]])
    blocks = with_scans([Paragraph("Annex B", 1)], {1: seen}, {1: [(0, 0.09, 0.2, 0.11)]})
    assert [block.text for block in blocks] == ["Annex B", "Soup"]


def word(text, x, y, height=0.02, confidence=0.99):
    return [Word(text, complex(x, y), complex(x + 0.2, y), height, confidence)]


def test_a_poster_is_marked_as_a_picture():
    figures = [word(f"{n}00", 0.1 + n % 2 / 2, 0.1 + n // 2 / 5, 0.06) for n in range(4)]
    labels = [word("visitors", 0.1 + n % 2 / 2, 0.16 + n // 2 / 5) for n in range(6)]
    assert picture_mark(page=1) in with_scans([], {1: dump(figures + labels)})
    assert picture_mark(page=1) not in with_scans([], {1: dump(labels)})


async def test_doubt_about_an_office_picture_stands_beside_it_and_in_the_problem(
    db, monkeypatch, tmp_path
):
    async def recognise(*_):
        return dump([word("Totl 4l", 0.1, 0.1, confidence=0.6)])

    monkeypatch.setattr(Ocr, "_recognise", recognise)
    reading = Reading([picture_mark(number=2)], scans=[2], scans_are_pictures=True)
    reading = await Ocr(db, ThreadWorkers(1), OcrOptions()).complete(tmp_path, "a.docx", reading)
    assert reading.problem == f"in picture 2, {UNSURE}"
    assert reading.blocks[-1].text == f"⟦{reading.problem}⟧"
