"""Picks out the name tokens in a question, which could name a document."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from core.library.search.keyword.languages import ENGLISH
from core.library.search.keyword.name_tokens import YEAR, chunk_tokens, respell
from core.library.search.keyword.terms import fold, telling_words

CODE_NAME = re.compile(r"(?=.*\d)(?=.*[a-z])[a-z\d_-]{8,}")
SENTENCE = re.compile(r"[^.?!\n]+[.?!]*")
ASIDE = re.compile(
    r"(?:^\s*|[,;(]\s*|\b(?:if|as|when|because|and|but)\s+)(?:i|we|my)\b[^,;)]*"
    r"|(?<=\w )(?:who|since)\b[^,;)]*",
    re.IGNORECASE,
)
"""A clause that tells of the asker's circumstances, as in "if I joined in 2023"."""


@dataclass(frozen=True, slots=True)
class Mentions:
    """The name tokens of a question, and where in it they stand."""

    text: str
    """The question without case or accents."""
    chunks: list[str]
    """The question split at its spaces."""
    sources: dict[str, set[int]]
    """Each name token, with the chunks that it came from."""
    proper: set[str]
    """Those with a capital or a digit, which are unlikely to be everyday words."""
    years: set[str]
    asides: frozenset[str] = frozenset()
    """The years that are only background to what is asked."""

    @staticmethod
    @lru_cache(256)
    def of(question: str) -> "Mentions":
        """Reads the name tokens from a question. Several steps of one answer ask for the same."""
        chunks = respell(question).split()
        sources: dict[str, set[int]] = defaultdict(set)
        proper: set[str] = set()
        for at, (before, chunk, after) in enumerate(
            zip([".", *chunks], chunks, [*chunks[1:], ""], strict=False)
        ):
            own, joined = chunk_tokens(chunk), _joined(chunk, after)
            # The capital that opens a sentence is no sign of a name.
            letters = chunk[1:] if before[-1] in ".?!" else chunk
            capital = letters != letters.lower()
            for token in own + joined:
                sources[token].add(at)
                if capital or not token.isalpha():
                    proper.add(token)
            for token in joined:
                sources[token].add(at + 1)
        years = set(filter(YEAR.fullmatch, sources))
        asides = _asides(" ".join(chunks))
        return Mentions(fold(question), chunks, dict(sources), proper, years, asides)

    def after(self, earlier: "Mentions") -> "Mentions":
        """Adds the mentions of an earlier question to those of its follow-up.

        "And in 2021?" keeps the name and replaces the year.
        """
        kept = earlier.sources.keys() - (earlier.years if self.years else set())
        return Mentions(
            text=f"{self.text}\n{earlier.text}",
            chunks=self.chunks,
            sources={token: set() for token in kept} | self.sources,
            proper=self.proper | (earlier.proper & kept),
            years=self.years or earlier.years,
            asides=self.asides if self.years else earlier.asides,
        )

    def spells(self, file: str) -> bool:
        """Tells whether the question has this whole file name, not as part of a longer one.

        A name that is a code, such as a hash, needs no extension.
        """
        stem = file.rpartition(".")[0]
        if not stem or stem not in self.text:
            return False
        name = stem if CODE_NAME.fullmatch(stem) else file
        return bool(re.search(rf"(?<![a-z\d_-]){re.escape(name)}(?![a-z\d_-])", self.text))

    def without(self, used: set[str]) -> str:
        """Returns the question less the words that only say which document is meant."""
        gone = {at for token in used | self.years for at in self.sources[token]}
        return " ".join(chunk for at, chunk in enumerate(self.chunks) if at not in gone)


def _asides(question: str) -> frozenset[str]:
    """Returns the years that stand only outside the sentences and clauses that ask."""
    sentences = SENTENCE.findall(question)
    asking = [sentence for sentence in sentences if "?" in sentence] or sentences
    asked = " ".join(ASIDE.sub(" ", sentence) for sentence in asking)
    if not any(map(chunk_tokens, asked.split())):
        return frozenset()  # "I need the 2023 figures" is itself the request.
    return frozenset(YEAR.findall(question)) - set(YEAR.findall(asked))


def _joined(first: str, second: str) -> tuple[str, ...]:
    """Returns the tokens of two words run together, as in the file name BestBuy or travelpolicy."""
    left, right = _first_word(first), _first_word(second)
    return chunk_tokens(left + right) if left and right else ()


@lru_cache(10_000)
def _first_word(chunk: str) -> str:
    found = telling_words(chunk, ENGLISH)
    return found[0] if found and found[0].isalpha() else ""
