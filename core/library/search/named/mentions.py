"""The marks in a question that could name a document."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from core.library.search.keyword.languages import ENGLISH
from core.library.search.keyword.terms import fold, telling_words
from core.library.search.named.name_tokens import YEAR, chunk_marks, respell


@dataclass(frozen=True, slots=True)
class Mentions:
    text: str
    """The question without case or accents."""
    chunks: list[str]
    sources: dict[str, set[int]]
    """Each mark, with the chunks that it came from."""
    proper: set[str]
    """Those with a capital or a digit, which are unlikely to be everyday words."""
    years: set[str]

    @classmethod
    def of(cls, question: str) -> "Mentions":
        chunks = respell(question).split()
        sources: dict[str, set[int]] = defaultdict(set)
        proper: set[str] = set()
        for at, chunk in enumerate(chunks):
            opens_sentence = not at or chunks[at - 1].endswith((".", "?", "!"))
            capital = chunk[opens_sentence:] != chunk[opens_sentence:].lower()
            own, joined = chunk_marks(chunk), _joined(*chunks[at : at + 2])
            for mark in own:
                sources[mark].add(at)
            for mark in joined:
                sources[mark].update((at, at + 1))
            proper.update(m for m in (*own, *joined) if capital or not m.isalpha())
        years = set(filter(YEAR.fullmatch, sources))
        return cls(fold(question), chunks, dict(sources), proper, years)

    def after(self, earlier: "Mentions") -> "Mentions":
        """For a follow-up such as "and in 2021?", which keeps the name and replaces the year."""
        kept = earlier.sources.keys() - (earlier.years if self.years else set())
        return Mentions(
            text=f"{self.text}\n{earlier.text}",
            chunks=self.chunks,
            sources={mark: set() for mark in kept} | self.sources,
            proper=self.proper | (earlier.proper & kept),
            years=self.years or earlier.years,
        )

    def spells(self, file: str) -> bool:
        """Whether it has this file name, extension and all, and not as part of a longer one."""
        if "." not in file or file not in self.text:
            return False
        return bool(re.search(rf"(?<![a-z\d_-]){re.escape(file)}(?![a-z\d])", self.text))

    def without(self, used: set[str]) -> str:
        """The question less the words that only say which document is meant."""
        gone = {at for mark in used | self.years for at in self.sources[mark]}
        return " ".join(chunk for at, chunk in enumerate(self.chunks) if at not in gone)


@lru_cache(10_000)
def _joined(*chunks: str) -> tuple[str, ...]:
    """File names run words together, as in BestBuy or travelpolicy."""
    pair = [
        word for chunk in chunks for word in telling_words(chunk, ENGLISH)[:1] if word.isalpha()
    ]
    return chunk_marks("".join(pair)) if len(pair) == 2 else ()
