"""Finds every place at which a word or phrase stands.

The index holds stems and no stop words, so it only narrows the passages down. Their text decides.
"""

import json
import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from tantivy import FieldType, Occur, Order, Query, Searcher

from core.library.catalog import ALL_PASSAGES, PASSAGES_BY_ID, as_passage
from core.library.documents import Document, Passage
from core.library.picture_marks import without_marks
from core.library.search.keyword.indexed_languages import languages_in
from core.library.search.keyword.keyword_index import SCHEMA
from core.library.search.keyword.languages import common_in
from core.library.search.keyword.terms import (
    FOOTNOTE,
    RUN,
    UNSPACED,
    fold,
    terms_of,
    words,
)
from core.library.search.passage_selection import PassageSelection
from core.sentences import sentences

GAP = r"[\s\-‐-―]+"
NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
QUOTES = str.maketrans("‘’“”", "''\"\"")
LETTER = f"[^\\W\\d_{UNSPACED}]"
"""A letter of a script that puts spaces between its words."""
FIELDS = ("text", "figures")
HITS = 20_000
LONGEST_LINE = 400
MOST_LINES = 50
"""Shared among the documents of a listing. Each has at least one."""

Candidates = Mapping[str, Sequence[int] | None]
"""For each content, the passages that may hold a phrase. None stands for all of them."""


@dataclass(frozen=True, slots=True)
class Occurrences:
    """Where one document holds a phrase."""

    document: Document
    count: int
    places: tuple[str, ...]
    """The locators of the passages that hold it, each once."""
    lines: tuple[Passage, ...]
    """The first of those places, each cut down to the first sentence that holds it."""


@dataclass(frozen=True, slots=True)
class Listing:
    """Some of the documents that hold a phrase, in the order of their paths."""

    total: int
    documents: list[Occurrences]
    conversations: int = 0
    """How many of the total are channel history. They come after the files."""


class Phrases:
    """Matches whole words, whatever their case and accents, and a space or hyphen between them."""

    def __init__(self, phrases: Sequence[str]) -> None:
        split = [re.sub(GAP, " ", _plain(phrase)).split() for phrase in phrases]
        split = sorted(filter(None, split), key=lambda parts: -len("".join(parts)))
        self._pattern = re.compile("|".join(map(_pattern, split)))

    def count(self, text: str) -> int:
        return len(self._pattern.findall(_plain(text)))


def candidates_for(
    searcher: Searcher | None, phrases: Sequence[str], among: PassageSelection
) -> dict[str, list[int] | None]:
    """Returns the passages that have all indexed words of one of the phrases."""
    languages = languages_in(searcher) if searcher else {}
    wanted = {_terms(phrase, language) for phrase in phrases for language in languages}
    if searcher is None or not (wanted and all(wanted)):
        return dict.fromkeys(among.contents)
    query = Query.boolean_query([(Occur.Should, _with_all(terms)) for terms in wanted])
    found = defaultdict(list)
    for ids in _all_hits(searcher, query):
        for passage, content in zip(ids, among.contents_of(ids), strict=True):
            if content:
                found[content].append(passage)
    return dict(found)


def list_occurrences(
    database: Path,
    documents: Collection[Document],
    possible: Candidates,
    phrases: Sequence[str],
    part: slice,
) -> Listing:
    """Counts the documents that hold a phrase, and details a part of them. This blocks."""
    matcher = Phrases(phrases)
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
        db.row_factory = sqlite3.Row

        def matches(document: Document) -> Iterator[tuple[sqlite3.Row, int]]:
            for row in _passages(db, document.content, possible[document.content]):
                if count := matcher.count(row["text"]):
                    yield row, count

        db.execute("BEGIN")  # Both readings below must see the same passages.
        holders = [d for d in documents if d.content in possible and any(matches(d))]
        holders.sort(key=lambda document: (document.is_history, document.path))
        listed = holders[part]
        lines = MOST_LINES // max(len(listed), 1) or 1
        found = [_sum_up(d, matches(d), matcher, lines) for d in listed]
        return Listing(len(holders), found, sum(d.is_history for d in holders))


def _passages(db: sqlite3.Connection, content: str, ids: Sequence[int] | None) -> sqlite3.Cursor:
    if ids is None:
        return db.execute(ALL_PASSAGES, [content])
    return db.execute(PASSAGES_BY_ID, [json.dumps(sorted(ids))])


def _sum_up(
    document: Document, found: Iterable[tuple[sqlite3.Row, int]], matcher: Phrases, most_lines: int
) -> Occurrences:
    places: dict[str, None] = {}
    lines: list[Passage] = []
    total = 0
    for row, count in found:
        if row["locator"] not in places and len(lines) < most_lines:
            lines.append(_line(as_passage(row), matcher))
        places[row["locator"]] = None
        total += count
    return Occurrences(document, total, tuple(filter(None, places)), tuple(lines))


def _line(passage: Passage, matcher: Phrases) -> Passage:
    lines = (passage.text[start:end] for start, end in sentences(passage.text))
    line = next(filter(matcher.count, lines), passage.text)
    return replace(passage, text=_shortened(line, matcher))


def _shortened(line: str, matcher: Phrases) -> str:
    """Cuts a very long line down to whole words around the phrase."""
    if len(line) <= LONGEST_LINE:
        return line
    starts = [0, *(space.end() for space in re.finditer(" ", line))]
    for start in starts[::20]:
        end = line.find(" ", start + LONGEST_LINE)
        piece = line[start:] if end < 0 else line[start:end]
        if matcher.count(piece):
            return piece
    return line


def _plain(text: str) -> str:
    """Returns a text as it is matched. Only what is not ASCII takes the slow way."""
    if not text.isascii():
        text = NOT_ASCII.sub(lambda run: _plain_run(run[0]), without_marks(text))
    return THOUSANDS.sub("", text.lower())


@lru_cache(10_000)
def _plain_run(run: str) -> str:
    return fold(unicodedata.normalize("NFKC", FOOTNOTE.sub(r" \g<0>", run)).translate(QUOTES))


def _pattern(parts: Sequence[str]) -> str:
    first, last = _same_kind(parts[0][0]), _same_kind(parts[-1][-1])
    opening, *rest = map(re.escape, parts)
    # Looking back only after the first word lets the search skip ahead to that word.
    opening += f"(?<!{first}{opening})" if first else ""
    return GAP.join([opening, *rest]) + (f"(?!{last})" if last else "")


def _same_kind(character: str) -> str:
    """Returns a pattern for what would make a character the middle of a longer word or number."""
    if character.isdigit():
        return r"\d"
    return LETTER if character.isalpha() and not RUN.match(character) else ""


def _terms(phrase: str, language: str) -> frozenset[str]:
    telling = [word for word in words(phrase) if language not in common_in(word)]
    return frozenset(term for word in telling for term in terms_of(word, language))


def _all_hits(searcher: Searcher, query: Query) -> Iterator[list[int]]:
    """Yields the ids of all that match, in batches, since making a long list holds the GIL."""
    rest = query
    while hits := searcher.search(rest, HITS, False, order_by_field="id", order=Order.Asc).hits:
        ids = [int(passage) for passage, _ in hits]
        yield ids
        if len(ids) < HITS:
            return
        later = Query.range_query(SCHEMA, "id", FieldType.Unsigned, ids[-1] + 1, 2**63)
        rest = Query.boolean_query([(Occur.Must, query), (Occur.Must, later)])


def _with_all(terms: Collection[str]) -> Query:
    def anywhere(term: str) -> Query:
        queries = [Query.term_query(SCHEMA, field, term, "basic") for field in FIELDS]
        return Query.boolean_query([(Occur.Should, query) for query in queries])

    return Query.boolean_query([(Occur.Must, anywhere(term)) for term in terms])
