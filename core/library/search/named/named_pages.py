"""Works out which pages a question names, by their printed numbers and their places in the file."""

import re
from collections.abc import Mapping

NUMBER = r"(?:[a-z]-)?[0-9]{1,5}\b|[ivx]{2,6}\b"
PAGES = re.compile(
    r"\b(?:pages?|pp?\.|pg\.?|slides?|seiten?|folie|p[aá]ginas?|страниц\w*|стр\.)\s*"
    rf"((?:{NUMBER})(?:\s*(?:[-–,&]|to|and)\s*(?:{NUMBER})){{0,5}})|第\s*([0-9]{{1,5}})\s*页"
)
SPAN = re.compile(r"([0-9]{1,5})\s*(?:[-–]|to)\s*([0-9]{1,5})")
FIRST_PAGE = re.compile(r"\b(?:first|cover|title|front) (?:page|slide)\b")
LAST_PAGE = re.compile(r"\b(?:last|final|back) (?:page|slide)\b")
MOST = 6


def page_numbers(question: str) -> list[str]:
    """Returns the page numbers in a question as they would be printed: `17`, `iv` or `f-3`."""
    numbers: list[str] = []
    for found in PAGES.finditer(question.lower()):
        listed = found[1] or found[2]
        numbers += re.findall(NUMBER, listed)
        for first, last in SPAN.findall(listed):
            numbers += map(str, range(int(first), int(last))[:MOST])
    return list(dict.fromkeys(numbers))[:MOST]


def end_pages(question: str, page_count: int) -> list[int]:
    """Returns the places of the first and the last page, if a question names them in words."""
    ends = ((FIRST_PAGE, 1), (LAST_PAGE, page_count))
    return [page for words, page in ends if words.search(question.lower())]


def pages_meant(numbers: list[str], printed: Mapping[int, str]) -> list[int]:
    """Returns the places of the pages that bear these numbers, then of those so far into the file.

    A reader may mean either, and a cover or a preface sets the two apart.
    """
    bearing = [page for page, number in printed.items() if number.lower() in numbers]
    counted = [int(number) for number in numbers if number.isdigit()]
    return list(dict.fromkeys([*bearing[:MOST], *counted]))
