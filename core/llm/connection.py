"""Wraps the Anthropic SDK, which takes seconds to import and so is loaded only when needed."""

import asyncio
import datetime
import json
from dataclasses import dataclass, replace
from typing import Any

import anthropic
import structlog

from core.llm.errors import ClaudeUnavailable, Trouble
from core.llm.messages import (
    CACHE,
    ModelReply,
    ModelRequest,
    StreamListener,
    estimate_tokens,
    text_block,
)
from core.llm.prices import Usage

API_URL = "https://api.anthropic.com"
# The SDK obeys `retry-after` however long it is.
OPENING_SECONDS = 45
TROUBLES: dict[int, Trouble] = {
    400: "rejected",
    401: "key_refused",
    402: "no_credit",
    403: "key_refused",
    404: "no_model",
    413: "too_long",
    422: "rejected",
    429: "rate_limited",
}

log = structlog.get_logger()


class Interrupted(Exception):
    """The stream began but gave no usable reply. The SDK does not retry these."""


class StaleThinking(Exception):
    """The request's thinking blocks were refused."""


@dataclass(slots=True)
class Meter:
    """What an attempt has used so far, which is owed even if it fails."""

    usage: Usage


class ClaudeConnection:
    """Sends requests with the SDK, and raises our own errors in place of the SDK's."""

    def __init__(self, api_key: str, base_url: str) -> None:
        self._client = anthropic.AsyncAnthropic(
            api_key=api_key, base_url=base_url or API_URL, open_telemetry=False
        )

    async def close(self) -> None:
        await self._client.close()

    async def lifecycle(self, model: str) -> tuple[str, datetime.date | None]:
        """Ask whether a model is active, deprecated or retired, and on which day it retires."""
        try:
            async with asyncio.timeout(OPENING_SECONDS):
                info = await self._client.models.retrieve(model)
        except (anthropic.APIError, TimeoutError) as error:
            raise _translate_error(error) from error
        return info.lifecycle, info.retires_at.date() if info.retires_at else None

    async def stream(
        self, request: ModelRequest, listener: StreamListener, meter: Meter
    ) -> ModelReply:
        """Send a request and collect its reply, keeping `listener` and `meter` up to date."""
        try:
            async with (
                asyncio.timeout(OPENING_SECONDS) as opening,
                self._client.messages.stream(**_parameters(request)) as stream,
            ):
                opening.reschedule(None)
                return await _read_stream(stream, listener, meter)
        except (anthropic.APIError, TimeoutError) as error:
            raise _translate_error(error) from error


async def _read_stream(
    stream: anthropic.AsyncMessageStream, listener: StreamListener, meter: Meter
) -> ModelReply:
    content, stop_reason, written = [], None, 0
    try:
        async for event in stream:
            if event.type == "thinking":
                listener.think(event.thinking)
            elif event.type == "content_block_stop":
                content.append(json.loads(event.content_block.to_json(indent=None)))
                listener.write(content[-1])
            elif event.type == "content_block_delta":
                # Output is counted only at the end, which a broken stream never reaches.
                written += estimate_tokens(getattr(event.delta, "text", None))
                meter.usage = replace(meter.usage, output=written)
            elif event.type in ("message_start", "message_delta"):
                message = stream.current_message_snapshot
                meter.usage, stop_reason = _usage(message.usage), message.stop_reason
    except anthropic.APIError as error:
        raise Interrupted(getattr(error, "type", None) or type(error).__name__) from error
    if stop_reason in (None, "schema_enforcement_failed"):
        raise Interrupted(stop_reason or "ended early")
    return ModelReply(str(stop_reason), content)


def _usage(usage: anthropic.types.Usage) -> Usage:
    written, read = usage.cache_creation_input_tokens, usage.cache_read_input_tokens
    return Usage(usage.input_tokens, written or 0, read or 0, usage.output_tokens)


def _parameters(request: ModelRequest) -> dict[str, Any]:
    system = [text_block(text) for text in request.system if text.strip()]
    parameters: dict[str, Any] = {
        "model": request.model,
        "max_tokens": request.max_tokens,
        "messages": request.messages,
    }
    config: dict[str, Any] = {}
    if request.output:
        schema = anthropic.transform_schema(request.output)
        config["format"] = {"type": "json_schema", "schema": schema}
    else:
        parameters["cache_control"] = CACHE
    # The 4.5 models have neither adaptive thinking nor, on Haiku, an effort setting.
    if "-4-5" not in request.model:
        config["effort"] = request.effort
        if not request.output:
            parameters["thinking"] = {"type": "adaptive", "display": "summarized"}
    if request.tools and request.must_answer:
        parameters["tool_choice"] = {"type": "none"}
    # Of four breakpoints, one follows the last block and the rest end parts of the system prompt.
    for block in system[:3]:
        block["cache_control"] = CACHE
    optional = {"system": system, "tools": request.tools, "output_config": config}
    return parameters | {name: value for name, value in optional.items() if value}


def _translate_error(error: Exception) -> Exception:
    if not isinstance(error, anthropic.APIStatusError):
        log.warning("claude_unreachable", error=type(error).__name__)
        return ClaudeUnavailable("down")
    log.warning("claude_error", status=error.status_code, type=error.type, id=error.request_id)
    # The API gives several causes of a 400 one type, so only its message tells them apart.
    message = (error.api_message or "").lower()
    if error.error_code == "enforced_spend_limit_reached":
        return ClaudeUnavailable("no_credit")
    if error.status_code == 400:
        if "thinking" in message and ("bound to" in message or "signature" in message):
            return StaleThinking()
        if "prompt is too long" in message:
            return ClaudeUnavailable("too_long")
        if any(sign in message for sign in ("credit balance", "usage limit", "spend limit")):
            return ClaudeUnavailable("no_credit")
    return ClaudeUnavailable(TROUBLES.get(error.status_code, "down"))
