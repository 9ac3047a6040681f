"""The marks in a question that could name a document."""

from collections import defaultdict
from dataclasses import dataclass

from core.library.search.marks import YEAR, marks, marks_of, respell
from core.library.search.terms import fold, words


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
            own = marks(chunk)
            joined = _joined(chunks[at : at + 2])
            for mark in own:
                sources[mark].add(at)
            for mark in joined:
                sources[mark].update((at, at + 1))
            proper.update(m for m in (*own, *joined) if capital or any(map(str.isdigit, m)))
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

    def without(self, used: set[str]) -> str:
        """The question less the words that only say which document is meant."""
        gone = {at for mark in used | self.years for at in self.sources[mark]}
        return " ".join(chunk for at, chunk in enumerate(self.chunks) if at not in gone)


def _joined(chunks: list[str]) -> tuple[str, ...]:
    """File names run words together, as in BestBuy or travelpolicy."""
    pair = [word for chunk in chunks for word in words(chunk)[:1] if word.isalpha()]
    return marks_of("".join(pair)) if len(pair) == 2 else ()
