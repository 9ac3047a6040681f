"""Shows people their dashboards, keeps those current, and clears them after a while.

A platform keeps what it was last given, whatever its reader may see by now. So a dashboard is
followed for some minutes after each use, and is then replaced by one that holds nothing.
"""

import asyncio
import math
import time
from collections import defaultdict
from dataclasses import dataclass, field

import structlog

from core.cards import cards
from core.chat.dashboard import Dashboard, ShowsDashboards
from core.chat.events import DashboardRequest
from core.chat.platform import Accept, Platform, Refused
from core.chat.rendering.markdown import escape
from core.dispatch.access_gate import Denied
from core.dispatch.dashboard import clicks, page, viewers
from core.dispatch.dashboard.reader import Reader, reader_of
from core.dispatch.desk import Desk
from core.memory import notes

POLL_SECONDS = 0.5
FOLLOWED_SECONDS = 600
"""Less than the 15 minutes for which Discord lets a reply to a command be changed."""
CALM_SECONDS = 3
"""The least time between two writings of a dashboard, unless the access settings changed."""
OLDEST_SECONDS = 60
DOUBLE_CLICK_SECONDS = 10
"""For how long further clicks on the same button count as the first."""
CLEARED = page.blank("This page is filled in each time that you open it.")
STARTING = page.blank("I am catching up with the folder, and will fill this in once I have.")

log = structlog.get_logger()


@dataclass(slots=True)
class _View:
    """One person's dashboard, with what it was written from."""

    used_at: float = -math.inf
    written_at: float = -math.inf
    reader: Reader | None = None
    refusal: str = ""
    """Why there is no reader, in Markdown."""
    access: object = None
    content: object = None
    button: str = ""
    """The one that was last clicked. `notice` says what came of that."""
    clicked_at: float = -math.inf
    notice: str = ""
    shown: Dashboard | None = None
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Dashboards:
    """The dashboards that are open on one platform."""

    def __init__(self, desk: Desk, platform: Platform, accept: Accept) -> None:
        self._desk, self._platform, self._accept = desk, platform, accept
        self._views: dict[str, _View] = defaultdict(_View)

    async def handle(self, request: DashboardRequest) -> None:
        """Act on a click, if it is one, and show the person their dashboard as it then stands."""
        view = self._views[request.person]
        view.used_at = time.monotonic()
        async with view.lock:
            await viewers.add(self._desk.db, request.person)
            await self._authorize(request.person, view)
            view.shown = None
            is_recent = time.monotonic() - view.clicked_at < DOUBLE_CLICK_SECONDS
            if view.reader is None:
                view.notice = ""
            elif not (is_recent and request.button == view.button):
                view.notice = await clicks.on_click(self._desk, self._accept, view.reader, request)
                view.button, view.clicked_at = request.button, time.monotonic()
            await self._write(request.person, view)

    async def follow(self) -> None:
        """Keep the open dashboards current, until cancelled. An earlier run's are cleared."""
        for person in await viewers.on_platform(self._desk.db, self._platform.name):
            self._views.setdefault(person, _View())
        while True:
            if self._views:
                await self._follow_access()
                await self._follow_content()
            await asyncio.sleep(POLL_SECONDS)

    async def _follow_access(self) -> None:
        """Clear each dashboard whose time is up, and rewrite all others if access has changed."""
        for person, view in list(self._views.items()):
            async with view.lock:
                if time.monotonic() - view.used_at > FOLLOWED_SECONDS:
                    await self._clear(person, view)
                elif view.access != self._access():
                    await self._authorize(person, view)
                    await self._write(person, view)

    async def _follow_content(self) -> None:
        """Rewrite the stalest dashboard. Only one, to leave time for answers in a busy folder."""
        content = await self._content()
        for person, view in sorted(self._views.items(), key=lambda pair: pair[1].written_at):
            longest = OLDEST_SECONDS if view.content == content else CALM_SECONDS
            if time.monotonic() - view.written_at > longest and not view.lock.locked():
                async with view.lock:
                    await self._write(person, view)
                return

    def _access(self) -> object:
        """Return a value that changes with the settings and the restrictions behind a scope."""
        gate, restrictions = self._desk.gate, self._desk.library.restrictions
        return gate.options, gate.still_narrowed, restrictions.open_scope, self._desk.is_starting

    async def _content(self) -> object:
        """Return a value that changes with the folder, and with the cards and notes that wait."""
        db = self._desk.db
        revision = await self._desk.library.catalog.files_revision()
        return revision, await cards.waiting(db), await notes.waiting(db)

    async def _authorize(self, person: str, view: _View) -> None:
        access = self._access()
        try:
            view.reader = await reader_of(self._desk.gate, self._platform, person)
        except Denied as error:
            view.reader, view.refusal = None, str(error)
        except Refused as error:
            view.reader, view.refusal = None, escape(f"I can't show you this. {error}")
        view.access, view.written_at = access, -math.inf

    async def _write(self, person: str, view: _View) -> None:
        content = await self._content()
        if view.reader is None:
            dashboard = page.blank(view.refusal)
        elif self._desk.is_starting:
            dashboard = STARTING  # What is restricted may have moved.
        else:
            dashboard = await page.dashboard_of(self._desk.library, view.reader, view.notice)
        if view.access != self._access():
            view.shown = None  # It was written under settings that no longer hold.
            return
        if dashboard != view.shown:
            await self._show(person, dashboard)
        view.shown, view.content, view.written_at = dashboard, content, time.monotonic()

    async def _clear(self, person: str, view: _View) -> None:
        used_at = view.used_at
        await self._show(person, CLEARED)
        await viewers.remove(self._desk.db, person)
        if view.used_at == used_at:  # Or a request is waiting for the lock.
            del self._views[person]

    async def _show(self, person: str, dashboard: Dashboard) -> None:
        try:
            if isinstance(self._platform, ShowsDashboards):
                await self._platform.show_dashboard(person, dashboard)
        except Refused as error:
            log.warning("dashboard_refused", cause=str(error))
