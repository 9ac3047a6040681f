"""The table of chat commands, and how a message is recognised as one."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from core.chat.normalized_text import plain
from core.chat.progress import OnProgress
from core.dispatch.channel_history.notice import help_paragraph
from core.dispatch.commands.afresh import afresh
from core.dispatch.commands.forget import forget
from core.dispatch.commands.help import help_text
from core.dispatch.commands.mute import mute
from core.dispatch.commands.release import release
from core.dispatch.commands.remember import remember
from core.dispatch.commands.retract import retract
from core.dispatch.commands.rule import rule
from core.dispatch.commands.save import save
from core.dispatch.commands.status import status
from core.dispatch.commands.stop import stop
from core.dispatch.commands.watch import unwatch, watch
from core.dispatch.commands.wiki import wiki
from core.dispatch.desk import Desk
from core.dispatch.request import Request, Response

WORD = re.compile(
    r"/?(?P<word>[a-z]+)(?:[.!]*$|(?:(?P<colon>\s*[:：])\s*|\s+)(?P<rest>.*))", re.I | re.S
)
Run = Callable[[Desk, Request, OnProgress | None], Awaitable[Response]]


class Takes(Enum):
    """What may follow a command's word."""

    NOTHING = auto()
    TEXT = auto()
    TEXT_AFTER_COLON = auto()
    """For words that also begin ordinary sentences, such as "save"."""


@dataclass(frozen=True, slots=True)
class Command:
    """One entry of the table."""

    run: Run
    """Hands the command the parts that it needs. The request's text is what follows its word."""
    usage: str
    help: str
    takes: Takes = Takes.NOTHING
    for_approvers: bool = False
    sure_forms: str | None = None
    """For a word that also begins ordinary sentences: a pattern of what else than a colon leaves
    no doubt after it."""


class Typed(NamedTuple):
    """A message, split into a command's word and the rest. A question has no word."""

    word: str
    rest: str


def parse(text: str, is_approver: bool = False) -> Typed:
    """Tell a command from a question. An empty message asks for `help`."""
    text = text.strip()
    if not text:
        return Typed("help", "")
    match = WORD.fullmatch(text)
    if not match or match["word"].lower() not in COMMANDS:
        return Typed("", text)
    word, rest = match["word"].lower(), match["rest"] or ""
    command = COMMANDS[word]
    if not rest or (match["colon"] and command.takes != Takes.NOTHING):
        return Typed(word, rest)
    # An approver's `forget` can name a question.
    is_question = text.endswith(("?", "？")) and not (command.for_approvers and is_approver)
    if command.takes == Takes.TEXT and not is_question:
        return Typed(word, rest)
    return Typed("", text)


def is_doubtful(text: str) -> bool:
    """Whether a message that `parse` takes for a command could also be an ordinary sentence."""
    match = WORD.fullmatch(text.strip())
    if not match or match["colon"]:
        return False
    command = COMMANDS.get(match["word"].lower())
    if command is None or command.sure_forms is None:
        return False
    return not re.fullmatch(command.sure_forms, plain(match["rest"] or ""))


def is_stop(text: str) -> bool:
    """Whether a message is the command `stop`."""
    return parse(text).word == "stop"


async def _help(desk: Desk, request: Request, _: OnProgress | None) -> str:
    is_approver, days = request.asker.is_approver, desk.options.retention_days
    history = ""
    if desk.gate.options.indexes_history:
        history = help_paragraph(
            await desk.library.history.channel(request.address.channel_id), days
        )
    offered = (c for c in COMMANDS.values() if is_approver or not c.for_approvers)
    return help_text({command.usage: command.help for command in offered}, days, history)


COMMANDS: dict[str, Command] = {
    "help": Command(_help, "help", "this message"),
    "status": Command(
        lambda desk, request, _: status(desk.library, desk.claude, request.asker, desk.is_starting),
        "status",
        "what I have read, and what I could not",
    ),
    "stop": Command(lambda *_: stop(), "stop", "drop the answer that I am writing for you"),
    "mute": Command(
        lambda desk, request, _: mute(desk.db, request),
        "mute",
        "stay quiet in this thread until mentioned",
    ),
    "wiki": Command(
        lambda desk, request, _: wiki(desk.library, request),
        "wiki TOPIC",
        "what I have learned about it",
        takes=Takes.TEXT,
    ),
    "afresh": Command(
        afresh,
        "afresh",
        "write a new answer in place of the remembered one",
        takes=Takes.TEXT_AFTER_COLON,
    ),
    "save": Command(
        save,
        "save",
        "research this thread's last question more deeply, and keep the answer",
        takes=Takes.TEXT_AFTER_COLON,
    ),
    "remember": Command(
        lambda desk, request, _: remember(desk, request),
        "remember: FACT",
        "keep a fact that no document holds, once it is approved. `remember this` keeps the "
        "message above",
        takes=Takes.TEXT,
        sure_forms=r"|this",
    ),
    "rule": Command(
        lambda desk, request, _: rule(
            desk.db, desk.claude, desk.gate.options, request, desk.agent.options.judgement_seconds
        ),
        "rule: TEXT",
        "propose a rule for how I behave, for an approver to decide",
        takes=Takes.TEXT,
        sure_forms=r"|for everyone ?:.*",
    ),
    "watch": Command(
        lambda desk, request, _: watch(desk.db, request),
        "watch: PATH",
        "get a direct message when a document or folder changes. `watch` lists yours",
        takes=Takes.TEXT_AFTER_COLON,
    ),
    "unwatch": Command(
        lambda desk, request, _: unwatch(desk.db, request),
        "unwatch: PATH",
        "end a watch",
        takes=Takes.TEXT,
    ),
    "forget": Command(
        forget,
        "forget: …",
        "remove `note 12`, a concept, the answer to a question, this thread's `answer`, "
        "or `history PATH`",
        takes=Takes.TEXT,
        for_approvers=True,
        sure_forms=r"note ?#?[0-9]+|answer|(?:note|answer|concept|history) ?:.*",
    ),
    "retract": Command(
        lambda desk, request, _: retract(desk.db, request),
        "retract",
        "mark my last answer here as wrong",
        for_approvers=True,
    ),
    "release": Command(
        lambda desk, request, _: release(desk.library.restrictions, request),
        "release: PATH",
        "show documents again that left a restricted folder",
        takes=Takes.TEXT_AFTER_COLON,
        for_approvers=True,
    ),
}
UNLIMITED = ("help", "stop", "mute")
"""The commands that work even for someone who is past their hourly limit."""
