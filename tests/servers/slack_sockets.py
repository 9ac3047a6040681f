"""Socket Mode on the loopback Slack: envelopes, acknowledgements and retries."""

import asyncio
import contextlib
import itertools
from collections import deque

from aiohttp import web

MOST_SOCKETS = 10


class Sockets:
    def __init__(self):
        self.open = {}
        """Each socket's transport."""
        self.retry_seconds = [3, 60, 300]
        self.unacknowledged = {}
        """Each envelope's timer for its retry."""
        self.opened = 0
        self._recent = deque(maxlen=1000)
        self._tickets = set()
        self._numbers = itertools.count()
        self._retries = set()

    def new_url(self, server):
        ticket = str(next(self._numbers))
        self._tickets.add(ticket)
        return f"{server.replace('http', 'ws')}/link?ticket={ticket}"

    async def serve(self, request):
        if request.query.get("ticket") not in self._tickets:
            raise web.HTTPUnauthorized
        self._tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        if len(self.open) >= MOST_SOCKETS:
            await socket.send_json({"type": "disconnect", "reason": "too_many_websockets"})
            return socket
        await socket.send_json({"type": "hello", "num_connections": len(self.open) + 1})
        self.open[socket] = request.transport
        self.opened += 1
        try:
            async for frame in socket:
                if frame.type is web.WSMsgType.TEXT:
                    self._acknowledge(frame.json()["envelope_id"])
        finally:
            self.open.pop(socket, None)
        return socket

    async def deliver(self, kind, payload, attempt=0):
        """To any one socket. With none open it is lost, since Slack promises no more."""
        is_event = kind == "events_api"
        if is_event and not attempt:
            self._recent.append(payload)
        if not self.open:
            return
        number = next(self._numbers)
        envelope = {"type": kind, "envelope_id": f"envelope-{number}", "payload": payload}
        envelope["accepts_response_payload"] = not is_event
        timer = None
        if is_event:
            envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
        if is_event and attempt < len(self.retry_seconds):
            timer = asyncio.get_running_loop().call_later(
                self.retry_seconds[attempt], self._retry, envelope
            )
        self.unacknowledged[envelope["envelope_id"]] = timer
        with contextlib.suppress(ConnectionError):
            await list(self.open)[number % len(self.open)].send_json(envelope)

    async def redeliver(self, last):
        for payload in list(self._recent)[-last:]:
            await self.deliver("events_api", payload, attempt=1)

    async def refresh(self, reason="refresh_requested"):
        """Ask for a new connection, as Slack does every few hours."""
        for socket in list(self.open):
            await socket.send_json({"type": "disconnect", "reason": reason})

    def drop(self):
        while self.open:
            self.open.popitem()[1].abort()

    def _acknowledge(self, envelope):
        if timer := self.unacknowledged.pop(envelope, None):
            timer.cancel()

    def _retry(self, envelope):
        del self.unacknowledged[envelope["envelope_id"]]
        again = self.deliver("events_api", envelope["payload"], envelope["retry_attempt"] + 1)
        task = asyncio.create_task(again)
        self._retries.add(task)
        task.add_done_callback(self._retries.discard)
