"""Proves that an index on disk belongs to this database as it stands."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from core.store.database import Database
from core.store.home import write_atomically
from core.store.state import get_state, set_state


@dataclass(frozen=True, slots=True)
class IndexFingerprint:
    """A random word that the index and the database both hold, and that each write renews.

    A crash leaves one that the database accepts. A restored database or a stray index does not.
    """

    db: Database
    directory: Path
    format: str

    @property
    def _name(self) -> str:
        return f"search.{self.directory.name}.stamps"

    async def holds(self) -> bool:
        stamp = self.read()
        return stamp.startswith(f"{self.format} ") and stamp in await get_state(
            self.db, self._name, []
        )

    def read(self) -> str:
        with suppress(OSError):
            return (self.directory / "stamp").read_text(errors="replace")
        return ""

    def void(self) -> None:
        (self.directory / "stamp").unlink(missing_ok=True)

    @asynccontextmanager
    async def renewing(self) -> AsyncIterator[None]:
        new = f"{self.format} {secrets.token_hex(8)}"
        await set_state(self.db, self._name, [self.read(), new])
        yield
        write_atomically(self.directory / "stamp", new.encode())
        await set_state(self.db, self._name, [new])
