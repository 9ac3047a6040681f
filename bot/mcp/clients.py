"""An MCP client: who it is, and what it may see."""

import re
from dataclasses import replace

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt

from bot.errors import UserError
from core.access import OPEN, Scope, history_path, is_same_path, is_under
from core.chat.events import Address
from core.dispatch.access_settings import FolderPath, Place

PLATFORM = "mcp"
LOCAL = "local"
"""The name of every client that starts `threadlore mcp` itself."""
NAME = r"[a-z0-9][a-z0-9._-]{0,39}"


class Client(BaseModel):
    """A program that calls the tools, with the terms that the operator gave it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=f"^{NAME}$")
    # No default, so that a record which lacks this is refused and not read as "everything".
    only: tuple[FolderPath, ...] | None
    """If set, nothing outside these paths is seen."""
    allow: tuple[FolderPath, ...] = ()
    """The restricted paths that it sees."""
    history: tuple[Place, ...] = ()
    """The workspaces and servers whose public channels' history it sees."""
    per_hour: NonNegativeInt | None = None
    """Its limit on questions, in place of `questions_per_hour`."""

    @property
    def person(self) -> str:
        """Its id in the ledger and the stored exchanges."""
        return f"{PLATFORM}:{self.name}"

    def address(self, conversation: str = "") -> Address:
        return Address(PLATFORM, self.name, conversation or None)

    def scope(self, open_scope: Scope, conversation: str = "") -> Scope:
        """Return what it may see now, given what everyone may.

        With a restricted path it is an audience of its own, as a channel with one is.
        """
        hidden = tuple(
            top
            for top in open_scope.hidden
            if not any(is_same_path(top, path) for path in self.allow)
        )
        return replace(
            open_scope,
            session=self.address(conversation).session,
            audience=self.person if self.allow else OPEN,
            only=self.only,
            hidden=hidden,
            lifted=tuple(pair for pair in open_scope.lifted if pair[0] in hidden),
            history=tuple(map(history_path, sorted(self.history))),
        )


def check_paths(client: Client, open_scope: Scope) -> None:
    """Refuse paths that would show less than the operator expects now, or more later."""
    scope = client.scope(open_scope)
    for path in client.allow:
        if not any(is_same_path(path, top) for top in open_scope.hidden):
            listed = ", ".join(open_scope.hidden) or "none"
            raise UserError(f'--allow: "{path}" is not a restricted path. These are: {listed}.')
        if client.only and not any(is_under(path, o) or is_under(o, path) for o in client.only):
            raise UserError(f'"{path}" lies outside every --only path. Add --only {path}.')
    for path in (*client.allow, *(client.only or ())):
        for top in scope.hidden:
            if scope.hides(top, path):
                raise UserError(f'"{top}" is restricted. To show {path}, add --allow {top}.')


def name_in(person: str) -> str | None:
    """Return the client's name if this is a client's id, such as `mcp:laptop`."""
    found = re.fullmatch(f"{PLATFORM}:({NAME})", person)
    return found[1] if found else None
