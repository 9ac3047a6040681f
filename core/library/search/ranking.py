"""Fuses the rankings by words, by meaning and by name into one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from tantivy import Searcher

from core.library.search.catalog_cache import CachedDocument, CatalogView
from core.library.search.keyword.bm25 import by_codes, by_first_page, by_words
from core.library.search.keyword.name_tokens import YEAR, chunk_tokens
from core.library.search.keyword.query import build_query
from core.library.search.named.mentions import Mentions
from core.library.search.named.name_words import with_name_words
from core.library.search.named.named_documents import NamedDocument, find_named
from core.library.search.passage_selection import PassageSelection
from core.library.search.vector.vector_search import VectorSearch
from core.library.search.versions.current_version import are_versions, label_of, present_of_series
from core.library.search.versions.requested_version import VersionRequest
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
ELSEWHERE = 2
"""The most passages of other files, when a question has a whole file name."""
BESIDE = 0.99
"""The share of an old version's score that keeps the current one just below it."""
LONGEST = 2000

Scores = dict[int, float]


class Candidate(NamedTuple):
    """A ranked passage, by its id, before its text is read from the catalog."""

    passage: int
    entry: CachedDocument
    label: str
    score: float
    named: bool


@dataclass
class Ranking:
    """Ranks the passages for one question."""

    searcher: Searcher | None
    vector_search: VectorSearch | None
    weights: Weights
    seen: CatalogView
    searched: CatalogView
    """The part of `seen` that is to be searched."""
    question: str
    history: Sequence[str] = ()
    """The thread's earlier questions, oldest first."""

    def __post_init__(self) -> None:
        self.question = _trimmed(self.question)
        self._shown_under: dict[int, CachedDocument | None] = {}
        turns = reversed(self.history[-TURNS:] if self.weights.history else [])
        self._earlier = [
            (_trimmed(text), self.weights.history / 2**back) for back, text in enumerate(turns)
        ]

    def named(self) -> list[NamedDocument]:
        """Returns the documents that the question or its thread names, best first."""
        return self._naming[0]

    @cached_property
    def named_alone(self) -> list[NamedDocument]:
        """The documents that the question names without its thread."""
        return self._find_named(Mentions.of(self.question))

    def mentions(self) -> Mentions:
        """Returns the question's name tokens, and the thread's where they name its document."""
        return self._naming[1]

    def candidates(self, count: int) -> list[Candidate]:
        """Returns the best passages, after favouring named, current and authoritative ones."""
        named = self.named() if self.weights.named else []
        sure = {one.entry for one in named if one.sure}
        depth = SHALLOW if sure else max(DEPTH, count)
        scores = self._fuse(self.question, self.searched.selection, depth)
        if named:
            self._favour_named(scores, max(DEPTH, count) if sure else SHALLOW)
        if self.weights.named and not sure:
            self._favour_name_words(scores)
        if self.weights.outdated < 1:
            self._favour_current(scores)
        found = self._entries(scores)
        for passage, entry in found.items():
            if entry.authoritative:
                scores[passage] *= self.weights.authoritative
        best = sorted(found, key=lambda passage: (-scores[passage], passage))
        if named and named[0].is_spelt_out:
            crowd = set([passage for passage in best if found[passage] not in sure][ELSEWHERE:])
            best = [passage for passage in best if passage not in crowd]
        shown = {passage: found[passage] for passage in best[:count]}
        labels = {entry: label_of(self.seen, entry) for entry in set(shown.values())}
        return [
            Candidate(passage, entry, labels[entry], scores[passage], entry in sure)
            for passage, entry in shown.items()
        ]

    def with_messages(
        self, files: Sequence[Candidate], everything: CatalogView, count: int
    ) -> list[Candidate]:
        """Adds the best messages of a view to the files' candidates.

        The files were ranked among themselves, so no amount of chat pushes one out of sight. The
        messages are ranked against the files too, so one comes only if it holds its own there.
        """
        scores = self._fuse(self.question, everything.selection, max(DEPTH, count))
        contents = everything.selection.contents_of(list(scores))
        messages = [
            Candidate(passage, entry, "", score * self.weights.message, named=False)
            for (passage, score), content in zip(scores.items(), contents, strict=True)
            for entry in everything.copies(content or "")
            if entry.document.is_history
        ]
        return sorted([*files, *messages], key=lambda candidate: -candidate.score)[:count]

    @cached_property
    def _naming(self) -> tuple[list[NamedDocument], Mentions]:
        """The named documents, and the mentions that named them.

        A follow-up that names nothing is still about the document that the thread named.
        """
        asked = own = Mentions.of(self.question)
        found = self.named_alone
        for text, _ in self._earlier:
            if found and found[0].sure:
                break
            asked = asked.after(Mentions.of(text))
            carried = self._find_named(asked)
            if carried and carried[0].sure:
                return carried, asked
        return found, own

    @cached_property
    def _subject(self) -> str:
        """The question less the document's name, which inside it would only match the cover."""
        named, asked = self._naming
        best = named[0]
        rest = asked.without(best.tokens & asked.proper if best.sure else best.tokens)
        return rest if any(map(chunk_tokens, rest.split())) else self.question

    @cached_property
    def _embedded(self) -> str:
        """The one text that is embedded, since embedding is the dearest step of a search."""
        named = self.named() if self.weights.named else []
        return self._subject if named and named[0].sure else self.question

    def _find_named(self, asked: Mentions) -> list[NamedDocument]:
        first_pages = {}
        if self.searcher and asked.years and self.weights.first_page:
            first_pages = by_first_page(self.searcher, asked.proper, self.searched.selection)
        return find_named(self.searched, asked, first_pages, self.weights.first_page)

    def _favour_named(self, scores: Scores, depth: int) -> None:
        """Raises the scores of passages in the documents that the question names."""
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

    def _favour_name_words(self, scores: Scores) -> None:
        """Raises documents whose path has a word of the question that their text lacks.

        Paths are not in the keyword index, so nothing else would find them by that word.
        """
        if not self.searcher:
            return
        entries, is_only_a_name = with_name_words(self.searcher, self.searched, self.question)
        if not entries:
            return
        inside = self._fuse(self.question, _selection(entries), SHALLOW)
        top = max(scores.values(), default=1)
        if is_only_a_name:
            for passage, score in inside.items():
                scores[passage] += score
        for entry in entries[:LIFTED]:
            best = _best_in(inside, [entry]) or entry.passages[0]
            scores[best] = max(scores[best], self.weights.presence * top)

    def _favour_current(self, scores: Scores) -> None:
        """Gives the wanted version the place of an unwanted one, which falls below it."""
        found = self._entries(scores)
        best: dict[CachedDocument, float] = defaultdict(float)
        for passage in sorted(found, key=scores.__getitem__, reverse=True):
            best.setdefault(found[passage], scores[passage])
        outranked = VersionRequest(self.mentions()).outranked(self.seen, best)
        for passage, entry in found.items():
            if entry in outranked:
                scores[passage] *= self.weights.outdated
        searches = iter(range(LIFTED))

        def lift(entries: Iterable[CachedDocument], score: float) -> None:
            entries = [entry for entry in entries if entry in self.searched.entries]
            passage = _best_in(scores, [entry for entry in entries if entry in best])
            if passage is None and entries and next(searches, None) is not None:
                passage = _best_in(self._fuse(self.question, _selection(entries), SHALLOW), entries)
            if passage:
                scores[passage] = max(scores[passage], score)

        for entry, wanted in outranked.items():
            lift(wanted, best[entry])
        asked = self.mentions()
        if not asked.years - asked.asides:
            # With no year named, the present one of a series may be meant, so it stays in sight.
            for entry in list(best)[:LIFTED]:
                if present := present_of_series(self.seen, entry):
                    lift([present], BESIDE * best[entry])
        # Whoever asks for an old version may still need to know what holds now.
        ranked = self._entries(scores)
        first = max(ranked, key=scores.__getitem__, default=None)
        if first and label_of(self.seen, old := ranked[first]):
            namesakes = self.seen.with_base_name(old.version.base_name)
            current = [e for e in namesakes if are_versions(old, e) and not label_of(self.seen, e)]
            lift(current, BESIDE * scores[first])

    def _fuse(self, question: str, among: PassageSelection, depth: int) -> Scores:
        """Searches by keyword and by vector, and adds up the reciprocal ranks."""
        scores: Scores = defaultdict(float)
        by_keyword: list[int] = []
        vector_search = self.vector_search if self.weights.meaning else None
        pending = None
        if vector_search:
            pending = vector_search.nearest(self._embedded, self._earlier, among, depth)
        if self.searcher:
            # A year that is only background counts as little as an earlier question does.
            asides = self.mentions().asides
            asked = YEAR.sub(lambda year: "" if year[0] in asides else year[0], question)
            background = [
                (year, self.weights.history) for year in sorted(asides) if year in question
            ]
            pairs = self.weights.pairs if depth > SHALLOW else 0
            earlier = [*self._earlier, *background]
            query = build_query(self.searcher, asked, earlier, self.weights, bool(pairs))
            by_keyword = by_words(self.searcher, query, among, pairs, depth)
            exact = by_codes(self.searcher, query, among) if self.weights.exact else set()
            ordered = [passage for passage in by_keyword if passage in exact]
            _add(scores, ordered + sorted(exact - set(ordered)), self.weights.exact)
            _add(scores, by_keyword, 1)
        if vector_search:
            nearest = pending.result() if pending else []
            _add(scores, nearest, self.weights.meaning)
            # A passage with no vector must not lose for it, so its place by words counts twice.
            for rank, has_vector in enumerate(vector_search.covers(by_keyword)):
                if not has_vector or not nearest:
                    scores[by_keyword[rank]] += self.weights.meaning * _reciprocal_rank(rank)
        return scores

    def _entries(self, scores: Scores) -> dict[int, CachedDocument]:
        """Returns the document under which each scored passage is shown."""
        new = [passage for passage in scores if passage not in self._shown_under]
        contents = self.searched.selection.contents_of(new) if new else []
        entries = {content: self._best_copy(content) for content in set(contents) if content}
        for passage, content in zip(new, contents, strict=True):
            self._shown_under[passage] = entries[content] if content else None
        return {passage: entry for passage in scores if (entry := self._shown_under[passage])}

    def _best_copy(self, content: str) -> CachedDocument:
        """Picks the one path that stands for all that hold the same bytes."""

        def standing(entry: CachedDocument) -> tuple[object, ...]:
            fit = sum(named.fit for named in self.named() if named.sure and named.entry is entry)
            path, label = entry.document.path, label_of(self.seen, entry)
            return -fit, bool(label), not entry.authoritative, len(path), path

        copies = self.searched.copies(content)
        return copies.pop() if len(copies) == 1 else min(copies, key=standing)


def _trimmed(text: str) -> str:
    """Shortens a question and makes it valid Unicode.

    Chat platforms can deliver half of a surrogate pair, which no library takes.
    """
    return text[:LONGEST].encode(errors="replace").decode()


def _selection(entries: Iterable[CachedDocument]) -> PassageSelection:
    return PassageSelection({entry.document.content: entry.passages for entry in entries})


def _best_in(scores: Scores, entries: Iterable[CachedDocument]) -> int | None:
    inside = chain.from_iterable(filter(entry.passages.__contains__, scores) for entry in entries)
    return max(inside, key=scores.__getitem__, default=None)


def _add(scores: Scores, ranked: Sequence[int], weight: float) -> None:
    for rank, passage in enumerate(ranked):
        scores[passage] += weight * _reciprocal_rank(rank)


def _reciprocal_rank(rank: int) -> float:
    return 1 / (DAMPING + 1 + rank)
