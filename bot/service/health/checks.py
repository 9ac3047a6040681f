"""Finds what is wrong with the service. Anyone may read the words, so they name no path."""

import asyncio
import shutil
import sqlite3
import time
from collections.abc import Sequence

from bot.service.platform_connection import PlatformConnection
from core.chat import inbox
from core.chat.sending import outbox
from core.library.folder.status import why_unread
from core.library.library import Library
from core.library.sources.mirror import Mirror
from core.memory.guidelines import why_unreadable
from core.store.database import Database
from core.store.home import Home
from core.store.state import set_state
from core.supervision import Supervisor

LOW_DISK_BYTES = 100 * 2**20
USUAL_WAIT_SECONDS = 5
"""A shorter wait for a reply is no problem, however short the grace."""


class Problems:
    """Checks the platforms, the disk, the folder, the home's files and the waiting questions."""

    def __init__(
        self,
        db: Database,
        home: Home,
        library: Library,
        connections: Sequence[PlatformConnection],
        grace_seconds: float,
        supervisor: Supervisor | None = None,
    ) -> None:
        self._db, self._home, self._library = db, home, library
        self._connections, self._grace = connections, grace_seconds
        self._missing_since: dict[str, float] = {}
        self._started = time.time()
        self.folder_present = True
        self._supervisor = supervisor or Supervisor()
        self._found: dict[str, str] = {}

    @property
    def current(self) -> dict[str, str]:
        """What the last check found and what the supervised tasks report, by subject."""
        return self._supervisor.problems | self._found

    async def look(self) -> None:
        """Run every check, and update `current`."""
        found = {}
        for connection in self._connections:
            name = connection.platform.name
            if connection.seconds_down() >= self._grace and not connection.platform.connected:
                found[name] = f"{name.title()} has been out of reach for {self._a_while()}."
            if connection.refusal:
                found[name] = f"{name.title()} refuses the bot. {connection.refusal}"
        found |= self._problems_of_home()
        try:
            if await self._longest_wait() > max(self._grace, USUAL_WAIT_SECONDS):
                found["questions"] = f"A question has waited {self._a_while()} for its reply."
            lost = await self._lost_folders()
            if any(lost):
                found["folders"] = (
                    "A further folder cannot be indexed, so answers from it may be out of date. "
                    "`threadlore status` names the folder and the cause."
                )
            if self._library.sources.main.name in lost:
                found["folder"] = (
                    "The shared folder cannot be read, so answers come from the index as it was. "
                    "Mount it again."
                )
            await set_state(self._db, "health.written", time.time())
        except sqlite3.DatabaseError as error:
            found["database"] = f"The home's database cannot be written ({error})."
        self._found = found

    def _problems_of_home(self) -> dict[str, str]:
        home, found = self._home, {}
        if not self._db.is_in_place():
            found["database"] = (
                "The home's database was deleted or replaced, so what is stored now will be lost. "
                "Stop the service, restore a backup and start it again."
            )
        if home.root.exists() and shutil.disk_usage(home.root).free < LOW_DISK_BYTES:
            found["disk"] = "The home's disk is almost full. Free some space."
        if cause := why_unreadable(home.guidelines):
            found["guidelines"] = f"guidelines.md cannot be read ({cause}). Let the bot read it."
        return found

    async def _longest_wait(self) -> float:
        """Return the seconds that a question has waited since the start, in either queue."""
        now = time.time()
        since = [await inbox.oldest_arrival(self._db)]
        for connection in self._connections:
            since.append(await outbox.oldest_unsent_reply(self._db, connection.platform.name))
        return now - max(self._started, min(filter(None, since), default=now))

    async def _lost_folders(self) -> list[str]:
        """Return the names of the folders that the index has not followed for the grace."""
        library, now = self._library, time.monotonic()
        # Until a drive has a mirror, its own sync tells what is wrong.
        folders = [
            folder
            for folder in library.sources.folders
            if not isinstance(folder, Mirror) or folder.manifest_file.exists()
        ]
        causes = await asyncio.gather(
            *(why_unread(self._db, library.restrictions, folder) for folder in folders)
        )
        self._missing_since = {
            folder.name: self._missing_since.get(folder.name, now)
            for folder, cause in zip(folders, causes, strict=True)
            if cause
        }
        self.folder_present = not self._missing_since
        waited = time.monotonic() - self._grace
        return [name for name, since in self._missing_since.items() if since <= waited]

    def _a_while(self) -> str:
        minutes = self._grace // 60
        return f"over {minutes:.0f} minutes" if minutes > 1 else "a while"
