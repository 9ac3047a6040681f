"""Sets the words that OCR has read into a reading."""

import asyncio
from dataclasses import replace

from core.library.ocr.embedded import unread_pictures, with_picture_text
from core.library.ocr.text import SCATTERED, UNSURE, scattered_pages, unsure_pages, with_scans
from core.library.readers.containers.inner_pages import is_inner
from core.library.reading import Block, Reading, on_pages
from core.library.workers import Workers

SECONDS = 600
"""Generous, since background workers yield to everything else on the machine."""


async def merge_scans(
    workers: Workers,
    reading: Reading,
    done: dict[int, str],
    causes: dict[int, str],
    background: bool,
) -> Reading:
    """Returns a reading with the pages that are `done`, and the `causes` of the others."""
    if any(map(is_inner, reading.scans)):
        job = (_with_inner_scans, reading, done, causes)
        reading = await workers.run(*job, seconds=SECONDS, background=background)
        done = {page: words for page, words in done.items() if not is_inner(page)}
        causes = {page: cause for page, cause in causes.items() if not is_inner(page)}
    blocks = reading.blocks
    missing = _missing(causes, reading.pages or 1)
    if reading.scans_are_pictures:
        missing = unread_pictures(causes)
        blocks = await _with_picture_text(workers, reading, done, background)
    elif done:
        blocks = await workers.run(
            with_scans, blocks, done, reading.typed, seconds=SECONDS, background=background
        )
    unsure = await asyncio.to_thread(unsure_pages, done) if done else []
    if reading.scans_are_pictures:
        doubts, doubt = reading.doubts, on_pages(unsure, UNSURE, "in picture")
    else:
        doubts = {page: doubt for page, doubt in reading.doubts.items() if page not in done}
        scattered = scattered_pages(blocks, done.keys() - reading.typed.keys())
        doubts |= dict.fromkeys(scattered, SCATTERED)
        doubts |= dict.fromkeys(unsure, UNSURE)
        doubt = on_pages(unsure, UNSURE)
    problems = [reading.problem, missing, doubt]
    problem = "; ".join(filter(None, problems)) or None
    if not problem and not blocks:
        problem = "OCR found no text"
    return replace(reading, blocks=blocks, problem=problem, doubts=doubts)


async def _with_picture_text(
    workers: Workers, reading: Reading, done: dict[int, str], background: bool
) -> list[Block]:
    if not done:
        return reading.blocks
    return await workers.run(
        with_picture_text, reading, done, seconds=SECONDS, background=background
    )


def _with_inner_scans(reading: Reading, scans: dict[int, str], causes: dict[int, str]) -> Reading:
    # Imported here, so that only workers load the readers.
    from core.library.ocr.inside import with_inner_scans

    return with_inner_scans(reading, scans, causes)


def _missing(causes: dict[int, str], pages: int) -> str | None:
    if not causes:
        return None
    cause = causes[min(causes)]
    if len(causes) == pages:
        return f"scanned, and {cause}"
    if len(causes) == 1:
        return f"page {min(causes)} is scanned, and {cause}"
    return f"{len(causes)} of {pages} pages are scanned, and {cause}"
