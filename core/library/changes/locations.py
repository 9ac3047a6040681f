"""Where a document lay at one time, and who could see it there."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from core.access import Scope

Viewers = Mapping[str, tuple[str, ...]]
"""For each restricted path, the channels, people and groups who see it."""


@dataclass(frozen=True, slots=True)
class Location:
    """A document's path, with the restrictions that were on it at the time."""

    path: str
    kept_under: str | None = None
    viewers: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def was_seen_by(self, scope: Scope, viewers_now: Viewers) -> bool:
        """Whether a scope sees this place, and is known to have seen it then."""
        if not scope.sees(self.path, self.kept_under):
            return False
        return scope.is_operators or all(
            # A scope does not say through which group it sees a path, but none may be new.
            scope.audience in then or (top in viewers_now and set(viewers_now[top]) <= set(then))
            for top, then in self.viewers.items()
        )


LOCATIONS = TypeAdapter(list[Location], config={"defer_build": True})
