import pytest

from core.library.documents import Passage
from core.library.search.named.named_pages import captioned_pages, end_pages, page_numbers


@pytest.mark.parametrize(
    ("question", "pages"),
    [
        ("Who signed on the last page?", [12]),
        ("Is the logo on the Cover Page or the final slide?", [1, 12]),
        ("Who is on the cover?", [1]),
        ("What changed last year, on page 3?", []),
    ],
)
def test_the_first_and_the_last_page_can_be_named_in_words(question, pages):
    assert end_pages(question, 12) == pages


@pytest.mark.parametrize(
    ("question", "numbers"),
    [
        ("What is on Page Fourteen?", ["14"]),
        ("Compare slides two and three", ["2", "3"]),
        ("Is the second page, or the 21st page, signed?", ["2", "21"]),
        ("Which pages after page 7? Give a list like ['Page 2', 'Page 4'].", ["7"]),
        ("See page no. 4 and page #9", ["4", "9"]),
        ("On page 3, one of the two logos is red", ["3"]),
        ("Is it on page twenty-one, or the thirty-second page?", []),
    ],
)
def test_a_page_number_can_be_written_in_words(question, numbers):
    assert page_numbers(question) == numbers


def test_a_caption_is_found_where_it_opens_a_line():
    texts = ["As Figure 2 shows", "Figure 2.1 Costs", "Sales\nFig. 2: Staff", "Table 2 Sites"]
    passages = [
        Passage(ordinal=n, text=t, page=n, locator="", headings=()) for n, t in enumerate(texts, 1)
    ]
    assert captioned_pages("What does figure 2 show?", passages) == [3]
