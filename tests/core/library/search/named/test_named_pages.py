import pytest

from core.library.search.named.named_pages import end_pages


@pytest.mark.parametrize(
    ("question", "pages"),
    [
        ("Who signed on the last page?", [12]),
        ("Is the logo on the Cover Page or the final slide?", [1, 12]),
        ("What changed last year, on page 3?", []),
    ],
)
def test_the_first_and_the_last_page_can_be_named_in_words(question, pages):
    assert end_pages(question, 12) == pages
