"""Cuts what is added to a request down to the room that it has, and says where it cut."""

from collections.abc import Sequence

from core.llm.messages import Block, estimate_tokens, text_block

CUT = "[Cut here: too long for one request. To see the rest, ask a tool for a smaller part.]"
CUT_RESULT = "cut short: read this place for the rest"
LEFT_OUT = "[A picture was left out: there is no room for it in this request.]"
BLOCK_SHARE = 0.2
"""How much of a request one passage, tool result or part of the system prompt may fill."""
LONGEST_TITLE = 400
ENDING = 200
"""A cut text keeps this many of its last characters, where a question or a closing tag stands."""


def fitted(blocks: Sequence[Block], room: int, longest: int) -> list[Block]:
    """Cut the largest blocks until all fit in `room` tokens, and none has more than `longest`."""
    sizes = [estimate_tokens(block) for block in blocks]
    share = min(_fair_share(sizes, room), longest)
    return [b if size <= share else _cut(b, share) for b, size in zip(blocks, sizes, strict=True)]


def cut_text(text: str, tokens: int) -> str:
    """Shorten a text to about `tokens`, and say so in its place."""
    if estimate_tokens(text) <= tokens:
        return text
    ending = text[-min(ENDING, tokens // 4 + 1) :]
    return f"{_beginning(text, tokens - estimate_tokens(CUT + ending) - 3)}\n{CUT}\n{ending}"


def _fair_share(sizes: Sequence[int], room: int) -> int:
    """Return the size to which the largest must shrink, so that the smaller ones stay whole."""
    for left, size in zip(range(len(sizes), 0, -1), sorted(sizes), strict=True):
        if size * left > room:
            return max(room, 0) // left
        room -= size
    return max(sizes, default=0)


def _cut(block: Block, tokens: int) -> Block:
    match block:
        case {"type": "text"}:
            return text_block(cut_text(block["text"], tokens))
        case {"type": "image"}:
            return text_block(LEFT_OUT)
        case {"type": "tool_result", "content": str(text)}:
            return {**block, "content": cut_text(text, tokens - _overhead(block))}
        case {"type": "tool_result"}:
            return {**block, "content": _leading(block["content"], tokens - _overhead(block))}
        case {"type": "search_result"}:
            return _cut_result(block, tokens)
    return block


def _leading(blocks: Sequence[Block], tokens: int) -> list[Block]:
    """Keep the first blocks that fit, and end with a cut one."""
    kept: list[Block] = []
    for block in blocks:
        size = estimate_tokens(block)
        if size > tokens:
            return [*kept, _cut(block, tokens)]
        kept.append(block)
        tokens -= size
    return kept


def _cut_result(result: Block, tokens: int) -> Block:
    """Shorten a search result. Its title says so, since its text must stay quotable."""
    result = {**result, "title": f"{result['title'][:LONGEST_TITLE]}; {CUT_RESULT}"}
    tokens -= _overhead(result)
    kept = []
    for block in result["content"]:
        if (text := _beginning(block["text"], tokens - 1)).strip():
            kept.append(text_block(text))
        if text != block["text"]:
            break
        tokens -= estimate_tokens(block)
    return {**result, "content": kept or [text_block("…")]}


def _overhead(block: Block) -> int:
    return estimate_tokens({**block, "content": ""})


def _beginning(text: str, tokens: int) -> str:
    """Return as much of a text's start as `estimate_tokens` counts as `tokens`."""
    size = max(tokens, 0) * 3
    return text[:size].encode(errors="replace")[:size].decode(errors="ignore")
