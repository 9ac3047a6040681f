"""Serves streamable HTTP to clients that hold a token."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from mcp.types import INVALID_REQUEST
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from adapters.mcp.server import Context, make_server
from adapters.mcp.toolbox import Authenticate, Offer, Toolbox

MAX_BODY_BYTES = 256 * 2**10
"""The longest question fits, even if JSON escapes every character of it."""
MOST_CONNECTIONS = 200
NEEDS_TOKEN = (
    "The token is missing, wrong or revoked. Send one as `Authorization: Bearer TOKEN`. "
    "The operator makes one with `threadlore mcp token create`."
)


async def serve_http(
    listener: socket.socket,
    path: str,
    hosts: Sequence[str],
    offer: Offer,
    authenticate: Authenticate,
) -> None:
    """Serve at `path` until cancelled, under the names in `hosts`. The listener stays open."""
    # Without sessions, each request stands on its own token, and a restart loses nothing.
    sessions = StreamableHTTPSessionManager(
        make_server(offer, _toolbox_of), stateless=True, max_request_body_size=MAX_BODY_BYTES
    )
    config = uvicorn.Config(
        _Guard(sessions.handle_request, path, hosts, authenticate),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        limit_concurrency=MOST_CONNECTIONS,
        timeout_graceful_shutdown=1,
    )
    server = _Server(config)
    async with sessions.run():
        serving = asyncio.create_task(server.serve([listener.dup()]))
        try:
            await asyncio.shield(serving)
        finally:
            # Cancelled, uvicorn would leave its connections open.
            server.should_exit = True
            await asyncio.wait([serving])


class _Server(uvicorn.Server):
    def capture_signals(self) -> Any:
        """Leave signals to the service."""
        return nullcontext()


class _Guard:
    """Checks a request's Host, Origin and token before anything reads its body."""

    def __init__(
        self, app: ASGIApp, path: str, hosts: Sequence[str], authenticate: Authenticate
    ) -> None:
        self._app, self._path, self._authenticate = app, path, authenticate
        names = [f"{host}{port}" for host in hosts for port in ("", ":*")]
        origins = [f"{scheme}://{name}" for name in names for scheme in ("http", "https")]
        self._security = TransportSecurityMiddleware(
            TransportSecuritySettings(allowed_hosts=names, allowed_origins=origins)
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._admit(Request(scope))
        await (refusal or self._app)(scope, receive, send)

    async def _admit(self, request: Request) -> Response | None:
        """Give a request its client's toolbox, or return the response that refuses it."""
        if refusal := await self._security.validate_request(request):
            return refusal
        if request.scope["path"].rstrip("/") != self._path:
            return PlainTextResponse(f"MCP is served at {self._path}.", 404)
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        toolbox = self._authenticate(token.strip()) if scheme.lower() == "bearer" else None
        if toolbox is None:
            # In this form the SDK's client shows the words. Of plain text it shows none.
            error = {"code": INVALID_REQUEST, "message": NEEDS_TOKEN}
            body = {"jsonrpc": "2.0", "id": None, "error": error}
            return JSONResponse(body, 401, {"WWW-Authenticate": "Bearer"})
        request.state.toolbox = toolbox
        return None


def _toolbox_of(context: Context) -> Toolbox:
    assert isinstance(context.request, Request)
    toolbox: Toolbox = context.request.state.toolbox
    return toolbox
