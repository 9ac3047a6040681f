"""Groups by topic the questions that no document or claim answers, and says which may be named."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.access import Scope
from core.cards.reach import CROWD, PARTICULAR
from core.chat.normalized_text import plain
from core.chat.rendering.quoting import clipped
from core.learning import visibility
from core.library.search.keyword.terms import words
from core.memory.history.exchanges import Exchange
from core.store.database import Queries


@dataclass(frozen=True, slots=True)
class Gap:
    """A topic that people asked about, such as one that the documents or the wiki lack."""

    name: str
    exchanges: tuple[Exchange, ...]
    example: Exchange | None
    """One that may be quoted."""

    @property
    def people(self) -> int:
        return len({exchange.person for exchange in self.exchanges})


def is_unanswered(exchange: Exchange) -> bool:
    """Tell whether the bot said that it found no answer."""
    return exchange.answer.outcome == "not_found"


def grouped(exchanges: Sequence[Exchange], names: Mapping[int, str]) -> list[list[Exchange]]:
    """Group questions by topic, largest first. One with no topic joins those in the same words."""
    groups = defaultdict(list)
    for exchange in exchanges:
        groups[plain(names.get(exchange.id) or exchange.question)].append(exchange)
    return sorted(groups.values(), key=lambda each: (-len({e.person for e in each}), -len(each)))


async def named_in(
    db: Queries, scope: Scope, exchanges: Sequence[Exchange], names: Mapping[int, str]
) -> list[Gap]:
    """Return the topics that may be named in a scope, with the questions that count for each."""
    shown = {exchange.id for exchange in await visibility.shown(db, scope, exchanges)}
    direct = await visibility.direct_only(db, scope, exchanges)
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
    """Tell whether a topic's name holds a name or number that only a few of its askers wrote."""
    particular = words(" ".join(found for e in group for found in PARTICULAR.findall(e.question)))
    return any(
        len({e.person for e in group if word in words(e.question)}) < CROWD
        for word in set(words(name)) & set(particular)
    )
