"""Carries out a client's calls, within the scope that it has at that moment."""

import asyncio
import math
import secrets
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pydantic import BaseModel

from adapters.mcp.toolbox import CallRefused, ToolOutput
from bot.mcp import output
from bot.mcp.clients import Client
from bot.mcp.tools import Ask, Find, Search
from core.access import Scope
from core.agent.context import AnswerContext
from core.agent.question import FileRules, Question
from core.agent.tools.tool import Results, Tool, ToolError
from core.chat import sessions
from core.chat.progress import OnProgress
from core.dispatch import answering
from core.dispatch.access_gate import Asker
from core.dispatch.desk import Desk
from core.dispatch.request import Request
from core.library.folder.status import is_any_behind
from core.llm.errors import OverRate
from core.llm.ledger import Charge
from core.memory.answers import Trace
from core.memory.history.cited_messages import numbers_of

PATIENCE_SECONDS = 20
"""How long a call waits for the folder to be read. Clients commonly give up after a minute."""
ATTEMPTS = 3
FILE_RULES = FileRules(max_bytes=2**20)
ACCESS_CHANGED = "What you may see changed while I was at work. Please call again."
MESSAGES_LEFT_OUT = "I could not check the chat messages that I found, so they are left out."
BEHIND = (
    "Some documents may be missing or out of date, because a folder cannot be reached or a drive "
    "has not been synced lately. Tell the user that `threadlore status` says which."
)
NO_CONVERSATION = "There is no such conversation. Leave it out to begin a new one."
NO_KEY = (
    "The user or their operator can add ANTHROPIC_API_KEY to Threadlore's .env, and restart it. "
    "The other tools need no key, so you can search and read, and answer from that."
)


@dataclass(frozen=True, slots=True)
class ClientToolbox:
    """The tools of one client, over stdio or HTTP."""

    desk: Desk
    client: Client
    slots: asyncio.Semaphore
    """Bounds the answers that are written at once."""
    before_call: Callable[[BaseModel], Awaitable[str]]
    """Waits for the index, and returns a notice if that is behind. Raises `CallRefused`."""
    check_access: Callable[[], Awaitable[None]]
    """Takes in the present access rules. Raises `CallRefused` if the client is shut out."""

    async def call(self, tool: BaseModel, on_progress: OnProgress) -> ToolOutput:
        await self.check_access()
        notice = await self.before_call(tool)
        if not notice and await is_any_behind(self.desk.db, self.desk.library.sources):
            notice = BEHIND
        if isinstance(tool, Ask):
            given = await self._ask(tool, on_progress)
        else:
            assert isinstance(tool, Tool)
            given = await self._look_up(tool)
        return ToolOutput(f"{notice}\n\n{given.text}" if notice else given.text, given.files)

    async def _ask(self, ask: Ask, on_progress: OnProgress) -> ToolOutput:
        """Answer as in a chat, except that no text is taken for a command."""
        desk, client = self.desk, self.client
        conversation = ask.conversation or secrets.token_hex(6)
        scope = self._scope(conversation)
        if ask.conversation:
            # A name can pass to a client with fewer paths, which must not hear what was said.
            last = await answering.last_answer(desk.db, scope)
            if last is None or not scope.hears(last.scope.audience):
                raise CallRefused(NO_CONVERSATION)
        asker = Asker(client.person, "", scope)
        key, address = f"{client.person}:{uuid.uuid4().hex}", client.address(conversation)
        request = Request(key, ask.question, asker, address, file_rules=FILE_RULES)
        try:
            await desk.claude.ledger.count_question(asker.id, key, client.per_hour)
        except OverRate as error:
            raise CallRefused(str(error)) from None
        async with self.slots:
            answered = await answering.answer(desk, request, on_progress, afresh=ask.afresh)
        await self._refuse_if_narrowed(scope)
        async with desk.db.transaction() as tx:
            await sessions.save(tx, sessions.Session(address, True, asker.id))
            await answering.store(desk, tx, request, answered)
        follow_up = f'To follow up, ask with conversation="{conversation}".'
        what_next = follow_up if desk.claude.available else NO_KEY
        return output.of_answer(answered.answer, desk.library.sources, what_next)

    async def _look_up(self, tool: Tool) -> ToolOutput:
        """Run one of the agent's tools, which calls no model and stores nothing."""
        scope = self._scope()
        try:
            return ToolOutput(await self._with_confirmed_messages(tool, scope))
        except ToolError as error:
            raise CallRefused(str(error)) from None
        finally:
            await self._refuse_if_narrowed(scope)

    async def _with_confirmed_messages(self, tool: Tool, scope: Scope) -> str:
        """Run a tool until it shows only messages that the platform has confirmed.

        One may have been edited or deleted while the bot was away.
        """
        confirmed: set[int] = set()
        for _ in range(ATTEMPTS):
            text, messages = await self._run(tool, scope)
            if messages <= confirmed:
                return text
            if not await self.desk.library.history.verify(messages - confirmed):
                break
            confirmed |= messages
        text, _ = await self._run(tool, scope.without_history)
        return f"{MESSAGES_LEFT_OUT}\n\n{text}"

    async def _run(self, tool: Tool, scope: Scope) -> tuple[str, set[int]]:
        """Return what a tool gives, and the numbers of the messages in that."""
        desk = self.desk
        options = desk.agent.options
        if isinstance(tool, Search):
            options = options.model_copy(update={"passages": tool.limit})
        briefing = await desk.memory.brief(scope, "")
        question = Question("", scope, Charge("answer", self.client.person), briefing=briefing)
        context = AnswerContext(desk.library, question, options, math.inf, Trace(), ())
        result = await tool.run(context)
        remark = result.remark if isinstance(result, Results) else str(result)
        passages = output.of_passages(context.citable, desk.library.sources)
        messages = numbers_of(context.citable.wholes())
        # The remark of `find` is its result, and the passages are only samples.
        parts = (remark, *passages) if isinstance(tool, Find) else (*passages, remark)
        return "\n\n".join(filter(None, parts)), messages

    def _scope(self, conversation: str = "") -> Scope:
        return self.client.scope(self.desk.library.restrictions.open_scope, conversation)

    async def _refuse_if_narrowed(self, scope: Scope) -> None:
        await self.check_access()
        if not self._scope().covers(scope):
            raise CallRefused(ACCESS_CHANGED)
