"""Works out which pages a question names, by printed number, place in the file or caption."""

import re
from collections.abc import Mapping, Sequence

from core.library.documents import Passage

NUMBER = r"(?:[a-z]-)?[0-9]{1,5}\b|[ivx]{2,6}\b"
PAGES = re.compile(
    r"\b(?:pages?|pp?\.|pg\.?|slides?|seiten?|folie|p[aá]ginas?|страниц\w*|стр\.)\s*"
    r"(?:(?:number|no\.?|nr\.?|[#(])\s*)?"
    rf"((?:{NUMBER})(?:\s*(?:[-–,&]|to|and)\s*(?:{NUMBER})){{0,5}})|第\s*([0-9]{{1,5}})\s*页"
    r"|#page=([0-9]{1,5})"
)
SPAN = re.compile(r"([0-9]{1,5})\s*(?:[-–]|to)\s*([0-9]{1,5})")
FIRST_PAGE = re.compile(r"\b(?:first|cover|title|front) (?:page|slide)\b|\bon (?:the|its) cover\b")
EXAMPLE = re.compile(r"\b(?:like|such as|e\.g\.|for example)[:, ]*\[[^\[\]]*\]")
"""It shows the form of an answer, as `a list like ["Page 2"]` does, and names no page."""
LAST_PAGE = re.compile(r"\b(?:last|final|back) (?:page|slide)\b")
CARDINAL = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|fifteen"
    "|sixteen|seventeen|eighteen|nineteen|twenty"
)
ORDINAL = (
    "second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth|thirteenth"
    "|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth"
)
DIGITS = {
    word: str(number)
    for words, first in ((CARDINAL, 1), (ORDINAL, 2))
    for number, word in enumerate(words.split("|"), first)
}
CARDINAL_PAGES = re.compile(
    rf"\b(?:page|slide)s? (?:{CARDINAL})(?: (?:and|to) (?:{CARDINAL}))?(?![\w-])"
)
ORDINAL_PAGE = re.compile(rf"(?<![\w-])(?:({ORDINAL})|([0-9]+)(?:st|nd|rd|th)) (?:page|slide)\b")
CAPTION = re.compile(
    r"\b(fig|tab|chart|exhibit|diagram|graph|map|abb)(?:ures?|les?|elle|ildung|s|\.)?\s*"
    r"((?:[a-z][-.]?)?[0-9]{1,3}(?:[-.][0-9]{1,3})*|[ivx]{1,5})(?!\w)",
    re.I,
)
MOST = 6


def page_numbers(question: str) -> list[str]:
    """Returns the page numbers in a question as they would be printed: `17`, `iv` or `f-3`."""
    numbers: list[str] = []
    for found in PAGES.finditer(_in_digits(EXAMPLE.sub("", question.lower()))):
        listed = found[1] or found[2] or found[3]
        numbers += re.findall(NUMBER, listed)
        for first, last in SPAN.findall(listed):
            numbers += map(str, range(int(first), int(last))[:MOST])
    return list(dict.fromkeys(numbers))[:MOST]


def _in_digits(question: str) -> str:
    """Rewrites `page two`, `the second page` and `the 2nd page` as `page 2`."""
    question = ORDINAL_PAGE.sub(lambda found: f"page {found[2] or DIGITS[found[1]]};", question)
    return CARDINAL_PAGES.sub(
        lambda found: " ".join(DIGITS.get(word, word) for word in found[0].split()), question
    )


def captioned_pages(question: str, passages: Sequence[Passage]) -> list[int]:
    """Returns the pages with a line that opens with a caption in the question, as `Figure 3`."""
    wanted = {_caption(found) for found in CAPTION.finditer(question)}
    pages = (
        passage.page
        for passage in passages
        for line in passage.text.splitlines()
        if passage.page and (found := CAPTION.match(line)) and _caption(found) in wanted
    )
    return list(dict.fromkeys(pages))


def _caption(found: re.Match[str]) -> tuple[str, str]:
    return found[1].lower(), found[2].lower()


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
