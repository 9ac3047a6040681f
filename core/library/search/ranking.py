"""Fuses the rankings by words, by meaning and by name into one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tantivy import Searcher

from core.library.search.listing import Entry, View
from core.library.search.matching import by_codes, by_first_page, by_words
from core.library.search.meaning import Meaning
from core.library.search.mentions import Mentions
from core.library.search.names import Named, find_named
from core.library.search.selection import Selection
from core.library.search.versions import Wish, label_of
from core.library.search.weights import Weights
from core.library.search.wording import read_wording

DEPTH = 50
DAMPING = 10
"""The k of reciprocal rank fusion: a first place is worth 1/11, and a twelfth half of that."""
TURNS = 3
LONGEST = 2000

Scores = dict[int, float]


@dataclass(frozen=True, slots=True)
class Candidate:
    passage: int
    entry: Entry
    label: str
    score: float
    named: bool


@dataclass
class Ranking:
    """One question's search."""

    searcher: Searcher | None
    meaning: Meaning | None
    weights: Weights
    seen: View
    searched: View
    """The part of `seen` that is to be searched."""
    question: str
    history: Sequence[str] = ()
    """The thread's earlier questions, oldest first."""
    depth: int = DEPTH

    def __post_init__(self) -> None:
        self.question = self.question[:LONGEST]
        turns = reversed(self.history[-TURNS:] if self.weights.history else [])
        self._earlier = [
            (text[:LONGEST], self.weights.history / 2**back) for back, text in enumerate(turns)
        ]

    def named(self) -> list[Named]:
        return self._naming[0]

    def candidates(self) -> list[Candidate]:
        scores = self._fuse(self.question, self.searched.selection)
        if self.weights.named and self.named():
            self._favour_named(scores)
        contents = self.searched.selection.contents_of(list(scores))
        wish = Wish.of(self.question)
        entries = {content: self._best_copy(content) for content in set(contents) if content}
        found = {passage: entries[c] for passage, c in zip(scores, contents, strict=True) if c}
        self._favour_current(scores, found, wish)
        sure = {named.entry for named in self.named() if named.sure}
        return [
            Candidate(passage, entry, label_of(self.seen, entry), scores[passage], entry in sure)
            for passage, entry in sorted(found.items(), key=lambda f: (-scores[f[0]], f[0]))
        ]

    @cached_property
    def _naming(self) -> tuple[list[Named], Mentions]:
        """A follow-up that names nothing is still about the document that the thread named."""
        asked = own = Mentions.of(self.question)
        found = self._find_named(own)
        for text, _ in self._earlier:
            if found and found[0].sure:
                break
            asked = asked.after(Mentions.of(text))
            if (carried := self._find_named(asked)) and carried[0].sure:
                return carried, asked
        return found, own

    def _find_named(self, asked: Mentions) -> list[Named]:
        first_pages = {}
        if self.searcher and asked.years and self.weights.first_page:
            first_pages = by_first_page(self.searcher, asked.proper, self.searched.selection)
        return find_named(self.searched, asked, first_pages, self.weights.first_page)

    def _favour_named(self, scores: Scores) -> None:
        named, asked = self._naming
        shares = {n.entry.document.content: n.share for n in reversed(named)}
        among = Selection({n.entry.document.content: n.entry.passages for n in named})
        inside: Scores = {}
        if named[0].sure:
            inside = self._fuse(asked.without(named[0].marks), among)
        contents = among.contents_of(list(inside))
        for (passage, score), content in zip(inside.items(), contents, strict=True):
            scores[passage] += self.weights.named * shares[content or ""] * score
        # A name may say what the text never does, so the opening stands in for the document.
        for one in named:
            passages = one.entry.passages
            if passages and not any(passage in passages for passage in inside or scores):
                weight = self.weights.named if one.sure and not inside else 1 / 2
                scores[passages[0]] += self._rankings * weight * one.share * _worth(0)

    @property
    def _rankings(self) -> float:
        return 1 + (self.weights.meaning if self.meaning else 0)

    def _fuse(self, question: str, among: Selection) -> Scores:
        scores: Scores = defaultdict(float)
        worded: list[int] = []
        if self.searcher:
            wording = read_wording(self.searcher, question, self._earlier, self.weights)
            worded = by_words(self.searcher, wording, among, self.weights.pairs, self.depth)
            exact = by_codes(self.searcher, wording, among) if self.weights.exact else set()
            ordered = [passage for passage in worded if passage in exact]
            _add(scores, ordered + sorted(exact - set(ordered)), self.weights.exact)
            _add(scores, worded, 1)
        if self.meaning and self.weights.meaning:
            nearest = self.meaning.nearest(question, self._earlier, among, self.depth)
            _add(scores, nearest, self.weights.meaning)
            # A passage with no vector must not lose for it, so its place by words counts twice.
            for rank, has_vector in enumerate(self.meaning.covers(worded)):
                if not has_vector or not nearest:
                    scores[worded[rank]] += self.weights.meaning * _worth(rank)
        return scores

    def _best_copy(self, content: str) -> Entry:
        """Of the paths that hold the same bytes, one stands for all."""
        named = {named.entry: named.share for named in self.named() if named.sure}

        def standing(entry: Entry) -> tuple[object, ...]:
            path, label = entry.document.path, label_of(self.seen, entry)
            return -named.get(entry, 0), bool(label), not entry.authoritative, len(path), path

        copies = self.searched.copies(content)
        return copies.pop() if len(copies) == 1 else min(copies, key=standing)

    def _favour_current(self, scores: Scores, found: dict[int, Entry], wish: Wish) -> None:
        best: dict[Entry, float] = defaultdict(float)
        for passage, entry in found.items():
            scores[passage] *= self.weights.authoritative if entry.authoritative else 1
            best[entry] = max(best[entry], scores[passage])
        if self.weights.outdated == 1:
            return
        outranked = wish.outranked(self.seen, best)
        for passage, entry in found.items():
            if entry in outranked:
                ceiling = max((best[wanted] for wanted in outranked[entry]), default=best[entry])
                scores[passage] *= self.weights.outdated * min(1, ceiling / best[entry])


def _add(scores: Scores, ranked: Sequence[int], weight: float) -> None:
    for rank, passage in enumerate(ranked):
        scores[passage] += weight * _worth(rank)


def _worth(rank: int) -> float:
    return 1 / (DAMPING + 1 + rank)
