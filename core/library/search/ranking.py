"""Fuses the rankings by words, by meaning and by name into one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tantivy import Searcher

from core.library.search.keyword.bm25 import by_codes, by_first_page, by_words
from core.library.search.keyword.query import read_wording
from core.library.search.listing import ListedDocument, View
from core.library.search.named.mentions import Mentions
from core.library.search.named.name_tokens import chunk_marks
from core.library.search.named.named_documents import Named, find_named
from core.library.search.selection import Selection
from core.library.search.vector.nearest import Meaning
from core.library.search.versions.current_version import Wish, label_of
from core.library.search.weights import Weights

DEPTH = 50
SHALLOW = 10
"""The depth of a search from which only the best passage or two can get a place."""
DAMPING = 10
"""The k of reciprocal rank fusion: a first place is worth 1/11, and a twelfth half of that."""
TURNS = 3
SHARPNESS = 3
"""A named document that fits 0.8 as well as the best gets half its weight."""
LIFTED = 3
"""The most documents that are given a place which their text alone did not earn."""
LONGEST = 2000

Scores = dict[int, float]


@dataclass(frozen=True, slots=True)
class Candidate:
    passage: int
    entry: ListedDocument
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

    def __post_init__(self) -> None:
        self.question = _trimmed(self.question)
        turns = reversed(self.history[-TURNS:] if self.weights.history else [])
        self._earlier = [
            (_trimmed(text), self.weights.history / 2**back) for back, text in enumerate(turns)
        ]

    def named(self) -> list[Named]:
        return self._naming[0]

    def candidates(self, count: int) -> list[Candidate]:
        named = self.named() if self.weights.named else []
        sure = {one.entry for one in named if one.sure}
        depth = SHALLOW if sure else max(DEPTH, count)
        scores = self._fuse(self.question, self.searched.selection, depth)
        if named:
            self._favour_named(scores, max(DEPTH, count) if sure else SHALLOW)
        if self.weights.outdated < 1:
            self._favour_current(scores)
        found = self._entries(scores)
        for passage, entry in found.items():
            scores[passage] *= self.weights.authoritative if entry.authoritative else 1
        best = sorted(found, key=lambda passage: (-scores[passage], passage))[:count]
        return [
            Candidate(passage, entry, label_of(self.seen, entry), scores[passage], entry in sure)
            for passage, entry in zip(best, map(found.__getitem__, best), strict=True)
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

    @cached_property
    def _subject(self) -> str:
        """The question less the document's name, which inside it would only match the cover."""
        (best, *_), asked = self._naming
        rest = asked.without(best.marks & asked.proper if best.sure else best.marks)
        return rest if any(map(chunk_marks, rest.split())) else self.question

    @cached_property
    def _embedded(self) -> str:
        """Embedding is the dearest step of a search, so it is done for one text."""
        named = self.weights.named and self.named()
        return self._subject if named and named[0].sure else self.question

    def _find_named(self, asked: Mentions) -> list[Named]:
        first_pages = {}
        if self.searcher and asked.years and self.weights.first_page:
            first_pages = by_first_page(self.searcher, asked.proper, self.searched.selection)
        return find_named(self.searched, asked, first_pages, self.weights.first_page)

    def _favour_named(self, scores: Scores, depth: int) -> None:
        named = self.named()
        sure = named[0].sure
        among = _selection(one.entry for one in named)
        inside = self._fuse(self._subject, among, depth)
        elsewhere = max(scores, key=scores.__getitem__, default=None)
        if sure:
            fits = {one.entry.document.content: one.fit for one in reversed(named)}
            for passage, content in zip(inside, among.contents_of(list(inside)), strict=True):
                share = fits[content or ""] ** SHARPNESS
                scores[passage] += self.weights.named * share * inside[passage]
        top = max(scores.values(), default=1)
        if sure and elsewhere:
            # The name may have misled, so the best of the whole folder stays in sight.
            scores[elsewhere] = max(scores[elsewhere], self.weights.presence**2 * top)
        for one in named[:LIFTED]:
            if passages := one.entry.passages:
                # A name may say what the text never does, and then the opening stands in.
                best = _best_in(inside, [one.entry]) or passages[0]
                share = one.fit * (1 if sure else one.covered)
                lift = self.weights.presence if inside or not sure else self.weights.named
                scores[best] = max(scores[best], lift * share * top)

    def _favour_current(self, scores: Scores) -> None:
        """The edition that is wanted takes the place of one that is not, which falls below it."""
        found = self._entries(scores)
        best: dict[ListedDocument, float] = defaultdict(float)
        for passage in sorted(found, key=scores.__getitem__, reverse=True):
            best.setdefault(found[passage], scores[passage])
        outranked = Wish.of(self._naming[1]).outranked(self.seen, best)
        for passage, entry in found.items():
            scores[passage] *= self.weights.outdated if entry in outranked else 1
        searches = 0
        for entry, wanted in outranked.items():
            wanted = [other for other in wanted if other in self.searched.entries]
            heir = _best_in(scores, wanted) if any(other in best for other in wanted) else None
            if heir is None and wanted and (searches := searches + 1) <= LIFTED:
                inside = self._fuse(self.question, _selection(wanted), SHALLOW)
                heir = _best_in(inside, wanted)
            if heir:
                scores[heir] = max(scores[heir], best[entry])

    def _fuse(self, question: str, among: Selection, depth: int) -> Scores:
        scores: Scores = defaultdict(float)
        worded: list[int] = []
        meaning = self.meaning if self.weights.meaning else None
        pending = meaning and meaning.nearest(self._embedded, self._earlier, among, depth)
        if self.searcher:
            wording = read_wording(self.searcher, question, self._earlier, self.weights)
            pairs = self.weights.pairs if depth > SHALLOW else 0
            worded = by_words(self.searcher, wording, among, pairs, depth)
            exact = by_codes(self.searcher, wording, among) if self.weights.exact else set()
            ordered = [passage for passage in worded if passage in exact]
            _add(scores, ordered + sorted(exact - set(ordered)), self.weights.exact)
            _add(scores, worded, 1)
        if meaning:
            nearest = pending.result() if pending else []
            _add(scores, nearest, self.weights.meaning)
            # A passage with no vector must not lose for it, so its place by words counts twice.
            for rank, has_vector in enumerate(meaning.covers(worded)):
                if not has_vector or not nearest:
                    scores[worded[rank]] += self.weights.meaning * _worth(rank)
        return scores

    def _entries(self, scores: Scores) -> dict[int, ListedDocument]:
        contents = self.searched.selection.contents_of(list(scores))
        entries = {content: self._best_copy(content) for content in set(contents) if content}
        return {passage: entries[c] for passage, c in zip(scores, contents, strict=True) if c}

    def _best_copy(self, content: str) -> ListedDocument:
        """Of the paths that hold the same bytes, one stands for all."""

        def standing(entry: ListedDocument) -> tuple[object, ...]:
            fit = sum(named.fit for named in self.named() if named.sure and named.entry is entry)
            path, label = entry.document.path, label_of(self.seen, entry)
            return -fit, bool(label), not entry.authoritative, len(path), path

        copies = self.searched.copies(content)
        return copies.pop() if len(copies) == 1 else min(copies, key=standing)


def _trimmed(text: str) -> str:
    """Chat platforms can deliver half of a surrogate pair, which no library takes."""
    return text[:LONGEST].encode(errors="replace").decode()


def _selection(entries: Iterable[ListedDocument]) -> Selection:
    return Selection({entry.document.content: entry.passages for entry in entries})


def _best_in(scores: Scores, entries: Iterable[ListedDocument]) -> int | None:
    inside = (passage for entry in entries for passage in scores if passage in entry.passages)
    return max(inside, key=scores.__getitem__, default=None)


def _add(scores: Scores, ranked: Sequence[int], weight: float) -> None:
    for rank, passage in enumerate(ranked):
        scores[passage] += weight * _worth(rank)


def _worth(rank: int) -> float:
    return 1 / (DAMPING + 1 + rank)
