"""Where a card is shown and obeyed. A rule can tell of the place where it was learned."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from pydantic import TypeAdapter

from core.access import OPEN, Scope


@dataclass(frozen=True, slots=True)
class Reach:
    """What a scope must hear and see. Unlike a scope, it is not narrowed by a later restriction."""

    audience: str = OPEN
    is_direct: bool = False
    served: tuple[str, ...] | None = ()
    """None for the whole folder."""
    restricted: tuple[str, ...] = ()

    def includes(self, scope: Scope) -> bool:
        return (
            scope.hears(self.audience)
            and _serves(scope.only, self.served)
            and all(map(Scope(hidden=scope.hidden).sees, self.restricted))
        )

    def spans(self, other: "Reach") -> bool:
        """Whether it includes every scope that the other does."""
        return (
            self.audience in (OPEN, other.audience)
            and _serves(other.served, self.served)
            and set(self.restricted) <= set(other.restricted)
        )

    @property
    def opened(self) -> "Reach | None":
        """What a rule from direct messages gets once enough people share it, if it ever may."""
        if self.restricted or not self.is_direct:
            return None
        return replace(self, audience=OPEN, is_direct=False)


EVERYWHERE = Reach()
REACHES = TypeAdapter(Reach)


def reach_of(scope: Scope, person: str, restricted: Iterable[str]) -> Reach:
    """Of what `person` said in a scope. `restricted` are all of the folder's restricted paths."""
    seen = filter(Scope(hidden=scope.hidden).sees, sorted(set(restricted)))
    return Reach(scope.audience, scope.audience == person, scope.only, tuple(seen))


def dump_reach(reach: Reach) -> str:
    return REACHES.dump_json(reach).decode()


@lru_cache(256)
def load_reach(text: str) -> Reach:
    return REACHES.validate_json(text)


def _serves(only: tuple[str, ...] | None, wanted: tuple[str, ...] | None) -> bool:
    return Scope(only=only).covers(Scope(only=wanted))
