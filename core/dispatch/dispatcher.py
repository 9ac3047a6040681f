"""Takes one platform's events from the inbox: in order within a lane, and lanes side by side."""

import asyncio
import contextlib
import sqlite3
from collections.abc import AsyncIterator
from functools import partial

import structlog

from core import supervision
from core.backoff import Backoff
from core.chat import inbox
from core.chat.channel_history import history_reader_of
from core.chat.events import (
    ChannelChange,
    Choice,
    DashboardRequest,
    Deletion,
    Edit,
    Event,
    Message,
    Reaction,
    Referral,
)
from core.chat.inbox import QueuedEvent
from core.chat.platform import TRANSIENT_ERRORS, Platform, RateLimited
from core.chat.posts import Post
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.chat.sending.sender import Sender
from core.dispatch.access_changes import clear_to_send
from core.dispatch.channel_history.follower import HistoryFollower
from core.dispatch.commands import registry
from core.dispatch.dashboard.dashboards import Dashboards
from core.dispatch.desk import Desk
from core.dispatch.handlers.choice import on_choice
from core.dispatch.handlers.deletion import on_deletion
from core.dispatch.handlers.edit import on_edit
from core.dispatch.handlers.message import expects_reply, on_message
from core.dispatch.handlers.reaction import on_reaction
from core.dispatch.handlers.referral import on_referral
from core.dispatch.jobs.catch_up import CatchUp
from core.dispatch.platform_chat import PlatformChat
from core.dispatch.replies.progress_message import QUICK_SECONDS

SUSPECT_AFTER = 2
GIVE_UP_AFTER = 4
LONGEST_PAUSE = 30
LOOK_AHEAD = 50
QUEUED_SECONDS = 5
"""A shorter wait gets no notice. A notice turns the answer into an edit, and Slack limits those."""
ALWAYS_ANSWERED = ("help", "status")
"""These wait neither for the folder to be read nor behind other people's questions."""
ANSWERING = "answering"
REACTING = "handling reactions and deletions"
SERVING = "reading the inbox"
QUEUED = Post("*I have many questions at the moment. Yours is queued.*")
STARTING = Post("*I am catching up with the folder. Your question is queued.*")
APOLOGY = Post("I'm sorry: I failed at this several times and have given up. Try other words.")

log = structlog.get_logger()


class Dispatcher:
    """Hands each event to its handler, tries again after a failure, and in the end gives up.

    `slots` limits how many events are handled at once, across all platforms.
    """

    def __init__(self, desk: Desk, platform: Platform, slots: asyncio.Semaphore) -> None:
        self._desk = desk
        self._db = desk.db
        self._slots = slots
        self._alone = asyncio.Lock()
        self._lanes: dict[str, asyncio.Task[None]] = {}
        self._working: set[str] = set()
        self._closing = False
        sender = Sender(desk.db, platform, partial(clear_to_send, desk.db, desk.gate, platform))
        self.chat = PlatformChat(desk.db, platform, sender, self.accept)
        self.catch_up = CatchUp(desk.db, platform, self.accept, desk.options.catch_up_hours)
        self.dashboards = Dashboards(desk, platform, self.accept)
        reader = history_reader_of(platform)
        self.history = HistoryFollower(desk, self.chat, reader, self.catch_up) if reader else None
        desk.on_answer.append(lambda _: supervision.succeeded(ANSWERING))

    async def accept(self, event: Event) -> None:
        """Store an event in the inbox and have it handled, unless it was seen before."""
        if isinstance(event, ChannelChange) and not (self.history and self.history.wants(event)):
            return
        if lane := await inbox.accept(self._db, event):
            self._wake(lane)
        if self.history and isinstance(event, Deletion):
            # Its lane may be busy with a question, whose answer must not cite the message.
            await self.history.delete(event)

    async def resume(self) -> None:
        """Take up what an earlier run accepted."""
        for lane in await inbox.lanes(self._db, self.chat.platform.name):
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
        await self.chat.indicators.close()

    def _wake(self, lane: str) -> None:
        if lane in self._lanes:
            self.chat.arrivals[lane].set()
        elif not self._closing:
            self.chat.arrivals[lane] = asyncio.Event()
            self._lanes[lane] = asyncio.create_task(self._serve(lane))

    async def _serve(self, lane: str) -> None:
        """Handle a lane's events in order, until it is empty."""
        arrived = self.chat.arrivals[lane]
        backoff = Backoff(first_seconds=0.25, longest_seconds=LONGEST_PAUSE)
        try:
            while not self._closing:
                try:
                    arrived.clear()
                    waiting = await inbox.waiting(self._db, lane)
                    if arrived.is_set():
                        continue  # A catch-up may just have stored an earlier message.
                    if not waiting:
                        return
                    await self._take(lane, waiting[0])
                    backoff.reset()
                    supervision.succeeded(SERVING)
                except TRANSIENT_ERRORS as error:
                    log.warning("lane_waits", lane=lane, cause=str(error))
                    await backoff.wait(error.seconds if isinstance(error, RateLimited) else None)
                except BaseException as error:
                    if supervision.is_stop(error):
                        raise
                    supervision.failed(SERVING, error)
                    await backoff.wait()
        finally:
            del self._lanes[lane], self.chat.arrivals[lane]

    async def _take(self, lane: str, queued: QueuedEvent) -> None:
        if await self.catch_up.hold_back(queued.event):
            return
        if _is_always_answered(queued):
            await self._work_on(lane, queued)
            return
        await self._until_ready(lane, queued.event)
        async with self._slot(queued):
            await self._work_on(lane, queued)

    async def _work_on(self, lane: str, queued: QueuedEvent) -> None:
        self._working.add(lane)
        try:
            with structlog.contextvars.bound_contextvars(question=queued.key):
                await self._attempt(queued)
        finally:
            self._working.discard(lane)

    @contextlib.asynccontextmanager
    async def _slot(self, queued: QueuedEvent) -> AsyncIterator[None]:
        """Wait until an event may be handled, and hold its place meanwhile.

        All events in flight at a crash share its blame, so suspects then go one at a time.
        """
        async with contextlib.AsyncExitStack() as stack:
            if queued.attempts >= SUSPECT_AFTER:
                await stack.enter_async_context(self._alone)
            if not self._slots.locked():
                await stack.enter_async_context(self._slots)
            elif await self._awaited_message(queued.event):
                telling = asyncio.create_task(self._tell_of_long_wait(queued.event))
                try:
                    await stack.enter_async_context(self._slots)
                finally:
                    telling.cancel()
                    await asyncio.wait([telling])
            yield

    async def _tell_of_long_wait(self, event: Event) -> None:
        await asyncio.sleep(QUEUED_SECONDS)
        try:
            await self._tell_asker(event, QUEUED)
        except Exception as error:
            supervision.failed(SERVING, error)

    async def _until_ready(self, lane: str, event: Event) -> None:
        """Wait until the folder has been read. Meanwhile `help` and `status` may overtake."""
        is_told = False
        while not self._desk.is_ready.is_set():
            try:
                await asyncio.wait_for(self._desk.is_ready.wait(), QUICK_SECONDS)
            except TimeoutError:
                if not is_told:
                    await self._tell_asker(event, STARTING)
                    is_told = True
                for queued in await inbox.waiting(self._db, lane, LOOK_AHEAD):
                    if _is_always_answered(queued):
                        await self._work_on(lane, queued)

    async def _tell_asker(self, event: Event, post: Post) -> None:
        """Show a draft to whoever waits for this event."""
        said = await self._awaited_message(event)
        if said and (said.address.thread or said.direct):
            await self.chat.reply(said, post, draft=True)

    async def _awaited_message(self, event: Event) -> Message | None:
        """Return an event's message as it reads now, if its author is waiting for a reply."""
        said = await inbox.latest_version(self._db, event)
        return said if isinstance(said, Message) and await expects_reply(self._db, said) else None

    async def _attempt(self, queued: QueuedEvent) -> None:
        """Handle an event once. If that fails, it stays in the inbox for another attempt."""
        event = await inbox.count_attempt(self._db, queued.key)
        try:
            if event and queued.attempts >= GIVE_UP_AFTER:
                await self._give_up(event)
            elif event:
                await self._handle(queued.key, event)
        except BaseException as error:
            if _is_blameless(error):
                with contextlib.suppress(sqlite3.OperationalError):
                    await inbox.uncount_attempt(self._db, queued.key)
                raise
            is_message = isinstance(event, Message | Edit)
            supervision.failed(ANSWERING if is_message else REACTING, error)
            if queued.attempts < GIVE_UP_AFTER:
                return
        if event and await inbox.is_finished(self._db, queued.key):
            return
        question = event.message.key if isinstance(event, Edit) else queued.key
        async with self._db.transaction() as tx:
            await outbox.withdraw_draft(tx, reply_key(question))
            await inbox.finish(tx, queued.key)

    async def _handle(self, key: str, event: Event) -> None:
        if self.history:
            await self.history.on_event(event)
        match event:
            case Message():
                await on_message(self._desk, self.chat, key, event)
            case Edit():
                await on_edit(self._desk, self.chat, key, event)
            case Deletion():
                await on_deletion(self._db, self._desk.library.attachments, event)
            case Choice():
                await on_choice(self.chat, event)
            case Referral():
                await on_referral(self._desk.gate, self.chat, event)
            case Reaction():
                await on_reaction(self._desk, self.chat, event)
                supervision.succeeded(REACTING)
            case DashboardRequest():
                await self.dashboards.handle(event)
                supervision.succeeded(REACTING)

    async def _give_up(self, event: Event) -> None:
        log.error("event_given_up")
        message = event.message if isinstance(event, Edit) else event
        if (
            isinstance(message, Message)
            and await expects_reply(self._db, message)
            and not await outbox.is_final(self._db, reply_key(message.key))
        ):
            await self.chat.reply(message, APOLOGY)


def _is_always_answered(queued: QueuedEvent) -> bool:
    message = queued.event
    if isinstance(message, DashboardRequest):
        return not message.button
    # A bare mention may stand for a question about a file, or about the message above it.
    if not isinstance(message, Message) or not message.text.strip() or message.uploads:
        return False
    return registry.parse(message.text).word in ALWAYS_ANSWERED


def _is_blameless(error: BaseException) -> bool:
    """Whether a failure is no fault of the event, and so does not count as an attempt."""
    # SQLite raises one type for a full disk and for a statement that can never work.
    is_bad_sql = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR
    return supervision.is_stop(error) or (isinstance(error, TRANSIENT_ERRORS) and not is_bad_sql)
