"""The gateway of the loopback Discord: sessions, intents and resuming."""

import asyncio
import contextlib
import json
import uuid
from collections import deque

from aiohttp import web

from tests.servers import discord_rules as rules

HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO, ACK = 1, 2, 6, 7, 9, 10, 11
CONTENT_INTENT = 1 << 15


class Session:
    def __init__(self, intents):
        self.id = uuid.uuid4().hex
        self.intents = intents
        self.sequence = 0
        self.log = deque(maxlen=5000)
        self.outgoing = None
        """The queue of the socket that holds this session, if one does."""

    def dispatch(self, kind, data):
        if not self.intents & _intent(kind, data):
            return None
        if "content" in data and "guild_id" in data and not self.intents & CONTENT_INTENT:
            data = {**data, "content": "", "attachments": []}
        self.sequence += 1
        frame = json.dumps({"op": 0, "t": kind, "s": self.sequence, "d": data})
        self.log.append((self.sequence, frame))
        self.send(frame)
        return frame

    def send(self, frame):
        if self.outgoing:
            self.outgoing.put_nowait(frame)


class Gateway:
    def __init__(self, discord):
        self.discord = discord
        self.sessions = []
        self.identified = 0
        self.resumed = 0
        self._transports = set()
        self._recent = deque(maxlen=1000)

    def emit(self, kind, data):
        frames = {session.id: session.dispatch(kind, data) for session in self.sessions}
        if kind.startswith("MESSAGE_"):
            self._recent.append((kind, data, frames))

    def redeliver(self, last):
        """A session hears its own frames again, and the messages that went to earlier ones."""
        for kind, data, frames in list(self._recent)[-last:]:
            for session in self.sessions:
                if frame := frames.get(session.id):
                    session.send(frame)
                elif kind == "MESSAGE_CREATE":
                    session.dispatch(kind, data)

    def ask_to_reconnect(self):
        for session in self.sessions:
            session.send(json.dumps({"op": RECONNECT, "d": None}))

    def drop(self):
        for session in self.sessions:
            session.outgoing = None
        while self._transports:
            self._transports.pop().abort()

    def expire(self):
        """An outage too long to resume."""
        self.drop()
        self.sessions.clear()

    async def serve(self, request):
        self.discord.calls["gateway"] += 1
        if self.discord.take_fault(("connect", "gateway")):
            raise web.HTTPServiceUnavailable
        socket, outgoing, transport = web.WebSocketResponse(), asyncio.Queue(), request.transport
        await socket.prepare(request)
        self._transports.add(transport)
        writer = asyncio.create_task(_write(socket, outgoing))
        outgoing.put_nowait(json.dumps({"op": HELLO, "d": {"heartbeat_interval": 41250}}))
        try:
            async for frame in socket:
                if frame.type is web.WSMsgType.TEXT and (
                    code := self._take(frame.json(), outgoing)
                ):
                    await socket.close(code=code)
        finally:
            writer.cancel()
            self._transports.discard(transport)
            for session in self.sessions:
                if session.outgoing is outgoing:
                    session.outgoing = None
        return socket

    def _take(self, frame, outgoing):
        """Returns a code to close the socket with, if any."""
        op, data = frame["op"], frame["d"]
        if op == HEARTBEAT:
            return outgoing.put_nowait(json.dumps({"op": ACK}))
        if op not in (IDENTIFY, RESUME):
            self.discord.mistakes.append(("gateway", op))
            return 4001
        if data["token"] != self.discord.token or self.discord.revoked:
            return 4004
        if op == RESUME:
            return self._resume(data, outgoing)
        if data["intents"] & CONTENT_INTENT and rules.CONTENT in self.discord.missing:
            return 4014
        return self._identify(data, outgoing)

    def _identify(self, data, outgoing):
        discord, session = self.discord, Session(data["intents"])
        self.sessions = [other for other in self.sessions if other.outgoing] + [session]
        self.identified += 1
        session.outgoing = outgoing
        ready = {"v": 10, "user": discord.users[discord.bot], "session_id": session.id}
        ready["guilds"] = [{"id": server, "unavailable": True} for server in discord.servers]
        ready["resume_gateway_url"] = discord.env["DISCORD_GATEWAY_URL"]
        session.dispatch("READY", {**ready, "application": {"id": discord.bot, "flags": 0}})
        for server in discord.servers:
            session.dispatch("GUILD_CREATE", discord.whole_server(server))

    def _resume(self, data, outgoing):
        session = next((s for s in self.sessions if s.id == data["session_id"]), None)
        if not session or session.log[0][0] > data["seq"] + 1:
            outgoing.put_nowait(json.dumps({"op": INVALID_SESSION, "d": False}))
            return
        self.resumed += 1
        session.outgoing = outgoing
        for sequence, frame in session.log:
            if sequence > data["seq"]:
                session.send(frame)
        session.dispatch("RESUMED", {})


async def _write(socket, outgoing):
    with contextlib.suppress(ConnectionError):
        while True:
            await socket.send_str(await outgoing.get())


def _intent(kind, data):
    if kind.startswith("MESSAGE_"):
        bit = 10 if kind.startswith("MESSAGE_REACTION") else 9
        return 1 << (bit if "guild_id" in data else bit + 3)
    return 1 if kind.startswith(("GUILD_", "CHANNEL_", "THREAD_")) else ~0
