"""Divides the text of one or more files into parts, and says in words where a part lies."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from core.library.documents import Passage
from core.llm.messages import estimate_tokens
from core.memory.answers import Citation

MOST_FILES = 10
"""In one part, so that its quotes can speak for each of them."""
FRAME_TOKENS = 25
"""What stands around a passage in a request, besides its file's name and its headings."""


@dataclass(frozen=True, slots=True)
class Piece:
    """A passage of a document or of an attachment, with the citation of all of it."""

    passage: Passage
    citation: Citation
    file_title: str = ""

    @property
    def path(self) -> str:
        return self.citation.path or ""

    @property
    def about(self) -> str:
        """The file's title, and the headings where the place is a page and does not name them."""
        headings = " > ".join(self.passage.headings) if self.passage.page else ""
        return "; ".join(filter(None, (self.file_title, headings)))

    def tokens(self, text: str) -> int:
        """Estimate what some of its text takes in a request, with the words that place it."""
        place = [self.path, self.path, self.passage.locator, self.about, self.citation.label]
        return estimate_tokens([text, *place]) + text.count("\n") + FRAME_TOKENS


def total_tokens(pieces: Sequence[Piece]) -> int:
    return sum(piece.tokens(piece.passage.text) for piece in pieces)


def split(pieces: Sequence[Piece], most_tokens: int) -> list[list[Piece]]:
    """Divide pieces in order into parts of about one size, so that each weighs the same."""
    total = total_tokens(pieces)
    even = total / max(-(-total // most_tokens), 1)
    parts: list[list[Piece]] = []
    size, paths = 0, set[str]()
    for piece in pieces:
        tokens = piece.tokens(piece.passage.text)
        is_full = size >= even or size + tokens > most_tokens
        if not parts or is_full or len(paths | {piece.path}) > MOST_FILES:
            parts.append([])
            size, paths = 0, set()
        parts[-1].append(piece)
        size += tokens
        paths.add(piece.path)
    return parts


def places(pieces: Sequence[Piece]) -> list[str]:
    """Name the stretch of each file that a run of pieces spans."""
    files = groupby(pieces, lambda piece: piece.path)
    return [place(path, [piece.passage for piece in run]) for path, run in files]


def place(path: str, passages: Sequence[Passage]) -> str:
    """Name a run of passages, such as `report.pdf, page 3 to page 9`."""
    ends = dict.fromkeys(filter(None, (passages[0].locator, passages[-1].locator)))
    return ", ".join(filter(None, (path, " to ".join(ends))))
