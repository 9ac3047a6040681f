"""The running service's HTTP endpoint: its port, its clients and their limits."""

import asyncio
import math
import socket
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import structlog
from pydantic import BaseModel

from adapters.mcp.http import serve_http
from adapters.mcp.toolbox import CallRefused
from bot.errors import UserError
from bot.mcp import tokens
from bot.mcp.addresses import ADDRESS_NOTE, PATH, host_names, url_of
from bot.mcp.clients import Client
from bot.mcp.options import McpOptions
from bot.mcp.toolbox import PATIENCE_SECONDS, ClientToolbox
from bot.mcp.tools import OFFER, Ask
from bot.service.background_tasks import BackgroundTasks
from core import supervision
from core.dispatch.desk import Desk
from core.llm.hourly_limit import HOUR
from core.store.home import write_atomically

LOOKUPS_PER_QUESTION = 20
"""How many calls of the other tools a client may make for each question of its hourly limit."""
CHECK_SECONDS = 5
SUBJECT = "mcp tokens"
UNREADABLE = "The MCP tokens cannot be read, so none works. `threadlore mcp token list` says why."
STARTING = "Threadlore has just started, and is still reading the folder. Call again in a minute."
REVOKED = "This token has been revoked."

log = structlog.get_logger()


class Endpoint:
    """Serves MCP on a port that is already open, so that a restart after a failure keeps it."""

    def __init__(
        self, desk: Desk, options: McpOptions, listener: socket.socket, slots: asyncio.Semaphore
    ) -> None:
        self._desk, self._options, self._listener, self._slots = desk, options, listener, slots
        self._lookups: defaultdict[str, deque[float]] = defaultdict(deque)

    def start(self, tasks: BackgroundTasks) -> None:
        tasks.repeat(self._serve, name="serving MCP")
        tasks.repeat(self._check_tokens, every=CHECK_SECONDS, name="reading the MCP tokens")

    async def _check_tokens(self) -> None:
        try:
            tokens.load(self._desk.home)
        except (UserError, OSError):
            supervision.report(SUBJECT, UNREADABLE)
        else:
            supervision.resolve(SUBJECT)

    async def _serve(self) -> None:
        hosts = host_names(self._options)
        await serve_http(self._listener, PATH, hosts, OFFER, self._authenticate)

    def _authenticate(self, token: str) -> ClientToolbox | None:
        client = self._client_of(token)
        if client is None:
            return None

        async def check_access() -> None:
            # The service follows the settings by itself, which leaves only the token.
            if self._client_of(token) != client:
                raise CallRefused(REVOKED)

        before_call = partial(self._before_call, client)
        return ClientToolbox(self._desk, client, self._slots, before_call, check_access)

    def _client_of(self, token: str) -> Client | None:
        try:
            return tokens.client_of(self._desk.home, token)
        except (UserError, OSError):
            return None  # `_check_tokens` tells the operator.

    async def _before_call(self, client: Client, tool: BaseModel) -> str:
        try:
            await asyncio.wait_for(self._desk.is_ready.wait(), PATIENCE_SECONDS)
        except TimeoutError:
            raise CallRefused(STARTING) from None
        if not isinstance(tool, Ask):
            self._count_lookup(client)
        return ""

    def _count_lookup(self, client: Client) -> None:
        """Count a call that costs no money, or refuse it. The ledger counts the questions."""
        limit = LOOKUPS_PER_QUESTION * self._desk.claude.ledger.hourly_limit(client.per_hour)
        if not limit:
            return
        times, now = self._lookups[client.name], time.monotonic()
        while times and times[0] <= now - HOUR:
            times.popleft()
        if len(times) >= limit:
            minutes = math.ceil((times[-limit] + HOUR - now) / 60)
            raise CallRefused(
                f"You have reached the hourly limit of searches and reads ({limit}). "
                f"Try again in {minutes} min."
            )
        times.append(now)


@contextmanager
def open_endpoint(desk: Desk, options: McpOptions, slots: asyncio.Semaphore) -> Iterator[Endpoint]:
    """Hold the port for the length of the block, or raise `UserError` if it cannot be had."""
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        listener = socket.create_server((options.host, options.port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise UserError(
            f"Cannot offer MCP on {options.host}, port {options.port}: {cause}. "
            f"Change mcp.host or mcp.port in {desk.home.settings}."
        ) from None
    note, url = desk.home.root / ADDRESS_NOTE, url_of(options, listener.getsockname()[1])
    try:
        write_atomically(note, f"{url}\n".encode())
        log.info("mcp_served", url=url)
        yield Endpoint(desk, options, listener, slots)
    finally:
        listener.close()
        note.unlink(missing_ok=True)
