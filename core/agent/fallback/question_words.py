"""The telling words of a question, and which of them a text holds."""

import math
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches

from core.library.search.keyword.languages import ENGLISH, common_in, language_of
from core.library.search.keyword.terms import RUN, telling_words, terms, terms_of, words

FILLER = """
    get gets got getting go goes going make makes made take takes taken took give gives given use
    need needs want know tell say says said find happen happens happened mean means many much long
    often may might must shall please also just still us won don doesn didn isn wont
"""
"""Words that questions are built with. The search's lists leave them in, where rank hides them."""
MOST_WORDS = 40
LEAST_LOOSE = 5
"""A shorter word is too easily one letter away from another, or part of it."""


class QuestionWords:
    """The telling words of a question. A word weighs more the fewer of `texts` hold it."""

    def __init__(self, question: str, texts: Sequence[str]) -> None:
        # One stemmer for both sides, since a question is too short to show its language.
        self._language = language_of(words(" ".join(texts)))
        held = [set(terms(text, self._language)) for text in texts]
        known = set().union(*held)
        self.words = list(dict.fromkeys(_telling(question, self._language)))[:MOST_WORDS]
        self._forms = {word: self._forms_of(word, known) for word in self.words}
        self._weights: dict[str, float] = {}
        for word, forms in self._forms.items():
            holders = [own for own in held if forms & own]
            self._weights[word] = math.log(2 + len(held) / max(len(holders), 1))

    def found_in(self, text: str) -> set[str]:
        """Return the question's words that a text holds, in any of their forms."""
        own = set(terms(text, self._language))
        return {word for word, forms in self._forms.items() if forms & own}

    def share(self, found: Iterable[str]) -> float:
        """Return the share of the whole question's weight that these words carry."""
        weight = math.fsum(self._weights[word] for word in found)
        if not weight:
            return 0.0
        return weight / math.fsum(self._weights.values())

    def names(self, heading: str) -> bool:
        """Whether the question has every telling word of a heading."""
        own = {self._term(w) for w in _telling(heading, self._language) if not w.isdigit()}
        return bool(own) and own <= set().union(*self._forms.values())

    def _forms_of(self, word: str, known: set[str]) -> set[str]:
        """Return a word's stem, or what it is a slip for. Outside English, add compounds."""
        term = self._term(word)
        forms = {term}
        if len(word) >= LEAST_LOOSE and word.isalpha():
            if term not in known:
                forms.update(get_close_matches(term, (k for k in known if k[0] == term[0]), 1, 0.8))
            if self._language != ENGLISH:
                forms.update(k for k in known if term in k or (len(k) >= LEAST_LOOSE and k in term))
        return forms

    def _term(self, word: str) -> str:
        found = terms_of(word, self._language)
        return found[-1] if found else word


def _telling(text: str, language: str) -> Iterator[str]:
    """Yield the telling words. In a script without spaces, each pair of characters is one."""
    own, filler = language_of(words(text)), FILLER.split()
    for word in (word for chunk in text.split() for word in telling_words(chunk, own)):
        if RUN.match(word):
            yield from (word[start : start + 2] for start in range(max(len(word) - 1, 1)))
        elif word not in filler and (language == own or language not in common_in(word)):
            yield word
