"""The answer cache: stores answers, and finds the one that may be repeated."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from core.access import Scope
from core.chat.normalized_text import wording
from core.library.catalog import Catalog
from core.library.documents import Hit
from core.library.library import Library
from core.memory import evidence
from core.memory.answers import Answer, Trace, day_of
from core.memory.cache import declined, freshness, steering
from core.memory.history import exchanges
from core.memory.history.exchanges import Exchange
from core.memory.judge import Judge
from core.memory.keyword_ranking import asked_terms
from core.store.database import Queries

CANDIDATES = """
    SELECT trace FROM answers WHERE wording = ? AND audience IN ('open', ?)
    ORDER BY paths = ? DESC, trace DESC LIMIT 8
"""
CACHED = """
    SELECT a.* FROM answers a JOIN traces t ON t.id = a.trace
    WHERE trace = ? AND a.audience IN ('open', ?) AND message NOT IN disliked
"""


@dataclass(frozen=True, slots=True)
class Repeat:
    """An earlier answer that is given again."""

    answer: Answer
    origin: str
    """The key of the question that it was written for."""
    tokens: int
    """What it cost then."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A cached answer against which code has found nothing."""

    first: Exchange
    repeat: Repeat
    changes: Sequence[steering.Change]
    """The notes and cards that may yet turn out to bear on it."""


def is_reusable(answer: Answer) -> bool:
    """Tell whether an answer is sound and would be the same for another asker or day."""
    trace = answer.trace
    return answer.route in ("sources", "wiki", "none") and not (trace.depends_on or trace.flawed)


def again(answer: Answer, origin: str, at: float, revision: int) -> Repeat:
    """Make a repeat of an answer that was written at the time `at`. Its trace shows no cost."""
    first = answer.trace
    trace = Trace(revision, documents_seen=first.documents_seen, small_talk=first.small_talk)
    if not answer.citations:
        return Repeat(replace(answer, trace=trace), origin, first.tokens.total)
    repeat = replace(answer, route="repeat", trace=trace, remembered_from=day_of(at))
    return Repeat(repeat, origin, first.tokens.total)


async def store(db: Queries, exchange: Exchange, stamp: str, revision: int) -> None:
    """Cache an answer, if it is reusable and its sources did not change while it was written.

    `revision` is the `searchable_revision` from before the answer was begun.
    """
    answer = exchange.answer
    scope = exchange.scope
    if not (answer.is_memorable and is_reusable(answer)):
        return
    quoted = evidence.evidence_of(answer.citations)
    ids = answer.trace.documents_seen | {one.document for one in quoted}
    seen = await Catalog(db).documents_by_id(scope, list(ids))
    unchanged = {d.id for d in seen if d.revision <= answer.trace.revision}
    if len(seen) < len(ids) or any(one.document not in unchanged for one in quoted):
        return
    await db.execute(
        "REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        exchange.id,
        wording(exchange.question),
        scope.audience,
        freshness.paths_of(scope),
        stamp,
        evidence.places_of(seen),
        json.dumps(sorted(await freshness.lines_near(db, quoted))),
        freshness.CITATIONS.dump_json(answer.citations).decode(),
        revision,
    )
    await db.execute(
        "INSERT OR IGNORE INTO answer_keys SELECT value, ?, ? FROM json_each(?)",
        scope.audience,
        exchange.id,
        keys_of(asked_terms(exchange.question), (one.document for one in quoted)),
    )


def keys_of(terms: Iterable[str], documents: Iterable[int]) -> str:
    """Return, as JSON, the keys in `answer_keys` of some keywords and document ids."""
    return json.dumps([*terms, *{f"#{document}" for document in documents}])


async def recall(
    library: Library, scope: Scope, question: str, stamp: str, judge: Judge | None = None
) -> Repeat | None:
    """Return a cached answer to this question that still holds and that the scope may see.

    Without a `judge`, any new note or card ends it.
    """
    rows = await library.db.rows(
        CANDIDATES, wording(question), scope.audience, freshness.paths_of(scope)
    )
    for row in rows:
        if found := await candidate(library, scope, stamp, row["trace"]):
            if not found.changes:
                return found.repeat
            if repeat := await confirm(library, judge, scope, stamp, found):
                return repeat
    return None


async def candidate(
    library: Library, scope: Scope, stamp: str, exchange_id: int, hits: Sequence[Hit] = ()
) -> Candidate | None:
    """Return an exchange's cached answer, if it passes each check that code can make.

    `hits` are what search found for the question, if that is in other words.
    """
    row = await library.db.row(CACHED, exchange_id, scope.audience)
    first = await exchanges.get(library.db, exchange_id)
    if row is None or first is None:
        return None
    changes = await steering.changes_since(library.db, scope, first, row["stamp"], stamp)
    if changes is None or await freshness.were_out_of_reach(library.db, hits, first):
        return None
    fresh = await freshness.checked(library, scope, row, first)
    if fresh is None:
        return None
    answer, revision = fresh
    return Candidate(first, again(answer, first.message, first.at, revision), changes)


async def confirm(
    library: Library,
    judge: Judge | None,
    scope: Scope,
    stamp: str,
    found: Candidate,
    hits: Sequence[Hit] = (),
) -> Repeat | None:
    """Return a candidate's answer, unless a new note or card bears on it.

    Code checks it once more, since it may have been retracted or outdated while a model read it.
    """
    if not await steering.outlives(library.db, judge, found.first, found.changes):
        return None
    current = await candidate(library, scope, stamp, found.first.id, hits)
    return current.repeat if current and not current.changes else None


async def origins(db: Queries, scope: Scope, question: str) -> list[str]:
    """Return the keys of the questions whose cached answers this scope has for this wording."""
    rows = await db.rows(
        "SELECT message, seen FROM answers a JOIN traces t ON t.id = a.trace "
        "WHERE wording = ? AND a.audience IN ('open', ?)",
        wording(question),
        scope.audience,
    )
    same = [row["message"] for row in rows if await evidence.are_visible(db, scope, row["seen"])]
    return same + [row["origin"] for row in await declined.matches(db, scope, question)]
