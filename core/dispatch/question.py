"""The way of a question, from a message that is meant for the bot to its one reply."""

from dataclasses import replace
from functools import partial

import structlog

from core.chat import inbox, sessions
from core.chat.events import Message
from core.chat.platform import Refused
from core.chat.posts import Post
from core.chat.progress import OnProgress
from core.chat.rendering.markdown import escape
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.chat.sessions import Session
from core.dispatch import answering
from core.dispatch.access_changes import unless_access_narrows
from core.dispatch.access_gate import Denied
from core.dispatch.commands import doubtful, registry, stop
from core.dispatch.desk import Desk
from core.dispatch.handlers import material, slash_command, thread_context, uploads, when_to_reply
from core.dispatch.options import MAX_QUESTION
from core.dispatch.platform_chat import PlatformChat
from core.dispatch.replies import answer_post, file_posts
from core.dispatch.replies.progress_message import ProgressMessage
from core.dispatch.request import Answered, Request, Response
from core.llm.errors import OverRate
from core.llm.ledger import Ledger
from core.memory.answers import LACKING
from core.memory.history import open_questions
from core.store.database import Transaction

ABOUT_THE_FILE = "What is in the attached file?"
ABOUT_THE_QUOTED = "What do the documents say about this?"

log = structlog.get_logger()


async def handle_question(
    desk: Desk,
    chat: PlatformChat,
    event_key: str,
    message: Message,
    session: Session | None,
    uninvited: bool,
) -> None:
    """Give a question or a command its one reply.

    `uninvited` means that nobody called the bot, in a channel where it answers every question.
    It then shows no progress, and speaks only if it has evidence.
    """
    # Who asks, and what may be shown where they ask?
    try:
        asker = await desk.gate.authorize(
            chat.platform, message.address, message.author, message.direct, message.outside
        )
    except (Denied, Refused) as error:
        log.info("denied", cause=type(error).__name__)
        if not uninvited:
            await chat.reply(message, _why_denied(error))
        return

    # In which conversation? `/ask` in a channel first needs a thread, and then comes back here.
    if await slash_command.needs_thread(chat.platform, message):
        await slash_command.open_thread(chat, message, asker)
        return
    notices = await thread_context.read_earlier_messages(desk.db, chat.platform, message)
    if not uninvited:
        await sessions.save(desk.db, when_to_reply.session_after(message, session, addressed=True))

    # Run the command, or find the answer. Meanwhile the asker sees progress, and can say `stop`.
    attachments = desk.library.attachments
    max_mb = min(desk.options.max_attachment_mb, desk.library.options.reading.max_file_mb)
    progress = ProgressMessage(chat, message, is_shown=not uninvited, scope=asker.scope)
    try:
        async with (
            progress,
            stop.interruptible(chat, event_key, message, registry.is_stop),
            unless_access_narrows(desk.gate, chat.platform, message, asker),
        ):
            notices += await uploads.attach(attachments, chat.platform, message, asker, max_mb)
            await material.store_for_question(desk.db, attachments, chat.platform, message, asker)
            fetch = partial(
                uploads.attach_earlier, attachments, chat.platform, message, asker, max_mb
            )
            text = await _text_of(chat, message)
            file_rules = file_posts.rules_for(chat.platform, asker, desk.options.max_attachment_mb)
            request = Request(
                message.key, text, asker, message.address, fetch_file=fetch, file_rules=file_rules
            )
            if uninvited and registry.parse(request.text).word:
                response: Response = ""
            else:
                response = await respond(desk, request, progress.listener)
    except stop.Stopped as stopped:
        await stop.acknowledge(chat, event_key, message, asker, stopped.by)
        return
    if message.slash:
        notices.insert(0, await slash_command.who_asked(chat.platform, message, request))

    # Store the reply and the exchange, and finish the event. One transaction makes it one reply.
    post = answer_post.reply_post(response, desk.library.sources, not message.direct, notices)
    post = replace(post, scope=asker.scope)
    is_small = isinstance(response, Answered) and not response.answer.files
    async with desk.db.transaction(is_small) as tx:
        if uninvited and not _has_evidence(response):
            request = _without_session(request)
        else:
            await _put_reply(tx, request, response, post)
            if uninvited:
                await sessions.save(tx, Session(message.address, asker=asker.id))
        if isinstance(response, Answered):
            await answering.store(desk, tx, request, response)
            if response.answer.outcome in LACKING:
                await open_questions.add(tx, message.key)
        await inbox.finish(tx, event_key)

    # Send the reply.
    chat.sender.wake(message.address.channel)


async def respond(desk: Desk, request: Request, on_progress: OnProgress | None) -> Response:
    """Run a command or answer a question, within the limits. The terminal's chat enters here."""
    typed = registry.parse(request.text, request.asker.is_approver)
    if refusal := await _refusal(desk.claude.ledger, request, typed.word):
        return refusal
    if typed.word and registry.is_doubtful(request.text):
        seconds = desk.agent.options.judgement_seconds
        typed = await doubtful.read(desk.db, desk.claude, request, typed, seconds)
        request = replace(request, is_doubtful=True)
    request = replace(request, text=typed.rest)
    if typed.word:
        command = registry.COMMANDS[typed.word]
        if command.for_approvers and not request.asker.is_approver:
            return f"Only an approver can use `{typed.word}`."
        return await command.run(desk, request, on_progress)
    # Is it remembered? If not, the agent searches, writes an answer and checks it.
    return await answering.answer(desk, request, on_progress)


async def _put_reply(tx: Transaction, request: Request, response: Response, post: Post) -> None:
    """Queue a reply with its files. A command that offers a decision has queued its own."""
    key = reply_key(request.key)
    if isinstance(response, Answered):
        await outbox.put(tx, key, request.address, post, request.asker.id)
        await file_posts.put(tx, request, response.answer)
    elif not await outbox.is_final(tx, key):
        await outbox.put(tx, key, request.address, post, request.asker.id)


async def _refusal(ledger: Ledger, request: Request, word: str) -> str | None:
    """Say why a request is not taken. One that is taken counts against the hourly limit."""
    asker = request.asker
    if len(request.text) > MAX_QUESTION:
        return (
            f"That is longer than the {MAX_QUESTION:,} characters that I take. Attach it as a file."
        )
    if asker.is_operator or word in registry.UNLIMITED:
        return None
    try:
        await ledger.count_question(asker.id, request.key)
    except OverRate as error:
        return str(error)
    return None


def _why_denied(error: Denied | Refused) -> Post:
    if isinstance(error, Denied):
        return Post(str(error))
    return Post(escape(f"I can't answer. {error}"))


async def _text_of(chat: PlatformChat, message: Message) -> str:
    """Return what a message asks.

    A bare mention asks about its file or what it quotes, or else about the message above it.
    """
    if text := await chat.platform.readable(message.text):
        return text
    if message.all_uploads:
        return ABOUT_THE_FILE
    turns = await sessions.turns(chat.db, message.address.session, 1)
    if not turns or turns[-1].addressed:
        return ""
    if turns[-1].is_material:
        return ABOUT_THE_FILE if turns[-1].role == "file" else ABOUT_THE_QUOTED
    # Nobody runs a command in another's name.
    return "" if registry.parse(turns[-1].text).word else turns[-1].text


def _has_evidence(response: Response) -> bool:
    """Whether to speak up uninvited. Passages that no model has read are not enough."""
    if not isinstance(response, Answered):
        return False
    answer = response.answer
    is_cited = bool(answer.citations or answer.files) and answer.route != "quotes"
    return is_cited and answer.outcome in ("answered", "partial")


def _without_session(request: Request) -> Request:
    """Make a request whose exchange is stored for the review, but starts no conversation."""
    scope = replace(request.asker.scope, session="")
    return replace(request, asker=replace(request.asker, scope=scope))
