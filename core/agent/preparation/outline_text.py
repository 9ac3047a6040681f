"""Writes an outline that covers a whole document in few tokens."""

import re
from collections.abc import Sequence

from core.library.documents import Section
from core.llm.messages import estimate_tokens

LONGEST_HEADING = 50
HEADINGS_PER_PLACE = (6, 2, 1)
MOST_MARKS = 4


def brief_outline(sections: Sequence[Section], tokens: int) -> list[str]:
    """Return a line for each page or part, with the first headings and the pictures on it.

    If one heading for each is too much, the lines are thinned evenly, so that the end is covered.
    """
    places = _by_place(sections)
    for most in HEADINGS_PER_PLACE:
        lines = [
            f"{place}: {'; '.join([*headings[:most], *marks[:MOST_MARKS]])}"
            for place, (headings, marks) in places.items()
        ]
        size = estimate_tokens("\n".join(lines))
        # More than one heading for a page is worth only half of the room.
        if size <= (tokens if most == 1 else tokens // 2):
            return lines
    kept = lines[:-1][:: size // tokens + 1] + lines[-1:]
    return [*kept, "(Some pages are left out of this outline.)"]


def lines_mentioned(outline: Sequence[str], text: str) -> list[str]:
    """Return the lines of an outline whose page number, or one of whose headings, a text has."""
    numbers, folded = set(re.findall(r"(?<![\d.,])\d+(?![.,]?\d)", text)), text.casefold()
    mentioned = []
    for line in outline:
        place, _, headings = line.casefold().partition(": ")
        has_heading = any(
            heading and heading in folded for heading in re.split("…?(?:; |$)", headings)
        )
        if has_heading or place.removeprefix("p") in numbers:
            mentioned.append(line)
    return mentioned


def _shortened(heading: str) -> str:
    """Cut a long heading between two words, where it has spaces, and show that it is cut."""
    if len(heading) <= LONGEST_HEADING:
        return heading
    start = heading[: LONGEST_HEADING + 1]
    return f"{start.rpartition(' ')[0] or start}…"


def _by_place(sections: Sequence[Section]) -> dict[str, tuple[list[str], list[str]]]:
    """Return the innermost headings and the marks, by the page or part at which they begin."""
    places: dict[str, tuple[list[str], list[str]]] = {}
    for section in sections:
        place = f"p{section.pages[0]}" if section.pages else f"part {section.ordinals[0] + 1}"
        heading = _shortened(section.headings[-1] if section.headings else section.opening)
        headings, _ = places.setdefault(place, ([], []))
        if heading not in headings:
            headings.append(heading)
        for mark, page in section.pictures:
            _, marks = places.setdefault(f"p{page}" if page else place, ([], []))
            if mark not in marks:
                marks.append(mark)
    return places
