"""Takes one platform's events from the inbox: in order within a lane, and lanes side by side."""

import asyncio
import contextlib
import sqlite3
from collections.abc import AsyncIterator

import structlog

from core.chat import inbox
from core.chat.events import Deletion, Edit, Event, Message, Reaction
from core.chat.inbox import QueuedEvent
from core.chat.platform import TRANSIENT_ERRORS, Platform, RateLimited
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.chat.sending.sender import Sender
from core.dispatch.desk import Desk
from core.dispatch.handlers import message as conversation
from core.dispatch.handlers import reaction
from core.dispatch.jobs.catch_up import CatchUp
from core.dispatch.line import Line
from core.dispatch.replies.progress_message import QUICK_SECONDS

SUSPECT_AFTER = 2
GIVE_UP_AFTER = 4
LONGEST_PAUSE = 30
QUEUED = Post("*I have many questions at the moment. Yours is queued.*")
STARTING = Post("*I am catching up with the folder. Your question is queued.*")
APOLOGY = Post("I'm sorry: I failed at this several times and have given up. Try other words.")

log = structlog.get_logger()


class Dispatcher:
    def __init__(self, desk: Desk, platform: Platform, slots: asyncio.Semaphore) -> None:
        self._db = desk.db
        self._slots = slots
        self._alone = asyncio.Lock()
        self._lanes: dict[str, asyncio.Task[None]] = {}
        self._working: set[str] = set()
        self._closing = False
        self.line = Line(desk, platform, Sender(desk.db, platform), self._wake)
        self.catch_up = CatchUp(desk, platform, self.accept)

    async def accept(self, event: Event) -> None:
        if lane := await inbox.accept(self._db, event):
            self._wake(lane)

    async def resume(self) -> None:
        """Take up what an earlier run accepted."""
        for lane in await inbox.lanes(self._db, self.line.platform.name):
            self._wake(lane)

    async def close(self, seconds: float) -> None:
        """Finish what is in flight. What has not begun stays in the inbox for the next start."""
        self._closing = True
        for lane in self._lanes.keys() - self._working:
            self._lanes[lane].cancel()
        if tasks := list(self._lanes.values()):
            await asyncio.wait(tasks, timeout=seconds)
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _wake(self, lane: str) -> None:
        if lane in self._lanes:
            self.line.arrivals[lane].set()
        elif not self._closing:
            self.line.arrivals[lane] = asyncio.Event()
            self._lanes[lane] = asyncio.create_task(self._serve(lane))

    async def _serve(self, lane: str) -> None:
        arrived, pause = self.line.arrivals[lane], 0.25
        try:
            while not self._closing:
                try:
                    arrived.clear()
                    if waiting := await inbox.waiting(self._db, lane):
                        await self._take(lane, waiting[0])
                    elif not arrived.is_set():
                        return
                    pause = 0.25
                except TRANSIENT_ERRORS as error:
                    log.warning("lane_waits", lane=lane, cause=str(error))
                    await asyncio.sleep(error.seconds if isinstance(error, RateLimited) else pause)
                    pause = min(pause * 2, LONGEST_PAUSE)
        finally:
            del self._lanes[lane], self.line.arrivals[lane]

    async def _take(self, lane: str, arrival: QueuedEvent) -> None:
        if await self.catch_up.held_up(arrival.event):
            return
        with structlog.contextvars.bound_contextvars(question=arrival.key):
            async with self._turn(arrival):
                self._working.add(lane)
                try:
                    await self._attempt(arrival)
                finally:
                    self._working.discard(lane)

    @contextlib.asynccontextmanager
    async def _turn(self, arrival: QueuedEvent) -> AsyncIterator[None]:
        """Those in flight at a crash share its blame, so suspects then go one at a time."""
        await self._until_ready(arrival.event)
        async with contextlib.AsyncExitStack() as stack:
            if arrival.attempts >= SUSPECT_AFTER:
                await stack.enter_async_context(self._alone)
            if not self._slots.locked() or await self._tell_asker(arrival.event, QUEUED):
                await stack.enter_async_context(self._slots)
            yield

    async def _until_ready(self, event: Event) -> None:
        ready = self.line.desk.is_ready
        if not ready.is_set():
            try:
                await asyncio.wait_for(ready.wait(), QUICK_SECONDS)
            except TimeoutError:
                await self._tell_asker(event, STARTING)
                await ready.wait()

    async def _tell_asker(self, event: Event, post: Post) -> bool:
        """False if the event is no question, so that nobody waits."""
        said = await inbox.latest_version(self._db, event)
        if not (isinstance(said, Message) and await conversation.expects_reply(self.line, said)):
            return False
        if said.address.thread or said.direct:
            await self.line.reply(said, post, draft=True)
        return True

    async def _attempt(self, arrival: QueuedEvent) -> None:
        event = await inbox.count_attempt(self._db, arrival.key)
        try:
            if event and arrival.attempts >= GIVE_UP_AFTER:
                await self._give_up(event)
            elif event:
                await self._handle(arrival.key, event)
        except (Exception, asyncio.CancelledError) as error:
            if _is_blameless(error):
                with contextlib.suppress(sqlite3.OperationalError):
                    await inbox.uncount_attempt(self._db, arrival.key)
                raise
            log.exception("event_failed", attempt=arrival.attempts + 1)
            if arrival.attempts < GIVE_UP_AFTER:
                return
        if event and await inbox.is_finished(self._db, arrival.key):
            return
        question = event.message.key if isinstance(event, Edit) else arrival.key
        async with self._db.transaction() as tx:
            await outbox.withdraw_draft(tx, reply_key(question))
            await inbox.finish(tx, arrival.key)

    async def _handle(self, key: str, event: Event) -> None:
        match event:
            case Message():
                await conversation.on_message(self.line, key, event)
            case Edit():
                await conversation.on_edit(self.line, key, event)
            case Deletion():
                await conversation.on_deletion(self.line, event)
            case Reaction():
                await reaction.on_reaction(self.line, event)

    async def _give_up(self, event: Event) -> None:
        log.error("event_given_up")
        message = event.message if isinstance(event, Edit) else event
        if (
            isinstance(message, Message)
            and await conversation.expects_reply(self.line, message)
            and not await outbox.is_final(self._db, reply_key(message.key))
        ):
            await self.line.reply(message, APOLOGY)


def _is_blameless(error: BaseException) -> bool:
    """SQLite raises one type for a full disk and for a statement that can never work."""
    is_bad_sql = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
    return isinstance(error, (*TRANSIENT_ERRORS, asyncio.CancelledError)) and not is_bad_sql
