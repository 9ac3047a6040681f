"""One message to the bot, from its attachments to the transaction that holds its one reply."""

import asyncio
from dataclasses import dataclass, replace
from functools import partial

from core.chat import inbox, sessions
from core.chat.events import Deletion, Message, Upload
from core.chat.inbox import QueuedEvent
from core.chat.platform import PlatformError
from core.chat.posts import Post
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.chat.sessions import Session
from core.chat.turns import Turn
from core.dispatch import answering
from core.dispatch.access_gate import Asker
from core.dispatch.commands import registry
from core.dispatch.desk import Answered, Request, Response
from core.dispatch.line import Line
from core.dispatch.replies import answer_post
from core.dispatch.replies.progress_message import ProgressMessage
from core.library.reading import Unreadable

MAX_UPLOADS = 10
ABOUT_THE_FILE = "What is in the attached file?"
STOPPED = Post("Stopped.")


@dataclass(slots=True)
class Replying:
    line: Line
    key: str
    """In the inbox."""
    message: Message
    asker: Asker
    unasked: bool
    """Nobody called the bot, so it shows no progress and speaks only if it has evidence."""
    notices: list[str]

    async def run(self) -> None:
        draft = ProgressMessage(
            partial(self.line.reply, self.message, draft=True), self.line.platform.edit_seconds
        )
        work = asyncio.create_task(self._respond(draft))
        stop = asyncio.create_task(self._until_stopped())
        tasks = [work, stop, *([] if self.unasked else [asyncio.create_task(draft.keep_showing())])]
        try:
            await asyncio.wait((work, stop), return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if work.cancelled():
            await self._acknowledge(stop.result())
        else:
            await self._store(*work.result())

    async def _respond(self, draft: ProgressMessage) -> tuple[Request, Response]:
        message, desk = self.message, self.line.desk
        for upload in message.uploads[:MAX_UPLOADS]:
            await self._attach(upload)
        if len(message.uploads) > MAX_UPLOADS:
            self.notices.append(f"I read only the first {MAX_UPLOADS} files.")
        text = await self.line.platform.readable(message.text) or await self._implied()
        if message.slash:
            self.notices.insert(0, f"{self.asker.name} asked: {' '.join(text.split())}")
        request = Request(message.key, text, self.asker, message.address)
        if self.unasked and registry.parse(text)[0]:
            return request, ""
        return request, await registry.respond(desk, request, draft.follow)

    async def _implied(self) -> str:
        """A bare mention asks about its file, or the message above it if that has no answer."""
        if self.message.uploads:
            return ABOUT_THE_FILE
        last = (await sessions.turns(self.line.db, self.asker.scope.session, 1))[-1:]
        text = next((turn.text for turn in last if not turn.addressed), "")
        # Nobody runs a command in another's name.
        return "" if registry.parse(text)[0] else text

    async def _attach(self, upload: Upload) -> None:
        desk = self.line.desk
        limit = min(desk.options.max_attachment_mb, desk.library.options.reading.max_file_mb)
        try:
            if upload.size > limit * 2**20:
                raise Unreadable(f"larger than {limit} MB")
            data = await self.line.platform.download(upload, limit * 2**20)
            attachment = await desk.library.attachments.add(
                self.asker.scope, self.message.key, self.asker.id, upload.name, data
            )
            if attachment.problem:
                raise Unreadable(attachment.problem)
        except (Unreadable, PlatformError) as error:
            self.notices.append(f"I could not read {upload.name}: {str(error).rstrip('.')}.")

    async def _until_stopped(self) -> QueuedEvent:
        """The asker's `stop`, or the deletion of the question."""
        lane = self.message.address.session
        arrived = self.line.arrivals[lane]
        while True:
            arrived.clear()
            for arrival in await inbox.waiting(self.line.db, lane, limit=50):
                match arrival.event:
                    case Deletion(message=self.message.id):
                        return arrival
                    case Message(author=self.message.author, text=text) if (
                        arrival.key != self.key and registry.parse(text)[0] == "stop"
                    ):
                        return arrival
            await arrived.wait()

    async def _acknowledge(self, stop: QueuedEvent) -> None:
        """A stopped question stays in its session, since "I meant in Spain" often follows."""
        message, asker = self.message, self.asker
        if isinstance(stop.event, Deletion):
            await inbox.finish(self.line.db, self.key)
            return
        text = await self.line.platform.readable(message.text)
        asked = Turn("user", text, asker.id, asker.name, message.key)
        async with self.line.db.transaction() as tx:
            await outbox.put(tx, reply_key(message.key), message.address, STOPPED, asker.id)
            if text:
                await sessions.add_turn(tx, asker.scope.session, asked)
            await inbox.finish(tx, stop.key)
            await inbox.finish(tx, self.key)
        self.line.sender.wake(message.address.channel)

    async def _store(self, request: Request, outcome: Response) -> None:
        desk, address = self.line.desk, self.message.address
        notices = "\n\n".join(f"*{escape(notice)}*" for notice in self.notices)
        if isinstance(outcome, Answered):
            offer = bool(self.asker.owner) and answer_post.found_nothing(outcome.answer)
            post = answer_post.as_post(outcome.answer, desk.options.base_url, offer, notices)
        else:
            post = Post(f"{notices}\n\n{outcome}".strip())
        async with desk.db.transaction() as tx:
            if not self.unasked or _has_evidence(outcome):
                await outbox.put(tx, reply_key(request.key), address, post, self.asker.id)
                if self.unasked:
                    await sessions.save(tx, Session(address, asker=self.asker.id))
            else:
                request = _without_session(request)
            if isinstance(outcome, Answered):
                await answering.record(desk, tx, request, outcome)
            await inbox.finish(tx, self.key)
        self.line.sender.wake(address.channel)


def _without_session(request: Request) -> Request:
    """Silence leaves a trace for the weekly review, and starts no conversation."""
    scope = replace(request.asker.scope, session="")
    return replace(request, asker=replace(request.asker, scope=scope))


def _has_evidence(outcome: Response) -> bool:
    """Passages that no model has read are not enough to speak up unasked."""
    return isinstance(outcome, Answered) and outcome.answer.route in ("repeat", "wiki", "sources")
