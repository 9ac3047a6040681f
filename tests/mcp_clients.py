"""The SDK's own client, connected to a service's HTTP endpoint."""

import re
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from bot.mcp import clients, tokens

HTTP = {"http": True, "port": 0}


def new_token(home, name, only=None, **terms):
    return tokens.create(home, clients.Client(name=name, only=only, **terms))


def url_of(home):
    return (home.root / "mcp.url").read_text().strip()


@asynccontextmanager
async def over_http(home, token, mode="auto"):
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60, verify=False) as http,
        Client(streamable_http_client(url_of(home), http_client=http), mode=mode) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    """The text of a result. That of a refusal begins with `refused: `."""
    result = await client.call_tool(tool, arguments)
    return ("refused: " if result.is_error else "") + result.content[0].text


def conversation_of(answer):
    return re.search(r'conversation="(\w+)"', answer)[1]
