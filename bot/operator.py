"""The operator as an asker, at the command line and in the terminal's chat."""

import uuid
from dataclasses import asdict
from typing import Any

from markdown_it.common.utils import unescapeAll

from adapters.terminal.chat import Reply, chat
from bot.service.index_sync import refresh
from core.access import Scope
from core.chat import sessions
from core.chat.events import Address
from core.chat.progress import OnProgress
from core.dispatch import answering
from core.dispatch.access_gate import Asker
from core.dispatch.commands import registry
from core.dispatch.desk import Answered, Desk, Request
from core.dispatch.replies import answer_post
from core.memory.answers import Answer, sources

OPERATOR = "terminal:operator"


def request(text: str, session: str | None) -> Request:
    """The command line sees the whole folder. Without a session, no turn is kept."""
    address = Address("terminal", session or "")
    scope = Scope(address.session if session else "")
    asker = Asker(OPERATOR, "Operator", scope, is_approver=True, is_operator=True)
    return Request(f"terminal:{uuid.uuid4().hex}", text, asker, address)


async def record(desk: Desk, asked: Request, answered: Answered) -> None:
    async with desk.db.transaction() as tx:
        if asked.asker.scope.session:
            await sessions.save(tx, sessions.Session(asked.address, True, OPERATOR))
        await answering.record(desk, tx, asked, answered)


async def converse(desk: Desk, session: str, is_watching: bool) -> None:
    """Unless this process watches the folder, each question first catches up with it."""
    session_id = Address("terminal", session).session

    async def ask(text: str, on_progress: OnProgress) -> Reply:
        if text.lower() in ("new", "/new"):
            await sessions.clear(desk.db, session_id)
            return Reply("This is a new conversation.")
        if not is_watching:
            await refresh(desk)
        outcome = await registry.respond(desk, asked := request(text, session), on_progress)
        if isinstance(outcome, str):
            return Reply(outcome)
        await record(desk, asked, outcome)
        post = answer_post.as_post(outcome.answer, desk.options.base_url, offer_person=False)
        return Reply(post.text, last_line(outcome.answer))

    model = desk.claude.query_model if desk.claude.available else "no API key: passages only"
    heading = f"Threadlore · {desk.library.folder.name} · {model}"
    earlier = await sessions.turns(desk.db, session_id, 2)
    await chat(ask, heading, earlier, desk.home.root / "chat-history")


def last_line(answer: Answer) -> str:
    trace, files = answer.trace, len(answer.trace.files_read)
    return f"{trace.seconds:.1f} s · {files} file{'s' * (files != 1)} read · ${trace.cost_usd:.4f}"


def as_text(answer: Answer) -> str:
    lines = [
        f"[{number}] {answer_post.place(group[0])} {answer_post.details(group[0])}".strip()
        for number, group in enumerate(sources(answer.citations), 1)
    ]
    listed = "\n".join(["Sources:", *lines]) if lines else ""
    return "\n\n".join(
        filter(None, (_plain(answer), listed, answer_post.remembered(answer).strip("*")))
    )


def as_json(answer: Answer) -> dict[str, Any]:
    shown = ("kind", "path", "page", "locator", "quote", "date", "label")
    trace = answer.trace
    return {
        "answer": _plain(answer),
        "route": answer.route,
        "citations": [
            {"source": number, **{name: getattr(citation, name) for name in shown}}
            for number, group in enumerate(sources(answer.citations), 1)
            for citation in group
        ],
        "model_calls": trace.model_calls,
        "files_read": trace.files_read,
        "tokens": asdict(trace.tokens),
        "cost_usd": round(trace.cost_usd, 6),
        "seconds": round(trace.seconds, 3),
        "remembered_from": answer.remembered_from,
    }


def _plain(answer: Answer) -> str:
    """Quoted passages were escaped for a renderer, and here there is none."""
    return unescapeAll(answer.text) if answer.route == "quotes" else answer.text
