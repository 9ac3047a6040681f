"""What the Claude API refuses. The wording of most messages is a guess."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    thinking: tuple[str, ...]
    forced_tools: bool = True
    old: bool = False
    """No effort setting, no thinking unless asked, and a last assistant turn is allowed."""
    context: int = 1_000_000
    output: int = 128_000


MODELS = {
    "claude-sonnet-5-6": Model(("adaptive",), forced_tools=False),
    "claude-sonnet-5-5": Model(("adaptive", "between_tools"), forced_tools=False),
    "claude-opus-5-5": Model(("adaptive",), forced_tools=False),
    "claude-haiku-5-5": Model(("adaptive", "disabled")),
    "claude-sonnet-4-6": Model(("adaptive", "enabled", "disabled")),
    "claude-haiku-4-5": Model(("enabled", "disabled"), old=True, context=200_000, output=64_000),
}
FIELDS = {
    *("model", "max_tokens", "messages", "system", "stream", "tools", "tool_choice", "thinking"),
    *("output_config", "cache_control", "metadata", "stop_sequences", "service_tier"),
}
BLOCK_FIELDS = {
    "text": {"text", "citations", "cache_control"},
    "image": {"source", "cache_control"},
    "search_result": {"source", "title", "content", "citations", "cache_control"},
    "tool_use": {"id", "name", "input", "caller", "cache_control"},
    "tool_result": {"tool_use_id", "content", "is_error", "cache_control"},
    "thinking": {"thinking", "signature"},
    "redacted_thinking": {"data"},
}
ROLE_BLOCKS = {
    "user": {"text", "image", "search_result", "tool_result"},
    "assistant": {"text", "tool_use", "thinking", "redacted_thinking"},
}
IMAGE_STARTS = {
    "image/png": b"\x89PNG",
    "image/jpeg": b"\xff\xd8",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
}
BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength")


class Invalid(Exception):
    pass


def require(condition, message):
    if not condition:
        raise Invalid(message)


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def walk(content):
    """Every block, with those inside tool results and search results."""
    for block in blocks_of(content):
        yield block
        yield from walk(block.get("content"))


def all_blocks(body):
    return [block for message in body["messages"] for block in walk(message["content"])]


def count_tokens(body):
    blocks = [*walk(body.get("system")), *all_blocks(body)]
    text = sum(len(block.get("text", "")) for block in blocks)
    return (text + len(json.dumps(body.get("tools", "")))) // 4 + 1


def sign(body, turn, thinking, previous):
    """Binds a thinking block to its text, all before its turn, and the signature before it."""

    def bare(content):
        return [
            {name: value for name, value in block.items() if name != "cache_control"}
            for block in blocks_of(content)
            if not block.get("type", "").endswith("thinking")
        ]

    earlier = [bare(message["content"]) for message in body["messages"][:turn]]
    bound = [bare(body.get("system")), bare(body.get("tools")), earlier, thinking]
    digest = hashlib.sha256(json.dumps(bound, sort_keys=True).encode()).hexdigest()[:16]
    return f"{digest}.{previous.partition('.')[0]}"


def check(body):
    require(not (unknown := set(body) - FIELDS), f"{unknown}: Extra inputs are not permitted")
    require(body.get("messages") and "max_tokens" in body, "messages, max_tokens: Field required")
    model = MODELS[body["model"]]
    require(0 <= body["max_tokens"] <= model.output, "max_tokens: above the model's limit")
    require(model.old or body["messages"][-1]["role"] == "user", "prefill is not supported")
    for block in [*walk(body.get("system")), *all_blocks(body)]:
        _check_block(block)
    _check_turns(body["messages"])
    _check_tools(body, model)
    _check_settings(body, model)
    _check_signatures(body)
    _check_citations(body)
    _check_cache(body)
    require(count_tokens(body) <= model.context, "prompt is too long")


def _check_block(block):
    kind = block.get("type")
    require(kind in BLOCK_FIELDS, f"unknown block type {kind}")
    extra = set(block) - BLOCK_FIELDS[kind] - {"type"}
    require(not extra, f"{kind}.{extra}: Extra inputs are not permitted")
    inner = {part["type"] for part in blocks_of(block.get("content"))}
    if kind == "text":
        require(block["text"].strip(), "text content blocks must contain non-whitespace text")
    elif kind == "search_result":
        require(block.get("source") and block.get("title"), "search_result needs source and title")
        require(inner == {"text"}, "search_result must hold text and nothing else")
    elif kind == "tool_result" and "search_result" in inner:
        require(len(inner) == 1, "a tool_result with a search_result may hold nothing else")
    elif kind == "image":
        data, start = block["source"]["data"], IMAGE_STARTS.get(block["source"]["media_type"])
        require(len(data) <= 10 * 2**20, "image exceeds 10 MB")
        require(start and base64.b64decode(data).startswith(start), "Could not process image")


def _check_turns(messages):
    waiting, used = [], set()
    for message in messages:
        blocks = blocks_of(message["content"])
        kinds = [block["type"] for block in blocks]
        require(blocks, "messages must have non-empty content")
        require(set(kinds) <= ROLE_BLOCKS.get(message["role"], set()), "block not allowed in role")
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        require(sorted(results) == sorted(waiting), "each tool_use needs one tool_result, next")
        require(set(kinds[: len(results)]) <= {"tool_result"}, "tool_result blocks must come first")
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
        require(not used & set(waiting), "tool_use ids must be unique")
        used.update(waiting)
        if message["role"] == "user":
            cited = [b for b in walk(blocks) if b["type"] == "text" and b.get("citations")]
            require(not cited, "citations are not allowed on text in a user turn")


def _check_tools(body, model):
    names = [tool["name"] for tool in body.get("tools", [])]
    require(len(names) == len(set(names)), "tool names must be unique")
    for tool in body.get("tools", []):
        require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool["name"]), "invalid tool name")
        require(tool["input_schema"].get("type") == "object", "input_schema must be an object")
        if tool.get("strict"):
            _check_schema(tool["input_schema"])
    choice = body.get("tool_choice", {}).get("type")
    require(names or not choice, "tool_choice needs tools")
    if choice in ("any", "tool"):
        enabled = body.get("thinking", {}).get("type") == "enabled"
        require(model.forced_tools and not enabled, "forced tool_choice is not supported")


def _check_settings(body, model):
    thinking, config = body.get("thinking", {}), body.get("output_config", {})
    require(not thinking or thinking["type"] in model.thinking, "thinking type is not supported")
    require("block_binding" not in thinking, "block_binding needs its beta header")
    if "budget_tokens" in thinking:
        require(1024 <= thinking["budget_tokens"] < body["max_tokens"], "invalid budget_tokens")
    if effort := config.get("effort"):
        allowed = ["low", "medium", "high"]
        allowed += [] if thinking.get("type") == "disabled" else ["xhigh", "max"]
        require(effort in allowed and not model.old, "effort is not supported")
    if "format" in config:
        _check_schema(config["format"]["schema"])


def _check_schema(root):
    counts = {"optional": 0, "union": 0}

    def visit(schema, trail):
        banned = {*BOUNDS, "multipleOf", "maxItems", "oneOf", "not"} & set(schema)
        require(not banned and schema.get("minItems", 0) <= 1, f"schema: {banned} not supported")
        if reference := schema.get("$ref"):
            require(reference.startswith("#/$defs/"), "schema: external $ref")
            require(reference not in trail, "schema: recursion is not supported")
            visit(root["$defs"][reference.removeprefix("#/$defs/")], [*trail, reference])
        properties = schema.get("properties", {})
        if schema.get("type") == "object":
            require(schema.get("additionalProperties") is False, "schema: additionalProperties")
            counts["optional"] += len(set(properties) - set(schema.get("required", [])))
        counts["union"] += "anyOf" in schema
        items = [schema["items"]] if "items" in schema else []
        for part in (*properties.values(), *schema.get("anyOf", []), *items):
            visit(part, trail)

    visit(root, [])
    require(counts["optional"] <= 24 and counts["union"] <= 16, "schema is too complex")


def _check_signatures(body):
    previous = None
    for turn, message in enumerate(body["messages"]):
        for block in blocks_of(message["content"]):
            if block["type"] == "thinking":
                # A run of blocks may be removed from the start, so the first has no known parent.
                parent = block["signature"].partition(".")[2] if previous is None else previous
                signed = block["signature"] == sign(body, turn, block["thinking"], parent)
                require(signed, "thinking block is bound to a different conversation")
                previous = block["signature"]


def _check_citations(body):
    results = [block for block in all_blocks(body) if block["type"] == "search_result"]
    settings = {result.get("citations", {}).get("enabled", False) for result in results}
    require(len(settings) <= 1, "citations must be enabled on all search results or none")
    structured = "format" in body.get("output_config", {})
    require(not (structured and True in settings), "citations cannot be used with a format")


def _check_cache(body):
    blocks = [*body.get("tools", []), *walk(body.get("system")), *all_blocks(body), body]
    lives = [b["cache_control"].get("ttl", "5m") for b in blocks if b.get("cache_control")]
    require(len(lives) <= 4, "at most 4 blocks may have cache_control")
    require(lives == sorted(lives), "a 1h breakpoint must not follow a 5m one")
    if body.get("cache_control") and blocks[-2].get("cache_control"):
        require(lives[-1] == lives[-2], "top-level and last-block TTLs differ")
