"""What people ask and no document answers, and what they ask often and the wiki lacks."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from core.access import OPEN, Scope
from core.learning import sharing
from core.learning.mining import cues
from core.learning.phrases import clipped
from core.library.search.terms import words
from core.memory import claims, evidence
from core.memory.memory import Memory
from core.memory.traces import Exchange
from core.memory.wording import plain
from core.store.database import Queries

CROWD = 3
"""How many people must raise a topic before their direct messages can help to name it."""
FILED_PER_GAP = 3
PARTICULAR = re.compile(r"(?<=\w )[A-Z]\w+|\S*[\d@]\S*")
STORED = """
    SELECT a.trace FROM replies r JOIN traces t ON t.message = r.origin
    JOIN answers a ON a.trace = t.id
    WHERE r.trace = ? AND r.origin NOT IN (SELECT origin FROM disliked)
"""


@dataclass(frozen=True, slots=True)
class Gap:
    name: str
    exchanges: tuple[Exchange, ...]
    example: Exchange | None
    """One that may be quoted."""

    @property
    def people(self) -> int:
        return len({exchange.person for exchange in self.exchanges})


def is_unanswered(exchange: Exchange) -> bool:
    return exchange.answer.route == "none" and not cues.is_feedback(exchange.question)


async def unfiled(db: Queries, exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Those that cite only passages on which their readers have no wiki claim."""
    held: dict[Scope, set[tuple[int, int]]] = {}
    found = []
    for exchange in exchanges:
        cited = [
            c.evidence for c in exchange.answer.citations if c.evidence and c.kind == "passage"
        ]
        if not cited or exchange.answer.route == "wiki" or sharing.is_direct(exchange):
            continue
        if (scope := replace(exchange.scope, session="")) not in held:
            quoted = [c for claim in await claims.every(db, scope) for c in claim.citations]
            held[scope] = {(one.document, one.ordinal) for one in evidence.evidence_of(quoted)}
        if held[scope].isdisjoint((one.document, one.ordinal) for one in cited):
            found.append(exchange)
    return found


def grouped(exchanges: Sequence[Exchange], names: Mapping[int, str]) -> list[list[Exchange]]:
    """Largest first. A question that has no topic goes with those in the same words."""
    groups = defaultdict(list)
    for exchange in exchanges:
        groups[plain(names.get(exchange.id) or exchange.question)].append(exchange)
    return sorted(groups.values(), key=lambda each: (-len({e.person for e in each}), -len(each)))


async def named_in(
    db: Queries, scope: Scope, exchanges: Sequence[Exchange], names: Mapping[int, str]
) -> list[Gap]:
    """The topics that may be named in a scope, with the questions that may be counted for each."""
    shown = {exchange.id for exchange in await sharing.shown(db, scope, exchanges)}
    as_if_open = [
        replace(e, scope=replace(e.scope, audience=OPEN)) for e in exchanges if sharing.is_direct(e)
    ]
    direct = {exchange.id for exchange in await sharing.shown(db, scope, as_if_open)}
    found = []
    for group in grouped([e for e in exchanges if e.id in shown or e.id in direct], names):
        quotable = [exchange for exchange in group if exchange.id in shown]
        first = (quotable or group)[0]
        name = names.get(first.id) or clipped(first.question, 80)
        is_crowd = len({exchange.person for exchange in group}) >= CROWD
        if is_crowd and (quotable or not _singles_out(name, group)):
            found.append(Gap(name, tuple(group), first if quotable else None))
        elif quotable:
            found.append(Gap(name, tuple(quotable), first))
    return sorted(found, key=lambda gap: (-gap.people, -len(gap.exchanges)))


def _singles_out(name: str, group: Sequence[Exchange]) -> bool:
    """Whether a topic's name has a proper name or a number that only a few of its askers wrote."""
    particular = words(" ".join(found for e in group for found in PARTICULAR.findall(e.question)))
    return any(
        len({e.person for e in group if word in words(e.question)}) < CROWD
        for word in set(words(name)) & set(particular)
    )


async def fill(db: Queries, memory: Memory, group: Sequence[Exchange]) -> bool:
    """File a topic's latest answers. Whether it had any that memory still trusts.

    So nothing comes back that was disliked, found wrong or forgotten on purpose.
    """
    trusted = [await db.value(STORED, exchange.id) for exchange in reversed(group[-50:])]
    for trace in list(dict.fromkeys(filter(None, trusted)))[:FILED_PER_GAP]:
        if not await db.row("SELECT 1 FROM fills WHERE trace = ?", trace):
            await memory.file(trace)
            await db.execute("INSERT INTO fills SELECT id FROM traces WHERE id = ?", trace)
    return any(trusted)
