"""Follows `threadlore.toml` while the service runs."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import structlog
from pydantic import BaseModel

from bot.config.settings import Settings, parse_settings
from bot.errors import UserError
from bot.service.health.alerts import forget_alert
from bot.setup import Setup
from bot.wiring import apply_settings
from core import supervision
from core.access import is_under
from core.dispatch import pending_settings
from core.dispatch.access_settings import AccessOptions
from core.dispatch.desk import Desk
from core.dispatch.pending_settings import PendingSettings
from core.learning import erasure
from core.library.folder.restrictions import UnknownRestriction

LIVE = {*AccessOptions.model_fields, "budget", "questions_per_hour"}
"""The settings that `apply_settings` puts into force."""
POLL_SECONDS = 0.25
RETRY_SECONDS = 3
"""How often a refused file is tried again, since the folder that it names may yet be made."""
SUBJECT = "settings"
REFUSED = (
    "threadlore.toml has a mistake or cannot be read, so the last good settings still hold and no "
    "change in it applies. `threadlore doctor` names the mistake."
)

log = structlog.get_logger()


class LiveSettings:
    """Applies each good version of the settings file, and says what of it is not in force."""

    def __init__(self, setup: Setup, desk: Desk) -> None:
        self._setup, self._desk = setup, desk
        self._settings = setup.settings
        self._taken = self._seen = setup.saved
        self._retry_at = 0.0
        self._pending: PendingSettings | None = None
        self._open_scope = desk.library.restrictions.open_scope

    def in_force(self) -> Settings:
        """Return the settings that the service runs on: those of its start, but for the `LIVE`."""
        live = {name: getattr(self._settings, name) for name in LIVE}
        return self._setup.settings.model_copy(update=live)

    async def follow(self) -> None:
        """Look at the file once. Call this every `POLL_SECONDS`."""
        # Health reports a database that cannot be written. Backing off here as well would let
        # questions be answered under the old settings for a while once it can be again.
        with suppress(sqlite3.OperationalError):
            await self._follow()

    async def _follow(self) -> None:
        pending = self._pending or PendingSettings()
        try:
            if await self._take_file():
                changed = _differences(self._setup.settings, self._settings)
                pending = PendingSettings([k for k in changed if k.partition(".")[0] not in LIVE])
        except (UserError, UnknownRestriction, OSError) as error:
            pending = replace(pending, problem=str(error))
            self._retry_at = time.monotonic() + RETRY_SECONDS
        # Also when the file is as it was, since a command may have released something.
        await apply_settings(self._desk, self._settings)
        await self._update_derived()
        if pending != self._pending:
            await self._tell(pending)

    async def _take_file(self) -> bool:
        """Take the file's settings if they are new. Returns whether the file is the one taken."""
        file = self._setup.home.settings
        if self._taken is None:
            # These settings were made in Python, and hold until the file changes.
            if not file.exists():
                return False
            self._taken = file.read_bytes()
        # An editor saves in steps, so the file counts only once it has been the same twice.
        before, self._seen = self._seen, file.read_bytes() if file.exists() else None
        if self._seen != before:
            self._retry_at = 0.0
            return False
        if time.monotonic() < self._retry_at:
            return False
        if self._seen is None:
            raise UserError(f"{file} is gone.")
        if self._seen != self._taken:
            settings = parse_settings(self._seen, file, self._setup.environment)
            # A path in a folder that waits for a restart is checked then.
            later = [
                one.name for one in settings.folders if one not in self._setup.settings.folders
            ]
            paths = [p for p in settings.grants if not any(is_under(p, name) for name in later)]
            await self._desk.library.restrictions.check(paths)
            self._settings, self._taken = settings, self._seen
            log.info("settings_applied")
        return True

    async def _update_derived(self) -> None:
        """Have the wiki's files, the summaries and the saved reports follow what is hidden."""
        library = self._desk.library
        open_scope = library.restrictions.open_scope
        if open_scope != self._open_scope:
            await library.restrictions.announce_change()
            await erasure.lost(library, self._desk.home)
            self._open_scope = open_scope

    async def _tell(self, pending: PendingSettings) -> None:
        if pending.problem and not (self._pending and self._pending.problem):
            # Whoever saved the file may believe that a new restriction holds.
            await forget_alert(self._desk.db, SUBJECT)
        await pending_settings.store(self._desk.db, pending)
        self._pending = pending
        if pending.problem:
            log.error("settings_refused", cause=pending.problem)
            supervision.report(SUBJECT, REFUSED)
        else:
            supervision.resolve(SUBJECT)
        if pending.need_restart:
            log.warning("settings_need_restart", keys=pending.need_restart)


def _differences(running: BaseModel, saved: BaseModel) -> Iterator[str]:
    """Yield the dotted key of each setting that differs."""
    for name, value in running:
        other = getattr(saved, name)
        if isinstance(value, BaseModel) and isinstance(other, BaseModel):
            yield from (f"{name}.{key}" for key in _differences(value, other))
        elif value != other:
            yield name
