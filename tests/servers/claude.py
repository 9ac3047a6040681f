"""A strict Claude API on loopback.

    async with ClaudeServer() as server:
        server.script(Use("search", query="leave"), Cite("You get 25 days.", "25 days"))

A step is a Reply, a Failure, one part of a reply, a dict (structured output), or a function of the
Request, sync or async, that returns one. With no step queued, `server.structured` answers requests
for structured output and `server.respond` all others. Leaving the block fails the test if a request
was invalid or a step raised.

A judgement whose schema's title is in `server.judges` takes no step. The step stored there answers
it, or else the emptiest value, and it is kept in `server.judged` apart from the other requests.
"""

import asyncio
import inspect
import json
from collections import deque

from aiohttp import web

from tests.servers import claude_rules as rules
from tests.servers.claude_replies import Cite, Failure, Reply, Request, Use, cite_best, emptiest

__all__ = ["Cite", "ClaudeServer", "Failure", "Reply", "Request", "Use", "cite_best"]

ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
DELTA_SIZE = 40
JUDGEMENTS = [
    "Corrected",
    "HarmlessChanges",
    "SameNeed",
    "UnusedFacts",
    "CommandReading",
    "GivenFacts",
    "StillMissing",
    "KeyQuotes",
    "Searches",
    "SentenceFindings",
]


class ClaudeServer:
    key = "sk-ant-loopback"

    def __init__(self, delay=0.0, keep=1000):
        self.delay = delay
        """Seconds before each reply."""
        self.keep = keep
        self.requests = []
        """The last `keep` requests."""
        self.count = 0
        self.mistakes = []
        self.respond = cite_best
        self.structured = lambda request: emptiest(request.schema)
        self.judges = dict.fromkeys(JUDGEMENTS)
        self.judges["CommandReading"] = {"readings": ["command"]}
        self.judged = []
        self.lifecycle = {"lifecycle": "active"}
        self.workspace = None
        """If set, the key is not scoped to a workspace, and each request must name this one."""
        self._steps = deque()
        self._cached = set()

    def script(self, *steps):
        self._steps.extend(steps)

    @property
    def environment(self):
        return {"ANTHROPIC_API_KEY": self.key, "ANTHROPIC_BASE_URL": self.url}

    async def __aenter__(self):
        app = web.Application(client_max_size=32 * 2**20, middlewares=[self._guard])
        app.router.add_post("/v1/messages", self._messages)
        app.router.add_get("/v1/models/{model}", self._model)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()
        assert not self.mistakes, self.mistakes

    @web.middleware
    async def _guard(self, http, handler):
        if http.headers.get("Authorization") != f"Bearer {self.key}":
            return _error(Failure(401, "invalid API key"))
        if self.workspace and http.headers.get("anthropic-workspace-id") != self.workspace:
            return _error(Failure(400, "anthropic-workspace-id is required for this API key"))
        try:
            rules.require("anthropic-version" in http.headers, "anthropic-version is required")
            return await handler(http)
        except web.HTTPException as error:
            return _error(Failure(error.status, error.reason))
        except ConnectionError:
            return web.Response()
        except Exception as error:
            self.mistakes.append(repr(error))
            return _error(Failure(400, str(error)))

    async def _model(self, http):
        if (model := http.match_info["model"]) not in rules.MODELS:
            raise web.HTTPNotFound
        about = {"type": "model", "id": model, "display_name": model}
        return web.json_response({**about, "created_at": "2026-01-01T00:00:00Z", **self.lifecycle})

    async def _messages(self, http):
        request = Request(await http.json())
        is_judgement = request.title in self.judges
        if not is_judgement:
            self.count += 1
        number = self.count
        kept = self.judged if is_judgement else self.requests
        kept.append(request)
        del kept[: -self.keep]
        rules.require("model" in request.body, "model: Field required")
        if request.body["model"] not in rules.MODELS:
            raise web.HTTPNotFound
        rules.check(request.body)
        rules.require(request.body.get("stream"), "this server only streams")
        reply = await self._next(request)
        await asyncio.sleep(self.delay)
        if isinstance(reply, Failure):
            return _error(reply)
        return await self._stream(http, request, reply, _content(request, reply, number))

    async def _next(self, request):
        default = self.structured if request.schema else self.respond
        if request.title in self.judges:
            step = self.judges[request.title] or emptiest(request.schema)
        else:
            step = self._steps.popleft() if self._steps else default
        if callable(step):
            step = step(request)
        if inspect.isawaitable(step):
            step = await step
        if isinstance(step, dict):
            step = json.dumps(step)
        return step if isinstance(step, Reply | Failure) else Reply(step)

    async def _stream(self, http, request, reply, content):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(http)
        if reply.fault == "silent":
            return response
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
        message |= {"model": request.body["model"], "usage": self._usage(request)}
        await response.write(_event("message_start", message=message) + _event("ping"))
        for index, block in enumerate(content):
            if reply.gate and index == len(content) - 1:
                await reply.gate.wait()
            await response.write(b"".join(_block_events(index, block)))
        if reply.fault == "overloaded":
            error = {"type": "overloaded_error", "message": "Overloaded"}
            await response.write(_event("error", error=error))
        elif reply.fault == "cut":
            http.transport.close()
        elif reply.fault == "garbled":
            await response.write(b'event: message_delta\ndata: {"type": "mess\n\n')
        elif reply.fault == "hang":
            await asyncio.Event().wait()
        elif reply.fault != "early":
            details = {"type": "refusal", "category": None} if reply.stop == "refusal" else None
            delta = {"stop_reason": reply.stop, "stop_details": details}
            usage = {"output_tokens": sum(len(b.get("text", "")) // 4 + 10 for b in content)}
            await response.write(_event("message_delta", delta=delta, usage=usage))
            await response.write(_event("message_stop"))
        return response

    def _usage(self, request):
        """Only the tools and the system prompt are cached here."""
        system = rules.blocks_of(request.body.get("system"))
        tools = request.body.get("tools")
        prefix = (json.dumps(tools) if tools else "") + request.system
        cached = len(prefix) // 4 if system and system[-1].get("cache_control") else 0
        kind = "read" if prefix in self._cached else "creation"
        self._cached.add(prefix)
        fresh = rules.count_tokens(request.body) - cached
        return {"input_tokens": fresh, f"cache_{kind}_input_tokens": cached, "output_tokens": 1}


def _content(request, reply, number):
    body = request.body
    content = [
        {"type": "text", "text": part} if isinstance(part, str) else part.block(request)
        for part in reply.parts
    ]
    for index, block in enumerate(content):
        if block["type"] == "tool_use":
            assert request.tools, "the script calls a tool where the request allows none"
            block["id"] = f"toolu_{number}_{index}"
    if rules.MODELS[body["model"]].old:
        return content
    shown = reply.thinking if body.get("thinking", {}).get("display") == "summarized" else ""
    earlier = [b["signature"] for b in rules.all_blocks(body) if b["type"] == "thinking"]
    signature = rules.sign(body, len(body["messages"]), shown, earlier[-1] if earlier else "")
    return [{"type": "thinking", "thinking": shown, "signature": signature}, *content]


def _block_events(index, block):
    def deltas(kind, name, text):
        starts = range(0, len(text), DELTA_SIZE)
        return [{"type": kind, name: text[start : start + DELTA_SIZE]} for start in starts]

    if block["type"] == "thinking":
        empty = {"thinking": "", "signature": ""}
        parts = deltas("thinking_delta", "thinking", block["thinking"])
        parts.append({"type": "signature_delta", "signature": block["signature"]})
    elif block["type"] == "tool_use":
        empty = {"input": {}}
        parts = deltas("input_json_delta", "partial_json", json.dumps(block["input"]))
    else:
        empty = {"text": "", "citations": []} if "citations" in block else {"text": ""}
        parts = [{"type": "citations_delta", "citation": c} for c in block.get("citations", [])]
        parts += deltas("text_delta", "text", block["text"])
    yield _event("content_block_start", index=index, content_block=block | empty)
    for delta in parts:
        yield _event("content_block_delta", index=index, delta=delta)
    yield _event("content_block_stop", index=index)


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def _error(failure):
    error = {"type": ERROR_TYPES.get(failure.status, "api_error"), "message": failure.message}
    if failure.code:
        error["details"] = {"error_code": failure.code}
    body = {"type": "error", "error": error, "request_id": "req_1"}
    return web.json_response(body, status=failure.status, headers=failure.headers)
