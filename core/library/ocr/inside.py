"""Puts the words that OCR found in the files inside another file under their pages' headings."""

from dataclasses import replace
from itertools import groupby

from core.library.ocr.text import UNSURE, unsure_pages, with_scans
from core.library.readers.containers.inner_pages import FIRST_INNER, is_inner
from core.library.readers.containers.sections import credential_in, held_back, is_only_a_mark
from core.library.reading import Block, Heading, InnerPage, Reading

NO_TEXT = "OCR found no text here"
PROBLEMS_SHOWN = 3


def with_inner_scans(reading: Reading, scans: dict[int, str], causes: dict[int, str]) -> Reading:
    """Adds the text of `scans`, and says which pages are unsure, or unread for one of `causes`."""
    blocks: list[Block] = []
    problems: dict[str, None] = {}
    secrets = _credentials(scans)
    for block in reading.blocks:
        if not (isinstance(block, Heading) and (page := block.inner) and page.is_scan):
            blocks.append(block)
            continue
        found: list[Block] = []
        doubt = page.doubt
        if page.number in scans:
            doubt = secrets.get(page.number // FIRST_INNER, "")
            if not doubt:
                found, doubt = _text_and_doubt(page, scans[page.number], block.level)
            if doubt:
                problems[f"{page.file}: {doubt}"] = None
        else:
            cause = causes.get(page.number, "OCR has not read it")
            problems[f"{page.file}: scanned, and {cause}"] = None
        if not (found or doubt or page.typed):
            doubt = NO_TEXT
        blocks += [replace(block, inner=replace(page, doubt=doubt)), *found]
    shown, rest = list(problems)[:PROBLEMS_SHOWN], len(problems) - PROBLEMS_SHOWN
    said = [reading.problem, *shown, f"and {rest} more" if rest > 0 else None]
    return replace(reading, blocks=blocks, problem="; ".join(filter(None, said)) or None)


def _credentials(scans: dict[int, str]) -> dict[int, str]:
    """Returns why each file whose scans show a credential is held back."""
    causes = {}
    for file, numbers in groupby(sorted(filter(is_inner, scans)), lambda n: n // FIRST_INNER):
        if cause := credential_in(with_scans([], {n % FIRST_INNER: scans[n] for n in numbers})):
            causes[file] = held_back(cause)
    return causes


def _text_and_doubt(page: InnerPage, words: str, level: int) -> tuple[list[Block], str]:
    found = with_scans([], {1: words}, {1: list(page.typed)} if page.typed else None)
    found = [replace(b, level=b.level + level) if isinstance(b, Heading) else b for b in found]
    blocks = [replace(block, page=None) for block in found if not is_only_a_mark(block)]
    return blocks, UNSURE if unsure_pages({1: words}) else ""
