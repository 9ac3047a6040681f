"""Ranks passages by their meaning."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass

from core.library.search.keyword.languages import ENGLISH, language_of
from core.library.search.keyword.terms import words
from core.library.search.passage_selection import PassageSelection
from core.library.search.vector.encoder import Encoder, unit
from core.library.search.vector.vector_index import VectorIndex

UNRELATED = 0.2
"""Some passage is always nearest. Below this cosine it has nothing to do with the question."""
SHREDDED = 2.5
"""Tokens to a word. Beyond this, a model does not know the words, whatever the language."""


@dataclass(frozen=True, slots=True)
class VectorSearch:
    """Embeds a question, and finds the passages whose vectors are nearest to it."""

    encoder: Encoder
    vectors: VectorIndex
    multilingual: bool
    thread: Executor

    def nearest(
        self,
        question: str,
        earlier: Sequence[tuple[str, float]],
        among: PassageSelection,
        depth: int,
    ) -> Future[list[int]] | None:
        """Starts the search on a thread of its own, while the caller searches by keyword.

        Returns None for a question in a language that the model does not know.
        """
        if not words(question) or not (self.multilingual or is_known(self.encoder, question)):
            return None
        return self.thread.submit(self._nearest, question, earlier, among, depth)

    def _nearest(
        self,
        question: str,
        earlier: Sequence[tuple[str, float]],
        among: PassageSelection,
        depth: int,
    ) -> list[int]:
        vector = self.encoder.encode_question(question)
        for text, weight in earlier:
            vector = vector + weight * self.encoder.encode_question(text)
        found = self.vectors.nearest(unit(vector), among, depth)
        return [passage for passage, cosine in found if cosine > UNRELATED]

    def covers(self, passages: Sequence[int]) -> list[bool]:
        """Tells for each passage whether it has a vector."""
        return self.vectors.covers(passages)


def is_known(encoder: Encoder, text: str) -> bool:
    """Tells whether a model of English can make sense of the text."""
    found = [word for word in words(text)[:100] if not word.isdigit()]
    if language_of(found) != ENGLISH:
        return False
    return encoder.count_tokens(" ".join(found)) <= SHREDDED * len(found)
