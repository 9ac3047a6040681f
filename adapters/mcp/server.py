"""Answers the protocol's requests: lists the tools, checks a call's arguments, and has it run."""

import asyncio
import base64
import mimetypes
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from itertools import count
from typing import Any
from urllib.parse import quote

import structlog
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from pydantic import BaseModel, ValidationError

from adapters.mcp.toolbox import CallRefused, Offer, Toolbox, ToolOutput
from core.chat.progress import OnProgress, Progress, ToolCall

PROGRESS_SECONDS = 2
MOST_FAULTS = 5
FAILED = "The tool failed. Threadlore's log has the cause."

Context = ServerRequestContext[Any, Any]

log = structlog.get_logger()


def make_server(offer: Offer, toolbox_of: Callable[[Context], Toolbox]) -> Server[Any]:
    """Make a server for any transport. `toolbox_of` tells whose request it is."""
    listed = [_describe(name, tool) for name, tool in offer.tools.items()]

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name not in offer.tools:
            names = ", ".join(offer.tools)
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. Use one of: {names}.")
        try:
            tool = _validated(offer.tools[call.name], call.arguments or {})
            async with _reporting_progress(context) as on_progress:
                return _result(await toolbox_of(context).call(tool, on_progress))
        except CallRefused as refusal:
            return _result(ToolOutput(str(refusal)), is_error=True)
        except Exception as error:
            # The error's own words may quote a document that this client must not see.
            log.error("mcp_tool_failed", tool=call.name, exc_info=error)
            return _result(ToolOutput(FAILED), is_error=True)

    return Server(
        "threadlore",
        version=version("threadlore"),
        instructions=offer.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve_stdio(offer: Offer, toolbox: Toolbox) -> None:
    """Serve one client until it closes stdin. Meanwhile the SDK sends stray output to stderr."""
    server = make_server(offer, lambda _: toolbox)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _describe(name: str, tool: type[BaseModel]) -> types.Tool:
    schema = tool.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
        if "description" in part:
            part["description"] = " ".join(part["description"].split())
    return types.Tool(
        name=name,
        description=schema.pop("description"),
        input_schema=schema,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
    )


def _validated(tool: type[BaseModel], arguments: dict[str, Any]) -> BaseModel:
    # Many models send null for an argument that they mean to leave out.
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        return tool.model_validate(given)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc'])):.50}: {e['msg']}" for e in error.errors()]
        raise CallRefused("; ".join(faults[:MOST_FAULTS])) from None


@asynccontextmanager
async def _reporting_progress(context: Context) -> AsyncIterator[OnProgress]:
    """Tell the client regularly what is being done, which also keeps some from timing out."""
    activity = "Searching"

    def follow(progress: Progress) -> None:
        nonlocal activity
        if isinstance(progress, ToolCall):
            activity = progress.activity

    async def report() -> None:
        for step in count(1):
            await asyncio.sleep(PROGRESS_SECONDS)
            await context.session.report_progress(step, message=activity)

    reporting = asyncio.create_task(report())
    try:
        yield follow
    finally:
        reporting.cancel()
        await asyncio.gather(reporting, return_exceptions=True)


def _result(output: ToolOutput, is_error: bool = False) -> types.CallToolResult:
    files = [_file(name, data) for name, data in output.files.items()]
    return types.CallToolResult(
        content=[types.TextContent(text=output.text), *files], is_error=is_error
    )


def _file(name: str, data: bytes) -> types.ImageContent | types.EmbeddedResource:
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    encoded = base64.b64encode(data).decode()
    if kind.startswith("image/"):
        return types.ImageContent(data=encoded, mime_type=kind)
    uri = f"threadlore:///{quote(name)}"
    return types.EmbeddedResource(
        resource=types.BlobResourceContents(uri=uri, mime_type=kind, blob=encoded)
    )
