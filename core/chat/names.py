"""Finding people and places by name, which is an optional ability of a platform."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from core.chat.platform import Platform


class Kind(StrEnum):
    PERSON = "person"
    GROUP = "group"
    """A user group or a role."""
    CHANNEL = "channel"
    WORKSPACE = "workspace"
    """A workspace or a server."""


@dataclass(frozen=True, slots=True)
class Named:
    """A person, group or place, with the names that it goes by. People choose their own."""

    id: str
    kind: Kind
    name: str
    """Without `@` or `#`. Empty if it is not known."""
    other_names: tuple[str, ...] = ()
    workspace: "Named | None" = None
    is_bot: bool = False
    is_guest: bool = False
    is_closed: bool = False
    """Whether it is deactivated or archived."""
    is_public: bool = False
    """Whether it is a channel that everyone in its workspace can read."""
    lacks_bot: bool = False
    """Whether it is a channel that the bot is not in."""


class Names(Protocol):
    """A platform's `names`. Calls wait out a rate limit, and fail only with a `PlatformError`."""

    async def people(self, name: str) -> list[Named]:
        """List everyone who has this name, among any others whose names may be near it."""

    async def person(self, person: str) -> Named:
        """Look up one person by id, under the name that `people` gives them."""

    async def groups(self) -> list[Named]:
        """List the user groups or roles."""

    async def channels(self) -> list[Named]:
        """List the channels that the bot may know of."""

    async def workspaces(self) -> list[Named]:
        """List the workspaces or servers that the bot is in."""


def names_of(platform: Platform) -> Names | None:
    """Return the platform's `names`, if it has that ability."""
    return getattr(platform, "names", None)
