"""Bedrock, Vertex and Foundry on loopback, each in front of a `ClaudeServer`.

Each checks its own address and credentials, and has no Models API. The credentials are made up and
static, so that no client searches for any.
"""

import base64
import json
import struct
import zlib

import aiohttp
from aiohttp import web


class Cloud:
    def __init__(self, claude):
        self.claude = claude

    @property
    def environment(self):
        return {"THREADLORE_PROVIDER": self.name, "ANTHROPIC_BASE_URL": self.url, **self.variables}

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post(self.path, self._messages)
        app.router.add_route("*", "/{rest:.*}", self._unknown)
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self._runner.cleanup()

    def plain(self, body, model):
        """The request as the Claude API takes it."""
        return body

    def encoded(self, events):
        return web.Response(body=events, content_type="text/event-stream")

    async def _unknown(self, http):
        self.claude.mistakes.append(f"{self.name} has no {http.path}")
        raise web.HTTPNotFound

    async def _messages(self, http):
        if not self.is_signed(http.headers):
            said = f"Access denied for {list(http.headers.values())}"
            return web.json_response({"message": said}, status=403)
        try:
            body = self.plain(await http.json(), http.match_info.get("model"))
        except AssertionError as error:
            self.claude.mistakes.append(str(error))
            raise web.HTTPBadRequest from None
        headers = {"Authorization": f"Bearer {self.claude.key}", "anthropic-version": "any"}
        url = f"{self.claude.url}/v1/messages"
        async with aiohttp.request("POST", url, json=body, headers=headers) as reply:
            if reply.status != 200:
                return web.json_response(await reply.json(), status=reply.status)
            return self.encoded(await reply.read())


class Bedrock(Cloud):
    name = "bedrock"
    path = "/model/{model}/invoke-with-response-stream"
    variables = {  # noqa: RUF012
        "AWS_REGION": "eu-west-1",
        "AWS_ACCESS_KEY_ID": "AKIDLOOPBACK",
        "AWS_SECRET_ACCESS_KEY": "loopback-secret",
    }
    credential = "AWS_ACCESS_KEY_ID"

    def is_signed(self, headers):
        signature = headers.get("Authorization", "")
        return "Credential=AKIDLOOPBACK/" in signature and "/eu-west-1/bedrock/" in signature

    def plain(self, body, model):
        assert body.pop("anthropic_version") and not {"model", "stream"} & set(body)
        assert "anthropic." in model, "The provided model identifier is invalid."
        if "haiku-5-5" in model:
            assert "format" not in body.get("output_config", {}), "No structured output."
        return {**body, "model": model.partition("anthropic.")[2], "stream": True}

    def encoded(self, events):
        lines = [line[6:] for line in events.splitlines() if line.startswith(b"data: ")]
        return web.Response(
            body=b"".join(map(_frame, lines)), content_type="application/vnd.amazon.eventstream"
        )


class Vertex(Cloud):
    name = "vertex"
    path = "/projects/acme/locations/global/publishers/anthropic/models/{model}:streamRawPredict"
    variables = {  # noqa: RUF012
        "CLOUD_ML_REGION": "global",
        "ANTHROPIC_VERTEX_PROJECT_ID": "acme",
        "CLOUDSDK_AUTH_ACCESS_TOKEN": "loopback-token",
    }
    credential = "CLOUDSDK_AUTH_ACCESS_TOKEN"

    def is_signed(self, headers):
        return headers.get("Authorization") == "Bearer loopback-token"

    def plain(self, body, model):
        assert body.pop("anthropic_version") and "model" not in body
        return {**body, "model": model}


class Foundry(Cloud):
    name = "foundry"
    path = "/v1/messages"
    variables = {  # noqa: RUF012
        "ANTHROPIC_FOUNDRY_RESOURCE": "acme",
        "ANTHROPIC_FOUNDRY_API_KEY": "loopback-key",
    }
    credential = "ANTHROPIC_FOUNDRY_API_KEY"

    def is_signed(self, headers):
        sent = (headers.get("api-key"), headers.get("Authorization"))
        return sent in (("loopback-key", None), (None, "Bearer loopback-token"))


def _frame(event):
    """Wrap an event as a message of an AWS event stream."""
    payload = json.dumps({"bytes": base64.b64encode(event).decode()}).encode()
    headers = b"".join(
        struct.pack("B", len(name)) + name + struct.pack(">BH", 7, len(value)) + value
        for name, value in ((b":message-type", b"event"), (b":event-type", b"chunk"))
    )
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))
