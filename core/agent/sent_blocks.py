"""Finds what the model has been sent in the messages of a request."""

from collections.abc import Collection, Sequence

from core.llm.messages import Block


def nested_blocks(blocks: Sequence[Block], kind: str) -> list[Block]:
    """Return the blocks of a kind in order, those inside messages and tool results included."""
    found = []
    for block in blocks:
        if block.get("type") == kind:
            found.append(block)
        elif isinstance(block.get("content"), list):
            found += nested_blocks(block["content"], kind)
    return found


def tool_texts(messages: Sequence[Block], apart_from: Collection[str] = ()) -> list[str]:
    """Return what tools have answered in plain text, which cannot be cited."""
    names = {call["id"]: call["name"] for call in nested_blocks(messages, "tool_use")}
    return [
        result["content"]
        for result in nested_blocks(messages, "tool_result")
        if isinstance(result["content"], str) and not result["is_error"]
        if names[result["tool_use_id"]] not in apart_from
    ]
