"""The settings under `[mcp]`."""

from pydantic import Field

from core.options import Options


class McpOptions(Options):
    http: bool = False
    """Have the running service offer MCP over streamable HTTP, to clients that hold a token."""
    host: str = Field(default="127.0.0.1", min_length=1)
    """The address to listen on. The default can be reached only from this machine."""
    port: int = Field(default=9754, ge=0, le=65535)
    """If it is 0, any free port is used. mcp.url in the home has the address."""
    allowed_hosts: tuple[str, ...] = ()
    """Further names under which clients reach the service, such as that of a proxy."""
