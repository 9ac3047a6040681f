"""What people can tell the bot to do. Everything else that is said to it is a question."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from core.chat import sessions
from core.chat.posts import Post
from core.chat.progress import OnProgress
from core.chat.sending import outbox
from core.chat.sending.post_keys import reply_key
from core.dispatch import answering
from core.dispatch.commands import forget, release, remember, rule, save, status, wiki
from core.dispatch.desk import Desk, Request, Response
from core.llm.errors import OverRate

MAX_QUESTION = 20_000
WORD = re.compile(r"/?(?P<word>[a-z]+)(?:[.!]*$|(?P<colon>\s*:)?\s+(?P<rest>.+))", re.I | re.S)

Run = Callable[[Desk, Request, OnProgress], Awaitable[Response]]


@dataclass(frozen=True, slots=True)
class Command:
    run: Run
    """Its request's text is what follows the command's word."""
    usage: str
    help: str
    takes: Literal["nothing", "text", "text after a colon"] = "nothing"
    """Words that also begin ordinary sentences, such as "save", need the colon."""
    for_approvers: bool = False


async def respond(desk: Desk, request: Request, on_progress: OnProgress) -> Response:
    if len(request.text) > MAX_QUESTION:
        return (
            f"That is longer than the {MAX_QUESTION:,} characters that I take. Attach it as a file."
        )
    word, rest = parse(request.text, request.asker.is_approver)
    command = COMMANDS.get(word)
    if command and command.for_approvers and not request.asker.is_approver:
        return f"Only an approver can use `{word}`."
    run = partial(command.run if command else answering.answer, desk, replace(request, text=rest))
    try:
        if word not in ALWAYS and request.address.platform in desk.platforms:
            await desk.claude.ledger.count_question(request.asker.id, request.key)
    except OverRate as error:
        return str(error)
    return await run(on_progress)


def parse(text: str, is_approver: bool = False) -> tuple[str, str]:
    """A command's word and what follows it. For a question, no word and the whole text."""
    text = text.strip()
    if not text:
        return "help", ""
    match = WORD.fullmatch(text)
    if not match or not (command := COMMANDS.get(match["word"].lower())):
        return "", text
    if match["rest"]:
        # An approver's `forget` can name a question.
        is_question = text.endswith(("?", "？")) and not (command.for_approvers and is_approver)
        is_plain = command.takes == "text" and not is_question
        if not (is_plain or (match["colon"] and command.takes != "nothing")):
            return "", text
    return match["word"].lower(), match["rest"] or ""


async def _help(desk: Desk, request: Request, _: OnProgress) -> str:
    shown = [c for c in COMMANDS.values() if request.asker.is_approver or not c.for_approvers]
    lines = "\n".join(f"- `{command.usage}`: {command.help}" for command in shown)
    return (
        "Ask me about the team's shared folder, and I answer with the file and page. "
        "In a thread you can follow up without mentioning me, until someone else joins in. "
        "Attach a file to ask about it. On an answer, 👍 and 👎 tell me how I did, "
        f"and 🔍 shows the cited page.\n\n{lines}\n\n"
        "**Who can read this:** the threads that I take part in, direct messages included, are "
        f"stored for {desk.options.retention_days} days. Whoever operates this bot can read them, "
        "and they are sent to Anthropic's Claude to be answered and reviewed. "
        "Weekly reports show private conversations only as counts."
    )


async def _stop(desk: Desk, request: Request, _: OnProgress) -> str:
    return "I am not working on a question of yours here."


async def _mute(desk: Desk, request: Request, _: OnProgress) -> str:
    session = await sessions.get(desk.db, request.address)
    if session is None or session.is_direct:
        return "Here I only speak when you write to me."
    reply = Post("I will stay quiet in this thread until someone mentions me.")
    # Together, because after a crash this message would no longer count as meant for the bot.
    async with desk.db.transaction() as tx:
        await sessions.save(tx, replace(session, asker=None))
        await outbox.put(tx, reply_key(request.key), request.address, reply, request.asker.id)
    return reply.text


COMMANDS = {
    "help": Command(_help, "help", "this message"),
    "status": Command(status.status, "status", "what I have read, and what I could not"),
    "stop": Command(_stop, "stop", "drop the answer that I am writing for you"),
    "mute": Command(_mute, "mute", "stay quiet in this thread until mentioned"),
    "wiki": Command(wiki.wiki, "wiki TOPIC", "what I have learned about it", takes="text"),
    "save": Command(
        save.save,
        "save",
        "research this thread's last question more deeply, and keep the answer",
        takes="text after a colon",
    ),
    "remember": Command(
        remember.remember,
        "remember FACT",
        "keep a fact that no document holds, once an approver accepts it",
        takes="text",
    ),
    "rule": Command(
        rule.rule,
        "rule TEXT",
        "propose a rule for how I behave, for an approver to decide",
        takes="text",
    ),
    "forget": Command(
        forget.forget,
        "forget …",
        "remove `note 12`, a concept, the answer to a question, or this thread's `answer`",
        takes="text",
        for_approvers=True,
    ),
    "retract": Command(
        forget.retract, "retract", "mark my last answer here as wrong", for_approvers=True
    ),
    "release": Command(
        release.release,
        "release: PATH",
        "show documents again that left a restricted folder",
        takes="text after a colon",
        for_approvers=True,
    ),
}
ALWAYS = ("help", "stop", "mute")
"""These work for someone who is past their hourly limit too."""
