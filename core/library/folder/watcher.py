"""Watches the folder for changed files, through file events or by polling.

Events are only hints at which paths to scan: the disk is the truth.
"""

import asyncio
import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import structlog
from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from core import supervision
from core.library.folder.disk_scan import WHOLE, FolderMissing, identity
from core.library.folder.ignore_rules import IGNORE_FILE
from core.library.folder.mount_check import in_time
from core.library.folder.options import FolderOptions

log = structlog.get_logger()

QUIET_SECONDS = 0.25
"""A save is several events, and is over when they pause for this long."""
PATIENCE_SECONDS = 1
TICK_SECONDS = 1
MOST_HINTS = 1000


class Watcher(FileSystemEventHandler):
    """Collects hints at changed paths, and hands them out when a save seems to be over."""

    def __init__(self, folder: Path, options: FolderOptions) -> None:
        self._folder, self._options = folder, options
        self._loop = asyncio.get_running_loop()
        self._observer: BaseObserver | None = None
        self._threads: list[threading.Thread] = []
        """Those on which the observer depends."""
        self._watched: list[int] | None = None
        self._hints: set[str] = set()
        self._hinted = asyncio.Event()
        self._heard_from: set[str] = set()
        """The folders that are surely watched, since an event came from inside them."""
        self._may_be_blind = False
        self._last_hint = 0.0
        self._rescan_at: float | None = None
        self._since: float | None = None
        """When the oldest hint came that has not been handed out."""

    async def next(self) -> tuple[set[str], float]:
        """Waits for paths to scan. Returns them, and since when they have waited."""
        while True:
            await self._follow_folder()
            options = self._options
            # Counted from the end of the last scan, which on a share can outlast the pause.
            due = self.look_again(
                options.rescan_seconds if self._observer else options.poll_seconds
            )
            if self._since is not None or due <= 0:
                break
            with suppress(TimeoutError):
                await asyncio.wait_for(self._hinted.wait(), min(due, TICK_SECONDS))
        since = self._since or time.monotonic()
        while (rest := self._quiet_at(since) - time.monotonic()) > 0:
            await asyncio.sleep(rest)
        hints, self._hints, self._since = self._hints, set(), None
        self._hinted.clear()
        if due <= 0 or WHOLE in hints or len(hints) > MOST_HINTS:
            self._rescan_at = None
            return {WHOLE}, since
        return hints, since

    def hint(self, path: str) -> None:
        """Adds a path to be scanned. A change to the ignore file means the whole folder."""
        self._hints.add(WHOLE if path == IGNORE_FILE else path)
        self._last_hint = time.monotonic()
        self._since = self._since or self._last_hint
        self._hinted.set()

    def look_again(self, seconds: float) -> float:
        """Schedules a scan of the whole folder within that time. Returns how long it will be."""
        now = time.monotonic()
        self._rescan_at = min(self._rescan_at or now + seconds, now + seconds)
        return self._rescan_at - now

    async def close(self) -> None:
        if observer := self._observer:
            self._observer = None
            await asyncio.to_thread(observer.stop)
            await asyncio.to_thread(observer.join)

    def on_any_event(self, event: FileSystemEvent) -> None:
        """Turns a file event into hints. It runs on the observer's thread."""
        kind = event.event_type
        if kind == "events_lost":
            self._hint_from_thread(WHOLE)
        self._note_what_is_watched(event)
        # Reading a file is an event too, and a folder is "modified" along with each of its files.
        if kind in ("opened", "closed_no_write") or (event.is_directory and kind == "modified"):
            return
        for event_path in filter(None, (event.src_path, event.dest_path)):
            path = os.path.relpath(os.fsdecode(event_path), self._folder)
            is_plain = path == path.encode(errors="replace").decode() and path.strip("./")
            self._hint_from_thread(path if is_plain and not path.startswith("../") else WHOLE)

    def _note_what_is_watched(self, event: FileSystemEvent) -> None:
        """Notices new permissions on a folder from inside which no event has ever come.

        The observer silently passes over a folder that it cannot read at first sight.
        """
        paths = [os.fsdecode(path) for path in (event.src_path, event.dest_path) if path]
        if event.is_directory and event.event_type == "attrib":
            self._may_be_blind |= not self._heard_from.issuperset(paths)
        elif event.event_type != "modified":
            self._heard_from.difference_update(paths)
            self._heard_from.update(path.rpartition("/")[0] for path in paths)

    def _hint_from_thread(self, path: str) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(self.hint, path)

    def _quiet_at(self, since: float) -> float:
        return min(self._last_hint + QUIET_SECONDS, since + PATIENCE_SECONDS)

    async def _follow_folder(self) -> None:
        """Starts a new observer if the folder was mounted or replaced, or the old one is blind.

        An observer does not say when it has died or missed a subfolder.
        """
        try:
            current = await in_time(self._folder, identity)
        except FolderMissing:
            current = None
        stopped = self._observer and not all(thread.is_alive() for thread in self._threads)
        if current == self._watched and not stopped and not self._may_be_blind:
            return
        await self.close()
        self._watched, self._may_be_blind = current, False
        if current and not self._options.polling:
            starting = asyncio.ensure_future(asyncio.to_thread(self._start))
            try:
                await asyncio.shield(starting)
            finally:
                await starting  # Even when cancelled, so that `close` finds the observer.
        self.hint(WHOLE)

    def _start(self) -> None:
        observer = Observer()
        try:
            observer.schedule(self, str(self._folder), recursive=True)
            observer.start()
        except (OSError, RecursionError) as error:
            observer.stop()
            log.warning("polling_instead_of_watching", cause=supervision.cause_of(error))
        else:
            self._observer, self._threads = observer, _threads_of(observer)


def _threads_of(observer: BaseObserver) -> list[threading.Thread]:
    """Returns the threads without which an observer is blind.

    On Linux, a new tree of a thousand nested folders ends the one that reads the kernel's events,
    while all the others live on. Watchdog has no public name for that one.
    """
    reader = getattr(observer, "_inotify_fd", None)
    return [*observer.emitters, reader] if reader else [*observer.emitters]
