"""Builds a reply from the events of a stream, which are taken as the API's own JSON.

The SDK's `messages.stream` does the same with a validated model for each event. An answer has
hundreds of events, and the event loop's time is what limits the service.
"""

from dataclasses import dataclass, field

from pydantic_core import from_json

from core.llm.messages import Block, StreamListener, estimate_tokens
from core.llm.prices import Usage


@dataclass(slots=True)
class StreamedReply:
    """A reply as far as it has arrived. It tells its listener of thinking and of whole blocks."""

    listener: StreamListener
    content: list[Block] = field(default_factory=list)
    """The blocks that are complete."""
    stop_reason: str | None = None
    _open: dict[int, Block] = field(default_factory=dict)
    _tokens: dict[str, int] = field(default_factory=dict)
    _written: int = 0

    @property
    def usage(self) -> Usage:
        """What is owed so far. Output is counted only at the end, so until then it is estimated."""
        tokens = self._tokens.get
        return Usage(
            tokens("input_tokens", 0),
            tokens("cache_creation_input_tokens", 0),
            tokens("cache_read_input_tokens", 0),
            tokens("output_tokens", 0) + self._written,
        )

    def add(self, event: Block) -> None:
        """Take the next event. Kinds that the API may add later are passed over."""
        match event["type"]:
            case "message_start":
                self._count(event["message"]["usage"])
            case "content_block_start":
                self._open[event["index"]] = event["content_block"]
            case "content_block_delta":
                self._extend(self._open[event["index"]], event["delta"])
            case "content_block_stop":
                self._close(self._open.pop(event["index"]))
            case "message_delta":
                self._count(event["usage"])
                self.stop_reason = event["delta"].get("stop_reason")

    def _extend(self, block: Block, delta: Block) -> None:
        match delta["type"]:
            case "text_delta":
                block["text"] += delta["text"]
                self._written += estimate_tokens(delta["text"])
            case "citations_delta":
                block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
            case "thinking_delta":
                block["thinking"] += delta["thinking"]
                self.listener.think(delta["thinking"])
            case "signature_delta":
                block["signature"] = delta["signature"]
            case "input_json_delta":
                block["partial_json"] = block.get("partial_json", "") + delta["partial_json"]

    def _close(self, block: Block) -> None:
        # A call that `max_tokens` cuts off ends in the middle of its input.
        if written := block.pop("partial_json", "").strip():
            block["input"] = from_json(written, allow_partial=True)
        self.content.append(block)
        self.listener.write(block)

    def _count(self, usage: Block) -> None:
        """Take the API's totals. One that it leaves out, or gives as null, stays as it was."""
        self._tokens |= {name: count for name, count in usage.items() if isinstance(count, int)}
        self._written = 0
