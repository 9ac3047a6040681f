"""Ranks passages by their words, with BM25."""

from collections.abc import Iterable, Sequence

from tantivy import Occur, Query, Searcher

from core.library.search.keyword.keyword_index import SCHEMA
from core.library.search.keyword.name_tokens import LEADING_DIGITS
from core.library.search.keyword.query import KeywordQuery, Phrase
from core.library.search.passage_selection import PassageSelection

FEW_CONTENTS = 20
FEW_TERMS = 60
"""A term set takes longer to set up than this many single terms take to run."""
FEW_PASSAGES = 5000
RARE = 20
FIRST_PAGES = 20
MOST_TOKENS = 20


def by_words(
    searcher: Searcher,
    keyword_query: KeywordQuery,
    among: PassageSelection,
    pairs: float,
    depth: int,
) -> list[int]:
    """Returns the ids of the passages that match a query best, in order.

    Phrases are slow to match, so among many passages they only reorder what single terms found.
    """
    terms = [_weighted(*term, weight) for term, weight in keyword_query.terms.items()]
    phrases = [Query.boost_query(_phrase(pair), pairs) for pair in keyword_query.pairs if pairs]
    if len(among.contents) <= FEW_CONTENTS and among.count() <= FEW_PASSAGES:
        terms, phrases = terms + phrases, []
    scores = _best(searcher, _any(terms), among, depth)
    if scores and phrases:
        together = _filtered(_any(phrases), "id", list(scores))
        for passage, score in _search(searcher, together, depth).items():
            scores[passage] += score
    return sorted(scores, key=lambda passage: (-scores[passage], passage))


def by_codes(searcher: Searcher, keyword_query: KeywordQuery, among: PassageSelection) -> set[int]:
    """Returns the passages that hold one of the question's codes or number endings, if few do."""
    queries = [*map(_phrase, keyword_query.codes), *map(_ending, keyword_query.endings)]
    found = (_best(searcher, query, among, RARE + 1) for query in queries)
    return {passage for holders in found if len(holders) <= RARE for passage in holders}


def by_first_page(
    searcher: Searcher, tokens: Iterable[str], among: PassageSelection
) -> dict[str, dict[str, int]]:
    """Finds the contents whose first page has some of the name tokens.

    For each, it returns those tokens and on how many first pages each of them stands.
    """
    frequencies = {token: searcher.doc_freq("first_page", token) for token in tokens}
    counts = {token: count for token, count in frequencies.items() if count}
    rarest_last = sorted(counts, key=lambda token: (-counts[token], token))[-MOST_TOKENS:]
    # Each token scores one bit, so that a score spells out which of them matched.
    query = _any(
        Query.const_score_query(Query.term_query(SCHEMA, "first_page", token, "basic"), 1 << bit)
        for bit, token in enumerate(rarest_last)
    )
    scores = _best(searcher, query, among, FIRST_PAGES)
    return {
        content: {
            token: counts[token] for bit, token in enumerate(rarest_last) if int(score) >> bit & 1
        }
        for content, score in zip(among.contents_of(list(scores)), scores.values(), strict=True)
        if content
    }


def _best(
    searcher: Searcher, query: Query, among: PassageSelection, depth: int
) -> dict[int, float]:
    """Returns the best-scoring passages of a selection.

    A filter stops Tantivy from skipping, so it is left off when that gives the same result.
    """
    if len(among.contents) > FEW_CONTENTS:
        asked = 2 * depth if among.others else depth
        found = _search(searcher, query, asked)
        kept = _kept(found, among)
        if len(kept) >= depth or len(found) < asked:
            return dict(kept[:depth])
    if among.others is not None and len(among.others) < len(among.contents):
        others = Query.term_set_query(SCHEMA, "content", among.others)
        query = Query.boolean_query([(Occur.Must, query), (Occur.MustNot, others)])
    else:
        query = _filtered(query, "content", among.contents)
    return dict(_kept(_search(searcher, query, depth), among))


def _kept(found: dict[int, float], among: PassageSelection) -> list[tuple[int, float]]:
    contents = among.contents_of(list(found))
    return [scored for scored, content in zip(found.items(), contents, strict=True) if content]


def _search(searcher: Searcher, query: Query, depth: int) -> dict[int, float]:
    hits = searcher.search(query, min(depth, searcher.num_docs + 1), count=False).hits
    ids = searcher.fast_field_values("id", [address for _, address in hits])
    return {int(passage or 0): score for passage, (score, _) in zip(ids, hits, strict=True)}


def _weighted(field: str, term: str, weight: float) -> Query:
    query = Query.term_query(SCHEMA, field, term, "freq")
    return query if weight == 1 else Query.boost_query(query, weight)


def _any(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _filtered(query: Query, field: str, values: Sequence[object]) -> Query:
    if len(values) > FEW_TERMS:
        only = Query.term_set_query(SCHEMA, field, values)
    else:
        only = _any(Query.term_query(SCHEMA, field, value, "basic") for value in values)
    return Query.boolean_query(
        [(Occur.Must, Query.const_score_query(only, 0)), (Occur.Must, query)]
    )


def _ending(digits: str) -> Query:
    pattern = f"[0-9]{{{LEADING_DIGITS},}}{digits}"
    return _any(Query.regex_query(SCHEMA, field, pattern) for field in ("text", "figures"))


def _phrase(terms: Phrase) -> Query:
    fields = ["text", "figures"] if "".join(terms).isdigit() else ["text"]
    queries = [
        Query.phrase_query(SCHEMA, field, list(terms))
        if len(terms) > 1
        else Query.term_query(SCHEMA, field, terms[0], "freq")
        for field in fields
    ]
    return _any(queries) if len(queries) > 1 else queries[0]
