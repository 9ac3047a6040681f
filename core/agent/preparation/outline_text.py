"""Writes an outline that covers a whole document in few tokens."""

from collections.abc import Sequence

from core.library.documents import Section
from core.llm.messages import estimate_tokens

LONGEST_HEADING = 60
DEPTHS = (3, 2, 1)


def brief_outline(sections: Sequence[Section], tokens: int) -> list[str]:
    """Return a line for each place with new headings or pictures, as deep as `tokens` allow.

    If even the top headings are too many, they are thinned evenly, so that the end is covered too.
    """
    for depth in DEPTHS:
        lines = _lines(sections, depth)
        size = estimate_tokens("\n".join(lines))
        if size <= tokens:
            return lines
    return [*lines[:: size // tokens + 1], "(Some headings are left out.)"]


def _lines(sections: Sequence[Section], depth: int) -> list[str]:
    seen: set[tuple[str, ...]] = set()
    places: dict[str, list[str]] = {}
    for section in sections:
        place = f"p{section.pages[0]}" if section.pages else f"part {section.ordinals[0] + 1}"
        path = section.headings[:depth] or (section.opening,)
        for end in range(1, len(path) + 1):
            if path[:end] not in seen:
                seen.add(path[:end])
                places.setdefault(place, []).append(path[end - 1][:LONGEST_HEADING])
        for mark, page in section.pictures:
            places.setdefault(f"p{page}" if page else place, []).append(mark)
    return [f"{place}: {'; '.join(headings)}" for place, headings in places.items()]
