"""The one message that shows work in progress, and later becomes the answer."""

import asyncio
import contextlib
import sqlite3
from collections.abc import Awaitable, Callable

from core.chat.posts import Post
from core.chat.progress import Checked, Progress, ToolCall
from core.chat.rendering.markdown import escape

QUICK_SECONDS = 0.7
"""An answer that is ready by then is simply posted."""


class ProgressMessage:
    """Shows only what code has made or checked."""

    def __init__(self, show: Callable[[Post], Awaitable[None]], pace: float) -> None:
        self._show = show
        self._pace = pace
        self._checked = ""
        self._activity = "Searching the folder"

    def follow(self, progress: Progress) -> None:
        match progress:
            case ToolCall():
                self._activity = progress.activity
            case Checked(text=text):
                self._checked, self._activity = text, "Writing"

    async def keep_showing(self) -> None:
        await asyncio.sleep(QUICK_SECONDS)
        while True:
            text = f"{self._checked}\n\n*{escape(self._activity)}…*"
            with contextlib.suppress(sqlite3.OperationalError):
                await self._show(Post(text.strip()))
            await asyncio.sleep(self._pace)
