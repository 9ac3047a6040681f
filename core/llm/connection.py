"""Wraps the Anthropic SDK, which takes seconds to import and so is loaded only when needed."""

import asyncio
import contextlib
import datetime
import importlib
import json
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

import anthropic
import structlog
from pydantic import BaseModel

from core.llm.errors import ClaudeUnavailable, Trouble
from core.llm.messages import (
    CACHE,
    Block,
    ModelReply,
    ModelRequest,
    StreamListener,
    text_block,
)
from core.llm.prices import Usage
from core.llm.providers import NEEDED_MODULES, Provider
from core.llm.streamed_reply import StreamedReply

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
SIGNS: dict[str, Trouble] = {
    "prompt is too long": "too_long",
    "credit balance": "no_credit",
    "usage limit": "no_credit",
    "spend limit": "no_credit",
    "anthropic-workspace-id": "no_workspace",
}
OUTPUT_TOOL = "reply"

Client = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex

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

    def __init__(self, api_key: str, base_url: str, provider: Provider | None = None) -> None:
        self._provider = provider or Provider()
        self._closing = contextlib.AsyncExitStack()
        self._client = _make_client(self._provider, api_key, base_url, self._closing)

    async def close(self) -> None:
        async with self._closing:
            await self._client.close()

    async def lifecycle(self, model: str) -> tuple[str, datetime.date | None]:
        """Ask whether a model is active, deprecated or retired, and on which day it retires.

        No cloud tells, so there the answer is `unknown`.
        """
        if self._provider.is_cloud:
            return "unknown", None
        assert isinstance(self._client, anthropic.AsyncAnthropic)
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
        parameters = _parameters(replace(request, model=self._provider.model_id(request.model)))
        through_tool = request.output and not self._provider.has_structured_output(request.model)
        if through_tool:
            parameters = _with_output_tool(parameters)
        try:
            async with asyncio.timeout(OPENING_SECONDS):
                messages = self._client.messages.with_raw_response
                response = await messages.create(**parameters, stream=True)
        except (anthropic.APIError, TimeoutError) as error:
            raise _translate_error(error) from error
        except Exception as error:
            # Credentials are found only now, and each cloud's library has errors of its own.
            if not self._provider.is_cloud:
                raise
            log.warning("claude_not_set_up", error=type(error).__name__)
            raise ClaudeUnavailable("not_set_up", str(error)) from error
        async with await response.parse(to=anthropic.AsyncStream[object]) as events:
            reply = await _read_stream(events, listener, meter)
        return _from_output_tool(reply) if through_tool else reply


def _make_client(
    provider: Provider, api_key: str, base_url: str, closing: contextlib.AsyncExitStack
) -> Client:
    arguments: dict[str, Any] = {**provider.arguments, "open_telemetry": False}
    # The default transport looks through all its connections for every call.
    arguments["http_client"] = anthropic.DefaultAioHttpClient()
    if base_url:
        arguments["base_url"] = base_url
        arguments.pop("resource", None)  # Foundry takes only one of the two.
    if not provider.is_cloud:
        workspace = provider.workspace_id
        arguments["default_headers"] = {"anthropic-workspace-id": workspace} if workspace else None
        return anthropic.AsyncAnthropic(api_key=api_key, **{"base_url": API_URL, **arguments})
    try:
        if module := NEEDED_MODULES.get(provider.name):
            importlib.import_module(module)
        if provider.name == "bedrock":
            return anthropic.AsyncAnthropicBedrock(**arguments)
        if provider.name == "vertex":
            return anthropic.AsyncAnthropicVertex(**arguments)
        if "api_key" not in arguments:
            from core.llm.azure_sign_in import AzureSignIn

            sign_in = AzureSignIn()
            closing.push_async_callback(sign_in.close)
            arguments["azure_ad_token_provider"] = sign_in.token
        return anthropic.AsyncAnthropicFoundry(**arguments)
    except ImportError as error:
        fix = f"Install Threadlore with its extra, as threadlore[{provider.name}]."
        raise ClaudeUnavailable("not_set_up", f"{error}. {fix}") from error
    except Exception as error:
        raise ClaudeUnavailable("not_set_up", str(error)) from error


def _with_output_tool(parameters: dict[str, Any]) -> dict[str, Any]:
    """Ask for structured output as the input of a forced tool call."""
    config = dict(parameters["output_config"])
    schema = config.pop("format")["schema"]
    return parameters | {
        "output_config": config,
        "thinking": {"type": "disabled"},
        "tools": [
            {"name": OUTPUT_TOOL, "description": "Gives your reply.", "input_schema": schema}
        ],
        "tool_choice": {"type": "tool", "name": OUTPUT_TOOL},
    }


def _from_output_tool(reply: ModelReply) -> ModelReply:
    calls = reply.blocks("tool_use")
    if reply.stop_reason != "tool_use" or not calls:
        return reply
    return ModelReply("end_turn", [text_block(json.dumps(calls[0]["input"]))])


async def _read_stream(
    events: anthropic.AsyncStream[object], listener: StreamListener, meter: Meter
) -> ModelReply:
    reply = StreamedReply(listener)
    try:
        async for event in events:
            reply.add(cast(Block, event))
    except (anthropic.APIError, json.JSONDecodeError, UnicodeDecodeError) as error:
        raise Interrupted(getattr(error, "type", None) or type(error).__name__) from error
    finally:
        meter.usage = reply.usage
    if reply.stop_reason in (None, "schema_enforcement_failed"):
        raise Interrupted(reply.stop_reason or "ended early")
    return ModelReply(str(reply.stop_reason), reply.content)


def _parameters(request: ModelRequest) -> dict[str, Any]:
    system = [text_block(text) for text in request.system if text.strip()]
    parameters: dict[str, Any] = {
        "model": request.model,
        "max_tokens": request.max_tokens,
        "messages": request.messages,
    }
    config: dict[str, Any] = {}
    if request.output:
        schema = _schema_of(request.output)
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


@cache
def _schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    return anthropic.transform_schema(shape)


def _translate_error(error: Exception) -> Exception:
    if not isinstance(error, anthropic.APIStatusError):
        log.warning("claude_unreachable", error=type(error).__name__)
        return ClaudeUnavailable("down", str(error.__cause__ or error))
    log.warning("claude_error", status=error.status_code, type=error.type, id=error.request_id)
    said = error.api_message or error.message
    # The API gives several causes of a 400 one type, so only its message tells them apart.
    message = said.lower()
    if error.error_code == "enforced_spend_limit_reached":
        return ClaudeUnavailable("no_credit", said)
    if error.status_code == 400:
        if "thinking" in message and ("bound to" in message or "signature" in message):
            return StaleThinking()
        for sign, trouble in SIGNS.items():
            if sign in message:
                return ClaudeUnavailable(trouble, said)
    return ClaudeUnavailable(TROUBLES.get(error.status_code, "down"), said)
