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
        """Tells whether the index has the present format and belongs to this database."""
        fingerprint = self.read()
        if not fingerprint.startswith(f"{self.format} "):
            return False
        return fingerprint in await get_state(self.db, self._name, [])

    def read(self) -> str:
        """Returns the fingerprint in the index's folder, or "" if there is none."""
        with suppress(OSError):
            return (self.directory / "stamp").read_text(errors="replace")
        return ""

    def void(self) -> None:
        """Deletes the fingerprint, so that the index counts as invalid."""
        (self.directory / "stamp").unlink(missing_ok=True)

    @asynccontextmanager
    async def renewing(self) -> AsyncIterator[None]:
        """Wraps a write to the index, and gives both sides a new fingerprint."""
        new = f"{self.format} {secrets.token_hex(8)}"
        await set_state(self.db, self._name, [self.read(), new])
        yield
        write_atomically(self.directory / "stamp", new.encode())
        await set_state(self.db, self._name, [new])
