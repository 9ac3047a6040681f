"""Decides where a card is shown and obeyed. A rule can tell of the place where it was learned."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from pydantic import TypeAdapter

from core.access import OPEN, Scope

CROWD = 3
"""How many people must raise something before their direct messages can help to name it."""
PARTICULAR = re.compile(r"(?<=\w )[A-Z]\w+|\S*[\d@]\S*")
"""A name or number, which could tell who asked."""


@dataclass(frozen=True, slots=True)
class Reach:
    """What a scope must hear and see for a card to apply in it.

    Unlike a scope, it is not narrowed by a later restriction.
    """

    audience: str = OPEN
    is_direct: bool = False
    served: tuple[str, ...] | None = ()
    """The paths that a place must be served, or None for the whole folder."""
    restricted: tuple[str, ...] = ()
    """The restricted paths that a place must see."""

    def includes(self, scope: Scope) -> bool:
        """Tell whether the card is shown and obeyed in this scope."""
        return (
            scope.hears(self.audience)
            and _serves(scope.only, self.served)
            and all(map(replace(scope, only=None).sees, self.restricted))
        )

    def spans(self, other: "Reach") -> bool:
        """Tell whether it includes every scope that the other does."""
        return (
            self.audience in (OPEN, other.audience)
            and _serves(other.served, self.served)
            and set(self.restricted) <= set(other.restricted)
        )

    def can_retire(self, other: "Reach") -> bool:
        """Tell whether a card of this reach may retire one of the other.

        One for all open channels may retire one for everywhere, or both would be obeyed there.
        """
        return self.spans(other) or (self == Reach(served=None) and other.audience == OPEN)

    @property
    def opened(self) -> "Reach | None":
        """The reach of a rule from direct messages once enough people share it, if it ever may."""
        if self.restricted or not self.is_direct:
            return None
        return replace(self, audience=OPEN, is_direct=False)


EVERYWHERE = Reach()
REACHES = TypeAdapter(Reach)


def reach_of(scope: Scope, person: str, restricted: Iterable[str]) -> Reach:
    """Return the reach of what `person` said in a scope, given all the restricted paths."""
    seen = filter(replace(scope, only=None).sees, sorted(set(restricted)))
    return Reach(scope.audience, scope.audience == person, scope.only, tuple(seen))


def dump_reach(reach: Reach) -> str:
    return REACHES.dump_json(reach).decode()


@lru_cache(256)
def load_reach(text: str) -> Reach:
    return REACHES.validate_json(text)


def _serves(only: tuple[str, ...] | None, wanted: tuple[str, ...] | None) -> bool:
    return Scope(only=only).covers(Scope(only=wanted))
