"""The one message that shows work in progress, and later becomes the answer."""

import asyncio
import contextlib
import sqlite3

from core.access import Scope
from core.chat.events import Message
from core.chat.posts import Post
from core.chat.progress import Checked, OnProgress, Progress, ToolCall
from core.chat.rendering.markdown import escape
from core.chat.sending.indicators import Indicator
from core.dispatch.platform_chat import PlatformChat

QUICK_SECONDS = 0.7
"""An answer that is ready by then is simply posted."""
INDICATOR_SECONDS = 5
"""For this long the platform's indicator is enough, unless there is something more to say."""
CROWD = 10
"""A question that finds this many in progress gets no draft of its answer.

Each draft makes its answer an edit, and Slack takes only about 50 edits a minute.
"""
SEARCHING = "Searching the folder"
UNFINISHED = "⏳ *Draft, not yet fully checked:*"


class ProgressMessage:
    """Shows the platform's indicator and a draft of the reply while its block runs.

    The draft shows only what code has made or checked, and says that it is unfinished.
    """

    def __init__(
        self, chat: PlatformChat, question: Message, is_shown: bool, scope: Scope | None = None
    ) -> None:
        self._scope = scope
        self._chat = chat
        self._question = question
        self._is_shown = is_shown
        self._is_crowded = False
        self._checked = ""
        self._activity = SEARCHING
        self._has_news = asyncio.Event()
        self._stack = contextlib.ExitStack()
        self._showing: asyncio.Task[None] | None = None

    async def __aenter__(self) -> None:
        if self._is_shown:
            self._is_crowded = len(self._chat.in_progress) >= CROWD
            self._chat.in_progress.add(self._question.key)
            self._stack.callback(self._chat.in_progress.discard, self._question.key)
            showing = self._chat.indicators.showing(self._question.address)
            indicator = self._stack.enter_context(showing)
            self._showing = asyncio.create_task(self._keep_showing(indicator))

    async def __aexit__(self, *_: object) -> None:
        self._stack.close()
        if self._showing:
            self._showing.cancel()
            await asyncio.wait([self._showing])
            self._showing = None  # Its traceback leads back here, and would keep both alive.

    @property
    def listener(self) -> OnProgress | None:
        """Whom the agent tells of its progress. With none, it checks no drafts."""
        return self.follow if self._is_shown and not self._is_crowded else None

    def follow(self, progress: Progress) -> None:
        """Take note of what the agent is doing, for the next edit of the draft."""
        match progress:
            case ToolCall():
                self._activity = progress.activity
            case Checked(text=text):
                self._checked, self._activity = text, "Writing"
        if self._activity != SEARCHING:
            self._has_news.set()

    async def _keep_showing(self, indicator: Indicator) -> None:
        await asyncio.sleep(QUICK_SECONDS)
        while self._is_crowded and indicator.is_shown:
            await asyncio.sleep(self._chat.platform.edit_seconds)
        if indicator.is_shown:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(INDICATOR_SECONDS - QUICK_SECONDS):
                    await self._has_news.wait()
        shown = None
        while True:
            draft = f"{UNFINISHED}\n\n{self._checked}" if self._checked else ""
            text = f"{draft}\n\n*{escape(self._activity)}…*"
            if text != shown:
                with contextlib.suppress(sqlite3.OperationalError):
                    post = Post(text.strip(), scope=self._scope)
                    await self._chat.reply(self._question, post, draft=True)
                    shown = text
            await asyncio.sleep(self._chat.platform.edit_seconds)
