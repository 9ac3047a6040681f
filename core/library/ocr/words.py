"""Words with their boxes on the picture of a page, and their form as JSON."""

import json
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Word:
    """A word in a box at any angle, which is given by the line through its middle.

    Points are `x + y * 1j`, so that turning is multiplying. The picture is 1 wide.
    """

    text: str
    start: complex
    end: complex
    height: float
    confidence: float = 1
    """How sure OCR is of it, from 0 to 1."""

    @classmethod
    def within(cls, corners: list[complex], text: str = "") -> "Word":
        """Makes a word from the corners of its box, clockwise from the top left."""
        a, b, c, d = corners
        return cls(text, (a + d) / 2, (b + c) / 2, abs(d - a))

    def part(self, text: str, start: float, end: float) -> "Word":
        """Returns the stretch of the box between two fractions of its length."""
        along = self.end - self.start
        return replace(
            self, text=text, start=self.start + start * along, end=self.start + end * along
        )

    def corners(self) -> list[complex]:
        """Returns the corners clockwise from the top left, as the word is read."""
        along = self.end - self.start
        down = along / (abs(along) or 1) * 0.5j * self.height
        return [self.start - down, self.end - down, self.end + down, self.start + down]


Phrase = list[Word]
"""Words that were seen together: a line, or a cell."""


def direction(words: list[Word]) -> complex:
    """Returns the way that most of the text runs. 1 is left to right."""
    total = sum((word.end - word.start for word in words), 0j)
    return total / abs(total) if total else 1


def dump(phrases: list[Phrase]) -> str:
    """Writes a page's phrases as the JSON that is stored."""

    def fields(word: Word) -> list[object]:
        numbers = word.start.real, word.start.imag, word.end.real, word.end.imag, word.height
        return [word.text, *(round(number, 5) for number in (*numbers, word.confidence))]

    return json.dumps([list(map(fields, phrase)) for phrase in phrases], separators=(",", ":"))


def load(words: str) -> list[Phrase]:
    """Reads the JSON that `dump` wrote."""
    return [
        [
            Word(text, complex(x0, y0), complex(x1, y1), *rest)
            for text, x0, y0, x1, y1, *rest in phrase
        ]
        for phrase in json.loads(words)
    ]
