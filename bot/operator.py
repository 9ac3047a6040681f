"""Asks questions for the operator, at the command line and in the terminal's chat."""

import uuid
from dataclasses import replace

from adapters.terminal.chat import Reply, chat
from bot.answer_output import file_lines, last_line
from bot.service.index_sync import sync_for_question
from bot.wiring import apply_saved_settings
from core.access import Scope
from core.agent.question import FileRules
from core.chat import sessions
from core.chat.events import Address
from core.chat.progress import OnProgress
from core.dispatch import answering
from core.dispatch.access_gate import Asker
from core.dispatch.desk import Desk
from core.dispatch.jobs import watch_messages
from core.dispatch.question import respond
from core.dispatch.replies import answer_post, local_files
from core.dispatch.request import Answered, Request

OPERATOR = "terminal:operator"


def request(text: str, session: str | None, history: tuple[str, ...] = ()) -> Request:
    """Make the operator's request, which sees the whole folder. Only a session keeps turns."""
    address = Address("terminal", session or "")
    scope = Scope(address.session if session else "", history=history)
    asker = Asker(OPERATOR, "Operator", scope, is_approver=True, is_operator=True)
    return Request(
        f"terminal:{uuid.uuid4().hex}", text, asker, address, file_rules=FileRules(is_local=True)
    )


async def store(desk: Desk, asked: Request, answered: Answered) -> None:
    """Store the operator's exchange, as a platform's is stored with its reply."""
    async with desk.db.transaction() as tx:
        if asked.asker.scope.session:
            await sessions.save(tx, sessions.Session(asked.address, True, OPERATOR))
        await answering.store(desk, tx, asked, answered)


async def converse(desk: Desk, session: str, is_watching: bool) -> None:
    """Run the terminal's chat. Unless this process watches the folder, each question syncs it."""
    session_id = Address("terminal", session).session

    async def ask(text: str, on_progress: OnProgress) -> Reply:
        if text.lower() in ("new", "/new"):
            await sessions.clear(desk.db, session_id)
            return Reply("This is a new conversation.")
        if not is_watching:
            await apply_saved_settings(desk)
            await sync_for_question(desk.library, desk.home)
        asked = request(text, session, desk.gate.operator_scope.history)
        reply = await reply_to(asked, on_progress)
        news = await watch_messages.news_for(desk.library.changes, OPERATOR, asked.asker.scope)
        return replace(reply, markdown="\n\n---\n\n".join([*news, reply.markdown]))

    async def reply_to(asked: Request, on_progress: OnProgress) -> Reply:
        response = await respond(desk, asked, on_progress)
        if isinstance(response, str):
            return Reply(response)
        await store(desk, asked, response)
        post = answer_post.as_post(response.answer, desk.library.sources, offer_person=False)
        files = local_files.save(desk.home, desk.library.sources, response.answer)
        return Reply(post.text, "\n".join([*file_lines(files), last_line(response.answer)]))

    model = desk.claude.query_model if desk.claude.available else "no API key: passages only"
    heading = f"Threadlore · {desk.library.folder.name} · {model}"
    earlier = await sessions.turns(desk.db, session_id, 2)
    await chat(ask, heading, earlier, desk.home.root / "chat-history")
