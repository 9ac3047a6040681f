"""Calls Claude through the ledger, and tries again where that can help."""

import asyncio
import contextlib
import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

import structlog
from pydantic import BaseModel, ValidationError

from core.backoff import Backoff
from core.llm.errors import ClaudeError, ClaudeUnavailable, OverBudget, UnusableOutput
from core.llm.ledger import Charge, Ledger
from core.llm.messages import (
    CALL_SECONDS,
    MOST_OUTPUT,
    Block,
    ModelReply,
    ModelRequest,
    StreamListener,
    estimate_tokens,
    search_result,
    text_block,
    tool_result,
    without_thinking,
)
from core.llm.prices import Usage, price
from core.llm.providers import Provider

if TYPE_CHECKING:
    from core.llm.connection import ClaudeConnection

QUERY_MODEL = "claude-sonnet-5-5"
INDEX_MODEL = "claude-haiku-5-5"
ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.4
LONGEST_PAUSE_SECONDS = 1
USUAL_OUTPUT = 1500
"""The output tokens that are reserved for a call until its real cost is known."""

Shape = TypeVar("Shape", bound=BaseModel)
log = structlog.get_logger()


@dataclass(frozen=True, slots=True)
class ModelCheck:
    """What `Claude.check` found out about a model."""

    lifecycle: str
    """`active`, `deprecated`, `retired` or `unknown`."""
    retires_on: datetime.date | None
    used_tool: bool
    cited: bool


class Claude:
    """The client through which every model call is made, and booked in the ledger."""

    def __init__(
        self,
        api_key: str | None,
        base_url: str | None,
        query_model: str,
        index_model: str,
        ledger: Ledger,
        on_trouble: Callable[[ClaudeError], None] = lambda error: None,
        provider: Provider | None = None,
    ) -> None:
        self.provider = provider or Provider()
        self._api_key = (api_key or "").strip()
        self._base_url = base_url or ""
        self.query_model = query_model
        self.index_model = index_model
        self.ledger = ledger
        self.on_trouble = on_trouble
        """Told of every OverBudget and ClaudeUnavailable, except a missing key."""
        self._connection: ClaudeConnection | None = None
        self._connecting = asyncio.Lock()

    @property
    def available(self) -> bool:
        """Whether there is a key, or a cloud provider, which needs none."""
        return bool(self._api_key) or self.provider.is_cloud

    async def connect(self) -> "ClaudeConnection":
        """Load the SDK, with no request. A service does this early to spare the first question."""
        if not self.available:
            raise ClaudeUnavailable("no_key")
        if not (self._api_key.isascii() and self._api_key.isprintable()):
            raise ClaudeUnavailable("key_refused")
        async with self._connecting:
            if self._connection is None:
                self._connection = await asyncio.to_thread(self._load)
        return self._connection

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def call(
        self, request: ModelRequest, charge: Charge, listener: StreamListener | None = None
    ) -> ModelReply:
        """Make one streamed call. Raises OverBudget or ClaudeUnavailable."""
        try:
            return await self._call_with_retries(request, charge, listener or StreamListener())
        except (OverBudget, ClaudeUnavailable) as error:
            if self.available:
                self.on_trouble(error)
            raise

    async def extract(
        self,
        shape: type[Shape],
        system: str,
        text: str | Sequence[Block],
        charge: Charge,
        strong: bool = False,
        images: Sequence[Block] = (),
        seconds: float = CALL_SECONDS,
        *,
        max_tokens: int = MOST_OUTPUT,
        listener: StreamListener | None = None,
    ) -> Shape:
        """Get structured output from the cheap model, or the query model if `strong`.

        Make every field of `shape` required, and use lists of objects where a map would do.
        """
        blocks = [text_block(text.strip() or "(empty)")] if isinstance(text, str) else text
        request = ModelRequest(
            self.query_model if strong else self.index_model,
            [system],
            [{"role": "user", "content": [*images, *blocks]}],
            effort="medium" if strong else "low",
            max_tokens=max_tokens,
            seconds=seconds,
            output=shape,
        )
        reply = await self.call(request, charge, listener)
        if reply.stop_reason != "end_turn":
            raise UnusableOutput(f"Claude stopped early ({reply.stop_reason})")
        try:
            return shape.model_validate_json(reply.text)
        except ValidationError:
            # The error quotes the output, which must stay out of logs.
            raise UnusableOutput(f"Claude's output is no valid {shape.__name__}") from None

    async def check(self, model: str) -> ModelCheck:
        """Try what answers rest on: a tool call, then a citation of its result."""
        connection = await self.connect()
        lifecycle, retires_on = await connection.lifecycle(model)
        tool = {
            "name": "look_up",
            "description": "Finds the door code.",
            "input_schema": {"type": "object"},
        }
        ask = "Call look_up to find the door code, then tell me the code, citing the result."
        messages = [{"role": "user", "content": [text_block(ask)]}]
        request = ModelRequest(model, [], messages, [tool], effort="low", max_tokens=2000)
        reply = await self.call(request, Charge("doctor"))
        if calls := reply.blocks("tool_use"):
            found = [search_result("door", "Door", ["The door code is 4711."])]
            messages.append({"role": "assistant", "content": reply.content})
            messages.append({"role": "user", "content": [tool_result(c, found) for c in calls]})
            reply = await self.call(replace(request, must_answer=True), Charge("doctor"))
        cited = any(block.get("citations") for block in reply.content)
        return ModelCheck(lifecycle, retires_on, bool(calls), cited)

    def _load(self) -> "ClaudeConnection":
        from core.llm.connection import ClaudeConnection

        price(self.query_model, Usage())  # Loads the price table off the event loop too.
        return ClaudeConnection(self._api_key, self._base_url, self.provider)

    async def _call_with_retries(
        self, request: ModelRequest, charge: Charge, listener: StreamListener
    ) -> ModelReply:
        connection = await self.connect()
        from core.llm.connection import Interrupted, StaleThinking

        backoff = Backoff(FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(request.seconds):
                for attempt in range(ATTEMPTS):
                    if attempt > 0:
                        await backoff.wait()
                    try:
                        return await self._attempt(connection, request, charge, listener)
                    except Interrupted as error:
                        log.warning("claude_interrupted", cause=str(error))
                    except StaleThinking:
                        messages = [without_thinking(message) for message in request.messages]
                        request = replace(request, messages=messages)
        raise ClaudeUnavailable("down")

    async def _attempt(
        self,
        connection: "ClaudeConnection",
        request: ModelRequest,
        charge: Charge,
        listener: StreamListener,
    ) -> ModelReply:
        """Reserve an estimate, make the call, and book what it used even if it failed."""
        from core.llm.connection import Meter

        prices = self.ledger.prices
        prompt = request.tokens or estimate_tokens(
            [request.system, request.tools, request.messages]
        )
        estimate = price(request.model, Usage(input=round(prompt, -2), output=USUAL_OUTPUT), prices)
        call = await self.ledger.reserve_in_turn(charge, request.model, estimate)
        meter, outcome = Meter(Usage()), "failed"
        try:
            listener.begin()
            reply = await connection.stream(request, listener, meter)
            outcome = reply.stop_reason
            return reply
        finally:
            usd = price(request.model, meter.usage, prices)
            listener.pay(meter.usage, usd)
            await asyncio.shield(self.ledger.settle(call, outcome, meter.usage, usd))
