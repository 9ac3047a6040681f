"""Lists the documents that contradict each other, as answers and the wiki have shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.access import Scope
from core.learning import judge, visibility
from core.library.library import Library
from core.memory import evidence
from core.memory.answers import Citation
from core.memory.history import exchanges
from core.memory.wiki import claims
from core.memory.wiki.claims import Claim


@dataclass(frozen=True, slots=True)
class Contradiction:
    """Two quotes that cannot both be true, where they stand today."""

    first: Citation
    second: Citation
    traces: tuple[int, ...] = ()
    """The exchange that showed it, unless the wiki did."""

    @property
    def documents(self) -> tuple[int, ...]:
        return tuple(c.evidence.document for c in (self.first, self.second) if c.evidence)


async def seen_in(library: Library, scope: Scope) -> list[Contradiction]:
    """Return the contradictions whose quotes both still stand in the scope, each once.

    A draft or an earlier version that differs from its successor is none.
    """
    held = await claims.every(library.db, scope)
    found: dict[frozenset[object], Contradiction] = {}
    for one in [*_in_wiki(held), *await _in_answers(library, scope)]:
        both = (one.first, one.second)
        places = frozenset((c.path, c.evidence and c.evidence.ordinal) for c in both)
        labels = await evidence.labels_of(library, scope, both)
        if one.first.quote != one.second.quote and not any(labels.values()):
            found.setdefault(places, one)
    return list(found.values())


def _in_wiki(held: Sequence[Claim]) -> Iterator[Contradiction]:
    by_id = {claim.id: claim for claim in held}
    for claim in held:
        for other in claim.disagrees:
            if other > claim.id and other in by_id:
                yield Contradiction(_whole(claim), _whole(by_id[other]))


def _whole(claim: Claim) -> Citation:
    """Join a claim's quotes from its first document, such as a table's header and row."""
    first = claim.citations[0]
    return replace(
        first, quote=" … ".join(c.quote for c in claim.citations if c.path == first.path)
    )


async def _in_answers(library: Library, scope: Scope) -> list[Contradiction]:
    db = library.db
    verdicts = {trace: v for trace, v in (await judge.verdicts(db)).items() if v.conflicts}
    found = []
    for exchange in await visibility.shown(db, scope, await exchanges.by_id(db, verdicts)):
        for pair in verdicts[exchange.id].conflicts:
            cited = [exchange.answer.citations[index] for index in pair]
            located = await evidence.locate_all(db, scope, evidence.evidence_of(cited))
            if both := evidence.moved(cited, located):
                found.append(Contradiction(both[0], both[1], (exchange.id,)))
    return found
