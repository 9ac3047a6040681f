"""The SDK's own client, over a service's HTTP endpoint or within this process."""

import asyncio
import re
from contextlib import asynccontextmanager

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from adapters.mcp.server import make_server
from bot.mcp import clients, tokens
from bot.mcp.toolbox import ClientToolbox
from bot.mcp.tools import OFFER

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


@asynccontextmanager
async def in_process(toolbox):
    async with Client(make_server(OFFER, lambda _: toolbox)) as client:
        yield client


async def everything_about(desk, client, words, question=None):
    """All that a client gets from the tools for some words, or else for one question."""

    async def nothing(*_):
        return ""

    toolbox = ClientToolbox(desk, client, asyncio.Semaphore(), nothing, nothing)
    async with in_process(toolbox) as sdk:
        if question:
            return await call(sdk, "ask", question=question)
        return "\n".join(
            [
                await call(sdk, "search", query=words),
                await call(sdk, "find", text=words),
                await call(sdk, "read", document=words),
                await call(sdk, "outline", document=words),
                await call(sdk, "list_documents"),
            ]
        )
