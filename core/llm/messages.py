"""Requests and replies. Blocks are the API's own JSON, so nothing here loads the SDK."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from core.llm.prices import Usage

Block = dict[str, Any]
Effort = Literal["low", "medium", "high"]
CACHE = {"type": "ephemeral"}
MOST_OUTPUT = 16_000
CALL_SECONDS = 180
PICTURE_TOKENS = 4800


@dataclass(frozen=True, slots=True)
class ModelRequest:
    """Everything that one call sends to the model."""

    model: str
    system: Sequence[str]
    messages: Sequence[Block]
    tools: Sequence[Block] = ()
    must_answer: bool = False
    """Forbids tool calls. The tools stay, because thinking blocks are bound to them."""
    effort: Effort = "medium"
    max_tokens: int = MOST_OUTPUT
    seconds: float = CALL_SECONDS
    output: type[BaseModel] | None = None
    """The shape of a structured reply. Without one, this is a conversation, and is cached."""
    tokens: int | None = None
    """Its size by `estimate_tokens`, if the caller has counted already."""


@dataclass(frozen=True, slots=True)
class ModelReply:
    """The content blocks that the model wrote, and why it stopped."""

    stop_reason: str
    content: list[Block]

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.blocks("text"))

    def blocks(self, kind: str) -> list[Block]:
        return [block for block in self.content if block["type"] == kind]


class StreamListener:
    """Follows a call as it streams. Override what you need."""

    def begin(self) -> None:
        """Called when an attempt starts. Whatever an earlier one streamed is void."""

    def think(self, text: str) -> None:
        """Called with each piece of the model's summarised thinking."""

    def write(self, block: Block) -> None:
        """Called with each block once it is complete."""

    def pay(self, usage: Usage, usd: float) -> None:
        """Called with an attempt's cost when it has ended, well or not."""


def text_block(text: str) -> Block:
    """Make a text block, replacing what cannot be encoded.

    Half an emoji, as a chat client can leave behind, would fail the whole request.
    """
    return {"type": "text", "text": text.encode(errors="replace").decode()}


def image_block(data: bytes, media_type: str) -> Block:
    source = {"type": "base64", "media_type": media_type, "data": base64.b64encode(data).decode()}
    return {"type": "image", "source": source}


def search_result(source: str, title: str, texts: Iterable[str]) -> Block:
    """Make a search result in which each of `texts` can be cited by itself."""
    return {
        "type": "search_result",
        "source": source,
        "title": title,
        "content": [text_block(text) for text in texts],
        "citations": {"enabled": True},
    }


def tool_result(call: Block, content: str | list[Block], failed: bool = False) -> Block:
    return {
        "type": "tool_result",
        "tool_use_id": call["id"],
        "content": content,
        "is_error": failed,
    }


def without_thinking(message: Block) -> Block:
    """Remove a message's thinking blocks, without leaving it empty."""
    if isinstance(message["content"], str):
        return message
    kept = [block for block in message["content"] if not block["type"].endswith("thinking")]
    return {**message, "content": kept or [text_block("…")]}


def estimate_tokens(value: object) -> int:
    """Estimate the tokens in a text or in blocks, on the high side and in any script."""
    if isinstance(value, str):
        return len(value.encode(errors="replace")) // 3
    if isinstance(value, dict):
        if value.get("type") == "image":
            return PICTURE_TOKENS
        if value.get("type") == "text":
            return len(value["text"].encode(errors="replace")) // 3 + 1
        return estimate_tokens(list(value.values()))
    if isinstance(value, list | tuple):
        return sum(map(estimate_tokens, value))
    return 1
