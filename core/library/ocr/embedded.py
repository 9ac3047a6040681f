"""Puts the words that OCR found in an Office file's pictures where those pictures stand."""

from dataclasses import replace
from itertools import groupby

from core.library.ocr.text import UNSURE, unsure_pages, with_scans
from core.library.picture_marks import picture_numbers, without_marks
from core.library.readers.common import elements
from core.library.readers.common.pasted_scans import text_of
from core.library.reading import Block, Paragraph, Reading, Table


def with_picture_text(reading: Reading, scans: dict[int, str]) -> list[Block]:
    """Adds each picture's text below its first mark. `scans` is by the picture's number."""
    blocks, waiting = [], dict(scans)
    for block in reading.blocks:
        blocks.append(block)
        for number in picture_numbers(text_of(block)):
            if number not in waiting:
                continue
            scan = {number: waiting.pop(number)}
            found = [one for one in with_scans([], scan) if without_marks(text_of(one))]
            is_page = reading.unit == "picture" and block.page == number
            found = found if is_page else _labelled(found, number)
            if unsure_pages(scan):
                found.append(Paragraph(f"⟦in picture {number}, {UNSURE}⟧"))
            blocks += [replace(one, page=block.page) for one in found]
    return blocks


def _labelled(found: list[Block], number: int) -> list[Block]:
    """Says where the words come from. A diagram's large label must not become a heading."""
    label = f"Text in picture {number}"
    blocks: list[Block] = []
    for are_tables, run in groupby(found, lambda block: isinstance(block, Table)):
        if are_tables:
            blocks += [*elements.paragraph(f"{label}:"), *run]
        else:
            blocks += elements.note(label, run)
    return blocks


def unread_pictures(causes: dict[int, str]) -> str | None:
    """Says how many pictures OCR has not read, and why."""
    if not causes:
        return None
    count = "a picture" if len(causes) == 1 else f"{len(causes)} pictures"
    return f"has {count} that may hold text, and {causes[min(causes)]}"
